//! The `.tws` format, against a reading of its documentation that keeps pieces and orientations.

use pathfinding::prelude::dijkstra_all;
use puzzle_search::config::Instance;
use puzzle_search::engines::Bfs;
use puzzle_search::plugin::{self, Presentation};
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
use puzzle_search::{Puzzle, Search, SymmetryChoice};

use super::start_of;

const DIALS: &str = "# Three dials in a ring, and five beads.
Name Dials
Set DIAL 3 4
Set BEAD 5 1

Solved
BEAD
1 1 2 3 3
End

Move T
DIAL
2 3 1
1 0 3
End

Move S
BEAD
2 3 4 5 1
End

Move Fv
DIAL
2 1 3
End
";

fn load(more: &str) -> Vec<Instance<PermutationConfig>> {
    plugin::load(format!("{DIALS}{more}").as_bytes()).unwrap()
}

fn drawn(instance: &Instance<PermutationConfig>) -> String {
    let puzzle = Permutation::new(&instance.config).unwrap();
    Vec::from_iter(puzzle.draw(&start_of(&puzzle)).split_whitespace()).join(" ")
}

#[test]
fn powers_are_named_rotations_are_no_moves_and_no_scramble_means_solved() {
    let instances = load("MoveSequence Q Fv T Fv\nMoveAlias turn T\n");
    let names = Vec::from_iter(
        instances[0]
            .config
            .moves
            .iter()
            .map(|(name, _)| name.as_str()),
    );
    assert_eq!(names, ["T", "T'", "S", "S2", "S2'", "S'", "Q", "Q'"]);
    let puzzle = Permutation::new(&instances[0].config).unwrap();
    assert!(instances.len() == 1 && puzzle.is_goal(&start_of(&puzzle)));
}

#[test]
fn every_way_to_write_a_move_or_a_scramble_gives_the_same_state() {
    let instances = load(
        "MoveTransformation N\nDIAL\n1 2 0\n0 3 1\nEnd\nMoveAlias turn T\n\
         ScrambleAlg a\nT\nS2'\nEnd\nScrambleAlg b\nN S' S'\nEnd\nScrambleAlg c\nFv turn' Fv Fv turn Fv T S2'\nEnd\n\
         Scramble d\nDIAL\n2 3 1\n0 3 1\nBEAD\n3 3 1 1 2\nEnd\n\
         ScrambleState e\nBEAD\n2 2 0 0 1\nDIAL\n1 2 0\n0 3 1\nEnd\n",
    );
    let titles = instances.iter().map(|it| it.title.clone().unwrap());
    assert_eq!(String::from_iter(titles), "abcde");
    for instance in &instances {
        assert_eq!(drawn(instance), "2 3+3 1+1 3 3 1 1 2");
    }
}

#[test]
fn a_move_that_may_be_no_rotation_is_refused_and_counts_under_another_name() {
    let beads = "Set P 3 1\nSolved\nEnd\nMove a\nP\n2 1 3\nEnd\nMove b\nP\n1 3 2\nEnd\n";
    for (images, doubt) in [
        ("3 2 1", "only swaps pieces"),
        ("2 3 1", "does not turn each"),
    ] {
        let file =
            |name| format!("{beads}Move {name}\nP\n{images}\nEnd\nScrambleAlg one\n{name}\nEnd");
        for name in ["x", "z", "Uv"] {
            let error = plugin::load::<PermutationConfig>(file(name).as_bytes()).unwrap_err();
            assert!(error.message().contains(doubt), "{error}");
        }
        let puzzle = Permutation::new(&super::parse(&file("c"))).unwrap();
        assert_eq!(puzzle_search::solve(&puzzle).unwrap().cost(), Some(1));
    }
}

#[test]
fn scrambles_share_their_moves_until_one_is_changed() {
    let mut instances = load("ScrambleAlg a\nT\nEnd\nScrambleAlg b\nS\nEnd");
    let [first, second] = &mut instances[..] else {
        panic!("{instances:?}")
    };
    assert_eq!(first.config.moves.as_ptr(), second.config.moves.as_ptr());
    first.config.moves.truncate(2);
    assert_eq!(
        (first.config.moves.len(), second.config.moves.len()),
        (2, 6)
    );
}

#[test]
fn a_long_chain_of_aliases_may_be_written_backwards() {
    let aliases = (0..20_000).map(|link| format!("MoveAlias a{link}_ a{}_\n", link + 1));
    let scrambles = "MoveAlias a20000_ T\nScrambleAlg a\na0_'\nEnd\nScrambleAlg b\nT'\nEnd";
    let instances = load(&(String::from_iter(aliases) + scrambles));
    assert_eq!(drawn(&instances[0]), drawn(&instances[1]));
}

type Pieces = Vec<(usize, Option<usize>)>;

