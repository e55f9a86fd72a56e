//! Valid files of every format, damaged at random: nothing may panic.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::exercise::every_puzzle;

/// The formats that no ready board is in.
const OTHER_FORMATS: [&str; 9] = [
    "A title\n.....s\n..s.r.\nr.....\n.srs..\n..r...\n......\n",
    "{\"......\", \"......\", \"....ss\", \"....ss\", \"...r..\", \"...r..\"}",
    "5\n._._.\n_._._\n.W._.\nB._._\n._._.\n",
    "8, 6, 7\n2, 5, 4\n3, _, 1\n",
    "1 1 2 0 3 4 5 6 7 8\n2 3 1 2 6 4 5 0 7 8\n",
    "; Two levels\n\n#####\n#@$.#\n#####\n; 1\n\n ####\n##  #\n#+$ #\n#####\n; 2\n",
    "02 oooooooooBooAAoBoooooooooooooooooooo 9\n",
    "{\"puzzle\": \"tiles\", \"board\": [[1, 2], [0, 3]], \"heavy\": true}",
    "[Sokoban(board: \"\n  #####\n  #@$.#\n  #####\n\", metric: Moves), (board: [r#\"####\"#, \"#@*#\", \"####\"])]",
];

fn valid_files() -> Vec<Vec<u8>> {
    let entries = |folder| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let folders = entries(concat!(env!("CARGO_MANIFEST_DIR"), "/puzzles").into());
    let mut paths: Vec<std::path::PathBuf> = folders
        .filter(|path| path.is_dir())
        .flat_map(entries)
        .collect();
    paths.sort();
    // Without their comments, most of the damage falls where it matters.
    let bare = paths.iter().map(|path| {
        let text = fs::read_to_string(path).unwrap();
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        lines.collect::<Vec<_>>().join("\n")
    });
    bare.chain(OTHER_FORMATS.map(String::from))
        .map(String::into_bytes)
        .collect()
}

#[derive(Clone, Debug)]
enum Damage {
    Insert(&'static str),
    Replace(u8),
    Delete(usize),
    Repeat(usize),
    Truncate,
}

fn damage() -> impl Strategy<Value = Damage> {
    const PIECES: [&str; 28] = [
        "\"",
        "'",
        "\\",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        ":",
        "\n",
        "\n\n",
        " ",
        "\t",
        "/*",
        "//",
        "#",
        ";",
        "_",
        "0",
        "9",
        "255",
        "4294967296",
        "-1",
        "é",
        "“",
        "r#\"",
    ];
    prop_oneof![
        4 => select(&PIECES[..]).prop_map(Damage::Insert),
        3 => select(&b".sSrWB_#@$*+AZox0189"[..]).prop_map(Damage::Replace),
        1 => any::<u8>().prop_map(Damage::Replace),
        3 => (1..12_usize).prop_map(Damage::Delete),
        2 => (1..30_usize).prop_map(Damage::Repeat),
        1 => Just(Damage::Truncate),
    ]
}

fn apply(file: &mut Vec<u8>, at: usize, damage: &Damage) {
    let end = |length: usize| (at + length).min(file.len());
    let (replaced, with) = match *damage {
        Damage::Insert(piece) => (at..at, piece.as_bytes().to_vec()),
        Damage::Replace(byte) => (at..end(1), vec![byte]),
        Damage::Delete(length) => (at..end(length), Vec::new()),
        Damage::Repeat(length) => (at..at, file[at..end(length)].to_vec()),
        Damage::Truncate => (at..file.len(), Vec::new()),
    };
    file.splice(replaced, with);
}

#[test]
fn every_file_is_valid_before_it_is_damaged() {
    for file in valid_files() {
        assert!(
            every_puzzle(&file, "") > 0,
            "{}",
            String::from_utf8_lossy(&file)
        );
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_damaged_file_causes_a_panic(
        mut file in select(valid_files()),
        damages in prop::collection::vec((any::<Index>(), damage()), 1..4),
        moves in "[a-f1-6A-CudlrUDLRé:, -]{0,12}",
    ) {
        for (at, damage) in &damages {
            let at = at.index(file.len() + 1);
            apply(&mut file, at, damage);
        }
        every_puzzle(&file, &moves);
    }
}
