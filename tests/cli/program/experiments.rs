//! `generate`, and `compare` on what it prints.

use std::collections::BTreeSet;

use serde_json::json;

use super::{HANOI, STONES, Sandbox, WALLED_IN, has, piped};

const EIGHT: &str = "Tiles(board: [[1, 2, 3], [4, 5, 6], [7, 8, 0]])";
const FIFTEEN: &str =
    "Tiles(board: [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 15, 14, 0]])";
const HEAVY: &str =
    "Tiles(board: [[1, 2, 0], [3, 4, 5]], goal: [[5, 4, 3], [2, 0, 1]], heavy: true)";
const JAM: &str = include_str!("../../../puzzles/blocks/rush-hour.ron");
const ELBOWS: &str =
    r##"Blocks(board: ["AA..", "A..C", "#.B."], goal: ["....", "..AA", "#.A."], moves: Step)"##;
const ROOM: &str = "board: \" ######\n##  . #\n# $$  #\n#@ .  #\n#######\"";

/// The configs that `generate` prints, with no comments.
fn configs(arguments: &str, input: &str) -> Vec<String> {
    let records = piped(&format!("generate {arguments} --format json"), input).records();
    let configs = records.iter().map(|it| it["config"].as_str().unwrap());
    configs.map(str::to_owned).collect()
}

#[test]
fn each_puzzle_reads_back_its_starts_and_another_solver_finds_their_depth() {
    let pushes = format!("Sokoban({ROOM})");
    let moves = format!("Sokoban({ROOM}, metric: Moves)");
    for (input, depth) in [
        (EIGHT, 12),
        (FIFTEEN, 10),
        (HEAVY, 30),
        (HANOI, 7),
        (STONES, 9),
        (WALLED_IN, 5),
        (JAM, 4),
        (ELBOWS, 2),
        (include_str!("../../../puzzles/permutation/pancakes.ron"), 3),
        (&pushes, 3),
        (&moves, 9),
    ] {
        let arguments = format!("--depth {depth} --instances 3");
        assert_eq!(BTreeSet::from_iter(configs(&arguments, input)).len(), 3);
        let ran = piped(&format!("generate {arguments}"), input);
        assert_eq!((ran.code, &*ran.err), (0, ""), "{input}");
        let solved = piped("--engine pathfinding-astar --format answer", ran.out);
        assert_eq!(solved.out, format!("{depth}\n").repeat(3), "{input}");
    }
}

#[test]
fn the_hardest_are_the_published_ones_and_too_few_is_exit_code_1() {
    let ran = piped("generate --hardest --instances 3", EIGHT);
    assert_eq!(ran.code, 1);
    assert!(ran.err.contains("only 2 starts"), "{}", ran.err);
    for board in [
        "[8, 6, 7], [2, 5, 4], [3, 0, 1]",
        "[6, 4, 7], [8, 5, 0], [3, 2, 1]",
    ] {
        assert!(ran.out.contains(board));
    }
    // With three pegs and n discs, 2^n positions are 2^n - 1 moves from a tower.
    let hardest = configs("--hardest --instances 99", HANOI);
    assert_eq!(hardest.len(), 8);

    let ran = piped("generate --depth 40", EIGHT);
    assert_eq!((ran.code, &*ran.out), (1, ""));
    assert!(ran.err.contains("no start is deeper than 31"));
}

#[test]
fn a_sokoban_start_may_have_the_player_anywhere() {
    let corridor = "Sokoban(board: \"########\n#@ $  .#\n########\", metric: Moves)";
    // The box stands anywhere ahead of the player, who walks the whole way.
    let hardest = configs("--hardest --instances 9", corridor);
    assert_eq!(hardest.len(), 4);
    assert!(hardest.iter().any(|it| it.contains("#@   $.#")));
}

#[test]
fn unique_starts_have_one_optimal_solution_whether_counted_or_walked() {
    for (input, arguments) in [
        (EIGHT, "--depth 18"),
        (FIFTEEN, "--depth 26 --memory-limit 32MiB"),
        (HANOI, "--hardest"),
    ] {
        let ran = piped(
            &format!("generate {arguments} --unique --instances 2"),
            input,
        );
        assert_eq!(ran.code, 0, "{}", ran.err);
        assert_eq!(ran.err.contains("random walks"), input == FIFTEEN);
        for record in piped("--count --format json", ran.out).records() {
            has(&record, json!({"count": "1"}));
        }
    }
}

#[test]
fn the_seed_alone_decides_the_output() {
    for (input, depth) in [(EIGHT, "22"), (FIFTEEN, "28 --memory-limit 48MiB")] {
        let run = |more| configs(&format!("--depth {depth} --instances 5 {more}"), input);
        let first = run("--seed 1 --threads 1");
        assert_eq!(first.len(), 5);
        assert_eq!(first, run("--seed 1 --threads 3"));
        assert_ne!(first, run("--seed 2 --threads 1"));
    }
}

