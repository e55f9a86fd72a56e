//! A list of states, each with a value, held as they are or as bytes.
//!
//! Bytes lie one after another in one block, so they are counted exactly and freed at once. Beside
//! them is kept the state's own hash. That makes bytes safe to trust: states with the same hash and
//! other bytes are read back and compared by `Eq`, and a state that comes back with another hash is
//! an error.

use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

use super::pages::prefetch;
use super::{Id, LeasedVec};
use crate::puzzle::Compact;
use crate::run::{Budget, Error, StopReason};

/// What [`Puzzle::State`](crate::Puzzle::State) asks for.
pub(crate) trait State: Clone + Eq + Hash + Debug + Send + Sync {}

impl<S: Clone + Eq + Hash + Debug + Send + Sync> State for S {}

/// Whether a state is slow to hash and to copy. No other is stored as bytes, and no code for that
/// is compiled for it.
pub(crate) const fn is_bulky<S>() -> bool {
    std::mem::needs_drop::<S>() || size_of::<S>() > 64
}

/// A derived `Hash` looks too large to inline unless it has only one caller, and is much
/// slower if it is not inlined. Forcing this function inline would give it many callers.
#[inline]
#[allow(clippy::manual_hash_one, reason = "`hash_one` would be copied too")]
pub(crate) fn hash_of(state: &impl Hash) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    state.hash(&mut hasher);
    hasher.finish()
}

/// The half of a hash that is kept beside a bulky state, so that it is never hashed again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ShortHash(u32);

impl ShortHash {
    #[inline(always)]
    pub fn of(hash: u64) -> Self {
        Self((hash >> 32) as u32)
    }

    /// A whole hash with the same first half.
    #[inline(always)]
    pub fn spread(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0.wrapping_mul(0x9e37_79b9))
    }
}

/// A state in whichever form it has come.
pub(crate) enum Form<'a, S> {
    Owned(S),
    Borrowed(&'a S),
    /// From a list of the same puzzle's compact states.
    Bytes(&'a [u8]),
}

impl<S> Form<'_, S> {
    /// The state, unless it is bytes.
    #[inline(always)]
    pub fn get(&self) -> Option<&S> {
        match self {
            Self::Owned(state) | &Self::Borrowed(state) => Some(state),
            Self::Bytes(_) => None,
        }
    }
}

pub(crate) struct StateList<'b, S, V> {
    plain: LeasedVec<'b, (S, V)>,
    /// Runs beside `plain`, if states are bulky.
    hashes: LeasedVec<'b, ShortHash>,
    /// If states lie as bytes, these two take the place of those two.
    arena: Option<Box<Arena<'b, S>>>,
    entries: LeasedVec<'b, Entry<V>>,
}

impl<'b, S: State, V> StateList<'b, S, V> {
    pub fn new(compact: Option<Compact<S>>, budget: &'b Budget) -> Self {
        Self {
            plain: LeasedVec::new(budget),
            hashes: LeasedVec::new(budget),
            arena: match compact {
                Some(compact) if const { is_bulky::<S>() } => Some(Arena::new(compact, budget)),
                _ => None,
            },
            entries: LeasedVec::new(budget),
        }
    }

