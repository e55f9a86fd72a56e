//! Changing an instance from the command line: `--set` and `--after`.

use serde_json::{Value, json};

use super::{Ran, Sandbox, has};

const PUZZLES: [&str; 6] = [
    "corners",
    "tiles",
    "hanoi",
    "permutation",
    "sokoban",
    "blocks",
];

fn after(sandbox: &Sandbox, moves: &str, arguments: &str) -> Ran {
    let mut command = sandbox.command(&format!("{arguments} --format json --after"));
    command.arg(moves).output().unwrap().into()
}

fn moves_of(solution: &Value) -> Vec<&str> {
    let moves = solution["moves"].as_array().unwrap().iter();
    moves.map(|played| played.as_str().unwrap()).collect()
}

#[test]
fn after_part_of_an_optimal_solution_the_rest_completes_it() {
    for puzzle in PUZZLES {
        let example = Sandbox::with(&[]).run(&format!("example {puzzle}")).out;
        let sandbox = Sandbox::with(&[("board.ron", &example)]);
        let whole = sandbox.record("board.ron --steps --heuristic auto")["solutions"][0].clone();
        let moves = moves_of(&whole);
        let (done, left) = moves.split_at(moves.len() * 2 / 3);
        let done = done.join(" ");
        for engine in ["auto", "astar", "bae", "bfs"] {
            let ran = after(
                &sandbox,
                &done,
                &format!("board.ron --steps --engine {engine}"),
            );
            if ran.err.contains("needs predecessors") {
                continue;
            }
            let rest = &ran.records()[0]["solutions"][0];
            assert_eq!(rest["cost"], left.len(), "{puzzle}, {engine}");
            assert_eq!(
                rest["steps"][0],
                whole["steps"][moves.len() - left.len()],
                "{puzzle}"
            );
            let rest = moves_of(rest).join(" ");
            let mut verify = sandbox.command("verify board.ron --format answer --moves");
            let ran = Ran::from(verify.arg(format!("{done} {rest}")).output().unwrap());
            assert_eq!(ran.out, "valid\n", "{puzzle}: {done} | {rest}");
            let mut verify = sandbox.command("verify board.ron --format json");
            let ran = Ran::from(
                verify
                    .args(["--after", &done, "--moves", &rest])
                    .output()
                    .unwrap(),
            );
            has(
                &ran.records()[0],
                json!({"status": "valid", "cost": left.len()}),
            );
        }
    }
}

#[test]
fn every_command_starts_after_the_moves() {
    let sandbox = Sandbox::usual();
    // The smallest disc has gone the wrong way, and one more move mends that.
    let record = |arguments| after(&sandbox, "1-2", arguments).records().remove(0);
    has(
        &record("hanoi.ron --count"),
        json!({"cost": 7, "count": "1"}),
    );
    has(&record("hanoi.ron --engine disk-bfs"), json!({"cost": 7}));
    assert_eq!(record("hanoi.ron --all")["solutions"][0]["moves"][0], "2-3");
    assert_eq!(record("explore hanoi.ron")["depths"][1], 3);
    for row in after(
        &sandbox,
        "1-3 1-2",
        "compare hanoi.ron --engines bfs,ida,bae",
    )
    .records()
    {
        assert_eq!(row["cost"], 5);
    }
    after(&sandbox, "1-3 1-3", "hanoi.ron").is_refused_with("move 2, `1-3`, is illegal");
}

#[test]
fn a_work_folder_is_not_resumed_after_other_moves() {
    let sandbox = Sandbox::usual();
    let arguments = "hanoi.ron --engine disk-bfs --work-dir work";
    assert_eq!(after(&sandbox, "1-3", arguments).records()[0]["cost"], 6);
    assert_eq!(after(&sandbox, "1-2", arguments).code, 2);
}

#[test]
fn of_several_starts_only_those_that_allow_the_moves_go_on() {
    let sandbox = Sandbox::with(&[(
        "two.ron",
        r#"Checkers(board: ["B...B", ".W...", ".....", "...W.", "....."])"#,
    )]);
    has(
        &after(&sandbox, "a5-c3", "two.ron").records()[0],
        json!({"answer": "a5", "solutions": [{"start": "a5", "cost": 1, "moves": ["c3-e1"]}]}),
    );
}

#[test]
fn a_walk_with_no_push_moves_the_player() {
    let sandbox = Sandbox::with(&[(
        "level.ron",
        r########"Sokoban(board: ["#######", "#@  $.#", "#######"])"########,
    )]);
    for (metric, cost) in [("Pushes", 1), ("Moves", 2)] {
        let ran = after(&sandbox, "r", &format!("level.ron --set metric={metric}"));
        has(
            &ran.records()[0],
            json!({"solutions": [{"cost": cost, "moves": ["rR"]}]}),
        );
    }
}

#[test]
fn set_changes_every_instance() {
    let sandbox = Sandbox::with(&[(
        "two.ron",
        "Hanoi(pegs: 3, discs: 3) Hanoi(pegs: 3, discs: 4)",
    )]);
    let answers = |set: &str| sandbox.run(&format!("two.ron --format answer {set}")).out;
    assert_eq!(answers("--set pegs=4"), "5\n9\n");
    assert_eq!(answers("--set pegs=4 --set discs=2"), "3\n3\n");
    sandbox
        .run("two.ron --set disks=2")
        .is_refused_with("discs");
    sandbox
        .run("two.ron --set discs")
        .is_refused_with("FIELD=VALUE");
}

#[test]
fn an_extension_names_the_puzzle_unless_the_content_does() {
    let sandbox = Sandbox::with(&[
        ("level.XSB", "#####\n#@$.#\n#####\n"),
        ("odd.xsb", super::HANOI),
    ]);
    assert_eq!(sandbox.record("level.XSB")["puzzle"], "sokoban");
    assert_eq!(sandbox.record("odd.xsb")["puzzle"], "hanoi");
}

#[test]
fn what_was_assumed_shows_in_every_format_until_it_is_set() {
    let sandbox = Sandbox::with(&[("board.txt", "1 0 2\n3 4 5\n6 7 8\n")]);
    let board = "board.txt --puzzle tiles";
    let record = sandbox.record(board);
    let sentence = record["assumed"][0].as_str().unwrap();
    assert!(sandbox.run(board).out.contains(sentence));
    assert!(
        sandbox
            .run(&format!("{board} --format csv"))
            .err
            .contains(sentence)
    );
    has(
        &sandbox.record(&format!("{board} --set goal=BlankFirst")),
        json!({"assumed": null, "cost": 1}),
    );
}
