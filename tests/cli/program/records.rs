//! The fields of `--format json`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Sandbox, has, piped};

#[test]
fn a_solved_record_has_every_field() {
    let record = Sandbox::usual().record("./stones.ron --engine bfs");
    has(
        &record,
        json!({
            "file": "./stones.ron", "instance": 1, "puzzle": "corners", "engine": "bfs",
            "heuristic": "none", "status": "solved", "answer": "19", "cost": 19, "optimal": true,
            "lower_bound": 19, "reason": null, "count": null,
        }),
    );
    assert_eq!(record["solutions"][0]["cost"], 19);
    assert_eq!(
        record["solutions"][0]["moves"].as_array().unwrap().len(),
        19
    );
    for field in ["expanded", "generated", "stored", "peak_bytes", "seconds"] {
        assert!(record["stats"][field].as_f64().unwrap() > 0.0, "{field}");
    }
}

#[test]
fn an_unsolvable_record_answers_minus_one() {
    let record = Sandbox::usual().record("walled.ron --count");
    has(
        &record,
        json!({"status": "unsolvable", "answer": "-1", "count": "0", "optimal": false, "cost": null, "solutions": []}),
    );
    assert!(record["reason"].is_string());
}

#[test]
fn a_stopped_record_has_a_reason_a_bound_and_no_answer() {
    for (limit, reason) in [
        ("--node-limit 500", "nodes"),
        ("--time-limit 0.1", "time"),
        ("--memory-limit 12MiB", "memory"),
    ] {
        let record = Sandbox::usual().record(&format!(
            "endless.ron --engine astar --heuristic basic {limit}"
        ));
        has(
            &record,
            json!({"status": "stopped", "reason": reason, "answer": null, "cost": null, "optimal": false}),
        );
        assert!(record["lower_bound"].is_u64());
    }
}

#[test]
fn a_record_names_what_ran_and_never_auto() {
    let sandbox = Sandbox::usual();
    for arguments in [
        "stones.ron",
        "walled.ron",
        "hanoi.ron --heuristic none",
        "explore hanoi.ron",
    ] {
        let record = sandbox.record(arguments);
        assert!(
            record["engine"].is_string()
                && record["engine"] != "auto"
                && record["heuristic"] != "auto",
            "{record}"
        );
    }
}

#[test]
fn a_cost_that_is_not_proved_is_not_optimal() {
    let record = Sandbox::usual().record("endless.ron --engine astar --weight 5 --heuristic basic");
    has(&record, json!({"status": "solved", "optimal": false}));
    assert!(record["lower_bound"].as_u64() < record["cost"].as_u64());
}

#[test]
fn checkers_has_a_solution_for_each_king_and_an_answer_of_its_own() {
    for (rows, answer, status, starts) in [
        ("._._. _._._ .W._. B._._ ._._.", "a2", "solved", vec!["a2"]),
        (
            "._._. _._._ ._W_. _B_B_ ._._.",
            "Multiple",
            "solved",
            vec!["b2", "d2"],
        ),
        (
            "W_._. _._._ ._._. _B_._ ._._.",
            "None",
            "unsolvable",
            vec![],
        ),
        (
            "._._. _._._ ._W_. _._._ ._._.",
            "None",
            "unsolvable",
            vec![],
        ),
    ] {
        let record = piped("--puzzle checkers --format json", rows.replace(' ', "\n"))
            .records()
            .remove(0);
        has(&record, json!({"answer": answer, "status": status}));
        assert_ne!(record["engine"], "");
        let solutions = record["solutions"].as_array().unwrap().iter();
        assert_eq!(
            solutions
                .map(|solution| &solution["start"])
                .collect::<Vec<_>>(),
            starts
        );
    }
}

#[test]
#[ignore = "reads PUZZLE_DATA"]
fn the_contest_samples_of_checkers_give_their_answers() {
    for (file, answer) in [("checkers-1.txt", "None\n"), ("checkers-2.txt", "d2\n")] {
        for engine in ["auto", "bfs", "bidirectional", "ida", "astar"] {
            let arguments = format!("--puzzle checkers --format answer --engine {engine}");
            assert_eq!(
                piped(&arguments, crate::data::data(file)).out,
                answer,
                "{engine}"
            );
        }
    }
}

/// One draught crosses an empty board, by any of the C(5, 2) orders of its steps.
const LATTICE: &str = r#"Corners(board: ["....", "....", "...."], start: ["d1"], target: ["a3"])"#;

