//! One process's part in a search, with the puzzle's type erased so that the sweep is not compiled
//! for each puzzle. The rules work on batches of states: one virtual call a batch, and none a state.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folder::Folder;
use super::key::{ANY_LENGTH, Key, State, Width};
use crate::puzzle::Cost;
use crate::run::{Budget, Error, Halt, Lease};

/// What every step of the sweep needs at hand.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub budget: &'a Budget,
    pub rules: &'a dyn Rules,
    pub starts: &'a [State],
    pub width: Width,
    /// A hash of the puzzle's `rules_id`.
    pub rules_id: Option<u64>,
    /// Whether it seeks a goal, or explores.
    pub solves: bool,
    pub is_reversible: bool,
    pub is_one_way: bool,
    pub has_costs: bool,
    /// Whether each state stands for a class of symmetric ones.
    pub is_reduced: bool,
    /// Without one, everything is kept in memory.
    pub folder: Option<&'a Folder>,
    /// This is `process` of so many `processes`, counting from 0.
    pub process: usize,
    pub processes: usize,
    pub peers: &'a dyn Peers,
}

impl<'a> Job<'a> {
    /// Fails if the search must end, for a reason here or in another process.
    pub fn poll(&self) -> Result<(), Halt> {
        self.peers.check()?;
        Ok(self.budget.poll()?)
    }

    pub fn lease(&self, bytes: usize) -> Result<Lease<'a>, Halt> {
        let mut lease = self.budget.lease();
        lease.resize(bytes as u64)?;
        Ok(lease)
    }

    pub fn successors(&self, state: &[u8]) -> Result<Vec<State>, Error> {
        let moves = self.rules.moves(state)?.into_iter();
        Ok(moves.map(|(successor, _)| successor).collect())
    }

    /// Tells every process `value`, and returns what they all told, in any order.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>, Halt> {
        let garbled = |cause| Error::environment(format!("a peer's message is garbled: {cause}"));
        let message = postcard::to_extend(value, Vec::new()).map_err(garbled)?;
        let mut values = Vec::new();
        let receive = &mut |message: Vec<u8>| {
            values.push(postcard::from_bytes(&message).map_err(garbled)?);
            Ok(())
        };
        self.peers.send(vec![message; self.processes], receive)?;
        self.peers.finish_step(receive)?;
        Ok(values)
    }
}

/// Takes a message that has come for this process.
pub(crate) type Receive<'a> = &'a mut dyn FnMut(Vec<u8>) -> Result<(), Halt>;

/// The processes that share a search. The defaults are those of a process with no others.
///
/// They take each step together, such as the expansion of a depth, in any number of rounds. One may
/// work a round ahead, so that it seldom waits, and no further, so that it cannot flood a slow one.
pub(crate) trait Peers: Sync {
    /// One round: sends each process its message, and receives until the round before is over.
    fn send(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt> {
        messages.into_iter().try_for_each(receive)
    }

    /// Sends no more in this step, and receives until every process has done the same.
    fn finish_step(&self, _: Receive<'_>) -> Result<(), Halt> {
        Ok(())
    }

    /// Fails once another process has halted or is lost.
    fn check(&self) -> Result<(), Halt> {
        Ok(())
    }
}

pub(super) struct Alone;

impl Peers for Alone {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Open = 0,
    Goal = 1,
    DeadEnd = 2,
}

pub(crate) trait Rules: Sync {
    /// How many states the classes of `states` hold together, or `u64::MAX` if not known.
    fn members(&self, states: &Batch) -> Result<u64, Error>;
    /// Makes `out` hold the successors of each of `states`.
    fn expand(&self, states: &Batch, out: &mut Batch) -> Result<(), Error>;
    fn classify(&self, states: &Batch) -> Result<Vec<Kind>, Error>;
    /// The states that lead to a state, if the puzzle lists them.
    fn predecessors(&self, state: &[u8]) -> Result<Option<Vec<State>>, Error>;
    /// The successors of a state, each with the cost of the move.
    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error>;
    /// Up to `most` of the puzzle's own starts, and as many of its listed goals.
    fn starts_and_goals(&self, most: usize) -> Result<[Vec<State>; 2], Error>;
    /// Fails if `state` equals one of `others`, whose bytes all differ from its own.
    fn tell_apart(&self, state: &[u8], others: &[State]) -> Result<(), Error>;
}

/// States side by side, each in a [slot](Width::slot).
#[derive(Default)]
pub(crate) struct Batch {
    /// All zeros from `used` on.
    bytes: Vec<u8>,
    used: usize,
    slot: usize,
    /// Where each state lies, if they are of any length.
    places: Vec<Range<usize>>,
}

impl Batch {
    pub fn new(width: Width) -> Self {
        Self {
            slot: width.slot(),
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
    pub(super) fn fill<K: Key>(&mut self, keys: &[K]) -> &Self {
        self.clear();
        keys.iter().for_each(|key| key.store(self.push(key.len())));
        self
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
