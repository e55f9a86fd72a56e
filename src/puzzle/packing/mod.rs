//! States as bytes, and the packings that puzzles need again and again.
//!
//! ```
//! use puzzle_search::Packing;
//! use puzzle_search::packing::{ByRank, Mapped, Plain};
//!
//! fn bytes_of<S>(packing: impl Packing<S>, state: S) -> Vec<u8> {
//!     let mut bytes = vec![0; packing.packed_len()];
//!     packing.pack(&state, &mut bytes);
//!     bytes
//! }
//!
//! assert_eq!(bytes_of(Plain, (1u16, [true, false])), [1, 0, 1, 0]);
//! assert_eq!(bytes_of(ByRank::new((0..=3, 0..=5)).unwrap(), (1, 2)), [9]);
//!
//! struct Robot { x: u8, y: u8 }
//! let robots = Mapped::new(Plain, |it: &Robot| (it.x, it.y), |(x, y)| Robot { x, y });
//! assert_eq!(bytes_of(robots, Robot { x: 3, y: 4 }), [3, 4]);
//! ```
//!
//! | A state is | Use |
//! |---|---|
//! | Numbers and flags, in tuples, arrays and options | [`Plain`] |
//! | The same, if only the first bytes are used | [`LowBytes`] |
//! | Anything with a [`Ranking`](crate::Ranking) | [`ByRank`], which takes the fewest bytes |
//! | Two parts that each have a packing | A pair of packings |
//! | A struct | [`Mapped`], around one of these |

mod plain;

use super::for_references_and_absent;

pub use super::ranking::Mapped;
pub use plain::{ByRank, LowBytes, Plain};

/// A fixed run of bytes for each state.
///
/// Equal states must give equal bytes, on every machine, and unpacking must give the state back.
///
/// The [`packing`](crate::packing) module has ready ones. One of your own looks like this:
///
/// ```
/// use puzzle_search::Packing;
///
/// /// Two numbers below 16, in one byte.
/// struct Nibbles;
///
/// impl Packing<(u8, u8)> for Nibbles {
///     fn packed_len(&self) -> usize {
///         1
///     }
///     fn pack(&self, &(low, high): &(u8, u8), bytes: &mut [u8]) {
///         bytes[0] = high << 4 | low;
///     }
///     fn unpack(&self, bytes: &[u8]) -> (u8, u8) {
///         (bytes[0] & 15, bytes[0] >> 4)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(note = "`puzzle_search::packing` has ready packings")]
pub trait Packing<S>: Sync {
    /// How many bytes each state takes.
    fn packed_len(&self) -> usize;

    /// Writes `state` into `bytes`, which arrives as [`packed_len`](Self::packed_len) zeros.
    fn pack(&self, state: &S, bytes: &mut [u8]);

    /// The state that [`pack`](Self::pack) wrote as `bytes`.
    fn unpack(&self, bytes: &[u8]) -> S;
}

for_references_and_absent! {
    Packing<S>;
    fn packed_len(&self) -> usize;
    fn pack(&self, state: &S, bytes: &mut [u8]);
    fn unpack(&self, bytes: &[u8]) -> S;
}

impl<A, B, First: Packing<A>, Second: Packing<B>> Packing<(A, B)> for (First, Second) {
    fn packed_len(&self) -> usize {
        self.0.packed_len() + self.1.packed_len()
    }

    #[inline(always)]
    fn pack(&self, (a, b): &(A, B), bytes: &mut [u8]) {
        let (first, second) = bytes.split_at_mut(self.0.packed_len());
        self.0.pack(a, first);
        self.1.pack(b, second);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8]) -> (A, B) {
        let (first, second) = bytes.split_at(self.0.packed_len());
        (self.0.unpack(first), self.1.unpack(second))
    }
}

impl<S, T, Inner, To, From> Packing<S> for Mapped<Inner, To, From>
where
    Inner: Packing<T>,
    To: Fn(&S) -> T + Sync,
    From: Fn(T) -> S + Sync,
{
    fn packed_len(&self) -> usize {
        self.inner.packed_len()
    }

    #[inline(always)]
    fn pack(&self, state: &S, bytes: &mut [u8]) {
        self.inner.pack(&(self.to)(state), bytes);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8]) -> S {
        (self.from)(self.inner.unpack(bytes))
    }
}
