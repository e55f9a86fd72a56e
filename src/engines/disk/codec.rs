//! States as bytes: by the puzzle's packing, or else as serde writes them.
//!
//! The sweep knows only bytes, so they must stand for states one to one. A packing promises that.
//! A compact state is made to prove it: it is read back whenever it is written, and its own hash
//! follows its bytes, which sorts equal states together even if their bytes differ.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::key::{ANY_LENGTH, Key, Serialized, State};
use crate::puzzle::{Compact, Packing};
use crate::run::Error;
use crate::store;

/// One compact state in this many also gets the slower test, which sees fields that `Eq` ignores.
const TESTED_EVERY: u32 = 1024;

pub(super) enum Codec<S, K> {
    Packed(K),
    Compact(Compact<S>),
}

impl<S: store::State, K: Packing<S>> Codec<S, K> {
    /// The length of every state, if they have but one.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Packed(packing) => Some(packing.packed_len()),
            Self::Compact(_) => None,
        }
    }

    #[inline(never)]
    pub fn write(&self, state: &S) -> Result<State, Error> {
        match self {
            Self::Packed(packing) => {
                let mut bytes = vec![0; packing.packed_len()];
                packing.pack(state, &mut bytes);
                Ok(bytes)
            }
            Self::Compact(compact) => write_compact(compact, state).map_err(Error::broken_contract),
        }
    }

    /// As [`write`](Self::write), with every test that the state comes back.
    #[inline(never)]
    pub fn write_checked(&self, state: &S) -> Result<State, Error> {
        if let Self::Compact(compact) = self {
            (compact.test_round_trip(state)).map_err(Error::broken_contract)?;
        }
        let bytes = self.write(state)?;
        let back = self.read(&bytes)?;
        if back != *state {
            let fault = format!("packing and unpacking turn {state:?} into {back:?}");
            return Err(Error::broken_contract(fault));
        }
        Ok(bytes)
    }

    /// The state in a slot of a [`Batch`], or in bytes that were written.
    #[inline]
    pub fn read(&self, slot: &[u8]) -> Result<S, Error> {
        match self {
            Self::Packed(packing) => Ok(packing.unpack(&slot[..packing.packed_len()])),
            Self::Compact(compact) => read_compact(compact, slot).map_err(Error::broken_contract),
        }
    }
}

/// Unlike the hash of the tables in memory, it is the same in every process and release.
fn lasting_hash(state: &impl Hash) -> u32 {
    let mut hasher = Xxh3Default::new();
    state.hash(&mut hasher);
    hasher.finish() as u32
}

fn write_compact<S: store::State>(compact: &Compact<S>, state: &S) -> Result<State, String> {
    let mut bytes = Vec::with_capacity(2 * Serialized::USUAL_WIDTH);
    compact.write(state, &mut bytes)?;
    let hash = lasting_hash(state);
    if hash.is_multiple_of(TESTED_EVERY) || compact.read(&bytes)? != *state {
        compact.test_round_trip(state)?;
    }
    bytes.extend(hash.to_le_bytes());
    Ok(bytes)
}

#[inline(never)]
fn read_compact<S: store::State>(compact: &Compact<S>, bytes: &[u8]) -> Result<S, String> {
    let state = compact.read(bytes)?;
    match bytes.ends_with(&lasting_hash(&state).to_le_bytes()) {
        true => Ok(state),
        false => Err(format!(
            "the compact state {state:?} hashes differently now that it is read back"
        )),
    }
}

/// States side by side. A packed one has a slot padded with zeros, so that it loads as one integer.
pub(super) struct Batch {
    /// All zeros from `used` on.
    bytes: Vec<u8>,
    used: usize,
    slot: usize,
    /// Where each state lies, if they are of [`ANY_LENGTH`].
    places: Vec<std::ops::Range<usize>>,
}

impl Batch {
    pub fn new(slot: usize) -> Self {
        Self {
            bytes: Vec::new(),
            used: 0,
            slot,
            places: Vec::new(),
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
            key.store(self.push(key.size(self.slot)));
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
