//! Sampling where the states are too many to count: walking at random, and solving to measure.
//!
//! A walk seldom ends as far from the goal as it is long. So it is solved and then lengthened by
//! what is still missing, which never overshoots by much. Only least costs steer it, and never a
//! solution's moves, since which solution is found depends on the threads.

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::generator::{Generator, ways_into};
use super::solver::Solver;
use crate::puzzle::Cost;
use crate::run::{Halt, StopReason};
use crate::store::Id;

/// A climb begins again after this many walks in a row that get no nearer.
const MOST_MISSES: u64 = 48;

/// After this many climbs in a row that find no new start, there is probably none.
const MOST_FAILURES: usize = 64;

/// The walks for one depth.
struct Walks {
    random: Rng,
    /// How many states there are to begin from.
    origins: Id,
    /// The least cost of each state that was solved.
    depths: HashMap<Id, Option<Cost>>,
    /// The states at the depth that were kept or turned down.
    tried: HashSet<Id>,
}

impl<S: Solver + ?Sized, T> Generator<'_, S, T> {
    /// Samples every pending depth.
    pub fn sample_by_walks(&mut self) -> Result<(), Halt> {
        while let Some(&depth) = self.pending.front() {
            self.number_origins()?;
            self.open_sample(depth, None);
            let mut walks = Walks {
                random: Rng::with_seed(self.seed_for(depth)),
                origins: self.space.len() as Id,
                depths: HashMap::new(),
                tried: HashSet::new(),
            };
            let mut failures = 0;
            while !self.is_sample_full() {
                if failures == MOST_FAILURES || walks.origins == 0 {
                    return Err(StopReason::Incomplete.into());
                }
                failures += 1;
                if let Some(start) = self.climb(depth, &mut walks)?
                    && (!self.request.unique || self.solve(start, true)?.1)
                {
                    self.keep(start)?;
                    failures = 0;
                }
            }
        }
        Ok(())
    }

    /// A new state at the depth `wanted`, unless the walks get stuck.
    fn climb(&self, wanted: Cost, walks: &mut Walks) -> Result<Option<Id>, Halt> {
        let mut state = walks.random.u32(..walks.origins);
        let Some(mut reached) = self.depth_of(state, walks)? else {
            return Ok(None);
        };
        let mut misses = 0;
        while reached != wanted || !walks.tried.insert(state) {
            if misses == MOST_MISSES {
                return Ok(None);
            }
            // Walks that keep missing grow longer, to get out of a hollow.
            let length = wanted.saturating_sub(reached).max(1) + walks.random.u64(..=misses / 3);
            let end = self.walk(state, length, &mut walks.random)?;
            let between = reached.min(wanted)..=reached.max(wanted);
            misses += 1;
            if let Some(depth) = self.depth_of(end, walks)?.filter(|it| between.contains(it)) {
                misses *= u64::from(depth == reached);
                (state, reached) = (end, depth);
            }
        }
        Ok(Some(state))
    }

    /// Takes random steps, but never straight back, until they have cost `length`. A free step
    /// counts as 1.
    fn walk(&self, mut state: Id, length: Cost, random: &mut Rng) -> Result<Id, Halt> {
        let space = self.space;
        let mut meter = self.budget.meter();
        let mut walked = 0;
        let mut before = state;
        while walked < length {
            meter.expand()?;
            space.release_all();
            let mut steps = match self.is_backwards {
                true => ways_into(space, state)?,
                false if space.is_dead_end(state) => break,
                false => Vec::from_iter(space.steps(state).iter().map(|it| (it.to, it.cost))),
            };
            meter.generate(steps.len() as u64);
            steps.retain(|&(next, _)| !space.are_equal(next, before));
            let Some(&(next, cost)) = random.choice(&steps) else {
                break;
            };
            walked = cost.max(1).saturating_add(walked);
            before = std::mem::replace(&mut state, space.number(next)?);
        }
        Ok(state)
    }

    fn depth_of(&self, state: Id, walks: &mut Walks) -> Result<Option<Cost>, Halt> {
        if self.is_backwards && state < walks.origins {
            return Ok(Some(0));
        }
        if !walks.depths.contains_key(&state) {
            walks.depths.insert(state, self.solve(state, false)?.0);
        }
        Ok(walks.depths[&state])
    }
}
