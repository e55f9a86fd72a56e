//! A config that has been checked, before the size of its states is chosen.

use super::config::PermutationConfig;
use super::encoding::Encoding;
use super::label::Label;
use super::layout::Drawing;
use super::mapping::{Wide, identity};
use super::pieces::{Identity, Pieces};
use crate::config::InputError;

/// Up to this many positions, a byte for each is as fast as a byte for each piece.
pub(super) const FEW_POSITIONS: usize = 32;

pub(super) struct Definition<'a> {
    pub config: &'a PermutationConfig,
    /// For each move, the position that each position takes its label from.
    pub moves: Vec<Wide>,
    pub goal: Vec<Label>,
    pub drawing: Drawing,
    pub pieces: Pieces,
    /// What tells apart the labels of the start, and those of the goal.
    pub first: Vec<Identity>,
    pub last: Vec<Identity>,
}

impl<'a> Definition<'a> {
    pub fn new(config: &'a PermutationConfig) -> Result<Self, InputError> {
        let positions = config.checked_positions()?;
        let moves = config.checked_moves()?;
        let goal = config.checked_goal()?;
        let pieces = Pieces::new(&moves, positions);
        Ok(Self {
            config,
            drawing: Drawing::new(&config.layout, &config.start)?,
            first: pieces.identities(&number(&config.start, &goal)),
            last: pieces.identities(&number(&goal, &goal)),
            moves,
            goal,
            pieces,
        })
    }

    pub fn positions(&self) -> usize {
        self.first.len()
    }

    /// Whether a state of `room` bytes should have a byte for each piece, and not each position.
    pub fn is_by_piece(&self, room: usize) -> bool {
        self.positions() > room.min(FEW_POSITIONS) && self.pieces.has_companions()
    }

    /// Whether `room` bytes hold a state.
    pub fn fits(&self, room: usize) -> bool {
        let by_piece = || Encoding::new(&self.pieces, &number(&self.first, &self.first), true);
        self.positions() <= room || (self.is_by_piece(room) && by_piece().slots.len() <= room)
    }
}

/// Gives each label, as its byte, the first position that its like has in `home`.
pub(super) fn number<T: PartialEq>(labels: &[T], home: &[T]) -> Wide {
    let mut bytes = identity();
    for (byte, label) in bytes.iter_mut().zip(labels) {
        *byte = home.iter().position(|it| it == label).unwrap_or(0) as u8;
    }
    bytes
}
