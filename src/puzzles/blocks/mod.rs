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

mod board;
mod config;
mod goals;
mod kind;
mod layout;
mod notation;
mod position;
mod presentation;
mod progress;

pub use board::Blocks;
pub use config::{BlocksConfig, Moves};
pub use position::{Position, Shift};
