//! States that are at least as good as others, which a search then need not keep.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::Cost;

/// Says when one state makes another needless. [`offer::dominance`](crate::offer::dominance) makes
/// one from two closures.
pub trait Dominance<S>: Sync {
    /// A hash of what two states must share to be compared at all.
    fn key_hash(&self, state: &S) -> u64;

    /// Whether no solution through `other` is cheaper than the cheapest through `state`. Each comes
    /// with the cost at which it was reached.
    fn dominates(&self, state: (&S, Cost), other: (&S, Cost)) -> bool;
}

/// A closure that gives a key, and one that compares two states of the same key.
pub(super) struct ByKey<K, F>(pub K, pub F);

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

    #[inline(always)]
    fn dominates(&self, (state, cost): (&S, Cost), (other, other_cost): (&S, Cost)) -> bool {
        cost <= other_cost && self.0(state) == self.0(other) && self.1(state, other)
    }
}

impl<S, D: Dominance<S> + ?Sized> Dominance<S> for &D {
    #[inline(always)]
    fn key_hash(&self, state: &S) -> u64 {
        (**self).key_hash(state)
    }

    #[inline(always)]
    fn dominates(&self, state: (&S, Cost), other: (&S, Cost)) -> bool {
        (**self).dominates(state, other)
    }
}