/// Sets of up to 45 positions, so that states are held by piece, with alike pieces and `?`.
#[test]
fn random_definitions_have_the_depth_counts_of_a_naive_reading() {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |items: Vec<String>| items.join(" ");
    for _ in 0..60 {
        let (pieces, ways) = [(3, 12), (4, 9), (5, 2), (6, 6), (15, 3)][random.usize(..5)];
        let (kinds, wild) = (random.usize(1..=pieces), random.usize(..3));
        let piece = |kind: usize| (kind, (kind >= wild).then_some(0));
        let solved: Pieces = (0..pieces).map(|at| piece(at % kinds)).collect();
        let twists = solved.iter().map(|it| it.1.map_or("?", |_| "0").to_owned());
        let kinds = solved.iter().map(|it| (it.0 + 1).to_string());
        let mut text = format!(
            "Set A {pieces} {ways}\nSolved\nA\n{}\n{}\nEnd\n",
            row(kinds.collect()),
            row(twists.collect())
        );
        let mut moves = Vec::new();
        for name in ["P", "Q"] {
            let mut from = Vec::from_iter(0..pieces);
            let first = random.usize(..pieces - 2);
            random.shuffle(&mut from[first..(first + 4).min(pieces)]);
            let mut twists = vec![0; pieces];
            twists[first] = random.usize(..ways);
            let numbers = |items: &[usize], plus: usize| {
                row(items.iter().map(|it| (it + plus).to_string()).collect())
            };
            text += &format!(
                "Move {name}\nA\n{}\n{}\nEnd\n",
                numbers(&from, 1),
                numbers(&twists, 0)
            );
            moves.push((from, twists));
        }
        let powers = |(state, depth): &(Pieces, u64)| {
            let mut all = Vec::new();
            for (from, twists) in moves.iter().filter(|_| *depth < 2) {
                let turn = |now: &Pieces| {
                    let arrive =
                        |&at: &usize| (now[at].0, now[at].1.map(|it| (it + twists[at]) % ways));
                    Some(Pieces::from_iter(from.iter().map(arrive))).filter(|next| next != state)
                };
                all.extend(
                    std::iter::successors(turn(state), turn).map(|next| ((next, depth + 1), 1)),
                );
            }
            all
        };
        let mut depths = std::collections::HashMap::from([(solved.clone(), 0)]);
        for (state, depth) in dijkstra_all(&(solved, 0), powers).into_keys() {
            depths
                .entry(state)
                .and_modify(|it| *it = depth.min(*it))
                .or_insert(depth);
        }
        let counts = (0..=2).map(|depth| depths.values().filter(|&&it| it == depth).count() as u64);
        let expected = Vec::from_iter(counts.filter(|&count| count > 0));

        let puzzle = Permutation::<256>::sized(&super::parse(&text)).unwrap();
        let symmetric = puzzle.symmetry_for_exploring().map(|_| SymmetryChoice::On);
        for choice in [SymmetryChoice::Off].into_iter().chain(symmetric) {
            let search = Search::new().symmetry(choice).depth_limit(2);
            assert_eq!(
                search.explore(&puzzle, &Bfs).unwrap().depths,
                expected,
                "{text}"
            );
        }
    }
}

#[test]
fn what_is_wrong_or_not_supported_is_named_at_its_line() {
    let lines = DIALS.lines().count();
    for (more, expected, line) in [
        ("Illegal BEAD 1 2", "`Illegal` is not supported", 1),
        (
            "Ignore\nBEAD\n1 0 0 0 0\nEnd",
            "`Ignore` is not a supported command",
            1,
        ),
        ("Set MORE 2 1", "must not come after the solved state", 1),
        ("Move X\nBEAD\n1 2 3 4 5", "has no `End`", 1),
        ("Move X\nBEADS\n1 2 3 4 5\nEnd", "no set named `BEADS`", 2),
        ("Move X\nBEAD\n1 2 3 4\nEnd", "has 4 numbers", 3),
        ("Move X\nBEAD\n1 2 3 4 4\nEnd", "each of the 5 pieces", 3),
        (
            "Move X\nDIAL\n1 2 3\n0 4 0\nEnd",
            "`4` is not a number from 0 to 3",
            4,
        ),
        ("Move X\nDIAL\n1 2 3\n0 ? 0\nEnd", "cannot have `?`", 3),
        (
            "Move S2\nDIAL\n2 1 3\nEnd",
            "two different moves are named `S2`",
            1,
        ),
        ("MoveSequence A T A", "no move named `A`", 1),
        ("ScrambleAlg a\nT S3\nEnd", "no move named `S3`", 2),
        (
            "Scramble a\nBEAD\n1 1 1 3 3\nEnd",
            "has no piece `1` left",
            3,
        ),
    ] {
        let error =
            plugin::load::<PermutationConfig>(format!("{DIALS}{more}").as_bytes()).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
        assert_eq!(error.line_and_column().unwrap().0, lines + line, "{error}");
    }
    for (text, expected) in [
        ("Set A 200 2", "more than 256 positions"),
        ("Set A 2 1\nSolved\nEnd", "no moves"),
        ("ScrambleAlg a\nR U\nEnd", "comes before the sets"),
    ] {
        let error = plugin::load::<PermutationConfig>(text.as_bytes()).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}
