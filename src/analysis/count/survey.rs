//! A* that keeps every cheapest way into a state, and goes on until no tie is left.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::graph::{Graph, Link, ROOT, Ways};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason, lock};
use crate::store::{BucketQueue, Id, StateSet, hash_of};

/// An engine, so that it gets heuristics and limits as any other does. It reports one solution,
/// and keeps the graph of them all for each solve that succeeds.
#[derive(Default)]
pub(super) struct Survey {
    graphs: Mutex<VecDeque<Graph>>,
}

impl Survey {
    /// The graph of the earliest solve whose graph has not been taken.
    pub fn next_graph(&self) -> Option<Graph> {
        lock(&self.graphs).pop_front()
    }
}

impl Engine for Survey {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("count", "Finds every optimal solution").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let Some((path, graph)) = search(run)? else {
            return Ok(Finding::Exhausted);
        };
        lock(&self.graphs).push_back(graph);
        Ok(Finding::Optimal(path))
    }
}

/// The states of one optimal solution, and the graph of them all.
type Found<S> = (Vec<S>, Graph);

pub(super) fn search<P: Puzzle>(run: &Run<'_, P>) -> Result<Option<Found<P::State>>, StopReason> {
    let mut frontier = Frontier {
        run,
        visits: StateSet::new(run.budget()),
        ways: Ways::new(run.budget()),
        open: BucketQueue::new(run.budget()),
        least: None,
    };
    let goals = frontier.sweep()?;
    let Some(&goal) = goals.first() else {
        return Ok(None);
    };
    let Frontier { visits, ways, .. } = frontier;
    let way_back = ways.first_way_back(goal);
    let mut path: Vec<_> = way_back.map(|id| visits.state(id).clone()).collect();
    path.reverse();
    drop(visits);
    Ok(Some((path, Graph::leading_to(goals, &ways, run.budget())?)))
}

struct Frontier<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    visits: StateSet<'a, P::State, Visit>,
    ways: Ways<'a>,
    /// The states to expand, by the least cost of a solution through them.
    open: BucketQueue<'a, Cost>,
    /// The cost of the solutions, once one is found.
    least: Option<Cost>,
}

#[derive(Clone, Copy)]
struct Visit {
    cost: Cost,
    is_open: bool,
}

impl<P: Puzzle> Frontier<'_, P> {
    /// Expands every state that could lie on an optimal solution, and returns the optimal goals.
    fn sweep(&mut self) -> Result<Vec<Id>, StopReason> {
        let (puzzle, budget) = (self.run.puzzle(), self.run.budget());
        let (heuristic, cost_of) = (self.run.heuristic(), self.run.costs());
        let mut meter = budget.meter();
        for (choice, start) in (0..).zip(self.run.starts()) {
            let link = Link { from: ROOT, choice };
            self.reach(start, 0, link, &heuristic, |_| true)?;
        }
        let (mut goals, mut successors) = (Vec::new(), Vec::new());
        while let Some(from) = self.pop() {
            let (state, cost) = (self.visits.state(from), self.visits.value(from).cost);
            if puzzle.is_goal(state) {
                self.least = Some(cost.min(self.least.unwrap_or(cost)));
                goals.push(from);
                // Only a move that costs nothing leads from one optimal goal to another.
                if puzzle.costs().is_none() {
                    continue;
                }
            }
            meter.expand()?;
            successors.clear();
            puzzle.successors(state, |played, next| {
                successors.push((cost + cost_of(state, &played), played, next));
            });
            meter.generate(successors.len() as u64);
            for (choice, (cost, played, next)) in (0..).zip(&successors) {
                let is_repeat = |earlier: u32| successors[earlier as usize].1 == *played;
                self.reach(next, *cost, Link { from, choice }, &heuristic, is_repeat)?;
            }
            budget.record_stored(self.visits.len() as u64);
        }
        goals.retain(|&goal| Some(self.visits.value(goal).cost) == self.least);
        Ok(goals)
    }

    /// The most promising open state, unless it is worse than a solution already found.
    fn pop(&mut self) -> Option<Id> {
        loop {
            let (bound, id) = self.open.pop()?;
            match self.least {
                Some(least) if bound > least => return None,
                Some(_) => {}
                None => self.run.budget().raise_lower_bound(bound),
            }
            if std::mem::take(&mut self.visits.value_mut(id).is_open) {
                return Some(id);
            }
        }
    }

    /// Records a way into `state`, unless a cheaper one is known. `is_repeat` tells whether an
    /// earlier choice from the same state was the same move offered twice.
    fn reach(
        &mut self,
        state: &P::State,
        cost: Cost,
        link: Link,
        heuristic: &impl Heuristic<P::State>,
        is_repeat: impl Fn(u32) -> bool,
    ) -> Result<(), StopReason> {
        let hash = hash_of(state);
        let known = self.visits.find(hash, state);
        if let Some(id) = known.filter(|&id| cost >= self.visits.value(id).cost) {
            let siblings = || self.ways.to(id).take_while(|way| way.from == link.from);
            let is_new_tie = cost == self.visits.value(id).cost
                && !siblings().map(|way| way.choice).any(is_repeat);
            return if is_new_tie {
                self.ways.add(id, link)
            } else {
                Ok(())
            };
        }
        let bound = cost.saturating_add(heuristic.estimate(state));
        if self.least.is_some_and(|least| bound > least) || self.run.puzzle().is_dead_end(state) {
            return Ok(());
        }
        // An inconsistent heuristic may reopen a state. Expanding it again makes all that it led
        // to cheaper too, so no stale way outlives the search.
        let visit = Visit {
            cost,
            is_open: true,
        };
        let id = known.map_or_else(|| self.visits.add(hash, state.clone(), visit), Ok)?;
        *self.visits.value_mut(id) = visit;
        self.ways.replace(id, link)?;
        self.open.push(bound, id)
    }
}
