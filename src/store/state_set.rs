//! States, each stored once, in the order of their arrival.
//!
//! The states lie in a list and the hash table holds only their four-byte numbers. When the
//! table fills, it is rebuilt from the list, which can be read in order.

use std::borrow::Cow;
use std::ops::Deref;

use super::index::{Id, Index};
use super::state_list::{Form, ShortHash, State, StateList, hash_of, is_bulky};
use crate::puzzle::{Compact, Puzzle};
use crate::run::{Budget, StopReason};

/// Which of `shards` sets, a power of two, a hash belongs to. It reads the bits that tables need
/// least.
#[inline(always)]
pub(crate) fn shard_of(hash: u64, shards: usize) -> usize {
    hash as usize & (shards - 1)
}

/// A set of states, each with a value `V` beside it.
pub(crate) struct StateSet<'b, S, V = ()> {
    list: StateList<'b, S, V>,
    index: Index<'b>,
}

/// How many look-ups ahead a state is prefetched, and its slot as many again.
const LOOKAHEAD: usize = 32;

/// A set of fewer bytes lies in a core's own cache, so prefetching its states only takes time.
const CACHED_BYTES: u64 = 1 << 20;

/// Up to this many states, rebuilding the table matters more than its size.
const FEW_STATES: usize = 1 << 14;
const FIRST_ROOM: usize = 768;

impl<'b, S: State, V> StateSet<'b, S, V> {
    /// A set that holds its states as they are.
    pub fn new(budget: &'b Budget) -> Self {
        Self::with(None, budget)
    }

    /// A set that holds them as `puzzle` asks.
    pub fn of(puzzle: &impl Puzzle<State = S>, budget: &'b Budget) -> Self {
        Self::with(puzzle.compact(), budget)
    }

    pub fn with(compact: Option<Compact<S>>, budget: &'b Budget) -> Self {
        Self {
            list: StateList::new(compact, budget),
            index: Index::new(budget),
        }
    }

    /// Every state, in the order of their numbers.
    pub fn states(&self) -> impl Iterator<Item = Cow<'_, S>> {
        (0..self.len() as Id).map(|id| self.state(id))
    }

    #[inline(always)]
    pub fn value_mut(&mut self, id: Id) -> &mut V {
        self.list.value_mut(id)
    }

    /// What the table goes by: no more of a hash than the list can give again.
    #[inline(always)]
    fn key(hash: u64) -> u64 {
        match const { is_bulky::<S>() } {
            true => ShortHash::of(hash).spread(),
            false => hash,
        }
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, state: &S) -> Option<Id> {
        self.find_form(hash, &Form::Borrowed(state))
    }

    #[inline(always)]
    pub fn find_form(&self, hash: u64, state: &Form<'_, S>) -> Option<Id> {
        self.index.find(
            Self::key(hash),
            #[inline(always)]
            |id| self.list.holds(id, hash, state),
        )
    }

    /// Adds a state that [`find`](Self::find) did not find.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, state: S, value: V) -> Result<Id, StopReason> {
        self.add_form(hash, Form::Owned(state), value)
    }

    #[inline(always)]
    pub fn add_form(&mut self, hash: u64, state: Form<'_, S>, value: V) -> Result<Id, StopReason> {
        let id = self.len();
        if id >= self.index.room {
            self.rebuild_index(self.next_room())?;
        }
        self.list.push(hash, state, value)?;
        self.index.insert(Self::key(hash), id as Id);
        Ok(id as Id)
    }

    /// Adds a state to the list alone, for a set in which none is ever looked up.
    #[inline(always)]
    pub fn append(&mut self, state: S, value: V) -> Result<(), StopReason> {
        self.list.push(hash_of(&state), Form::Owned(state), value)
    }

    /// Makes the table hold `states` without being rebuilt.
    pub fn reserve_table(&mut self, states: usize) -> Result<(), StopReason> {
        match states > self.index.room {
            true => self.rebuild_index(2 * states),
            false => Ok(()),
        }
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
        let is_full = self.len() >= self.index.room;
        let growth = (self.next_room() / self.len().max(1)) as u64 - 1;
        u64::from(is_full) * growth * self.index.bytes() + self.list.growth_bytes()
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
        self.list.remove_first(count);
        self.rebuild_index(self.len() + more)
    }

    /// Whether [`prefetch_match`](Self::prefetch_match) is worth its time.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.list.bytes() + self.index.bytes() > CACHED_BYTES
    }

    /// Starts loading the slots that `hash` leads to.
    #[inline(always)]
    pub fn prefetch_slot(&self, hash: u64) {
        self.index.prefetch(Self::key(hash));
    }

    /// Starts loading the state that `hash` probably leads to, once its slot has arrived, and gives
    /// its number.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u64) -> Id {
        let likely = self.index.likely_match(Self::key(hash));
        self.prefetch_entry(likely);
        self.index.prefetch_overflow(Self::key(hash));
        likely
    }

    #[cold]
    #[inline(never)]
    fn rebuild_index(&mut self, room: usize) -> Result<(), StopReason> {
        self.index.rebuild(room, self.list.len(), &|first, hashes| {
            for (id, hash) in (first..).zip(hashes) {
                *hash = self.list.hash(id);
            }
        })
    }
}

/// A set is read as its list. It is changed only here, so that the table stays right.
impl<'b, S, V> Deref for StateSet<'b, S, V> {
    type Target = StateList<'b, S, V>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl<S: State> StateSet<'_, S> {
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
        let (entries, items) = (self.list.plain(), &mut batch[..]);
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
                *likely = self.index.likely_match(Self::key(hash));
                self.prefetch_entry(*likely);
            }
        }
        batch.truncate(kept);
    }
}
