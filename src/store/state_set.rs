//! States, each stored once, in the order of their arrival.
//!
//! The states lie in an arena and the hash table holds only their four-byte numbers. When the
//! table fills, it is rebuilt from the arena, which can be read in order.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::LeasedVec;
use super::index::Index;
use super::pages::prefetch;
use crate::run::{Budget, StopReason};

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
    index: Index<'b>,
    budget: &'b Budget,
}

/// How many insertions ahead a slot is prefetched.
const LOOKAHEAD: usize = 48;

impl<'b, S: Eq + Hash, V> StateSet<'b, S, V> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            entries: LeasedVec::new(budget),
            index: Index::new(budget),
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
        self.index.find(hash, is_it)
    }

    /// Adds a state that [`find`](Self::find) did not find.
    #[inline]
    pub fn add(&mut self, hash: u64, state: S, value: V) -> Result<Id, StopReason> {
        self.entries.reserve(1)?;
        if self.index.is_full() {
            self.rebuild_index()?;
        }
        let id = self.entries.len() as Id;
        self.entries.push_reserved((state, value));
        self.index.insert(hash, id);
        Ok(id)
    }

    /// Adds a state unless it is here already, and says whether it was new.
    pub fn insert(&mut self, hash: u64, state: S, value: V) -> Result<bool, StopReason> {
        if self.find(hash, &state).is_some() {
            return Ok(false);
        }
        self.add(hash, state, value).map(|_| true)
    }

    /// At most how many more bytes the next [`add`](Self::add) will take.
    pub fn growth_bytes(&self) -> u64 {
        let index = if self.index.is_full() {
            self.index.bytes()
        } else {
            0
        };
        index + self.entries.growth_bytes()
    }

    /// Starts loading the slots that `hash` leads to.
    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    /// Starts loading the state that `hash` probably leads to, once its slot has arrived.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u64) {
        if let Some(id) = self.index.likely_match(hash) {
            self.prefetch_entry(id);
        }
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, id: Id) {
        prefetch(self.entries.as_ptr().addr() + id as usize * size_of::<(S, V)>());
    }

    #[cold]
    fn rebuild_index(&mut self) -> Result<(), StopReason> {
        self.index.clear_with_room_for(self.len())?;
        for id in 0..self.len() {
            if id % (1 << 16) == (1 << 16) - 1 {
                self.budget.poll()?;
            }
            if let Some((ahead, _)) = self.entries.get(id + LOOKAHEAD) {
                self.prefetch_slot(hash_of(ahead));
            }
            let hash = hash_of(&self.entries[id].0);
            self.index.insert(hash, id as Id);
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
