//! An outside puzzle and an outside engine get the whole program.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const CORNERS: &str = r#"Knight(side: 8, from: "a1", to: "h8")"#;

/// The exit code, and what was printed to both streams.
fn run(arguments: &str, input: &str) -> (i32, String) {
    let mut child = Command::new(env!("CARGO_BIN_EXE_outside"))
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

fn records(printed: &str) -> Vec<Value> {
    let lines = printed.lines().filter(|line| line.starts_with('{'));
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn list_shows_the_puzzle_and_the_engine_and_no_shipped_puzzle() {
    let (code, printed) = run("list", "");
    assert_eq!(code, 0);
    for expected in ["knight", "The fewest leaps", "deepening", "astar"] {
        assert!(printed.contains(expected), "{printed}");
    }
    assert!(!printed.contains("sokoban"), "{printed}");
}

#[test]
fn the_printed_example_is_solved_from_ron() {
    let (_, example) = run("example knight", "");
    assert_eq!(run("- --format answer", &example), (0, "6\n".to_owned()));
}

#[test]
fn the_outside_engine_solves_and_obeys_limits() {
    let (code, printed) = run("- --engine deepening --format json", CORNERS);
    let record = &records(&printed)[0];
    assert_eq!((code, &record["engine"]), (0, &"deepening".into()));
    assert_eq!(
        (&record["cost"], &record["optimal"]),
        (&6.into(), &true.into())
    );
    assert_eq!(record["solutions"][0]["moves"][5], "Nh8");

    let (code, printed) = run("- --engine deepening --node-limit 9 --format json", CORNERS);
    assert_eq!(
        (code, &records(&printed)[0]["reason"]),
        (3, &"nodes".into())
    );
}

#[test]
fn compare_runs_the_outside_engine_beside_the_shipped_ones() {
    let (code, printed) = run("compare - --format json", CORNERS);
    assert_eq!(code, 0, "{printed}");
    let records = records(&printed);
    for engine in ["deepening", "bfs", "bae", "pathfinding-astar"] {
        let record = records.iter().find(|record| record["engine"] == engine);
        assert_eq!(record.expect(engine)["cost"], 6);
    }
}

#[test]
fn explore_and_verify_work_too() {
    let (_, printed) = run("explore - --format json", CORNERS);
    assert_eq!(records(&printed)[0]["states"], 64);
    assert_eq!(
        run("verify - --moves Nb3,Nc5,Nd7,Nf8,Ng6,Nh8", CORNERS).0,
        0
    );
    let (code, printed) = run("verify - --moves Nb3,Nc4", CORNERS);
    assert!(code == 1 && printed.contains("Nc4"), "{printed}");
}

#[test]
fn check_passes_sound_rules_and_draws_the_fault_in_careless_ones() {
    let (code, printed) = run("check -", CORNERS);
    assert!(code == 0 && printed.contains("all 64 states"), "{printed}");

    let (code, printed) = run("check -", &CORNERS.replace(')', ", careless: true)"));
    assert_eq!(code, 1, "{printed}");
    for expected in ["estimates 3", "costs 1", "knight on", "Nh8"] {
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn a_wrong_config_is_refused_with_its_place() {
    let (code, printed) = run("-", &CORNERS.replace("h8", "j9"));
    assert!(
        code == 2 && printed.contains("j9 is off the board"),
        "{printed}"
    );
    let (code, printed) = run("-", &CORNERS.replace("side", "sied"));
    assert!(code == 2 && printed.contains("`side`"), "{printed}");
}
