//! Sampling from a table of each state's least cost, made by Dijkstra's algorithm from the goals.
//!
//! To choose among the states that the starts reach, those are listed first, and the moves between
//! them are turned round.

use super::forecast::Forecast;
use super::generator::Generator;
use super::space::{Step, Way};
use crate::puzzle::Cost;
use crate::run::{Halt, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec};

/// What the tables here take for each state, besides the state and the moves into it.
const BYTES_A_STATE: u64 = 32;

const UNSOLVED: Cost = Cost::MAX;

/// Samples the pending depths that fit in memory, or the greatest depth.
pub(super) fn sample(generator: &mut Generator<'_>) -> Result<(), Halt> {
    let budget = generator.budget;
    generator.space.add_origins(generator.way)?;
    let arrows = match generator.way {
        Way::Forwards => Some(Arrows::list(generator)?),
        Way::Backwards => None,
    };
    let mut table = Table {
        costs: LeasedVec::new(budget),
        open: BucketQueue::new(budget),
        layer: LeasedVec::new(budget),
        goals: 0,
        arrows,
    };
    for state in 0..generator.space.len() as Id {
        if generator.space.is_goal(state) {
            table.goals += 1;
            table.reach(state, 0)?;
        }
    }
    table.sample(generator)
}

struct Table<'b> {
    /// For each state, the least cost found so far.
    costs: LeasedVec<'b, Cost>,
    open: BucketQueue<'b, Cost>,
    /// The states of the greatest depth so far.
    layer: LeasedVec<'b, Id>,
    goals: u64,
    arrows: Option<Arrows<'b>>,
}

impl Table<'_> {
    fn sample(&mut self, generator: &mut Generator<'_>) -> Result<(), Halt> {
        let capacity = generator.room() / (generator.traits.state_bytes + BYTES_A_STATE);
        let listed = self.arrows.as_ref().map(|_| 0);
        let mut forecast = Forecast::new(capacity, listed.or(generator.traits.ranks));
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
                Some(&target) => !forecast.is_hopeless(depth, states, target - 1),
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

    /// Expands the states of the next depth, and returns that depth if there is one.
    fn settle_layer(&mut self, generator: &mut Generator<'_>) -> Result<Option<Cost>, Halt> {
        let (mut depth, mut steps, mut meter) = (None, Vec::new(), generator.budget.meter());
        while depth.is_none_or(|depth| self.open.least_key() == Some(depth))
            && let Some((cost, state)) = self.open.pop()
        {
            if self.cost(state) != cost {
                continue;
            }
            if depth.replace(cost).is_none() {
                self.layer.clear();
            }
            self.layer.push(state)?;
            meter.expand()?;
            match &self.arrows {
                Some(arrows) => arrows.find_into(state, &mut steps),
                None => generator.space.expand(state, Way::Backwards, &mut steps)?,
            }
            meter.generate(steps.len() as u64);
            for &(previous, step) in &steps {
                self.reach(previous, cost + step)?;
            }
        }
        Ok(depth)
    }

    fn cost(&self, state: Id) -> Cost {
        *self.costs.get(state as usize).unwrap_or(&UNSOLVED)
    }

    fn reach(&mut self, state: Id, cost: Cost) -> Result<(), StopReason> {
        if cost >= self.cost(state) {
            return Ok(());
        }
        let len = self.costs.len().max(state as usize + 1);
        self.costs.resize(len, UNSOLVED)?;
        self.costs[state as usize] = cost;
        self.open.push(cost, state)
    }

    fn choose(&mut self, generator: &mut Generator<'_>, depth: Cost) -> Result<(), Halt> {
        generator.open_sample(depth, Some(self.layer.len() as u64));
        fastrand::Rng::with_seed(generator.seed_for(depth)).shuffle(&mut self.layer);
        for &state in self.layer.iter() {
            if generator.is_sample_full() {
                break;
            }
            if !generator.request.unique || self.is_unique(generator, state)? {
                generator.confirm(state, depth, self.goals)?;
                generator.keep(state);
            }
        }
        generator.is_choosing = false;
        Ok(())
    }

    /// Follows the optimal moves. There is one solution if they never leave a choice, not even
    /// between stopping on a goal and going on for free.
    fn is_unique(&self, generator: &mut Generator<'_>, mut state: Id) -> Result<bool, Halt> {
        let (mut steps, mut meter) = (Vec::new(), generator.budget.meter());
        loop {
            meter.expand()?;
            generator.space.expand(state, Way::Forwards, &mut steps)?;
            meter.generate(steps.len() as u64);
            steps.retain(|&(next, step)| self.cost(next).saturating_add(step) == self.cost(state));
            match (generator.space.is_goal(state), &steps[..]) {
                (false, &[(next, _)]) => state = next,
                (is_goal, steps) => return Ok(is_goal && steps.is_empty()),
            }
        }
    }
}

/// Every move between the states that the starts reach, as a linked list for each state it enters.
struct Arrows<'b> {
    newest_into: LeasedVec<'b, u32>,
    arrows: LeasedVec<'b, Arrow>,
}

struct Arrow {
    from: Id,
    cost: u32,
    /// The one before it that enters the same state.
    earlier: u32,
}

const NO_ARROW: u32 = u32::MAX;

impl<'b> Arrows<'b> {
    fn list(generator: &mut Generator<'b>) -> Result<Self, Halt> {
        let budget = generator.budget;
        let (mut newest_into, mut arrows) = (LeasedVec::new(budget), LeasedVec::new(budget));
        let (mut from, mut steps, mut meter) = (0, Vec::new(), budget.meter());
        let (room, state_bytes) = (generator.room(), generator.traits.state_bytes);
        while (from as usize) < generator.space.len() {
            meter.expand()?;
            generator.space.expand(from, Way::Forwards, &mut steps)?;
            meter.generate(steps.len() as u64);
            let states = generator.space.len();
            let bytes = states as u64 * (state_bytes + BYTES_A_STATE) + arrows.bytes();
            if (bytes > room && !generator.wants_hardest())
                || arrows.len() + steps.len() >= NO_ARROW as usize
            {
                return Err(StopReason::Memory.into());
            }
            newest_into.resize(states, NO_ARROW)?;
            for &(to, cost) in &steps {
                let earlier = std::mem::replace(&mut newest_into[to as usize], arrows.len() as u32);
                let cost = cost as u32;
                arrows.push(Arrow {
                    from,
                    cost,
                    earlier,
                })?;
            }
            from += 1;
        }
        Ok(Self {
            newest_into,
            arrows,
        })
    }

    fn find_into(&self, state: Id, steps: &mut Vec<Step>) {
        steps.clear();
        let mut next = self.newest_into[state as usize];
        while let Some(arrow) = self.arrows.get(next as usize) {
            steps.push((arrow.from, arrow.cost.into()));
            next = arrow.earlier;
        }
    }
}
