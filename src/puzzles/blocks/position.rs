//! Where the pieces are, and a move of one of them.

use std::ops::Range;

use crate::puzzles::bits::Bits;

/// A set of cells.
pub(super) type Mask = Bits<4>;

/// One for each letter.
pub(super) const MOST_PIECES: usize = 26;

/// Where the pieces are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position(pub(super) [u8; MOST_PIECES]);

/// One piece going from one place to another, by whichever route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    pub(super) from: u8,
    pub(super) to: u8,
}

impl Position {
    /// This position, with the piece in `slot` moved to `anchor`, and those `alike` in order.
    #[inline(always)]
    pub(super) fn with(mut self, alike: Range<usize>, slot: usize, anchor: u8) -> Self {
        self.0[slot] = anchor;
        self.0[alike].sort_unstable();
        self
    }
}
