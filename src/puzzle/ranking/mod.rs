//! Numbering states, and the numberings that puzzles need again and again.
//!
//! | A state is made of | Use |
//! |---|---|
//! | Pieces that are alike, on some of the squares | [`Combinations`] |
//! | Pieces that differ, each in a place of its own | [`Permutations`] |
//! | Independent parts, each with a few values | [`MixedRadix`] |
//!
//! Each constructor returns `None` when the states are too many to number, which is what
//! [`Puzzle::ranking`](crate::Puzzle::ranking) should then return. What is not one of its states gets
//! an unspecified number, which `check` reports.

mod combinations;
mod mixed_radix;
mod permutations;

pub use combinations::Combinations;
pub use mixed_radix::MixedRadix;
pub use permutations::Permutations;

/// A different number below [`size`](Self::size) for each state, and the way back.
///
/// Numbers may go unused, though each one takes a few bits of memory. Breadth-first search runs
/// fastest when a move usually changes the number by little.
pub trait Ranking<S>: Sync {
    /// How many numbers there are.
    fn size(&self) -> u64;

    /// The number of `state`.
    fn rank(&self, state: &S) -> u64;

    /// The state that [`rank`](Self::rank) numbered `rank`.
    fn unrank(&self, rank: u64) -> S;
}

impl<S, R: Ranking<S> + ?Sized> Ranking<S> for &R {
    #[inline(always)]
    fn size(&self) -> u64 {
        (**self).size()
    }

    #[inline(always)]
    fn rank(&self, state: &S) -> u64 {
        (**self).rank(state)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> S {
        (**self).unrank(rank)
    }
}
