//! A puzzle's states as bytes: by its packing, or else as serde writes them.
//!
//! The sweep knows only bytes, so they must stand for states one to one. A packing promises that.
//! A compact state is made to prove it: it is read back whenever it is written, and its own hash
//! follows its bytes, which sorts equal states together even if their bytes differ.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::job::{Batch, Kind, Rules};
use super::key::{State, Width};
use crate::puzzle::{Backward, Compact, Cost, Packing, Puzzle, transitions};
use crate::run::{Error, Run};
use crate::store;

/// One compact state in this many also gets the slower test, which sees fields that `Eq` ignores.
const TESTED_EVERY: u32 = 1024;

enum Codec<S, K> {
    Packed(K),
    Compact(Compact<S>),
}

/// The [`Rules`] of a puzzle.
pub(super) struct Encoded<'a, P: Puzzle, K> {
    run: &'a Run<'a, P>,
    codec: Codec<P::State, K>,
}

/// A packing comes first, since it is smaller and faster.
pub(super) fn encode<'a, P: Puzzle>(
    run: &'a Run<'a, P>,
) -> Result<Encoded<'a, P, impl Packing<P::State>>, Error> {
    let packed = run.puzzle().packing().map(Codec::Packed);
    let Some(codec) = packed.or_else(|| run.puzzle().compact().map(Codec::Compact)) else {
        // A search refuses such a puzzle sooner, but one engine may call another.
        let fault = "this engine needs packing, which this puzzle does not offer";
        return Err(Error::unsupported(fault));
    };
    Ok(Encoded { run, codec })
}

impl<P: Puzzle, K: Packing<P::State>> Encoded<'_, P, K> {
    pub fn width(&self) -> Width {
        match &self.codec {
            Codec::Packed(packing) => Width {
                bytes: packing.packed_len(),
                is_compact: false,
            },
            Codec::Compact(_) => Width::COMPACT,
        }
    }

    /// The state in a slot of a [`Batch`], or in bytes that were written.
    #[inline]
    fn read(&self, slot: &[u8]) -> Result<P::State, Error> {
        match &self.codec {
            Codec::Packed(packing) => Ok(packing.unpack(&slot[..packing.packed_len()])),
            Codec::Compact(compact) => read_compact(compact, slot).map_err(Error::broken_contract),
        }
    }

    #[inline(never)]
    pub fn read_all(&self, states: &[State]) -> Result<Vec<P::State>, Error> {
        states.iter().map(|state| self.read(state)).collect()
    }

    /// Writes a state, with every test that it comes back.
    #[inline(never)]
    fn write(&self, state: &P::State) -> Result<State, Error> {
        let mut bytes = Vec::new();
        match &self.codec {
            Codec::Packed(packing) => {
                bytes.resize(packing.packed_len(), 0);
                packing.pack(state, &mut bytes);
            }
            Codec::Compact(compact) => compact
                .test_round_trip(state)
                .and_then(|()| write_compact(compact, state, &mut bytes))
                .map_err(Error::broken_contract)?,
        }
        let back = self.read(&bytes)?;
        if back != *state {
            let fault = format!("packing and unpacking turn {state:?} into {back:?}");
            return Err(Error::broken_contract(fault));
        }
        Ok(bytes)
    }

    #[inline(never)]
    pub fn write_all(&self, states: &[P::State]) -> Result<Vec<State>, Error> {
        states.iter().map(|state| self.write(state)).collect()
    }
}

impl<P: Puzzle, K: Packing<P::State>> Rules for Encoded<'_, P, K> {
    fn members(&self, states: &Batch) -> Result<u64, Error> {
        let mut members = 0_u64;
        for slot in states.slots() {
            members = members.saturating_add(self.run.class_size(&self.read(slot)?));
        }
        Ok(members)
    }

    fn expand(&self, states: &Batch, out: &mut Batch) -> Result<(), Error> {
        let puzzle = self.run.puzzle();
        out.clear();
        match &self.codec {
            Codec::Packed(packing) => {
                let width = packing.packed_len();
                for slot in states.slots() {
                    puzzle.successors(
                        &packing.unpack(&slot[..width]),
                        #[inline(always)]
                        |_, next| packing.pack(&next, out.push(width)),
                    );
                }
            }
            Codec::Compact(compact) => {
                let mut bytes = Vec::with_capacity(2 * Width::COMPACT.bytes);
                for slot in states.slots() {
                    for step in transitions(puzzle, &self.read(slot)?) {
                        let written = write_compact(compact, &step.next, &mut bytes);
                        written.map_err(Error::broken_contract)?;
                        out.push(bytes.len()).copy_from_slice(&bytes);
                    }
                }
            }
        }
        Ok(())
    }

    fn classify(&self, states: &Batch) -> Result<Vec<Kind>, Error> {
        let mut kinds = Vec::with_capacity(states.slots().len());
        for slot in states.slots() {
            kinds.push(match self.read(slot)? {
                state if self.run.puzzle().is_goal(&state) => Kind::Goal,
                state if self.run.puzzle().is_dead_end(&state) => Kind::DeadEnd,
                _ => Kind::Open,
            });
        }
        Ok(kinds)
    }

    fn predecessors(&self, state: &[u8]) -> Result<Option<Vec<State>>, Error> {
        let Some(backward) = self.run.puzzle().backward() else {
            return Ok(None);
        };
        let mut found = Vec::new();
        backward.predecessors(&self.read(state)?, |before| found.push(before));
        self.write_all(&found).map(Some)
    }

    fn moves(&self, state: &[u8]) -> Result<Vec<(State, Cost)>, Error> {
        let mut moves = Vec::new();
        for step in transitions(self.run.puzzle(), &self.read(state)?) {
            moves.push((self.write(&step.next)?, step.cost));
        }
        Ok(moves)
    }

    fn starts_and_goals(&self, most: usize) -> Result<[Vec<State>; 2], Error> {
        let puzzle = self.run.puzzle();
        let starts = Vec::from_iter(puzzle.starts().into_iter().take(most));
        let goals = puzzle
            .backward()
            .map(|it| Vec::from_iter(it.goals().into_iter().take(most)));
        let goals = goals.unwrap_or_default();
        Ok([self.write_all(&starts)?, self.write_all(&goals)?])
    }

    fn tell_apart(&self, state: &[u8], others: &[State]) -> Result<(), Error> {
        let state = self.read(state)?;
        match self.read_all(others)?.iter().find(|other| **other == state) {
            None => Ok(()),
            Some(twin) => Err(Error::broken_contract(format!(
                "{state:?} and {twin:?} are equal, but their bytes differ, so a search on disk or \
                 in a cluster would take them for two states"
            ))),
        }
    }
}

/// Unlike the hash of the tables in memory, it is the same in every process and release.
fn lasting_hash(state: &impl Hash) -> u32 {
    let mut hasher = Xxh3Default::new();
    state.hash(&mut hasher);
    hasher.finish() as u32
}

#[inline(never)]
fn write_compact<S: store::State>(
    compact: &Compact<S>,
    state: &S,
    bytes: &mut Vec<u8>,
) -> Result<(), String> {
    bytes.clear();
    compact.write(state, bytes)?;
    let hash = lasting_hash(state);
    if hash.is_multiple_of(TESTED_EVERY) || compact.read(bytes)? != *state {
        compact.test_round_trip(state)?;
    }
    bytes.extend(hash.to_le_bytes());
    Ok(())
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
