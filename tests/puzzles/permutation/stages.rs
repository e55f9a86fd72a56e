//! Puzzles that are too deep for an exact search still get a solution.

use puzzle_search::engines::{Anytime, Auto};
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
use puzzle_search::{HeuristicChoice, Puzzle, Search, Stages, StopReason};

use super::{after, pancakes, play, shipped, start_of};

fn shuffled(mut config: PermutationConfig) -> PermutationConfig {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        config.start = play(&config.start, &random.choice(&*config.moves).unwrap().1);
    }
    config
}

fn within(expansions: u64) -> Search {
    let search = Search::new().threads(1).node_limit(expansions);
    search.heuristic(HeuristicChoice::None)
}

/// The length of the solution that `anytime` finds, which is played on the config's own labels.
fn length(config: &PermutationConfig, expansions: u64) -> usize {
    let puzzle = Permutation::new(config).unwrap();
    let report = within(expansions).solve(&puzzle, &Anytime).unwrap();
    let solution = report.solution().expect("some solution");
    assert!(report.lower_bound < solution.cost(), "stages prove nothing");
    let names = Vec::from_iter(solution.moves().iter().map(|&it| puzzle.move_name(it)));
    let mut goal = config.start.clone();
    goal.sort();
    let end = after(config.clone(), &names.join(" ")).start;
    assert_eq!(end, config.goal.clone().unwrap_or(goal));
    names.len()
}

/// Kociemba's two phases take at most 12 and 18 moves, and no table of words gets near that.
#[test]
fn a_shuffled_cube_is_solved_in_two_phases() {
    assert!(length(&shuffled(shipped("cube-3x3x3")), 800_000) <= 26);
}

#[test]
fn the_reserve_of_auto_finds_a_solution_and_calls_it_no_answer() {
    let puzzle = Permutation::new(&shuffled(pancakes(0..20))).unwrap();
    let report = within(60_000).solve(&puzzle, &Auto).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Nodes));
    assert!(report.best.is_some());
}

#[test]
fn moves_need_no_inverses() {
    let mut clockwise = shipped("cube-3x3x3");
    clockwise.moves.retain(|(name, _)| name.len() == 1);
    length(&shuffled(clockwise), 20_000);
    let ring = PermutationConfig::new(0..20).with_move("turn", [Vec::from_iter(0..20)]);
    length(&shuffled(ring.with_move("swap", [[0, 1]])), 40_000);
}

#[test]
fn labels_may_be_alike() {
    let mut config = pancakes(0..30);
    config.start = (0..30).map(|at| (at / 3).into()).collect();
    length(&shuffled(config), 20_000);
}

#[test]
fn two_moves_that_stir_everything_are_enough() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut config = PermutationConfig::new(0..32);
    for name in ["a", "b"] {
        let mut images = Vec::from_iter(0..32);
        random.shuffle(&mut images);
        let back = (0..32).map(|at| images.iter().position(|&it| it == at).unwrap());
        config = config.with_images(format!("{name}'"), back);
        config = config.with_images(name, images);
    }
    length(&shuffled(config), 100_000);
}

#[test]
fn turns_of_one_face_are_joined_where_stages_meet() {
    let solved = shipped("cube-3x3x3");
    let cube = Permutation::new(&solved).unwrap();
    let path = |moves: &[&str]| {
        let state = |count| after(solved.clone(), &moves[..count].join(" "));
        Vec::from_iter((0..=moves.len()).map(|it| start_of(&Permutation::new(&state(it)).unwrap())))
    };
    let route = |moves| cube.stages().unwrap().route(path(moves));
    assert_eq!(route(&["F", "R", "R2", "U"]), path(&["F", "R'", "U"]));
    assert_eq!(route(&["R", "L", "R2"]), path(&["R'", "L"]));
    assert_eq!(route(&["F", "R", "U", "U'", "R'"]), path(&["F"]));
}

/// Shuffles by `moves`, given as images, and sorts the same labels by what the stages finish with.
fn assert_is_finished(moves: &[Vec<usize>]) {
    let add = |config: PermutationConfig, (name, images): (usize, &Vec<usize>)| {
        config.with_images(name.to_string(), images.clone())
    };
    let solved = PermutationConfig::new(0..moves[0].len());
    let mut random = fastrand::Rng::with_seed(3);
    let mut config = moves.iter().enumerate().fold(solved, add);
    let cycles = Vec::from_iter(config.moves.iter().map(|(_, cycles)| cycles.clone()));
    let mut labels = Vec::from_iter(0..moves[0].len());
    for _ in 0..50_000 {
        labels = play(&labels, random.choice(&cycles).unwrap());
    }
    config.start = labels.iter().map(|&label| label.into()).collect();

    let puzzle = Permutation::<256>::sized(&config).unwrap();
    let stages = puzzle.stages().unwrap();
    let mut state = start_of(&puzzle);
    let path = (0..20).find_map(|_| {
        (0..10_000).all(|_| stages.prepare());
        stages.finish(&state)
    });
    for next in path.unwrap_or_else(|| panic!("no solution by {moves:?}")) {
        let mut played = None;
        puzzle.successors(&state, |by, end| {
            played = played.or((end == next).then_some(by))
        });
        let index: usize = puzzle.move_name(played.unwrap()).parse().unwrap();
        labels = play(&labels, &cycles[index]);
        state = next;
    }
    assert!(labels.is_sorted(), "{moves:?}");
}

#[test]
fn long_rings_are_solved_whether_or_not_they_turn_both_ways() {
    let turn = |size: usize, by: usize| Vec::from_iter((0..size).map(|at| (at + by) % size));
    let spin = |size, count| Vec::from_iter((0..count).rev().chain(count..size));
    assert_is_finished(&[turn(200, 1), turn(200, 199), spin(200, 4)]);
    assert_is_finished(&[turn(120, 1), spin(120, 2)]);
}

#[test]
fn random_moves_with_no_inverses_are_solved() {
    let mut random = fastrand::Rng::with_seed(4);
    // Each set has so many pieces, with so many sides.
    for sets in [
        &[(7, 1)][..],
        &[(25, 1)],
        &[(40, 1)],
        &[(41, 1)],
        &[(80, 1)],
        &[(30, 3)],
        &[(30, 1), (20, 2)],
    ] {
        let mut random_move = || {
            let mut images = Vec::new();
            for &(pieces, sides) in sets {
                let first = images.len();
                let mut places = Vec::from_iter(0..pieces);
                random.shuffle(&mut places);
                for place in places {
                    let twist = random.usize(..sides);
                    images
                        .extend((0..sides).map(|it| first + place * sides + (it + twist) % sides));
                }
            }
            images
        };
        assert_is_finished(&[random_move(), random_move()]);
    }
}
