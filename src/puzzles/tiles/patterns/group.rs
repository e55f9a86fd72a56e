//! One group of tiles as a puzzle of its own.
//!
//! The other tiles are forgotten and move for nothing, so all that matters about the blank is
//! which area of free squares it is shut in. The table forgets even that, and keeps the least
//! distance over the areas.

use crate::abstraction::Pattern;
use crate::puzzles::grid::Frame;
use crate::{Backward, Costs, Puzzle, Ranking, Reversed};

pub(super) const MAX_TILES: usize = 8;

/// Areas are numbered by their first squares, and from this one on they count as one. So few
/// placings have more that telling them apart would not repay the memory.
const LAST_AREA: u8 = 3;

/// The tiles whose goal squares are `homes`, and what each costs to move if that is not 1.
pub(super) fn pattern(
    frame: Frame,
    homes: &[usize],
    blank: usize,
    weights: Option<Vec<u8>>,
) -> Pattern {
    let heavy = if weights.is_some() { "heavy " } else { "" };
    let (tiles, Frame { width, height }) = (homes.len(), frame);
    let name = format!("{tiles} {heavy}tiles of {height}x{width}");
    let rules = (frame, homes, blank, weights.clone());
    let group = Group::new(frame, homes, blank, weights);
    let entries = group.entries;
    Pattern::new(name, rules, group)
        .merged(entries, move |rank| rank % entries)
        .undirected()
        .determined_by_rules()
}

/// What each tile's square is multiplied by in an entry. Leaving gaps for the placings that put
/// two tiles on one square makes a look-up a plain sum.
pub(super) fn place_values(squares: usize) -> impl Iterator<Item = u64> {
    (0..).map(move |tile| (squares as u64).pow(tile))
}

/// Sets of squares are bitboards.
struct Group {
    frame: Frame,
    all: u64,
    not_leftmost: u64,
    not_rightmost: u64,
    place_values: Vec<u64>,
    entries: u64,
    weights: Option<Vec<u8>>,
    goal: Placing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Placing {
    entry: u64,
    area: u8,
}

impl Group {
    fn new(frame: Frame, homes: &[usize], blank: usize, weights: Option<Vec<u8>>) -> Self {
        let squares = frame.squares();
        let except_column = |column| {
            let others = (0..squares).filter(|square| square % frame.width != column);
            others.map(|square| 1 << square).sum()
        };
        let place_values: Vec<_> = place_values(squares).take(homes.len()).collect();
        let terms = homes.iter().zip(&place_values);
        let entry = terms.map(|(&home, value)| home as u64 * value).sum();
        let mut group = Self {
            frame,
            all: u64::MAX >> (64 - squares),
            not_leftmost: except_column(0),
            not_rightmost: except_column(frame.width - 1),
            place_values,
            entries: (squares as u64).pow(homes.len() as u32),
            weights,
            goal: Placing { entry, area: 0 },
        };
        let free = homes.iter().fold(group.all, |free, home| free ^ 1 << home);
        group.goal.area = group.area_of(1 << blank, free);
        group
    }

    /// The squares beside any of `squares`, and perhaps some below the frame.
    #[inline(always)]
    fn beside(&self, squares: u64) -> u64 {
        let sideways = (squares & self.not_rightmost) << 1 | (squares & self.not_leftmost) >> 1;
        sideways | squares << self.frame.width | squares >> self.frame.width
    }

    /// The free squares that are joined to the first, or enough of them to include `sought`.
    #[inline(always)]
    fn first_area(&self, free: u64, sought: u64) -> u64 {
        let grow = |area| (area | self.beside(area)) & free;
        let mut area = free & free.wrapping_neg();
        loop {
            // Several steps between tests, as the tests are hard to predict.
            let almost = grow(grow(area));
            area = grow(almost);
            if (area == almost) | (area & sought != 0) {
                return area;
            }
        }
    }

    #[inline(always)]
    fn area_of(&self, blank: u64, mut free: u64) -> u8 {
        for number in 0..LAST_AREA {
            free ^= self.first_area(free, blank);
            if free & blank == 0 {
                return number;
            }
        }
        LAST_AREA
    }

    #[inline(always)]
    fn area(&self, number: u8, free: u64) -> u64 {
        let rest = (0..number).fold(free, |rest, _| rest ^ self.first_area(rest, 0));
        if number == LAST_AREA {
            return rest;
        }
        self.first_area(rest, 0)
    }
}

impl Puzzle for Group {
    type State = Placing;
    /// A tile, by its place in the group, and the square that it enters.
    type Move = (usize, u32);

    fn starts(&self) -> impl IntoIterator<Item = Placing> {
        [self.goal]
    }

    #[inline(always)]
    fn successors(&self, placing: &Placing, mut visit: impl FnMut(Self::Move, Placing)) {
        let squares = self.frame.squares() as u64;
        let mut places = [0; MAX_TILES];
        let (mut digits, mut free) = (placing.entry, self.all);
        for place in &mut places[..self.place_values.len()] {
            (digits, *place) = (digits / squares, digits % squares);
            free ^= 1 << *place;
        }
        let open = self.area(placing.area, free);
        for (tile, (from, value)) in places.into_iter().zip(&self.place_values).enumerate() {
            let mut targets = self.beside(1 << from) & open;
            while targets != 0 {
                let to = targets.trailing_zeros();
                targets &= targets - 1;
                let entry = placing.entry - from * value + u64::from(to) * value;
                let area = self.area_of(1 << from, free ^ 1 << from ^ 1 << to);
                visit((tile, to), Placing { entry, area });
            }
        }
    }

    fn is_goal(&self, placing: &Placing) -> bool {
        *placing == self.goal
    }

    fn costs(&self) -> Option<impl Costs<Placing, Self::Move>> {
        let weights = self.weights.as_ref()?;
        Some(|_: &Placing, &(tile, _): &Self::Move| u32::from(weights[tile]))
    }

    fn backward(&self) -> Option<impl Backward<Placing>> {
        Some(Reversed::new(self, [self.goal]))
    }

    fn ranking(&self) -> Option<impl Ranking<Placing>> {
        Some(self)
    }
}

impl Ranking<Placing> for Group {
    fn size(&self) -> u64 {
        self.entries * u64::from(LAST_AREA + 1)
    }

    #[inline(always)]
    fn rank(&self, placing: &Placing) -> u64 {
        self.entries * u64::from(placing.area) + placing.entry
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Placing {
        let (entry, area) = (rank % self.entries, (rank / self.entries) as u8);
        Placing { entry, area }
    }
}
