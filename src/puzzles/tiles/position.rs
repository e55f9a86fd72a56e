//! The state, and its Manhattan distance.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::frame::{Frame, MAX_SQUARES};

/// Where the tiles stand. [`Tiles::tiles`](super::Tiles::tiles) reads it.
#[derive(Clone, Copy)]
// Twelve bytes instead of sixteen, for the engines that store every state.
#[repr(C, packed(4))]
pub struct Position<const WORDS: usize = 1> {
    /// The tile on each square: a nibble in a state of one word, and a byte otherwise.
    cells: [u64; WORDS],
    /// The distance above the blank's square, so that one addition updates both.
    summary: u32,
}

impl<const WORDS: usize> Position<WORDS> {
    pub(super) const CELL_BITS: usize = if WORDS == 1 { 4 } else { 8 };
    pub(super) const CAPACITY: usize = WORDS * 64 / Self::CELL_BITS;
    /// A power of two above every tile's number.
    pub(super) const TILES: usize = if WORDS == 1 { 16 } else { MAX_SQUARES };

    pub(super) fn new(tiles: &[u8], to_goal: &Manhattan<WORDS>) -> Self {
        let mut cells = [0; WORDS];
        for (square, &tile) in tiles.iter().enumerate() {
            let bit = square * Self::CELL_BITS;
            cells[bit / 64] |= u64::from(tile) << (bit % 64);
        }
        let blank = tiles.iter().position(|&tile| tile == 0).unwrap_or(0);
        Self::from_cells(cells, blank, to_goal)
    }

    #[inline(always)]
    pub(super) fn from_cells(
        cells: [u64; WORDS],
        blank: usize,
        to_goal: &Manhattan<WORDS>,
    ) -> Self {
        let distance = to_goal.total(&Self { cells, summary: 0 });
        let summary = summary(distance, blank);
        Self { cells, summary }
    }

    #[inline(always)]
    pub(super) fn cells(&self) -> [u64; WORDS] {
        self.cells
    }

    #[inline(always)]
    pub(super) fn tile(&self, square: usize) -> u8 {
        self.tile_at_bit(square * Self::CELL_BITS)
    }

    #[inline(always)]
    pub(super) fn tile_at_bit(&self, bit: usize) -> u8 {
        (self.cells[bit / 64 % WORDS] >> (bit % 64)) as u8 % Self::TILES as u8
    }

    #[inline(always)]
    pub(super) fn blank(&self) -> usize {
        usize::from(self.summary as u8)
    }

    /// The Manhattan distance to the goal, which is 0 only there.
    #[inline(always)]
    pub(super) fn distance(&self) -> u32 {
        self.summary >> 8
    }

    /// The position with other cells, and `change` added to its [`summary`].
    #[inline(always)]
    pub(super) fn changed(&self, cells: [u64; WORDS], change: u32) -> Self {
        let summary = self.summary.wrapping_add(change);
        Self { cells, summary }
    }
}

#[inline(always)]
pub(super) fn summary(distance: u32, blank: usize) -> u32 {
    distance << 8 | u32::from(blank as u8)
}

impl<const WORDS: usize> PartialEq for Position<WORDS> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.cells() == other.cells()
    }
}

impl<const WORDS: usize> Eq for Position<WORDS> {}

impl<const WORDS: usize> Hash for Position<WORDS> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for word in self.cells() {
            hasher.write_u64(word);
        }
    }
}

impl<const WORDS: usize> fmt::Debug for Position<WORDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tiles = (0..Self::CAPACITY).map(|square| self.tile(square));
        let squares = tiles.clone().filter(|&tile| tile != 0).count() + 1;
        f.debug_list().entries(tiles.take(squares)).finish()
    }
}

/// What it costs to bring each tile from each square to its place on one board, with no other
/// tile in the way.
#[derive(Clone, Debug)]
pub(super) struct Manhattan<const WORDS: usize> {
    /// For each byte of a state's cells, the cost of the tiles that each value of it stands for.
    by_byte: Box<[[[u16; 256]; 8]; WORDS]>,
}

impl<const WORDS: usize> Manhattan<WORDS> {
    pub fn new(frame: Frame, board: &[u8], heavy: bool) -> Self {
        let mut by_byte = Box::new([[[0; 256]; 8]; WORDS]);
        let (bits, tiles) = (Position::<WORDS>::CELL_BITS, Position::<WORDS>::TILES);
        for square in 0..frame.squares() {
            let mut costs = [0; MAX_SQUARES];
            for (home, &tile) in board.iter().enumerate() {
                // The blank is no tile, so it weighs nothing.
                let weight = if heavy { tile } else { tile.min(1) };
                let steps = frame.steps_between(square, home) as u16;
                costs[usize::from(tile)] = steps * u16::from(weight);
            }
            let bit = square * bits;
            for (value, cost) in by_byte.as_flattened_mut()[bit / 8].iter_mut().enumerate() {
                *cost += costs[(value >> (bit % 8)) % tiles];
            }
        }
        Self { by_byte }
    }

    pub fn of(&self, square: usize, tile: usize) -> u32 {
        let bit = square * Position::<WORDS>::CELL_BITS;
        self.by_byte.as_flattened()[bit / 8][tile << (bit % 8)].into()
    }

    #[inline(always)]
    pub fn total(&self, position: &Position<WORDS>) -> u32 {
        let mut total = 0;
        for (word, by_byte) in position.cells().into_iter().zip(&*self.by_byte) {
            for (byte, costs) in word.to_le_bytes().into_iter().zip(by_byte) {
                total += u32::from(costs[usize::from(byte)]);
            }
        }
        total
    }
}
