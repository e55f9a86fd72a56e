//! A state, and a move from one state to the next.

use std::hash::{Hash, Hasher};

use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;

/// Where the boxes and the player are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<const WORDS: usize = 4> {
    pub(super) boxes: Bits<WORDS>,
    pub(super) player: u16,
}

/// A push, with the walk before it. Pushes of one box in one direction are equal, whatever the walk.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Push {
    /// The square of the box, where the player ends.
    pub(super) from: u16,
    pub(super) way: Direction,
    /// The player's steps, the push included. Only `Metric::Moves` counts them.
    pub(super) steps: u32,
}

impl PartialEq for Push {
    fn eq(&self, other: &Self) -> bool {
        (self.from, self.way) == (other.from, other.way)
    }
}

impl Hash for Push {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.from, self.way).hash(hasher);
    }
}
