//! The successors that one thread made lately.
//!
//! Neighbours in a layer share most of their successors. Catching those repeats in the processor's
//! cache spares each of them several waits for memory.

use crate::run::Budget;
use crate::store::{LeasedVec, hash_of};

pub(super) struct Recent<'b, S> {
    /// A power of two of them, or none. A state takes the slot of its hash from whatever was there.
    slots: LeasedVec<'b, S>,
    wanted: usize,
}

/// Well within a core's own cache.
const MOST_BYTES: usize = 256 << 10;

/// A layer of fewer states is small enough for the cache as it is.
const LEAST_LAYER: usize = 4096;

impl<'b, S: Clone + Eq + std::hash::Hash> Recent<'b, S> {
    pub fn new(layer_len: usize, budget: &'b Budget) -> Self {
        let slots = layer_len.min(MOST_BYTES / size_of::<S>().max(1));
        // Copying a state that owns memory would cost more than it saves.
        let is_worthwhile = layer_len >= LEAST_LAYER && !std::mem::needs_drop::<S>();
        Self {
            slots: LeasedVec::new(budget),
            wanted: slots
                .checked_ilog2()
                .filter(|_| is_worthwhile)
                .map_or(0, |log| 1 << log),
        }
    }

    /// Remembers `states`, and sets `news` to the hash and place of each that was not here.
    #[inline(never)]
    pub fn keep_news(&mut self, states: &[S], news: &mut Vec<(u64, usize)>) {
        news.clear();
        news.extend(states.iter().map(hash_of).zip(0..));
        let (mut kept, mut first) = (0, 0);
        if self.wanted > 0
            && let Some(state) = states.first()
        {
            // It does without slots if there is no memory for them.
            let wanted = std::mem::take(&mut self.wanted);
            let _ = self.slots.resize(wanted, state.clone());
            // Every slot now holds the first state, which is news all the same.
            (kept, first) = (1, 1);
        }
        let Some(mask) = self.slots.len().checked_sub(1) else {
            return;
        };
        let (slots, hashes) = (&mut self.slots[..=mask], &mut news[..states.len()]);
        for (place, state) in states.iter().enumerate().skip(first) {
            let hash = hashes[place].0;
            let before = std::mem::replace(&mut slots[(hash >> 8) as usize & mask], state.clone());
            // Whether it is news cannot be predicted, so it is written either way, and not
            // counted if it is old.
            hashes[kept] = (hash, place);
            kept += usize::from(before != *state);
        }
        news.truncate(kept);
    }
}
