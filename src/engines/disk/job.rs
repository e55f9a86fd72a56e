//! One search with its puzzle's type erased, so that the sweep is not compiled for each puzzle.
//!
//! The rules work on batches of states as bytes: one virtual call a batch, and none a state.

use xxhash_rust::xxh3::xxh3_64;

use super::codec::{Batch, Codec};
use super::key::State;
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

pub(crate) fn solve<P: Puzzle>(
    engine: &dyn SweepEngine,
    run: &Run<'_, P>,
) -> Result<Finding<P::State>, Halt> {
    let rules = rules_of(run)?;
    let mut results = Results::default();
    rules.sweep(engine, true, &mut results)?;
    let Some(path) = results.path else {
        return Ok(Finding::Exhausted);
    };
    let path = rules.read_all(&path)?;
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
    let rules = rules_of(run)?;
    let mut results = Results::default();
    let ending = rules.sweep(engine, false, &mut results);
    let farthest = rules.read_all(&results.farthest)?;
    for size in results.depths {
        census.add_classes(size.classes, size.states, &mut farthest.iter().cloned());
    }
    ending
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open = 0,
    Goal = 1,
    DeadEnd = 2,
}

pub(super) trait Rules: Sync {
    /// The length of a packed state, or `None` if states are compact.
    fn width(&self) -> Option<usize>;
    fn is_reversible(&self) -> bool;
    fn is_one_way(&self) -> bool;
    fn has_costs(&self) -> bool;
    /// Whether each state stands for a class of symmetric ones.
    fn is_reduced(&self) -> bool;
    /// How many states the classes of `states` hold together, or `u64::MAX` if not known.
    fn members(&self, states: &Batch) -> Result<u64, Error>;
    /// Adds the successors of each of `states` to `out`.
    fn expand(&self, states: &Batch, out: &mut Batch) -> Result<(), Error>;
    /// Adds the kind of each of `states` to `out`.
    fn classify(&self, states: &Batch, out: &mut Vec<Kind>) -> Result<(), Error>;
    /// The predecessors of a state, if the puzzle lists them.
    fn predecessors(&self, state: &[u8]) -> Result<Option<Vec<State>>, Error>;
    /// The successors of a state, each with the cost of the move.
    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error>;
    /// Up to `most` of the puzzle's own starts, and as many of its listed goals.
    fn starts_and_goals(&self, most: usize) -> Result<[Vec<State>; 2], Error>;
    /// Fails if `state` equals one of `others`, whose bytes all differ from its own.
    fn tell_apart(&self, state: &[u8], others: &[State]) -> Result<(), Error>;
}

struct Encoded<'a, P: Puzzle, K> {
    run: &'a Run<'a, P>,
    codec: Codec<P::State, K>,
}

/// A packing comes first, since it is smaller and faster.
fn rules_of<'a, P: Puzzle>(
    run: &'a Run<'a, P>,
) -> Result<Encoded<'a, P, impl Packing<P::State>>, Error> {
    let packed = run.puzzle().packing().map(Codec::Packed);
    let Some(codec) = packed.or_else(|| run.puzzle().compact().map(Codec::Compact)) else {
        // A search refuses such a puzzle sooner, but one engine may call another.
        let fault = "this engine needs packing, which this puzzle does not offer";
        return Err(Error::unsupported(fault));
    };
    Ok(Encoded { run, codec })
}

impl<P: Puzzle, K: Packing<P::State>> Encoded<'_, P, K> {
    fn sweep(
        &self,
        engine: &dyn SweepEngine,
        solves: bool,
        results: &mut Results,
    ) -> Result<(), Halt> {
        let mut starts = Vec::new();
        for start in self.run.starts() {
            starts.push(self.codec.write_checked(start)?);
        }
        let rules_id = self.run.puzzle().rules_id();
        let job = Job {
            rules: self,
            starts,
            solves,
            identity: engine.identity_bytes(),
            rules_id: rules_id.map(|id| xxh3_64(id.as_bytes())),
            budget: self.run.budget(),
        };
        engine.run(&job, results)
    }

    #[inline(never)]
    fn read_all(&self, states: &[State]) -> Result<Vec<P::State>, Error> {
        let mut all = Vec::new();
        for state in states {
            all.push(self.codec.read(state)?);
        }
        Ok(all)
    }

    #[inline(never)]
    fn write_all(&self, states: &mut dyn Iterator<Item = P::State>) -> Result<Vec<State>, Error> {
        let mut all = Vec::new();
        for state in states {
            all.push(self.codec.write(&state)?);
        }
        Ok(all)
    }
}

impl<P: Puzzle, K: Packing<P::State>> Rules for Encoded<'_, P, K> {
    fn width(&self) -> Option<usize> {
        self.codec.width()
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

    fn members(&self, states: &Batch) -> Result<u64, Error> {
        let mut members = 0_u64;
        for slot in states.slots() {
            members = members.saturating_add(self.run.class_size(&self.codec.read(slot)?));
        }
        Ok(members)
    }

    fn expand(&self, states: &Batch, out: &mut Batch) -> Result<(), Error> {
        let puzzle = self.run.puzzle();
        let Codec::Packed(packing) = &self.codec else {
            for slot in states.slots() {
                for step in transitions(puzzle, &self.codec.read(slot)?) {
                    let bytes = self.codec.write(&step.next)?;
                    out.push(bytes.len()).copy_from_slice(&bytes);
                }
            }
            return Ok(());
        };
        let width = packing.packed_len();
        for slot in states.slots() {
            puzzle.successors(
                &packing.unpack(&slot[..width]),
                #[inline(always)]
                |_, next| packing.pack(&next, out.push(width)),
            );
        }
        Ok(())
    }

    fn classify(&self, states: &Batch, out: &mut Vec<Kind>) -> Result<(), Error> {
        for slot in states.slots() {
            let state = self.codec.read(slot)?;
            out.push(if self.run.puzzle().is_goal(&state) {
                Kind::Goal
            } else if self.run.puzzle().is_dead_end(&state) {
                Kind::DeadEnd
            } else {
                Kind::Open
            });
        }
        Ok(())
    }

    fn predecessors(&self, state: &[u8]) -> Result<Option<Vec<State>>, Error> {
        let Some(backward) = self.run.puzzle().backward() else {
            return Ok(None);
        };
        let mut found = Vec::new();
        backward.predecessors(&self.codec.read(state)?, |before| found.push(before));
        self.write_all(&mut found.into_iter()).map(Some)
    }

    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error> {
        let mut moves = Vec::new();
        for step in transitions(self.run.puzzle(), &self.codec.read(state)?) {
            moves.push((self.codec.write_checked(&step.next)?, step.cost));
        }
        Ok(moves)
    }

    fn starts_and_goals(&self, most: usize) -> Result<[Vec<State>; 2], Error> {
        let puzzle = self.run.puzzle();
        let starts = self.write_all(&mut puzzle.starts().into_iter().take(most))?;
        let goals = match puzzle.backward() {
            Some(backward) => self.write_all(&mut backward.goals().into_iter().take(most))?,
            None => Vec::new(),
        };
        Ok([starts, goals])
    }

    fn tell_apart(&self, state: &[u8], others: &[State]) -> Result<(), Error> {
        let state = self.codec.read(state)?;
        match self.read_all(others)?.iter().find(|other| **other == state) {
            None => Ok(()),
            Some(twin) => Err(Error::broken_contract(format!(
                "{state:?} and {twin:?} are equal, but their bytes differ, so a search on disk or \
                 in a cluster would take them for two states"
            ))),
        }
    }
}
