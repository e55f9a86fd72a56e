//! Counting and listing the optimal solutions, and finding the states and moves on them.
//!
//! A solution is a start and a sequence of moves from it that ends on a goal, so two different
//! moves between the same states make two solutions. One search finds every cheapest way into
//! each state that the heuristic cannot rule out. The ways that lead on to a goal form a small
//! graph, whose paths are counted without being walked.
//!
//! ```
//! use puzzle_search::analysis::count::{Count, optimal_solutions};
//! use puzzle_search::{Problem, Search};
//!
//! // Walk three blocks east and two north.
//! let walk = Problem::new((0, 0), |&(x, y)| [(x + 1, y), (x, y + 1)], |&at| at == (3, 2));
//! let optimal = optimal_solutions(&Search::new(), &walk)?;
//! assert_eq!(optimal.count(), Some(Count::from(10)));
//! assert_eq!(optimal.states()?.len(), 12);
//!
//! for solution in optimal.list()?.take(3) {
//!     assert_eq!(solution?.cost(), 5);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod paths;
mod search;

use std::fmt;

use hashbrown::HashSet;

use crate::puzzle::{Cost, Puzzle, transitions};
use crate::run::{Budget, Error, Guidance, Outcome, Report, Run, Solution, StopReason};
use crate::run::{SymmetryChoice, View};
use crate::search::{Search, Starts};
use crate::store::{Id, LeasedVec, hash_of};
use paths::{OptimalPaths, ROOT, fingerprint};
use search::{CountingEngine, find_paths};

pub use paths::Count;

/// Finds every optimal solution from any of the puzzle's starts, within the limits of `search`
/// and guided by its heuristic.
///
/// # Errors
///
/// As for [`Search::solve`].
pub fn optimal_solutions<'a, P: Puzzle>(
    search: &Search,
    puzzle: &'a P,
) -> Result<OptimalSolutions<'a, P>, Error> {
    Ok(optimal_solutions_from(search, puzzle, &Starts::own(false))?.remove(0))
}

/// Finds the optimal solutions from each start in turn, as [`Search::solve_each`] does.
///
/// # Errors
///
/// As for [`Search::solve`].
pub fn optimal_solutions_each<'a, P: Puzzle>(
    search: &Search,
    puzzle: &'a P,
) -> Result<Vec<OptimalSolutions<'a, P>>, Error> {
    optimal_solutions_from(search, puzzle, &Starts::own(true))
}

/// The optimal solutions from all the starts together, or from each.
pub(crate) fn optimal_solutions_from<'a, P: Puzzle>(
    search: &Search,
    puzzle: &'a P,
    starts: &Starts<'_, P>,
) -> Result<Vec<OptimalSolutions<'a, P>>, Error> {
    // Solutions that mirror each other are all counted.
    let search = search.clone().symmetry(SymmetryChoice::Off);
    let engine = CountingEngine::default();
    let states = starts.to_vec(puzzle);
    let mut each = Vec::new();
    for report in search.solve_from(puzzle, starts, &engine)? {
        let from = starts.of_search(each.len(), &states);
        each.push(OptimalSolutions::new(
            &search,
            puzzle,
            from.to_vec(),
            report,
            &engine,
        )?);
    }
    Ok(each)
}

/// All the optimal solutions of a puzzle, in far less room than a list of them would take.
pub struct OptimalSolutions<'a, P: Puzzle> {
    puzzle: &'a P,
    /// Has what is left of the time limit.
    search: Search,
    starts: Vec<P::State>,
    /// `None` unless the puzzle was solved.
    paths: Option<OptimalPaths>,
    report: Report<P>,
}

