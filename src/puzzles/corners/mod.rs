//! CornersGame: move a group of draughts from one corner of a board to the other.
//!
//! A draught steps onto a free square, or jumps one stone or draught. The draughts are alike, so a
//! state is a set of squares, and a few shifts find every move in one direction at once.
//!
//! ```
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::corners::{Corners, CornersConfig};
//!
//! let rows = [".....s", "..s.r.", "r.....", ".srs..", "..r...", "......"];
//! let corners = Corners::new(&CornersConfig::new(rows))?;
//! let report = puzzle_search::solve(&corners)?;
//! let solution = report.solution().ok_or("no solution")?;
//! assert_eq!(solution.cost(), 19);
//! println!("{}", corners.write_moves(solution.states(), solution.moves()).join(" "));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod config;
mod presentation;

use std::fmt;

use crate::config::InputError;
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::bits::Bits;
use crate::puzzles::listed;
use crate::ranking::Combinations;
use crate::{
    Backward, Cost, Heuristic, Images, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};
use board::{Board, DIRECTIONS, Mirrors, Terrain};
pub use config::CornersConfig;
use config::Setup;

/// A game of corners on a board of up to `64 * WORDS` squares.
#[derive(Clone)]
pub struct Corners<const WORDS: usize = 1> {
    board: Board,
    free: Bits<WORDS>,
    stones: Bits<WORDS>,
    /// For each direction, the squares that have a neighbour there.
    inland: [Bits<WORDS>; 4],
    start: Draughts<WORDS>,
    target: Draughts<WORDS>,
    moves_to_target: Vec<u16>,
    moves_from_start: Vec<u16>,
    combinations: Option<Combinations>,
    mirrors: Option<Mirrors>,
}

/// Where the draughts stand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Draughts<const WORDS: usize = 1>(Bits<WORDS>);

/// One draught's step or jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    from: u16,
    to: u16,
}

impl Corners {
    /// A game on a board of up to 64 squares.
    ///
    /// # Errors
    ///
    /// Fails if the config is wrong, or the board is larger: use [`sized`](Self::sized) then.
    pub fn new(config: &CornersConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const WORDS: usize> Corners<WORDS> {
    /// A game with a wider state. `Corners::<16>::sized` takes any board.
    ///
    /// # Errors
    ///
    /// Fails if the config is wrong, or the board has more than `64 * WORDS` squares.
    pub fn sized(config: &CornersConfig) -> Result<Self, InputError> {
        Self::from_setup(config.setup()?)
    }

    fn from_setup(setup: Setup) -> Result<Self, InputError> {
        let (board, start, target) = (setup.board, setup.start, setup.target);
        let squares = board.terrain.len();
        if squares > 64 * WORDS {
            let (most, words) = (64 * WORDS, squares.div_ceil(64));
            return Err(InputError::new(format!(
                "the board has {squares} squares, and this type holds {most}"
            ))
            .at("board")
            .help(format!("build it with `Corners::<{words}>::sized`")));
        }
        let all = |terrain| {
            (0..squares)
                .filter(|&square| board.terrain[square] == terrain)
                .collect()
        };
        let inland = |direction| {
            (0..squares)
                .filter(|&square| board.next(square, direction).is_some())
                .collect()
        };
        let has_company = start.len() > 1;
        Ok(Self {
            free: all(Terrain::Free),
            stones: all(Terrain::Stone),
            inland: DIRECTIONS.map(inland),
            moves_to_target: board.distances(&target, has_company),
            moves_from_start: board.distances(&start, has_company),
            combinations: Combinations::new(squares, start.len()),
            mirrors: Mirrors::of(&board, [&start, &target]),
            start: Draughts(start.into_iter().collect()),
            target: Draughts(target.into_iter().collect()),
            board,
        })
    }

    /// Visits every move in one direction, where neighbours lie `offset` squares apart.
    #[inline(always)]
    fn hops(
        &self,
        draughts: Bits<WORDS>,
        inland: Bits<WORDS>,
        offset: isize,
        visit: &mut impl FnMut(Hop, Draughts<WORDS>),
    ) {
        let before = |squares: Bits<WORDS>| squares.seen_from(offset).intersection(&inland);
        let can_step = before(self.free.difference(&draughts));
        let can_jump = before(self.stones.union(&draughts).intersection(&can_step));
        for from in can_step.union(&can_jump).intersection(&draughts).iter() {
            let distance = if can_step.contains(from) {
                offset
            } else {
                2 * offset
            };
            let to = from.wrapping_add_signed(distance);
            let hop = Hop {
                from: from as u16,
                to: to as u16,
            };
            visit(hop, Draughts(draughts.moved(from, to)));
        }
    }
}

impl<const WORDS: usize> fmt::Debug for Corners<WORDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Corners")
            .field("board", &self.board)
            .field("start", &self.start)
            .field("target", &self.target)
            .finish_non_exhaustive()
    }
}