#[test]
fn what_cannot_be_generated_is_refused_with_the_reason() {
    let checkers = include_str!("../../../puzzles/checkers/two-kings.ron");
    piped("generate --depth 2", checkers).is_refused_with("one move for each white piece");
    piped("generate", EIGHT).is_refused_with("--depth");
    piped("generate --depth 9-3", EIGHT).is_refused_with("3-9");
    piped("generate --depth 2 --hardest", EIGHT).is_refused_with("--hardest");
    piped("generate --depth 2 --after 8", EIGHT).is_refused_with("--after");
    let stopped = piped("generate --hardest --node-limit 1000", FIFTEEN);
    assert_eq!((stopped.code, &*stopped.out), (3, ""));
}

#[test]
fn the_records_by_depth_are_the_means_of_the_usual_records() {
    let boards = piped("generate --depth 0,3,10 --instances 4", EIGHT).out;
    let sandbox = Sandbox::with(&[("boards.ron", &boards), ("walled.ron", WALLED_IN)]);
    let compare = "compare boards.ron --engines iddfs,astar,greedy --threads 1 \
                   --heuristics misplaced,manhattan";
    let (runs, rows) = (
        sandbox.records(compare),
        sandbox.records(&format!("{compare} --by-depth")),
    );
    assert_eq!(rows.len(), 3 * 5);
    for row in &rows {
        let instances = runs
            .chunks(5)
            .filter(|runs| runs[0]["cost"] == row["depth"]);
        let own = Vec::from_iter(instances.flatten().filter(|it| it["label"] == row["label"]));
        let (engine, heuristic, count) = (&own[0]["engine"], &own[0]["heuristic"], own.len());
        has(
            row,
            json!({"engine": engine, "heuristic": heuristic, "instances": count, "solved": count}),
        );
        for field in ["expanded", "generated"] {
            let sum: f64 = own
                .iter()
                .map(|it| it["stats"][field].as_f64().unwrap())
                .sum();
            assert_eq!(row[format!("mean_{field}")], sum / count as f64);
        }
        assert_eq!(row["branching"].is_null(), row["depth"] == 0);
    }

    // No engine here proves a least cost, and one instance has none.
    let ran = sandbox.run("compare boards.ron walled.ron --engines dfs --by-depth --format csv");
    let lines = Vec::from_iter(ran.out.lines());
    let header = "depth,label,engine,heuristic,instances,solved,\
                  mean_expanded,mean_generated,mean_seconds,branching";
    assert_eq!((ran.code, lines.len(), lines[0]), (0, 4, header));
    assert!(lines[3].starts_with("10,dfs,dfs,none,4,4,"), "{}", lines[3]);
    assert!(ran.err.contains("leaves out 1 of 10"), "{}", ran.err);
}

#[test]
fn every_table_fits_80_columns() {
    let boards = piped("generate --depth 4,20 --instances 2", EIGHT).out;
    let sandbox = Sandbox::with(&[("boards.ron", &boards), ("walled.ron", WALLED_IN)]);
    let named = "--heuristics misplaced,linear-conflict";
    for arguments in [
        format!("compare boards.ron --node-limit 2000 --repeat 2 {named}"),
        format!("compare boards.ron --node-limit 2000 --by-depth {named}"),
        "compare boards.ron walled.ron --node-limit 2000 --heuristics basic,tables".to_owned(),
        "explore boards.ron".to_owned(),
        "check walled.ron".to_owned(),
        "list".to_owned(),
    ] {
        let ran = sandbox.run(&arguments);
        assert_eq!(ran.code, 0, "{}", ran.err);
        for line in ran.out.lines() {
            assert!(line.chars().count() <= 80, "{arguments}:\n{line}");
        }
    }
}

#[test]
fn the_baseline_can_be_chosen_and_a_wrong_one_gets_the_right_ones() {
    let sandbox = Sandbox::usual();
    let compare = "compare hanoi.ron stones.ron --engines bfs,astar --heuristics none,basic";
    let ran = sandbox.run(&format!("{compare} --baseline astar(basic)"));
    assert!(
        ran.out.replace('\n', " ").contains("of `astar (basic)`"),
        "{}",
        ran.err
    );
    sandbox
        .run(&format!("{compare} --baseline ida"))
        .is_refused_with("`bfs`, `astar (none)`, `astar (basic)`");
}

#[test]
fn the_baseline_has_ratios_however_its_heuristics_are_spelt() {
    let boards = "Tiles(board: [[1, 2, 3], [4, 0, 5], [7, 8, 6]])\n".repeat(2);
    for (heuristics, baseline) in [
        ("Manhattan,Misplaced", "astar (manhattan)"),
        ("linear_conflict,misplaced", "astar (linear-conflict)"),
        ("basic,basic", "astar"),
    ] {
        let options = format!("--engines bfs,astar --heuristics {heuristics} --baseline astar");
        let out = piped(&format!("compare {options}"), &*boards).out;
        let summary = out.split_once("Summary").unwrap().1;
        let key = format!("those of `{baseline}`");
        assert!(summary.replace('\n', " ").contains(&key), "{summary}");
        assert!(!summary.contains(" -"), "{summary}");
    }
}

#[test]
fn every_explorer_expands_each_state_once_and_generates_each_move() {
    for engine in ["bfs", "disk-bfs", "pathfinding-bfs"] {
        let record = Sandbox::usual().record(&format!(
            "explore hanoi.ron --symmetry off --engine {engine}"
        ));
        // The three towers have two moves, and the other 24 states three.
        has(&record["stats"], json!({"expanded": 27, "generated": 78}));
    }
}
