//! Exit codes, and the ways in which a run can end early.

use super::Sandbox;

#[test]
fn each_outcome_has_its_exit_code_and_the_highest_wins() {
    let sandbox = Sandbox::usual();
    for (arguments, code) in [
        ("hanoi.ron", 0),
        ("solve --puzzle hanoi hanoi.ron", 0),
        ("explore walled.ron", 0),
        ("check hanoi.ron", 0),
        (
            "compare walled.ron endless.ron --node-limit 100 --heuristics basic",
            0,
        ),
        ("walled.ron", 1),
        ("walled.ron hanoi.ron", 1),
        ("verify hanoi.ron --moves 1-3", 1),
        ("", 2),
        ("--engine bfs", 2),
        ("missing.ron walled.ron", 2),
        ("stones.ron --heuristic tables", 2),
        ("explore hanoi.ron --engine ida", 2),
        ("stones.ron --node-limit 1", 3),
        ("explore stones.ron --node-limit 1", 3),
        ("missing.ron stones.ron hanoi.ron --node-limit 50", 3),
    ] {
        let ran = sandbox.run(arguments);
        assert_eq!(ran.code, code, "{arguments}: {}", ran.err);
    }
}

#[test]
fn a_bad_file_loses_no_other_and_answers_stay_in_step() {
    let sandbox = Sandbox::usual();
    std::fs::write(sandbox.0.path().join("bad.ron"), "Hanoi(pegs: 3").unwrap();
    let files =
        "hanoi.ron bad.ron missing.ron endless.ron walled.ron --engine bfs --node-limit 20000";
    let ran = sandbox.run(&format!("{files} --format answer"));
    assert_eq!(ran.out, "7\n?\n?\n?\n-1\n");
    assert!(
        ran.err.contains("bad.ron:1:6") && ran.err.contains("missing.ron"),
        "{}",
        ran.err
    );
    assert_eq!(sandbox.records(files).len(), 3);
}

#[test]
fn a_memory_stop_names_the_next_step() {
    let ran = Sandbox::usual().run("endless.ron --engine bfs --memory-limit 12MiB");
    assert_eq!(ran.code, 3);
    assert!(
        ran.err.contains("--engine ida") && ran.err.contains("--engine disk-bfs"),
        "{}",
        ran.err
    );
}

#[cfg(unix)]
mod signals {
    use std::io::{BufRead, BufReader, Read};
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    use serde_json::json;

    use super::super::{Ran, Sandbox, has};

    #[test]
    fn an_interrupt_prints_the_record_so_far_and_starts_no_other() {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            interrupt_with(signal);
        }
    }

    fn interrupt_with(signal: libc::c_int) {
        let sandbox = Sandbox::usual();
        // The first record shows that the program is running. The second instance never ends.
        std::fs::write(
            sandbox.0.path().join("three.ron"),
            format!(
                "Tiles(board: [[1, 2], [0, 3]]) {0} {0}",
                super::super::ENDLESS
            ),
        )
        .unwrap();
        let mut command = sandbox
            .command("three.ron --engine ida --heuristic basic --format json --time-limit 60");
        // SAFETY: `signal` is safe to call in a forked child. The tests may be running under `nohup`.
        unsafe {
            command.pre_exec(move || {
                libc::signal(signal, libc::SIG_DFL);
                Ok(())
            })
        };
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap());
        out.read_line(&mut String::new()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(300));
        // SAFETY: the process is our child, and has not been reaped.
        unsafe { libc::kill(child.id() as libc::pid_t, signal) };
        let mut rest = String::new();
        out.read_to_string(&mut rest).unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&ended.stderr).contains("interrupted at instance 2 of 3"));
        has(
            &serde_json::from_str(&rest).unwrap(),
            json!({"instance": 2, "status": "stopped", "reason": "interrupted"}),
        );
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_signal_that_the_parent_ignores_stays_ignored() {
        // The subshell signals the program, which has taken the shell's place, until it is gone.
        let setup = "trap '' INT HUP; (while kill -INT $$ && kill -HUP $$; do sleep 0.1; done) >&- 2>&- & :";
        let arguments = "endless.ron --engine ida --heuristic basic --time-limit 1s --format json";
        let ran = super::super::under(&Sandbox::usual(), setup, arguments);
        assert_eq!(ran.code, 3);
        has(&ran.records()[0], json!({"reason": "time"}));
    }

    #[test]
    fn a_closed_pipe_ends_quietly() {
        let sandbox = Sandbox::usual();
        for arguments in [
            "stones.ron --all",
            "stones.ron --all --format json",
            "hanoi.ron endless.ron",
            "list",
            "--help",
            "completions bash",
        ] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let ran = Ran::from(sandbox.command(arguments).stdout(writer).output().unwrap());
            assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{arguments}");
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_a_failure_of_the_environment() {
        let full = std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .unwrap();
        let sandbox = Sandbox::usual();
        let ran = Ran::from(sandbox.command("hanoi.ron").stdout(full).output().unwrap());
        assert_eq!(ran.code, 4);
        assert!(ran.err.contains("cannot write"), "{}", ran.err);
    }
}
