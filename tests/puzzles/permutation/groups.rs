//! Groups whose orders are published.

use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
use puzzle_search::{Puzzle, Ranking};

use super::{pancakes, shipped, start_of};

fn ranks(config: &PermutationConfig) -> Option<u64> {
    let puzzle = Permutation::<256>::sized(config).unwrap();
    let ranking = puzzle.ranking()?;
    let mut random = fastrand::Rng::with_seed(5);
    for rank in (0..200).map(|_| random.u64(..ranking.size())) {
        assert_eq!(ranking.rank(&ranking.unrank(rank)), rank);
    }
    Some(ranking.size())
}

fn obstacle(config: &PermutationConfig) -> String {
    let puzzle = Permutation::<256>::sized(config).unwrap();
    puzzle.why_unsolvable().unwrap_or_default()
}

/// The shipped cube, with the left face free to turn too.
pub fn free_cube() -> PermutationConfig {
    let left = [[4, 5, 7, 6], [0, 8, 20, 19], [2, 10, 22, 17]];
    let back = left.map(|[a, b, c, d]| [d, c, b, a]);
    shipped("cube").with_move("L", left).with_move("L'", back)
}

#[test]
fn a_cube_in_six_colours_is_numbered_with_no_gaps() {
    assert_eq!(ranks(&shipped("cube")), Some(3_674_160));
    assert_eq!(ranks(&free_cube()), Some(24 * 3_674_160));
    let mut two_faces = shipped("cube");
    two_faces.moves.truncate(6);
    assert_eq!(ranks(&two_faces), Some(29_160));
}

#[test]
fn the_mathieu_group_on_twelve_points_has_95_040_members() {
    let config = PermutationConfig::new(0..12)
        .with_move("a", [Vec::from_iter(0..11)])
        .with_move("b", [[2, 6, 10, 7], [3, 9, 4, 5]])
        .with_move("c", [[0, 11], [1, 10], [2, 5], [3, 7], [4, 8], [6, 9]]);
    assert_eq!(ranks(&config), Some(95_040));
}

#[test]
fn a_space_too_large_to_number_has_no_ranking() {
    assert_eq!(ranks(&pancakes(0..20)), Some((1..=20).product()));
    assert_eq!(ranks(&pancakes(0..21)), None);
    assert_eq!(ranks(&pancakes(0..256)), None);
    // C(256, 2) * 254
    let three_marked = (0..256).map(|at| [2, 1, 1].get(at).copied().unwrap_or(0));
    assert_eq!(ranks(&pancakes(three_marked)), Some(32_640 * 254));
}

#[test]
fn each_kind_of_impossible_cube_is_explained() {
    let solved = shipped("cube").goal.unwrap();
    let altered = |swaps: &[(usize, usize)]| {
        let mut cube = shipped("cube");
        cube.start.clone_from(&solved);
        swaps.iter().for_each(|&(a, b)| cube.start.swap(a, b));
        obstacle(&cube)
    };
    assert_eq!(altered(&[]), "");
    assert!(altered(&[(3, 9), (3, 12)]).contains("not in the group"));
    assert!(altered(&[(3, 9)]).contains("no place for that piece"));
    assert!(altered(&[(6, 0)]).contains("no moves take the `O` at position 0"));
}

#[test]
fn parity_is_noticed_even_where_the_group_is_too_large_to_find() {
    let mut config = PermutationConfig::new(0..255)
        .with_move("turn", [Vec::from_iter(0..255)])
        .with_move("three", [Vec::from_iter(0..3)]);
    assert_eq!(obstacle(&config), "");
    config.start.swap(0, 1);
    assert!(obstacle(&config).contains("odd number of swaps"));
}

#[test]
fn a_cube_never_turns_the_same_face_twice_running() {
    let cube = Permutation::new(&shipped("cube")).unwrap();
    let mut followers = Vec::new();
    cube.successors(&start_of(&cube), |last, state| {
        cube.successors_after(&state, &last, |next, _| {
            followers.push([last, next].map(|it| cube.move_name(it).chars().next()));
        });
    });
    assert_eq!(followers.len(), 54);
    assert!(followers.iter().all(|[last, next]| last != next));
}

#[test]
fn moves_that_commute_are_tried_in_one_order() {
    let config = (PermutationConfig::new(0..4).with_move("a", [[0, 1]])).with_move("b", [[2, 3]]);
    let puzzle = Permutation::new(&config).unwrap();
    let mut pairs = Vec::new();
    puzzle.successors(&start_of(&puzzle), |last, state| {
        puzzle.successors_after(&state, &last, |next, _| {
            pairs.push([last, next].map(|it| puzzle.move_name(it)));
        });
    });
    assert_eq!(pairs, [["a", "b"]]);
}
