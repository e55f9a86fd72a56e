//! The successors that one thread made lately.
//!
//! Neighbours in a layer share most of their successors. Catching those repeats in the processor's
//! cache spares each of them several waits for memory.

use crate::run::Budget;
use crate::store::LeasedVec;

pub(super) struct Recent<'b, S> {
    /// A power of two of them, or none. A state takes the slot of its hash from whatever was there.
    slots: LeasedVec<'b, S>,
    wanted: usize,
}

/// Well within a core's own cache.
const MOST_BYTES: usize = 256 << 10;

/// A layer of fewer states is small enough for the cache as it is.
const LEAST_LAYER: usize = 4096;

impl<'b, S: Clone + Eq> Recent<'b, S> {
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

    /// Remembers `state`, and returns `false` only if it has been here before.
    #[inline(always)]
    pub fn is_news(&mut self, hash: u64, state: &S) -> bool {
        let place = hash as usize & self.slots.len().wrapping_sub(1);
        match self.slots.get_mut(place) {
            Some(slot) => std::mem::replace(slot, state.clone()) != *state,
            None if self.wanted == 0 => true,
            None => {
                self.fill_with(state);
                true
            }
        }
    }

    /// Does without slots if there is no memory for them.
    #[cold]
    fn fill_with(&mut self, state: &S) {
        let wanted = std::mem::take(&mut self.wanted);
        let _ = self.slots.resize_with(wanted, || state.clone());
    }
}
