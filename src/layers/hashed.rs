//! Layers of hashed states, for any puzzle.
//!
//! States are split by hash into shards, each an arena in breadth-first order, so a layer is one
//! range of each shard. A thread gathers successors for each shard and inserts them a batch at a
//! time, which makes locks rare and lets the waits for memory overlap.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use super::gathered::Gathered;
use super::recent::Recent;
use super::{Expansion, Graph, find_polling};
use crate::run::{Budget, Halt, StopReason, lock};
use crate::store::{LeasedVec, StateSet, hash_of, shard_of};

pub(super) struct Hashed<'a, G: Graph> {
    graph: &'a G,
    budget: &'a Budget,
    shards: Vec<StateSet<'a, G::State>>,
    /// For each layer in turn, the length of each shard when that layer was finished.
    ends: LeasedVec<'a, u32>,
}

/// States that a thread takes from each shard at a time, on average.
const SLICE_A_SHARD: usize = 64;

/// Successors that a thread gathers for each shard, on average, before it inserts any.
const GATHERED_A_SHARD: usize = 1024;

/// A thread holds no more than this of them, however large they are.
const MOST_GATHERED_BYTES: usize = 256 << 10;

impl<'a, G: Graph> Hashed<'a, G> {
    pub fn new(
        graph: &'a G,
        roots: impl IntoIterator<Item = G::State>,
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let shards = match budget.threads() {
            1 => 1,
            threads => (2 * threads).next_power_of_two().min(256),
        };
        let mut layers = Self {
            graph,
            budget,
            shards: (0..shards).map(|_| StateSet::new(budget)).collect(),
            ends: LeasedVec::new(budget),
        };
        for (count, root) in (1u64..).zip(roots) {
            let hash = hash_of(&root);
            layers.shards[shard_of(hash, shards)].insert(hash, root, ())?;
            if count % 256 == 0 {
                budget.poll()?;
            }
        }
        layers.finish_layer()?;
        Ok(layers)
    }

    pub fn layer_count(&self) -> usize {
        self.ends.len() / self.shards.len()
    }

    pub fn layer_len(&self) -> u64 {
        let depth = self.layer_count() - 1;
        let lens = (0..self.shards.len()).map(|shard| self.range(shard, depth).len() as u64);
        lens.sum()
    }

    pub fn layer(&self, depth: usize) -> impl Iterator<Item = &G::State> {
        let shards = self.shards.iter().enumerate();
        shards
            .flat_map(move |(shard, set)| &set.entries()[self.range(shard, depth)])
            .map(|(state, ())| state)
    }

    pub fn newest(&self) -> impl Iterator<Item = &G::State> {
        self.layer(self.layer_count() - 1)
    }

    pub fn contains(&self, state: &G::State) -> bool {
        self.locate(state).is_some()
    }

    /// A state at `depth` with an arrow to `child`.
    pub fn parent(&self, child: &G::State, depth: usize) -> Result<Option<G::State>, StopReason> {
        if self.graph.is_symmetric() {
            return Ok(self.graph.find_neighbour(child, |state| {
                self.locate(state)
                    .is_some_and(|(shard, id)| self.range(shard, depth).contains(&id))
            }));
        }
        let leads_there = |state: &&G::State| self.graph.has_arrow(state, child);
        Ok(find_polling(self.layer(depth), leads_there, self.budget)?.cloned())
    }

    /// Expands the newest layer.
    pub fn advance(&mut self, threads: usize) -> Expansion<G::State> {
        let before = self.len();
        let depth = self.layer_count() - 1;
        let layer = Vec::from_iter((0..self.shards.len()).map(|shard| self.range(shard, depth)));
        let layer_len = self.layer_len() as usize;
        let step = Step {
            graph: self.graph,
            budget: self.budget,
            shards: self.shards.iter_mut().map(Mutex::new).collect(),
            slices: layer_len.div_ceil(SLICE_A_SHARD * layer.len()),
            layer,
            layer_len,
            next_slice: AtomicUsize::new(0),
            target: OnceLock::new(),
        };
        let result = self.budget.in_parallel(threads, &|| step.work());
        let target = match step.target.into_inner() {
            None => result.and_then(|()| self.finish_layer()).map(|()| None),
            target => Ok(target),
        };
        Expansion {
            added: self.len() - before,
            target: target.map_err(Halt::from),
        }
    }