    #[inline(always)]
    fn arena(&self) -> Option<&Arena<'b, S>> {
        self.arena.as_deref().filter(|_| const { is_bulky::<S>() })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.arena()
            .map_or(self.plain.len(), |_| self.entries.len())
    }

    /// Whether the states own memory or lie as bytes, so that making one costs more than waiting
    /// for its place in a table.
    #[inline(always)]
    pub fn is_heavy(&self) -> bool {
        std::mem::needs_drop::<S>() || self.arena().is_some()
    }

    pub fn is_compact(&self) -> bool {
        self.arena().is_some()
    }

    /// The entries of a list that is not compact.
    #[inline(always)]
    pub fn plain(&self) -> &[(S, V)] {
        &self.plain
    }

    #[inline(always)]
    pub fn state(&self, id: Id) -> Cow<'_, S> {
        if const { is_bulky::<S>() }
            && let Some(arena) = self.arena()
        {
            return arena.state(&self.entries, id);
        }
        Cow::Borrowed(&self.plain[id as usize].0)
    }

    /// The state as it lies here, which costs nothing to get.
    #[inline(always)]
    pub fn form(&self, id: Id) -> Form<'_, S> {
        match self.arena() {
            Some(arena) => Form::Bytes(arena.bytes_of(&self.entries, id)),
            None => Form::Borrowed(&self.plain[id as usize].0),
        }
    }

    /// As good as the state's hash to every table and every choice of shard.
    #[inline(always)]
    pub fn hash(&self, id: Id) -> u64 {
        match self.arena() {
            Some(_) => self.entries[id as usize].hash.spread(),
            None if const { is_bulky::<S>() } => self.hashes[id as usize].spread(),
            None => hash_of(&self.plain[id as usize].0),
        }
    }

    #[inline(always)]
    pub fn value(&self, id: Id) -> &V {
        match self.arena() {
            Some(_) => &self.entries[id as usize].value,
            None => &self.plain[id as usize].1,
        }
    }

    #[inline(always)]
    pub fn value_mut(&mut self, id: Id) -> &mut V {
        match self.arena() {
            Some(_) => &mut self.entries[id as usize].value,
            None => &mut self.plain[id as usize].1,
        }
    }

    /// Whether there is a state with this number, and it equals `state`.
    #[inline(always)]
    pub fn holds(&self, id: Id, hash: u64, state: &Form<'_, S>) -> bool {
        if const { is_bulky::<S>() }
            && let Some(arena) = self.arena()
        {
            return arena.holds(&self.entries, id, ShortHash::of(hash), state);
        }
        match (self.plain.get(id as usize), state) {
            (Some((held, _)), Form::Owned(state) | &Form::Borrowed(state)) => held == state,
            _ => false,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, hash: u64, state: Form<'_, S>, value: V) -> Result<(), StopReason> {
        if const { is_bulky::<S>() } {
            let hash = ShortHash::of(hash);
            if let Some(arena) = &mut self.arena {
                self.entries.reserve(1)?;
                let end = arena.push(self.entries.len() as Id, &state)?;
                self.entries.push_reserved(Entry { end, hash, value });
                return Ok(());
            }
            self.plain.reserve(1)?;
            self.hashes.push(hash)?;
        }
        self.plain.push(match state {
            Form::Owned(state) => (state, value),
            Form::Borrowed(state) => (state.clone(), value),
            Form::Bytes(_) => unreachable!("bytes go only from one compact list to another"),
        })
    }

    /// Hands `take` each state in order, with its hash and value, and leaves the list empty.
    #[inline(always)]
    pub fn drain(
        &mut self,
        mut take: impl FnMut(u64, Form<'_, S>, V) -> Result<(), StopReason>,
    ) -> Result<(), StopReason>
    where
        V: Copy,
    {
        if let Some(arena) = self.arena() {
            let mut start = 0;
            for (id, entry) in (0..).zip(&*self.entries) {
                let end = arena.end_of(&self.entries, id);
                let bytes = &arena.bytes[std::mem::replace(&mut start, end)..end];
                take(entry.hash.spread(), Form::Bytes(bytes), entry.value)?;
            }
        }
        for (place, (state, value)) in self.plain.drain().enumerate() {
            let hash = match const { is_bulky::<S>() } {
                true => self.hashes[place].spread(),
                false => hash_of(&state),
            };
            take(hash, Form::Owned(state), value)?;
        }
        self.remove_first(self.len().max(self.hashes.len()));
        Ok(())
    }

    /// Drops the first `count` states, and keeps their room.
    pub fn remove_first(&mut self, count: usize) {
        self.plain.remove_first(count.min(self.plain.len()));
        self.hashes.remove_first(count.min(self.hashes.len()));
        if const { is_bulky::<S>() }
            && let Some(arena) = &mut self.arena
        {
            arena.remove_first(&self.entries, count as Id);
            self.entries.remove_first(count);
        }
    }

    #[inline(always)]
    pub fn bytes(&self) -> u64 {
        let compact = |arena: &Arena<'_, S>| self.entries.bytes() + arena.bytes.bytes();
        self.arena().map_or(self.plain.bytes(), compact)
    }

    /// About how many more bytes the next [`push`](Self::push) may take.
    pub fn growth_bytes(&self) -> u64 {
        match self.arena() {
            Some(_) => self.bytes() / 8,
            None => self.plain.growth_bytes(),
        }
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, id: Id) {
        prefetch(match self.arena() {
            Some(_) => self.entries.as_ptr().addr() + id as usize * size_of::<Entry<V>>(),
            None => self.plain.as_ptr().addr() + id as usize * size_of::<(S, V)>(),
        });
    }
}

/// The bytes of the entries. It has no part in their values, so most of it is compiled only once for
/// a type of state.
#[repr(align(128))]
struct Arena<'b, S> {
    compact: Compact<S>,
    bytes: LeasedVec<'b, u8>,
    /// How many bytes have been dropped from the front. Ends still count them.
    removed: u64,
    /// The first entry that ends past each multiple of 4 GiB.
    wraps: Vec<Id>,
    /// Where a state is written first, since its length is not known beforehand.
    draft: Vec<u8>,
    written: u64,
    /// Stands in for a state that cannot be read back, while the search winds down.
    stand_in: Option<S>,
    budget: &'b Budget,
}

