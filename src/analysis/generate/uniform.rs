//! Sampling where every state up to a depth can be visited, so that all are equally likely.
//!
//! A puzzle with a ranking and no costs is swept breadth first from its goals. Any other gets a
//! table of each state's least cost, made by Dijkstra's algorithm. To choose among the states that
//! the starts reach, those are first listed as a graph, whose edges are then followed backwards.

use std::collections::BinaryHeap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::generator::Generator;
use super::solver::Layers;
use crate::analysis::graph::{Dijkstra, Direction, Edge, Graph, POLL_EVERY};
use crate::analysis::space::Step;
use crate::puzzle::Cost;
use crate::run::{Halt, Meter, StopReason};
use crate::store::{Id, LeasedVec};

/// Samples the pending depths that fit in memory, or the greatest depth.
pub(super) fn sample(generator: &mut Generator<'_>) -> Result<(), Halt> {
    // A sweep forgets the moves between its layers. Counting the solutions of each start afresh is
    // quick enough only for the last layer, which is small.
    let can_sweep = generator.direction == Direction::Backwards
        && generator.solver.ranks().is_some()
        && !generator.facts.has_costs
        && (generator.wants_hardest() || !generator.request.unique);
    match can_sweep {
        true => sample_by_ranks(generator),
        false => CostTable::new(generator)?.sample(generator),
    }
}

/// What a [`CostTable`] takes for each state, besides the state and the graph.
const TABLE_BYTES: u64 = 40;

struct CostTable<'b> {
    costs: Dijkstra<'b>,
    /// The states of the greatest depth so far.
    layer: LeasedVec<'b, Id>,
    goals: u64,
    /// The states that the starts reach, if the choice is among those.
    reachable: Option<Graph<'b>>,
}

impl<'b> CostTable<'b> {
    fn new(generator: &Generator<'b>) -> Result<Self, StopReason> {
        generator.number_origins()?;
        let mut table = Self {
            costs: Dijkstra::new(generator.budget),
            layer: LeasedVec::new(generator.budget),
            goals: 0,
            reachable: match generator.direction {
                Direction::Forwards => Some(list_reachable(generator)?),
                Direction::Backwards => None,
            },
        };
        for state in 0..generator.space.len() as Id {
            if generator.space.is_goal(state) {
                table.goals += 1;
                table.costs.reach(state, 0, None)?;
            }
        }
        Ok(table)
    }

    fn sample(&mut self, generator: &mut Generator<'_>) -> Result<(), Halt> {
        let capacity = generator.room() / (generator.facts.state_bytes as u64 + TABLE_BYTES);
        // Where the states are listed already, no more will come.
        let listed = self.reachable.as_ref().map(|_| 0);
        let mut forecast = Forecast::new(capacity, listed.or(generator.solver.ranks()));
        let mut deepest = None;
        while let Some(depth) = self.settle_layer(generator)? {
            deepest = Some(depth);
            generator.budget.raise_lower_bound(depth);
            while let Some(&skipped) = generator.pending.front().filter(|&&it| it < depth) {
                generator.open_sample(skipped, Some(0));
            }
            if generator.pending.front() == Some(&depth) {
                self.choose(generator, depth)?;
            }
            let states = generator.space.len() as u64;
            let goes_on = match generator.pending.front() {
                Some(&target) => !forecast.is_hopeless(depth, states, target),
                None => generator.wants_hardest(),
            };
            if !goes_on {
                return Ok(());
            }
        }
        generator.deepest = deepest;
        generator.close_pending();
        match deepest.filter(|_| generator.wants_hardest()) {
            Some(depth) => self.choose(generator, depth),
            None => Ok(()),
        }
    }

