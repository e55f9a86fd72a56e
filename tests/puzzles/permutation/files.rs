//! Configs, right and wrong.

use puzzle_search::Puzzle;
use puzzle_search::plugin::Presentation;
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};

use super::{parse, shipped, start_of};

#[test]
fn a_cycle_sends_each_label_on_to_the_next_position() {
    let text = r#"Permutation(moves: {"z": [[0, 1, 2]], "a": []}, start: ["x", 'y', -3])"#;
    let puzzle = Permutation::new(&parse(text)).unwrap();
    let mut seen = Vec::new();
    puzzle.successors(&start_of(&puzzle), |played, next| {
        let name = puzzle.move_name(played);
        seen.push((name, puzzle.draw(&next), puzzle.is_goal(&next)));
    });
    let (turned, still) = ("-3  x  y".to_owned(), " x  y -3".to_owned());
    assert_eq!(seen, [("z", turned, true), ("a", still, false)]);
    assert!(!puzzle.is_reversible());
}

#[test]
fn a_list_of_images_says_where_each_label_goes() {
    let cycles = parse(r#"Permutation(moves: {"a": [[0, 1, 3]], "b": []}, start: [3, 2, 1, 0])"#);
    for text in [
        r#"Permutation(moves: {"a": [1, 3, 2, 0], "b": []}, start: [3, 2, 1, 0])"#,
        r#"{"start": [3, 2, 1, 0], "moves": {"a": [1, 3, 2, 0], "b": []}}"#,
    ] {
        assert_eq!(parse(text), cycles);
    }
    let mixed = br#"Permutation(moves: {"a": [[0, 1], 2]}, start: [0, 1, 2])"#;
    let error = puzzle_search::plugin::load::<PermutationConfig>(mixed).unwrap_err();
    assert!(error.message().contains("not both"), "{error}");
}

#[test]
fn every_shipped_file_is_drawn_and_can_be_solved() {
    for name in [
        "cube",
        "cube-3x3x3",
        "pancakes",
        "pancakes-14",
        "pyraminx",
        "topspin",
    ] {
        let config = shipped(name);
        let puzzle = Permutation::new(&config).unwrap();
        assert_eq!(puzzle.why_unsolvable(), None);
        assert!(puzzle.is_reversible());
        let words = puzzle.draw(&start_of(&puzzle)).replace('=', "");
        assert_eq!(words.split_whitespace().count(), config.start.len());
    }
}

#[test]
fn each_fault_is_named_with_its_place() {
    for (fields, expected) in [
        (
            r#"moves: {"a": [[0, 1], [1, 2]]}, start: [0, 1, 2]"#,
            "the cycles of `a` overlap at position 1",
        ),
        (
            r#"moves: {"a": [[1, 3]]}, start: [0, 1, 2]"#,
            "`a` moves position 3, which does not exist",
        ),
        (
            r#"moves: {"a": [0, 1]}, start: [0, 1, 2]"#,
            "`a` lists 2 images, but there are 3 positions",
        ),
        (
            r#"moves: {"a": [1, 1, 0]}, start: [0, 1, 2]"#,
            "sends position 1 to 1, which already receives another",
        ),
        (
            r#"moves: {"a": [1, 2, 3]}, start: [0, 1, 2]"#,
            "sends position 2 to 3, which does not exist",
        ),
        (
            r#"moves: {"a": [0, 1, 2]}, start: [1, 2, 0]"#,
            "sends every position to itself",
        ),
        (r#"moves: {"": []}, start: [0]"#, "is empty"),
        ("moves: {}, start: []", "`start` is empty"),
        (
            "moves: {}, start: [0, 1], goal: [0]",
            "`goal` has 1 labels, but `start` has 2",
        ),
        (
            "moves: {}, start: [0, 1], goal: [0, 0]",
            "`goal` has 2 of the label `0`, but `start` has 1",
        ),
        (
            r#"moves: {}, start: [0, 1], layout: Rows(["0 2"])"#,
            "`2` in the layout is not a position",
        ),
    ] {
        let error = Permutation::new(&parse(&format!("Permutation({fields})"))).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
        assert!(error.place().is_some());
    }
}

#[test]
fn too_many_positions_and_a_repeated_name_are_refused() {
    let small = Permutation::new(&PermutationConfig::new(0..33)).unwrap_err();
    assert!(small.help_text().unwrap().contains("sized"));
    let large = Permutation::<256>::sized(&PermutationConfig::new(0..257)).unwrap_err();
    assert!(large.message().contains("the most is 256"));
    let twice = (PermutationConfig::new(0..2).with_move("a", [[0, 1]])).with_move("a", [[1, 0]]);
    let error = Permutation::new(&twice).unwrap_err();
    assert!(error.message().contains("used twice"));
}
