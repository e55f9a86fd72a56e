//! Expanding one wide layer of hashed states, on any number of threads.
//!
//! A thread gathers successors for each shard and inserts them a batch at a time, which makes
//! locks rare and lets the waits for memory overlap.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use super::forms::Paths;
use super::graph::{Gathered, Graph};
use crate::run::{Budget, StopReason, lock};
use crate::store::{Id, LeasedVec, State, StateSet, hash_of, shard_of};

/// The states whose hashes end alike, in breadth-first order.
pub(super) struct Shard<'a, S> {
    pub states: StateSet<'a, S>,
    /// For each batch inserted, the number of states after it, and the first of the slices that
    /// its parents lay in. That spares most of the search for a parent.
    pub batches: LeasedVec<'a, (Id, u32)>,
}

impl<'a, S: State> Shard<'a, S> {
    pub fn new(graph: &dyn Graph<S>, budget: &'a Budget) -> Self {
        Self {
            states: StateSet::with(graph.compact(), budget),
            batches: LeasedVec::new(budget),
        }
    }

    /// The first slice that may hold the parent of one of its states.
    pub fn first_slice_for(&self, id: usize) -> usize {
        let batch = self.batches.partition_point(|&(end, _)| end as usize <= id);
        self.batches.get(batch).map_or(0, |it| it.1 as usize)
    }
}

/// A layer as a range of each shard, cut into the slices that threads take.
pub(super) struct Layer {
    ranges: Vec<Range<usize>>,
    len: usize,
    pub slices: usize,
}

/// States that a thread takes from each shard at a time, on average.
const SLICE_A_SHARD: usize = 64;

/// Successors that a thread gathers for each shard, on average, before it inserts any.
const GATHERED_A_SHARD: usize = 1024;

/// A thread holds no more than this of them, and as much of recent ones: well within its cache.
const MOST_BYTES: usize = 256 << 10;

/// A layer of fewer states is small enough for the cache as it is.
const LEAST_LAYER_FOR_RECENT: usize = 4096;

impl Layer {
    pub fn new(shards: usize, range_of: &dyn Fn(usize) -> Range<usize>) -> Self {
        let ranges = Vec::from_iter((0..shards).map(range_of));
        let len: usize = ranges.iter().map(Range::len).sum();
        Self {
            slices: len.div_ceil(SLICE_A_SHARD * ranges.len()),
            ranges,
            len,
        }
    }

    /// A slice is the same part of every shard: states that were found together, and so have
    /// successors in common.
    pub fn slice(&self, slice: usize, shard: usize) -> Range<usize> {
        let range = &self.ranges[shard];
        let edge =
            |slice| range.start + (range.len() as u64 * slice as u64 / self.slices as u64) as usize;
        edge(slice)..edge(slice + 1)
    }
}

/// Sorts the hashes and places of some states by their shards.
fn share_out(news: &mut Vec<(u64, usize)>, shares: &mut [Vec<(u64, usize)>]) {
    if let [only] = shares {
        return std::mem::swap(only, news);
    }
    for &(hash, place) in &*news {
        shares[shard_of(hash, shares.len())].push((hash, place));
    }
}

