//! The pages that `--html` writes, as a browser shows them.

#![cfg(unix)]

mod browser;

use std::path::{Path, PathBuf};
use std::process::Command;

use browser::Browser;
use tempfile::TempDir;

/// Runs the program in a new folder that holds one input file, and writes a page there.
fn page(name: &str, input: &str, arguments: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), input).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_search"))
        .current_dir(&folder)
        .args(arguments.split_whitespace())
        .args([name, "--html", "page.html"])
        .env("XDG_CACHE_HOME", folder.path())
        .env("HOME", folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let page = folder.path().join("page.html");
    (folder, page)
}

/// The only solution turns the ring four times.
const RING: &str = r#"Permutation(moves: {"turn": [[0, 1, 2, 3, 4]]}, start: [1, 2, 3, 4, 0],
    goal: [2, 3, 4, 0, 1])"#;

/// Checks the counter, the slider and the board itself, read from left to right.
#[track_caller]
fn assert_step(browser: &mut Browser, step: usize) {
    let board = browser.eval(
        "[...document.querySelectorAll('.piece:not(.absent)')]
            .sort((a, b) => a.transform.baseVal[0].matrix.e - b.transform.baseVal[0].matrix.e)
            .map(it => it.textContent.trim()).join('')",
    );
    assert_eq!(board, ["12340", "01234", "40123", "34012", "23401"][step]);
    assert_eq!(browser.texts("output"), [format!("{step} / 4")]);
    let slider = browser.eval("document.querySelector('input').valueAsNumber");
    assert_eq!(slider, step);
}

const IS_PAUSED: &str = "document.querySelector('[data-action=play]').textContent === 'Play'";

