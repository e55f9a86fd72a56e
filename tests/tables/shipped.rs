//! The program still uses the tables that version 0.1.0 stored for the shipped puzzles.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use xxhash_rust::xxh3::xxh3_64;

use crate::tables::support::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn stored() -> Sandbox {
    Sandbox::copy_of(&Path::new(ROOT).join("tests/tables/shipped-0.1.0"))
}

fn contents(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    let tables = sandbox.cache().list().unwrap();
    let read = tables.iter().map(|table| fs::read(&table.path).unwrap());
    read.collect()
}

/// Solves a puzzle of each kind, and asserts that the cache had all that they need.
fn assert_served_by(sandbox: &Sandbox) {
    let before = contents(sandbox);
    let hanoi = sandbox.folder().join("hanoi.ron");
    fs::write(&hanoi, "Hanoi(pegs: 4, discs: 6)").unwrap();
    let shipped = |name| Path::new(ROOT).join("puzzles").join(name);
    for (file, memory, answer) in [
        (hanoi, "8000", "17\n"),
        (shipped("tiles/eight.ron"), "8000", "31\n"),
        (shipped("permutation/pancakes.ron"), "8000", "9\n"),
        (shipped("permutation/cube-3x3x3.ron"), "30000", "0\n"),
    ] {
        let mut search = Command::new(env!("CARGO_BIN_EXE_search"));
        search.arg(file).arg("--cache-dir").arg(sandbox.folder());
        search.args(["--heuristic", "tables", "--table-memory", memory]);
        search.args(["--engine", "ida", "--format", "answer"]);
        search.assert().success().stdout(answer).stderr("");
    }
    assert!(contents(sandbox) == before, "a table was built");
}

#[test]
fn their_patterns_and_their_perimeter_are_found() {
    assert_served_by(&stored());
}

/// A table that was verified or built again would be replaced.
#[test]
fn they_are_taken_on_trust() {
    let sandbox = stored();
    for table in sandbox.cache().list().unwrap() {
        let mut bytes = fs::read(&table.path).unwrap();
        // This weakens a few estimates: a filter claims more states, and distances become 0.
        let is_filter = table.name.unwrap().contains("within");
        bytes[136..144].fill(if is_filter { 0xFF } else { 0 });
        let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
        *checksum = xxh3_64(body).to_le_bytes();
        fs::write(&table.path, bytes).unwrap();
    }
    assert_served_by(&sandbox);
}
