//! Cubes and their moves, as cubers write them.

use puzzle_search::Puzzle;
use puzzle_search::plugin::{self, BadMove, Presentation};
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};

use super::{after, parse, shipped, start_of};

const SOLVED: &str = "UUUUUUUUURRRRRRRRRFFFFFFFFFDDDDDDDDDLLLLLLLLLBBBBBBBBB";

fn read(puzzle: &Permutation, text: &str) -> Result<String, BadMove> {
    let mut moves = Vec::new();
    puzzle.read_moves(&start_of(puzzle), text, &mut moves)?;
    Ok(Vec::from_iter(moves.iter().map(|&it| puzzle.move_name(it))).join(" "))
}

#[test]
fn further_names_come_down_to_face_turns() {
    let cube = Permutation::new(&shipped("cube-3x3x3")).unwrap();
    for (written, meant) in [
        ("R1 R2' R3 R3' U’ R4", "R R2 R' R U'"),
        ("x U y U z U", "F F D"),
        ("y R z' U x2 U", "B B F"),
        ("r U Rw' U", "L F L' U"),
        ("u R d R l U f U b U", "D B U R R B D L U B"),
        ("M2 U E' F S U", "R2 L2 D U D' R R' L B"),
        (
            "(R U)2 (R U)' [R, U] [F: D]",
            "R U R U U' R' R U R' U' F D F'",
        ),
    ] {
        assert_eq!(read(&cube, written).unwrap(), meant, "{written}");
    }
    let deep = "(".repeat(10_000);
    for wrong in ["Q", "R22", "(R", "R)", "[R, U, F]", "(R)x", &deep] {
        assert!(read(&cube, wrong).unwrap_err().is_unreadable, "{wrong}");
    }
}

#[test]
fn after_a_rotation_the_cube_is_solved_as_it_is_held() {
    let cube = Permutation::new(&shipped("cube-3x3x3")).unwrap();
    assert!(cube.after("x R x'").is_none());
    let held = cube.after("F x").unwrap();
    let mut solving = Vec::new();
    held.successors(&start_of(&held), |played, next| {
        solving.extend(held.is_goal(&next).then(|| held.move_name(played)));
    });
    assert_eq!(solving, ["U'"]);
    let labels = Vec::from_iter(held.labels(&start_of(&held)).map(ToString::to_string));
    assert_eq!(labels[..9].concat(), "GGGGGGGGG");
}

#[test]
fn a_name_that_does_not_fit_the_moves_is_refused_where_it_is_used() {
    let mut config = shipped("cube-3x3x3");
    config.moves.truncate(9);
    let three_faces = Permutation::new(&config).unwrap();
    assert_eq!(read(&three_faces, "(R U)'").unwrap(), "U' R'");
    for (name, expected) in [("x", "does not turn each"), ("Rw2", "its alias has `L`")] {
        let error = read(&three_faces, name).unwrap_err();
        assert!(error.reason.contains(expected), "{error}");
    }
    let twice = r#"Permutation(moves: {"R": [[0, 1]]}, aliases: {"R": "R R"}, start: [0, 1])"#;
    let error = Permutation::new(&parse(twice)).unwrap_err();
    assert!(error.message().contains("used twice"), "{error}");
}

/// The cube and its solution are the example in the manual of the `kociemba` package.
#[test]
fn a_cube_of_54_letters_is_read_in_kociembas_order() {
    let config = parse("DRLUUBFBRBLURRLRUBLRDDFDLFUFUFFDBRDUBRUFLLFDDBFLUBLRBD");
    let solution = "D2 R' D' F2 B D R2 D2 R' F2 D' F2 U' B2 L2 U2 D R2 U";
    assert_eq!(Some(after(config.clone(), solution).start), config.goal);

    let by_faces = Vec::from_iter((0..6).map(|face| &SOLVED[9 * face..][..9])).join("\n");
    let two = format!("# Both are solved.\n{SOLVED}\n\n{by_faces}\n");
    let two = plugin::load::<PermutationConfig>(two.as_bytes()).unwrap();
    assert_eq!(two[0].config, two[1].config);
}

#[test]
fn an_impossible_cube_is_told_why() {
    let why = |swaps: &[(usize, usize)]| {
        let mut letters = SOLVED.as_bytes().to_vec();
        swaps.iter().for_each(|&(a, b)| letters.swap(a, b));
        match plugin::load::<PermutationConfig>(&letters) {
            Ok(all) => Permutation::new(&all[0].config).unwrap().why_unsolvable(),
            Err(error) => Some(error.message().to_owned()),
        }
    };
    for (swaps, expected) in [
        (&[(8, 9), (8, 20)][..], "a corner is twisted:"),
        (&[(8, 20), (8, 9)], "a corner is twisted:"),
        (&[(5, 10)], "an edge is flipped:"),
        (&[(5, 7), (10, 19)], "two pieces are swapped:"),
        (
            &[(5, 10), (8, 9), (8, 20)],
            "a corner is twisted and an edge",
        ),
        (&[(9, 20)], "no corner has the colours"),
        (&[(4, 9)], "two faces have the centre `R`"),
    ] {
        let reason = why(swaps).unwrap();
        assert!(reason.starts_with(expected), "{swaps:?}: {reason}");
    }
    for (text, expected) in [
        (SOLVED.replacen('R', "U", 1), "`U` appears 10 times"),
        (SOLVED.replacen('R', "", 1), "this has 53"),
    ] {
        let error = plugin::load::<PermutationConfig>(text.as_bytes()).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}
