//! One search with its puzzle's type erased, so that the sweep is not compiled for each puzzle.

use super::key::State;
use super::rules::{Packed, Rules};
use crate::puzzle::{Packing, Puzzle};
use crate::run::{Budget, Census, EngineInfo, Error, Finding, Halt, Need, Run};

/// A search to run.
pub(crate) struct Job<'a> {
    pub(super) rules: &'a dyn Rules,
    pub(super) starts: Vec<State>,
    /// Whether it seeks a goal, or explores.
    pub(super) solves: bool,
    /// The caller's bytes that differ whenever the puzzle does.
    pub(super) identity: &'a [u8],
    pub budget: &'a Budget,
}

impl Job<'_> {
    pub(super) fn counts_classes(&self) -> bool {
        self.rules.is_reduced() && !self.solves
    }
}

/// What a sweep has found, which stays true however it ends.
#[derive(Default)]
pub(crate) struct Results {
    /// The states from a start to the nearest goal.
    pub(super) path: Option<Vec<State>>,
    /// The size of each depth that was explored.
    pub(super) depths: Vec<Size>,
    /// A few states of the last of them.
    pub(super) farthest: Vec<State>,
}

/// Without symmetry, each state is a class of its own.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub states: u64,
    pub classes: u64,
}

/// An engine that sweeps a job in its own folder, and with its own peers.
pub(crate) trait SweepEngine {
    fn identity_bytes(&self) -> &[u8];
    fn run(&self, job: &Job<'_>, results: &mut Results) -> Result<(), Halt>;
}

/// What both engines offer. They use symmetry only if told to, since it decides which work folder
/// they resume and which peers they accept.
pub(crate) fn info(name: &str, summary: &str) -> EngineInfo {
    let mut info = EngineInfo::new(name, summary).needing(Need::Packing);
    info.counts_classes = true;
    info.exploring().going_by_depth()
}

/// A search refuses such a puzzle sooner, but one engine may call another.
fn lacks_packing() -> Error {
    Error::unsupported("this engine needs packing, which this puzzle does not offer")
}

pub(crate) fn solve<P: Puzzle>(
    engine: &dyn SweepEngine,
    run: &Run<'_, P>,
) -> Result<Finding<P::State>, Halt> {
    let packing = run.puzzle().packing();
    let packing = packing.ok_or_else(lacks_packing)?;
    let mut results = Results::default();
    run_packed(engine, run, &packing, true, &mut results)?;
    let Some(path) = results.path else {
        return Ok(Finding::Exhausted);
    };
    let path = unpack_all(&packing, &path);
    Ok(match run.puzzle().costs() {
        None => Finding::Optimal(path),
        Some(_) => Finding::Path(path),
    })
}

pub(crate) fn explore<P: Puzzle>(
    engine: &dyn SweepEngine,
    run: &Run<'_, P>,
    census: &mut Census<P::State>,
) -> Result<(), Halt> {
    let packing = run.puzzle().packing();
    let packing = packing.ok_or_else(lacks_packing)?;
    let mut results = Results::default();
    let ending = run_packed(engine, run, &packing, false, &mut results);
    for size in results.depths {
        let farthest = &mut unpack_all(&packing, &results.farthest).into_iter();
        census.add_classes(size.classes, size.states, farthest);
    }
    ending
}

fn unpack_all<S>(packing: &dyn Packing<S>, states: &[State]) -> Vec<S> {
    let mut unpacked = Vec::new();
    for state in states {
        unpacked.push(packing.unpack(state));
    }
    unpacked
}

fn run_packed<P: Puzzle>(
    engine: &dyn SweepEngine,
    run: &Run<'_, P>,
    packing: &impl Packing<P::State>,
    solves: bool,
    results: &mut Results,
) -> Result<(), Halt> {
    let rules = &Packed { run, packing };
    let mut starts = Vec::new();
    for start in run.starts() {
        starts.push(rules.pack_checked(start)?);
    }
    let job = Job {
        rules,
        starts,
        solves,
        identity: engine.identity_bytes(),
        budget: run.budget(),
    };
    engine.run(&job, results)
}
