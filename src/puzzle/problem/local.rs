//! Problems that [stay on their thread](super::Problem::on_this_thread).
//!
//! A `SendWrapper` lets any closure be shared, and panics if another thread calls it. So a search
//! must learn that it may start no thread, though it sees only some `Puzzle`, which may be an
//! adapter or a user's wrapper. Every wrapper asks the problem for its starts. So the search asks
//! for them too, and sees whether a bound problem answered.

use std::cell::Cell;

use send_wrapper::SendWrapper;

use super::closures::{Closures, Estimates, Successors, Switch, WayBack};
use crate::puzzle::number::Faults;
use crate::puzzle::{InPlace, Number, Puzzle, forward};

pub type Local<N, G, H, B, D, F> =
    Closures<SendWrapper<N>, G, SendWrapper<H>, SendWrapper<B>, D, F>;

thread_local! {
    /// How often a problem was bound to this thread, or such a problem listed its starts.
    static SIGNS: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn give_sign() {
    SIGNS.set(SIGNS.get() + 1);
}

/// Whether `puzzle` is a problem that is bound to this thread, or wraps one.
pub(crate) fn is_bound_to_this_thread(puzzle: &impl Puzzle) -> bool {
    let before = SIGNS.get();
    if before > 0 {
        drop(puzzle.starts());
    }
    SIGNS.get() > before
}

impl<T> Switch for SendWrapper<T> {}

impl<S, M, T: Successors<S, M>> Successors<S, M> for SendWrapper<T> {
    const HAS_COSTS: bool = T::HAS_COSTS;

    forward! {
        to **self;
        fn each(&self, state: &S, faults: &Faults, visit: impl FnMut(M, S));
        fn amount(&self, state: &S, played: &M) -> impl Number;
        fn in_place(&self) -> Option<impl InPlace<S, M>>;
    }
}

impl<S, T: Estimates<S>> Estimates<S> for SendWrapper<T> {
    forward! {
        to **self;
        fn estimate(&self, state: &S) -> impl Number;
    }
}

impl<S, T: WayBack<S>> WayBack<S> for SendWrapper<T> {
    forward! {
        to **self;
        fn predecessors(&self, puzzle: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S));
    }
}
