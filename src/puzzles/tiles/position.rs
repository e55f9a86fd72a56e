//! The state, its Manhattan distance, and the moves, which are worked out for each square of the blank.
//!
//! A move remembers the route that the blank took, and each route has its own list of the routes
//! that go on from it. So the move back is left out with no test.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::config::MAX_SQUARES;
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Frame;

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
    pub(super) fn from_cells(cells: [u64; WORDS], blank: usize, costs: &Manhattan<WORDS>) -> Self {
        let distance = costs.total(&Self { cells, summary: 0 });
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
    fn tile_at_bit(&self, bit: usize) -> u8 {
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
}

#[inline(always)]
fn summary(distance: u32, blank: usize) -> u32 {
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
        Bits(self.cells()).hash(hasher);
    }
}

impl<const WORDS: usize> fmt::Debug for Position<WORDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tiles = (0..Self::CAPACITY).map(|square| self.tile(square));
        let squares = tiles.clone().filter(|&tile| tile != 0).count() + 1;
        f.debug_list().entries(tiles.take(squares)).finish()
    }
}

/// What it costs to move `tile`. The blank is no tile, so it weighs nothing.
#[inline]
pub(super) fn weight(tile: u8, heavy: bool) -> u8 {
    if heavy { tile } else { tile.min(1) }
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
                let steps = frame.steps_between(square, home) as u16;
                costs[usize::from(tile)] = steps * u16::from(weight(tile, heavy));
            }
            let bit = square * bits;
            for (value, cost) in by_byte.as_flattened_mut()[bit / 8].iter_mut().enumerate() {
                *cost += costs[(value >> (bit % 8)) % tiles];
            }
        }
        Self { by_byte }
    }

    fn of(&self, square: usize, tile: usize) -> u32 {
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

/// One tile sliding into the blank. It is written as the tile's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slide {
    tile: u8,
    route: u8,
}

impl Slide {
    /// The number of the tile that slides.
    #[inline(always)]
    pub fn tile(self) -> u8 {
        self.tile
    }
}

impl fmt::Debug for Slide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tile.fmt(f)
    }
}

impl fmt::Display for Slide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tile.fmt(f)
    }
}

/// Four from each square, so that a byte numbers them all.
const ROUTES_A_SQUARE: usize = 4;

/// The blank's way from one square to the next.
#[derive(Clone, Copy, Debug)]
struct Route<const WORDS: usize> {
    /// Times the tile, this is what the move adds to a state of one word.
    factor: u64,
    /// For each tile, the change in the state's summary.
    changes: [[i16; 16]; WORDS],
    /// The first bit of the square that the tile leaves, and of the one that it enters.
    from_bit: u16,
    to_bit: u16,
    number: u8,
}

/// The routes that are open, and then `None`.
type Choices<const WORDS: usize> = [Option<Route<WORDS>>; ROUTES_A_SQUARE];

#[derive(Clone, Debug)]
pub(super) struct Routes<const WORDS: usize> {
    from_square: Vec<Choices<WORDS>>,
    after_route: Vec<Choices<WORDS>>,
}

impl<const WORDS: usize> Routes<WORDS> {
    pub fn new(frame: Frame, to_goal: &Manhattan<WORDS>) -> Self {
        let bit = |square| square * Position::<WORDS>::CELL_BITS;
        let route = |blank: usize, side: usize, next: usize| {
            let mut changes = [[0; 16]; WORDS];
            for tile in 1..frame.squares() {
                let before = summary(to_goal.of(next, tile), blank);
                let after = summary(to_goal.of(blank, tile), next);
                changes.as_flattened_mut()[tile] = after.wrapping_sub(before) as i16;
            }
            Route {
                factor: (1u64 << (bit(blank) % 64)).wrapping_sub(1 << (bit(next) % 64)),
                changes,
                from_bit: bit(next) as u16,
                to_bit: bit(blank) as u16,
                number: (ROUTES_A_SQUARE * blank + side) as u8,
            }
        };
        let choices = |blank, back: Option<usize>| {
            let sides = frame.neighbours(blank).enumerate();
            let mut open = sides.filter(|&(_, next)| Some(next) != back);
            std::array::from_fn(|_| open.next().map(|(side, next)| route(blank, side, next)))
        };
        let after = |number| {
            let blank = number / ROUTES_A_SQUARE;
            let next = frame.neighbours(blank).nth(number % ROUTES_A_SQUARE);
            next.map_or([None; _], |next| choices(next, Some(blank)))
        };
        let from = |blank| choices(blank, None);
        Self {
            from_square: (0..frame.squares()).map(from).collect(),
            after_route: (0..ROUTES_A_SQUARE * frame.squares()).map(after).collect(),
        }
    }

    /// Visits each move but the one that would undo `last`.
    #[inline(always)]
    pub fn take(
        &self,
        position: Position<WORDS>,
        last: Option<Slide>,
        mut visit: impl FnMut(Slide, Position<WORDS>),
    ) {
        let choices = match last {
            Some(last) => &self.after_route[usize::from(last.route)],
            None => &self.from_square[position.blank()],
        };
        for route in choices.iter().map_while(Option::as_ref) {
            let (from, to) = (usize::from(route.from_bit), usize::from(route.to_bit));
            let tile = position.tile_at_bit(from);
            let mut cells = position.cells();
            if WORDS == 1 {
                cells[0] = cells[0].wrapping_add(route.factor.wrapping_mul(tile.into()));
            } else {
                cells[from / 64 % WORDS] ^= u64::from(tile) << (from % 64);
                cells[to / 64 % WORDS] ^= u64::from(tile) << (to % 64);
            }
            let change = route.changes.as_flattened()[usize::from(tile) % (16 * WORDS)];
            let summary = position.summary.wrapping_add(change as u32);
            let route = route.number;
            visit(Slide { tile, route }, Position { cells, summary });
        }
    }
}
