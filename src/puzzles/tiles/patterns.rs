//! Additive pattern databases, after Korf and Felner (2002).
//!
//! The tiles are split into groups, and each group's table counts the moves of its own tiles only,
//! so the tables add up. Where a reflection of the frame keeps the blank's home in place, the
//! reflected board is just as far from the goal, and is looked up in the same tables.

use super::{Position, Tiles};
use crate::abstraction::{Pattern, Plan, Sum, Table};
use crate::puzzles::grid::Frame;
use crate::{Backward, Costs, Puzzle, Ranking, Reversed};

pub(super) fn plan<const WORDS: usize>(puzzle: &Tiles<WORDS>, plan: &mut Plan<Position<WORDS>>) {
    let (frame, blank) = (puzzle.frame, puzzle.goal.blank());
    let goal = puzzle.tiles(&puzzle.goal);
    // Heavy distances pass 255, and so take more than a byte.
    let room = plan.room() / if puzzle.heavy { 2 } else { 1 };
    let Some(groups) = partition(frame, blank, room) else {
        return;
    };
    let table = |homes: &Vec<usize>| {
        let weights = || homes.iter().map(|&home| goal[home]).collect();
        plan.table(pattern(frame, homes, blank, puzzle.heavy.then(weights)))
    };
    let tables = Vec::from_iter(groups.iter().map(table));
    // The diagonals come first. A reflection renames the tiles, and so would change heavy costs.
    let mut reflections = [7, 4, 1, 2].into_iter().filter_map(|way| frame.image(way));
    let mirror = reflections.find(|image| image[blank] == blank && !puzzle.heavy);
    for image in [frame.image(0), mirror].into_iter().flatten() {
        let tiles_of = |homes: &Vec<usize>| homes.iter().map(|&home| goal[image[home]]).collect();
        let groups = tables.iter().copied().zip(groups.iter().map(tiles_of));
        let words = Word::all(groups, &image);
        plan.sum(move |position, sum| match &words[..] {
            // The 15-puzzle needs one word, and a loop would first copy its bytes out of registers.
            [only] => only.look_up(position, sum),
            words => words.iter().for_each(|word| word.look_up(position, sum)),
        });
    }
}

/// The home squares of each group, for tables of at most `room` entries in all.
///
/// A table sees only how its own tiles hinder each other, and neighbours hinder each other most.
/// So the groups are as large as there is room for, and as compact as a few cuts can make them.
/// The first surrounds the blank's home, where it sees which tile must make the last move.
fn partition(frame: Frame, blank: usize, room: u64) -> Option<Vec<Vec<usize>>> {
    let tiles = frame.squares() - 1;
    let entries = |size: usize| {
        let table = |first: usize| (frame.squares() as u64).pow(size.min(tiles - first) as u32);
        (0..tiles).step_by(size).map(table).sum::<u64>()
    };
    // One table for most of the board would take longer to build than any search.
    let largest = tiles.div_ceil(2).min(MAX_TILES);
    let size = (1..=largest).rfind(|&size| entries(size) <= room)?;
    let cuts = (1..=4).flat_map(|depth| [(depth, true), (depth, false)]);
    let partitions = cuts.flat_map(|(depth, upright)| {
        let homes = winding(frame, blank, depth, upright);
        (1..=tiles / size).map(move |whole_groups| {
            let (before, rest) = homes.split_at(whole_groups * size);
            let (small, after) = rest.split_at(tiles % size);
            let groups = [before, small, after].map(|homes| homes.chunks(size));
            Vec::from_iter(groups.into_iter().flatten().map(<[usize]>::to_vec))
        })
    });
    let contacts = |homes: &Vec<usize>| {
        let neighbours = homes.iter().flat_map(|&home| frame.neighbours(home));
        neighbours.filter(|square| homes.contains(square)).count()
    };
    partitions.max_by_key(|groups| {
        let around_blank = frame.neighbours(blank).filter(|at| groups[0].contains(at));
        let contacts: usize = groups.iter().map(contacts).sum();
        (around_blank.count(), contacts)
    })
}

/// Every square but `blank`, from its corner, to and fro along bands of `depth` rows, or columns
/// if `upright`.
fn winding(frame: Frame, blank: usize, depth: usize, upright: bool) -> Vec<usize> {
    let (blank_row, blank_column) = frame.row_and_column(blank);
    let from_near_side = |at, blank, side| if 2 * blank < side { at } else { side - 1 - at };
    let mut homes: Vec<_> = (0..frame.squares()).filter(|&at| at != blank).collect();
    homes.sort_unstable_by_key(|&square| {
        let (row, column) = frame.row_and_column(square);
        let row = from_near_side(row, blank_row, frame.height);
        let column = from_near_side(column, blank_column, frame.width);
        let (across, along) = match upright {
            true => (column, row),
            false => (row, column),
        };
        let band = across / depth;
        let is_outward = band.is_multiple_of(2);
        (band, if is_outward { along } else { !along }, across)
    });
    homes
}

