//! The memory limit as the system sees it, on a 24-puzzle.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const BOARD: &str = "1 17 1 20 9 16 2 22 19 14 5 15 21 0 3 24 23 18 13 12 7 10 8 6 4 11";

/// What a run printed, and the most that it took.
struct Measured {
    record: serde_json::Value,
    resident_bytes: u64,
    address_bytes: u64,
}

/// Runs the program after the shell command `setup`.
fn run(setup: &str, arguments: &str) -> Measured {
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
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut records = BufReader::new(child.stdout.take().unwrap()).lines();
    let Some(Ok(line)) = records.next() else {
        let output = child.wait_with_output();
        panic!("`{arguments}` ended with no record: {output:?}");
    };
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.wait_with_output().unwrap();
    let bytes = |field| {
        let value = status.lines().find_map(|line| line.strip_prefix(field));
        let kibibytes = value.unwrap().trim_end_matches("kB").trim();
        kibibytes.parse::<u64>().unwrap() * 1024
    };
    Measured {
        record: serde_json::from_str(&line).unwrap(),
        resident_bytes: bytes("VmHWM:"),
        address_bytes: bytes("VmPeak:"),
    }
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
        let run = run("true", &format!("--engine {engine} --memory-limit 96MiB"));
        assert_eq!(run.record["reason"], "memory", "{engine}");
        let peak = run.resident_bytes;
        assert!(peak <= (96 << 20) * 11 / 10, "{engine} took {peak} bytes");
    }
}

/// A run that came near the cap would abort now and then, so this asks for a margin as well.
fn assert_stops_short_of_the_cap(arguments: &str) {
    const CAP: u64 = 256 << 20;
    let run = run(&format!("ulimit -v {}", CAP / 1024), arguments);
    assert_eq!(run.record["reason"], "memory", "{arguments}");
    let peak = run.address_bytes;
    assert!(peak <= CAP * 9 / 10, "`{arguments}` reserved {peak} bytes");
}

#[test]
fn with_no_limit_given_a_search_that_outgrows_memory_stops_with_its_record() {
    for engine in STORING_ENGINES {
        assert_stops_short_of_the_cap(&format!("--engine {engine}"));
    }
}

#[test]
fn many_threads_do_not_use_up_a_capped_address_space() {
    assert_stops_short_of_the_cap("--engine bfs --threads 200");
}

#[test]
fn a_limit_above_the_cap_on_addresses_gives_way_to_it() {
    assert_stops_short_of_the_cap("--engine pathfinding-bfs --memory-limit 8GiB");
}