impl<const WORDS: usize> fmt::Debug for Draughts<WORDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A move takes one draught one move nearer at best, so the sum is consistent.
#[inline(always)]
fn total_distance<const WORDS: usize>(draughts: &Draughts<WORDS>, distances: &[u16]) -> Cost {
    let squares = draughts.0.iter();
    squares.map(|square| Cost::from(distances[square])).sum()
}

impl<const WORDS: usize> Puzzle for Corners<WORDS> {
    type State = Draughts<WORDS>;
    type Move = Hop;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(
        &self,
        &Draughts(draughts): &Self::State,
        mut visit: impl FnMut(Hop, Self::State),
    ) {
        let row = self.board.width.clamp(1, 63) as isize;
        let [up, left, right, down] = self.inland;
        self.hops(draughts, up, -row, &mut visit);
        self.hops(draughts, left, -1, &mut visit);
        self.hops(draughts, right, 1, &mut visit);
        self.hops(draughts, down, row, &mut visit);
    }

    #[inline(always)]
    fn is_goal(&self, draughts: &Self::State) -> bool {
        *draughts == self.target
    }

    fn why_unsolvable(&self) -> Option<String> {
        let [start, target] = [self.start, self.target].map(|army| Vec::from_iter(army.0.iter()));
        self.board.why_cut_off(&start, &target)
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| total_distance(it, &self.moves_to_target))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| total_distance(it, &self.moves_from_start))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        Some(Reversed::new(self, [self.target]))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        self.combinations.as_ref().map(Ranks)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        let squares = LowBytes::for_bits(self.board.terrain.len());
        Some(Mapped::new(
            squares,
            |it: &Self::State| it.0.0,
            |words| Draughts(Bits(words)),
        ))
    }

    fn rules_id(&self) -> Option<String> {
        let (width, height) = (self.board.width, self.board.height);
        let sets = [self.free, self.stones, self.start.0, self.target.0];
        let [free, stones, start, target] = sets.map(|squares| listed(squares.iter()));
        Some(format!(
            "corners 1 {width}x{height} free {free} stones {stones} start {start} target {target}"
        ))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        let mirrors = self.mirrors.as_ref()?;
        Some(Images(|it: &Self::State| {
            mirrors.images(it.0).map(Draughts)
        }))
    }
}

/// A set of draughts as a number.
struct Ranks<'a>(&'a Combinations);

impl<const WORDS: usize> Ranking<Draughts<WORDS>> for Ranks<'_> {
    fn size(&self) -> u64 {
        self.0.count()
    }

    #[inline(always)]
    fn rank(&self, Draughts(draughts): &Draughts<WORDS>) -> u64 {
        match draughts.0[..] {
            [word] => self.0.rank(&word),
            _ => self.0.rank_of(draughts.iter()),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Draughts<WORDS> {
        Draughts(match WORDS {
            1 => Bits([self.0.unrank(rank); WORDS]),
            _ => self.0.items(rank).collect(),
        })
    }
}
