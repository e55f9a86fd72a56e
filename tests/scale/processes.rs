//! `cluster-bfs` in real processes on 127.0.0.1.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use crate::scale::cluster::TOKEN;
use crate::scale::folder::contents;
use crate::scale::program::{Running, SEARCH, Sandbox, eventually};

const CLUSTER: &str = "--engine cluster-bfs --threads 1";

/// Writes `hosts.txt` with ports that were free a moment ago, and returns its addresses.
fn write_hosts(sandbox: &Sandbox, count: usize) -> Vec<String> {
    let listeners: Vec<_> = (0..count)
        .map(|_| TcpListener::bind("127.0.0.1:0").unwrap())
        .collect();
    let address = |listener: &TcpListener| listener.local_addr().unwrap().to_string();
    let hosts: Vec<_> = listeners.iter().map(address).collect();
    sandbox.write(
        "hosts.txt",
        &format!("\u{feff}# One a line.\r\n{}\r\n\r\n", hosts.join("\r\n")),
    );
    hosts
}

/// Starts a process of the user whose home is the folder `home` in the sandbox.
fn join_as(home: &str, sandbox: &Sandbox, arguments: &str, process: usize, token: &str) -> Running {
    let arguments = format!("{arguments} {CLUSTER} --hosts hosts.txt --process {process}");
    let mut command = sandbox.search(&arguments);
    command.env("HOME", sandbox.path().join(home));
    command.env_remove("XDG_DATA_HOME");
    Running::of(command.env("SEARCH_CLUSTER_TOKEN", token))
}

fn join(sandbox: &Sandbox, arguments: &str, process: usize, token: &str) -> Running {
    join_as("home", sandbox, arguments, process, token)
}

#[test]
fn local_processes_match_bfs_and_print_one_record_an_instance() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "eight.ron",
        "Tiles(board: [[8, 6, 7], [2, 5, 4], [3, 0, 1]])",
    );
    for (verb, field) in [("solve", "/cost"), ("explore", "/depths")] {
        let expected = sandbox.run(&format!("{verb} small.ron eight.ron --engine bfs"));
        for count in [1, 3] {
            let mut command =
                sandbox.search(&format!("{verb} small.ron - {CLUSTER} --processes {count}"));
            command.stdin(File::open(sandbox.path().join("eight.ron")).unwrap());
            let ended = Running::of(&mut command).finish();
            assert_eq!(ended.field(field), expected.field(field));
            assert_eq!(ended.stderr, "");
            if verb == "explore" {
                assert_eq!(ended.field("/stats/expanded"), [262_144, 181_440]);
            }
        }
    }
}

#[test]
fn a_reader_that_is_slow_to_take_the_output_breaks_no_cluster() {
    let sandbox = Sandbox::new();
    // The solutions of the first board are more than a pipe holds.
    sandbox.write(
        "boards.txt",
        &(".....\n".repeat(5) + "\n" + &"...\n".repeat(3)),
    );
    let arguments = format!("--puzzle corners boards.txt --all {CLUSTER} --processes 2");
    let arguments = arguments + " --peer-timeout 2";
    let mut running = Running::of(&mut sandbox.command(SEARCH, &arguments));
    std::thread::sleep(std::time::Duration::from_secs(5));
    let printed = io::copy(running.0.stdout.as_mut().unwrap(), &mut io::sink());
    assert!(printed.unwrap() > 1 << 18);
    let ended = running.finish();
    assert_eq!((ended.code, &*ended.stderr), (Some(0), ""));
}

#[test]
fn a_stray_and_a_wrong_token_do_no_harm() {
    let sandbox = Sandbox::new();
    let hosts = write_hosts(&sandbox, 2);
    let first = join(&sandbox, "small.ron", 0, TOKEN);
    let mut stray = None;
    eventually(|| {
        stray = TcpStream::connect(&hosts[0]).ok();
        stray.is_some()
    });
    stray.unwrap().write_all(&[0xff; 100]).unwrap();
    join(&sandbox, "small.ron", 1, "a guess")
        .finish()
        .assert_failed(2, "openssl rand");
    for wrong in [&TOKEN.to_uppercase(), ""] {
        let refused = join(&sandbox, "small.ron", 1, wrong).finish();
        refused.assert_failed(2, "another token");
    }

    let second = join(&sandbox, "small.ron", 1, TOKEN).finish();
    assert_eq!((second.code, &*second.stdout), (Some(0), ""));
    assert_eq!(first.finish().field("/cost"), [41]);
}

