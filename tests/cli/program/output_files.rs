//! An option that writes a file loses nothing that was there.

use std::fs;

use super::{HANOI, Sandbox};

const WRITERS: [&str; 5] = [
    "solve --html",
    "explore --html",
    "explore --dot",
    "compare --engines bfs --html",
    "verify --moves 1-3 --html",
];

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.0.path().join(name)).unwrap()
}

#[test]
fn a_file_of_another_kind_is_never_replaced() {
    let sandbox = Sandbox::with(&[("a.ron", HANOI), ("b.ron", HANOI)]);
    for writer in WRITERS {
        sandbox
            .run(&format!("{writer} a.ron b.ron"))
            .is_refused_with("`a.ron`: it exists");
        assert_eq!(read(&sandbox, "a.ron"), HANOI);
    }
}

#[test]
fn a_page_replaces_a_page_and_a_graph_a_graph() {
    let sandbox = Sandbox::with(&[("a.ron", HANOI), ("b.ron", HANOI), ("page", "")]);
    for file in ["a.ron", "b.ron"] {
        assert_eq!(
            sandbox
                .run(&format!("explore {file} --html page --dot graph"))
                .code,
            0
        );
        assert!(read(&sandbox, "page").contains(file) && read(&sandbox, "graph").contains(file));
    }
    sandbox
        .run("explore a.ron --html graph")
        .is_refused_with("not a web page");
    sandbox
        .run("explore a.ron --dot page")
        .is_refused_with("not a graph");
    sandbox
        .run("explore a.ron --dot new --html ./new")
        .is_refused_with("two options");
}

#[test]
#[cfg(target_os = "linux")]
fn an_input_is_never_written_under_any_name() {
    let sandbox = Sandbox::with(&[("a.ron", HANOI), ("moves", "")]);
    let path = |name| sandbox.0.path().join(name);
    fs::hard_link(path("a.ron"), path("hard")).unwrap();
    std::os::unix::fs::symlink("a.ron", path("soft")).unwrap();
    for writer in WRITERS {
        for rest in [
            "hard a.ron",
            "soft a.ron",
            "a.ron - <a.ron",
            "/dev/stdout a.ron >>a.ron",
        ] {
            super::under(&sandbox, ":", &format!("{writer} {rest}")).is_refused_with("input files");
        }
    }
    sandbox
        .run("verify a.ron --moves-file moves --html moves")
        .is_refused_with("input files");
    assert_eq!(read(&sandbox, "a.ron"), HANOI);
}

#[test]
#[cfg(target_os = "linux")]
fn what_the_shell_has_opened_is_added_to() {
    for target in [
        "/dev/stdout >>log",
        "/dev/stderr 2>>log",
        "/dev/fd/3 3>>log",
        "log >>log",
    ] {
        let sandbox = Sandbox::with(&[("a.ron", HANOI), ("log", "earlier\n")]);
        assert_eq!(
            super::under(&sandbox, ":", &format!("explore a.ron --dot {target}")).code,
            0
        );
        let log = read(&sandbox, "log");
        assert!(
            log.starts_with("earlier\n") && log.contains("digraph"),
            "{target}: {log}"
        );
    }
}
