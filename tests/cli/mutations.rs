//! Valid files of every format, damaged at random. Nothing may panic, an error must point into the
//! file, and no board may vanish.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use puzzle_search::puzzles::{blocks, checkers, corners, sokoban, tiles};

use crate::cli::exercise::{as_puzzle, every_puzzle};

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

type Read = fn(&[u8], &str) -> Option<usize>;

const TILES: Read = as_puzzle::<tiles::TilesConfig>;
const SOKOBAN: Read = as_puzzle::<sokoban::SokobanConfig>;
const BLOCKS: Read = as_puzzle::<blocks::BlocksConfig>;

/// Files of several instances, with each instance between `«` and `»`.
const COLLECTIONS: [(Read, &str); 14] = [
    (
        as_puzzle::<corners::CornersConfig>,
        "One\n«...s\n..r.\n....\n....»\n\n«....\n....\n....\n....»\n",
    ),
    (
        as_puzzle::<checkers::CheckersConfig>,
        "«3\n._.\n_W_\nB_.»\n\n«3\nB_.\n_W_\n._.»\n",
    ),
    (
        TILES,
        "«1 2\n0 3»\n\nSecond\n«1 2 3\n4 0 6\n7 5 8»\n\n«1 0\n3 2»\n",
    ),
    (TILES, "«2\n1 2\n0 3»\n«3\n1 2 3\n4 0 6\n7 5 8»\n"),
    (TILES, "«123\n406\n758»\n\n«123\n456\n708»\n"),
    (TILES, "«123406758»\n«123456708»\n«102345678»\n"),
    (TILES, "«1 1 0 2 3 4 5 6 7 8 1»\n«2 1 2 0 3 4 5 6 7 8 2»\n"),
    (
        TILES,
        "«Tiles (board: [[1, 0]])»\n«Tiles (board: [[0, 1]])»\n«{\"board\": [[1, 0]]}»",
    ),
    (
        SOKOBAN,
        "«#####\n#@$.#\n#####»\n; 1\n\n«#####\n#pb.#\n#####»\n; 2\n",
    ),
    (
        SOKOBAN,
        "One\n«5#|#pb.#|5#»\n«6#|#p-b.#|6#»\n\n«7#\n#p2-b.#\n7#»\n",
    ),
    (
        SOKOBAN,
        "«#####\n#@$.#\n#####»\n-----\n«#####\n#.$@#\n#####»\n",
    ),
    (
        SOKOBAN,
        "<SokobanLevels>«<Level><L>5#</L><L>#@$.#</L><L>5#</L></Level>»«<Level><L>5#|#@$.#|5#</L></Level>»</SokobanLevels>",
    ),
    (
        BLOCKS,
        "«02 oooooooooBooAAoBoooooooooooooooooooo 9»\n# next\n«#...........AA.B.....B..............»\n",
    ),
    (
        BLOCKS,
        "«CCDDEE\n....B.\nXX..B.\n......\n......\n......»\n\n«......\n......\nAA....\n......\n......\n......»\n",
    ),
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
    let collections = COLLECTIONS.map(|(_, file)| file.replace(['«', '»'], ""));
    bare.chain(OTHER_FORMATS.map(String::from))
        .chain(collections)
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
            !every_puzzle(&file, "").is_empty(),
            "{}",
            String::from_utf8_lossy(&file)
        );
    }
}

#[test]
fn no_slip_in_a_board_loses_an_instance() {
    let mut losses = Vec::new();
    for (read, marked) in COLLECTIONS {
        let file = marked.replace(['«', '»'], "");
        let instances = marked.matches('«').count();
        assert_eq!(read(file.as_bytes(), ""), Some(instances), "{file}");
        let pieces = marked.split(['«', '»']).enumerate();
        let bytes = pieces
            .flat_map(|(nth, piece)| vec![(nth % 2 == 1, !piece.contains('\n')); piece.len()]);
        for (at, (_, is_one_line)) in bytes.enumerate().filter(|&(_, (is_inside, _))| is_inside) {
            let slips = [
                "x", "Q", "7", "0", ".", "#", ";", "-", "(", ":", " ", "\n", "\"", "é", "word",
            ];
            let replaced = slips.iter().flat_map(|&slip| [(0, slip), (1, slip)]);
            for (length, slip) in replaced.chain([(1, "")]) {
                let damaged = format!("{}{slip}{}", &file[..at], &file[at + length..]);
                // That is how a board of one line is put out of use on purpose.
                let line = &damaged[file[..at].rfind('\n').map_or(0, |end| end + 1)..];
                if line.starts_with([';', '#']) && is_one_line && !line.starts_with("#.") {
                    continue;
                }
                let found = read(damaged.as_bytes(), "");
                losses.extend(found.filter(|&found| found < instances).map(|_| damaged));
            }
        }
    }
    assert!(losses.is_empty(), "{losses:#?}");
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_damaged_file_is_read_or_refused_at_a_place_in_it(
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
