//! A program whose plug-in panics and whose engine lies. Each test runs itself as that program.

use std::env;
use std::process::ExitCode;

use puzzle_search::Puzzle;
use puzzle_search::cli::Program;
use puzzle_search::config::InputError;
use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Run};
use puzzle_search::plugin::{Host, Plugin, Presentation};

use super::{Desk, Ran};

/// A binary tree, numbered as a heap.
#[derive(serde::Deserialize)]
struct Tree {
    goal: u64,
    panics_at: Option<u64>,
}

impl Puzzle for Tree {
    type State = u64;
    type Move = u64;

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [1]
    }

    fn successors(&self, &node: &u64, mut visit: impl FnMut(u64, u64)) {
        assert!(Some(node) != self.panics_at, "node {node} is cursed");
        (0..2).for_each(|side| visit(side, node * 2 + side));
    }

    fn is_goal(&self, &node: &u64) -> bool {
        node == self.goal
    }
}

impl Presentation for Tree {}

impl Plugin for Tree {
    const NAME: &'static str = "tree";

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(self))
    }
}

struct Defeatist;

impl Engine for Defeatist {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("defeatist", "Calls everything unsolvable")
    }

    fn solve<P: Puzzle>(&self, _: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Ok(Finding::Exhausted)
    }
}

/// Runs the calling test again in a child, where this call becomes the program.
fn run(arguments: &str) -> Ran {
    const CHILD: &str = "FAULTY_PROGRAM_ARGUMENTS";
    if let Ok(arguments) = env::var(CHILD) {
        let program = Program::new("faulty").engine(Defeatist).puzzle::<Tree>();
        let exit = program.run_from(arguments.split(' '));
        std::process::exit(
            (0..=u8::MAX)
                .find(|&code| ExitCode::from(code) == exit)
                .unwrap()
                .into(),
        );
    }
    let desk = Desk::with(&[
        ("sound.ron", "(goal: 5)"),
        ("cursed.ron", "(goal: 0, panics_at: 100000)"),
    ]);
    let mut child = desk.start(env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]);
    child
        .env(CHILD, format!("faulty {arguments}"))
        .output()
        .unwrap()
        .into()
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
fn an_engine_that_the_puzzle_cannot_run_is_refused() {
    let ran = run("sound.ron --engine bidirectional");
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("needs predecessors"), "{}", ran.err);
}