    /// Makes the states of the next depth the layer, and returns that depth if there is one.
    ///
    /// A move that costs nothing can add to a layer. Without costs, the layer is whole before any
    /// of it is expanded, so the successors of the last one are never made.
    fn settle_layer(&mut self, generator: &Generator<'_>) -> Result<Option<Cost>, Halt> {
        let has_costs = generator.facts.has_costs;
        let mut meter = generator.budget.meter();
        if !has_costs {
            for place in 0..self.layer.len() {
                self.expand(generator, self.layer[place], &mut meter)?;
            }
        }
        let mut next = self.costs.pop();
        let Some((depth, _)) = next else {
            return Ok(None);
        };
        self.layer.clear();
        while let Some((_, state)) = next {
            self.layer.push(state)?;
            if has_costs {
                self.expand(generator, state, &mut meter)?;
            } else if self.layer.len().is_multiple_of(POLL_EVERY) {
                generator.budget.poll()?;
            }
            next = self.costs.pop_within(depth);
        }
        Ok(Some(depth))
    }

    /// Reaches each state that has a move into `state`.
    fn expand(
        &mut self,
        generator: &Generator<'_>,
        state: Id,
        meter: &mut Meter<'_>,
    ) -> Result<(), Halt> {
        meter.expand()?;
        let depth = self.costs.cost(state).unwrap_or_default();
        let mut reach = |earlier, cost: Cost| {
            meter.generate(1);
            self.costs.reach(earlier, depth + cost, None)
        };
        if let Some(graph) = &self.reachable {
            for edge in graph.incoming(state) {
                let Edge { from, cost, .. } = graph.edges()[edge];
                reach(from, cost)?;
            }
            return Ok(());
        }
        let space = generator.space;
        let neighbours = generator.neighbours(state)?;
        neighbours.iter().for_each(|&(it, _)| space.prefetch(it));
        for (earlier, cost) in neighbours {
            reach(space.number(earlier)?, cost)?;
        }
        Ok(())
    }

    fn choose(&self, generator: &mut Generator<'_>, depth: Cost) -> Result<(), Halt> {
        // The layer keeps its order, so that deeper samples do not depend on this one.
        let mut shuffled = LeasedVec::new(generator.budget);
        shuffled.resize(self.layer.len(), 0)?;
        shuffled.copy_from_slice(&self.layer);
        fastrand::Rng::with_seed(generator.seed_for(depth)).shuffle(&mut shuffled);
        generator.open_sample(depth, Some(self.layer.len() as u64));
        for &state in shuffled.iter() {
            if generator.is_sample_full() {
                break;
            }
            if !generator.request.unique || self.is_unique(generator, state)? {
                generator.confirm(state, depth, self.goals)?;
                generator.keep(state)?;
            }
        }
        generator.is_choosing = false;
        Ok(())
    }

    /// Follows the optimal moves. There is one solution if they never leave a choice, not even
    /// between stopping on a goal and going on for free.
    fn is_unique(&self, generator: &Generator<'_>, mut state: Id) -> Result<bool, StopReason> {
        let space = generator.space;
        let mut meter = generator.budget.meter();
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
                return Ok(space.is_goal(state));
            };
            // A move that is offered twice makes no second solution.
            let is_first =
                |it: Step| it.to == first.to && space.is_same_move(it.played, first.played);
            if space.is_goal(state) || !optimal.all(is_first) {
                return Ok(false);
            }
            state = first.to;
        }
    }
}

/// Every move between the states that the numbered starts reach.
fn list_reachable<'b>(generator: &Generator<'b>) -> Result<Graph<'b>, StopReason> {
    let space = generator.space;
    let room = generator.room();
    let state_bytes = generator.facts.state_bytes as u64 + TABLE_BYTES;
    let mut meter = generator.budget.meter();
    let mut graph = Graph::new(generator.budget);
    graph.grow_to(space.len())?;
    let mut node = 0;
    while graph.nodes().contains(&node) {
        meter.expand()?;
        space.release_all();
        if !space.is_dead_end(node) {
            meter.generate(graph.expand(space, node)? as u64);
        }
        if graph.len() as u64 * state_bytes + graph.bytes() > room && !generator.wants_hardest() {
            return Err(StopReason::Memory);
        }
        node += 1;
    }
    Ok(graph)
}

/// A sweep's bit tables, with some to spare for threads.
const BITS_A_RANK: u64 = 6;

/// What a hash table takes for each state, besides the state.
const HASHED_BYTES: u64 = 12;

struct Layer {
    depth: Cost,
    population: u64,
    /// The hashes and ranks of the states to try, in order.
    candidates: Vec<(u64, u64)>,
}

