//! `disk-bfs` in a real process, which is killed, interrupted or runs out of disk.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::thread::sleep;
use std::time::Duration;

use crate::scale::folder::{contents, copy_fixture};
use crate::scale::program::{Running, SEARCH, Sandbox, eventually};

const ON_DISK: &str = "--engine disk-bfs --work-dir work";

#[test]
fn a_run_killed_at_random_moments_ends_as_an_unbroken_one_does() {
    let mut random = fastrand::Rng::with_seed(7);
    for (verb, result) in [("solve", "/solutions"), ("explore", "/depths")] {
        let (sandbox, unbroken) = (Sandbox::new(), Sandbox::new());
        let command = format!("{verb} small.ron {ON_DISK}");
        let mut killed = 0;
        for depth in (0..36).step_by(2) {
            let running = sandbox.start(&command);
            sandbox.await_layer(0, depth);
            sleep(Duration::from_micros(random.u64(..4000)));
            running.signal(libc::SIGKILL);
            killed += u32::from(running.finish().code.is_none());
        }
        assert!(killed > 0);
        assert_eq!(
            sandbox.run(&command).field(result),
            unbroken.run(&command).field(result)
        );
        assert!(contents(sandbox.path()) == contents(unbroken.path()));
    }
}

#[test]
fn a_folder_in_use_is_refused_and_an_interrupted_run_resumes() {
    let sandbox = Sandbox::new();
    let command = format!("explore endless.ron {ON_DISK}");
    let running = sandbox.start(&command);
    sandbox.await_layer(0, 10);
    sandbox
        .run(&command)
        .assert_failed(2, "work is in use by another process");

    running.signal(libc::SIGINT);
    let ended = running.finish();
    assert_eq!(ended.code, Some(130));
    assert!(ended.stdout.contains("interrupted") && ended.stdout.contains("[1,3,6,12,"));
    let resumed = sandbox.run(&format!("{command} --node-limit 1"));
    assert_eq!(resumed.code, Some(3));
    assert!(
        resumed.stderr.contains("resuming from depth"),
        "{resumed:?}"
    );
    assert!(resumed.stdout.contains("[1,3,6,12,"), "{resumed:?}");
}

#[test]
fn a_full_disk_exits_with_4_and_can_be_resumed() {
    let sandbox = Sandbox::new();
    let command = format!("explore small.ron {ON_DISK}");
    let mut cramped = sandbox.command("sh", "-c");
    cramped.args([&format!("ulimit -f 8; exec \"$0\" {command}"), SEARCH]);
    Running::of(&mut cramped)
        .finish()
        .assert_failed(4, "cannot write in work");

    let resumed = sandbox.run(&command);
    let in_memory = sandbox.run("explore small.ron --engine bfs");
    assert!(
        resumed.stderr.contains("resuming from depth"),
        "{resumed:?}"
    );
    assert_eq!(resumed.field("/depths"), in_memory.field("/depths"));
}

#[test]
fn a_folder_knows_its_puzzle_by_meaning_and_not_by_spelling() {
    let sandbox = Sandbox::new();
    let explore = |text: &str| {
        sandbox.write("board.ron", text);
        sandbox.run(&format!("explore board.ron {ON_DISK}"))
    };
    let states = explore("Hanoi(pegs: 3, discs: 4)").field("/states");
    let again = explore("// The same.\nHanoi(\n    pegs: 3,\n    discs: 4\n)\n");
    assert_eq!(again.field("/states"), states);
    explore("Hanoi(pegs: 3, discs: 4, goal: [2, 2, 2, 2])").assert_failed(2, "another puzzle");
}

#[test]
fn a_folder_is_refused_for_a_stone_too_far_away_to_be_met() {
    let sandbox = Sandbox::new();
    let mut rows = vec![".".repeat(32); 32];
    for code in [3, 2] {
        sandbox.write("board.txt", &rows.join("\n"));
        let ended = sandbox.run(&format!(
            "--puzzle corners board.txt --node-limit 10 {ON_DISK}"
        ));
        assert_eq!(ended.code, Some(code), "{ended:?}");
        rows[3].replace_range(3..4, "s");
    }
}

#[test]
fn one_folder_serves_several_files_and_a_search_for_each_king() {
    let sandbox = Sandbox::new();
    sandbox.write("tiny.ron", "Hanoi(pegs: 3, discs: 3)");
    sandbox.write(
        "king.ron",
        r#"Checkers(board: ["B._._", ".W._.", "_._._", "._._.", "_._.B"])"#,
    );
    sandbox.write(
        "two.ron",
        r#"Checkers(board: ["B.B._", ".W._.", "_._._", "._._.", "_._._"])"#,
    );
    for _ in 0..2 {
        let ended = sandbox.run(&format!("tiny.ron king.ron two.ron {ON_DISK}"));
        assert_eq!(ended.field("/answer"), ["7", "a5", "Multiple"]);
    }
}

#[test]
fn the_folders_that_version_0_1_0_left_unfinished_are_resumed() {
    let sandbox = Sandbox::new();
    copy_fixture("shipped-0.1.0", sandbox.path());
    let before = contents(sandbox.path());
    // The new work is all that lies from the last saved layer on.
    for (verb, name, field, result, expanded) in [
        ("solve", "storeroom", "/cost", 10, 112),
        ("explore", "hanoi", "/states", 1024, 942),
    ] {
        let ended = sandbox.run(&format!(
            "{verb} {name}.ron --engine disk-bfs --work-dir {name}"
        ));
        assert_eq!(ended.field(field), [result]);
        assert_eq!(ended.field("/stats/expanded"), [expanded]);
        assert!(!ended.stderr.contains("checking"), "{ended:?}");
    }
    let after = contents(sandbox.path());
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
}

#[test]
fn the_default_folder_is_private_and_is_removed() {
    let sandbox = Sandbox::new();
    let temporary = sandbox.path().join("temporary");
    fs::create_dir(&temporary).unwrap();
    let mut search = sandbox.search("explore endless.ron --engine disk-bfs");
    let running = Running::of(search.env("TMPDIR", &temporary));
    let folder = || fs::read_dir(&temporary).unwrap().flatten().next();
    eventually(|| folder().is_some());
    let mode = folder().unwrap().metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o700);
    running.signal(libc::SIGINT);
    assert_eq!(running.finish().code, Some(130));
    assert!(folder().is_none());
}

#[test]
fn the_default_folder_is_where_large_files_belong() {
    let sandbox = Sandbox::new();
    // A search that cannot write names its folder.
    let script = "ulimit -f 8; exec \"$0\" explore small.ron --engine disk-bfs";
    let mut cramped = sandbox.command("sh", "-c");
    Running::of(cramped.args([script, SEARCH]).env_remove("TMPDIR"))
        .finish()
        .assert_failed(4, "cannot write in /var/tmp/puzzle-search-");
}
