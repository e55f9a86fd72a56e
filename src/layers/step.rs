//! Shards of hashed states, and expanding one wide layer of them on any number of threads.
//!
//! A thread gathers successors for each shard and inserts them a batch at a time, which makes
//! locks rare and lets the waits for memory overlap.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use super::forms::Found;
use super::graph::{Gathered, Graph};
use crate::run::{StopReason, lock};
use crate::store::{Form, Id, LeasedVec, State, StateSet, hash_of, shard_of};

/// The states whose hashes end alike, in breadth-first order.
pub(super) struct Shard<'a, S> {
    pub states: StateSet<'a, S>,
    /// For each layer that is kept, the number of states when that layer was finished.
    pub ends: LeasedVec<'a, Id>,
    /// The parents of the states that were added one by one, if paths are wanted.
    pub parents: Option<LeasedVec<'a, Id>>,
    /// For each batch inserted, the number of states after it, and the first of the slices that
    /// its parents lay in. That spares most of the search for a parent.
    pub batches: LeasedVec<'a, (Id, u32)>,
}

impl<'a, S: State> Shard<'a, S> {
    pub fn new(graph: &Graph<'a, S>) -> Self {
        Self {
            states: StateSet::with(graph.compact, graph.budget),
            ends: LeasedVec::new(graph.budget),
            parents: graph.keeps_paths.then(|| LeasedVec::new(graph.budget)),
            batches: LeasedVec::new(graph.budget),
        }
    }

    /// Adds a state that is not here yet.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, state: Form<'_, S>, parent: Id) -> Result<(), StopReason> {
        self.states.add_form(hash, state, ())?;
        self.parents.as_mut().map_or(Ok(()), |it| it.push(parent))
    }

    pub fn finish_layer(&mut self) -> Result<(), StopReason> {
        self.ends.push(self.states.len() as Id)
    }

    pub fn layer(&self, depth: usize) -> Range<Id> {
        depth.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[depth]
    }

    pub fn newest(&self) -> Range<Id> {
        self.layer(self.ends.len() - 1)
    }
}

/// States that a thread takes from each shard at a time, on average.
const SLICE_A_SHARD: usize = 64;

/// Successors that a thread gathers for each shard, on average, before it inserts any.
const GATHERED_A_SHARD: usize = 1024;

/// A thread holds no more than this of them, and as much of recent ones: well within its cache.
const MOST_BYTES: usize = 256 << 10;

/// Neighbours in a layer share most of their successors. Catching those repeats among a thread's
/// recent ones spares each several waits for memory. A smaller layer fits the cache as it is.
const LEAST_LAYER_FOR_RECENT: usize = 4096;

/// How many states lie at `depth`, and how many slices they are cut into for threads to take.
pub(super) fn len_and_slices<S: State>(shards: &[Shard<'_, S>], depth: usize) -> (usize, u32) {
    let len: usize = shards.iter().map(|shard| shard.layer(depth).len()).sum();
    (len, len.div_ceil(SLICE_A_SHARD * shards.len()) as u32)
}

/// A slice is the same part of each shard's `layer`: states that were found together, and so have
/// successors in common.
pub(super) fn slice_of(layer: Range<Id>, slice: u32, slices: u32) -> Range<Id> {
    let edge = |slice| (layer.len() as u64 * u64::from(slice) / u64::from(slices)) as Id;
    layer.start + edge(slice)..layer.start + edge(slice + 1)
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

/// Adds the successors of the newest layer to `shards`, unless it meets a target and returns that.
pub(super) fn expand_wide<S: State>(
    graph: &Graph<'_, S>,
    shards: &mut [Shard<'_, S>],
    threads: usize,
) -> Found<S> {
    let (layer_len, slices) = len_and_slices(shards, shards[0].ends.len() - 1);
    let most_held = MOST_BYTES / size_of::<S>().max(1);
    // At first all the slots for recent successors, a power of two, hold a state that is known.
    let first = shards.iter().find_map(|it| it.states.plain().first());
    let known = first.map(|(state, ())| state.clone());
    let log_slots = layer_len.min(most_held).checked_ilog2();
    let shards = Vec::from_iter(shards.iter_mut().map(Mutex::new));
    let (next_slice, target) = (AtomicU32::new(0), OnceLock::new());
    let enough = (GATHERED_A_SHARD * shards.len().max(2)).min(most_held);
    let result = graph.budget.in_parallel(threads, &|| {
        let mut recent = LeasedVec::new(graph.budget);
        if let (Some(known), Some(log), LEAST_LAYER_FOR_RECENT..) = (&known, log_slots, layer_len) {
            // It does without them if there is no memory.
            let _ = recent.resize(1 << log, known.clone());
        }
        // The hash and place of each successor that is not a recent one, and each shard's share.
        let (mut news, mut shares) = (Vec::new(), vec![Vec::new(); shards.len()]);
        let mut insert = |states: &[S], first_slice: u32| {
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
                    if graph.keeps_paths {
                        let batch = (shard.states.len() as Id, first_slice);
                        shard.batches.push(batch)?;
                    }
                    let added = &shard.states.plain()[before..];
                    if let Some(found) = graph.arrows.find_stored_target(added) {
                        target.get_or_init(|| found.clone());
                    }
                }
            }
            Ok(())
        };

        let mut meter = graph.budget.meter();
        let (mut states, mut successors) = (Vec::new(), Gathered::new());
        let mut first_slice = 0;
        while let slice = next_slice.fetch_add(1, Relaxed)
            && slice < slices
        {
            // The states are copied because a list may move while others add to it.
            states.clear();
            for shard in shards.iter().map(lock) {
                let ids = slice_of(shard.newest(), slice, slices);
                let entries = &shard.states.plain()[ids.start as usize..ids.end as usize];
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
