//! States that are at least as good as others, which a search then need not keep.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::{Cost, for_references_and_absent};

/// Says when one state makes another needless. [`offer::dominance`](crate::offer::dominance) makes
/// one from two closures.
///
/// A search drops a state if it has reached one that dominates it at no greater cost. The
/// best-first engines, `beam` and `anytime` do so. Other engines, and whatever explores or counts,
/// meet every state.
pub trait Dominance<S>: Sync {
    /// A hash of what two states must share to be compared at all.
    fn key_hash(&self, state: &S) -> u64;

    /// Whether a goal is at least as cheap to reach from `state` as from `other`. It is asked of
    /// any two states with the same hash, even if their keys differ.
    fn dominates(&self, state: &S, other: &S) -> bool;

    /// What to add to the cost of reaching `state` before it is compared with another. Only a
    /// puzzle whose costs are shifted by a potential, as they are to maximise, has one.
    #[inline(always)]
    fn offset(&self, _state: &S) -> Option<Cost> {
        None
    }
}

/// A closure that gives a key, and one that compares two states of the same key.
pub struct ByKey<K, F>(pub(super) K, pub(super) F);

impl<S, T, K, F> Dominance<S> for ByKey<K, F>
where
    T: Eq + Hash,
    K: Fn(&S) -> T + Sync,
    F: Fn(&S, &S) -> bool + Sync,
{
    #[inline(always)]
    fn key_hash(&self, state: &S) -> u64 {
        FixedState::default().hash_one(self.0(state))
    }

    /// The keys come last, since they nearly always agree and may have to be cloned.
    #[inline(always)]
    fn dominates(&self, state: &S, other: &S) -> bool {
        self.1(state, other) && self.0(state) == self.0(other)
    }
}

for_references_and_absent! {
    Dominance<S>;
    fn key_hash(&self, state: &S) -> u64;
    fn dominates(&self, state: &S, other: &S) -> bool;
    fn offset(&self, state: &S) -> Option<Cost>;
}
