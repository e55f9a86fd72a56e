//! One search with its puzzle's type erased, so that the sweep is not compiled for each puzzle.
//!
//! The rules work on batches of states as bytes: one virtual call a batch, and none a state.

use std::ops::Range;

use super::key::{ANY_LENGTH, Key, State};
use crate::puzzle::Cost;
use crate::run::{Budget, Error};

/// A search to run.
pub(crate) struct Job<'a> {
    pub budget: &'a Budget,
    pub(super) rules: &'a dyn Rules,
    pub(super) starts: Vec<State>,
    /// Whether it seeks a goal, or explores.
    pub(super) solves: bool,
    /// A hash of the puzzle's `rules_id`.
    pub(super) rules_id: Option<u64>,
    /// The length of a packed state, or `None` if states are compact.
    pub(super) width: Option<usize>,
    pub(super) is_reversible: bool,
    pub(super) is_one_way: bool,
    pub(super) has_costs: bool,
    /// Whether each state stands for a class of symmetric ones.
    pub(super) is_reduced: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open = 0,
    Goal = 1,
    DeadEnd = 2,
}

pub(super) trait Rules: Sync {
    /// How many states the classes of `states` hold together, or `u64::MAX` if not known.
    fn members(&self, states: &Batch) -> Result<u64, Error>;
    /// Adds the successors of each of `states` to `out`.
    fn expand(&self, states: &Batch, out: &mut Batch) -> Result<(), Error>;
    fn classify(&self, states: &Batch) -> Result<Vec<Kind>, Error>;
    /// The states that lead to a state, if the puzzle can tell.
    fn predecessors(&self, state: &[u8]) -> Result<Option<Vec<State>>, Error>;
    /// The successors of a state, each with the cost of the move.
    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error>;
    /// Up to `most` of the puzzle's own starts, and as many of its listed goals.
    fn starts_and_goals(&self, most: usize) -> Result<[Vec<State>; 2], Error>;
    /// Fails if `state` equals one of `others`, whose bytes all differ from its own.
    fn tell_apart(&self, state: &[u8], others: &[State]) -> Result<(), Error>;
}

/// States side by side. A packed one has a slot padded with zeros, so that it loads as one integer.
#[derive(Default)]
pub(super) struct Batch {
    /// All zeros from `used` on.
    bytes: Vec<u8>,
    used: usize,
    /// By default, [`ANY_LENGTH`].
    slot: usize,
    /// Where each state lies, if they are of any length.
    places: Vec<Range<usize>>,
}

impl Batch {
    pub fn new<K: Key>(width: usize) -> Self {
        Self {
            slot: K::slot(width),
            ..Self::default()
        }
    }

    /// Adds a slot for a state of `len` bytes, and returns them as zeros for the caller to fill.
    #[inline(always)]
    pub fn push(&mut self, len: usize) -> &mut [u8] {
        let start = self.used;
        self.used += self.slot.max(len);
        if self.slot == ANY_LENGTH {
            self.places.push(start..self.used);
        }
        if self.used > self.bytes.len() {
            self.grow();
        }
        &mut self.bytes[start..start + len]
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.used * 2, 0);
    }

    pub fn clear(&mut self) {
        self.bytes[..self.used].fill(0);
        self.used = 0;
        self.places.clear();
    }

    /// Makes the batch hold just `keys`.
    pub fn fill<K: Key>(&mut self, keys: &[K]) {
        self.clear();
        for key in keys {
            key.store(self.push(key.len(self.slot)));
        }
    }

    #[inline]
    pub fn slots(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let slot = self.slot;
        let count = self.used.checked_div(slot).unwrap_or(self.places.len());
        (0..count).map(move |at| match slot {
            ANY_LENGTH => &self.bytes[self.places[at].clone()],
            _ => &self.bytes[at * slot..][..slot],
        })
    }
}