#[test]
fn all_lists_as_many_solutions_as_count_counts() {
    for engine in ["auto", "beam --width 1"] {
        let record = piped(&format!("--all --format json --engine {engine}"), LATTICE)
            .records()
            .remove(0);
        has(
            &record,
            json!({"status": "solved", "count": "10", "cost": 5, "optimal": true, "file": "-"}),
        );
        let solutions = record["solutions"].as_array().unwrap();
        assert_eq!(
            solutions
                .iter()
                .map(Value::to_string)
                .collect::<HashSet<_>>()
                .len(),
            10
        );
    }
    assert_eq!(piped("--all --format csv", LATTICE).out.lines().count(), 11);
    assert!(
        piped("--count", LATTICE)
            .out
            .contains("Optimal solutions: 10")
    );
}

#[test]
fn an_exploration_counts_states_by_depth() {
    let record = Sandbox::usual().record("explore hanoi.ron");
    has(
        &record,
        json!({"puzzle": "hanoi", "status": "complete", "states": 27, "depths": [1, 2, 2, 4, 2, 4, 4, 8]}),
    );
    assert!(record["farthest"][0].is_string() && record["stats"]["expanded"].is_u64());
    has(
        &Sandbox::usual().record("explore endless.ron --node-limit 100"),
        json!({"status": "stopped", "reason": "nodes"}),
    );
}

#[test]
fn a_comparison_has_a_record_for_each_instance_engine_and_heuristic() {
    let records = Sandbox::usual().records(
        "compare stones.ron walled.ron --engines bfs,astar --heuristics none,tables --repeat 2",
    );
    let fields = |record: &Value| {
        ["file", "engine", "heuristic", "status"]
            .map(|field| record[field].as_str().unwrap())
            .join(" ")
    };
    assert_eq!(
        records.iter().map(fields).collect::<Vec<_>>(),
        [
            "stones.ron bfs none solved",
            "stones.ron astar none solved",
            "stones.ron astar tables unsupported",
            "walled.ron bfs none unsolvable",
            "walled.ron astar none unsolvable",
            "walled.ron astar tables unsupported",
        ]
    );
    has(&records[0], json!({"answer": "19", "runs": 2}));
    has(&records[2], json!({"answer": null, "optimal": false}));
    has(&records[2], json!({"runs": 0, "fastest_seconds": null}));
    assert!(records[2]["reason"].is_string());
}

#[test]
fn the_next_best_solutions_come_with_their_own_costs_in_every_format() {
    let run = |arguments: &str| piped(arguments, "Hanoi(pegs: 3, discs: 2)");
    let costs = |record: &Value| {
        let solutions = record["solutions"].as_array().unwrap();
        Vec::from_iter(solutions.iter().map(|it| it["cost"].as_u64().unwrap()))
    };
    for engine in ["auto", "dfs"] {
        let ran = run(&format!("--solutions 4 --format json --engine {engine}"));
        let record = &ran.records()[0];
        has(
            record,
            json!({"status": "solved", "cost": 3, "optimal": true, "count": null}),
        );
        assert_eq!(costs(record), [3, 4, 4, 5]);
    }
    // There are 4 ways by the near side, and 8 by the far one.
    let all = run("--solutions 99 --count --format json");
    has(&all.records()[0], json!({"status": "solved", "count": "1"}));
    assert_eq!(costs(&all.records()[0]).len(), 12);

    let cut_short = run("--solutions 99 --depth-limit 4 --format json");
    has(
        &cut_short.records()[0],
        json!({"status": "stopped", "reason": "depth"}),
    );
    assert_eq!(
        (cut_short.code, costs(&cut_short.records()[0])),
        (3, vec![3, 4, 4])
    );

    assert!(
        run("--solutions 2")
            .out
            .contains("Cost 3: 1-2 1-3 2-3\nCost 4: ")
    );
    let table = run("--solutions 2 --format csv").out;
    assert_eq!(table.lines().count(), 3);
    assert!(
        table.contains(",3,3,true,3,") && table.contains(",3,4,false,3,"),
        "{table}"
    );
    assert_eq!(run("--solutions 2 --format answer").out, "3\n");
    run("--solutions 2 --all").is_refused_with("--all");
    run("--solutions 0").is_refused_with("--solutions");
}
