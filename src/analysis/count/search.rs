//! A* that keeps every cheapest way into a state, and goes on until no tie is left.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::paths::{OptimalPaths, Searched};
use crate::analysis::graph::{Dijkstra, Graph};
use crate::analysis::space::{Space, Step, space_of};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Budget, Engine, EngineInfo, Finding, Halt, Run, StopReason, lock};
use crate::store::{Id, LeasedVec};

/// An engine, so that it gets heuristics and limits as any other does. It reports one solution,
/// and keeps the paths of them all for each solve that succeeds.
#[derive(Default)]
pub(super) struct CountingEngine {
    paths: Mutex<VecDeque<OptimalPaths>>,
}

impl CountingEngine {
    /// The paths of the earliest solve whose paths have not been taken.
    pub fn next_paths(&self) -> Option<OptimalPaths> {
        lock(&self.paths).pop_front()
    }
}

impl Engine for CountingEngine {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("count", "Finds every optimal solution").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let Some((solution, paths)) = find_paths(run)? else {
            return Ok(Finding::Exhausted);
        };
        lock(&self.paths).push_back(paths);
        Ok(Finding::Optimal(solution))
    }
}

/// The states of one optimal solution, and the paths of them all, if there is a solution.
type Found<S> = Option<(Vec<S>, OptimalPaths)>;

#[inline(never)]
pub(super) fn find_paths<P: Puzzle>(run: &Run<'_, P>) -> Result<Found<P::State>, StopReason> {
    let space = space_of(run.puzzle(), run.budget());
    let heuristic = run.heuristic();
    let estimate = |state| heuristic.estimate(&space.state(state));
    let starts = space.push_all(run.starts().to_vec());
    let Some((solution, paths)) = search(&space, &starts, &estimate, run.budget())? else {
        return Ok(None);
    };
    let states = solution.into_iter().map(|id| space.state(id).clone());
    Ok(Some((states.collect(), paths)))
}

/// Expands every state that could lie on an optimal solution.
fn search(
    space: &dyn Space,
    starts: &[Id],
    estimate: &dyn Fn(Id) -> Cost,
    budget: &Budget,
) -> Result<Found<Id>, StopReason> {
    let mut astar = AStar {
        space,
        estimate,
        least: Cost::MAX,
        found: Searched {
            graph: Graph::new(budget),
            tree: Dijkstra::new(budget),
            places: LeasedVec::new(budget),
            starts: Vec::new(),
            goals: Vec::new(),
        },
    };
    for (place, &start) in starts.iter().enumerate() {
        // A start that is listed twice makes no second solution.
        if space.find(start).is_none()
            && let Some(node) = astar.open(start, 0, None)?
        {
            astar.found.starts.push((place as u32, node));
        }
    }
    astar.found.graph.grow_to(space.len())?;
    astar.run(budget)?;

    let mut found = astar.found;
    let is_optimal = |&goal: &Id| found.tree.cost(goal) == Some(astar.least);
    found.goals.retain(is_optimal);
    let Some(&goal) = found.goals.first() else {
        return Ok(None);
    };
    let trail = found.tree.trail(&found.graph, goal).unwrap_or_default();
    let edges = trail.iter().rev().map(|&edge| found.graph.edges()[edge]);
    let solution = edges.map(|edge| edge.from).chain([goal]).collect();
    Ok(Some((solution, OptimalPaths::new(found, space, budget)?)))
}

struct AStar<'a> {
    space: &'a dyn Space,
    estimate: &'a dyn Fn(Id) -> Cost,
    /// The cost of the solutions, or the highest number until one is found.
    least: Cost,
    found: Searched<'a>,
}

impl AStar<'_> {
    fn run(&mut self, budget: &Budget) -> Result<(), StopReason> {
        let has_costs = self.space.facts().has_costs;
        let mut meter = budget.meter();
        while let Some((bound, node)) = self.found.tree.pop_within(self.least) {
            if self.found.goals.is_empty() {
                budget.raise_lower_bound(bound);
            }
            let cost = self.found.tree.cost(node).unwrap_or(bound);
            if self.space.is_goal(node) {
                self.least = self.least.min(cost);
                self.found.goals.push(node);
                // Only a move that costs nothing leads from one optimal goal to another.
                if !has_costs {
                    continue;
                }
            }
            meter.expand()?;
            meter.generate(self.expand(node, cost)? as u64);
            budget.record_stored(self.space.len() as u64);
        }
        Ok(())
    }

    /// Adds an edge for each move from `node` that is, so far, a cheapest way into its state.
    /// Returns how many moves there are.
    fn expand(&mut self, node: Id, cost_before: Cost) -> Result<usize, StopReason> {
        self.space.release_all();
        self.found.graph.begin_expansion(node);
        let steps = self.space.steps(node);
        for (place, step) in steps.iter().enumerate() {
            let cost = cost_before + step.cost;
            let known = self.space.find(step.to);
            let to = match known.and_then(|to| self.found.tree.cost(to)) {
                Some(least) if cost > least => None,
                Some(least) if cost == least => {
                    known.filter(|&to| !self.repeats(node, &steps, place, to))
                }
                _ => self.open(step.to, cost, Some(self.found.places.len()))?,
            };
            if let Some(to) = to {
                self.found.graph.add_edge(node, to, step.cost)?;
                self.found.places.push(place as u32)?;
            }
        }
        Ok(steps.len())
    }

    /// Whether the move at `place` was offered before, and so makes no second solution.
    fn repeats(&self, from: Id, steps: &[Step], place: usize, to: Id) -> bool {
        let Searched { graph, places, .. } = &self.found;
        let parallel = graph
            .incoming(to)
            .take_while(|&edge| graph.edges()[edge].from == from);
        let mut rivals = parallel.map(|edge| steps[places[edge] as usize]);
        rivals.any(|rival| self.space.is_same_move(rival.played, steps[place].played))
    }

    /// Numbers and opens `state`, unless no optimal solution can pass through it at this cost.
    fn open(
        &mut self,
        state: Id,
        cost: Cost,
        edge: Option<usize>,
    ) -> Result<Option<Id>, StopReason> {
        if cost > self.least {
            return Ok(None);
        }
        let estimate = (self.estimate)(state);
        if estimate > self.least - cost || self.space.is_dead_end(state) {
            return Ok(None);
        }
        let node = self.space.number(state)?;
        self.found.tree.reach_guided(node, cost, edge, estimate)?;
        Ok(Some(node))
    }
}
