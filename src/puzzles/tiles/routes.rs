//! Moves, worked out in advance for each square of the blank.
//!
//! A move remembers the route that the blank took, and each route has its own list of the routes
//! that go on from it. So the move back is left out with no test.

use std::fmt;

use super::frame::{Frame, MAX_SQUARES};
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
const ROUTES: usize = 4 * MAX_SQUARES;

/// The blank's way from one square to the next.
#[derive(Clone, Copy, Debug, Default)]
struct Route {
    /// Times the tile, this is what the move adds to a state of one word.
    factor: u64,
    /// The first bit of the square that the tile leaves, and of the one that it enters.
    from_bit: u16,
    to_bit: u16,
    number: u8,
}

#[derive(Clone, Copy, Debug, Default)]
struct Choices {
    routes: [Route; 4],
    count: usize,
}

impl FromIterator<Route> for Choices {
    fn from_iter<I: IntoIterator<Item = Route>>(routes: I) -> Self {
        let mut choices = Self::default();
        for route in routes {
            choices.routes[choices.count] = route;
            choices.count += 1;
        }
        choices
    }
}

#[derive(Clone, Debug)]
pub(super) struct Routes<const WORDS: usize> {
    from_square: Box<[Choices; MAX_SQUARES]>,
    after_route: Box<[Choices; ROUTES]>,
    /// For each route and then each tile, the change in the state's summary.
    changes: Box<[u32; ROUTES * MAX_SQUARES]>,
}

impl<const WORDS: usize> Routes<WORDS> {
    pub fn new(frame: Frame, to_goal: &Manhattan) -> Self {
        let bit = |square| square * Position::<WORDS>::CELL_BITS;
        let routes_from = |blank| {
            frame
                .neighbours(blank)
                .enumerate()
                .map(move |(side, next)| {
                    let route = Route {
                        factor: (1u64 << (bit(blank) % 64)).wrapping_sub(1 << (bit(next) % 64)),
                        from_bit: bit(next) as u16,
                        to_bit: bit(blank) as u16,
                        number: (4 * blank + side) as u8,
                    };
                    (next, route)
                })
        };
        let mut routes = Self {
            from_square: Box::new([Choices::default(); _]),
            after_route: Box::new([Choices::default(); _]),
            changes: Box::new([0; _]),
        };
        for blank in 0..frame.squares() {
            routes.from_square[blank] = routes_from(blank).map(|(_, route)| route).collect();
            for (next, route) in routes_from(blank) {
                let onward = routes_from(next).filter(|&(beyond, _)| beyond != blank);
                routes.after_route[usize::from(route.number)] =
                    onward.map(|(_, route)| route).collect();
                for tile in 1..frame.squares() {
                    let before = summary(to_goal.of(next, tile), blank);
                    let after = summary(to_goal.of(blank, tile), next);
                    routes.changes[Self::slot(route.number, tile as u8)] =
                        after.wrapping_sub(before);
                }
            }
        }
        routes
    }

    #[inline(always)]
    fn slot(route: u8, tile: u8) -> usize {
        usize::from(route) * Position::<WORDS>::TILES + usize::from(tile)
    }

    #[inline(always)]
    pub fn all(&self, position: &Position<WORDS>, visit: impl FnMut(Slide, Position<WORDS>)) {
        let choices = &self.from_square[position.blank() % MAX_SQUARES];
        self.take(choices, *position, visit);
    }

    #[inline(always)]
    pub fn onward(
        &self,
        position: &Position<WORDS>,
        last: Slide,
        visit: impl FnMut(Slide, Position<WORDS>),
    ) {
        self.take(&self.after_route[usize::from(last.route)], *position, visit);
    }

    #[inline(always)]
    fn take(
        &self,
        choices: &Choices,
        position: Position<WORDS>,
        mut visit: impl FnMut(Slide, Position<WORDS>),
    ) {
        let changes = &*self.changes;
        for route in &choices.routes[..choices.count.min(4)] {
            let (from, to) = (usize::from(route.from_bit), usize::from(route.to_bit));
            let tile = position.tile_at_bit(from);
            let mut cells = position.cells();
            if WORDS == 1 {
                cells[0] = cells[0].wrapping_add(route.factor.wrapping_mul(tile.into()));
            } else {
                cells[from / 64 % WORDS] ^= u64::from(tile) << (from % 64);
                cells[to / 64 % WORDS] ^= u64::from(tile) << (to % 64);
            }
            let route = route.number;
            let next = position.changed(cells, changes[Self::slot(route, tile)]);
            visit(Slide { tile, route }, next);
        }
    }
}
