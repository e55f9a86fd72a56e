//! State-space search: write a puzzle's rules once, and get a specialist's solver.
//!
//! Three methods make a [`Puzzle`], and one call solves it:
//!
//! ```
//! use puzzle_search::Puzzle;
//!
//! /// Measure 4 litres with a 3-litre jug and a 5-litre jug.
//! struct Jugs;
//!
//! impl Puzzle for Jugs {
//!     type State = (u8, u8);
//!     type Move = &'static str;
//!
//!     fn starts(&self) -> impl IntoIterator<Item = (u8, u8)> {
//!         [(0, 0)]
//!     }
//!     fn successors(&self, &(small, big): &(u8, u8), mut visit: impl FnMut(Self::Move, (u8, u8))) {
//!         let poured = big.min(3 - small);
//!         visit("fill big", (small, 5));
//!         visit("pour into small", (small + poured, big - poured));
//!         visit("empty small", (0, big));
//!     }
//!     fn is_goal(&self, &(_, big): &(u8, u8)) -> bool {
//!         big == 4
//!     }
//! }
//!
//! let report = puzzle_search::solve(&Jugs)?;
//! assert_eq!(report.cost(), Some(6));
//! # Ok::<(), puzzle_search::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Search with closures, and no trait | [`Problem`] |
//! | Make a puzzle faster to solve | The other methods of [`Puzzle`], with [`offer`], [`ranking`] and [`packing`] |
//! | Earn the most, or have real costs | [`Problem::maximising`], [`Rewards`] and [`RealCosts`] |
//! | Get the distance to every state | [`Search::distances`] and [`Search::visit`] |
//! | Get the next-best solutions | [`Search::cheapest_solutions`] |
//! | Choose an engine, set limits or watch progress | [`Search`] and [`engines`] |
//! | Test a puzzle's rules, count solutions or compare engines | [`analysis`] |
//! | Give a puzzle files, pictures and a command line | [`plugin`] and [`config`] |
//! | Use a ready puzzle | [`puzzles`] |
//!
//! With `default-features = false` you get the engines and the analyses. Features add the rest:
//!
//! | Feature | Adds |
//! |---|---|
//! | `config` | Reading RON, JSON and plain text |
//! | `plugin` | That, and the traits that give a puzzle files, notation and pictures |
//! | `puzzles` | Those, and the ready puzzles |
//! | `reference` | The engines that run the `pathfinding` crate |
//! | `cli` | The command line, with `plugin` and `reference` |
//! | `cluster` | The engine `ClusterBfs`. Only this feature is off by default. |

pub mod analysis;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "config")]
pub mod config;
pub mod engines;
mod layers;
#[cfg(feature = "plugin")]
pub mod plugin;
mod puzzle;
#[cfg(feature = "puzzles")]
pub mod puzzles;
mod run;
mod search;
mod store;
pub mod tables;

pub use analysis::cheapest::CheapestSolutions;
pub use analysis::distances::{Distances, Visit};
pub use puzzle::*;
pub use run::{
    Cancel, CountingAllocator, Error, Exploration, Halt, HeuristicChoice, Outcome, Progress,
    Report, Solution, Stage, Stats, StopReason, SymmetryChoice, Task, ValueReport, ValueSolution,
};
pub use search::{Search, Solvable};

/// Solves `puzzle` with the [`Auto`](engines::Auto) engine and default settings.
///
/// # Errors
///
/// Fails if the puzzle is caught breaking its contract.
pub fn solve<P: Solvable>(puzzle: &P) -> Result<P::Report, Error> {
    Search::new().solve(puzzle, &engines::Auto)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct TheReadmeCompiles;

#[cfg(doctest)]
#[doc = include_str!("../docs/coming-from-pathfinding.md")]
#[doc = include_str!("../docs/faster.md")]
#[doc = include_str!("../docs/optimising.md")]
#[doc = include_str!("../docs/pattern-databases.md")]
#[doc = include_str!("../docs/symmetry.md")]
struct TheManualCompiles;
