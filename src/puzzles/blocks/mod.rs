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
mod estimate;
mod features;
mod goals;
mod kind;
mod layout;
mod notation;
mod position;
mod presentation;
mod rules;

use std::sync::OnceLock;

use crate::config::{InputError, Square};
pub use config::{BlocksConfig, Moves};
use estimate::Estimate;
use kind::Kind;
use layout::{Block, Layout};
use position::Mask;
pub use position::{Position, Shift};

/// A board of up to 256 cells and 26 pieces.
#[derive(Clone, Debug)]
pub struct Blocks {
    layout: Layout,
    moves: Moves,
    kinds: Vec<Kind>,
    /// The piece that starts in each slot.
    pieces: Vec<Block>,
    start: Position,
    to_goal: Estimate,
    from_start: Estimate,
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
        let (goal, home) = (|k: &Kind| k.goal, |k: &Kind| Some(anchor(k.slots.start)));
        Ok(Self {
            to_goal: Estimate::new(&kinds, config.moves, goal),
            from_start: Estimate::new(&kinds, config.moves, home),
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
        self.slots().fold(Mask::EMPTY, |cells, (slot, kind)| {
            cells.union(kind.cells(position.0[slot]))
        })
    }

    /// Takes a `dyn` so that it is compiled once. A shift costs far more than the call.
    fn shifts(&self, position: &Position, visit: &mut dyn FnMut(Shift, Position)) {
        let occupied = self.occupied(position);
        for (slot, kind) in self.slots() {
            let from = position.0[slot];
            let others = occupied.difference(kind.cells(from));
            kind.destinations(from, &others, |to| {
                visit(
                    Shift { from, to },
                    position.with(kind.slots.clone(), slot, to),
                );
            });
        }
    }

    fn square(&self, anchor: u8) -> Square {
        Square::from_index(anchor.into(), self.layout.width, self.layout.height)
    }
}