struct Entry<V> {
    /// Where its bytes end, modulo 4 GiB. They begin where those of the one before end.
    end: u32,
    hash: ShortHash,
    value: V,
}

/// One state in this many makes the whole round trip at once, as do a few of the first.
const TESTED_EVERY: u64 = 4096;

impl<'b, S: State> Arena<'b, S> {
    #[inline(never)]
    fn new(compact: Compact<S>, budget: &'b Budget) -> Box<Self> {
        Box::new(Self {
            compact,
            bytes: LeasedVec::new(budget),
            removed: 0,
            wraps: Vec::new(),
            draft: Vec::with_capacity(128),
            written: 0,
            stand_in: None,
            budget,
        })
    }

    #[inline(always)]
    fn end_of<V>(&self, entries: &[Entry<V>], id: Id) -> usize {
        let wraps = self.wraps.partition_point(|&first| first <= id) as u64;
        ((wraps << 32 | u64::from(entries[id as usize].end)) - self.removed) as usize
    }

    #[inline(always)]
    fn bytes_of<V>(&self, entries: &[Entry<V>], id: Id) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |it| self.end_of(entries, it));
        &self.bytes[start..self.end_of(entries, id)]
    }

    #[inline(never)]
    fn state<V>(&self, entries: &[Entry<V>], id: Id) -> Cow<'_, S> {
        self.read(self.bytes_of(entries, id), entries[id as usize].hash)
    }

    #[inline(never)]
    fn read(&self, bytes: &[u8], hash: ShortHash) -> Cow<'_, S> {
        let fault = match self.compact.read(bytes) {
            Ok(state) if ShortHash::of(hash_of(&state)) == hash => return Cow::Owned(state),
            Ok(state) => format!(
                "a compact state comes back from its bytes as {state:?}, which is not what was \
                 stored; does it skip a field?"
            ),
            Err(fault) => fault,
        };
        self.fail(fault);
        Cow::Borrowed(self.stand_in.as_ref().expect("the first push sets it"))
    }

    #[inline]
    fn holds<V>(&self, entries: &[Entry<V>], id: Id, hash: ShortHash, state: &Form<'_, S>) -> bool {
        if entries.get(id as usize).is_none_or(|it| it.hash != hash) {
            return false;
        }
        let held = self.bytes_of(entries, id);
        let equals = |state: &S| *self.read(held, hash) == *state;
        match state {
            Form::Owned(it) | &Form::Borrowed(it) => self.compact.matches(it, held) || equals(it),
            Form::Bytes(it) => *it == held || self.compact.read(it).is_ok_and(|it| equals(&it)),
        }
    }

    /// Adds the bytes of the next entry, and says where they end.
    #[inline(never)]
    fn push(&mut self, id: Id, state: &Form<'_, S>) -> Result<u32, StopReason> {
        let bytes = match state {
            Form::Owned(state) | &Form::Borrowed(state) => {
                self.write_draft(state).map_err(|fault| self.fail(fault))?;
                &*self.draft
            }
            Form::Bytes(bytes) => bytes,
        };
        if self.stand_in.is_none() {
            self.stand_in = Some(self.compact.read(bytes).map_err(|fault| self.fail(fault))?);
        }
        self.bytes.extend_from_slice(bytes)?;
        let end = self.removed + self.bytes.len() as u64;
        self.wraps.resize((end >> 32) as usize, id);
        Ok(end as u32)
    }

    fn write_draft(&mut self, state: &S) -> Result<(), String> {
        self.written += 1;
        if self.written.is_power_of_two() || self.written.is_multiple_of(TESTED_EVERY) {
            self.compact.test_round_trip(state)?;
        }
        self.draft.clear();
        self.compact.write(state, &mut self.draft)
    }

    fn remove_first<V>(&mut self, entries: &[Entry<V>], count: Id) {
        let last = count.checked_sub(1);
        let bytes = last.map_or(0, |last| self.end_of(entries, last));
        self.bytes.remove_first(bytes);
        self.removed += bytes as u64;
        self.wraps
            .iter_mut()
            .for_each(|first| *first = first.saturating_sub(count));
    }

    #[cold]
    fn fail(&self, fault: String) -> StopReason {
        self.budget.fail(Error::broken_contract(fault))
    }
}
