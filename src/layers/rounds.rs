//! Expanding a layer whose states are dear to make, such as those that own memory.
//!
//! It goes in rounds. Threads expand some states and look their successors up, which needs no lock
//! since nothing is added meanwhile. A repeat is freed by the thread that made it, and never copied.
//! Then one thread adds the new states, which is a small part of the work.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::forms::{Found, Layers};
use super::graph::Graph;
use super::step::Shard;
use crate::run::{Meter, Pace, StopReason};
use crate::store::{Form, Id, State, StateList, hash_of};

pub(super) struct Rounds<'r, 'a, S> {
    pub graph: &'a Graph<'a, S>,
    pub shard: &'r mut Shard<'a, S>,
    /// A sweep from the other end, whose states are targets.
    pub other: Option<&'r dyn Layers<S>>,
}

/// What one thread has found in this round, on lines of the cache that no other writes to.
#[repr(align(128))]
struct Finds<'a, S> {
    /// Successors that wait to be looked up together, each with its parent.
    pending: StateList<'a, S, Id>,
    /// Those that were new.
    news: StateList<'a, S, Id>,
    target: Option<S>,
    time: Duration,
    neighbours: Vec<S>,
    hashes: Vec<u64>,
    scratch: Option<S>,
}

/// Enough look-ups to wait for memory together.
const LOOKED_UP_TOGETHER: usize = 24;

/// How many new states ahead a slot is loaded.
const LOOKAHEAD: usize = 16;

/// A thread takes about one part in this many of its round at a time.
const TURNS_A_ROUND: usize = 32;

impl<'a, S: State> Rounds<'_, 'a, S> {
    /// Expands the newest layer, and returns the first new state that is a target.
    pub fn expand(&mut self, pace: &mut Pace) -> Found<S> {
        let (layer, budget) = (self.shard.newest(), self.graph.budget);
        let threads = budget.threads_for(pace, layer.len() as u64);
        let no_finds = |_| Finds {
            news: StateList::new(self.graph.compact, budget),
            pending: StateList::new(self.graph.compact, budget),
            target: None,
            time: Duration::ZERO,
            neighbours: Vec::new(),
            hashes: Vec::new(),
            scratch: None,
        };
        let mut all = Vec::from_iter((0..threads).map(no_finds));
        let mut target = None;
        if let [finds] = &mut all[..] {
            let (began, mut meter) = (Instant::now(), budget.meter());
            let mut parents = layer.clone();
            while target.is_none() && !parents.is_empty() {
                self.look_around_some(&mut parents, finds, &mut meter)?;
                target = self.add(finds)?;
            }
            finds.time = began.elapsed();
        } else {
            let round = pace.longest_round(threads).max(threads as u64) as usize;
            let mut firsts = layer.clone().step_by(round);
            while let (None, Some(first)) = (&target, firsts.next()) {
                let end = layer.end.min(first.saturating_add(round as Id));
                self.look_around_together(first as usize..end as usize, &mut all)?;
                for finds in &mut all {
                    target = target.or(self.add(finds)?);
                }
            }
        }
        pace.record(all.iter().map(|it| it.time).sum(), layer.len() as u64);
        Ok(target)
    }

    fn look_around_together(
        &self,
        parents: Range<usize>,
        all: &mut [Finds<'a, S>],
    ) -> Result<(), StopReason> {
        let budget = self.graph.budget;
        let turn = parents.len().div_ceil(TURNS_A_ROUND * all.len());
        let next = AtomicUsize::new(parents.start);
        budget.share_out(all.len(), all.iter_mut(), |finds| {
            let (began, mut meter) = (Instant::now(), budget.meter());
            while let first = next.fetch_add(turn, Relaxed)
                && first < parents.end
            {
                let mut ours = first as Id..parents.end.min(first + turn) as Id;
                while finds.target.is_none() && !ours.is_empty() {
                    self.look_around_some(&mut ours, finds, &mut meter)?;
                }
                if finds.target.is_some() {
                    next.store(parents.end, Relaxed);
                }
            }
            finds.time += began.elapsed();
            Ok(())
        })
    }

    /// Takes a few of `parents`, and notes those of their neighbours that have not been seen.
    #[inline(never)]
    fn look_around_some(
        &self,
        parents: &mut Range<Id>,
        finds: &mut Finds<'a, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        while finds.pending.len() < LOOKED_UP_TOGETHER
            && finds.target.is_none()
            && let Some(parent) = parents.next()
        {
            self.gather(parent, finds, meter)?;
            // Where every neighbour is a known one, this could otherwise take the whole layer.
            if parent.is_multiple_of(64) {
                break;
            }
        }
        let known = finds.news.len() as Id;
        for place in 0..finds.pending.len() as Id {
            self.shard.states.prefetch_match(finds.pending.hash(place));
        }
        finds.pending.drain(|hash, state, parent| {
            if self.shard.states.find_form(hash, &state).is_some() {
                return Ok(());
            }
            self.other.inspect(|other| other.prefetch(hash));
            finds.news.push(hash, state, parent)
        })?;
        if let (None, Some(other)) = (&finds.target, self.other) {
            let met = (known..finds.news.len() as Id).find(|&it| other.holds(&finds.news, it));
            finds.target = met.map(|place| finds.news.state(place).into_owned());
        }
        Ok(())
    }

    #[inline(always)]
    fn gather(
        &self,
        parent: Id,
        finds: &mut Finds<'a, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        let (graph, arrows, states) = (self.graph, &*self.graph.arrows, &self.shard.states);
        let state = &*states.state(parent);
        meter.expand()?;
        let mut result = Ok(());
        let is_compact = states.is_compact();
        let in_place = arrows.play(state, &mut finds.scratch, &mut |next| {
            meter.generate(1);
            let hash = hash_of(next);
            states.prefetch_slot(hash);
            if finds.target.is_none() {
                finds.target = arrows.find_target(std::slice::from_ref(next)).cloned();
            }
            // Unless it can wait as bytes, a repeat must be dropped before it is cloned.
            if result.is_ok() && (is_compact || states.find(hash, next).is_none()) {
                result = finds.pending.push(hash, Form::Borrowed(next), parent);
            }
        });
        if !in_place.unwrap_or_else(|| graph.list_neighbours(state, &mut finds.neighbours)) {
            meter.refund(1);
        }
        if in_place.is_some() {
            return result;
        }
        meter.generate(finds.neighbours.len() as u64);
        finds.target = arrows.find_target(&finds.neighbours).cloned();
        finds.neighbours.drain(..).try_for_each(|next| {
            let hash = hash_of(&next);
            states.prefetch_slot(hash);
            finds.pending.push(hash, Form::Owned(next), parent)
        })
    }

    /// Adds what a thread has found, and returns its target if it has one.
    fn add(&mut self, finds: &mut Finds<'a, S>) -> Found<S> {
        let later = (LOOKAHEAD as Id..finds.news.len() as Id).map(|place| finds.news.hash(place));
        finds.hashes.clear();
        finds.hashes.extend(later);
        let mut ahead = finds.hashes.iter();
        finds.news.drain(|hash, state, parent| {
            if let Some(&hash) = ahead.next() {
                self.shard.states.prefetch_slot(hash);
            }
            match self.shard.states.find_form(hash, &state) {
                Some(_) => Ok(()),
                None => self.shard.add(hash, state, parent),
            }
        })?;
        Ok(finds.target.take())
    }
}
