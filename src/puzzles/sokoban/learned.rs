//! What a level learns during a search and keeps: a strategy for packing, and verdicts on corrals.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::position::Position;
use crate::puzzles::bits::Bits;

/// What is worked out once for a level, when its features are first needed.
#[derive(Clone, Debug)]
pub(super) struct Strategy<const WORDS: usize> {
    /// From the solved level backwards. The last one's squares may be filled in any order.
    pub stages: Vec<Stage<WORDS>>,
    /// For each square, those from which a box must cross it to reach any target.
    pub behind: Vec<Bits<WORDS>>,
    /// The squares in or next to a passage one square wide.
    pub corridors: Bits<WORDS>,
}

#[derive(Clone, Debug)]
pub(super) struct Stage<const WORDS: usize> {
    pub packed: Bits<WORDS>,
    /// The squares that the next box to be packed will cut off from all that are left to fill.
    pub cut_off: Bits<WORDS>,
    /// The pushes from each square to the next one to fill.
    pub pushes: Vec<u16>,
}

/// Whether each fence tried so far was lost. The same few come up again and again.
#[derive(Debug, Default)]
pub(super) struct Verdicts<const WORDS: usize>(Mutex<HashMap<Position<WORDS>, bool>>);

impl<const WORDS: usize> Clone for Verdicts<WORDS> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<const WORDS: usize> Verdicts<WORDS> {
    /// As many as fill a table of about three megabytes.
    const MOST: usize = (7 << 15) / WORDS;

    pub fn get_or_judge(&self, fence: Position<WORDS>, judge: impl FnOnce() -> bool) -> bool {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&verdict) = known().get(&fence) {
            return verdict;
        }
        let verdict = judge();
        let mut known = known();
        if known.len() >= Self::MOST {
            known.clear();
        }
        known.insert(fence, verdict);
        verdict
    }
}
