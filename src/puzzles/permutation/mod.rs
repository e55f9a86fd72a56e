//! Puzzles defined by data alone: labels on positions, and moves that rearrange them.
//!
//! The moves generate a group, and what a specialist would work out by hand is read off it: which
//! positions travel together as one piece, which sequences of moves are never needed, whether the
//! goal can be reached at all, a number for each state, and the patterns to build tables for.
//!
//! ```
//! use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
//!
//! let pancakes = PermutationConfig::new([2, 0, 3, 1])
//!     .with_move("flip2", [[0, 1]])
//!     .with_move("flip3", [[0, 2]])
//!     .with_move("flip4", [[0, 3], [1, 2]]);
//! let report = puzzle_search::solve(&Permutation::new(&pancakes)?)?;
//! assert_eq!(report.cost(), Some(4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chain;
mod config;
mod cosets;
mod label;
mod layout;
mod mapping;
mod moves;
mod multinomial;
mod patterns;
mod pieces;
mod rules;
mod setup;
mod simplified;

use std::sync::Arc;

use crate::config::InputError;
use crate::plugin::{Host, Picture, Plugin, Presentation};
use chain::Chain;
use layout::Drawing;
use moves::Moves;
use rules::Ranks;

pub use config::PermutationConfig;
pub use label::Label;
pub use layout::Layout;
pub use rules::{Arrangement, Move};

/// The most positions that a [`Permutation`] holds unless it is told otherwise.
const SMALL: usize = 32;

/// The most positions that a byte can number.
const LARGE: usize = 256;

/// A permutation puzzle of up to `N` positions, where `N` is at most 256 and best a power of two.
#[derive(Clone, Debug)]
pub struct Permutation<const N: usize = 32> {
    moves: Arc<Moves<N>>,
    names: Vec<String>,
    /// What each byte of a state stands for. Several bytes may stand for one label.
    labels: Vec<Label>,
    start: Arrangement<N>,
    /// The goal, or why it cannot be reached.
    goal: Result<Arrangement<N>, String>,
    /// The positions that the moves can exchange with each other.
    orbits: Vec<Vec<u8>>,
    /// The group, if it was quick to find and each byte is the position where it belongs.
    chain: Option<Chain<N>>,
    ranks: Option<Ranks<N>>,
    drawing: Drawing,
}

impl Permutation {
    /// Builds a puzzle of up to 32 positions. For more, see [`sized`](Self::sized).
    ///
    /// # Errors
    ///
    /// Fails if the config describes no valid puzzle, or one that is too large.
    pub fn new(config: &PermutationConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const N: usize> Permutation<N> {
    /// Builds a puzzle of up to `N` positions, as in `Permutation::<256>::sized(&config)`.
    ///
    /// # Errors
    ///
    /// Fails if the config describes no valid puzzle, or one that is too large.
    pub fn sized(config: &PermutationConfig) -> Result<Self, InputError> {
        const { assert!(0 < N && N <= LARGE, "a state has from 1 to 256 positions") };
        setup::build(config)
    }

    /// The label at each position of `state`.
    pub fn labels(&self, state: &Arrangement<N>) -> impl Iterator<Item = &Label> {
        let bytes = state.0.into_iter().take(self.moves.positions);
        bytes.filter_map(|byte| self.labels.get(usize::from(byte)))
    }

    /// The name that the config gives to a move, which is empty for one that it does not have.
    pub fn move_name(&self, played: Move) -> &str {
        self.names
            .get(usize::from(played.0))
            .map_or("", String::as_str)
    }
}

impl<const N: usize> Presentation for Permutation<N> {
    fn draw(&self, state: &Arrangement<N>) -> String {
        self.drawing.text(&self.labels(state).collect::<Vec<_>>())
    }

    fn picture(&self, state: &Arrangement<N>) -> Option<Picture> {
        let labels: Vec<_> = self.labels(state).collect();
        Some(self.drawing.picture(&labels))
    }

    fn write_move(&self, _: &Arrangement<N>, played: &Move) -> String {
        self.move_name(*played).to_owned()
    }
}

impl Plugin for PermutationConfig {
    const NAME: &'static str = "permutation";
    const SUMMARY: &'static str = "Moves given as cycles: pancakes, TopSpin, cubes, or your own";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/permutation/pancakes.ron");

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(if self.start.len() <= SMALL {
            host.accept(Permutation::<SMALL>::sized(&self)?)
        } else {
            host.accept(Permutation::<LARGE>::sized(&self)?)
        })
    }
}
