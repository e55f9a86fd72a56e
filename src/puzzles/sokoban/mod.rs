//! Sokoban: push every box on to a target.
//!
//! A move is a push together with the walk that leads to it. When only pushes count, all the
//! squares that the player can walk to are as good as each other, so a state keeps just the first.
//!
//! ```
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::sokoban::{Sokoban, SokobanConfig};
//!
//! let level = Sokoban::new(&SokobanConfig::new(["#######", "#@ $ .#", "#######"]))?;
//! let report = puzzle_search::solve(&level)?;
//! let solution = report.solution().ok_or("no solution")?;
//! assert_eq!(solution.cost(), 2);
//! assert_eq!(level.write_moves(solution.states(), solution.moves()), ["rR", "R"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod config;
mod corral;
mod deadlock;
mod features;
mod level;
mod matching;
mod packing_order;
mod presentation;
mod rules;
mod trips;
mod walking;

pub use board::{Position, Push, Sokoban};
pub use config::{Metric, SokobanConfig};