#[test]
fn with_no_token_only_the_same_user_can_join() {
    let sandbox = Sandbox::new();
    write_hosts(&sandbox, 2);
    let start = |home, process| join_as(home, &sandbox, "small.ron", process, "");
    let first = start("mine", 0);
    start("other", 1).finish().assert_failed(2, "another token");
    assert_eq!(start("mine", 1).finish().code, Some(0));
    assert_eq!(first.finish().field("/cost"), [41]);

    let home = sandbox.path().join("mine");
    let files = Vec::from_iter(contents(&home).into_keys());
    assert!(matches!(&files[..], [only] if only.ends_with("puzzle-search/cluster-token")));
    let secret = home.join(&files[0]);
    assert_eq!(secret.metadata().unwrap().permissions().mode() & 0o077, 0);
    fs::set_permissions(&secret, Permissions::from_mode(0o644)).unwrap();
    start("mine", 0).finish().assert_failed(2, "other users");
    fs::set_permissions(&secret, Permissions::from_mode(0o600)).unwrap();
    fs::write(&secret, "short").unwrap();
    start("mine", 0).finish().assert_failed(2, "damaged");
}

#[test]
fn peers_with_different_boards_both_refuse() {
    let sandbox = Sandbox::new();
    write_hosts(&sandbox, 2);
    let peers = [
        join(&sandbox, "small.ron", 0, ""),
        join(&sandbox, "endless.ron", 1, ""),
    ];
    for peer in peers {
        peer.finish().assert_failed(2, "holds another puzzle");
    }
}

#[test]
fn a_missing_peer_ends_the_others_with_its_name() {
    let sandbox = Sandbox::new();
    let hosts = write_hosts(&sandbox, 3);
    for peer in [0, 1].map(|process| join(&sandbox, "small.ron --peer-timeout 1", process, "")) {
        peer.finish()
            .assert_failed(4, &format!("process 2 ({}) did not join", hosts[2]));
    }
}

#[test]
fn a_killed_or_frozen_peer_ends_the_others_with_its_name() {
    for signal in [libc::SIGKILL, libc::SIGSTOP] {
        let sandbox = Sandbox::new();
        let hosts = write_hosts(&sandbox, 3);
        let arguments = "explore endless.ron --work-dir work --peer-timeout 3";
        let [first, victim, last] = [0, 1, 2].map(|process| join(&sandbox, arguments, process, ""));
        sandbox.await_layer(1, 20);
        victim.signal(signal);
        for peer in [first, last] {
            peer.finish()
                .assert_failed(4, &format!("lost process 1 ({})", hosts[1]));
        }
    }
}

#[test]
fn a_cluster_whose_processes_are_killed_at_random_resumes_to_the_same_moves() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(3);
    let start = || {
        write_hosts(&sandbox, 3);
        [0, 1, 2].map(|process| join(&sandbox, "small.ron --work-dir work", process, ""))
    };
    for depth in (5..35).step_by(5) {
        let peers = start();
        let victim = random.usize(..3);
        sandbox.await_layer(victim, depth);
        peers[victim].signal(libc::SIGKILL);
    }
    let [resumed, ..] = start().map(Running::finish);
    assert!(
        resumed.stderr.contains("resuming from depth"),
        "{resumed:?}"
    );
    let unbroken = sandbox.run("small.ron --engine disk-bfs");
    assert_eq!(resumed.field("/solutions"), unbroken.field("/solutions"));
}

#[test]
fn no_child_outlives_a_parent_that_is_killed_or_interrupted() {
    for (signal, code) in [(libc::SIGKILL, None), (libc::SIGINT, Some(130))] {
        let sandbox = Sandbox::new();
        let parent = sandbox.start(&format!(
            "explore endless.ron {CLUSTER} --processes 3 --work-dir work"
        ));
        (0..3).for_each(|process| sandbox.await_layer(process, 10));
        // A process holds its lock for as long as it searches.
        let lock =
            |process| File::open(sandbox.path().join(format!("work/process-{process}/lock")));
        assert!(lock(2).unwrap().try_lock().is_err());
        parent.signal(signal);
        assert_eq!(parent.finish().code, code);
        eventually(|| (0..3).all(|process| lock(process).unwrap().try_lock().is_ok()));
    }
}

#[test]
fn cluster_flags_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new();
    // Process 0 calls nobody, so even a broken guard would not look the name up.
    sandbox.write(
        "far.txt",
        &format!("{}\npeer.invalid:7000", write_hosts(&sandbox, 1)[0]),
    );
    for (flags, words) in [
        (
            "--engine cluster-bfs --hosts far.txt --process 0",
            "SEARCH_CLUSTER_TOKEN",
        ),
        ("--engine bfs --processes 2", "needs `--engine cluster-bfs`"),
        ("--engine cluster-bfs --processes 0", "--processes"),
        ("--engine cluster-bfs --process 0", "--hosts"),
        (
            "--engine cluster-bfs --hosts nowhere.txt --process 0",
            "nowhere.txt",
        ),
        (
            "--engine cluster-bfs --hosts small.ron --process 0",
            "host:port",
        ),
    ] {
        sandbox
            .run(&format!("small.ron {flags}"))
            .assert_failed(2, words);
    }
}
