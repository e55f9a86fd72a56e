//! The memory limit as the system sees it, on a 24-puzzle.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const BOARD: &str = "1 17 1 20 9 16 2 22 19 14 5 15 21 0 3 24 23 18 13 12 7 10 8 6 4 11";

/// Runs the program after the shell command `setup`, and returns its record and peak memory.
fn run(setup: &str, arguments: &str) -> (serde_json::Value, u64) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("board"), BOARD).unwrap();
    // Waiting for a second file keeps the process alive to be measured. What `wait4` reports
    // would include the memory of this one.
    let options = "--puzzle tiles --format json --heuristic basic";
    let command = format!("{setup}; exec \"$0\" board - {options} {arguments}");
    let mut child = Command::new("sh")
        .args(["-c", &command, env!("CARGO_BIN_EXE_search")])
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut records = BufReader::new(child.stdout.take().unwrap()).lines();
    let record = serde_json::from_str(&records.next().unwrap().unwrap()).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.wait().unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes: u64 = peak.unwrap().trim_end_matches("kB").trim().parse().unwrap();
    (record, kibibytes * 1024)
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
