//! Sampling where every state up to a depth can be visited, so that all are equally likely.
//!
//! A puzzle with a ranking and no costs is swept breadth first from its goals. Any other gets a
//! table of each state's least cost, made by Dijkstra's algorithm. To choose among the states that
//! the starts reach, those are first listed as a graph, whose edges are then followed backwards.

use std::collections::BinaryHeap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::generator::{Generator, ways_into};
use super::solver::{Layers, Solver};
use crate::analysis::graph::{Dijkstra, Graph};
use crate::analysis::space::{Space, Step};
use crate::puzzle::Cost;
use crate::run::{Budget, Halt, Meter, StopReason};
use crate::store::Id;

/// A sweep's bit tables, with some to spare for threads.
const BITS_A_RANK: u64 = 6;

/// What a sweep's hash table and a [`CostTable`] take for each state, besides the state.
const HASHED_BYTES: u64 = 12;
const TABLE_BYTES: u64 = 40;

impl<'b, S: Solver + ?Sized, T> Generator<'b, S, T> {
    /// Samples the pending depths that fit in memory, or the greatest depth.
    pub fn sample_uniformly(&mut self) -> Result<(), Halt> {
        let Self { space, budget, .. } = *self;
        let facts = space.facts();
        let room = self.room();
        let fitting = |more_bytes| room / (facts.state_bytes as u64 + more_bytes);
        let is_backwards = self.is_backwards;
        // A sweep forgets the moves between its layers. Counting the solutions of each start afresh
        // is quick enough only for the last layer, which is small.
        if let Some(ranks) = space.ranks()
            && is_backwards
            && !facts.has_costs
            && (self.wants_hardest() || !self.request.unique)
        {
            let capacity = (ranks / 8 > room / BITS_A_RANK).then(|| fitting(HASHED_BYTES));
            return space.sweep(budget, &mut |layers| self.sample_layers(layers, capacity));
        }
        self.number_origins()?;
        let reachable = (!is_backwards).then(|| self.list_reachable()).transpose()?;
        // Where the states are listed already, no more will come.
        let may_outgrow = |&most: &u64| is_backwards && space.ranks().is_none_or(|it| it > most);
        let capacity = Some(fitting(TABLE_BYTES)).filter(may_outgrow);
        self.sample_layers(&mut CostTable::new(space, reachable, budget)?, capacity)
    }

    /// `capacity` is how many states fit in memory, unless all do.
    fn sample_layers(
        &mut self,
        layers: &mut dyn Layers,
        capacity: Option<u64>,
    ) -> Result<(), Halt> {
        let mut forecast = Forecast {
            capacity: capacity.unwrap_or(u64::MAX),
            marks: [(0, 1); 2],
        };
        let (_, goals) = layers.layer();
        let mut states = 0;
        while goals > 0 && self.deepest.is_none() {
            let (depth, population) = layers.layer();
            self.budget.raise_lower_bound(depth);
            self.skip_pending(|pending| pending < depth);
            if self.pending.front() == Some(&depth) {
                self.choose(layers, goals)?;
            }
            // Where moves have costs, some deeper states are numbered too.
            states = (states + population).max(self.space.len() as u64);
            let goes_on = match self.pending.front() {
                Some(&target) => !forecast.is_hopeless(depth, states, target),
                None => self.wants_hardest(),
            };
            if !goes_on {
                return Ok(());
            }
            self.deepest = (!layers.advance()?).then_some(depth);
        }
        self.skip_pending(|_| true);
        if self.wants_hardest() && goals > 0 {
            self.choose(layers, goals)?;
        }
        Ok(())
    }

    /// Gives an empty sample to each of the first pending depths that `is_empty`.
    fn skip_pending(&mut self, is_empty: impl Fn(Cost) -> bool) {
        while let Some(&depth) = self.pending.front().filter(|&&it| is_empty(it)) {
            self.open_sample(depth, Some(0));
        }
    }

    /// The order within a layer may depend on the threads. So each key is hashed with the seed, and
    /// the states of the lowest hashes are the sample.
    fn choose(&mut self, layers: &dyn Layers, goals: u64) -> Result<(), Halt> {
        let (depth, population) = layers.layer();
        let wanted = match self.request.unique {
            true => population as usize,
            false => self.request.instances.min(population as usize),
        };
        let mut lease = self.budget.lease();
        lease.resize(wanted.saturating_mul(size_of::<(u64, u64)>()) as u64)?;
        let seed = self.seed_for(depth);
        let mut lowest = BinaryHeap::with_capacity(wanted);
        layers.each_key(&mut |key| {
            let candidate = (xxh3_64_with_seed(&key.to_le_bytes(), seed), key);
            if lowest.len() < wanted {
                lowest.push(candidate);
            } else if let Some(mut highest) = lowest.peek_mut().filter(|it| candidate < **it) {
                *highest = candidate;
            }
        })?;
        self.open_sample(depth, Some(population));
        self.is_choosing = true;
        for (_, key) in lowest.into_sorted_vec() {
            if self.is_sample_full() {
                break;
            }
            self.space.release_all();
            let state = layers.state(key);
            let is_wanted = !self.request.unique
                || match layers.is_unique(state)? {
                    Some(is_unique) => is_unique,
                    None => self.solve(state, true)?.1,
                };
            if is_wanted {
                self.confirm(state, depth, goals)?;
                self.keep(state)?;
            }
        }
        self.is_choosing = false;
        Ok(())
    }

