//! The way back from the goals.

use super::Symmetry;

/// The goals of a puzzle and the states that lead to each state.
///
/// Where every move can be undone, [`Reversed`](crate::Reversed) is all that you need.
pub trait Backward<S>: Sync {
    /// Every goal that a start can reach. Goals that none can reach may be listed too.
    fn goals(&self) -> impl IntoIterator<Item = S>;

    /// Calls `visit` with each state that has `state` among its successors. States that no start
    /// can reach may be left out.
    fn predecessors(&self, state: &S, visit: impl FnMut(S));

    /// The same, with each state replaced by its representative. It is a method only so that
    /// [`Absent`](super::Absent) can stay absent, and no engine is compiled to use it.
    #[doc(hidden)]
    fn up_to_symmetry(self, reduction: Reduction<'_, S>) -> impl Backward<S>
    where
        Self: Sized,
    {
        Reduced(self, reduction)
    }
}

/// Public only because a hidden method names it.
pub struct Reduction<'a, S>(pub(crate) Option<&'a dyn Symmetry<S>>);

impl<S> Reduction<'_, S> {
    #[inline(always)]
    pub(crate) fn apply(&self, state: S) -> S {
        match self.0 {
            Some(symmetry) => symmetry.representative(&state),
            None => state,
        }
    }
}

struct Reduced<'a, S, B>(B, Reduction<'a, S>);

impl<S, B: Backward<S>> Backward<S> for Reduced<'_, S, B> {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        self.0.goals().into_iter().map(|goal| self.1.apply(goal))
    }

    #[inline(always)]
    fn predecessors(&self, state: &S, mut visit: impl FnMut(S)) {
        self.0.predecessors(
            state,
            #[inline(always)]
            |previous| visit(self.1.apply(previous)),
        );
    }
}

impl<S, B: Backward<S>> Backward<S> for &B {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        (**self).goals()
    }

    #[inline(always)]
    fn predecessors(&self, state: &S, visit: impl FnMut(S)) {
        (**self).predecessors(state, visit);
    }
}
