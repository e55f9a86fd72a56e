//! Sliding blocks, such as Klotski and Rush Hour.
//!
//! A position is one cell for each piece. Pieces that are alike keep theirs in order, so swapping
//! two of them makes no new position.
//!
//! ```
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::blocks::{Blocks, BlocksConfig};
//!
//! let blocks = Blocks::new(&BlocksConfig::new(["AAB", "##."]).goal([".AA", "##."]))?;
//! let report = puzzle_search::solve(&blocks)?;
//! let solution = report.solution().ok_or("no solution")?;
//! assert_eq!(blocks.write_moves(solution.states(), solution.moves()), ["B:d", "A:r"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod kind;
mod layout;
mod plugin;
mod rules;
mod text;

use std::sync::OnceLock;

use crate::config::InputError;
pub use config::{BlocksConfig, Moves};
use kind::{Bounds, Kind};
use layout::{Block, Layout, Mask};

/// One for each letter.
const MOST_PIECES: usize = 26;

/// Where the pieces are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position([u8; MOST_PIECES]);

/// One piece going from one place to another, by whichever route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    from: u8,
    to: u8,
}

/// A board of up to 256 cells and 26 pieces.
#[derive(Clone, Debug)]
pub struct Blocks {
    layout: Layout,
    moves: Moves,
    kinds: Vec<Kind>,
    /// The piece that starts in each slot.
    pieces: Vec<Block>,
    start: Position,
    /// One for each named piece, and those have the first slots.
    to_goal: Vec<Bounds>,
    from_start: Vec<Bounds>,
    has_few_goals: OnceLock<bool>,
}

impl Blocks {
    /// Reads a board.
    ///
    /// # Errors
    ///
    /// Fails if the board is too large, a piece is in two parts, or the goal does not fit it.
    pub fn new(config: &BlocksConfig) -> Result<Self, InputError> {
        let layout = Layout::read(config)?;
        let (kinds, pieces) = kind::classify(&layout, config.moves);
        let anchor = |slot: usize| pieces.get(slot).map_or(0, |piece| piece.anchor as u8);
        let start = Position(std::array::from_fn(anchor));
        let named = kinds.iter().map_while(|kind| Some((kind, kind.goal?)));
        let to_goal = |(kind, goal): (&Kind, u8)| kind.bounds(goal, config.moves);
        let home = |(kind, _): (&Kind, u8)| kind.bounds(anchor(kind.slots.start), config.moves);
        Ok(Self {
            to_goal: named.clone().map(to_goal).collect(),
            from_start: named.map(home).collect(),
            has_few_goals: OnceLock::new(),
            moves: config.moves,
            layout,
            kinds,
            pieces,
            start,
        })
    }

    /// Each slot, with its kind.
    fn slots(&self) -> impl Iterator<Item = (usize, &Kind)> {
        let kinds = self.kinds.iter();
        kinds.flat_map(|kind| kind.slots.clone().map(move |slot| (slot, kind)))
    }

    /// The kinds that the goal names, each with the anchor that it must reach.
    fn named(&self) -> impl Iterator<Item = (&Kind, u8)> {
        self.kinds.iter().map_while(|kind| Some((kind, kind.goal?)))
    }

    fn occupied(&self, position: &Position) -> Mask {
        let cover = |cells, (slot, kind): (usize, &Kind)| cells | *kind.cells(position.0[slot]);
        self.slots().fold(Mask::EMPTY, cover)
    }

    /// Takes a `dyn` so that it is compiled once. A shift costs far more than the call.
    fn shifts(&self, position: &Position, visit: &mut dyn FnMut(Shift, Position)) {
        let occupied = self.occupied(position);
        for (slot, kind) in self.slots() {
            let from = position.0[slot];
            kind.destinations(from, self.moves, &(occupied - *kind.cells(from)), |to| {
                let mut next = *position;
                next.0[slot] = to;
                next.0[kind.slots.clone()].sort_unstable();
                visit(Shift { from, to }, next);
            });
        }
    }
}
