//! A state and a move, and how each is compared, hashed and printed.

use std::fmt;
use std::hash::{Hash, Hasher};

/// Which label is where. [`Permutation::labels`](super::Permutation::labels) reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrangement<const N: usize = 32>(pub(super) [u8; N]);

/// One of the config's moves. [`Permutation::move_name`](super::Permutation::move_name) names it.
#[derive(Clone, Copy, Eq)]
pub struct Move {
    pub(super) index: u16,
    /// What move pruning remembers of the path that ends in this move, or 0 for only the move.
    pub(super) history: u16,
}

impl<const N: usize> Hash for Arrangement<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Hashers take whole words faster than a slice.
        let (words, rest) = self.0.as_chunks();
        (words.iter()).for_each(|&word| hasher.write_u64(u64::from_le_bytes(word)));
        rest.iter().for_each(|&byte| hasher.write_u8(byte));
    }
}

impl<const N: usize> fmt::Debug for Arrangement<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_padding = |position: usize| usize::from(self.0[position]) == position;
        let last = (0..N).rfind(|&position| !is_padding(position));
        write!(f, "Arrangement({:?}..)", &self.0[..=last.unwrap_or(0)])
    }
}

impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Hash for Move {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Move").field(&self.index).finish()
    }
}
