//! The memory limit as the system sees it, on a 24-puzzle.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

const BOARD: &str = "17 1 20 9 16\n2 22 19 14 5\n15 21 0 3 24\n23 18 13 12 7\n10 8 6 4 11\n";
const GOAL_FIRST: &str = "Tiles(board: \"BOARD\", goal: \"0 1 2 3 4\n5 6 7 8 9\n10 11 12 13 14\n15 16 17 18 19\n20 21 22 23 24\")";

/// Runs the program after the shell command `setup`, and returns its record and peak memory.
#[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
fn run(setup: &str, arguments: &str) -> (serde_json::Value, u64) {
    let command = format!("{setup}; exec \"$0\" - --format json --heuristic basic {arguments}");
    let mut child = Command::new("sh")
        .args(["-c", &command, env!("CARGO_BIN_EXE_search")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(GOAL_FIRST.replace("BOARD", BOARD).as_bytes())
        .unwrap();
    let mut output = String::new();
    child
        .stdout
        .take()
        .unwrap()
        .read_to_string(&mut output)
        .unwrap();
    // SAFETY: zeros are a valid `rusage`, and both pointers are valid for the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut 0, 0, &raw mut usage);
        usage
    };
    (
        serde_json::from_str(&output).unwrap(),
        usage.ru_maxrss as u64 * 1024,
    )
}

const STORING_ENGINES: [&str; 8] = [
    "bfs",
    "bidirectional",
    "astar",
    "bae",
    "beam --width 10000000",
    "pathfinding-bfs",
    "pathfinding-bidirectional",
    "pathfinding-astar",
];

#[test]
fn peak_memory_stays_within_a_tenth_of_the_limit_while_tables_double() {
    for engine in STORING_ENGINES {
        let (record, peak) = run("true", &format!("--engine {engine} --memory-limit 96MiB"));
        assert_eq!(record["reason"], "memory", "{engine}");
        assert!(peak <= (96 << 20) * 11 / 10, "{engine} took {peak} bytes");
    }
}

#[test]
fn with_no_limit_given_a_search_that_outgrows_memory_stops_with_its_record() {
    for engine in STORING_ENGINES {
        let (record, _) = run("ulimit -v 262144", &format!("--engine {engine}"));
        assert_eq!(record["reason"], "memory", "{engine}");
    }
}
