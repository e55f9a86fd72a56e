//! Numbering states, and the numberings that puzzles need again and again.
//!
//! A range ranks the numbers in it, and a tuple or array of rankings ranks tuples or arrays. So an
//! ordinary state takes one line, and [`Mapped`] takes a struct apart:
//!
//! ```
//! use puzzle_search::Ranking;
//! use puzzle_search::ranking::Mapped;
//!
//! let jugs = (0..=3, 0..=5);
//! assert_eq!((jugs.size(), jugs.rank(&(1u8, 2u8))), (24, 9));
//!
//! #[derive(Debug, PartialEq)]
//! struct Robot { at: [i32; 2], lit: bool }
//!
//! let robots = Mapped::new(
//!     ([-5..=5, -5..=5], 0..=1),
//!     |it: &Robot| (it.at, u8::from(it.lit)),
//!     |(at, lit)| Robot { at, lit: lit == 1 },
//! );
//! assert_eq!(robots.unrank(robots.size() - 1), Robot { at: [5, 5], lit: true });
//! ```
//!
//! | A state is made of | Use |
//! |---|---|
//! | Numbers within bounds | Ranges, in a tuple or an array |
//! | Flags, or the variants of an enum | [`Mapped`], to turn them into numbers |
//! | Pieces that are alike, on some of the squares | [`Combinations`] |
//! | Pieces that differ, each in a place of its own | [`Permutations`] |
//!
//! Each constructor returns `None` when the states are too many to number, which is what
//! [`Puzzle::ranking`](crate::Puzzle::ranking) should then return. What is not one of its states gets
//! an unspecified number, which `check` reports.

mod combinations;
mod permutations;
mod products;

use std::marker::PhantomData;

use super::forward;

pub use combinations::Combinations;
pub use permutations::Permutations;

/// A different number below [`size`](Self::size) for each state, and the way back.
///
/// Numbers may go unused, though each one takes a few bits of memory. Breadth-first search runs
/// fastest when a move usually changes the number by little.
#[diagnostic::on_unimplemented(
    note = "ranges, and tuples and arrays of them, are rankings: see `puzzle_search::ranking`"
)]
pub trait Ranking<S>: Sync {
    /// How many numbers there are.
    fn size(&self) -> u64;

    /// The number of `state`.
    fn rank(&self, state: &S) -> u64;

    /// The state that [`rank`](Self::rank) numbered `rank`.
    fn unrank(&self, rank: u64) -> S;
}

impl<S, R: Ranking<S> + ?Sized> Ranking<S> for &R {
    forward! {
        to **self;
        fn size(&self) -> u64;
        fn rank(&self, state: &S) -> u64;
        fn unrank(&self, rank: u64) -> S;
    }
}

/// Ranks or packs a state by turning it into a `T`, such as a tuple of its fields, and back.
#[derive(Clone, Copy, Debug)]
pub struct Mapped<Inner, To, From, T> {
    pub(crate) inner: Inner,
    pub(crate) to: To,
    pub(crate) from: From,
    parts: PhantomData<fn(T) -> T>,
}

impl<Inner, To, From, T> Mapped<Inner, To, From, T> {
    /// `inner` ranks or packs what `to` gives, and `from` undoes `to`.
    #[inline(always)]
    pub fn new<S>(inner: Inner, to: To, from: From) -> Self
    where
        To: Fn(&S) -> T,
        From: Fn(T) -> S,
    {
        let parts = PhantomData;
        Self {
            inner,
            to,
            from,
            parts,
        }
    }
}

impl<S, T, Inner, To, From> Ranking<S> for Mapped<Inner, To, From, T>
where
    Inner: Ranking<T>,
    To: Fn(&S) -> T + Sync,
    From: Fn(T) -> S + Sync,
{
    #[inline(always)]
    fn size(&self) -> u64 {
        self.inner.size()
    }

    #[inline(always)]
    fn rank(&self, state: &S) -> u64 {
        self.inner.rank(&(self.to)(state))
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> S {
        (self.from)(self.inner.unrank(rank))
    }
}
