//! Sampling where the states are too many to count: walking at random, and solving to measure.
//!
//! A walk seldom ends as far from the goal as it is long. So it is solved and then lengthened by
//! what is still missing, which never overshoots by much. Only least costs steer it, and never a
//! solution's moves, since which solution is found depends on the threads.

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::generator::{Generator, ways_into};
use super::solver::Solver;
use crate::analysis::graph::Direction;
use crate::analysis::space::Step;
use crate::puzzle::Cost;
use crate::run::{Halt, StopReason};
use crate::store::Id;

/// A climb begins again after this many walks in a row that get no nearer.
const MOST_MISSES: u64 = 48;

/// After this many climbs in a row that find no new start, there is probably none.
const MOST_FAILURES: usize = 64;

/// Samples every pending depth.
pub(super) fn sample(generator: &mut Generator<'_, impl Solver + ?Sized>) -> Result<(), Halt> {
    while let Some(&depth) = generator.pending.front() {
        generator.number_origins()?;
        let mut walker = Walker {
            random: Rng::with_seed(generator.seed_for(depth)),
            origins: generator.space.len() as Id,
            generator,
            depth,
            depths: HashMap::new(),
            tried: HashSet::new(),
        };
        walker.fill_sample()?;
    }
    Ok(())
}

struct Walker<'g, 'a, S: ?Sized> {
    generator: &'g mut Generator<'a, S>,
    random: Rng,
    /// How many states there are to begin from.
    origins: Id,
    /// The depth to reach.
    depth: Cost,
    /// The least cost of each state that was solved.
    depths: HashMap<Id, Option<Cost>>,
    /// The states at the depth that were kept or turned down.
    tried: HashSet<Id>,
}

impl<S: Solver + ?Sized> Walker<'_, '_, S> {
    fn fill_sample(&mut self) -> Result<(), Halt> {
        self.generator.open_sample(self.depth, None);
        let mut failures = 0;
        while !self.generator.is_sample_full() {
            if failures == MOST_FAILURES || self.origins == 0 {
                return Err(StopReason::Incomplete.into());
            }
            failures += 1;
            let Some(start) = self.climb()? else { continue };
            if !self.generator.request.unique || self.generator.solve(start, true)?.1 {
                self.generator.keep(start)?;
                failures = 0;
            }
        }
        Ok(())
    }

    /// A new state at the depth, unless the walks get stuck.
    fn climb(&mut self) -> Result<Option<Id>, Halt> {
        let mut state = self.random.u32(..self.origins);
        let Some(mut reached) = self.depth_of(state)? else {
            return Ok(None);
        };
        let mut misses = 0;
        while reached != self.depth || !self.tried.insert(state) {
            if misses == MOST_MISSES {
                return Ok(None);
            }
            // Walks that keep missing grow longer, to get out of a hollow.
            let length = self.depth.saturating_sub(reached).max(1) + self.random.u64(..=misses / 3);
            let end = self.walk(state, length)?;
            let between = reached.min(self.depth)..=reached.max(self.depth);
            misses += 1;
            if let Some(depth) = self.depth_of(end)?.filter(|it| between.contains(it)) {
                misses *= u64::from(depth == reached);
                (state, reached) = (end, depth);
            }
        }
        Ok(Some(state))
    }

    /// Takes random steps, but never straight back, until they have cost `length`. A free step
    /// counts as 1.
    fn walk(&mut self, mut state: Id, length: Cost) -> Result<Id, Halt> {
        let space = self.generator.space;
        let mut meter = self.generator.budget.meter();
        let with_cost = |step: &Step| (step.to, step.cost);
        let mut walked = 0;
        let mut before = state;
        while walked < length {
            meter.expand()?;
            space.release_all();
            let mut steps = match self.generator.direction {
                Direction::Backwards => ways_into(space, state)?,
                Direction::Forwards if space.is_dead_end(state) => break,
                Direction::Forwards => Vec::from_iter(space.steps(state).iter().map(with_cost)),
            };
            meter.generate(steps.len() as u64);
            steps.retain(|&(next, _)| !space.are_equal(next, before));
            let Some(&(next, cost)) = self.random.choice(&steps) else {
                break;
            };
            walked = cost.max(1).saturating_add(walked);
            before = std::mem::replace(&mut state, space.number(next)?);
        }
        Ok(state)
    }

    fn depth_of(&mut self, state: Id) -> Result<Option<Cost>, Halt> {
        if self.generator.direction == Direction::Backwards && state < self.origins {
            return Ok(Some(0));
        }
        if !self.depths.contains_key(&state) {
            let (depth, _) = self.generator.solve(state, false)?;
            self.depths.insert(state, depth);
        }
        Ok(self.depths[&state])
    }
}
