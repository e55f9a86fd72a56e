//! The type behind a capability that a puzzle does not have.

use super::{Backward, Cost, Costs, Dominance, Heuristic, InPlace, Packing, Ranking, Symmetry};

/// The type for a capability that is not offered, as in [`offer::NOTHING`](crate::offer::NOTHING).
///
/// It has no values, so the compiler drops every branch that would use one.
#[derive(Clone, Copy, Debug)]
pub enum Absent {}

/// Whether `accessor` could ever return a capability, which is known when compiling.
#[inline(always)]
pub(crate) fn can_exist<T>(_accessor: impl FnOnce() -> Option<T>) -> bool {
    size_of::<Option<T>>() > 0
}

/// As [`Option::map`], but `work` is not even compiled for a capability that is [`Absent`].
#[inline(always)]
pub(crate) fn if_offered<T, R>(capability: Option<T>, work: impl FnOnce(T) -> R) -> Option<R> {
    if const { size_of::<Option<T>>() > 0 } {
        capability.map(work)
    } else {
        None
    }
}

/// Does `work`, which is not even compiled where `list` is of a type that holds nothing.
#[inline(always)]
pub(crate) fn if_listed<L: IntoIterator, R>(list: L, work: impl FnOnce(L) -> R) -> Option<R> {
    if const { size_of::<L::IntoIter>() > 0 } {
        Some(work(list))
    } else {
        None
    }
}

/// As [`if_offered`], for a capability that is borrowed.
#[inline(always)]
pub(crate) fn if_offered_ref<'a, T, R>(
    capability: &'a Option<T>,
    work: impl FnOnce(&'a T) -> R,
) -> Option<R> {
    if const { size_of::<Option<T>>() > 0 } {
        capability.as_ref().map(work)
    } else {
        None
    }
}

impl<S> Symmetry<S> for Absent {
    fn representative(&self, _: &S) -> S {
        match *self {}
    }
}

impl<S, M> Costs<S, M> for Absent {
    fn cost(&self, _: &S, _: &M) -> u32 {
        match *self {}
    }
}

impl<S, M> InPlace<S, M> for Absent {
    fn moves(&self, _: &S, _: impl FnMut(M)) {
        match *self {}
    }

    fn play(&self, _: &mut S, _: &M) {
        match *self {}
    }
}

impl<S> Dominance<S> for Absent {
    fn key_hash(&self, _: &S) -> u64 {
        match *self {}
    }

    fn dominates(&self, _: &S, _: &S) -> bool {
        match *self {}
    }
}

impl<S> Heuristic<S> for Absent {
    fn estimate(&self, _: &S) -> Cost {
        match *self {}
    }
}

impl<S> Backward<S> for Absent {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        []
    }

    fn predecessors(&self, _: &S, _: impl FnMut(S)) {
        match *self {}
    }

    fn up_to_symmetry(self, _: Option<&dyn Symmetry<S>>) -> impl Backward<S> {
        self
    }
}

impl<S> Ranking<S> for Absent {
    fn size(&self) -> u64 {
        match *self {}
    }

    fn rank(&self, _: &S) -> u64 {
        match *self {}
    }

    fn unrank(&self, _: u64) -> S {
        match *self {}
    }
}

impl<S> Packing<S> for Absent {
    fn packed_len(&self) -> usize {
        match *self {}
    }

    fn pack(&self, _: &S, _: &mut [u8]) {
        match *self {}
    }

    fn unpack(&self, _: &[u8]) -> S {
        match *self {}
    }
}