impl<'a, P: Puzzle> OptimalSolutions<'a, P> {
    fn new(
        search: &Search,
        puzzle: &'a P,
        starts: Vec<P::State>,
        mut report: Report<P>,
        engine: &CountingEngine,
    ) -> Result<Self, Error> {
        let mut search = search.clone();
        if let Some(time) = &mut search.limits.time {
            *time = time.saturating_sub(report.stats.elapsed);
        }
        // No engine runs when a start is a goal, but other starts and free moves may tie with it.
        let paths = if starts.iter().any(|start| puzzle.is_goal(start)) {
            let budget = search.budget_for(puzzle);
            // An engine is handed a view, so the search is compiled for one already.
            let view = View {
                puzzle,
                symmetry: None,
                counts_moves: false,
                keeps_starts: false,
            };
            let found = find_paths(&Run::new(&view, &starts, Guidance::None, &budget));
            budget.ask_for_fault(puzzle)?;
            match found {
                Ok(found) => found.map(|(_, paths)| paths),
                Err(reason) => {
                    report.outcome = Outcome::Stopped(reason);
                    None
                }
            }
        } else {
            report.solution().and_then(|_| engine.next_paths())
        };
        Ok(Self {
            puzzle,
            search,
            starts,
            paths,
            report,
        })
    }

    /// The search that found them: one of the solutions or why there is none, and the work done.
    pub fn report(&self) -> &Report<P> {
        &self.report
    }

    /// How many there are, or `None` if the search stopped at a limit.
    pub fn count(&self) -> Option<Count> {
        match (&self.report.outcome, &self.paths) {
            (Outcome::Stopped(_), _) => None,
            (_, Some(paths)) => Some(paths.count.clone()),
            (_, None) => Some(Count::from(0)),
        }
    }

    /// Yields them one at a time, in the order in which the puzzle offers its starts and moves.
    /// The listing has what the search left of the time limit.
    ///
    /// # Errors
    ///
    /// Fails if there are infinitely many.
    pub fn list(&self) -> Result<Listing<'_, P>, Error> {
        if self.count().is_some_and(|count| count.is_infinite()) {
            return Err(Error::unsupported(
                "the optimal solutions cannot be listed: a cycle of moves that cost nothing lies \
                 on one, so there are infinitely many",
            ));
        }
        Ok(Listing {
            solutions: self,
            budget: self.search.budget(),
            untried: vec![Vec::new()],
            has_begun: false,
            states: Vec::new(),
            moves: Vec::new(),
        })
    }

    /// Each state that lies on some optimal solution, once. The time that this takes does not depend
    /// on how many solutions there are.
    ///
    /// # Errors
    ///
    /// Fails if the search stopped at a limit, or this reaches one.
    pub fn states(&self) -> Result<Vec<P::State>, Unlisted> {
        let budget = self.search.budget_for(self.puzzle);
        let mut states = LeasedVec::new(&budget);
        self.walk(&budget, &mut |at, _| states.push(at.state.clone()))?;
        Ok(states.into_vec())
    }

    /// Each move that lies on some optimal solution, once, between the states before and after it.
    ///
    /// # Errors
    ///
    /// As for [`states`](Self::states).
    #[allow(clippy::type_complexity, reason = "a name would say less")]
    pub fn moves(&self) -> Result<Vec<(P::State, P::Move, P::State)>, Unlisted> {
        let budget = self.search.budget_for(self.puzzle);
        let mut moves = LeasedVec::new(&budget);
        self.walk(&budget, &mut |at, steps| {
            for step in steps.iter().rev() {
                if let Some(played) = &step.played {
                    moves.push((at.state.clone(), played.clone(), step.state.clone()))?;
                }
            }
            Ok(())
        })?;
        Ok(moves.into_vec())
    }

    /// Shows `visit` one step into each state on an optimal solution, and all the steps out of it.
    fn walk(&self, budget: &Budget, visit: &mut Visitor<'_, P>) -> Result<(), Unlisted> {
        let mut walk = || {
            self.report.stop_reason().map_or(Ok(()), Err)?;
            let Some(paths) = &self.paths else {
                return Ok(());
            };
            let mut visited = HashSet::new();
            let mut unvisited = self.steps(paths, None)?;
            while let Some(at) = unvisited.pop() {
                if visited.insert(at.node) {
                    budget.poll()?;
                    let steps = self.steps(paths, Some(&at))?;
                    visit(&at, &steps)?;
                    unvisited.extend(steps);
                }
            }
            Ok(())
        };
        walk().map_err(|reason| Unlisted { reason })
    }

    /// The steps by which optimal solutions go on from `last`, or else begin, last first.
    fn steps(
        &self,
        paths: &OptimalPaths,
        last: Option<&Step<P>>,
    ) -> Result<Vec<Step<P>>, StopReason> {
        let mut offered = Vec::new();
        let mut fingerprints = Vec::new();
        let mut offer = |played, state, cost| {
            fingerprints.push(Some(fingerprint(hash_of(&state), cost)));
            offered.push(Some((played, state, cost)));
        };
        if let Some(Step { state, cost, .. }) = last {
            for step in transitions(self.puzzle, state) {
                offer(Some(step.played), step.next, cost + step.cost);
            }
        } else {
            for start in &self.starts {
                offer(None, start.clone(), 0);
            }
        }
        let mut steps = Vec::new();
        let choices = paths.choices_from(last.map_or(ROOT, |last| last.node));
        for choice in choices.iter().rev() {
            let place = choice.take_from(&mut fingerprints);
            let step = place.and_then(|place| offered[place].take());
            // Only a puzzle that offers other moves the second time can lose one.
            let (played, state, cost) = step.ok_or(StopReason::Incomplete)?;
            steps.push(Step {
                played,
                state,
                cost,
                node: choice.to,
            });
        }
        Ok(steps)
    }
}

