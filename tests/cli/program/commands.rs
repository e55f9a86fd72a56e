//! The commands other than solving.

use serde_json::json;

use super::{Ran, Sandbox, has, piped};

const PUZZLES: [&str; 7] = [
    "corners",
    "checkers",
    "tiles",
    "hanoi",
    "permutation",
    "sokoban",
    "blocks",
];

#[test]
fn every_example_is_solved_and_its_solution_verifies() {
    for puzzle in PUZZLES {
        let example = Sandbox::with(&[]).run(&format!("example {puzzle}")).out;
        assert!(example.contains("//"), "{puzzle}");
        let sandbox = Sandbox::with(&[("board.ron", &example)]);
        let solved = sandbox.record("board.ron");
        has(&solved, json!({"puzzle": puzzle, "status": "solved"}));
        let moves = solved["solutions"][0]["moves"].as_array().unwrap().iter();
        let moves: Vec<_> = moves.map(|played| played.as_str().unwrap()).collect();
        let mut verify = sandbox.command("verify board.ron --format json --moves");
        let ran = Ran::from(verify.arg(moves.join(" ")).output().unwrap());
        has(
            &ran.records()[0],
            json!({"status": "valid", "cost": solved["cost"]}),
        );
    }
}

#[test]
fn verify_names_the_first_illegal_move_or_the_missed_goal() {
    let sandbox = Sandbox::with(&[
        ("hanoi.ron", super::HANOI),
        ("moves.txt", "\u{feff}1-3\r\n1-2\r\n"),
    ]);
    let illegal = sandbox.record("verify hanoi.ron --moves 1-3,1-3,9-9");
    has(
        &illegal,
        json!({"status": "invalid", "illegal_move": {"number": 2, "written": "1-3"}, "moves": ["1-3"]}),
    );
    let short = sandbox.record("verify hanoi.ron --moves-file moves.txt");
    has(
        &short,
        json!({"status": "invalid", "illegal_move": null, "reason": "the goal is not reached after 2 legal moves"}),
    );
}

#[test]
fn check_says_whether_it_walked_the_whole_space() {
    let sandbox = Sandbox::usual();
    has(
        &sandbox.record("check hanoi.ron"),
        json!({"status": "passed", "whole": true, "states": 27}),
    );
    has(
        &sandbox.record("check stones.ron --sample 200 --seed 3"),
        json!({"status": "passed", "whole": false, "seed": 3}),
    );
}

#[test]
fn list_shows_what_each_puzzle_offers_and_each_engine_needs() {
    let sandbox = Sandbox::with(&[]);
    let listed = sandbox.records("list");
    let named = |name: &str| listed.iter().find(|entry| entry["name"] == name).unwrap();
    has(
        named("bidirectional"),
        json!({"kind": "engine", "needs": ["predecessors"]}),
    );
    assert!(
        named("tiles")["offers"]
            .as_array()
            .unwrap()
            .contains(&json!("tables"))
    );
    let text = sandbox.run("list").out;
    assert!(
        PUZZLES
            .iter()
            .chain(&["disk-bfs", "cluster-bfs"])
            .all(|name| text.contains(name)),
        "{text}"
    );
}

#[test]
fn help_fits_a_screen_and_leads_with_examples() {
    let sandbox = Sandbox::with(&[]);
    let help = sandbox.run("--help");
    assert!(help.code == 0 && help.out.starts_with("Examples:"));
    assert!(
        help.out.lines().count() <= 24 && help.out.lines().all(|line| line.len() <= 80),
        "{}",
        help.out
    );
    assert!(sandbox.run("solve --help").out.lines().count() <= 40);
}

#[test]
fn completions_know_the_puzzles_and_the_engines() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::with(&[]).run(&format!("completions {shell}")).out;
        assert!(
            ["time-limit", "sokoban", "bidirectional"]
                .iter()
                .all(|word| script.contains(word)),
            "{shell}"
        );
    }
}

#[test]
fn cache_lists_and_clears_only_its_own_files() {
    let sandbox = Sandbox::with(&[("hanoi.ron", "Hanoi(pegs: 4, discs: 6)")]);
    assert_eq!(
        sandbox
            .run("hanoi.ron --heuristic tables --cache-dir . --format answer")
            .out,
        "17\n"
    );
    assert!(sandbox.run("cache --cache-dir .").out.contains("entries"));
    assert!(
        sandbox
            .run("cache clear --cache-dir .")
            .out
            .starts_with("Removed")
    );
    assert!(
        sandbox
            .run("cache list --cache-dir .")
            .out
            .starts_with("No tables")
    );
    assert!(sandbox.0.path().join("hanoi.ron").exists());
}

#[test]
fn instance_picks_one_of_many() {
    let file = "Hanoi(pegs: 3, discs: 1)\nHanoi(pegs: 3, discs: 2)\nHanoi(pegs: 3, discs: 3)";
    assert_eq!(piped("--format answer", file).out, "1\n3\n7\n");
    has(
        &piped("--format json --instance 2", file).records()[0],
        json!({"instance": 2, "cost": 3}),
    );
}

#[test]
fn moves_that_cannot_be_read_are_an_error_of_the_input() {
    let sandbox = Sandbox::usual();
    for arguments in [
        "verify hanoi.ron --moves 1-3,?!",
        "hanoi.ron --after 1-3,?!",
    ] {
        sandbox
            .run(arguments)
            .is_refused_with("move 2, `?!`, cannot be read");
    }
}

#[test]
fn a_file_of_scrambles_takes_the_definition_before_it() {
    let ring = "Name Ring\nSet BEAD 4 1\nSolved\nBEAD\n1 2 3 4\nEnd\nMove T\nBEAD\n2 3 4 1\nEnd";
    let sandbox = Sandbox::with(&[
        ("ring.tws", ring),
        ("one.scr", "ScrambleAlg one\nT\nEnd"),
        ("two.scr", "ScrambleAlg two\nT T T T\nEnd"),
        ("bad.scr", "ScrambleAlg bad\nQ\nEnd"),
    ]);
    assert_eq!(
        sandbox.run("ring.tws one.scr two.scr --format answer").out,
        "1\n0\n"
    );
    sandbox.run("ring.tws bad.scr").is_refused_with("bad.scr:2");
    sandbox
        .run("one.scr")
        .is_refused_with("definition before it");
}