#[test]
#[ignore = "needs Chromium"]
fn a_solution_plays_steps_and_scrubs_by_mouse_and_by_keyboard() {
    let (_folder, page) = page("ring.ron", RING, "solve");
    let mut browser = Browser::start();
    browser.open(&page);
    assert_step(&mut browser, 0);

    for (action, step) in [
        ("next", 1),
        ("last", 4),
        ("back", 3),
        ("first", 0),
        ("back", 0),
    ] {
        browser.click(&format!("[data-action={action}]"));
        assert_step(&mut browser, step);
    }
    browser.click(".moves li:nth-child(2)");
    assert_step(&mut browser, 2);
    browser.drag("input", 0.5, 0.75);
    assert_step(&mut browser, 3);
    browser.drag("input", 0.75, 0.01);
    assert_step(&mut browser, 0);

    // The slider has the focus now, and must not take a second step of its own.
    let (left, right) = ("ArrowLeft", "ArrowRight");
    for (key, step) in [(right, 1), ("End", 4), (right, 4), (left, 3), ("Home", 0)] {
        browser.press(key);
        assert_step(&mut browser, step);
    }

    browser.click("[data-action=play]");
    browser.wait_until(IS_PAUSED);
    assert_step(&mut browser, 4);

    // So has a button now, which Space must not press as well.
    browser.click("[data-action=first]");
    browser.press(" ");
    browser.wait_until(IS_PAUSED);
    assert_step(&mut browser, 4);
    browser.press(" ");
    browser.press(" ");
    assert_eq!(browser.eval(IS_PAUSED), true);
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn every_shipped_puzzle_is_a_board_whose_last_move_is_marked() {
    let mut browser = Browser::start();
    let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("puzzles");
    for entry in shipped.read_dir().unwrap() {
        let name = entry.unwrap().file_name();
        // This folder has boards of several puzzles, and is none itself.
        if name == "hard" {
            continue;
        }
        let mut example = Command::new(env!("CARGO_BIN_EXE_search"));
        let example = example.arg("example").arg(&name).output().unwrap().stdout;
        let (_folder, page) = page("example.ron", str::from_utf8(&example).unwrap(), "solve");
        browser.open(&page);
        assert!(!browser.texts("svg.board .piece").is_empty(), "{name:?}");
        assert!(browser.texts(".moved").is_empty(), "{name:?}");
        browser.press("ArrowRight");
        assert!(!browser.texts(".moved:not(.absent)").is_empty(), "{name:?}");
        assert_eq!(browser.texts(".current").len(), 1, "{name:?}");
        browser.assert_quiet();
    }
}

const MARKUP: &str = "</script></svg></title><b id=made>&amp;'";

fn pages_with_markup_for_names() -> [(TempDir, PathBuf); 3] {
    let input = format!(r#"Permutation(moves: {{"{MARKUP}": [[0, 1]]}}, start: ["{MARKUP}", 1])"#);
    ["solve", "explore", "compare"].map(|command| page("<b id=made>.ron", &input, command))
}

#[test]
fn a_page_escapes_every_name_and_refers_to_no_other_file() {
    for (_folder, page) in pages_with_markup_for_names() {
        let html = std::fs::read_to_string(page).unwrap();
        assert!(html.contains("b id=made"));
        for forbidden in ["<b id", "://", " src=", "href=", "url("] {
            assert!(!html.contains(forbidden), "{forbidden}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn names_that_look_like_markup_are_shown_as_text() {
    let mut browser = Browser::start();
    let pages = pages_with_markup_for_names();
    for (_, page) in pages.iter().rev() {
        browser.open(page);
        assert!(browser.eval("document.getElementById('made')").is_null());
        assert_eq!(browser.texts("h2").last().unwrap(), "<b id=made>.ron");
        browser.assert_quiet();
    }
    assert_eq!(browser.texts(".moves li"), [MARKUP]);
    assert_eq!(browser.texts(".piece text"), [MARKUP, "1"]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_exploration_and_a_comparison_show_their_charts_and_figures() {
    let mut browser = Browser::start();
    let (_folder, explored) = page("towers.ron", "Hanoi(pegs: 3, discs: 2)", "explore");
    browser.open(&explored);
    let verdict = "9 states, the farthest at depth 3";
    assert_eq!(browser.texts(".verdict"), [verdict]);
    assert_eq!(browser.texts("figure svg").len(), 2);
    assert_eq!(browser.texts("figure rect").len(), 2 * 4);
    assert_eq!(browser.texts(".gallery svg.board").len(), 4);
    browser.assert_quiet();

    let boards = "1  1 2 3 4 5 6 7 8 0\n2  3 1 2 0 4 5 6 7 8\n";
    let arguments = "compare --puzzle tiles --engines bfs,astar --node-limit 5000 --repeat 2";
    let (_folder, compared) = page("boards.txt", boards, arguments);
    browser.open(&compared);
    assert_eq!(browser.texts("figure svg").len(), 5);
    assert_eq!(browser.texts(".legend text"), ["bfs", "astar"]);
    let statuses = ["stopped", "solved", "solved", "solved"];
    assert_eq!(browser.texts(".status"), statuses);
    let summary = browser.texts("#summary td:first-of-type");
    assert_eq!(summary, ["1 of 2", "2 of 2"]);
    let command = format!("search {arguments} boards.txt --html page.html");
    assert_eq!(browser.texts(".command"), [command]);
    let terms = browser.texts("dt").join(", ");
    assert!(terms.ends_with("Node limit, Threads, Runs, Machine, Version"));
    browser.assert_quiet();
}

/// A comparison of 1,000 8-puzzles.
fn large_page() -> (TempDir, PathBuf) {
    let eight = concat!(env!("CARGO_MANIFEST_DIR"), "/puzzles/tiles/eight.ron");
    let mut generate = Command::new(env!("CARGO_BIN_EXE_search"));
    generate.args(["generate", eight, "--depth", "9-18", "--instances", "100"]);
    let boards = String::from_utf8(generate.output().unwrap().stdout).unwrap();
    let arguments = "compare --engines astar,astar:2,greedy --node-limit 300 --by-depth";
    page("boards.ron", &boards, arguments)
}

#[test]
fn the_page_of_a_thousand_instances_is_small_and_opens_with_the_summary() {
    let (_folder, page) = large_page();
    let html = std::fs::read_to_string(page).unwrap();
    assert!(html.len() < 250_000, "{} bytes", html.len());
    let parts = [
        "Summary",
        "solved against time",
        "greedy against",
        "instance 1000",
    ];
    assert!(parts.map(|part| html.find(part).unwrap()).is_sorted());
}

#[test]
#[ignore = "needs Chromium"]
fn each_chart_has_named_axes_and_is_saved_as_an_image_of_its_own() {
    let ((_folder, page), mut browser) = (large_page(), Browser::start());
    browser.open(&page);
    let titles = browser.texts("#depths figure .axis");
    assert_eq!(
        titles[..2],
        ["Depth (least cost)", "Mean states generated, log scale"]
    );
    browser.eval(
        "HTMLAnchorElement.prototype.click = function () { window.file = this.download };
        URL.createObjectURL = blob => blob.text().then(text => window.saved = text);
        document.querySelector('.save').click()",
    );
    browser.wait_until("'saved' in window");
    assert_eq!(browser.eval("file"), "mean-states-generated-by-depth.svg");
    let saved = browser.eval("saved");
    let image = roxmltree::Document::parse(saved.as_str().unwrap()).unwrap();
    let tag = image.root_element().tag_name();
    assert_eq!(tag.namespace(), Some("http://www.w3.org/2000/svg"));
    assert!(image.descendants().any(|it| it.text() == Some("astar:2")));
    browser.assert_quiet();
}
