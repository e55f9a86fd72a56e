//! States, each stored once, in the order of their arrival.
//!
//! The states lie in an arena and the hash table holds only their four-byte numbers. When the
//! table fills, it is rebuilt from the arena, which can be read in order.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

use super::LeasedVec;
use super::index::{Id, Index};
use super::pages::prefetch;
use crate::run::{Budget, StopReason};

#[inline(always)]
#[allow(clippy::manual_hash_one, reason = "`hash_one` is not always inlined")]
pub(crate) fn hash_of(state: &impl Hash) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    state.hash(&mut hasher);
    hasher.finish()
}

/// Which of `shards` sets, a power of two, a hash belongs to. It reads the bits that tables need
/// least.
#[inline(always)]
pub(crate) fn shard_of(hash: u64, shards: usize) -> usize {
    hash as usize & (shards - 1)
}

/// A set of states, each with a value `V` beside it.
pub(crate) struct StateSet<'b, S, V = ()> {
    entries: LeasedVec<'b, (S, V)>,
    index: Index<'b>,
    budget: &'b Budget,
}

/// How many look-ups ahead a state is prefetched, and its slot as many again.
const LOOKAHEAD: usize = 32;

/// A set of fewer bytes lies in a core's own cache, so prefetching its states only takes time.
const CACHED_BYTES: u64 = 1 << 20;

/// Up to this many states, rebuilding the table matters more than its size.
const FEW_STATES: usize = 1 << 14;
const FIRST_ROOM: usize = 384;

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
        let is_it = |id: Id| entries.get(id as usize).is_some_and(|it| it.0 == *state);
        self.index.find(hash, is_it)
    }

    /// Adds a state that [`find`](Self::find) did not find.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, state: S, value: V) -> Result<Id, StopReason> {
        self.entries.reserve(1)?;
        if self.len() >= self.index.room() {
            self.rebuild_index(self.next_room())?;
        }
        let id = self.entries.len() as Id;
        self.entries.push_reserved((state, value));
        self.index.insert(hash, id);
        Ok(id)
    }

    /// Adds a state unless it is here already, and says whether it was new.
    pub fn insert(&mut self, state: S, value: V) -> Result<bool, StopReason> {
        let known = self.len();
        Ok(self.number(state, value)? as usize == known)
    }

    /// The number of a state, which is added with `value` if it is new. Outside the innermost loops
    /// this is the way to add one, since it is compiled only once.
    #[inline(never)]
    pub fn number(&mut self, state: S, value: V) -> Result<Id, StopReason> {
        let hash = hash_of(&state);
        match self.find(hash, &state) {
            Some(id) => Ok(id),
            None => self.add(hash, state, value),
        }
    }

    /// As [`find`](Self::find), and compiled only once.
    #[inline(never)]
    pub fn number_of(&self, state: &S) -> Option<Id> {
        self.find(hash_of(state), state)
    }

    /// At most how many more bytes the next [`add`](Self::add) will take.
    pub fn growth_bytes(&self) -> u64 {
        let is_full = self.len() >= self.index.room();
        let growth = (self.next_room() / self.len().max(1)) as u64 - 1;
        u64::from(is_full) * growth * self.index.bytes() + self.entries.growth_bytes()
    }

    fn next_room(&self) -> usize {
        match self.len() {
            ..FEW_STATES => (4 * self.len()).max(FIRST_ROOM),
            len => 2 * len,
        }
    }

    /// Drops the first `count` states, so that later ones get lower numbers, and makes room for
    /// `more` new ones.
    pub fn forget_first(&mut self, count: usize, more: usize) -> Result<(), StopReason> {
        self.entries.remove_first(count);
        self.rebuild_index(self.len() + more)
    }

    /// Whether [`prefetch_match`](Self::prefetch_match) is worth its time.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.entries.bytes() + self.index.bytes() > CACHED_BYTES
    }

    /// Starts loading the slots that `hash` leads to.
    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    /// Starts loading the state that `hash` probably leads to, once its slot has arrived.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u64) {
        self.prefetch_entry(self.index.likely_match(hash));
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, id: Id) {
        prefetch(self.entries.as_ptr().addr() + id as usize * size_of::<(S, V)>());
    }

    #[cold]
    #[inline(never)]
    fn rebuild_index(&mut self, room: usize) -> Result<(), StopReason> {
        self.index.clear_with_room_for(room)?;
        let mut hashes = [0; 128];
        for (number, few) in self.entries.chunks(hashes.len()).enumerate() {
            if number % 512 == 511 {
                self.budget.poll()?;
            }
            for (hash, (state, _)) in hashes.iter_mut().zip(few) {
                *hash = hash_of(state);
                self.index.prefetch(*hash);
            }
            for (id, &hash) in (number * hashes.len()..).zip(&hashes[..few.len()]) {
                self.index.insert(hash, id as Id);
            }
        }
        Ok(())
    }
}

impl<S: Clone + Eq + Hash> StateSet<'_, S> {
    /// Inserts the states that `batch` names by hash and place, overlapping their waits for memory,
    /// and empties it.
    pub fn insert_batch(
        &mut self,
        states: &[S],
        batch: &mut Vec<(u64, usize)>,
    ) -> Result<(), StopReason> {
        self.drop_most_known(states, batch);
        for (hash, place) in batch.drain(..) {
            if self.find(hash, &states[place]).is_none() {
                self.add(hash, states[place].clone(), ())?;
            }
        }
        Ok(())
    }

    /// Drops the states that equal their likely match. Which those are cannot be predicted, so it
    /// has no branch that depends on that, and loads the slots and the matches well ahead.
    #[inline(never)]
    fn drop_most_known(&self, states: &[S], batch: &mut Vec<(u64, usize)>) {
        let (entries, items) = (self.entries(), &mut batch[..]);
        let Some(last) = entries.len().checked_sub(1) else {
            return;
        };
        let (mut matches, mut kept) = ([0; LOOKAHEAD], 0);
        for lead in 0..items.len() + 2 * LOOKAHEAD {
            if let Some(&(hash, _)) = items.get(lead) {
                self.prefetch_slot(hash);
            }
            let likely = &mut matches[lead % LOOKAHEAD];
            if let Some(&(hash, place)) = items.get(lead.wrapping_sub(2 * LOOKAHEAD)) {
                items[kept] = (hash, place);
                kept += usize::from(entries[last.min(*likely as usize)].0 != states[place]);
            }
            if let Some(&(hash, _)) = items.get(lead.wrapping_sub(LOOKAHEAD)) {
                *likely = self.index.likely_match(hash);
                self.prefetch_entry(*likely);
            }
        }
        batch.truncate(kept);
    }
}
