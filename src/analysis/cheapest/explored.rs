//! The part of a space that holds every solution below some cost.
//!
//! It is what A* has expanded, with every move kept. A solution that leaves it must pass through an
//! open state, and so costs at least the least priority of those.

use crate::analysis::graph::{Dijkstra, Graph};
use crate::analysis::space::{Space, Step};
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};
use crate::store::{Id, LeasedVec};

/// The most expansions in the first round of growth.
const FIRST_ROUND: usize = 1024;

pub(super) struct Explored<'a> {
    pub graph: Graph<'a>,
    /// They are never expanded, so no path goes on past one.
    pub goals: LeasedVec<'a, Id>,
    /// The depth limit, as a cost.
    pub dearest: Cost,
    is_goal: LeasedVec<'a, bool>,
    tree: Dijkstra<'a>,
    expanded: usize,
    space: &'a dyn Space,
    estimate: &'a dyn Fn(Id) -> Cost,
    budget: &'a Budget,
}

impl<'a> Explored<'a> {
    /// The `starts` must differ, and get the first numbers.
    pub fn new(
        space: &'a dyn Space,
        starts: &[Id],
        estimate: &'a dyn Fn(Id) -> Cost,
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let mut explored = Self {
            graph: Graph::new(budget),
            goals: LeasedVec::new(budget),
            dearest: budget.depth_limit().map_or(Cost::MAX, |it| it as Cost),
            is_goal: LeasedVec::new(budget),
            tree: Dijkstra::new(budget),
            expanded: 0,
            space,
            estimate,
            budget,
        };
        for &start in starts {
            let node = explored.number(start)?;
            explored.open(node, start, 0)?;
        }
        explored.graph.grow_to(space.len())?;
        Ok(explored)
    }

    pub fn is_goal(&self, node: Id) -> bool {
        self.is_goal[node as usize]
    }

    /// No solution that the graph lacks costs less. It is the highest number if none is lacking.
    pub fn bound(&self) -> Cost {
        self.tree.least_priority().unwrap_or(Cost::MAX)
    }

    /// Expands states until the bound reaches `wanted`, or the cost of a new solution.
    ///
    /// The caller then goes over the whole graph, so a round adds at least an eighth once there are
    /// solutions. It at most doubles the graph, since new solutions may also appear unnoticed.
    pub fn grow(&mut self, mut wanted: Cost) -> Result<(), StopReason> {
        let least = match self.goals.is_empty() {
            true => 0,
            false => self.expanded + self.expanded / 8,
        };
        let most = FIRST_ROUND.max(2 * self.expanded);
        let mut meter = self.budget.meter();
        while let Some(bound) = self.tree.least_priority()
            && bound <= self.dearest
            && self.expanded < most
            && (bound < wanted || self.expanded < least)
        {
            let Some((_, node)) = self.tree.pop_within(bound) else {
                continue;
            };
            if self.goals.is_empty() {
                self.budget.raise_lower_bound(bound);
            }
            meter.expand()?;
            self.expanded += 1;
            let mark = self.space.mark();
            let steps = self.space.steps(node);
            meter.generate(steps.len() as u64);
            wanted = wanted.min(self.expand(node, &steps)?);
            self.space.release(mark);
            self.budget.record_stored(self.space.len() as u64);
        }
        Ok(())
    }

    /// Returns the least cost at which one of `steps` reaches a goal, or the highest number.
    fn expand(&mut self, node: Id, steps: &[Step]) -> Result<Cost, StopReason> {
        // An inconsistent estimate may bring a state back, at a lower cost.
        let has_edges = self.graph.is_expanded(node);
        if !has_edges {
            self.graph.begin_expansion(node);
        }
        steps.iter().for_each(|step| self.space.prefetch(step.to));
        let cost_before = self.tree.cost(node).unwrap_or_default();
        let mut to_a_goal = Cost::MAX;
        let mut added = Vec::new();
        for step in steps {
            let to = self.number(step.to)?;
            if !has_edges && !self.repeats(node, to, step, &added) {
                self.graph.add_edge(node, to, step.cost)?;
                added.push(*step);
            }
            let cost = cost_before + step.cost;
            match self.is_goal(to) {
                true => to_a_goal = to_a_goal.min(cost),
                false => self.open(to, step.to, cost)?,
            }
        }
        Ok(to_a_goal)
    }

    /// Whether `step` is among those `added` as edges out of `from`, and so makes no more solutions.
    fn repeats(&self, from: Id, to: Id, step: &Step, added: &[Step]) -> bool {
        let own = self.graph.outgoing(from);
        let mut parallel = self.graph.incoming(to).take_while(|it| own.contains(it));
        parallel.any(|edge| {
            self.space
                .is_same_move(added[edge - own.start].played, step.played)
        })
    }

    fn number(&mut self, state: Id) -> Result<Id, StopReason> {
        let node = self.space.number(state)?;
        if node as usize == self.is_goal.len() {
            self.graph.grow_to(self.space.len())?;
            self.is_goal.push(self.space.is_goal(state))?;
            if self.is_goal(node) {
                self.goals.push(node)?;
            }
        }
        Ok(node)
    }

    /// `state` is a temporary copy of `node`, which is quicker to look at than a compact one.
    fn open(&mut self, node: Id, state: Id, cost: Cost) -> Result<(), StopReason> {
        let is_cheaper = self.tree.cost(node).is_none_or(|known| cost < known);
        if !is_cheaper || self.space.is_dead_end(state) {
            return Ok(());
        }
        let estimate = (self.estimate)(state);
        self.tree.reach_guided(node, cost, None, estimate)
    }
}
