//! Moves, worked out in advance for each square of the blank.
//!
//! A move remembers the route that the blank took, and each route has its own list of the routes
//! that go on from it. So the move back is left out with no test.

use std::fmt;

use super::frame::Frame;
use super::position::{Manhattan, Position, summary};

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
        Self {
            from_square: (0..frame.squares())
                .map(|blank| choices(blank, None))
                .collect(),
            after_route: (0..ROUTES_A_SQUARE * frame.squares()).map(after).collect(),
        }
    }

    #[inline(always)]
    pub fn all(&self, position: &Position<WORDS>, visit: impl FnMut(Slide, Position<WORDS>)) {
        let choices = &self.from_square[position.blank()];
        Self::take(choices, *position, visit);
    }

    #[inline(always)]
    pub fn onward(
        &self,
        position: &Position<WORDS>,
        last: Slide,
        visit: impl FnMut(Slide, Position<WORDS>),
    ) {
        Self::take(&self.after_route[usize::from(last.route)], *position, visit);
    }

    #[inline(always)]
    fn take(
        choices: &Choices<WORDS>,
        position: Position<WORDS>,
        mut visit: impl FnMut(Slide, Position<WORDS>),
    ) {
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
            let (route, next) = (route.number, position.changed(cells, change as u32));
            visit(Slide { tile, route }, next);
        }
    }
}
