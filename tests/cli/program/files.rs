//! The fields and plain texts of the shipped puzzles, and the errors in them.

use std::fs;

use super::{Ran, STONES, Sandbox, piped};

const INPUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inputs");

/// Runs the program on one of the files in `tests/inputs`.
fn run_input(file: &str, arguments: &str) -> Ran {
    let content = fs::read_to_string(format!("{INPUTS}/{file}")).unwrap();
    Sandbox::with(&[(file, &content)]).run(&format!("{arguments} {file}"))
}

/// Each row holds arguments, with double quotes around any that has a space, and what they print.
#[test]
fn files_as_people_write_them_give_their_answers() {
    let sandbox = Sandbox::with(&[]);
    for row in include_str!("../../inputs/expected.tsv").lines().skip(1) {
        let (arguments, expected) = row.split_once('\t').unwrap();
        let arguments = arguments.replace("CUBE", "../../puzzles/permutation/cube-3x3x3.ron");
        let mut command = sandbox.command("");
        for (nth, part) in arguments.split('"').enumerate() {
            match nth % 2 {
                0 => command.args(part.split_whitespace()),
                _ => command.arg(part),
            };
        }
        command.args(["--format", "answer"]).current_dir(INPUTS);
        let ran = Ran::from(command.output().unwrap());
        let found = match (ran.code, ran.out.trim()) {
            (2, "" | "?") => "refused".into(),
            (_, out) => out.replace('\n', " "),
        };
        assert_eq!(found, expected, "{row}\n{}", ran.err);
    }
}

#[test]
fn a_record_says_what_was_assumed_until_it_is_set() {
    let assumed = |set: &str| {
        let ran = run_input(
            "one-line.txt",
            &format!("--puzzle tiles --format json {set}"),
        );
        ran.records()[0]["assumed"].to_string()
    };
    assert!(assumed("").contains("the blank ends last"));
    assert!(!assumed("--set goal=BlankLast").contains("blank"));
    let ran = run_input("red-car-x.txt", "--puzzle blocks");
    assert!(
        ran.out.contains("`X` is taken for the red car"),
        "{}",
        ran.out
    );
}