/// Finds a position's entry in several groups' tables at once.
///
/// An entry is a sum of one term a tile. So several entries can lie side by side in a word, and
/// that word is a sum of one precomputed term for each byte of the position.
struct Word<const WORDS: usize> {
    /// For each byte of a position, a row with a term for each value.
    terms: Vec<u64>,
    /// Each table, with the shift and the mask of its entry.
    fields: Vec<(Table, u32, u64)>,
}

impl<const WORDS: usize> Word<WORDS> {
    const SQUARES_A_BYTE: usize = 8 / Position::<WORDS>::CELL_BITS;
    const ROW: usize = Position::<WORDS>::TILES.pow(Self::SQUARES_A_BYTE as u32);

    /// Each group is a table and its tiles. A tile on square `s` is looked up at `image[s]`.
    fn all(groups: impl Iterator<Item = (Table, Vec<u8>)>, image: &[usize]) -> Vec<Self> {
        let bytes = image.len().div_ceil(Self::SQUARES_A_BYTE).max(8);
        let (mut words, mut shift) = (Vec::new(), u64::BITS);
        for (table, tiles) in groups {
            let entries = (image.len() as u64).pow(tiles.len() as u32);
            let mask = entries.next_power_of_two() - 1;
            if shift + mask.count_ones() > u64::BITS {
                let (terms, fields) = (vec![0; bytes * Self::ROW], Vec::new());
                words.push(Self { terms, fields });
                shift = 0;
            }
            // What the word gains when each tile moves on by one square.
            let mut strides = vec![0; Position::<WORDS>::TILES];
            for (&tile, value) in tiles.iter().zip(place_values(image.len())) {
                strides[usize::from(tile)] = value << shift;
            }
            let last = words.len() - 1;
            for (square, &to) in image.iter().enumerate() {
                let bit = square * Position::<WORDS>::CELL_BITS;
                let row = &mut words[last].terms[bit / 8 * Self::ROW..][..Self::ROW];
                for (value, term) in row.iter_mut().enumerate() {
                    *term += to as u64 * strides[(value >> (bit % 8)) % Position::<WORDS>::TILES];
                }
            }
            words[last].fields.push((table, shift, mask));
            shift += mask.count_ones();
        }
        words
    }

    #[inline(always)]
    fn look_up(&self, position: &Position<WORDS>, sum: &mut Sum<'_>) {
        let bytes = position.cells().map(u64::to_le_bytes);
        // A length that the compiler knows lets it unroll the loop.
        let terms = match WORDS {
            1 => &self.terms[..8 * Self::ROW],
            _ => &self.terms,
        };
        let rows = terms.chunks_exact(Self::ROW).zip(bytes.as_flattened());
        let terms = rows.map(|(row, &byte)| row[usize::from(byte) % Self::ROW]);
        let word: u64 = terms.sum();
        for &(table, shift, mask) in &self.fields {
            sum.add(table, word >> shift & mask);
        }
    }
}

const MAX_TILES: usize = 8;

/// Areas are numbered by their first squares, and from this one on they count as one. So few
/// placings have more that telling them apart would not repay the memory.
const LAST_AREA: u8 = 3;

/// The tiles whose goal squares are `homes`, and what each costs to move if that is not 1.
fn pattern(frame: Frame, homes: &[usize], blank: usize, weights: Option<Vec<u8>>) -> Pattern {
    let heavy = if weights.is_some() { "heavy " } else { "" };
    let (tiles, Frame { width, height }) = (homes.len(), frame);
    let name = format!("{tiles} {heavy}tiles of {height}x{width}");
    let rules = (frame, homes, blank, weights.clone());
    let squares = frame.squares();
    let except_column = |column| {
        let others = (0..squares).filter(|square| square % width != column);
        others.map(|square| 1 << square).sum()
    };
    let place_values: Vec<_> = place_values(squares).take(tiles).collect();
    let terms = homes.iter().zip(&place_values);
    let entry = terms.map(|(&home, value)| home as u64 * value).sum();
    let entries = (squares as u64).pow(tiles as u32);
    let mut group = Group {
        frame,
        all: u64::MAX >> (64 - squares),
        not_leftmost: except_column(0),
        not_rightmost: except_column(width - 1),
        place_values,
        entries,
        weights,
        goal: Placing { entry, area: 0 },
    };
    let free = homes.iter().fold(group.all, |free, home| free ^ 1 << home);
    group.goal.area = group.area_of(1 << blank, free);
    Pattern::new(name, rules, group)
        .merged(entries, move |rank| rank % entries)
        .undirected()
        .determined_by_rules()
}

/// What each tile's square is multiplied by in an entry. Leaving gaps for the placings that put
/// two tiles on one square makes a look-up a plain sum.
fn place_values(squares: usize) -> impl Iterator<Item = u64> {
    (0..).map(move |tile| (squares as u64).pow(tile))
}

/// One group of tiles as a puzzle of its own, whose sets of squares are bitboards.
///
/// The other tiles are forgotten and move for nothing, so all that matters about the blank is
/// which area of free squares it is shut in. The table forgets even that, and keeps the least
/// distance over the areas.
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
