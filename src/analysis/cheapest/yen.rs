//! Yen's algorithm, on a graph that grows only as far as it must.
//!
//! The solutions that have been listed form a tree of their prefixes. Any other solution follows
//! that tree for a while and then leaves it, so the next is the cheapest way to leave it anywhere.
//! A prefix waits under a lower bound, and is searched from only when that bound is the least.

use std::iter::successors;

use crate::analysis::explored::Explored;
use crate::analysis::graph::{Dijkstra, Direction, Distances, POLL_EVERY};
use crate::analysis::space::{Space, Step};
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec};

/// The most expansions in the first round of growth.
const FIRST_ROUND: usize = 1024;

/// A solution without its states: the place of its start, and of each move among those on offer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Route {
    pub start: usize,
    pub places: Vec<u32>,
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

pub(super) struct Yen<'a, S: ?Sized> {
    pub budget: &'a Budget,
    explored: Explored<'a, S>,
    expanded: usize,
    /// The depth limit, as a cost.
    dearest: Cost,
    /// Within the graph, which makes them a close guide for leaving a prefix.
    to_goal: Distances<'a>,
    prefixes: LeasedVec<'a, Prefix>,
    /// Each prefix, under a lower bound on the solutions in the graph that leave the tree there.
    waiting: BucketQueue<'a, Cost>,
    /// The search from a prefix, and the nodes that it has labelled.
    detour: Dijkstra<'a>,
    labelled: LeasedVec<'a, Id>,
}

impl<'a, S: Space + ?Sized> Yen<'a, S> {
    /// No start may be a goal.
    pub fn new(explored: Explored<'a, S>) -> Result<Self, StopReason> {
        let budget = explored.budget;
        let mut prefixes = LeasedVec::new(budget);
        for node in explored.graph.nodes() {
            prefixes.push(Prefix {
                node,
                ..Prefix::default()
            })?;
        }
        Ok(Self {
            to_goal: explored.graph.distances(Direction::Backwards, &[], 0)?,
            explored,
            expanded: 0,
            dearest: budget.depth_limit().map_or(Cost::MAX, |it| it as Cost),
            prefixes,
            waiting: BucketQueue::new(budget),
            detour: Dijkstra::new(budget),
            labelled: LeasedVec::new(budget),
            budget,
        })
    }

    /// The next solution, as the prefix that is the whole of it.
    pub fn next_solution(&mut self) -> Result<Option<Id>, StopReason> {
        loop {
            self.budget.poll()?;
            let within = self.waiting.least_key().unwrap_or(Cost::MAX);
            let beyond = self.explored.tree.least_priority().unwrap_or(Cost::MAX);
            if within.min(beyond) == Cost::MAX {
                return Ok(None);
            } else if within.min(beyond) > self.dearest {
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
            && bound <= self.dearest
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
            let edge = self.explored.graph.edges()[edge];
            Some(self.prefix(prefix).cost + edge.cost + self.to_goal.of(edge.to)?)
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
        self.detour.restart(&self.labelled);
        self.labelled.clear();
        for visited in self.states(prefix) {
            self.labelled.push(visited)?;
            self.detour.bar(visited)?;
        }
        for edge in self.exits(prefix) {
            self.follow(edge, self.prefix(prefix).cost)?;
        }
        let mut closed = 0_usize;
        while let Some((bound, node)) = self.detour.pop() {
            if self.explored.is_goal(node) {
                let way = self.detour.way_to(&self.explored.graph, node);
                return Ok(way.map(|(_, edges)| (bound, edges)));
            }
            closed += 1;
            if closed.is_multiple_of(POLL_EVERY) {
                self.budget.poll()?;
            }
            let cost = self.detour.cost(node).unwrap_or(bound);
            for edge in self.explored.graph.outgoing(node) {
                self.follow(edge, cost)?;
            }
        }
        Ok(None)
    }

    fn follow(&mut self, number: usize, cost_before: Cost) -> Result<(), StopReason> {
        let edge = self.explored.graph.edges()[number];
        let Some(rest) = self.to_goal.of(edge.to) else {
            return Ok(());
        };
        if self.detour.cost(edge.to).is_none() {
            self.labelled.push(edge.to)?;
        }
        let cost = cost_before + edge.cost;
        self.detour.reach(edge.to, cost, Some(number), rest)
    }

    /// Adds to the tree the solution that follows `edges` from `prefix`, and returns it.
    fn list(&mut self, mut prefix: Id, edges: &[usize]) -> Result<Id, StopReason> {
        for &number in edges {
            let edge = self.explored.graph.edges()[number];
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
    fn lineage(&self, prefix: Id) -> Vec<Prefix> {
        let parent = |it: &Prefix| Some(self.prefix(it.parent?.0));
        let mut lineage = Vec::from_iter(successors(Some(self.prefix(prefix)), parent));
        lineage.reverse();
        lineage
    }

    pub fn states(&self, prefix: Id) -> Vec<Id> {
        self.lineage(prefix).iter().map(|it| it.node).collect()
    }

    /// Plays a solution from its real start. Only a puzzle whose moves change can fail.
    pub fn route(&self, solution: Id) -> Option<Route> {
        let lineage = self.lineage(solution);
        let (start, mut state) = self.explored.starts[lineage[0].node as usize];
        let space = self.explored.space;
        let mark = space.mark();
        let mut places = Vec::with_capacity(lineage.len() - 1);
        for (_, edge) in lineage.iter().filter_map(|it| it.parent) {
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
        let edge = graph.edges()[number];
        let earlier = &graph.edges()[graph.outgoing(edge.from).start..number];
        let rivals = earlier
            .iter()
            .filter(|it| (it.to, it.cost) == (edge.to, edge.cost));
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