#[test]
fn sokoban_moves_may_have_groups_and_run_lengths() {
    for (moves, code) in [
        ("3(R)", 0),
        ("2(R)*R", 0),
        ("R2(2(lr)R)", 0),
        ("2(R)", 1),
        ("3(R", 2),
        ("R99999(lr)9(L)", 1),
    ] {
        let ran = run_input("three-pushes.xsb", &format!("verify --moves {moves}"));
        assert_eq!(ran.code, code, "{moves}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn every_field_of_every_puzzle_is_read_from_ron_and_json() {
    for (name, fields, answer) in [
        (
            "Corners",
            r#"board: ["...", ".s.", "r.."], start: ["b1"], target: ["b3"]"#,
            "1",
        ),
        (
            "Checkers",
            r#"board: ["._._.", "_._._", ".W._.", "B._._", "._._."]"#,
            "a2",
        ),
        (
            "Tiles",
            "board: [[3, 1], [2, 0]], goal: [[3, 1], [0, 2]], heavy: true",
            "2",
        ),
        (
            "Hanoi",
            "pegs: 4, discs: 2, start: [1, 2], goal: [3, 2]",
            "1",
        ),
        (
            "Permutation",
            r#"moves: {"turn": [[0, 1, 2]]}, start: [0, 1, 2], goal: [1, 2, 0]"#,
            "2",
        ),
        (
            "Sokoban",
            r########"board: ["######", "#@ $.#", "######"], metric: Pushes"########,
            "1",
        ),
        (
            "Sokoban",
            r########"board: ["######", "#@ $.#", "######"], metric: Moves"########,
            "2",
        ),
        (
            "Blocks",
            r#"board: ["A..", "..."], goal: ["...", "..A"], moves: Path"#,
            "1",
        ),
        (
            "Blocks",
            r#"board: ["A..", "..."], goal: ["...", "..A"], moves: Slide"#,
            "2",
        ),
        (
            "Blocks",
            r#"board: ["A..", "..."], goal: ["...", "..A"], moves: Step"#,
            "3",
        ),
        (
            "Blocks",
            r#"board: ["AA..", "x#oo"], goal: ["..AA", "...."], moves: Lengthwise"#,
            "1",
        ),
    ] {
        let ron = format!("{name}({fields})");
        let json = format!("{{\"puzzle\": \"{name}\", {}}}", quote_names(fields));
        for file in [
            ron.to_uppercase().replace('X', "x").replace("OO", "oo"),
            ron,
            json,
        ] {
            let ran = piped("--format answer", file.as_str());
            assert_eq!(ran.out.trim(), answer, "{file}\n{}", ran.err);
        }
    }
}

/// Puts quotes around the bare names of RON fields, as JSON wants them.
fn quote_names(fields: &str) -> String {
    let quote = |word: &str| match word.trim_end_matches(':') {
        name if name != "true" && name.chars().all(char::is_alphabetic) => {
            word.replace(name, &format!("\"{name}\""))
        }
        _ => word.to_owned(),
    };
    fields.split(' ').map(quote).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_puzzle_reads_the_plain_text_of_its_field() {
    for (puzzle, file, answers) in [
        (
            "corners",
            "Example 2\n. . . . . S\n. . S . R .\nR . . . . .\n. S R S . .\n. . R . . .\n. . . . . .\n",
            "19",
        ),
        (
            "corners",
            r#"{"......", "......", "......", "......", "......", "......"}"#,
            "16",
        ),
        (
            "checkers",
            "Checkers\n5\n._._.\n_._._\n.w._.\nb._._\n._._.",
            "a2",
        ),
        ("tiles", "The 8-puzzle\n1,2,3\n4,5,6\n_,7,8\n", "2"),
        (
            "tiles",
            "id tiles\n1 1 0 2 3 4 5 6 7 8\n2 1 2 0 3 4 5 6 7 8\n",
            "1 2",
        ),
        (
            "tiles",
            "```json\n{\"board\": [[1.0, 2.0], [0.0, 3.0]]}\n```\n",
            "1",
        ),
        (
            "sokoban",
            "; Two\n\n#####\n#@$.#\n#####\n; 1\n\n######\n#@$ .#\n######\n; 2\n",
            "1 2",
        ),
        (
            "blocks",
            "# moves board states\n02 oooooooooBooAAoBoooooooooooooooooooo 9\nooooooooooooAAoooooooooooooooooooooo",
            "2 1",
        ),
        (
            "hanoi",
            "\u{1b}[1;32mHanoi\u{1b}[0m(pegs: 3, discs: 2) # copied from a terminal",
            "3",
        ),
    ] {
        let ran = piped(&format!("--puzzle {puzzle} --format answer"), file);
        assert_eq!(
            ran.out.trim().replace('\n', " "),
            answers,
            "{file}\n{}",
            ran.err
        );
    }
}

#[test]
fn an_error_quotes_its_line_and_gives_the_mend() {
    let ran = piped(
        "",
        "Corners(\n    board: [\n        \"......\",\n        \"......\",\n        \"r....\",\n    ],\n)",
    );
    assert_eq!(
        ran.err,
        concat!(
            "error: row 3 has 5 squares, but row 1 has 6\n",
            " --> -:5:9\n",
            "  |\n",
            "5 |         \"r....\",\n",
            "  |         ^^^^^^^ add 1 square\n",
        )
    );
}

#[test]
fn a_fault_found_after_parsing_still_has_its_line_and_column() {
    for (puzzle, file, place, words) in [
        (
            "corners",
            "Corners(board: [\"....\", \"....\",\n\"....\", \"...s\"])",
            "-:2:13",
            "d1",
        ),
        (
            "corners",
            "(board: \"\n  ....\n  .x..\n  ....\n\")",
            "-:3:4",
            "`x`",
        ),
        (
            "corners",
            "{\"board\": \"....\\n.é..\\n....\"}",
            "-:1:19",
            "`é`",
        ),
        (
            "corners",
            "(board: [\"....\", \"....\"],\nstart: Some([\"a1\", \"z9\"]), target: [\"a2\", \"b2\"])",
            "-:2:20",
            "z9",
        ),
        ("corners", "oooo\n....\n....\n....", "-:1:1", "`o`"),
        ("checkers", "4\n._.\n_W_\nB_.", "-:1:1", "3 rows"),
        ("tiles", "1 2\n2 0", "-:2:1", "2"),
        ("tiles", "w y z\n1 2 3\n4 5 0", "-:1:1", "`w`"),
        ("tiles", "eight 7 6\n1 2 3\n4 5 0", "-:1:1", "`eight`"),
        (
            "permutation",
            "(start: [0, 1, 2],\nmoves: {\"m\": [[0, 1], [1, 2]]})",
            "-:2:",
            "1",
        ),
        (
            "hanoi",
            "(pegs: 3, discs: 2; start: [2, 2]\n)",
            "-:1:19",
            "comma",
        ),
        ("hanoi", "pegs 3", "-:1:1", "RON"),
        ("tiles", STONES, "-:1:1", "another puzzle"),
    ] {
        let ran = piped(&format!("--puzzle {puzzle}"), file);
        ran.is_refused_with(place);
        ran.is_refused_with(words);
    }
}

#[test]
fn a_bad_instance_is_named_and_the_others_are_solved() {
    let file = "(pegs: 3, discs: 1)\n(pegs: 3, discs: 1, start: [4])\n(pegs: 3, discs: 2)";
    let ran = piped("--puzzle hanoi --format answer", file);
    assert_eq!((ran.code, ran.out.as_str()), (2, "1\n?\n3\n"));
    assert!(
        ran.err.contains("instance 2") && ran.err.contains("-:2:29"),
        "{}",
        ran.err
    );
}

#[test]
fn a_file_must_name_a_known_puzzle_unless_the_flag_does() {
    piped("", "....\n....").is_refused_with("--puzzle");
    piped("", "Cornres(board: [])").is_refused_with("did you mean `corners`?");
    piped("", "").is_refused_with("empty");
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_refused_at_the_limit() {
    Sandbox::with(&[])
        .run("/dev/zero")
        .is_refused_with("16 MiB");
}

#[test]
fn a_file_of_scrambles_that_holds_none_is_refused() {
    let ring = fs::read_to_string(format!("{INPUTS}/ring.tws")).unwrap();
    let scrambled = format!("{ring}\nScrambleAlg own\nT\nEnd");
    for definition in [&*ring, &scrambled] {
        for sequel in ["", "\n \n", "# to do\n", "Name Other\n"] {
            Sandbox::with(&[("ring.tws", definition), ("none.scr", sequel)])
                .run("ring.tws none.scr")
                .is_refused_with("`none.scr` adds no instance to `ring.tws`");
        }
    }
}
