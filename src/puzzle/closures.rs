//! The closures of a [`Problem`](super::Problem), as the capabilities that they stand for.
//!
//! These are public only because that type names them. The traits do not ask for `Sync`, so that
//! [`Local`] can wrap a closure that lacks it.

use send_wrapper::SendWrapper;

use super::{Absent, Backward, Cost, Estimator, Heuristic};

pub trait Successors<S> {
    const HAS_COSTS: bool;

    /// A cost is `None` if it does not fit.
    fn each(&self, state: &S, visit: impl FnMut(S, Option<u32>));
}

pub struct Unweighted<F>(pub(super) F);

impl<S, I: IntoIterator<Item = S>, F: Fn(&S) -> I> Successors<S> for Unweighted<F> {
    const HAS_COSTS: bool = false;

    #[inline(always)]
    fn each(&self, state: &S, mut visit: impl FnMut(S, Option<u32>)) {
        let successors = self.0(state).into_iter();
        successors.for_each(
            #[inline(always)]
            |next| visit(next, Some(1)),
        );
    }
}

pub struct Weighted<F>(pub(super) F);

impl<S, C, I, F> Successors<S> for Weighted<F>
where
    C: TryInto<u32>,
    I: IntoIterator<Item = (S, C)>,
    F: Fn(&S) -> I,
{
    const HAS_COSTS: bool = true;

    #[inline(always)]
    fn each(&self, state: &S, mut visit: impl FnMut(S, Option<u32>)) {
        let successors = self.0(state).into_iter();
        successors.for_each(
            #[inline(always)]
            |(next, cost)| visit(next, cost.try_into().ok()),
        );
    }
}

/// A heuristic that may be [`Absent`], and then is offered as that, so that no engine is compiled for it.
pub trait Estimates<S>: Sized {
    fn estimate(&self, state: &S) -> Cost;

    fn is_consistent(&self) -> bool;

    #[inline(always)]
    fn offered(&self) -> impl Heuristic<S>
    where
        Self: Sync,
    {
        Offered(self)
    }
}

impl<S, E: TryInto<Cost>, F: Fn(&S) -> E> Estimates<S> for Estimator<F> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        (self.estimate)(state).try_into().unwrap_or(0)
    }

    fn is_consistent(&self) -> bool {
        self.is_consistent
    }
}

impl<S> Estimates<S> for Absent {
    fn estimate(&self, _: &S) -> Cost {
        match *self {}
    }

    fn is_consistent(&self) -> bool {
        match *self {}
    }

    fn offered(&self) -> impl Heuristic<S> {
        *self
    }
}

/// As [`Estimates`], for [`Backward`].
pub trait WayBack<S>: Sized {
    fn goals(&self) -> Vec<S>;

    fn predecessors(&self, state: &S, visit: impl FnMut(S));

    fn offered(&self) -> impl Backward<S>
    where
        Self: Sync,
    {
        Offered(self)
    }
}

/// The goals, and a closure.
pub struct Predecessors<S, F>(pub(super) Vec<S>, pub(super) F);

impl<S: Clone, I: IntoIterator<Item = S>, F: Fn(&S) -> I> WayBack<S> for Predecessors<S, F> {
    fn goals(&self) -> Vec<S> {
        self.0.clone()
    }

    #[inline(always)]
    fn predecessors(&self, state: &S, visit: impl FnMut(S)) {
        self.1(state).into_iter().for_each(visit);
    }
}

impl<S> WayBack<S> for Absent {
    fn goals(&self) -> Vec<S> {
        match *self {}
    }

    fn predecessors(&self, _: &S, _: impl FnMut(S)) {
        match *self {}
    }

    fn offered(&self) -> impl Backward<S> {
        *self
    }
}

struct Offered<'a, T>(&'a T);

impl<S, T: Estimates<S> + Sync> Heuristic<S> for Offered<'_, T> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        self.0.estimate(state)
    }

    fn is_consistent(&self) -> bool {
        self.0.is_consistent()
    }
}

impl<S, T: WayBack<S> + Sync> Backward<S> for Offered<'_, T> {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        self.0.goals()
    }

    #[inline(always)]
    fn predecessors(&self, state: &S, visit: impl FnMut(S)) {
        self.0.predecessors(state, visit);
    }
}

/// Something that only the thread that wrapped it may touch.
pub struct Local<T>(SendWrapper<T>);

impl<T> Local<T> {
    pub(super) fn new(inner: T) -> Self {
        Self(SendWrapper::new(inner))
    }
}

impl<S, T: Successors<S>> Successors<S> for Local<T> {
    const HAS_COSTS: bool = T::HAS_COSTS;

    #[inline(always)]
    fn each(&self, state: &S, visit: impl FnMut(S, Option<u32>)) {
        self.0.each(state, visit);
    }
}

impl<S, T: Estimates<S>> Estimates<S> for Local<T> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        self.0.estimate(state)
    }

    fn is_consistent(&self) -> bool {
        self.0.is_consistent()
    }
}

impl<S, T: WayBack<S>> WayBack<S> for Local<T> {
    fn goals(&self) -> Vec<S> {
        self.0.goals()
    }

    #[inline(always)]
    fn predecessors(&self, state: &S, visit: impl FnMut(S)) {
        self.0.predecessors(state, visit);
    }
}
