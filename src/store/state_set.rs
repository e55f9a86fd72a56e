//! States, each stored once, in the order of their arrival.
//!
//! The states lie in an arena and the hash table holds only their four-byte numbers. When the
//! table fills, it is freed and rebuilt from the arena, so two tables never exist at once.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::LeasedVec;
use super::pages::{TablePages, prefetch};
use crate::run::{Budget, Lease, StopReason};

/// A state's place in the order of arrival.
pub(crate) type Id = u32;

#[inline(always)]
pub(crate) fn hash_of(state: &impl Hash) -> u64 {
    FixedState::default().hash_one(state)
}

/// Which of `shards` sets, a power of two, a hash belongs to. It reads bits that no table does.
#[inline(always)]
pub(crate) fn shard_of(hash: u64, shards: usize) -> usize {
    (hash >> 40) as usize & (shards - 1)
}

/// A set of states, each with a value `V` beside it.
pub(crate) struct StateSet<'b, S, V = ()> {
    entries: LeasedVec<'b, (S, V)>,
    index: HashTable<Id, TablePages>,
    index_lease: Lease<'b>,
    budget: &'b Budget,
}

/// How many insertions ahead a slot is prefetched.
const LOOKAHEAD: usize = 24;

impl<'b, S: Eq + Hash, V> StateSet<'b, S, V> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            entries: LeasedVec::new(budget),
            index: HashTable::new_in(TablePages::default()),
            index_lease: budget.lease(),
            budget,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn entries(&self) -> &[(S, V)] {
        &self.entries
    }

    #[inline(always)]
    pub fn state(&self, id: Id) -> &S {
        &self.entries[id as usize].0
    }

    #[inline(always)]
    pub fn value(&self, id: Id) -> &V {
        &self.entries[id as usize].1
    }

    #[inline(always)]
    pub fn value_mut(&mut self, id: Id) -> &mut V {
        &mut self.entries[id as usize].1
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, state: &S) -> Option<Id> {
        let entries = &*self.entries;
        let is_it = |&id: &Id| entries[id as usize].0 == *state;
        self.index.find(hash, is_it).copied()
    }

    /// Adds a state that [`find`](Self::find) did not find.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, state: S, value: V) -> Result<Id, StopReason> {
        self.entries.reserve(1)?;
        if self.index.len() == self.index.capacity() {
            self.rebuild_index()?;
        }
        let id = self.entries.len() as Id;
        self.entries.push_reserved((state, value));
        // There is room, so the table never asks for a hash again.
        self.index.insert_unique(hash, id, |_| 0);
        Ok(id)
    }

    /// Adds a state unless it is here already, and says whether it was new.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, state: S, value: V) -> Result<bool, StopReason> {
        if self.find(hash, &state).is_some() {
            return Ok(false);
        }
        self.add(hash, state, value).map(|_| true)
    }

    /// Starts loading the slots that `hash` leads to. It relies on hashbrown keeping its slots in
    /// reverse before their tags; under another layout it would only stop helping.
    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u64) {
        let slots = self.index.num_buckets();
        let slot = hash as usize & (slots - 1);
        let tags = self.index.allocator().address() + slots * size_of::<Id>();
        prefetch(tags + slot);
        prefetch(tags - (slot + 1) * size_of::<Id>());
    }

    /// Starts loading the state that `hash` probably leads to, once its slot has arrived.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u64) {
        if let Some(&id) = self.index.iter_hash(hash).next() {
            self.prefetch_entry(id);
        }
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, id: Id) {
        prefetch(self.entries.as_ptr().addr() + id as usize * size_of::<(S, V)>());
    }

    #[cold]
    fn rebuild_index(&mut self) -> Result<(), StopReason> {
        let slots = (self.index.num_buckets() * 2).max(32);
        if slots - 1 > Id::MAX as usize {
            return Err(StopReason::Memory);
        }
        let tag_and_id = 1 + size_of::<Id>();
        self.index_lease.resize((slots * tag_and_id) as u64)?;
        self.index = HashTable::new_in(TablePages::default());
        self.index
            .try_reserve((slots / 8 * 7).max(self.len() + 1), |_| 0)
            .map_err(|_| StopReason::Memory)?;
        for id in 0..self.len() {
            if id % (1 << 16) == (1 << 16) - 1 {
                self.budget.poll()?;
            }
            if let Some((ahead, _)) = self.entries.get(id + LOOKAHEAD) {
                self.prefetch_slot(hash_of(ahead));
            }
            let hash = hash_of(&self.entries[id].0);
            self.index.insert_unique(hash, id as Id, |_| 0);
        }
        Ok(())
    }
}

impl<S: Clone + Eq + Hash> StateSet<'_, S> {
    /// Inserts the states that `batch` names by hash and place, overlapping their waits for memory.
    pub fn insert_batch(&mut self, states: &[S], batch: &[(u64, usize)]) -> Result<(), StopReason> {
        for (hash, _) in batch.iter().take(LOOKAHEAD) {
            self.prefetch_slot(*hash);
        }
        for (index, &(hash, place)) in batch.iter().enumerate() {
            if let Some(&(far, _)) = batch.get(index + LOOKAHEAD) {
                self.prefetch_slot(far);
            }
            if let Some(&(near, _)) = batch.get(index + LOOKAHEAD / 3) {
                self.prefetch_match(near);
            }
            if self.find(hash, &states[place]).is_none() {
                self.add(hash, states[place].clone(), ())?;
            }
        }
        Ok(())
    }
}
