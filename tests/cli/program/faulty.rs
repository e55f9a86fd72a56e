//! A program whose plug-in panics and whose engine lies. Each test runs itself as that program.

use std::env;
use std::process::{Command, ExitCode};
use std::time::Duration;

use puzzle_search::Puzzle;
use puzzle_search::cli::Program;
use puzzle_search::config::InputError;
use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Run};
use puzzle_search::plugin::{Host, Plugin, Presentation};

use super::{Ran, Sandbox};

/// A binary tree, numbered as a heap.
#[derive(serde::Deserialize)]
struct Tree {
    goal: u64,
    panics_at: Option<u64>,
    /// Building it never ends, and takes this many more bytes every millisecond.
    hangs_taking: Option<usize>,
    /// How long one drawing takes. With none, drawing panics.
    millis_to_draw: Option<u64>,
    /// A node that is falsely called a dead end. Only the leftmost branch grows then, up to the goal.
    dead_end: Option<u64>,
}

impl Puzzle for Tree {
    type State = u64;
    type Move = u64;

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [1]
    }

    fn successors(&self, &node: &u64, mut visit: impl FnMut(u64, u64)) {
        assert!(Some(node) != self.panics_at, "node {node} is cursed");
        let sides = self.dead_end.map_or(2, |_| u64::from(node < self.goal));
        (0..sides).for_each(|side| visit(side, node * 2 + side));
    }

    fn is_dead_end(&self, &node: &u64) -> bool {
        Some(node) == self.dead_end
    }

    fn is_goal(&self, &node: &u64) -> bool {
        node == self.goal
    }
}

impl Presentation for Tree {
    fn draw(&self, &node: &u64) -> String {
        if node > 1 {
            std::thread::sleep(Duration::from_millis(
                self.millis_to_draw.expect("the pen is dry"),
            ));
        }
        // One drawing fills all the room that there is for drawing ahead.
        format!("{node}{}", " ".repeat(100_000))
    }
}

impl Plugin for Tree {
    const NAME: &'static str = "tree";

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        if let Some(bytes) = self.hangs_taking {
            for _ in 0..2000 {
                std::hint::black_box(vec![1_u8; bytes].leak());
                std::thread::sleep(Duration::from_millis(1));
            }
            std::thread::sleep(Duration::MAX);
        }
        Ok(host.accept(self))
    }
}

struct Defeatist(&'static str);

impl Engine for Defeatist {
    fn info(&self) -> EngineInfo {
        EngineInfo::new(self.0, "Calls everything unsolvable")
    }

    fn solve<P: Puzzle>(&self, _: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Ok(Finding::Exhausted)
    }
}

fn run(arguments: &str) -> Ran {
    let (_desk, mut child) = prepare(arguments);
    child.output().unwrap().into()
}

/// The calling test, to be run again in a child. There this call becomes the program, once for each
/// part of `arguments` between semicolons.
fn prepare(arguments: &str) -> (Sandbox, Command) {
    const CHILD: &str = "FAULTY_PROGRAM_ARGUMENTS";
    if let Ok(arguments) = env::var(CHILD) {
        let run = |line: &str| {
            let program = Program::new("faulty")
                .engine(Defeatist("defeatist"))
                .engine(Defeatist("dfs"));
            program
                .puzzle::<Tree>()
                .run_from(["faulty"].into_iter().chain(line.split(' ')))
        };
        let exit = *Vec::from_iter(arguments.split("; ").map(run))
            .last()
            .unwrap();
        std::process::exit(
            (0..=u8::MAX)
                .find(|&code| ExitCode::from(code) == exit)
                .unwrap()
                .into(),
        );
    }
    let sandbox = Sandbox::with(&[
        ("sound.ron", "(goal: 5)"),
        ("slow.ron", "(goal: 1024, millis_to_draw: 200)"),
        ("stuck.ron", "(goal: 5, hangs_taking: 0)"),
        ("greedy.ron", "(goal: 5, hangs_taking: 200000)"),
        ("frozen.ron", "(goal: 5, millis_to_draw: 1000000)"),
        ("quick.ron", "(goal: 5, millis_to_draw: 0)"),
        (
            "vine.ron",
            "(goal: 4194304, dead_end: 1048576, millis_to_draw: 0)",
        ),
        ("cursed.ron", "(goal: 0, panics_at: 100000)"),
    ]);
    let mut child = sandbox.start(env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]);
    child.env(CHILD, arguments);
    (sandbox, child)
}

#[test]
fn a_panic_on_a_worker_thread_is_an_error_about_one_instance() {
    let ran = run("cursed.ron sound.ron --engine bfs --threads 4 --format answer");
    assert_eq!(ran.code, 4);
    assert!(ran.out.ends_with("?\n2\n"), "{}", ran.out);
    assert!(
        ran.err.contains("cursed.ron") && ran.err.contains("node 100000 is cursed"),
        "{}",
        ran.err
    );
}