type Visitor<'v, P> = dyn FnMut(&Step<P>, &[Step<P>]) -> Result<(), StopReason> + 'v;

impl<P: Puzzle> fmt::Debug for OptimalSolutions<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OptimalSolutions")
            .field("count", &self.count())
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}

/// The optimal solutions, one at a time. If a limit ends the list early, the last item says so.
pub struct Listing<'a, P: Puzzle> {
    solutions: &'a OptimalSolutions<'a, P>,
    budget: Budget,
    /// For the root and each of `states`, the steps not yet taken, last first.
    untried: Vec<Vec<Step<P>>>,
    has_begun: bool,
    states: Vec<P::State>,
    moves: Vec<P::Move>,
}

/// A move as it was really played, or a start.
struct Step<P: Puzzle> {
    played: Option<P::Move>,
    state: P::State,
    /// Of the whole path so far.
    cost: Cost,
    node: Id,
}

/// Why a list of solutions, or of their states or moves, is not whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unlisted {
    /// The limit that was reached.
    pub reason: StopReason,
}

impl fmt::Display for Unlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the list of solutions is cut short ({})", self.reason)
    }
}

impl std::error::Error for Unlisted {}

impl<P: Puzzle> Listing<'_, P> {
    /// Walks on, depth first, to the next goal.
    fn advance(&mut self) -> Result<Option<Solution<P>>, StopReason> {
        self.solutions.report.stop_reason().map_or(Ok(()), Err)?;
        let Some(paths) = &self.solutions.paths else {
            return Ok(None);
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            self.untried[0] = self.solutions.steps(paths, None)?;
        }
        while let Some(steps) = self.untried.last_mut() {
            let Some(step) = steps.pop() else {
                self.untried.pop();
                self.states.pop();
                self.moves.pop();
                continue;
            };
            self.untried.push(self.solutions.steps(paths, Some(&step))?);
            self.moves.extend(step.played);
            self.states.push(step.state);
            if paths.is_goal(step.node) {
                self.budget.poll()?;
                let (states, moves) = (self.states.clone(), self.moves.clone());
                return Ok(Some(Solution::played(states, moves, step.cost)));
            }
        }
        Ok(None)
    }
}

impl<P: Puzzle> Iterator for Listing<'_, P> {
    type Item = Result<Solution<P>, Unlisted>;

    fn next(&mut self) -> Option<Self::Item> {
        self.untried.first()?;
        let next = self.advance().map_err(|reason| {
            self.untried.clear();
            Unlisted { reason }
        });
        next.transpose()
    }
}

impl<P: Puzzle> fmt::Debug for Listing<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listing").finish_non_exhaustive()
    }
}
