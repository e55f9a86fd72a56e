//! The transposition table: the least cost at which each state has been reached.
//!
//! Those costs carry over between iterations, so after the first visit a state is expanded only
//! along its cheapest known path. A full table takes no more states, and keeps the first ones,
//! which lie nearest the start and so prune the most.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::puzzle::{Compact, Cost};
use crate::run::{Budget, StopReason, lock};
use crate::store::{Form, State, StateSet, hash_of, shard_of};

pub(super) struct Transpositions<'b, S> {
    shards: Vec<Mutex<StateSet<'b, S, Visit>>>,
    budget: &'b Budget,
    iteration: u64,
    is_full: AtomicBool,
    sampled: AtomicU64,
    sampled_repeats: AtomicU64,
}

#[derive(Clone, Copy)]
struct Visit {
    cost: Cost,
    iteration: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// The state is worth expanding, and the table now knows that it is.
    Recorded,
    /// The state is not in the table, and there is no room for it.
    Unrecorded,
    /// Another path does at least as well.
    Repeat,
}

/// Fewer samples than this say nothing.
const ENOUGH_SAMPLES: u64 = 48;

/// The table pays for itself when at least one successor in this many is a repeat.
const SUCCESSORS_PER_REPEAT: u64 = 6;

impl<'b, S: State> Transpositions<'b, S> {
    pub fn new(compact: Option<Compact<S>>, budget: &'b Budget, threads: usize) -> Self {
        let shards = match threads {
            1 => 1,
            threads => (16 * threads).next_power_of_two().min(1024),
        };
        let shard = |_| Mutex::new(StateSet::with(compact, budget));
        Self {
            shards: (0..shards).map(shard).collect(),
            budget,
            iteration: 0,
            is_full: AtomicBool::new(false),
            sampled: AtomicU64::new(0),
            sampled_repeats: AtomicU64::new(0),
        }
    }

    /// Whether so many threads can use it without waiting for each other.
    pub fn suits(&self, threads: usize) -> bool {
        threads == 1 || self.shards.len() > 1
    }

    pub fn begin_iteration(&mut self) {
        self.iteration += 1;
        if self.saves_much().is_some() {
            *self.sampled.get_mut() = 0;
            *self.sampled_repeats.get_mut() = 0;
        }
    }

    /// Judges a path that reaches `state` at `cost`, and records it if it goes on.
    pub fn visit(&self, state: &S, cost: Cost) -> Result<Verdict, StopReason> {
        let hash = hash_of(state);
        let mut shard = lock(&self.shards[shard_of(hash, self.shards.len())]);
        let visit = Visit {
            cost,
            iteration: self.iteration,
        };
        if let Some(id) = shard.find(hash, state) {
            if self.is_repeat(shard.value(id), cost) {
                return Ok(Verdict::Repeat);
            }
            *shard.value_mut(id) = visit;
            return Ok(Verdict::Recorded);
        }
        if !self.is_full.load(Relaxed) && self.leaves_room(shard.growth_bytes()) {
            match shard.add_form(hash, Form::Borrowed(state), visit) {
                Ok(_) => return Ok(Verdict::Recorded),
                Err(StopReason::Memory) => {}
                Err(reason) => return Err(reason),
            }
        }
        self.is_full.store(true, Relaxed);
        Ok(Verdict::Unrecorded)
    }

    /// Whether `state` is known to be reachable for less than `cost`.
    pub fn knows_cheaper(&self, state: &S, cost: Cost) -> bool {
        self.look_up(state).is_some_and(|visit| visit.cost < cost)
    }

    /// Counts a successor that a search without the table would have expanded.
    pub fn sample(&self, state: &S, cost: Cost) {
        let visit = self.look_up(state);
        let is_repeat = visit.is_some_and(|visit| self.is_repeat(&visit, cost));
        self.sampled.fetch_add(1, Relaxed);
        self.sampled_repeats.fetch_add(is_repeat.into(), Relaxed);
    }

    /// Whether the samples show that the table is worth its time, if they are enough to tell.
    pub fn saves_much(&self) -> Option<bool> {
        let sampled = self.sampled.load(Relaxed);
        // A full table misses repeats, so it can show that there are many but never that there are few.
        let saves = self.sampled_repeats.load(Relaxed) * SUCCESSORS_PER_REPEAT >= sampled;
        (sampled >= ENOUGH_SAMPLES && (saves || !self.is_full.load(Relaxed))).then_some(saves)
    }

    pub fn len(&self) -> u64 {
        self.shards.iter().map(|it| lock(it).len() as u64).sum()
    }

    fn is_repeat(&self, visit: &Visit, cost: Cost) -> bool {
        visit.cost < cost || (visit.cost == cost && visit.iteration == self.iteration)
    }

    fn look_up(&self, state: &S) -> Option<Visit> {
        let hash = hash_of(state);
        let shard = lock(&self.shards[shard_of(hash, self.shards.len())]);
        Some(*shard.value(shard.find(hash, state)?))
    }

    /// The stacks need memory too, so the table stops short of the limit.
    fn leaves_room(&self, growth: u64) -> bool {
        let margin = (self.budget.held_bytes() + growth) / 4;
        self.budget.has_room_for(growth + margin)
    }
}
