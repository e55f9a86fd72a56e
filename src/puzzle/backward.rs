//! The way back from the goals.

use super::{Absent, Symmetry, forward, reduced};

/// The goals of a puzzle and the states that lead to each state.
///
/// Where every move can be undone, [`Reversed`](crate::Reversed) is all that you need.
pub trait Backward<S>: Sync {
    /// Every goal that a start can reach. Goals that none can reach may be listed too.
    fn goals(&self) -> impl IntoIterator<Item = S>;

    /// Calls `visit` with each state that has `state` among its successors. States that no start
    /// can reach may be left out.
    fn predecessors(&self, state: &S, visit: impl FnMut(S));

    /// The same, with each state replaced by its representative under any `symmetry`. Write it only
    /// to list one goal of each class faster than by listing them all.
    fn up_to_symmetry(self, symmetry: Option<&dyn Symmetry<S>>) -> impl Backward<S>
    where
        Self: Sized,
    {
        Reduced(self, symmetry)
    }
}

struct Reduced<'a, S, B>(B, Option<&'a dyn Symmetry<S>>);

impl<S, B: Backward<S>> Backward<S> for Reduced<'_, S, B> {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        self.0.goals().into_iter().map(|goal| reduced(self.1, goal))
    }

    #[inline(always)]
    fn predecessors(&self, state: &S, mut visit: impl FnMut(S)) {
        self.0.predecessors(
            state,
            #[inline(always)]
            |previous| visit(reduced(self.1, previous)),
        );
    }
}

impl<S, B: Backward<S>> Backward<S> for &B {
    forward! {
        to **self;
        fn goals(&self) -> impl IntoIterator<Item = S>;
        fn predecessors(&self, state: &S, visit: impl FnMut(S));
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
