//! Puzzles defined by data alone: labels on positions, and moves that rearrange them.
//!
//! The moves generate a group, and what a specialist would work out by hand is read off it: which
//! positions travel together as one piece, which sequences of moves are never needed, whether the
//! goal can be reached at all, its symmetries, a number for each state, and the tables to build.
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

mod automorphisms;
mod chain;
mod config;
mod cosets;
mod definition;
mod encoding;
mod group;
mod label;
mod layout;
mod mapping;
mod moves;
mod multinomial;
mod patterns;
mod perimeter;
mod pieces;
mod plugin;
mod pruning;
mod puzzle;
mod rules;
mod simplified;
mod state;
mod symmetries;
mod tws;
mod written;

pub use config::{NamedMoves, PermutationConfig};
pub use label::Label;
pub use layout::Layout;
pub use puzzle::Permutation;
pub use state::{Arrangement, Move};
