//! What the puzzles share that stand in for one with real costs or with rewards.
//!
//! Engines add whole numbers and look for the least sum. An adapter poses the user's problem to them
//! in those terms, and turns their answer back.

use super::number::Kept;
use super::{Cost, Puzzle};

pub trait Adapter: Puzzle + Sized {
    type OwnState;
    type OwnMove;
    type Value: Kept + PartialOrd;

    const MAXIMISES: bool;

    /// How many moves of its own the adapter adds to every solution.
    const ADDED_MOVES: usize;

    /// The value that a cost of 0 stands for, and what each unit of cost adds to it.
    fn scale(&self) -> (f64, f64);

    fn own_state(state: Self::State) -> Self::OwnState;

    /// The user's part of a path.
    fn own_path(path: Path<Self::State, Self::Move>) -> Path<Self::OwnState, Self::OwnMove>;

    /// The sum of the user's own numbers along a solution, or why it cannot be trusted.
    fn value(&self, path: &Path<Self::OwnState, Self::OwnMove>) -> Result<Self::Value, String>;

    /// The value that no solution beats, once so many expansions have proved `lower_bound`.
    fn bound(&self, lower_bound: Cost, expanded: u64) -> Self::Value;

    /// The size of number beside which a gap is small or large, for a solution.
    fn magnitude(&self, path: &Path<Self::OwnState, Self::OwnMove>) -> f64;

    /// An adapter with a better unit, if the search should be run again. `cheapest` is the solution
    /// that was proved cheapest in this one's units, with the gap that this leaves.
    #[allow(clippy::type_complexity, reason = "a path and a number")]
    fn rescaled(
        &self,
        cheapest: Option<(&Path<Self::OwnState, Self::OwnMove>, f64)>,
    ) -> Option<Self>;
}

/// A state, and then the state after each of some moves.
#[derive(Clone, Debug)]
pub struct Path<S, M> {
    pub states: Vec<S>,
    pub moves: Vec<M>,
}

impl<S, M> Path<S, M> {
    /// Each move, with the state in which it is played.
    pub(super) fn steps(&self) -> impl Iterator<Item = (&S, &M)> {
        self.states.iter().zip(&self.moves)
    }
}

/// The least power of two in which `number` is at most `2^bits` units. Dividing by it is exact.
pub(super) fn unit_for(number: f64, bits: i32) -> f64 {
    let exponent = number.abs().log2().ceil() - f64::from(bits);
    2_f64.powi(exponent.max(f64::MIN_EXP.into()) as i32)
}

/// The median of some sizes, or 1 if there are none.
pub(super) fn typical(mut sizes: Vec<f64>) -> f64 {
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(1.0)
}
