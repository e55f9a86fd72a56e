//! Testing a puzzle against the promises that the engines trust.
//!
//! A check first walks the space into a graph, whole if it is small and a seeded sample if not. The
//! graph gives true distances and true neighbours, and each [`Contract`] is tested against those.
//! A fault that it reports is real. A pass is a proof only if the walk was whole.
//!
//! ```
//! use puzzle_search::Problem;
//! use puzzle_search::analysis::check::{Contract, check};
//!
//! // Climb ten stairs, one or two at a time. The heuristic forgets that a move may climb two.
//! let climb = |&at: &u64| at + 1..=10.min(at + 2);
//! let stairs = Problem::new(0, climb, |&at| at == 10).with_heuristic(|&at| 10 - at);
//!
//! // In your own tests: assert!(report.passed(), "{report}");
//! let report = check(&stairs);
//! let (contract, evidence) = report.failures().next().unwrap();
//! assert_eq!((contract, evidence.state), (Contract::Admissible, 8));
//! ```

mod backward;
mod capabilities;
mod checker;
mod heuristics;
mod pruning;
mod report;
mod sample;
mod states;
mod symmetry;

pub use crate::puzzle::adapter::Route;
#[cfg(feature = "cli")]
pub(crate) use report::shortened;
pub use report::{CheckReport, Contract, Counterexample, Coverage, Verdict};

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::space::{Move, Space, space_of};
use crate::puzzle::Puzzle;
use crate::run::{StopReason, View};
use crate::search::{Search, Solvable, Translation};
use crate::store::Id;
use capabilities::capabilities_of;
use checker::{Blame, Checker, NotPassed, Tested, blame, with_cause};

const SAMPLE_SIZE: usize = 200_000;

/// Tests `puzzle` against every [`Contract`], with the default settings of [`Check`].
pub fn check<P: Solvable>(puzzle: &P) -> CheckReport<P::State, P::Move> {
    Check::new().run(puzzle)
}

/// The settings of a check.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Check {
    search: Search,
    sample_size: Option<usize>,
    seed: u64,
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
        self.sample_size = Some(states.clamp(1, 1 << 30));
        self
    }

    /// Obeys the limits of `search`, and shows progress as it does.
    pub fn within(mut self, search: &Search) -> Self {
        self.search = search.clone();
        self
    }

    /// Tests `puzzle` against every [`Contract`]. If the puzzle panics on some state, that is
    /// reported as the failure of the contract under test. A panic with no state to blame, as in
    /// [`Puzzle::starts`], stops the check as [incomplete](StopReason::Incomplete).
    pub fn run<P: Solvable>(&self, puzzle: &P) -> CheckReport<P::State, P::Move> {
        let run = || puzzle.inspect(|searched, own| self.run_on(searched, &own, &|it| it));
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
            let reason = with_cause("the puzzle panics", &*panic);
            let untested = |(contract, _)| (contract, Verdict::Untested(reason.clone()));
            CheckReport {
                coverage: Coverage {
                    states: 0,
                    whole: false,
                    seed: self.seed,
                },
                verdicts: tests::<dyn Space>().map(untested).into(),
                stopped: Some(StopReason::Incomplete),
            }
        })
    }

    /// The report has its evidence as `write` gives it.
    pub(crate) fn run_on<P: Puzzle, S, M, T, N>(
        &self,
        puzzle: &P,
        own: &Translation<P, S, M>,
        write: &dyn Fn(Counterexample<S, M>) -> Counterexample<T, N>,
    ) -> CheckReport<T, N> {
        let budget = self.search.budget_for(puzzle);
        // Bytes are among the things under test, so no state is stored as them.
        let view = View::plain(puzzle);
        let space = space_of(&view, None, &budget);
        let capabilities = capabilities_of(&space, &budget);
        let checker = Checker::new(&space as &dyn Space, &capabilities, &budget);
        let state = |id: Id| space.state(id).clone();
        let played = |number: Move| space.played(number).clone();
        let route = |way: Way| {
            (own.path)(Route {
                states: way.states.into_iter().map(state).collect(),
                moves: way.moves.into_iter().map(played).collect(),
            })
        };
        self.report(checker, own.keeps_costs, &|blame, reached_by, solved_by| {
            write(Counterexample {
                message: blame.message,
                state: (own.state)(state(blame.state)),
                other: blame.other.map(state).map(own.state),
                reached_by: reached_by.map(&route),
                solved_by: solved_by.map(&route),
            })
        })
    }

    /// Unless the puzzle `keeps_costs`, no message speaks of them.
    fn report<T, N>(
        &self,
        mut checker: Checker<'_, impl Space + ?Sized>,
        keeps_costs: bool,
        write: &dyn Fn(Blame, Option<Way>, Option<Way>) -> Counterexample<T, N>,
    ) -> CheckReport<T, N> {
        let walked = checker.walk(self.sample_size.unwrap_or(SAMPLE_SIZE), self.seed);
        let mut verdicts = Vec::new();
        let mut stopped = None;
        for (contract, tested) in test_all(&checker, walked, keeps_costs) {
            let verdict = match tested {
                Ok(states) => Verdict::Passed(states),
                Err(NotPassed::NotOffered) => Verdict::NotOffered,
                Err(NotPassed::Untested(reason)) => Verdict::Untested(reason.to_owned()),
                Err(NotPassed::Stopped(reason)) => {
                    stopped = Some(reason);
                    Verdict::Untested("the check stopped first".to_owned())
                }
                Err(NotPassed::Broken(blame)) => {
                    let reached_by = checker.from_start.way_to(&checker.graph, blame.state);
                    let solved_by = checker.to_goal.trail(&checker.graph, blame.state);
                    let solved_by = solved_by.filter(|_| blame.is_solved);
                    Verdict::Failed(Box::new(write(blame, reached_by, solved_by)))
                }
            };
            verdicts.push((contract, verdict));
        }
        CheckReport {
            coverage: Coverage {
                states: checker.graph.len() as u64,
                whole: checker.is_whole,
                seed: self.seed,
            },
            verdicts,
            stopped,
        }
    }
}

