//! What a checkers file holds.

use serde::Deserialize;

use super::Checkers;
use crate::config::{Cells, Grid, InputError, Instance, Legend, Text};
use crate::plugin::{Host, Plugin};

/// A position of [`Checkers`], as a file gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Checkers", deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckersConfig {
    /// The rows, top first: `B` is a black king, `W` a white piece, and `.` and `_` are empty.
    pub board: Grid,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Empty,
    King,
    White,
}

const LEGEND: Legend<Content> = Legend::new(
    "`B` for a black king, `W` for a white piece, or `.` or `_` for an empty square",
    |cell| match cell {
        '.' | '_' => Some(Content::Empty),
        'B' => Some(Content::King),
        'W' => Some(Content::White),
        _ => None,
    },
)
.max_side(128)
.counted();

impl CheckersConfig {
    /// A board of these rows.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            board: Grid::new(rows),
        }
    }

    pub(super) fn cells(&self) -> Result<Cells<Content>, InputError> {
        self.board.characters("board", &LEGEND)
    }
}

impl Plugin for CheckersConfig {
    const NAME: &'static str = "checkers";
    const SUMMARY: &'static str = "Checkers: find the kings that can capture every white piece";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/checkers/round-trip.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let grids = text.grids(&LEGEND)?.into_iter();
        Ok(grids.map(|grid| grid.map(|board| Self { board })).collect())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(Checkers::new(&self)?))
    }
}
