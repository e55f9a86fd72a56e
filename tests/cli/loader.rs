//! What the loader gives any plug-in, tested on one that only derives `Deserialize`.

use std::collections::BTreeMap;

use puzzle_search::config::{Grid, InputError, Instance, Legend, Square, Text};
use puzzle_search::plugin::{self, Host, Plugin};
use serde::Deserialize;

const OPEN: Legend<char> =
    Legend::new("`.`, `s` or `r`", |c| ".sr".contains(c).then_some(c)).max_side(32);
const WALLED: Legend<char> = Legend::new("XSB", |c| "#@$. ".contains(c).then_some(c));

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Sample {
    board: Grid,
    start_squares: Vec<Square>,
    moves: BTreeMap<String, Vec<u8>>,
    metric: Metric,
    limit: Option<u32>,
    heavy: bool,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
enum Metric {
    #[default]
    Pushes,
    Weighted {
        factor: u8,
    },
}

impl Plugin for Sample {
    const NAME: &'static str = "my-sample";

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let sample = |board| Self {
            board,
            ..Self::default()
        };
        Ok(text
            .grids(&OPEN)?
            .into_iter()
            .map(|grid| grid.map(sample))
            .collect())
    }

    fn build<H: Host>(self, _: H) -> Result<H::Output, InputError> {
        Err(InputError::new("this plug-in is only for loading"))
    }
}

fn rows(grid: &Grid, legend: &Legend<char>) -> Result<String, InputError> {
    let cells = grid.characters("board", legend)?;
    let rows: Vec<String> = cells
        .as_slice()
        .chunks(cells.width())
        .map(String::from_iter)
        .collect();
    Ok(rows.join("/"))
}

fn boards(file: impl AsRef<[u8]>) -> Result<Vec<String>, InputError> {
    let instances = plugin::load::<Sample>(file.as_ref())?;
    instances
        .iter()
        .map(|instance| rows(&instance.config.board, &OPEN))
        .collect()
}

fn one(file: &str) -> Sample {
    plugin::load::<Sample>(file.as_bytes())
        .unwrap()
        .remove(0)
        .config
}

const BOARD: &str = ".....s/..s.r./r...../.srs../..r.../......";

fn plain() -> String {
    BOARD.replace('/', "\n") + "\n"
}

fn ron() -> String {
    format!(
        "// A café's board\nMySample(\n    board: [\n        \"{}\",\n    ],\n)\n",
        BOARD.replace('/', "\",\n        \"")
    )
}

