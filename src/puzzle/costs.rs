//! Moves that cost something other than 1.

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
