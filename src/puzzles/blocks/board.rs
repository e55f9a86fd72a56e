//! A board, with all that is worked out about it before any search.

use std::sync::OnceLock;

use super::config::{BlocksConfig, Moves};
use super::estimate::Estimate;
use super::kind::{self, Kind};
use super::layout::{Block, Layout};
use super::position::{Mask, Position, Shift};
use crate::config::{InputError, Square};

/// A board of up to 256 cells and 26 pieces.
#[derive(Clone, Debug)]
pub struct Blocks {
    pub(super) layout: Layout,
    pub(super) moves: Moves,
    pub(super) kinds: Vec<Kind>,
    /// The piece that starts in each slot.
    pub(super) pieces: Vec<Block>,
    pub(super) start: Position,
    pub(super) to_goal: Estimate,
    pub(super) from_start: Estimate,
    pub(super) has_few_goals: OnceLock<bool>,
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
    pub(super) fn slots(&self) -> impl Iterator<Item = (usize, &Kind)> {
        let kinds = self.kinds.iter();
        kinds.flat_map(|kind| kind.slots.clone().map(move |slot| (slot, kind)))
    }

    /// The kinds that the goal names, each with the anchor that it must reach.
    pub(super) fn named(&self) -> impl Iterator<Item = (&Kind, u8)> {
        self.kinds.iter().map_while(|kind| Some((kind, kind.goal?)))
    }

    pub(super) fn occupied(&self, position: &Position) -> Mask {
        self.slots().fold(Mask::EMPTY, |cells, (slot, kind)| {
            cells.union(kind.cells(position.0[slot]))
        })
    }

    /// Takes a `dyn` so that it is compiled once. A shift costs far more than the call.
    pub(super) fn shifts(&self, position: &Position, visit: &mut dyn FnMut(Shift, Position)) {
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

    pub(super) fn square(&self, anchor: u8) -> Square {
        Square::from_index(anchor.into(), self.layout.width, self.layout.height)
    }
}
