//! The limits hold while loading, drawing and writing too, and no later step loses an answer.

use std::fs;

use serde_json::json;

#[cfg(target_os = "linux")]
use super::under;
use super::{Sandbox, has};

#[test]
#[cfg(target_os = "linux")]
fn a_page_of_a_long_solution_takes_little_memory() {
    let sandbox = Sandbox::with(&[("tall.ron", "Hanoi(pegs: 3, discs: 13)")]);
    let arguments = "tall.ron --engine bidirectional --html page.html --format answer";
    let ran = under(&sandbox, "ulimit -d 32000", arguments);
    assert_eq!((ran.code, ran.out.as_str()), (0, "8191\n"), "{}", ran.err);
    let page = fs::read_to_string(sandbox.0.path().join("page.html")).unwrap();
    assert!(page.matches("<li>").count() > 3000);
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_file_is_read_one_instance_at_a_time() {
    let sandbox = Sandbox::with(&[("many.txt", &"1 2 3 4 5 6 7 0 8\n".repeat(100_000))]);
    let arguments = "many.txt --puzzle tiles --instance 100000 --format answer";
    let ran = under(&sandbox, "ulimit -d 24000", arguments);
    assert_eq!(ran.out, "1\n", "{}", ran.err);
}

#[test]
fn a_count_that_stops_keeps_the_solution() {
    let sandbox = Sandbox::usual();
    let solved = sandbox.record("stones.ron --engine bfs --threads 1");
    let nodes = solved["stats"]["expanded"].as_u64().unwrap() + 10;
    let arguments = format!("stones.ron --engine bfs --threads 1 --count --node-limit {nodes}");
    let record = sandbox.record(&arguments);
    has(
        &record,
        json!({"status": "stopped", "count": null, "lower_bound": 19}),
    );
    assert_eq!(record["best"]["cost"], 19);
    assert!(sandbox.run(&arguments).out.contains("The least cost is 19"));
    assert_eq!(
        sandbox.run(&format!("{arguments} --format answer")).out,
        "19\n"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_leaves_the_earlier_page_and_is_reported_once() {
    for command in ["solve", "explore", "compare --engines bfs"] {
        let sandbox = Sandbox::with(&[("hanoi.ron", super::HANOI), ("page.html", "<html>earlier")]);
        let arguments = format!("{command} hanoi.ron hanoi.ron --html page.html");
        let ran = under(&sandbox, "ulimit -f 2", &arguments);
        assert_eq!(
            (ran.code, ran.err.matches("error:").count()),
            (4, 1),
            "{}",
            ran.err
        );
        assert_eq!(ran.out.matches("hanoi.ron").count(), 2);
        assert_eq!(
            fs::read_to_string(sandbox.0.path().join("page.html")).unwrap(),
            "<html>earlier"
        );
        assert_eq!(fs::read_dir(sandbox.0.path()).unwrap().count(), 2);

        let ran = under(&sandbox, "exec >/dev/full", &arguments);
        assert_eq!(
            (ran.code, ran.err.matches("error:").count()),
            (4, 1),
            "{}",
            ran.err
        );
    }
}

#[test]
fn advice_after_a_memory_stop_leaves_out_ida_where_many_paths_meet() {
    let sandbox = Sandbox::with(&[("tall.ron", "Hanoi(pegs: 3, discs: 16)")]);
    let ran = sandbox.run("tall.ron --engine astar --heuristic basic --memory-limit 8MiB");
    assert!(
        ran.err.contains("--engine bidirectional") && !ran.err.contains("ida"),
        "{}",
        ran.err
    );
}

/// The box goes right and comes back, and the player ends where it began.
const ROOM: &str = "#######\n#@$ . #\n#     #\n#######\n";

#[test]
#[cfg(target_os = "linux")]
fn a_long_solution_is_verified_without_holding_its_states() {
    let sandbox = Sandbox::with(&[("room.xsb", ROOM)]);
    let arguments = "verify room.xsb --moves '150000(RdrruLdllu)RR' --format answer";
    let ran = under(&sandbox, "ulimit -d 32000", arguments);
    assert_eq!(ran.out, "valid\n", "{}", ran.err);
}

#[test]
fn a_long_solution_is_repeated_whole_and_ends_where_it_should() {
    let moves = "R U R' U' ".repeat(6 * 700);
    let cube = include_str!("../../../puzzles/permutation/cube-3x3x3.ron");
    let sandbox = Sandbox::with(&[("cube.ron", cube), ("moves.txt", &moves)]);
    let record = sandbox.record("verify cube.ron --moves-file moves.txt");
    assert_eq!(
        record["moves"],
        json!(Vec::from_iter(moves.split_whitespace()))
    );
    // Six rounds of those four turns change nothing.
    let unmoved = sandbox.record("verify cube.ron --moves=");
    assert_eq!(record["position"], unmoved["position"]);
}

#[test]
fn a_long_solution_is_written_and_drawn_as_a_short_one_is() {
    let sandbox = Sandbox::with(&[("room.xsb", ROOM)]);
    let verify = |rounds| {
        sandbox.record(&format!(
            "verify room.xsb --moves {rounds}(RdrruLdllu)RR --steps"
        ))
    };
    let (short, long) = (verify(2), verify(10_000));
    has(
        &long,
        json!({"status": "valid", "cost": 20_002, "position": short["position"]}),
    );
    for field in ["moves", "steps"] {
        let (short, long) = (
            short[field].as_array().unwrap(),
            long[field].as_array().unwrap(),
        );
        assert_eq!(long.len() - short.len(), 2 * 9_998);
        assert!(
            long[1..20_000]
                .chunks(2)
                .all(|round| short[1..].starts_with(round))
        );
        assert!(long.ends_with(&short[1..]));
    }
}

#[test]
fn playing_moves_stops_at_the_time_limit() {
    let sandbox = Sandbox::with(&[("room.xsb", ROOM)]);
    for command in ["verify room.xsb --moves", "room.xsb --after"] {
        let ran = sandbox.run(&format!(
            "{command} 900000(RdrruLdllu) --time-limit 1ms --format answer"
        ));
        assert_eq!((ran.code, ran.out.as_str()), (3, "?\n"), "{}", ran.err);
        assert!(ran.err.contains("stopped at the time limit"), "{}", ran.err);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn waiting_for_input_or_for_a_reader_takes_none_of_the_time() {
    let sandbox = Sandbox::with(&[("room.xsb", ROOM)]);
    let script = "(sleep 1; cat room.xsb) | \"$0\" verify - --puzzle sokoban --time-limit 0.5s \
                  --moves '2000(RdrruLdllu)RR' --format json --steps | (sleep 6; cat)";
    let mut shell = sandbox.start("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_search")]);
    let ran = super::Ran::from(shell.output().unwrap());
    has(&ran.records()[0], json!({"status": "valid"}));
}
