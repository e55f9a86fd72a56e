//! `explore --dot` keeps the limits while it draws.

use assert_cmd::Command;

/// At the depth limit no state is new, so only the expansions themselves can notice a limit.
#[test]
fn a_limit_stops_the_drawing_in_its_last_layer() {
    let folder = tempfile::tempdir().unwrap();
    let graph = folder.path().join("space.dot");
    let stderr_within = |expansions: &str| {
        let output = Command::new(env!("CARGO_BIN_EXE_search"))
            .args([
                "explore",
                "-",
                "--depth-limit",
                "1",
                "--node-limit",
                expansions,
            ])
            .arg("--dot")
            .arg(&graph)
            .write_stdin("Hanoi(pegs: 3, discs: 3)")
            .output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    };
    // The start has two successors.
    assert!(stderr_within("2").contains("drawing the graph stopped"));
    assert!(!graph.exists());
    assert!(!stderr_within("3").contains("drawing the graph stopped"));
    assert!(graph.exists());
}
