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

use std::collections::VecDeque;
use std::fmt;

use hashbrown::HashSet;

use super::explored::{Explored, Wanted, explore};
use super::space::{Space, space_of};
use crate::puzzle::{Cost, Puzzle, Transition, transitions};
use crate::run::{Budget, Error, Outcome, Report, Solution, StopReason, View};
use crate::search::{Search, Starts};
use crate::store::{LeasedVec, hash_of};
use paths::{Choice, OptimalPaths, ROOT, fingerprint};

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
    let mut solved = VecDeque::new();
    let reports = explore(search, puzzle, starts, Wanted::Optimal, &mut |mut it| {
        let paths = it.optimal_paths()?;
        Ok(it.one_solution().inspect(|_| solved.push_back(paths)))
    })?;
    let states = starts.to_vec(puzzle);
    let mut each = Vec::new();
    for mut report in reports {
        let starts = starts.of_search(each.len(), &states).to_vec();
        let mut search = search.clone();
        if let Some(time) = &mut search.limits.time {
            *time = time.saturating_sub(report.stats.elapsed);
        }
        let mut paths = None;
        // No engine runs when a start is a goal, but other starts and free moves may tie with it.
        if starts.iter().any(|start| puzzle.is_goal(start)) {
            let budget = search.budget_for(puzzle);
            let view = View::plain(puzzle);
            let space = space_of(&view, puzzle.compact(), &budget);
            let starts = space.push_all(starts.clone());
            let space = &space as &dyn Space;
            let ties = Explored::new(space, starts, &|_| 0, Wanted::Optimal, &budget);
            match ties.and_then(|mut it| it.optimal_paths()) {
                Ok(found) => paths = Some(found),
                Err(reason) => report.outcome = Outcome::Stopped(reason),
            }
            budget.ask_for_fault(puzzle)?;
        } else if report.solution().is_some() {
            paths = solved.pop_front();
        }
        each.push(OptimalSolutions {
            puzzle,
            search,
            starts,
            paths: paths.unwrap_or(OptimalPaths::NONE),
            report,
        });
    }
    Ok(each)
}

/// All the optimal solutions of a puzzle, in far less room than a list of them would take.
pub struct OptimalSolutions<'a, P: Puzzle> {
    puzzle: &'a P,
    /// Has what is left of the time limit.
    search: Search,
    starts: Vec<P::State>,
    paths: OptimalPaths,
    report: Report<P>,
}

/// Why a list of solutions, or of their states or moves, is not whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the list of solutions is cut short ({reason})")]
#[non_exhaustive]
pub struct Unlisted {
    /// The limit that was reached.
    pub reason: StopReason,
}

/// A move as it was really played, or a start.
struct Step<P: Puzzle> {
    played: Option<P::Move>,
    state: P::State,
    /// The cost of the whole path so far, and its number of moves.
    cost: Cost,
    depth: usize,
    choice: Choice,
}

type Visitor<'v, P> = dyn FnMut(&Step<P>, &[Step<P>]) -> Result<(), StopReason> + 'v;

impl<P: Puzzle> OptimalSolutions<'_, P> {
    /// The search that found them: one of the solutions or why there is none, and the work done.
    pub fn report(&self) -> &Report<P> {
        &self.report
    }

    /// How many there are, or `None` if the search stopped at a limit.
    pub fn count(&self) -> Option<Count> {
        let is_known = self.report.stop_reason().is_none();
        is_known.then(|| self.paths.count.clone())
    }

    /// Yields them one at a time, in the order in which the puzzle offers its starts and moves.
    /// The listing has what the search left of the time limit. If a limit ends it early, the last
    /// item says so.
    ///
    /// # Errors
    ///
    /// Fails if there are infinitely many.
    pub fn list(&self) -> Result<impl Iterator<Item = Result<Solution<P>, Unlisted>>, Error> {
        if self.paths.count.is_infinite() {
            return Err(Error::unsupported(
                "the optimal solutions cannot be listed: a cycle of moves that cost nothing lies \
                 on one, so there are infinitely many",
            ));
        }
        let budget = self.search.budget();
        let mut first_steps = Some(self.steps(None));
        let mut untried = Vec::new();
        let mut states = Vec::new();
        let mut moves = Vec::new();
        let mut next_solution = move || {
            untried.extend(first_steps.take().transpose()?.into_iter().flatten());
            while let Some(step) = untried.pop() {
                untried.extend(self.steps(Some(&step))?);
                states.truncate(step.depth);
                states.push(step.state);
                moves.truncate(step.depth.saturating_sub(1));
                moves.extend(step.played);
                if step.choice.is_goal {
                    budget.poll()?;
                    let solution = Solution::played(states.clone(), moves.clone(), step.cost);
                    return Ok(Some(solution));
                }
            }
            Ok(None)
        };
        let mut has_stopped = false;
        Ok(std::iter::from_fn(move || {
            let next = (!has_stopped).then(&mut next_solution)?;
            has_stopped = next.is_err();
            next.map_err(|reason| Unlisted { reason }).transpose()
        }))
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
        let walked = self.walk(&budget, &mut |at, _| states.push(at.state.clone()));
        walked.map_err(|reason| Unlisted { reason })?;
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
        let walked = self.walk(&budget, &mut |at, steps| {
            for step in steps.iter().rev() {
                if let Some(played) = &step.played {
                    moves.push((at.state.clone(), played.clone(), step.state.clone()))?;
                }
            }
            Ok(())
        });
        walked.map_err(|reason| Unlisted { reason })?;
        Ok(moves.into_vec())
    }

    /// Shows `visit` one step into each state on an optimal solution, and all the steps out of it.
    fn walk(&self, budget: &Budget, visit: &mut Visitor<'_, P>) -> Result<(), StopReason> {
        let mut visited = HashSet::new();
        let mut unvisited = self.steps(None)?;
        while let Some(at) = unvisited.pop() {
            if visited.insert(at.choice.to) {
                budget.poll()?;
                let steps = self.steps(Some(&at))?;
                visit(&at, &steps)?;
                unvisited.extend(steps);
            }
        }
        Ok(())
    }

    /// The steps by which optimal solutions go on from `last`, or else begin, last first.
    fn steps(&self, last: Option<&Step<P>>) -> Result<Vec<Step<P>>, StopReason> {
        self.report.stop_reason().map_or(Ok(()), Err)?;
        let mut offered = Vec::new();
        let mut fingerprints = Vec::new();
        let mut offer = |played, state, cost| {
            fingerprints.push(Some(fingerprint(hash_of(&state), cost)));
            offered.push(Some((played, state, cost)));
        };
        if let Some(last) = last {
            for Transition { played, next, cost } in transitions(self.puzzle, &last.state) {
                offer(Some(played), next, cost);
            }
        } else {
            self.starts.iter().for_each(|it| offer(None, it.clone(), 0));
        }
        let mut steps = Vec::new();
        let node = last.map_or(ROOT, |last| last.choice.to);
        for &choice in self.paths.choices_from(node).iter().rev() {
            let place = choice.take_from(&mut fingerprints);
            let step = place.and_then(|place| offered[place].take());
            // Only a puzzle that offers other moves the second time can lose one.
            let (played, state, cost) = step.ok_or(StopReason::Incomplete)?;
            steps.push(Step {
                played,
                state,
                cost: last.map_or(0, |last| last.cost + cost),
                depth: last.map_or(0, |last| last.depth + 1),
                choice,
            });
        }
        Ok(steps)
    }
}

impl<P: Puzzle> fmt::Debug for OptimalSolutions<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OptimalSolutions")
            .field("count", &self.count())
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
