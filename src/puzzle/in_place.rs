//! Moves that change a state, as a textbook writes them.

use super::Absent;

/// The moves of a state, and how to play one. [`offer::in_place`](crate::offer::in_place) makes one.
///
/// A search then makes each successor in one scratch state, which it refills by `clone_from`, and
/// copies only those that are new. A `Vec` or a `String` keeps its memory in `clone_from`. A derived
/// `Clone` does not, so write `clone_from` yourself for a struct.
pub trait InPlace<S, M> {
    /// Calls `visit` with each legal move in `state`.
    fn moves(&self, state: &S, visit: impl FnMut(M));

    /// Changes `state` by the legal move `played`.
    fn play(&self, state: &mut S, played: &M);
}

impl<S, M, I, F, G> InPlace<S, M> for (F, G)
where
    I: IntoIterator<Item = M>,
    F: Fn(&S) -> I,
    G: Fn(&mut S, &M),
{
    #[inline(always)]
    fn moves(&self, state: &S, visit: impl FnMut(M)) {
        self.0(state).into_iter().for_each(visit);
    }

    #[inline(always)]
    fn play(&self, state: &mut S, played: &M) {
        self.1(state, played);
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

/// Shows `visit` each move in `state`, and its successor in `scratch`.
#[inline(always)]
pub(crate) fn play_each<S: Clone, M>(
    rules: &impl InPlace<S, M>,
    state: &S,
    scratch: &mut Option<S>,
    mut visit: impl FnMut(M, &S),
) {
    let scratch = scratch.get_or_insert_with(|| state.clone());
    rules.moves(state, |played| {
        scratch.clone_from(state);
        rules.play(scratch, &played);
        visit(played, scratch);
    });
}
