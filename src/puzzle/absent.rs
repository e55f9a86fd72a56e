//! The type behind a capability that a puzzle does not have.

use super::{Backward, Cost, Costs, Heuristic, Packing, Ranking};

/// Has no values, so the compiler drops every branch that would use one.
pub(crate) enum Absent {}

impl<S, M> Costs<S, M> for Absent {
    fn cost(&self, _: &S, _: &M) -> u32 {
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