/// Adds the successors of `layer` to `shards`, unless it meets a target and returns that.
pub(super) fn expand_wide<S: State>(
    graph: &dyn Graph<S>,
    shards: &mut [Shard<'_, S>],
    layer: &Layer,
    paths: Paths,
    threads: usize,
    budget: &Budget,
) -> Result<Option<S>, StopReason> {
    let known = (shards.iter().find_map(|it| it.states.states().next())).map(Cow::into_owned);
    let shards = Vec::from_iter(shards.iter_mut().map(Mutex::new));
    let (next_slice, target) = (AtomicUsize::new(0), OnceLock::new());
    let enough = (GATHERED_A_SHARD * shards.len().max(2)).min(MOST_BYTES / size_of::<S>().max(1));
    let result = budget.in_parallel(threads, &|| {
        let mut recent = recent_slots(known.as_ref(), layer.len, budget);
        // The hash and place of each successor that is not a recent one, and each shard's share.
        let (mut news, mut shares) = (Vec::new(), vec![Vec::new(); shards.len()]);
        let mut insert = |states: &[S], first_slice: usize| {
            keep_news(states, &mut recent, &mut news);
            share_out(&mut news, &mut shares);
            // Shards that are free come first, so that threads do not queue behind each other.
            for may_wait in [false, true] {
                for (share, shard) in shares.iter_mut().zip(&shards) {
                    let shard = match may_wait {
                        _ if share.is_empty() => None,
                        true => Some(lock(shard)),
                        false => shard.try_lock().ok(),
                    };
                    let Some(mut shard) = shard else { continue };
                    let before = shard.states.len();
                    shard.states.insert_batch(states, share)?;
                    if paths == Paths::Wanted {
                        let batch = (shard.states.len() as Id, first_slice as u32);
                        shard.batches.push(batch)?;
                    }
                    let added = &shard.states.plain()[before..];
                    if let Some(found) = graph.find_stored_target(added) {
                        target.get_or_init(|| found.clone());
                    }
                }
            }
            Ok(())
        };

        let mut meter = budget.meter();
        let (mut states, mut successors) = (Vec::new(), Gathered::new());
        let mut first_slice = 0;
        while let slice = next_slice.fetch_add(1, Relaxed)
            && slice < layer.slices
        {
            // The states are copied because a list may move while others add to it.
            states.clear();
            for (number, shard) in shards.iter().enumerate() {
                let shard = lock(shard);
                let entries = &shard.states.plain()[layer.slice(slice, number)];
                states.extend(entries.iter().map(|(state, ())| state.clone()));
            }
            for few in states.chunks(32) {
                if successors.len == 0 {
                    first_slice = slice;
                }
                successors.expand(graph, few, &mut meter)?;
                if successors.len >= enough {
                    insert(successors.take(), first_slice)?;
                }
                if target.get().is_some() {
                    return Ok(());
                }
            }
        }
        insert(successors.take(), first_slice)
    });
    match target.into_inner() {
        None => result.map(|()| None),
        target => Ok(target),
    }
}

/// Room for the successors that one thread made lately: a power of two of slots, or none. At first
/// all hold a state that is `known`.
///
/// Neighbours in a layer share most of their successors. Catching those repeats in the processor's
/// cache spares each of them several waits for memory.
fn recent_slots<'b, S: State>(
    known: Option<&S>,
    layer_len: usize,
    budget: &'b Budget,
) -> LeasedVec<'b, S> {
    let mut slots = LeasedVec::new(budget);
    let most = layer_len.min(MOST_BYTES / size_of::<S>().max(1));
    if let (Some(known), Some(log), LEAST_LAYER_FOR_RECENT..) =
        (known, most.checked_ilog2(), layer_len)
    {
        // It does without slots if there is no memory for them.
        let _ = slots.resize(1 << log, known.clone());
    }
    slots
}

/// Sets `news` to the hash and place of each of `states` that is not a `recent` one. A state takes
/// the slot of its hash from whatever was there.
#[inline(never)]
fn keep_news<S: State>(states: &[S], recent: &mut [S], news: &mut Vec<(u64, usize)>) {
    news.clear();
    news.extend(states.iter().map(hash_of).zip(0..));
    let Some(mask) = recent.len().checked_sub(1) else {
        return;
    };
    let (hashes, mut kept) = (&mut news[..states.len()], 0);
    for (place, state) in states.iter().enumerate() {
        let hash = hashes[place].0;
        let before = std::mem::replace(&mut recent[(hash >> 8) as usize & mask], state.clone());
        // Whether it is news cannot be predicted, so it is written either way, and not counted if
        // it is old.
        hashes[kept] = (hash, place);
        kept += usize::from(before != *state);
    }
    news.truncate(kept);
}
