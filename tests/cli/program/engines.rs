//! Choosing engines, heuristics, symmetry and a depth, and what the record says of them.

use serde_json::json;

use super::{Sandbox, has};

/// Solved in 14.
const EIGHT: &str = "Tiles(board: [[8, 1, 3], [4, 0, 2], [7, 6, 5]])";

#[test]
fn the_textbooks_engines_answer_to_the_names_that_people_type() {
    let sandbox = Sandbox::usual();
    for (typed, engine) in [
        ("a*", "astar"),
        ("IDA*", "ida"),
        ("idastar", "ida"),
        ("ucs", "dijkstra"),
        ("dijkstra", "dijkstra"),
        ("iddfs", "iddfs"),
        ("anytime", "anytime"),
        ("astar:1", "astar"),
        ("beam:100", "beam"),
    ] {
        let record = sandbox.record(&format!("hanoi.ron --engine {typed}"));
        has(
            &record,
            json!({"engine": engine, "label": typed, "cost": 7}),
        );
    }
    for engine in ["dfs", "greedy"] {
        let record = sandbox.record(&format!("hanoi.ron --engine {engine}"));
        has(&record, json!({"engine": engine, "status": "solved"}));
    }
}

#[test]
fn a_number_after_a_colon_is_the_weight_or_the_width() {
    let sandbox = Sandbox::usual();
    let rows =
        sandbox.records("compare stones.ron --engines astar,astar:5,beam:1,beam:300 --threads 1");
    let alone = [
        "astar",
        "astar --weight 5",
        "beam --width 1",
        "beam --width 300",
    ];
    let labels = Vec::from_iter(rows.iter().map(|row| &row["label"]));
    assert_eq!(labels, ["astar", "astar:5", "beam:1", "beam:300"]);
    for (row, engine) in rows.iter().zip(alone) {
        let record = sandbox.record(&format!("stones.ron --threads 1 --engine {engine}"));
        assert_eq!(
            row["stats"]["expanded"], record["stats"]["expanded"],
            "{engine}"
        );
    }
    assert_ne!(rows[0]["stats"]["expanded"], rows[1]["stats"]["expanded"]);
    for (typed, words) in [
        ("bfs:2", "no weight or width"),
        ("astar:x", "astar:1.5"),
        ("astar:0.5", "at least 1"),
        ("beam:0", "from 1"),
        ("astr:2", "`astar`?"),
    ] {
        sandbox
            .run(&format!("hanoi.ron --engine {typed}"))
            .is_refused_with(words);
    }
}

#[test]
fn a_better_named_heuristic_expands_fewer_states() {
    let sandbox = Sandbox::with(&[("eight.ron", EIGHT)]);
    let expanded = ["misplaced", "manhattan", "linear-conflict"].map(|name| {
        let record = sandbox.record(&format!(
            "eight.ron --engine astar --heuristic {}",
            name.to_uppercase()
        ));
        has(&record, json!({"heuristic": name, "cost": 14}));
        record["stats"]["expanded"].as_u64().unwrap()
    });
    assert!(
        expanded[0] > expanded[1] && expanded[1] >= expanded[2],
        "{expanded:?}"
    );
    assert!(
        sandbox
            .run("list")
            .out
            .contains("misplaced, manhattan, linear-conflict")
    );
    for command in ["solve", "compare"] {
        sandbox
            .run(&format!("{command} eight.ron --heuristic manhatan"))
            .is_refused_with("`misplaced`, `manhattan`");
    }
}

#[test]
fn symmetry_changes_no_cost_and_no_count() {
    let sandbox = Sandbox::with(&[("hanoi.ron", "Hanoi(pegs: 4, discs: 4)")]);
    let fields = |arguments: &str, names: [&str; 2], when: &str| {
        let record = sandbox.record(&format!("{arguments} hanoi.ron --symmetry {when}"));
        names.map(|name| record[name].clone())
    };
    for (arguments, names) in [
        ("explore", ["states", "depths"]),
        ("--count", ["cost", "count"]),
    ] {
        for when in ["on", "auto"] {
            assert_eq!(
                fields(arguments, names, when),
                fields(arguments, names, "off")
            );
        }
    }
    let classes = sandbox.record("explore hanoi.ron --symmetry on")["classes"].clone();
    assert!(classes.as_u64().unwrap() < 256);
    has(
        &sandbox.record("explore hanoi.ron"),
        json!({"classes": null}),
    );
    assert_eq!(
        sandbox.record("hanoi.ron --symmetry on")["stages"][0]["symmetry"],
        true
    );
    let sandbox = Sandbox::with(&[("king.ron", r#"Checkers(board: ["B..", ".W.", "..."])"#)]);
    sandbox
        .run("king.ron --symmetry on")
        .is_refused_with("no symmetry");
}

#[test]
fn a_depth_limit_stops_unless_the_space_or_the_solution_ends_first() {
    let sandbox = Sandbox::usual();
    for (arguments, expected) in [
        (
            "explore hanoi.ron --depth-limit 2",
            json!({"reason": "depth", "depths": [1, 2, 2]}),
        ),
        (
            "explore hanoi.ron --depth-limit 7",
            json!({"status": "complete", "states": 27}),
        ),
        (
            "hanoi.ron --engine iddfs --depth-limit 6",
            json!({"reason": "depth", "answer": null}),
        ),
        (
            "hanoi.ron --engine bfs --depth-limit 7 --count",
            json!({"cost": 7, "count": "1"}),
        ),
    ] {
        has(&sandbox.record(arguments), expected);
    }
}

#[test]
fn the_stages_of_auto_add_up_to_its_work() {
    let record = Sandbox::usual().record("stones.ron --count");
    let stages = record["stages"].as_array().unwrap();
    let expanded = stages
        .iter()
        .map(|stage| stage["expanded"].as_u64().unwrap());
    assert_eq!(record["stats"]["expanded"], expanded.sum::<u64>());
    assert_eq!(stages[stages.len() - 1]["engine"], "count");
    assert_eq!(stages[stages.len() - 2]["engine"], record["engine"]);
}

#[test]
fn dot_draws_every_state_and_move_of_a_small_space() {
    let sandbox = Sandbox::usual();
    let count = |arguments: &str, marks: [&str; 4]| {
        sandbox.run(&format!("explore hanoi.ron --dot space.dot {arguments}"));
        let graph = std::fs::read_to_string(sandbox.0.path().join("space.dot")).unwrap();
        marks.map(|mark| graph.lines().filter(|line| line.contains(mark)).count())
    };
    let marks = ["\\l\"", " -> ", "\"start\"", "\"goal\""];
    // Every state has three moves, but for the three with all the discs on one peg.
    assert_eq!(count("", marks), [27, 27 * 3 - 3, 1, 1]);
    assert_eq!(count("--depth-limit 1", marks), [3, 6, 1, 0]);
    sandbox
        .run("explore endless.ron --dot large.dot")
        .is_refused_with("too large");
    assert!(!sandbox.0.path().join("large.dot").exists());
}
