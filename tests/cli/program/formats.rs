//! Text and CSV.

use super::{HANOI, Ran, Sandbox, piped};

#[test]
fn text_shows_the_board_the_answer_the_moves_and_the_work() {
    let ran = Sandbox::usual().run("stones.ron");
    for words in [
        "stones.ron",
        ". s r s . .",
        "cost 19, optimal",
        "-a6",
        "expanded",
        "auto chose",
    ] {
        assert!(ran.out.contains(words), "no `{words}` in:\n{}", ran.out);
    }
    assert!(piped("--steps", HANOI).out.contains("\n7. 1-3\n"));
}

#[test]
fn only_text_has_a_summary() {
    let sandbox = Sandbox::usual();
    assert!(
        sandbox
            .run("hanoi.ron walled.ron")
            .out
            .contains("1 solved, 1 unsolvable")
    );
    let compare = "compare hanoi.ron stones.ron --engines bfs,astar";
    assert!(sandbox.run(compare).out.contains("Summary of 2 instances"));
    assert_eq!(
        sandbox
            .run(&format!("{compare} --format csv"))
            .out
            .lines()
            .count(),
        5
    );
    assert_eq!(
        sandbox.run(&format!("{compare} --format answer")).out,
        "7\n19\n"
    );
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let sandbox = Sandbox::usual();
    let is_coloured = |variables: &[&str], format: &str| {
        let mut command = sandbox.command(&format!("hanoi.ron missing.ron --format {format}"));
        let ran = Ran::from(
            command
                .envs(variables.iter().map(|name| (name, "1")))
                .output()
                .unwrap(),
        );
        [ran.out, ran.err].map(|text| text.contains('\u{1b}'))
    };
    assert_eq!(is_coloured(&[], "text"), [false, false]);
    assert_eq!(is_coloured(&["CLICOLOR_FORCE"], "text"), [true, true]);
    assert_eq!(is_coloured(&["CLICOLOR_FORCE"], "json"), [false, true]);
    assert_eq!(
        is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"], "text"),
        [false, false]
    );
}

#[test]
fn csv_has_one_header_and_its_cells_stay_text() {
    let sandbox = Sandbox::with(&[
        ("=1+1.xsb", "@SUM(A1), \"hard\"\n#####\n#@$.#\n#####\n"),
        (
            "swap.ron",
            r#"Permutation(moves: {"=cmd": [[0, 1]]}, start: [1, 0])"#,
        ),
        ("disc.ron", "Hanoi(pegs: 3, discs: 1)"),
    ]);
    let out = sandbox.run("--puzzle sokoban =1+1.xsb --format csv").out;
    let (header, row) = out.split_once('\n').unwrap();
    assert_eq!(
        header,
        "file,instance,title,puzzle,engine,heuristic,status,reason,answer,cost,optimal,lower_bound,count,expanded,generated,stored,peak_bytes,seconds,start,moves"
    );
    assert!(
        row.starts_with("'=1+1.xsb,1,\"'@SUM(A1), \"\"hard\"\"\",sokoban,"),
        "{row}"
    );

    let out = sandbox.run("swap.ron disc.ron --format csv").out;
    let last_cells: Vec<_> = out
        .lines()
        .map(|line| line.rsplit(',').next().unwrap())
        .collect();
    assert_eq!(last_cells, ["moves", "'=cmd", "'1-3"]);
}

#[test]
fn no_formula_begins_where_a_spreadsheet_may_split_a_cell() {
    for (title, cell) in [
        ("Total;=1+1;a board", "Total;'=1+1;a board"),
        ("Sum; @A1\t-2", "Sum;' @A1\t'-2"),
        ("＝1+1 more", "'＝1+1 more"),
    ] {
        let level = format!("{title}\n#####\n#@$.#\n#####\n");
        let out = piped("--puzzle sokoban --format csv", level).out;
        assert!(out.contains(&format!(",{cell},")), "{out}");
    }
}

#[test]
fn no_control_character_of_a_file_reaches_the_terminal() {
    let name = "a\u{1b}]0;HI\u{7}\u{9b}2J\u{7f}";
    let sound =
        serde_json::json!({"puzzle": "permutation", "moves": {name: [[0, 1]]}, "start": [1, 0]});
    let broken = "Hanoi(/* \u{9b}\u{1b} */ pegs: \u{9b})";
    let (file, option) = (format!("{name}.json"), format!("--{name}"));
    let sandbox = Sandbox::with(&[("sound.json", &sound.to_string()), ("broken.ron", broken)]);
    for command in [
        "solve --steps --html /dev/stdout",
        "solve --all",
        "explore --dot /dev/stdout",
        "compare --engines bfs",
        "generate --depth 1",
        "verify --moves b",
    ] {
        for format in ["text", "json", "csv", "answer"] {
            let mut program = sandbox.command(&format!(
                "{command} --format {format} sound.json broken.ron"
            ));
            let ran = Ran::from(program.arg(&file).output().unwrap());
            let all = ran.out + &ran.err;
            assert!(
                all.chars().all(|it| !it.is_control() || it == '\n'),
                "{command} {format}: {all:?}"
            );
        }
    }
    assert_eq!(
        sandbox.record("sound.json")["solutions"][0]["moves"][0],
        name
    );
    let ran = Ran::from(sandbox.command("sound.json").arg(option).output().unwrap());
    assert!(ran.code == 2 && !ran.err.contains(['\u{1b}', '\u{9b}']));
}