    fn len(&self) -> u64 {
        self.shards.iter().map(|shard| shard.len() as u64).sum()
    }

    fn locate(&self, state: &G::State) -> Option<(usize, usize)> {
        let hash = hash_of(state);
        let shard = shard_of(hash, self.shards.len());
        Some((shard, self.shards[shard].find(hash, state)? as usize))
    }

    fn range(&self, shard: usize, depth: usize) -> Range<usize> {
        let end = |depth: usize| self.ends[depth * self.shards.len() + shard] as usize;
        depth.checked_sub(1).map_or(0, end)..end(depth)
    }

    fn finish_layer(&mut self) -> Result<(), StopReason> {
        let mut lens = self.shards.iter().map(|shard| shard.len() as u32);
        lens.try_for_each(|len| self.ends.push(len))
    }
}

/// The expansion of one layer, shared by its threads.
struct Step<'s, 'a, G: Graph> {
    graph: &'a G,
    budget: &'a Budget,
    shards: Vec<Mutex<&'s mut StateSet<'a, G::State>>>,
    /// The layer's range in each shard.
    layer: Vec<Range<usize>>,
    layer_len: usize,
    slices: usize,
    next_slice: AtomicUsize,
    target: OnceLock<G::State>,
}

impl<G: Graph> Step<'_, '_, G> {
    fn work(&self) -> Result<(), StopReason> {
        let mut meter = self.budget.meter();
        let (mut states, mut successors) = (Vec::new(), Gathered::new());
        let mut batches = vec![Vec::new(); self.shards.len()];
        let enough = (GATHERED_A_SHARD * batches.len().max(4))
            .min(MOST_GATHERED_BYTES / size_of::<G::State>().max(1));
        let mut recent = Recent::new(self.layer_len, self.budget);
        while let slice = self.next_slice.fetch_add(1, Relaxed)
            && slice < self.slices
        {
            self.copy_slice(slice, &mut states);
            for few in states.chunks(32) {
                successors.expand(self.graph, few, &mut meter)?;
                if successors.len() >= enough {
                    self.insert(successors.take(), &mut recent, &mut batches)?;
                }
                if self.target.get().is_some() {
                    return Ok(());
                }
            }
        }
        self.insert(successors.take(), &mut recent, &mut batches)
    }

    /// Takes the same part of every shard: states that were found together, and so have successors
    /// in common. They are copied because an arena may move while others add to it.
    fn copy_slice(&self, slice: usize, states: &mut Vec<G::State>) {
        states.clear();
        for (shard, layer) in self.shards.iter().zip(&self.layer) {
            let edge = |slice| {
                layer.start + (layer.len() as u64 * slice as u64 / self.slices as u64) as usize
            };
            let shard = lock(shard);
            let entries = &shard.entries()[edge(slice)..edge(slice + 1)];
            states.extend(entries.iter().map(|(state, ())| state.clone()));
        }
    }

    /// `batches` is room for each shard's share of `states`, as their hashes and places.
    fn insert(
        &self,
        states: &[G::State],
        recent: &mut Recent<'_, G::State>,
        batches: &mut [Vec<(u64, usize)>],
    ) -> Result<(), StopReason> {
        for (place, state) in states.iter().enumerate() {
            let hash = hash_of(state);
            // Whether it is news cannot be predicted, so arithmetic keeps it, not a branch.
            let batch = &mut batches[shard_of(hash, batches.len())];
            batch.push((hash, place));
            batch.truncate(batch.len() - usize::from(!recent.is_news(hash, state)));
        }
        // Shards that are free come first, so that threads do not queue behind each other.
        for may_wait in [false, true] {
            for (shard, batch) in self.shards.iter().zip(&mut *batches) {
                if batch.is_empty() {
                    continue;
                }
                let shard = if may_wait {
                    Some(lock(shard))
                } else {
                    shard.try_lock().ok()
                };
                let Some(mut shard) = shard else { continue };
                let known = shard.len();
                shard.insert_batch(states, batch)?;
                batch.clear();
                let new = shard.entries()[known..].iter().map(|(state, ())| state);
                if let Some(target) = self.graph.find_target(new) {
                    self.target.get_or_init(|| target.clone());
                }
            }
        }
        Ok(())
    }
}
