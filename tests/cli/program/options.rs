//! The flags, and what is said about those that are wrong or idle.

use super::Sandbox;

#[test]
fn every_engine_answers_to_its_name() {
    let sandbox = Sandbox::usual();
    let names = "bfs bidirectional ida astar bae beam anytime disk-bfs pathfinding-bfs pathfinding-bidirectional pathfinding-ida pathfinding-astar";
    for engine in names
        .split(' ')
        .chain(cfg!(feature = "cluster").then_some("cluster-bfs"))
    {
        let record = sandbox.record(&format!("hanoi.ron --engine {engine}"));
        assert_eq!(
            (&record["engine"], &record["cost"]),
            (&engine.into(), &7.into())
        );
    }
}

#[test]
fn every_flag_is_accepted() {
    let sandbox = Sandbox::usual();
    let shared = "hanoi.ron --puzzle Hanoi --instance 1 --threads 2 --time-limit 60s --memory-limit 512MiB --node-limit 1000000 --cache-dir cache --table-memory 1M --format json";
    for (command, own) in [
        (
            "solve",
            "--engine astar --weight 1.5 --heuristic tables --count --all --steps --html solve.html",
        ),
        ("solve", "--engine beam --width 1000"),
        (
            "explore",
            "--engine disk-bfs --work-dir work --html explore.html",
        ),
        (
            "compare",
            "--engines bfs,ida --heuristics none,basic --repeat 3 --html compare.html",
        ),
        (
            "verify",
            "--moves 1-3,1-2,3-2,1-3,2-1,2-3,1-3 --steps --html verify.html",
        ),
        ("check", "--sample 100 --seed 7"),
    ] {
        let ran = sandbox.run(&format!("{command} {shared} {own}"));
        assert_eq!(ran.code, 0, "{command} {own}: {}", ran.err);
        assert!(!ran.records().is_empty());
    }
    for page in ["solve", "explore", "compare", "verify"] {
        let page = std::fs::read_to_string(sandbox.0.path().join(format!("{page}.html"))).unwrap();
        assert!(page.contains("hanoi.ron"));
    }
}

#[test]
fn a_wrong_argument_is_refused_with_its_mend() {
    let sandbox = Sandbox::usual();
    for (arguments, words) in [
        (
            "hanoi.ron --engine bidirectonal",
            "did you mean `bidirectional`?",
        ),
        (
            "compare hanoi.ron --engines bfs,astr",
            "did you mean `astar`?",
        ),
        ("hanoi.ron --puzzle hanio", "did you mean `hanoi`?"),
        ("example corner", "did you mean `corners`?"),
        ("explor", "did you mean the command `explore`?"),
        ("hanoi.ron --heuristic table", "tables"),
        ("hanoi.ron --time-limit soon", "`250ms`"),
        ("hanoi.ron --memory-limit -1", "`512MiB`"),
        ("hanoi.ron --threads 0", "from 1"),
        ("hanoi.ron --instance 0", "from 1"),
        ("hanoi.ron --instance 2", "the file holds 1"),
        ("hanoi.ron --engine astar --weight 0.5", "weight"),
        ("hanoi.ron --engine astar --weight NaN", "weight"),
        ("hanoi.ron --weight 2", "`--weight` needs `--engine astar`"),
        ("hanoi.ron --engine bfs --width 2", "--engine beam"),
        ("hanoi.ron --processes 2", "--processes"),
        ("hanoi.ron --html nowhere/page.html", "does not exist"),
        ("hanoi.ron --html ./hanoi.ron", "one of the input files"),
        ("verify hanoi.ron", "--moves"),
        ("- -", "only once"),
        (".", "name the files in it"),
    ] {
        sandbox.run(arguments).is_refused_with(words);
    }
}

#[test]
#[cfg(not(feature = "cluster"))]
fn a_build_without_the_cluster_says_how_to_get_it() {
    Sandbox::usual()
        .run("hanoi.ron --engine cluster-bfs")
        .is_refused_with("--features cluster");
}

#[test]
fn an_idle_option_gets_one_note_and_changes_nothing() {
    let sandbox = Sandbox::usual();
    for idle in [
        "--heuristic basic",
        "--work-dir work",
        "--table-memory 1M",
        "--steps",
    ] {
        let ran = sandbox.run(&format!(
            "hanoi.ron hanoi.ron --engine bfs --format answer {idle}"
        ));
        assert_eq!(
            (ran.code, ran.out.as_str(), ran.err.lines().count()),
            (0, "7\n7\n", 1),
            "{}",
            ran.err
        );
        assert!(
            ran.err.contains(idle.split(' ').next().unwrap()),
            "{}",
            ran.err
        );
    }
    assert_eq!(sandbox.run("hanoi.ron --engine bfs").err, "");
}

#[test]
fn a_work_folder_knows_its_instance_whatever_the_comments() {
    let sandbox = Sandbox::with(&[
        ("one.ron", "Hanoi(pegs: 3, discs: 4)"),
        (
            "same.ron",
            "// A remark\nhanoi(\n  pegs: 3,\n  discs: 4,\n)",
        ),
        ("other.ron", "Hanoi(pegs: 3, discs: 5)"),
    ]);
    let run = |files: &str, folder: &str| {
        sandbox.run(&format!(
            "{files} --engine disk-bfs --work-dir {folder} --format answer"
        ))
    };
    assert_eq!(run("one.ron", "work").out, "15\n");
    assert_eq!(run("same.ron", "work").out, "15\n");
    assert_eq!(run("other.ron", "work").code, 2);
    assert_eq!(run("one.ron other.ron", "both").out, "15\n31\n");
}

#[test]
fn further_names_of_moves_do_not_make_a_work_folder_another_puzzles() {
    let plain = r#"Permutation(moves: {"a": [[0, 1, 2]]}, start: [1, 2, 0])"#;
    let named = plain.replace("start", r#"aliases: {"b": "a a"}, start"#);
    let sandbox = Sandbox::with(&[("plain.ron", plain), ("named.ron", &named)]);
    for file in ["plain.ron", "named.ron"] {
        let ran = sandbox.run(&format!(
            "{file} --engine disk-bfs --work-dir work --format answer"
        ));
        assert_eq!(ran.out, "1\n", "{}", ran.err);
    }
}

#[test]
fn one_instance_of_many_resumes_in_the_folder_that_the_whole_file_gave_it() {
    let both = "Hanoi(pegs: 3, discs: 4)\nHanoi(pegs: 3, discs: 5)";
    let sandbox = Sandbox::with(&[("both.ron", both)]);
    let run = |choice: &str| {
        sandbox.run(&format!(
            "both.ron {choice} --engine disk-bfs --work-dir work --format answer"
        ))
    };
    assert_eq!(run("--instance 2").out, "31\n");
    assert_eq!(run("--instance 1").out, "15\n");
    assert_eq!(run("").out, "15\n31\n");
}
