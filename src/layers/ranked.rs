//! Layers as bit tables over ranks: a few bits a rank, and no hashing.
//!
//! Expanding a layer only marks the rank of each successor, in a set that no other thread is using.
//! That takes no test and no atomic instruction. The states seen before are dropped afterwards, a
//! word at a time. A layer is walked in the order of its ranks, which keeps the marks close together.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock};

use fixedbitset::FixedBitSet;
use multiversion::multiversion;

use super::forms::{Found, Layers, Wanted, poll_at_times};
use super::graph::{Gathered, Graph};
use super::hashed::Hashed;
use super::trail::{Trail, label};
use crate::puzzle::Ranking;
use crate::run::{Error, Halt, Lease, StopReason, lock};
use crate::store::{RankSet, State};

struct Ranked<'a, S, R> {
    graph: &'a Graph<'a, S>,
    ranking: &'a R,
    seen: FixedBitSet,
    seen_len: u64,
    newest: RankSet<'a>,
    newest_len: u64,
    /// The successors of the newest layer, so far.
    marks: Vec<Mutex<RankSet<'a>>>,
    trail: Option<Trail<'a>>,
    /// For `seen` and any labels.
    _lease: Lease<'a>,
}

/// Enough states to keep the loops long, and few enough that their successors stay in the cache.
const EXPANDED_TOGETHER: usize = 64;

/// Marking is a small part of the work, so any more threads can take turns at this many sets.
const MOST_MARK_SETS: usize = 8;

pub(super) type AnyLayers<'a, S> = Box<dyn Layers<S> + 'a>;

/// A ranking as a sweep holds it, so that none of this file is compiled for a puzzle without one.
pub(crate) trait Ranks<S>: Ranking<S> {
    /// Takes over the layers of `hashed`, or returns `None` if the tables do not fit.
    fn take_over<'a>(&'a self, hashed: &Hashed<'a, S>) -> Result<Option<AnyLayers<'a, S>>, Halt>;
}

impl<S: State, R: Ranking<S>> Ranks<S> for R {
    fn take_over<'a>(&'a self, hashed: &Hashed<'a, S>) -> Result<Option<AnyLayers<'a, S>>, Halt> {
        let (ranking, graph, budget) = (self, hashed.graph, hashed.graph.budget);
        let table_bytes = RankSet::bytes_for(ranking.size());
        let label_bits = 2 * u64::from(graph.keeps_paths && graph.is_reversible);
        let fits = budget.has_room_for(table_bytes.saturating_mul(3 + label_bits));
        let (Ok(size), true) = (usize::try_from(ranking.size()), fits) else {
            return Ok(None);
        };
        let mut lease = budget.lease();
        lease.resize(table_bytes * (1 + label_bits))?;
        let mut ranked = Ranked {
            graph,
            ranking,
            seen: RankSet::table(size),
            seen_len: hashed.forgotten,
            newest: RankSet::new(size, budget)?,
            newest_len: 0,
            marks: vec![Mutex::new(RankSet::new(size, budget)?)],
            trail: graph
                .keeps_paths
                .then(|| Trail::new(graph.is_reversible, size, budget)),
            _lease: lease,
        };
        for depth in 0..hashed.layer_count() {
            // These first states also test the ranking, which could not fail visibly later.
            let is_misranked = &mut |state: &S| {
                let rank = ranking.rank(state);
                rank >= ranking.size()
                    || ranking.unrank(rank) != *state
                    || lock(&ranked.marks[0]).insert_all(&[rank]).is_err()
            };
            if let Some(state) = hashed.find_within(&|shard| shard.layer(depth), is_misranked)? {
                let fault = format!(
                    "the rank of {state:?} is out of range, or does not give that state back"
                );
                return Err(Error::broken_contract(fault).into());
            }
            ranked.finish_layer()?;
        }
        Ok(Some(Box::new(ranked)))
    }
}

impl<S: State, R: Ranking<S>> Layers<S> for Ranked<'_, S, R> {
    fn advance(&mut self, threads: usize, other: Option<&dyn Layers<S>>) -> Found<S> {
        if let Some(target) = self.mark_successors(threads)? {
            return Ok(Some(target));
        }
        self.finish_layer()?;
        let Some(other) = other else { return Ok(None) };
        Ok(match other.seen_ranks() {
            Some(seen) => self
                .newest
                .shared_with(seen)
                .map(|it| self.ranking.unrank(it as u64)),
            None => self.find_newest(&mut |state| other.contains(state))?,
        })
    }

    fn stored(&self) -> u64 {
        self.seen_len
    }

    fn layer_len(&self) -> u64 {
        self.newest_len
    }

    fn contains(&self, state: &S) -> bool {
        self.seen.contains(self.ranking.rank(state) as usize)
    }

    fn parent(&self, child: &S, depth: usize) -> Found<S> {
        let (graph, list) = (self.graph, &mut Vec::new());
        let Some(trail) = &self.trail else {
            return Ok(None);
        };
        if let Some(labels) = &trail.labels {
            return Ok(graph.find_neighbour(child, list, &|state| {
                let rank = self.ranking.rank(state) as usize;
                labels.each_ref().map(|bits| bits.contains(rank)) == label(depth)
            }));
        }
        let leads_there = &mut |it: &S| graph.list_neighbours(it, list) && list.contains(child);
        self.find_among(&mut trail.ranks_at(depth), leads_there)
    }

    fn find_newest(&self, is_wanted: &mut Wanted<'_, S>) -> Found<S> {
        self.find_among(&mut self.newest.ranks(), is_wanted)
    }

    fn seen_ranks(&self) -> Option<&FixedBitSet> {
        Some(&self.seen)
    }
}

