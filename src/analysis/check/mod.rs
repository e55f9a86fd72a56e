//! Testing a puzzle against the promises that the engines trust.
//!
//! A check first walks the space into a graph, whole if it is small and a seeded sample if not. The
//! graph gives true distances and true neighbours, and each [`Contract`] is tested against those.
//! A fault that it reports is real. A pass is a proof only if the walk was whole.
//!
//! ```
//! use puzzle_search::analysis::check::{Contract, check};
//! use puzzle_search::{Heuristic, Puzzle, offer};
//!
//! /// Climb ten stairs, one or two at a time.
//! struct Stairs;
//!
//! impl Puzzle for Stairs {
//!     type State = u64;
//!     type Move = u64;
//!
//!     fn starts(&self) -> impl IntoIterator<Item = u64> {
//!         [0]
//!     }
//!     fn successors(&self, &at: &u64, mut visit: impl FnMut(u64, u64)) {
//!         (1..=2).filter(|up| at + up <= 10).for_each(|up| visit(up, at + up));
//!     }
//!     fn is_goal(&self, &at: &u64) -> bool {
//!         at == 10
//!     }
//!     fn heuristic(&self) -> Option<impl Heuristic<u64>> {
//!         offer::heuristic(self, |at| 10 - at) // forgets that a move may climb two
//!     }
//! }
//!
//! // In your own tests: assert!(report.passed(), "{report}");
//! let report = check(&Stairs);
//! let (contract, evidence) = report.failures().next().unwrap();
//! assert_eq!((contract, evidence.state), (Contract::Admissible, 8));
//! ```

mod backward;
mod capabilities;
mod checker;
mod dominance;
mod heuristics;
mod pruning;
mod report;
mod sample;
mod states;
mod symmetry;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub use report::{CheckReport, Contract, Counterexample, Coverage, Route, Verdict};

use super::space::{Move, Numbered, Space, space_storing};
use crate::puzzle::{Costs, Heuristic, Path, Puzzle};
use crate::run::{Budget, StopReason};
use crate::search::{Search, Solvable, Translation};
use crate::store::Id;
use capabilities::{Capabilities, with_capabilities};
use checker::{Checker, NotPassed, describe};
use sample::Sample;

/// Tests `puzzle` against every [`Contract`], with the default settings of [`Check`].
pub fn check<P: Solvable>(puzzle: &P) -> CheckReport<P::State, P::Move> {
    Check::new().run(puzzle)
}

/// The settings of a check.
#[derive(Clone, Debug)]
#[must_use]
pub struct Check {
    search: Search,
    sample_size: usize,
    seed: u64,
}

impl Default for Check {
    fn default() -> Self {
        Self {
            search: Search::new(),
            sample_size: 200_000,
            seed: 0,
        }
    }
}

impl Check {
    /// A sample size of 200,000, seed 0, and no limit but the memory that there is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses another sample. The same seed always gives the same one.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Walks a space whole if it has at most `states` states, and otherwise samples up to twice as
    /// many. A state that is large, or has dozens of moves, counts as several.
    pub fn sample_size(mut self, states: usize) -> Self {
        self.sample_size = states.clamp(1, 1 << 30);
        self
    }

    /// Obeys the limits of `search`, and shows progress as it does.
    pub fn within(mut self, search: &Search) -> Self {
        self.search = search.clone();
        self
    }

    /// Tests `puzzle` against every [`Contract`]. If the puzzle panics on some state, that is
    /// reported as the failure of the contract under test.
    pub fn run<P: Solvable>(&self, puzzle: &P) -> CheckReport<P::State, P::Move> {
        puzzle.inspect(|searched, translation| self.run_on(searched, &translation))
    }

    fn run_on<P: Puzzle, S, M>(&self, puzzle: &P, own: &Translation<P, S, M>) -> CheckReport<S, M> {
        let budget = self.search.budget_for(puzzle);
        // Bytes are among the things under test, so no state is stored as them.
        let space = space_storing(None, puzzle, &budget);
        let report = with_capabilities(&space, |capabilities| {
            let fault = || {
                (puzzle.costs().and_then(|it| it.fault())).or_else(|| puzzle.heuristic()?.fault())
            };
            self.test(&space, capabilities, &fault, &budget)
        });
        with_real_evidence(report, &space, own)
    }

