//! The next-best solutions: every solution that visits no state twice, cheapest first.
//!
//! They are found in batches, each by a search of its own. Each search does a few times the work of
//! the one before, so little of the whole is repeated, and between two of them no state is held.

mod yen;

use std::collections::VecDeque;
use std::fmt;

use hashbrown::HashSet;

use super::explored::{Cheapest, Wanted, explore};
use super::space::Space;
use crate::puzzle::{Puzzle, transitions};
use crate::run::{Budget, Error, Halt, Solution, Stage, Stats, StopReason};
use crate::search::{Search, Starts};
use yen::{Route, Yen};

/// A batch may make the list this many times as long.
const GROWTH: usize = 16;

/// After the time is up or the search is cancelled, this many of those in hand are still given.
const GIVEN_LATE: usize = 1000;

impl Search {
    /// The solutions that visit no state twice, cheapest first, as Yen's algorithm finds them.
    ///
    /// The work is done as they are asked for, so the space may be infinite. A solution ends at the
    /// first goal that it reaches, and two moves between the same states make two solutions. The
    /// limits are for the whole list, and the time runs from this call. If a limit or an error ends
    /// the list early, the last item says so.
    ///
    /// ```
    /// use puzzle_search::{Problem, Search};
    ///
    /// // Get from 1 to 10, where adding one costs 1 and doubling costs 2.
    /// let numbers = Problem::weighted(1, |&n| [(n + 1, 1), (n * 2, 2)], |&n| n == 10u64);
    /// let mut costs = Vec::new();
    /// for solution in Search::new().cheapest_solutions(&numbers).take(3) {
    ///     costs.push(solution?.cost());
    /// }
    /// assert_eq!(costs, [6, 6, 7]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cheapest_solutions<'a, P: Puzzle>(&self, puzzle: &'a P) -> CheapestSolutions<'a, P> {
        CheapestSolutions::new(self, puzzle, Vec::from_iter(puzzle.starts()))
    }
}

/// The iterator of [`Search::cheapest_solutions`].
#[must_use]
pub struct CheapestSolutions<'a, P: Puzzle> {
    puzzle: &'a P,
    /// Has what is left of the node limit.
    search: Search,
    clock: Budget,
    /// The starts that are goals, and not yet given, last first.
    solved_starts: Vec<P::State>,
    /// The others, which a [`Route`] names by their place here.
    starts: Vec<P::State>,
    found: Found,
}

#[derive(Default)]
struct Found {
    /// Each search finds the earlier ones again, and perhaps ties in another order.
    known: HashSet<Route>,
    /// Those that have not been given yet.
    fresh: VecDeque<Route>,
    /// Whether there will be no further search.
    is_over: bool,
    /// What ends the list once the fresh routes are given.
    halt: Option<Halt>,
}

impl<'a, P: Puzzle> CheapestSolutions<'a, P> {
    pub(crate) fn new(search: &Search, puzzle: &'a P, mut starts: Vec<P::State>) -> Self {
        let mut seen = HashSet::new();
        starts.retain(|start| seen.insert(start.clone()));
        let mut solved_starts = Vec::from_iter(starts.extract_if(.., |it| puzzle.is_goal(it)));
        solved_starts.reverse();
        Self {
            puzzle,
            search: search.clone(),
            clock: search.budget(),
            solved_starts,
            starts,
            found: Found::default(),
        }
    }

    /// Finds the first `count` solutions in one batch, and returns the work that it took.
    #[cfg(feature = "cli")]
    pub(crate) fn find_first(&mut self, count: usize) -> Result<(Stats, Vec<Stage>), Error> {
        match count.saturating_sub(self.solved_starts.len()) {
            0 => Ok(Default::default()),
            routes => self.find(routes, routes),
        }
    }