impl<S: State, R: Ranking<S>> Ranked<'_, S, R> {
    fn find_among(
        &self,
        ranks: &mut dyn Iterator<Item = usize>,
        is_wanted: &mut Wanted<'_, S>,
    ) -> Found<S> {
        for (turn, rank) in ranks.enumerate() {
            let state = self.ranking.unrank(rank as u64);
            if is_wanted(&state) {
                return Ok(Some(state));
            }
            poll_at_times(self.graph.budget, turn)?;
        }
        Ok(None)
    }

    /// Marks them all, unless it meets a target and returns that.
    fn mark_successors(&mut self, threads: usize) -> Found<S> {
        let (size, budget) = (self.ranking.size(), self.graph.budget);
        // More sets only gain speed, so they leave room for another sweep and for the trail.
        while self.marks.len() < threads.min(MOST_MARK_SETS)
            && budget.has_room_for(RankSet::bytes_for(size) * 6)
        {
            let marks = RankSet::new(size as usize, budget)?;
            self.marks.push(Mutex::new(marks));
        }
        for marks in &self.marks {
            lock(marks).prepare_for(self.newest_len / self.marks.len() as u64);
        }
        let (next_thread, next_run) = (AtomicUsize::new(0), AtomicUsize::new(0));
        // Long runs keep threads apart in memory, and many runs keep them equally busy.
        let run_len = self.newest.blocks().len().div_ceil(threads * 32).max(1);
        let runs = self.newest.blocks().chunks(run_len);
        let claim = || runs.clone().nth(next_run.fetch_add(1, Relaxed));
        let target = OnceLock::new();
        let work = || self.mark_runs(&claim, next_thread.fetch_add(1, Relaxed), &target);
        let result = budget.in_parallel(threads, &work);
        match target.into_inner() {
            None => result.map(|()| None),
            target => Ok(target),
        }
    }

    /// Makes a layer of the marks that are new.
    fn finish_layer(&mut self) -> Result<(), StopReason> {
        self.newest.clear();
        self.newest_len = 0;
        for marks in &self.marks {
            self.newest_len += lock(marks).drain(&mut self.seen, &mut self.newest)?;
        }
        self.newest.sort();
        self.seen_len += self.newest_len;
        let trail = self.trail.as_mut();
        trail.map_or(Ok(()), |trail| trail.add_layer(&self.newest))
    }

    /// One thread's share of the marking.
    fn mark_runs<'r>(
        &self,
        claim: &dyn Fn() -> Option<&'r [u32]>,
        thread: usize,
        target: &OnceLock<S>,
    ) -> Result<(), StopReason> {
        let (graph, ranking, newest) = (self.graph, self.ranking, &self.newest);
        let mark = |ranks: &[u64]| any_free(&self.marks, thread).insert_all(ranks);
        let mut meter = graph.budget.meter();
        let mut ranks = [0; EXPANDED_TOGETHER + RankSet::ROOM_FOR_A_BLOCK];
        let (mut states, mut successors) = (Vec::new(), Gathered::new());
        // The ranks of successors wait here until they make a whole batch.
        let (mut waiting, mut waiting_len) = (Vec::new(), 0);
        let mut blocks = std::iter::from_fn(claim).flatten().peekable();
        while blocks.peek().is_some() && target.get().is_none() {
            let mut len = 0;
            while let Some(room) = ranks[len..].first_chunk_mut()
                && let Some(&block) = blocks.next()
            {
                len += newest.write_block(block, room);
            }
            for few in ranks[..len].chunks(2 * EXPANDED_TOGETHER) {
                if states.len() < few.len() {
                    states.resize(few.len(), ranking.unrank(few[0] as u64));
                }
                let states = &mut states[..few.len()];
                unrank_all(ranking, few, states);
                successors.expand(graph, states, &mut meter)?;
                let successors = successors.take();
                if let Some(found) = graph.arrows.find_target(successors) {
                    target.get_or_init(|| found.clone());
                }
                let len = waiting_len + successors.len();
                waiting.resize(waiting.len().max(len), 0);
                rank_all(ranking, successors, &mut waiting[waiting_len..len]);
                waiting_len = len % RankSet::BATCH;
                if len > waiting_len {
                    mark(&waiting[..len - waiting_len])?;
                    waiting.copy_within(len - waiting_len..len, 0);
                }
            }
        }
        mark(&waiting[..waiting_len])
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn rank_all<S, R: Ranking<S>>(ranking: &R, states: &[S], ranks: &mut [u64]) {
    for (rank, state) in ranks.iter_mut().zip(states) {
        *rank = ranking.rank(state);
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn unrank_all<S, R: Ranking<S>>(ranking: &R, ranks: &[usize], states: &mut [S]) {
    for (state, &rank) in states.iter_mut().zip(ranks) {
        *state = ranking.unrank(rank as u64);
    }
}

/// Locks the first of `sets` that is free, counting from `first`, or else waits for that one.
fn any_free<T>(sets: &[Mutex<T>], first: usize) -> MutexGuard<'_, T> {
    let set = |offset| &sets[(first + offset) % sets.len()];
    let free = (0..sets.len()).find_map(|offset| set(offset).try_lock().ok());
    free.unwrap_or_else(|| lock(set(0)))
}
