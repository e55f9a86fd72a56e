//! What a Sokoban file holds.

mod plugin;
pub(super) mod run_lengths;
mod sok;

use serde::Deserialize;

use crate::config::Grid;

/// A level, and what to count.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Sokoban", deny_unknown_fields)]
#[non_exhaustive]
pub struct SokobanConfig {
    /// The level, in the characters of XSB.
    pub board: Grid,
    /// What a solution should have the fewest of.
    #[serde(default)]
    pub metric: Metric,
}

/// What a solution should have the fewest of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Metric {
    /// Pushes. Walking is free.
    #[default]
    Pushes,
    /// Steps of the player, pushing or not.
    Moves,
}

impl SokobanConfig {
    /// A level of these rows, top row first, to be solved in the fewest pushes.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(Grid::new(rows))
    }

    /// Chooses what to count.
    #[must_use]
    pub fn metric(mut self, metric: Metric) -> Self {
        self.metric = metric;
        self
    }

    fn of(board: Grid) -> Self {
        Self {
            board,
            metric: Metric::default(),
        }
    }
}
