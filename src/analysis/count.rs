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

use std::collections::VecDeque;
use std::fmt;
use std::iter::Sum;

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::explored::{Cheapest, Explored, Wanted, explore};
use super::graph::{Edge, POLL_EVERY};
use super::space::Space;
use crate::puzzle::{Cost, Puzzle, Transition, transitions};
use crate::run::{Error, Report, Solution, StopReason};
use crate::search::{Search, Starts};
use crate::store::{Id, LeasedVec, hash_of};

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
    let reports = explore(search, puzzle, starts, Wanted::Optimal, &mut |it| {
        it.add_optimal_paths(&mut solved)
    })?;
    let states = starts.to_vec(puzzle);
    let mut each = Vec::new();
    for report in reports {
        let paths = report.solution().and_then(|_| solved.pop_front());
        let mut search = search.clone();
        let time = &mut search.limits.time;
        *time = time.map(|limit| limit.saturating_sub(report.stats.elapsed));
        each.push(OptimalSolutions {
            puzzle,
            search,
            starts: starts.of_search(each.len(), &states).to_vec(),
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
    node: Id,
}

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
        let mut untried = self.steps(None);
        let mut states = Vec::new();
        let mut moves = Vec::new();
        let mut next_solution = move || {
            let untried = untried.as_mut().map_err(|reason| *reason)?;
            while let Some(step) = untried.pop() {
                untried.extend(self.steps(Some(&step))?);
                states.truncate(step.depth);
                moves.truncate(step.depth.saturating_sub(1));
                moves.extend(step.played);
                if self.puzzle.is_goal(states.push_mut(step.state)) {
                    budget.poll()?;
                    let solution = Solution::played(states.clone(), moves.clone(), step.cost);
                    return Ok(Some(solution));
                } else if self.paths.choices_from(step.node).is_empty() {
                    // Siblings that hash alike were mistaken for each other.
                    return Err(StopReason::Incomplete);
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
        self.gather(|at, _| vec![at.state.clone()])
    }

    /// Each move that lies on some optimal solution, once, between the states before and after it.
    ///
    /// # Errors
    ///
    /// As for [`states`](Self::states).
    #[allow(clippy::type_complexity, reason = "a name would say less")]
    pub fn moves(&self) -> Result<Vec<(P::State, P::Move, P::State)>, Unlisted> {
        self.gather(|at, steps| {
            let from = || at.state.clone();
            let whole = |it: &Step<P>| Some((from(), it.played.clone()?, it.state.clone()));
            steps.iter().rev().filter_map(whole).collect()
        })
    }

    /// The `items` of each state on an optimal solution, given a step into it and all those out.
    fn gather<T>(&self, items: fn(&Step<P>, &[Step<P>]) -> Vec<T>) -> Result<Vec<T>, Unlisted> {
        let budget = self.search.budget_for(self.puzzle);
        let mut gathered = LeasedVec::new(&budget);
        let mut visited = HashSet::new();
        let walked = self.steps(None).and_then(|mut unvisited| {
            while let Some(at) = unvisited.pop() {
                if visited.insert(at.node) {
                    budget.poll()?;
                    let steps = self.steps(Some(&at))?;
                    for item in items(&at, &steps) {
                        gathered.push(item)?;
                    }
                    unvisited.extend(steps);
                }
            }
            Ok(gathered.into_vec())
        });
        walked.map_err(|reason| Unlisted { reason })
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
        let node = last.map_or(ROOT, |last| last.node);
        for choice in self.paths.choices_from(node).iter().rev() {
            let place = choice.take_from(&mut fingerprints);
            let step = place.and_then(|place| offered[place].take());
            // Only a puzzle that offers other moves the second time can lose one.
            let (played, state, cost) = step.ok_or(StopReason::Incomplete)?;
            steps.push(Step {
                played,
                state,
                cost: last.map_or(0, |last| last.cost + cost),
                depth: last.map_or(0, |last| last.depth + 1),
                node: choice.to,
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

/// A whole number of any size, or infinity. It displays in decimal, or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count(Option<BigUint>);

impl Count {
    /// Whether a cycle of moves that cost nothing makes the solutions endless.
    pub fn is_infinite(&self) -> bool {
        self.0.is_none()
    }

    /// The number, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.0.as_ref()?.try_into().ok()
    }
}

impl From<u128> for Count {
    fn from(number: u128) -> Self {
        Self(Some(number.into()))
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        Self(counts.map(|count| count.0).sum())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(number) => number.fmt(f),
            None => f.pad("infinite"),
        }
    }
}

/// Stands before the starts, which are its choices.
const ROOT: Id = Id::MAX;

/// A move or a start on an optimal solution, described so that it can be found without its state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    from: Id,
    place: u32,
    to: Id,
    fingerprint: u64,
}

/// Tells a state of this hash, reached by a move of this cost, from its siblings.
fn fingerprint(hash: u64, cost: Cost) -> u64 {
    hash.wrapping_add(cost)
}

impl Choice {
    /// Finds this choice among the fingerprints of the moves on offer, and strikes it out.
    ///
    /// The search may have expanded an equal state that offers its moves in another order.
    fn take_from(&self, offered: &mut [Option<u64>]) -> Option<usize> {
        let mut places = [self.place as usize].into_iter().chain(0..offered.len());
        let place = places.find(|&place| offered.get(place) == Some(&Some(self.fingerprint)))?;
        offered[place] = None;
        Some(place)
    }
}

/// Every path of choices from the root to a goal is an optimal solution, and every choice is on one.
struct OptimalPaths {
    /// Sorted.
    choices: Vec<Choice>,
    count: Count,
}

impl OptimalPaths {
    /// Those of a puzzle with no solution.
    const NONE: Self = Self {
        choices: Vec::new(),
        count: Count(Some(BigUint::ZERO)),
    };

    fn choices_from(&self, node: Id) -> &[Choice] {
        let rest = &self.choices[self.choices.partition_point(|it| it.from < node)..];
        &rest[..rest.partition_point(|it| it.from == node)]
    }
}

impl<S: Space + ?Sized> Explored<'_, S> {
    /// Explores until no tie is left. Adds to `solved` if, and only if, it gives a solution.
    fn add_optimal_paths(mut self, solved: &mut VecDeque<OptimalPaths>) -> Cheapest {
        let mut meter = self.budget.meter();
        while self.expand_next(self.cheapest, &mut meter)?.is_some() {}
        let Some(goal) = self.optimal_goals().next() else {
            return Ok(None);
        };
        if self.cheapest > self.dearest {
            return Err(StopReason::Depth);
        }
        solved.push_back(self.optimal_paths()?);
        Ok(self.tree.way_to(&self.graph, goal).map(|way| way.states))
    }

    /// The cheapest ways that lead on to a goal.
    fn optimal_paths(&self) -> Result<OptimalPaths, StopReason> {
        let choice = |from, place, to, cost| Choice {
            from,
            place,
            to,
            fingerprint: fingerprint(self.space.hash(to), cost),
        };
        let mut choices = LeasedVec::new(self.budget);
        let mut exits = LeasedVec::new(self.budget);
        exits.resize(self.graph.len(), 0)?;
        let mut unvisited = Vec::from_iter(self.optimal_goals());
        while let Some(to) = unvisited.pop() {
            for (Edge { from, cost, .. }, place) in self.ways_into(to) {
                choices.push(choice(from, place, to, cost))?;
                if choices.len().is_multiple_of(POLL_EVERY) {
                    self.budget.poll()?;
                }
                exits[from as usize] += 1;
                if exits[from as usize] == 1 && !self.is_optimal_goal(from) {
                    unvisited.push(from);
                }
            }
        }
        for (start, &(place, _)) in (0..).zip(&self.starts) {
            if exits[start as usize] > 0 || self.is_optimal_goal(start) {
                choices.push(choice(ROOT, place as u32, start, 0))?;
            }
        }
        choices.sort_unstable();
        Ok(OptimalPaths {
            count: self.count_paths(&mut exits)?,
            choices: choices.into_vec(),
        })
    }

    fn is_optimal_goal(&self, node: Id) -> bool {
        self.is_goal(node) && self.cost(node) == self.cheapest
    }

    fn optimal_goals(&self) -> impl Iterator<Item = Id> {
        let goals = self.goals.iter().copied();
        goals.filter(|&goal| self.is_optimal_goal(goal))
    }

    /// The edges into `node` that no cheaper way has overtaken, each with its place.
    fn ways_into(&self, node: Id) -> impl Iterator<Item = (Edge, u32)> {
        let graph = &self.graph;
        let is_current = |edge: &usize| graph.outgoing(graph.edges[*edge].from).contains(edge);
        let edges = graph.incoming(node).filter(is_current);
        let edges = edges.map(|edge| (graph.edges[edge], self.places[edge]));
        edges.filter(move |(edge, _)| self.cost(edge.from) + edge.cost <= self.cost(node))
    }

    /// The paths from the starts to the goals. `exits` says how many choices each node has.
    ///
    /// A node hands its number of paths back to the nodes before it, once all its exits are
    /// counted. Only a cycle can keep nodes waiting for each other.
    fn count_paths(&self, exits: &mut [u32]) -> Result<Count, StopReason> {
        // The numbers can be long, so only those still being added up are kept.
        let mut partial = HashMap::<Id, BigUint>::new();
        let mut total = BigUint::ZERO;
        let mut ready = Vec::from_iter(self.optimal_goals().filter(|&it| exits[it as usize] == 0));
        for step in 1.. {
            let Some(node) = ready.pop() else { break };
            let ending_here = u32::from(self.is_optimal_goal(node));
            let paths = partial.remove(&node).unwrap_or_default() + ending_here;
            for (Edge { from, .. }, _) in self.ways_into(node) {
                *partial.entry(from).or_default() += &paths;
                exits[from as usize] -= 1;
                if exits[from as usize] == 0 {
                    ready.push(from);
                }
            }
            if (node as usize) < self.starts.len() {
                total += paths;
            }
            if step % POLL_EVERY == 0 {
                self.budget.poll()?;
            }
        }
        let has_cycle = exits.iter().any(|&waiting| waiting > 0);
        Ok(Count((!has_cycle).then_some(total)))
    }
}