type Way = Route<Id, Move>;
type Test<'a, S> = fn(&Checker<'a, S>) -> Tested;

fn tests<'a, S: Space + ?Sized>() -> [(Contract, Test<'a, S>); 20] {
    [
        (Contract::Successors, Checker::successors),
        (Contract::Hashing, Checker::hashing),
        (Contract::Admissible, Checker::admissible),
        (Contract::Consistent, Checker::consistent),
        (Contract::HeuristicFromStart, Checker::heuristic_from_start),
        (Contract::DeadEnds, Checker::dead_ends),
        (Contract::Unsolvable, Checker::unsolvable),
        (Contract::Pruning, Checker::pruning),
        (Contract::Reversible, Checker::reversible),
        (Contract::Predecessors, Checker::predecessors),
        (Contract::Goals, Checker::goals),
        (Contract::Ranking, Checker::ranking),
        (Contract::Packing, Checker::packing),
        (Contract::Abstraction, Checker::abstraction),
        (Contract::Equality, Checker::equality),
        (Contract::OneWay, Checker::one_way),
        (Contract::Symmetry, Checker::symmetry),
        (Contract::Compact, Checker::compact),
        (Contract::InPlace, Checker::in_place),
        (Contract::Dominance, Checker::dominance),
    ]
}

/// What became of each contract.
fn test_all(
    checker: &Checker<'_, impl Space + ?Sized>,
    walked: Tested<Option<(Contract, NotPassed)>>,
    keeps_costs: bool,
) -> Vec<(Contract, Tested)> {
    let untrusted = NotPassed::Untested("the walk cannot be trusted");
    let mut obstacle = match &walked {
        Ok(None) => None,
        Ok(Some(_)) => Some(NotPassed::Untested("the puzzle panicked")),
        Err(stop) => Some(stop.clone()),
    };
    let mut results = Vec::new();
    for (contract, test) in tests() {
        // A puzzle that has refused a number may hide its moves from then on.
        if obstacle.is_none() && (checker.puzzle.fault)().is_some() {
            obstacle = Some(untrusted.clone());
        }
        let mut tested = obstacle.clone().map_or_else(|| test(checker), Err);
        match (&mut tested, contract) {
            (Err(NotPassed::Stopped(reason)), _) => obstacle = Some((*reason).into()),
            (Err(NotPassed::Broken(_)), Contract::Successors | Contract::Hashing) => {
                obstacle = Some(untrusted.clone());
            }
            (Err(NotPassed::Broken(blame)), _) if !keeps_costs => {
                let words = contract.fault_without_costs();
                blame.message = words.unwrap_or(&blame.message).to_owned();
            }
            _ => {}
        }
        results.push((contract, tested));
    }
    let refusal = (checker.puzzle.fault)().zip(checker.starts.first());
    let refusal = refusal.map(|((contract, why), &start)| (contract, blame(start, None, why)));
    if let Some((culprit, blamed)) = walked.ok().flatten().or(refusal)
        && let Some((_, tested)) = results.iter_mut().find(|it| it.0 == culprit)
    {
        *tested = Err(blamed);
    }
    results
}