/// Samples from a breadth-first sweep, which takes every core and a few bits a state.
fn sample_by_ranks(generator: &mut Generator<'_>) -> Result<(), Halt> {
    let mut chosen = Vec::new();
    let mut goals = 0;
    let mut last_depth = None;
    let ending = generator.solver.sweep(generator.budget, &mut |layers| {
        goals = layers.layer_len();
        last_depth = sweep(generator, layers, &mut chosen)?;
        Ok(())
    });
    for layer in chosen {
        generator.open_sample(layer.depth, Some(layer.population));
        for (_, rank) in layer.candidates {
            if generator.is_sample_full() {
                break;
            }
            generator.space.release_all();
            let state = generator
                .solver
                .unrank(rank)
                .ok_or(StopReason::Incomplete)?;
            if !generator.request.unique || generator.solve(state, true)?.1 {
                generator.confirm(state, layer.depth, goals)?;
                generator.keep(state)?;
            }
        }
        generator.is_choosing = false;
    }
    generator.deepest = last_depth;
    if ending.is_ok() && (last_depth.is_some() || goals == 0) {
        generator.close_pending();
    }
    ending
}

/// Adds each wanted layer to `chosen`. Returns the depth of the last layer, if it gets that far.
fn sweep(
    generator: &Generator<'_>,
    layers: &mut dyn Layers,
    chosen: &mut Vec<Layer>,
) -> Result<Option<Cost>, Halt> {
    let room = generator.room();
    let state_bytes = generator.facts.state_bytes as u64;
    let mut forecast = match generator.solver.ranks() {
        Some(ranks) if ranks / 8 <= room / BITS_A_RANK => Forecast::new(ranks, Some(ranks)),
        _ => Forecast::new(room / (state_bytes + HASHED_BYTES), None),
    };
    let mut targets = generator.pending.iter().copied().peekable();
    let mut states = 0;
    let mut depth = 0;
    while layers.layer_len() > 0 {
        states += layers.layer_len();
        generator.budget.raise_lower_bound(depth);
        let is_last = layers.is_last()?;
        if targets.next_if_eq(&depth).is_some() || (is_last && generator.wants_hardest()) {
            chosen.push(choose(generator, layers, depth)?);
        }
        let goes_on = match targets.peek() {
            Some(&target) => !forecast.is_hopeless(depth, states, target),
            None => generator.wants_hardest(),
        };
        if is_last || !goes_on {
            return Ok(is_last.then_some(depth));
        }
        layers.advance()?;
        depth += 1;
    }
    Ok(None)
}

/// The order within a layer depends on the threads. So each rank is hashed with the seed, and the
/// ranks of the lowest hashes are the sample.
fn choose(
    generator: &Generator<'_>,
    layers: &dyn Layers,
    depth: Cost,
) -> Result<Layer, StopReason> {
    let request = generator.request;
    let population = layers.layer_len();
    let wanted = match request.unique {
        true => population,
        false => population.min(request.instances as u64),
    };
    let bytes = wanted.saturating_mul(size_of::<(u64, u64)>() as u64);
    generator.budget.lease().resize(bytes)?;
    let seed = generator.seed_for(depth);
    let wanted = wanted as usize;
    let mut lowest = BinaryHeap::with_capacity(wanted);
    layers.each_rank(&mut |rank| {
        let candidate = (xxh3_64_with_seed(&rank.to_le_bytes(), seed), rank);
        if lowest.len() < wanted {
            lowest.push(candidate);
        } else if let Some(mut highest) = lowest.peek_mut().filter(|it| candidate < **it) {
            *highest = candidate;
        }
    })?;
    Ok(Layer {
        depth,
        population,
        candidates: lowest.into_sorted_vec(),
    })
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
    /// `most_states` bounds the whole space, if anything does.
    fn new(capacity: u64, most_states: Option<u64>) -> Self {
        let all_fit = most_states.is_some_and(|most| most <= capacity);
        Self {
            capacity: if all_fit { u64::MAX } else { capacity },
            marks: [(0, 1); 2],
        }
    }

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
