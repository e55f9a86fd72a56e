//! One search with its puzzle's type erased, so that the sweep is not compiled for each puzzle.
//!
//! The rules work on batches of packed states: one virtual call a batch, and none a state.

use xxhash_rust::xxh3::xxh3_64;

use super::key::{Key, State};
use crate::puzzle::{Backward, Cost, Packing, Puzzle, transitions};
use crate::run::{Budget, Census, EngineInfo, Error, Finding, Halt, Need, Run};

/// A search to run.
pub(crate) struct Job<'a> {
    pub(super) rules: &'a dyn Rules,
    pub(super) starts: Vec<State>,
    /// Whether it seeks a goal, or explores.
    pub(super) solves: bool,
    /// The caller's bytes that tell this puzzle from others.
    pub(super) identity: &'a [u8],
    /// A hash of [`Puzzle::rules_id`].
    pub(super) rules_id: Option<u64>,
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
    EngineInfo::new(name, summary)
        .needing(Need::Packing)
        .exploring()
        .counting_classes()
        .going_by_depth()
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
        rules_id: run.puzzle().rules_id().map(|id| xxh3_64(id.as_bytes())),
        budget: run.budget(),
    };
    engine.run(&job, results)
}

/// Packed states side by side, each in a slot padded with zeros so that it loads as one integer.
pub(super) struct Batch {
    /// All zeros from `used` on.
    bytes: Vec<u8>,
    used: usize,
    slot: usize,
}

impl Batch {
    pub fn new(slot: usize) -> Self {
        Self {
            bytes: Vec::new(),
            used: 0,
            slot,
        }
    }

    /// Adds a slot of zeros, for the caller to fill.
    #[inline(always)]
    pub fn push(&mut self) -> &mut [u8] {
        let start = self.used;
        self.used += self.slot;
        if self.used > self.bytes.len() {
            self.grow();
        }
        &mut self.bytes[start..self.used]
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.used * 2, 0);
    }

    pub fn clear(&mut self) {
        self.bytes[..self.used].fill(0);
        self.used = 0;
    }

    /// Makes the batch hold just `keys`.
    pub fn fill<K: Key>(&mut self, keys: &[K]) {
        self.clear();
        keys.iter().for_each(|key| key.store(self.push()));
    }

    #[inline]
    pub fn slots(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes[..self.used].chunks_exact(self.slot)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open = 0,
    Goal = 1,
    DeadEnd = 2,
}

pub(super) trait Rules: Sync {
    /// The length of a packed state.
    fn width(&self) -> usize;
    fn is_reversible(&self) -> bool;
    fn is_one_way(&self) -> bool;
    fn has_costs(&self) -> bool;
    /// Whether each state stands for a class of symmetric ones.
    fn is_reduced(&self) -> bool;
    /// How many states the classes of `states` hold together, or `u64::MAX` if not known.
    fn members(&self, states: &Batch) -> u64;
    /// Adds the successors of each of `states` to `out`.
    fn expand(&self, states: &Batch, out: &mut Batch);
    /// Adds the kind of each of `states` to `out`.
    fn classify(&self, states: &Batch, out: &mut Vec<Kind>);
    /// The predecessors of a state, if the puzzle lists them.
    fn predecessors(&self, state: &[u8]) -> Option<Vec<State>>;
    /// The successors of a state, each with the cost of the move.
    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error>;
    /// Up to `most` of the puzzle's own starts, and as many of its listed goals.
    fn starts_and_goals(&self, most: usize) -> [Vec<State>; 2];
}

struct Packed<'a, P: Puzzle, K> {
    run: &'a Run<'a, P>,
    packing: &'a K,
}

impl<P: Puzzle, K: Packing<P::State>> Packed<'_, P, K> {
    #[inline(never)]
    fn pack(&self, state: &P::State) -> State {
        let mut bytes = vec![0; self.width()];
        self.packing.pack(state, &mut bytes);
        bytes
    }

    /// Packs a state, and fails unless it unpacks again.
    #[inline(never)]
    fn pack_checked(&self, state: &P::State) -> Result<State, Error> {
        let bytes = self.pack(state);
        let back = self.packing.unpack(&bytes);
        if back != *state {
            let fault = format!("packing and unpacking turn {state:?} into {back:?}");
            return Err(Error::broken_contract(fault));
        }
        Ok(bytes)
    }
}

impl<P: Puzzle, K: Packing<P::State>> Rules for Packed<'_, P, K> {
    fn width(&self) -> usize {
        self.packing.packed_len()
    }

    fn is_reversible(&self) -> bool {
        self.run.puzzle().is_reversible()
    }

    fn is_one_way(&self) -> bool {
        self.run.puzzle().is_one_way()
    }

    fn has_costs(&self) -> bool {
        self.run.puzzle().costs().is_some()
    }

    fn is_reduced(&self) -> bool {
        self.run.is_reduced()
    }

    fn members(&self, states: &Batch) -> u64 {
        let unpack = |slot: &[u8]| self.packing.unpack(&slot[..self.width()]);
        let size = |slot| self.run.class_size(&unpack(slot));
        states.slots().map(size).fold(0, u64::saturating_add)
    }

    fn expand(&self, states: &Batch, out: &mut Batch) {
        let (puzzle, width) = (self.run.puzzle(), self.width());
        for slot in states.slots() {
            puzzle.successors(
                &self.packing.unpack(&slot[..width]),
                #[inline(always)]
                |_, next| self.packing.pack(&next, &mut out.push()[..width]),
            );
        }
    }

    fn classify(&self, states: &Batch, out: &mut Vec<Kind>) {
        let width = self.width();
        for slot in states.slots() {
            let state = self.packing.unpack(&slot[..width]);
            out.push(if self.run.puzzle().is_goal(&state) {
                Kind::Goal
            } else if self.run.puzzle().is_dead_end(&state) {
                Kind::DeadEnd
            } else {
                Kind::Open
            });
        }
    }

    fn predecessors(&self, state: &[u8]) -> Option<Vec<State>> {
        let mut found = Vec::new();
        let state = self.packing.unpack(state);
        let backward = self.run.puzzle().backward()?;
        backward.predecessors(&state, |before| found.push(self.pack(&before)));
        Some(found)
    }

    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error> {
        let mut moves = Vec::new();
        for step in transitions(self.run.puzzle(), &self.packing.unpack(state)) {
            moves.push((self.pack_checked(&step.next)?, step.cost));
        }
        Ok(moves)
    }

    fn starts_and_goals(&self, most: usize) -> [Vec<State>; 2] {
        let (mut starts, mut goals) = (Vec::new(), Vec::new());
        for start in self.run.puzzle().starts().into_iter().take(most) {
            starts.push(self.pack(&start));
        }
        if let Some(backward) = self.run.puzzle().backward() {
            for goal in backward.goals().into_iter().take(most) {
                goals.push(self.pack(&goal));
            }
        }
        [starts, goals]
    }
}