    /// Searches for a batch of routes, and returns the work that it took.
    fn find(&mut self, least: usize, most: usize) -> Result<(Stats, Vec<Stage>), Error> {
        let starts = Starts {
            others: Some(&self.starts),
            separately: false,
        };
        self.search.limits.time = self.clock.time_left();
        let reports = explore(&self.search, self.puzzle, &starts, Wanted::All, &mut |it| {
            self.found.add(Yen::new(it)?, least, most)
        });
        let report = reports?.remove(0);
        if let Some(nodes) = &mut self.search.limits.nodes {
            *nodes = nodes.saturating_sub(report.stats.expanded);
        }
        self.found.halt = report.stop_reason().map(Halt::from);
        self.found.is_over |= report.solution().is_none();
        Ok((report.stats, report.stages))
    }

    fn advance(&mut self) -> Result<Option<Solution<P>>, Halt> {
        if let Some(start) = self.solved_starts.pop() {
            return Ok(Some(Solution::played(vec![start], Vec::new(), 0)));
        }
        if self.found.fresh.is_empty() && !self.found.is_over {
            let known = self.found.known.len();
            self.find(known + 1, known * GROWTH)?;
        }
        if self.found.fresh.len() > GIVEN_LATE
            && let Err(reason) = self.clock.poll()
        {
            self.found.end_after(GIVEN_LATE, Some(reason.into()));
        }
        match self.found.fresh.pop_front() {
            Some(route) => Ok(Some(self.play(&route).ok_or_else(changing_moves)?)),
            None => self.found.halt.take().map_or(Ok(None), Err),
        }
    }

    fn play(&self, route: &Route) -> Option<Solution<P>> {
        let mut states = vec![self.starts[route.start].clone()];
        let mut moves = Vec::new();
        let mut cost = 0;
        for &place in &route.places {
            let offered = transitions(self.puzzle, states.last()?);
            let step = offered.into_iter().nth(place as usize)?;
            states.push(step.next);
            moves.push(step.played);
            cost += step.cost;
        }
        let is_solved = self.puzzle.is_goal(states.last()?);
        is_solved.then(|| Solution::played(states, moves, cost))
    }
}

fn changing_moves() -> Error {
    Error::broken_contract("a state has other moves the second time; `check` shows which")
}

impl<P: Puzzle> Iterator for CheapestSolutions<'_, P> {
    type Item = Result<Solution<P>, Halt>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self
            .advance()
            .inspect_err(|_| self.found.end_after(0, None));
        next.transpose()
    }
}

impl<P: Puzzle> fmt::Debug for CheapestSolutions<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CheapestSolutions").finish_non_exhaustive()
    }
}

impl Found {
    fn end_after(&mut self, routes: usize, halt: Option<Halt>) {
        self.fresh.truncate(routes);
        self.is_over = true;
        self.halt = halt;
    }

    /// Adds routes until at least `least` are known, and on to `most` while that is cheap.
    fn add(
        &mut self,
        mut yen: Yen<'_, impl Space + ?Sized>,
        least: usize,
        most: usize,
    ) -> Cheapest {
        let budget = yen.budget;
        let mut lease = budget.lease();
        let mut cheapest = None;
        let mut list_up_to = |count| {
            while self.known.len() < count && !self.is_over {
                let Some(solution) = yen.next_solution()? else {
                    self.is_over = true;
                    break;
                };
                cheapest.get_or_insert_with(|| yen.states(solution));
                let route = yen.route(solution);
                let route = route.ok_or_else(|| budget.fail(changing_moves()))?;
                // It is kept twice, in a table and a queue that may each be half empty.
                let bytes = 4 * size_of::<Route>() + 2 * size_of_val(&*route.places);
                lease.resize(lease.bytes() + bytes as u64)?;
                if self.known.insert(route.clone()) {
                    self.fresh.push_back(route);
                }
            }
            Ok::<(), StopReason>(())
        };
        list_up_to(least)?;
        // Nobody has asked for these yet. If a real limit stops them, the next search will say so.
        budget.trial(budget.expanded(), || list_up_to(most)).ok();
        Ok(cheapest)
    }
}