#[test]
fn every_encoding_and_line_end_reads_alike() {
    for clean in [format!("; A café's board\n{}", plain()), ron()] {
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let unmarked: Vec<u8> = utf16(&clean, u16::to_le_bytes);
        assert!(boards(unmarked).unwrap_err().to_string().contains("UTF-8"));
        let marked = format!("\u{feff}{clean}");
        let files: [Vec<u8>; 10] = [
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            marked.into(),
            clean.chars().map(|c| c as u8).collect(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.replace('\n', "\n\n").into(),
            clean.replace('\n', " \t\n").into(),
            clean.replace(' ', "\u{a0}").into(),
            clean.to_uppercase().into(),
        ];
        for file in files {
            assert_eq!(
                boards(&file),
                Ok(vec![BOARD.to_owned()]),
                "{}",
                String::from_utf8_lossy(&file)
            );
        }
    }
}

#[test]
fn a_board_reads_alike_in_every_form() {
    let listed = BOARD.replace('/', "\", \"");
    let spaced: String = plain().chars().flat_map(|c| [c, ' ']).collect();
    for file in [
        spaced.replace(' ', "\t"),
        format!("(board: \"\n    {}\n\")", BOARD.replace('/', "\n    ")),
        format!("Sample(board: r#\"{spaced}\"#)"),
        spaced,
        format!("{{\"{listed}\"}}"),
        format!(
            "{{\n  \"{}\"\n}}\nReturns: 19",
            BOARD.replace('/', "\",\n  \"")
        ),
        format!("{{\"Board\": [\"{listed}\",], /* remark */ \"puzzle\": \"my-sample\"}}"),
        format!(
            "{{\"puzzle\": \"MySample\", \"board\": \"{}\"}}",
            BOARD.replace('/', "\\n")
        ),
        format!(
            "#![enable(implicit_some)]\n/* a\nremark */ my_sample (board: [\"{listed}\"]) // end"
        ),
        BOARD.replace('/', " "),
        plain().replacen('\n', "\n\n", 2),
        plain().replacen('\n', "  // the top row\n; a comment\n", 1),
    ] {
        assert_eq!(boards(&file), Ok(vec![BOARD.to_owned()]), "{file}");
    }
}

#[test]
fn titles_and_comments_are_skipped() {
    for title in [
        "Puzzle",
        "Board 1",
        "Example 2 (SRM 308)",
        "# hard",
        "// hard",
        "; 12",
        "7",
        "No. 1",
        "Level (author: me)\n",
        "My board\n========",
        "Title: Sunday\nAuthor: me",
    ] {
        for body in [plain(), ron()] {
            // A lone number above a config is no title, as it may be a piece of one.
            if title != "7" || body == plain() {
                assert_eq!(
                    boards(format!("{title}\n{body}")),
                    Ok(vec![BOARD.to_owned()]),
                    "{title}"
                );
            }
        }
    }
}

#[test]
fn a_mistyped_row_is_never_dropped() {
    for row in [
        "....x.",
        "oooooo",
        ",,,,,,",
        "------",
        "#.....",
        "######",
        "##..##",
        "# . # . # .",
        ".x",
        "..xxxxxx",
        ";.....",
        "..xyz.",
        "……",
        "000000",
        "x x x x x x",
        ".....",
        ".......",
        "xxxxx",
        "...... is the top row of it",
        "top row: ......",
    ] {
        for at in [0, 3, 5] {
            let mut lines: Vec<_> = BOARD.split('/').collect();
            lines[at] = row;
            for gap in ["\n", "\n\n"] {
                assert!(boards(lines.join(gap)).is_err(), "{row} as row {at}");
            }
        }
    }
}

#[test]
fn a_board_in_other_characters_is_never_taken_for_words() {
    for other in [
        "ooox\noxoo\noooo\noooo",
        "0 0 1\n0 2 0\n0 0 0",
        "----\n-x--\n----\n----",
        "abcd\nefgh\nijkl",
        "| o | x |\n| o | o |\n| x | o |",
        "0001/0200/0000/0000",
    ] {
        for file in [
            format!("{}\nThe other one\n\n{other}", plain()),
            format!("{other}\n\nThe other one\n\n{}", plain()),
        ] {
            assert!(boards(&file).is_err(), "{file}");
        }
    }
}

#[test]
fn a_rule_as_wide_as_the_board_is_a_row_unless_it_fits_the_title() {
    assert!(boards(format!("Title\n------\n{}", plain())).is_err());
    assert_eq!(
        boards(format!("Puzzle\n------\n{}", plain())),
        Ok(vec![BOARD.to_owned()])
    );
}

#[test]
fn settings_and_broken_configs_never_pass_for_titles() {
    for line in ["heavy: true", "Metric = Pushes", "start_squares: a1"] {
        let error = boards(format!("{}{line}", plain())).unwrap_err();
        assert!(
            error.message().starts_with("plain text cannot set"),
            "{error}"
        );
    }
    assert!(boards(format!("Board: the first\n{}; heavy: true", plain())).is_ok());
    for line in ["MySample[limit: 3]", "MySample limit: 3)"] {
        assert!(boards(format!("{line}\n{}", ron())).is_err(), "{line}");
    }
}

#[test]
fn a_file_may_hold_many_boards() {
    let listed = format!("{{\"board\": [\"{}\"]}}", BOARD.replace('/', "\", \""));
    for file in [
        format!("{0}\n{0}", plain()),
        format!("First\n{0}Second\n{0}", plain()),
        ron().repeat(2),
        format!("[{0}, {0}]", ron()),
        format!("{listed}\n{listed}\n"),
        format!("[{listed}, {listed}]"),
    ] {
        assert_eq!(boards(&file), Ok(vec![BOARD.to_owned(); 2]), "{file}");
    }
}

#[test]
fn rows_that_could_be_one_board_or_two_are_refused() {
    assert!(
        boards("....\n....\n\n....\n....\n....\n")
            .unwrap_err()
            .message()
            .contains("second board")
    );
    assert_eq!(
        boards("....\n....\n\n; 2\n....\n....\n....\n")
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_title_belongs_to_the_board_that_it_is_written_with() {
    let level = "  ###\n###@#\n#.$ #\n#####\n";
    for file in [
        format!("; A set\n\n{level}; one\n\n{level}; two\n"),
        format!("A set\n\n; one\n\n{level}\n; two\n\n{level}"),
        format!("{level}Author: me\nTitle: one\n\n{level}Title: two\n"),
    ] {
        let levels = Text::decode(file.as_bytes())
            .unwrap()
            .grids(&WALLED)
            .unwrap();
        let titles: Vec<_> = levels.iter().map(|level| level.title.as_deref()).collect();
        assert_eq!(titles, [Some("one"), Some("two")], "{file}");
        assert_eq!(
            rows(&levels[1].config, &WALLED).unwrap(),
            "  ###/###@#/#.$ #/#####"
        );
    }
}

#[test]
fn a_ragged_board_keeps_a_mistyped_row_and_loses_a_title_of_any_length() {
    let read = |first: &str| {
        let text = Text::decode(format!("{first}\n  ###\n###@#\n#.$ #\n#####").as_bytes())?;
        rows(&text.grids(&WALLED)?[0].config, &WALLED)
    };
    for title in [
        "10",
        "No. 1",
        "# Level 1",
        "To be continued...",
        "### Level 12 ###",
        "'Duh!'",
    ] {
        assert_eq!(read(title).unwrap(), "  ###/###@#/#.$ #/#####", "{title}");
    }
    for row in ["  #x#", "  #33", "  ### is the top wall"] {
        assert!(read(row).is_err(), "{row}");
    }
}

#[test]
fn spaces_that_are_cells_keep_their_columns() {
    let grid = Grid::from("\n\t  ##\n\t###@#  \n\t####\n\t");
    assert_eq!(rows(&grid, &WALLED).unwrap(), "  ## /###@#/#### ");
    assert!(rows(&Grid::from("\t###\n        #@#"), &WALLED).is_err());
}

#[test]
fn numbers_read_alike_in_every_form() {
    for board in [
        "[[1, 2], [_, 3]]",
        "[[1, 2], [., 3]]",
        "[\"1,2\", \"0, 3\"]",
        "\"\n 1\t2\n . 3\n\"",
    ] {
        let cells = one(&format!("(board: {board})"))
            .board
            .numbers("board", 8)
            .unwrap();
        assert_eq!(
            (cells.width(), cells.as_slice()),
            (2, &[1, 2, 0, 3][..]),
            "{board}"
        );
    }
}

#[test]
fn names_match_in_any_case_but_keys_keep_theirs() {
    for file in [
        r#"MYSAMPLE(StartSquares: ["AA2"], METRIC: weighted(Factor: 2), Limit: 5, heavy: True, moves: {"a": [], "A": []})"#,
        r#"{"startSquares": ["aa2"], "Metric": {"WEIGHTED": {"factor": 2}}, "limit": 5, "heavy": true, "moves": {"a": [], "A": []}}"#,
    ] {
        let sample = one(file);
        assert_eq!(sample.start_squares, [Square::new(26, 1)]);
        assert_eq!(sample.metric, Metric::Weighted { factor: 2 });
        assert_eq!(
            (sample.limit, sample.heavy, sample.moves.len()),
            (Some(5), true, 2)
        );
    }
}

#[test]
fn an_error_has_its_place_its_cause_and_a_mend() {
    // Each file is cut in two where the error must point.
    for (before, after, words) in [
        ("(\n  ", "haevy: true)", "did you mean `heavy`?"),
        ("{", "\"haevy\": true}", "did you mean `heavy`?"),
        ("(metric: ", "Push)", "did you mean `Pushes`?"),
        ("(metric: Weighted(", "factr: 1))", "did you mean `factor`?"),
        ("(heavy: true, ", "Heavy: false)", "repeated"),
        ("(moves: {\"a\": [], ", "\"a\": [1]})", "repeated"),
        ("{\"moves\": {\"a\": [], ", "\"\\u0061\": [1]}}", "repeated"),
        ("(board: [", "“..”])", "curly quote"),
        ("{", "“board”: []}", "curly quote"),
        ("{", "“..”, “..”}", "curly quote"),
        ("(board: [\"..\" ", "\"..\"])", "a comma"),
        ("(board: [\n", "\"..,\n\"..\"])", "never closed"),
        ("Sample", "(board: []", "never closed"),
        ("(board: [\"..\"", ")", "missing `]`"),
        ("(board: [", "1, 2])", "a row in quotes"),
        ("(board: [[_, ", "x]])", "found `x`"),
        (
            "(start_squares: [\"a1\", ",
            "\"1a\"])",
            "not the name of a square",
        ),
        ("(start_squares: [", "a1])", "quotes"),
        ("(limit: ", "-1)", "`-1`"),
        ("(limit: ", "1.5)", "whole number"),
        ("(limit: ", "\"5\")", "whole number"),
        ("(limit: ", "99999999999)", "out of range"),
        ("{\"limit\": ", "\"5\"}", "found `\"5\"`"),
        ("(heavy: ", "yes)", "`true` or `false`"),
        ("(metric: Weighted(", "))", "`factor` is missing"),
        ("// é\n", "Tiles(board: [])", "another puzzle"),
        ("(heavy: true) ", "heavy", "outside any config"),
        ("(board: [\"..\",", ", \"..\"])", "nothing comes before"),
    ] {
        let error = plugin::load::<Sample>(format!("{before}{after}").as_bytes()).unwrap_err();
        let line = before.split('\n').count();
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        assert_eq!(
            error.line_and_column(),
            Some((line, column)),
            "{before}{after}: {error}"
        );
        assert!(
            error.to_string().contains(words),
            "{before}{after}: {error}"
        );
        assert!(error.help_text().is_some(), "{before}{after}: {error}");
    }
}

#[test]
fn a_file_with_nothing_in_it_is_called_empty() {
    for file in ["", "\u{feff}", " \n\n", "// only a comment\n"] {
        assert!(
            boards(file).unwrap_err().message().contains("empty"),
            "{file:?}"
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    for (file, limit) in [
        (" ".repeat((16 << 20) + 1), "16 MiB"),
        (".\n".repeat(500_001), "500000 lines"),
        (".".repeat(70_000), "64 KiB"),
        (
            format!("(board: \"{}\")", ".\\n".repeat(500_001)),
            "500000 lines",
        ),
        (format!("(board: {}", "[".repeat(100_000)), "limit of 32"),
        (
            format!("(board: [[{}]])", "1,".repeat(1_000_000)),
            "1000000 values",
        ),
        ("..\n".repeat(33), "32x32"),
        (".".repeat(33), "32x32"),
    ] {
        let error = boards(file).unwrap_err().to_string();
        assert!(error.contains(limit), "{error}");
    }
}

#[test]
fn squares_are_named_as_in_chess() {
    for (name, column, rank) in [
        ("a1", 0, 0),
        ("z9", 25, 8),
        ("aa10", 26, 9),
        ("dx128", 127, 127),
    ] {
        assert_eq!(name.parse(), Ok(Square::new(column, rank)));
        assert_eq!(Square::new(column, rank).to_string(), name);
    }
    for name in [
        "",
        "a",
        "1",
        "a0",
        "a+1",
        "a1b",
        "é1",
        "zzzzzzzzzzzzzzzzzzzz1",
    ] {
        assert!(name.parse::<Square>().is_err(), "{name}");
    }
}