#[test]
fn an_outside_engine_is_compared_and_a_disagreement_is_loud() {
    let ran = run("compare sound.ron");
    assert_eq!(ran.code, 1);
    assert!(
        ran.out.contains("defeatist") && ran.err.contains("DISAGREE"),
        "{}",
        ran.err
    );
}

#[test]
fn check_shortens_a_long_path_in_text_and_keeps_it_whole_in_json() {
    // The dead end is 2^20, and the goal 2^22.
    let ran = run("check vine.ron; check vine.ron --format json");
    let paths = "reached by: 0 0 0 0 (12 more) 0 0 0 0\nThis state is solved by: 0 0\n";
    assert!(ran.code == 1 && ran.out.contains(paths), "{}", ran.out);
    let record: serde_json::Value = serde_json::from_str(ran.out.lines().last().unwrap()).unwrap();
    let mut checks = record["checks"].as_array().unwrap().iter();
    let failed = checks.find(|it| it["verdict"] == "failed").unwrap();
    assert_eq!(failed["contract"], "dead-ends");
    assert_eq!(failed["reached_by"], serde_json::json!(vec!["0"; 20]));
}

#[test]
fn an_engine_that_the_puzzle_cannot_run_is_refused() {
    let ran = run("sound.ron --engine bidirectional");
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("needs predecessors"), "{}", ran.err);
}

#[test]
fn a_program_runs_again_in_one_process_as_it_did_the_first_time() {
    let sound = "sound.ron --engine bfs --heuristic none --format answer";
    let cursed = "cursed.ron --engine bfs --format answer";
    let ran = run(&[cursed, sound, cursed, sound].join("; "));
    assert!(
        ran.code == 0 && ran.out.ends_with("?\n2\n?\n2\n"),
        "{}",
        ran.out
    );
    let (first, second) = ran.err.split_at(ran.err.len() / 2);
    assert_eq!(first, second);
    assert!(
        first.contains("is cursed") && first.contains("is ignored"),
        "{first}"
    );
}

#[test]
fn an_outside_engine_keeps_a_name_that_the_library_has_too() {
    assert!(
        run("sound.ron --engine dfs --format answer")
            .out
            .ends_with("-1\n")
    );
}

#[test]
fn drawing_that_is_slow_or_panics_does_not_lose_the_answer() {
    for (file, code, words) in [
        ("slow.ron", 0, "cut short"),
        ("sound.ron", 4, "the pen is dry"),
    ] {
        let ran = run(&format!(
            "{file} --engine bfs --steps --time-limit 1s --format json"
        ));
        let record: serde_json::Value =
            serde_json::from_str(&ran.out[ran.out.find('{').unwrap()..]).unwrap();
        let count = |field: &str| record["solutions"][0][field].as_array().unwrap().len();
        assert_eq!((ran.code, &record["status"]), (code, &"solved".into()));
        assert!(record["cost"] == count("moves") && count("steps") <= count("moves"));
        assert!(ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn the_limits_hold_in_code_that_never_looks_and_finished_results_are_kept() {
    let stops = [
        (
            "stuck.ron --time-limit 2s",
            "stuck.ron: stopped at the time limit",
        ),
        (
            "greedy.ron --memory-limit 64MiB",
            "greedy.ron: stopped at the memory limit",
        ),
    ];
    let commands = [
        ("solve --engine bfs", "2"),
        ("verify --moves 0,1", "valid"),
        ("compare --engines bfs", "2"),
    ];
    for (command, answer) in commands {
        for (rest, words) in stops {
            let (sandbox, mut child) = prepare(&format!(
                "{command} --format answer --html page.html quick.ron {rest}"
            ));
            let ran = Ran::from(child.output().unwrap());
            assert_eq!(ran.code, 3, "{}", ran.err);
            assert!(ran.out.ends_with(&format!("{answer}\n?\n")), "{}", ran.out);
            assert!(ran.err.contains(words), "{}", ran.err);
            let page = std::fs::read_to_string(sandbox.0.path().join("page.html")).unwrap();
            assert!(page.contains("quick.ron") && page.trim_end().ends_with("</html>"));
        }
    }
}

#[test]
fn a_drawing_that_never_ends_does_not_lose_the_answer() {
    let ran = run("frozen.ron --engine bfs --steps --time-limit 1s --format json");
    let line = ran.out.lines().last().unwrap();
    let record: serde_json::Value = serde_json::from_str(&line[line.find('{').unwrap()..]).unwrap();
    assert_eq!((ran.code, &record["cost"]), (3, &2.into()));
}

#[test]
#[cfg(unix)]
fn a_signal_ends_code_that_never_looks() {
    use std::io::{BufRead, BufReader};
    let (_desk, mut command) = prepare("quick.ron stuck.ron --engine bfs --format json");
    let mut child = command
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("solved")));
    std::thread::sleep(Duration::from_millis(300));
    // SAFETY: the process is our child, and has not been reaped.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