    /// Every move between the states that the numbered starts reach.
    fn list_reachable(&self) -> Result<Graph<'b>, StopReason> {
        let space = self.space;
        let room = self.room();
        let state_bytes = space.facts().state_bytes as u64 + TABLE_BYTES;
        let mut meter = self.budget.meter();
        let mut graph = Graph::new(self.budget);
        graph.grow_to(space.len())?;
        let mut node = 0;
        while graph.nodes().contains(&node) {
            meter.expand()?;
            space.release_all();
            if !space.is_dead_end(node) {
                meter.generate(graph.expand(space, node)? as u64);
            }
            if graph.len() as u64 * state_bytes + graph.bytes() > room && !self.wants_hardest() {
                return Err(StopReason::Memory);
            }
            node += 1;
        }
        Ok(graph)
    }
}

/// Its keys are the numbers of states.
struct CostTable<'b, S: ?Sized> {
    space: &'b S,
    budget: &'b Budget,
    costs: Dijkstra<'b>,
    depth: Cost,
    /// The layer is the closed nodes from this place on.
    first: usize,
    /// The states that the starts reach, if the choice is among those.
    reachable: Option<Graph<'b>>,
}

impl<'b, S: Space + ?Sized> CostTable<'b, S> {
    /// Begins at the goals among the numbered states.
    fn new(space: &'b S, reachable: Option<Graph<'b>>, budget: &'b Budget) -> Result<Self, Halt> {
        let mut table = Self {
            space,
            budget,
            costs: Dijkstra::new(budget),
            depth: 0,
            first: 0,
            reachable,
        };
        for goal in (0..space.len() as Id).filter(|&state| space.is_goal(state)) {
            table.costs.reach(goal, 0, None, 0)?;
        }
        table.advance()?;
        Ok(table)
    }

    /// Reaches each state that has a move into `state`, which is of the layer.
    fn expand(&mut self, state: Id, meter: &mut Meter<'_>) -> Result<(), Halt> {
        meter.expand()?;
        let mut reach = |earlier, cost: Cost| {
            meter.generate(1);
            self.costs.reach(earlier, self.depth + cost, None, 0)
        };
        if let Some(graph) = &self.reachable {
            let mut edges = graph.incoming(state).map(|edge| graph.edges[edge]);
            return Ok(edges.try_for_each(|edge| reach(edge.from, edge.cost))?);
        }
        let ways = ways_into(self.space, state)?;
        ways.iter().for_each(|&(it, _)| self.space.prefetch(it));
        for (earlier, cost) in ways {
            reach(self.space.number(earlier)?, cost)?;
        }
        Ok(())
    }
}

impl<S: Space + ?Sized> Layers for CostTable<'_, S> {
    fn layer(&self) -> (Cost, u64) {
        (self.depth, (self.costs.closed.len() - self.first) as u64)
    }

    /// A move that costs nothing can add to a layer. Without costs, the layer is whole before any
    /// of it is expanded, so the successors of the last one are never made.
    fn advance(&mut self) -> Result<bool, Halt> {
        let has_costs = self.space.facts().has_costs;
        let mut meter = self.budget.meter();
        let end = self.costs.closed.len();
        if !has_costs {
            for place in self.first..end {
                self.expand(self.costs.closed[place], &mut meter)?;
            }
        }
        let mut most = Cost::MAX;
        while let Some((depth, state)) = self.costs.pop(most)? {
            most = depth;
            (self.depth, self.first) = (depth, end);
            if has_costs {
                self.expand(state, &mut meter)?;
            }
        }
        Ok(self.costs.closed.len() > end)
    }

    fn each_key(&self, visit: &mut dyn FnMut(u64)) -> Result<(), StopReason> {
        let layer = self.costs.closed[self.first..].iter();
        layer.for_each(|&state| visit(state.into()));
        Ok(())
    }

    fn state(&self, key: u64) -> Id {
        key as Id
    }

    /// Follows the optimal moves. There is one solution if they never leave a choice, not even
    /// between stopping on a goal and going on for free.
    fn is_unique(&self, mut state: Id) -> Result<Option<bool>, StopReason> {
        let space = self.space;
        let mut meter = self.budget.meter();
        loop {
            meter.expand()?;
            space.release_all();
            let steps = space.steps(state);
            meter.generate(steps.len() as u64);
            let mut optimal = steps.into_iter().filter_map(|step| {
                let to = space.find(step.to)?;
                let through = self.costs.cost(to)? + step.cost;
                (Some(through) == self.costs.cost(state)).then_some(Step { to, ..step })
            });
            let Some(first) = optimal.next() else {
                return Ok(Some(space.is_goal(state)));
            };
            // A move that is offered twice makes no second solution.
            let is_first =
                |it: Step| it.to == first.to && space.is_same_move(it.played, first.played);
            if space.is_goal(state) || !optimal.all(is_first) {
                return Ok(Some(false));
            }
            state = first.to;
        }
    }
}

/// So many states take about a second, and are visited whatever the forecast says: the growth of a
/// small space slows down long before its first layers show it.
const ALWAYS_TRIED: u64 = 2_000_000;

/// Tells early that the states up to a depth will not fit in memory. It supposes that a space goes
/// on growing as it did while it last doubled.
struct Forecast {
    /// How many states fit.
    capacity: u64,
    /// The depth and the number of states at the last two doublings, the older first.
    marks: [(Cost, u64); 2],
}

impl Forecast {
    /// Whether to give up on reaching `target`, given that `states` lie within `depth`.
    fn is_hopeless(&mut self, depth: Cost, states: u64, target: Cost) -> bool {
        if states >= 2 * self.marks[1].1 {
            self.marks = [self.marks[1], (depth, states)];
        }
        let (earlier, fewer) = self.marks[0];
        let growth = (states as f64 / fewer as f64).powf(1.0 / (depth - earlier).max(1) as f64);
        let after = |more: Cost| (states as f64 * growth.powf(more as f64)) as u64;
        after(target.saturating_sub(depth)) > self.capacity
            && after(1) > self.capacity.min(ALWAYS_TRIED)
    }
}