    fn test(
        &self,
        space: &dyn Space,
        puzzle: &(impl Capabilities + ?Sized),
        fault: &dyn Fn() -> Option<String>,
        budget: &Budget,
    ) -> CheckReport<Id, Move> {
        let mut sample = Sample::new(space, puzzle, budget);
        let walk = AssertUnwindSafe(|| sample.walk(self.sample_size, self.seed));
        let (walked, panicked) = match (catch_unwind(walk), sample.running) {
            (Ok(walked), _) => (walked, None),
            (Err(panic), Some(culprit)) => (Ok(false), Some((culprit, describe(&*panic)))),
            (Err(panic), None) => resume_unwind(panic),
        };
        let whole = walked == Ok(true);
        let mut report = CheckReport {
            coverage: Coverage {
                states: sample.graph.len() as u64,
                whole,
                seed: self.seed,
            },
            verdicts: Vec::new(),
            stopped: None,
        };
        let checker = walked.and_then(|_| Checker::new(&sample, whole, budget));
        for contract in Contract::ALL {
            let tested = match (&checker, &panicked) {
                (Err(reason), _) => Err(NotPassed::Stopped(*reason)),
                (Ok(checker), Some(((culprit, node), message))) if *culprit == contract => {
                    Err(checker.blame(*node, message).into())
                }
                (_, Some(_)) => Err(NotPassed::Untested("the puzzle panicked")),
                (Ok(checker), None) => report.obstacle().and_then(|()| checker.test(contract)),
            };
            report.record(contract, tested);
        }
        if let (Some(fault), Some(start)) = (fault(), sample.graph.nodes().next()) {
            let evidence = Counterexample::new(start, fault);
            report.verdicts[0] = (Contract::Successors, Verdict::Failed(Box::new(evidence)));
        }
        report
    }
}

impl CheckReport<Id, Move> {
    /// What keeps the remaining contracts from being tested, if anything does.
    fn obstacle(&self) -> Result<(), NotPassed> {
        self.stopped.map_or(Ok(()), Err::<(), StopReason>)?;
        match self.failures().next() {
            Some((Contract::Successors | Contract::Hashing, _)) => {
                Err(NotPassed::Untested("the walk cannot be trusted"))
            }
            _ => Ok(()),
        }
    }

    fn record(&mut self, contract: Contract, tested: Result<u64, NotPassed>) {
        let verdict = match tested {
            Ok(states) => Verdict::Passed(states),
            Err(NotPassed::Broken(evidence)) => Verdict::Failed(evidence),
            Err(NotPassed::NotOffered) => Verdict::NotOffered,
            Err(NotPassed::Untested(reason)) => Verdict::Untested(reason.to_owned()),
            Err(NotPassed::Stopped(reason)) => {
                self.stopped = Some(reason);
                Verdict::Untested("the check stopped first".to_owned())
            }
        };
        self.verdicts.push((contract, verdict));
    }
}

/// Turns the numbers in `report` back into states and moves.
fn with_real_evidence<P: Puzzle, B, S, M>(
    report: CheckReport<Id, Move>,
    space: &Numbered<'_, P, B>,
    own: &Translation<P, S, M>,
) -> CheckReport<S, M> {
    let state = |id| space.state(id).clone();
    let played = |number| space.played(number).clone();
    let route = |route: Route<Id, Move>| {
        let Path { states, moves } = (own.path)(Path {
            states: route.states.into_iter().map(state).collect(),
            moves: route.moves.into_iter().map(played).collect(),
        });
        Route { states, moves }
    };
    let state = |id| (own.state)(state(id));
    let mut verdicts = Vec::new();
    for (contract, verdict) in report.verdicts {
        let verdict = match verdict {
            Verdict::Passed(states) => Verdict::Passed(states),
            Verdict::NotOffered => Verdict::NotOffered,
            Verdict::Untested(reason) => Verdict::Untested(reason),
            Verdict::Failed(evidence) => Verdict::Failed(Box::new(Counterexample {
                message: contract
                    .fault_without_costs()
                    .filter(|_| !own.keeps_costs)
                    .map_or(evidence.message, str::to_owned),
                state: state(evidence.state),
                other: evidence.other.map(state),
                reached_by: evidence.reached_by.map(route),
                solved_by: evidence.solved_by.map(route),
            })),
        };
        verdicts.push((contract, verdict));
    }
    CheckReport {
        coverage: report.coverage,
        verdicts,
        stopped: report.stopped,
    }
}
