//! A* that keeps every cheapest way into a state, and goes on until no tie is left.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::graph::{Graph, Link, ROOT, Ways, reserve};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Engine, EngineInfo, Finding, Halt, Lease, Run, StopReason, lock};

/// An engine, so that it gets heuristics and limits as any other does. It reports one solution,
/// and keeps the graph of them all for each solve that succeeds.
#[derive(Default)]
pub(super) struct Survey {
    graphs: Mutex<Vec<Graph>>,
}

impl Survey {
    pub fn into_graphs(self) -> Vec<Graph> {
        (self.graphs.into_inner()).unwrap_or_else(PoisonError::into_inner)
    }
}

impl Engine for Survey {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("count", "Finds every optimal solution").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let mut frontier = Frontier::new(run);
        let goals = frontier.sweep()?;
        let Some(&goal) = goals.first() else {
            return Ok(Finding::Exhausted);
        };
        let path = frontier.ways.first_way_back(goal);
        let mut path: Vec<_> = path.map(|node| frontier.state(node).clone()).collect();
        path.reverse();
        let graph = Graph::leading_to(goals, &frontier.ways, run.budget())?;
        lock(&self.graphs).push(graph);
        Ok(Finding::Optimal(path))
    }
}

/// A state's node is its index plus one, as the root comes first.
struct Frontier<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    visits: Vec<Visit<P::State>>,
    index: HashTable<u32>,
    ways: Ways,
    /// The nodes to expand, by the least cost of a solution through them.
    open: BTreeMap<Cost, Vec<u32>>,
    /// The cost of the solutions, once one is found.
    least: Option<Cost>,
    lease: Lease<'a>,
}

struct Visit<S> {
    state: S,
    cost: Cost,
    is_open: bool,
}

impl<'a, P: Puzzle> Frontier<'a, P> {
    fn new(run: &'a Run<'a, P>) -> Self {
        Self {
            run,
            visits: Vec::new(),
            index: HashTable::new(),
            ways: Ways::new(),
            open: BTreeMap::new(),
            least: None,
            lease: run.budget().lease(),
        }
    }

    fn state(&self, node: u32) -> &P::State {
        &self.visits[node as usize - 1].state
    }

    /// Expands every state that could lie on an optimal solution, and returns the optimal goals.
    fn sweep(&mut self) -> Result<Vec<u32>, StopReason> {
        let (puzzle, budget) = (self.run.puzzle(), self.run.budget());
        let (heuristic, cost_of) = (self.run.heuristic(), self.run.costs());
        let mut meter = budget.meter();
        for (choice, start) in (0..).zip(self.run.starts()) {
            let link = Link { from: ROOT, choice };
            self.reach(start, 0, link, &heuristic, |_| true)?;
        }
        let (mut goals, mut successors) = (Vec::new(), Vec::new());
        while let Some(from) = self.pop() {
            let Visit { state, cost, .. } = &self.visits[from as usize - 1];
            let cost = *cost;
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
        goals.retain(|&goal| Some(self.visits[goal as usize - 1].cost) == self.least);
        goals.sort_unstable();
        goals.dedup();
        Ok(goals)
    }

    /// The most promising open node, unless it is worse than a solution already found.
    fn pop(&mut self) -> Option<u32> {
        loop {
            let mut best = self.open.first_entry()?;
            match self.least {
                Some(least) if *best.key() > least => return None,
                Some(_) => {}
                None => self.run.budget().raise_lower_bound(*best.key()),
            }
            while let Some(node) = best.get_mut().pop() {
                if std::mem::take(&mut self.visits[node as usize - 1].is_open) {
                    return Some(node);
                }
            }
            let freed = (best.remove().capacity() * size_of::<u32>()) as u64;
            self.lease.resize(self.lease.bytes() - freed).ok()?;
        }
    }

    /// Records a way into `state`, unless a cheaper one is known. `is_repeat` tells whether an
    /// earlier choice from the same node was the same move offered twice.
    fn reach(
        &mut self,
        state: &P::State,
        cost: Cost,
        link: Link,
        heuristic: &impl Heuristic<P::State>,
        is_repeat: impl Fn(u32) -> bool,
    ) -> Result<(), StopReason> {
        let hash = hash_of(state);
        let known = self.index.find(hash, |&node| self.state(node) == state);
        let known = known.copied();
        if let Some(node) = known {
            let best = self.visits[node as usize - 1].cost;
            let mut siblings = self.ways.to(node).take_while(|way| way.from == link.from);
            if cost > best || (cost == best && siblings.any(|way| is_repeat(way.choice))) {
                return Ok(());
            }
            drop(siblings);
            if cost == best {
                return self.ways.add(node, link, &mut self.lease);
            }
        }
        let bound = cost.saturating_add(heuristic.estimate(state));
        if self.least.is_some_and(|least| bound > least) || self.run.puzzle().is_dead_end(state) {
            return Ok(());
        }
        let node = known.map_or_else(|| self.insert(state, hash), Ok)?;
        // An inconsistent heuristic may reopen a node. Expanding it again makes all that it led
        // to cheaper too, so no stale way outlives the search.
        let visit = &mut self.visits[node as usize - 1];
        (visit.cost, visit.is_open) = (cost, true);
        self.ways.clear(node);
        self.ways.add(node, link, &mut self.lease)?;
        let bucket = self.open.entry(bound).or_default();
        reserve(bucket, &mut self.lease)?;
        bucket.push(node);
        Ok(())
    }

    fn insert(&mut self, state: &P::State, hash: u64) -> Result<u32, StopReason> {
        if self.index.len() == self.index.capacity() {
            self.grow_index()?;
        }
        let node = self.ways.add_node(&mut self.lease)?;
        reserve(&mut self.visits, &mut self.lease)?;
        self.visits.push(Visit {
            state: state.clone(),
            cost: 0,
            is_open: false,
        });
        self.index.insert_unique(hash, node, |_| unreachable!());
        Ok(node)
    }

    /// Rebuilds the index from the visits, which needs no second table and can stop half-way.
    fn grow_index(&mut self) -> Result<(), StopReason> {
        let more = self.index.allocation_size().max(256) as u64;
        self.lease.resize(self.lease.bytes() + more)?;
        self.index = HashTable::new();
        self.index = HashTable::with_capacity(2 * self.visits.len().max(14));
        for (node, visit) in (1..).zip(&self.visits) {
            if node % (1 << 16) == 0 {
                self.run.budget().poll()?;
            }
            (self.index).insert_unique(hash_of(&visit.state), node, |_| unreachable!());
        }
        Ok(())
    }
}

fn hash_of(state: &impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(state)
}
