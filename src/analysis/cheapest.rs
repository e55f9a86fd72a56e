//! The next-best solutions: every solution that visits no state twice, cheapest first.
//!
//! They are found in batches, each by a search of its own. Each search does a few times the work of
//! the one before, so little of the whole is repeated, and between two of them no state is held.

use std::collections::VecDeque;
use std::fmt;
use std::iter::successors;
use std::ops::Range;

use hashbrown::HashSet;

use super::explored::{Cheapest, Explored, Wanted, explore};
use super::graph::{Dijkstra, Direction, POLL_EVERY};
use super::space::{Space, Step};
use crate::puzzle::{Cost, Puzzle, transitions};
use crate::run::{Budget, Error, Halt, Solution, Stage, Stats, StopReason};
use crate::search::{Search, Starts};
use crate::store::{BucketQueue, Id, LeasedVec, path_from_root};

/// The most expansions in the first round of a graph's growth.
const FIRST_ROUND: usize = 1024;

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
    /// A [`Route`] names one by its place here.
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
    pub(crate) fn new(search: &Search, puzzle: &'a P, starts: Vec<P::State>) -> Self {
        Self {
            puzzle,
            search: search.clone(),
            clock: search.budget(),
            starts,
            found: Found::default(),
        }
    }

    /// Searches for at least the first `count` solutions, and returns the work that it took.
    pub(crate) fn find_first(&mut self, count: usize) -> Result<(Stats, Vec<Stage>), Error> {
        let starts = Starts {
            others: Some(&self.starts),
            separately: false,
        };
        let most = self.found.known.len() * GROWTH;
        self.search.limits.time = self.clock.time_left();
        let reports = explore(&self.search, self.puzzle, &starts, Wanted::All, &mut |it| {
            self.found.add(Yen::new(it)?, count..most)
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
        if self.found.fresh.is_empty() && !self.found.is_over {
            self.find_first(self.found.known.len() + 1)?;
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
        let next = self.advance().transpose()?;
        Some(next.inspect_err(|_| self.found.end_after(0, None)))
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

    /// Adds routes until their number reaches the `batch`, and on to its end while that is cheap.
    fn add(&mut self, mut yen: Yen<'_, impl Space + ?Sized>, batch: Range<usize>) -> Cheapest {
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
        list_up_to(batch.start)?;
        // Nobody has asked for these yet. If a real limit stops them, the next search will say so.
        let _ = budget.trial(budget.expanded(), || list_up_to(batch.end));
        Ok(cheapest)
    }
}

/// A solution without its states: the place of its start, and of each move among those on offer.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Route {
    start: usize,
    places: Vec<u32>,
}

/// A path from a start, with which a listed solution begins. The first few are the starts alone.
#[derive(Clone, Copy, Default)]
struct Prefix {
    /// The state that it ends in.
    node: Id,
    cost: Cost,
    /// The prefix that is one move shorter, and the edge of that move.
    parent: Option<(Id, u32)>,
    /// Those that are one move longer form a linked list.
    newest_child: Option<Id>,
    older_sibling: Option<Id>,
}

/// Yen's algorithm, on a graph that grows only as far as it must.
///
/// The solutions that have been listed form a tree of their prefixes. Any other solution follows
/// that tree for a while and then leaves it, so the next is the cheapest way to leave it anywhere.
/// A prefix waits under a lower bound, and is searched from only when that bound is the least.
struct Yen<'a, S: ?Sized> {
    budget: &'a Budget,
    explored: Explored<'a, S>,
    expanded: usize,
    /// The starts that are goals and are not listed yet, last first.
    solved_starts: Vec<Id>,
    /// Within the graph, which makes them a close guide for leaving a prefix.
    to_goal: Dijkstra<'a>,
    prefixes: LeasedVec<'a, Prefix>,
    /// Each prefix, under a lower bound on the solutions in the graph that leave the tree there.
    waiting: BucketQueue<'a, Cost>,
    /// The search from a prefix.
    detour: Dijkstra<'a>,
}

impl<'a, S: Space + ?Sized> Yen<'a, S> {
    fn new(explored: Explored<'a, S>) -> Result<Self, StopReason> {
        let budget = explored.budget;
        let mut prefixes = LeasedVec::new(budget);
        for node in explored.graph.nodes() {
            prefixes.push(Prefix {
                node,
                ..Prefix::default()
            })?;
        }
        Ok(Self {
            solved_starts: explored.goals.iter().copied().rev().collect(),
            explored,
            expanded: 0,
            to_goal: Dijkstra::new(budget),
            prefixes,
            waiting: BucketQueue::new(budget),
            detour: Dijkstra::new(budget),
            budget,
        })
    }

    /// The next solution, as the prefix that is the whole of it.
    fn next_solution(&mut self) -> Result<Option<Id>, StopReason> {
        while self.solved_starts.is_empty() {
            self.budget.poll()?;
            let within = self.waiting.least_key().unwrap_or(Cost::MAX);
            let beyond = self.explored.tree.least_priority().unwrap_or(Cost::MAX);
            if within.min(beyond) == Cost::MAX {
                return Ok(None);
            } else if within.min(beyond) > self.explored.dearest {
                return Err(StopReason::Depth);
            } else if beyond < within {
                self.grow(within)?;
            } else if let Some((bound, prefix)) = self.waiting.pop()
                && let Some((cost, edges)) = self.leave(prefix)?
            {
                if cost == bound {
                    return self.list(prefix, &edges).map(Some);
                }
                self.waiting.push(cost, prefix)?;
            }
        }
        Ok(self.solved_starts.pop())
    }

    /// Expands states until no solution that the graph lacks costs less than `wanted`, or than a
    /// new solution does.
    ///
    /// A larger graph may hold cheaper ways from any prefix, so all then wait anew. To repay that, a
    /// round adds at least an eighth once there are solutions. It at most doubles the graph, since
    /// new solutions may also appear unnoticed.
    fn grow(&mut self, mut wanted: Cost) -> Result<(), StopReason> {
        let least = match self.explored.goals.is_empty() {
            true => 0,
            false => self.expanded + self.expanded / 8,
        };
        let most = FIRST_ROUND.max(2 * self.expanded);
        let mut meter = self.budget.meter();
        while let Some(bound) = self.explored.tree.least_priority()
            && bound <= self.explored.dearest
            && self.expanded < most
            && (bound < wanted || self.expanded < least)
        {
            if let Some(to_a_goal) = self.explored.expand_next(bound, &mut meter)? {
                self.expanded += 1;
                wanted = wanted.min(to_a_goal);
            }
        }
        let Explored { graph, goals, .. } = &self.explored;
        self.to_goal = graph.distances(Direction::Backwards, goals, 0)?;
        self.waiting = BucketQueue::new(self.budget);
        for prefix in 0..self.prefixes.len() {
            if prefix.is_multiple_of(POLL_EVERY) {
                self.budget.poll()?;
            }
            self.enqueue(prefix as Id)?;
        }
        Ok(())
    }

    /// The bound ignores that the way on must avoid the states of the prefix.
    fn enqueue(&mut self, prefix: Id) -> Result<(), StopReason> {
        let through = |edge: usize| {
            let edge = self.explored.graph.edges[edge];
            Some(self.prefix(prefix).cost + edge.cost + self.to_goal.cost(edge.to)?)
        };
        let bound = self.exits(prefix).into_iter().filter_map(through).min();
        bound.map_or(Ok(()), |bound| self.waiting.push(bound, prefix))
    }

    /// The edges by which no listed solution goes on from `prefix`.
    fn exits(&self, prefix: Id) -> Vec<usize> {
        let prefix = self.prefix(prefix);
        let children = successors(prefix.newest_child, |&it| self.prefix(it).older_sibling);
        let taken = children.filter_map(|child| Some(self.prefix(child).parent?.1 as usize));
        let mut taken = Vec::from_iter(taken);
        taken.sort_unstable();
        let all = self.explored.graph.outgoing(prefix.node);
        Vec::from_iter(all.filter(|edge| taken.binary_search(edge).is_err()))
    }

    /// A* for the cheapest solution that leaves the tree at `prefix`. Returns its cost, and the
    /// edges that follow the prefix.
    fn leave(&mut self, prefix: Id) -> Result<Option<(Cost, Vec<usize>)>, StopReason> {
        self.detour.restart(&self.states(prefix))?;
        for edge in self.exits(prefix) {
            self.follow(edge, self.prefix(prefix).cost)?;
        }
        while let Some((bound, node)) = self.detour.pop(Cost::MAX)? {
            if self.explored.is_goal(node) {
                let way = self.detour.way_to(&self.explored.graph, node);
                return Ok(way.map(|way| (bound, way.moves)));
            }
            let cost = self.detour.cost(node).unwrap_or(bound);
            for edge in self.explored.graph.outgoing(node) {
                self.follow(edge, cost)?;
            }
        }
        Ok(None)
    }

    fn follow(&mut self, number: usize, cost_before: Cost) -> Result<(), StopReason> {
        let edge = self.explored.graph.edges[number];
        let Some(rest) = self.to_goal.cost(edge.to) else {
            return Ok(());
        };
        let cost = cost_before + edge.cost;
        self.detour.reach(edge.to, cost, Some(number), rest)
    }

    /// Adds to the tree the solution that follows `edges` from `prefix`, and returns it.
    fn list(&mut self, mut prefix: Id, edges: &[usize]) -> Result<Id, StopReason> {
        for &number in edges {
            let edge = self.explored.graph.edges[number];
            let child = Id::try_from(self.prefixes.len()).map_err(|_| StopReason::Memory)?;
            let parent = self.prefix(prefix);
            self.prefixes.push(Prefix {
                node: edge.to,
                cost: parent.cost + edge.cost,
                parent: Some((prefix, number as u32)),
                newest_child: None,
                older_sibling: parent.newest_child,
            })?;
            self.prefixes[prefix as usize].newest_child = Some(child);
            self.enqueue(prefix)?;
            prefix = child;
        }
        Ok(prefix)
    }

    fn prefix(&self, id: Id) -> Prefix {
        self.prefixes[id as usize]
    }

    /// The prefixes of `prefix`, from its start to itself.
    fn lineage(&self, prefix: Id) -> impl ExactSizeIterator<Item = Prefix> {
        let lineage = path_from_root(prefix, &|it| Some(self.prefix(it).parent?.0));
        lineage.into_iter().map(|it| self.prefix(it))
    }

    fn states(&self, prefix: Id) -> Vec<Id> {
        self.lineage(prefix).map(|it| it.node).collect()
    }

    /// Plays a solution from its real start. Only a puzzle whose moves change can fail.
    fn route(&self, solution: Id) -> Option<Route> {
        let mut lineage = self.lineage(solution);
        let (start, mut state) = self.explored.starts[lineage.next()?.node as usize];
        let space = self.explored.space;
        let mark = space.mark();
        let mut places = Vec::with_capacity(lineage.len());
        for (_, edge) in lineage.filter_map(|it| it.parent) {
            let steps = space.steps(state);
            let place = self.place_of(edge as usize, &steps)?;
            places.push(place as u32);
            state = steps[place].to;
        }
        space.release(mark);
        Some(Route { start, places })
    }

    /// Which of `steps` an edge stands for. They are those of a state that is only equal to the one
    /// that was expanded, and may come in another order, so it goes by their ends and costs.
    fn place_of(&self, number: usize, steps: &[Step]) -> Option<usize> {
        let Explored { graph, space, .. } = &self.explored;
        let edge = graph.edges[number];
        let earlier = graph.edges[graph.outgoing(edge.from).start..number].iter();
        let rivals = earlier.filter(|it| (it.to, it.cost) == (edge.to, edge.cost));
        let mut fitting: Vec<usize> = Vec::new();
        for (place, step) in steps.iter().enumerate() {
            let is_repeated = |&other: &usize| space.is_same_move(steps[other].played, step.played);
            if step.cost == edge.cost
                && space.are_equal(step.to, edge.to)
                && !fitting.iter().any(is_repeated)
            {
                fitting.push(place);
            }
        }
        fitting.get(rivals.count()).copied()
    }
}
