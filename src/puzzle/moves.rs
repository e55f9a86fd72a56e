//! What a puzzle may say of a move beside where it leads: its cost, and how to play it in place.

use super::Absent;

/// The total cost of some moves. One move costs a `u32`, so no real sum overflows.
pub type Cost = u64;

/// What a move costs. Zero is allowed.
///
/// Any closure of the right shape will do. [`offer::costs`](crate::offer::costs) spares it the types
/// of its arguments.
#[diagnostic::on_unimplemented(
    note = "write `puzzle_search::offer::costs(self, |state, played| ...)`, giving a `u32`"
)]
pub trait Costs<S, M>: Sync {
    /// The cost of playing the legal move `played` in `state`.
    fn cost(&self, state: &S, played: &M) -> u32;

    /// The cost that engines add. Write it only if a move may cost more than a `u32` holds, and then
    /// see to it that no path costs more than 2⁶³. Pattern databases still use [`cost`](Self::cost).
    #[inline(always)]
    fn wide_cost(&self, state: &S, played: &M) -> Cost {
        self.cost(state, played).into()
    }

    /// Why some move had no valid cost, if that has happened. A search asks when it ends, and then
    /// fails with this message in place of giving an answer.
    fn fault(&self) -> Option<String> {
        None
    }
}

impl<S, M, F: Fn(&S, &M) -> u32 + Sync> Costs<S, M> for F {
    #[inline(always)]
    fn cost(&self, state: &S, played: &M) -> u32 {
        self(state, played)
    }
}

impl<S, M> Costs<S, M> for Absent {
    fn cost(&self, _: &S, _: &M) -> u32 {
        match *self {}
    }
}

/// The cost of playing `played` in `state`, whether or not the puzzle has costs.
#[inline(always)]
pub(crate) fn move_cost<S, M>(costs: &Option<impl Costs<S, M>>, state: &S, played: &M) -> Cost {
    match costs {
        Some(costs) => costs.wide_cost(state, played),
        None => 1,
    }
}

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
