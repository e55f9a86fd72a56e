//! The search algorithms, interchangeable on any puzzle.
//!
//! | Engine | Finds | Needs |
//! |---|---|---|
//! | [`Auto`] | The least cost, by choosing one of the others | |
//! | [`Anytime`] | A solution soon, then better ones, and at last the least cost | |
//! | [`Bfs`] | The fewest moves | |
//! | [`Bidirectional`] | The least cost, from both ends | Predecessors |
//! | [`Ida`] | The least cost, in little memory | |
//! | [`Iddfs`] | The fewest moves, in little memory | |
//! | [`AStar`] | The least cost | |
//! | [`Dijkstra`] | The least cost, with no heuristic | |
//! | [`Bae`] | The least cost, from both ends with a heuristic | Predecessors |
//! | [`WeightedAStar`] | A cost within a factor of the least | |
//! | [`Greedy`] | Some solution, by the heuristic alone | |
//! | [`Dfs`] | Some solution, however long | |
//! | [`Beam`] | Some solution, quickly, or none | |
//! | [`DiskBfs`] | The fewest moves, past memory | Packing |
//! | `ClusterBfs`, with the feature `cluster` | The fewest moves, past one machine | Packing |
//! | `PathfindingBfs` and its kin, with the feature `reference` | What the `pathfinding` crate finds, as a yardstick | |
//!
//! Run one with [`Search`](crate::Search).

mod anytime;
mod astar;
mod auto;
mod bae;
mod beam;
mod bfs;
mod bidirectional;
#[cfg(feature = "cluster")]
mod cluster;
mod dfs;
mod disk;
mod ida;
#[cfg(feature = "reference")]
mod reference;

use crate::puzzle::{Cost, Heuristic, Puzzle};
pub use crate::run::DynEngine;
use crate::run::{Budget, Halt, Run, StopReason};
pub use anytime::Anytime;
pub use astar::{AStar, Dijkstra, Greedy, WeightedAStar};
pub use auto::Auto;
pub use bae::Bae;
pub use beam::Beam;
pub use bfs::Bfs;
pub use bidirectional::Bidirectional;
#[cfg(feature = "cluster")]
pub use cluster::ClusterBfs;
pub use dfs::Dfs;
pub use disk::DiskBfs;
pub use ida::{Ida, Iddfs};
#[cfg(feature = "reference")]
pub use reference::{PathfindingAStar, PathfindingBfs, PathfindingBidirectional, PathfindingIda};

/// What it takes to write an engine of your own. Start at [`Engine`](custom::Engine).
pub mod custom {
    pub use crate::run::{
        Budget, Census, Engine, EngineInfo, Finding, Halt, Lease, Meter, Need, Run,
    };
}

/// How many states to expand together, after `expanded` one by one or in smaller batches.
///
/// A batch lets the processor overlap its waits. It starts at one so that a search that is led
/// straight to its goal does no extra work.
#[inline(always)]
fn batch_width(expanded: u64, widest: usize) -> usize {
    (expanded / 4096).clamp(1, widest as u64) as usize
}

/// The least estimate of a start, which no solution can beat.
fn least_estimate<P: Puzzle>(run: &Run<'_, P>) -> Cost {
    let heuristic = run.heuristic();
    let estimates = run.starts().iter().map(|start| heuristic.estimate(start));
    estimates.min().unwrap_or(0)
}

/// How a search with a share of the work ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Try<T> {
    Done(T),
    Unfinished,
    OutOfMemory,
}

/// Runs `work` for at most so many `expansions`.
fn within<T>(
    budget: &Budget,
    expansions: u64,
    work: impl FnOnce() -> Result<T, Halt>,
) -> Result<Try<T>, Halt> {
    match budget.trial(expansions, work) {
        Ok(result) => Ok(Try::Done(result)),
        Err(Halt::Stopped(StopReason::Nodes)) if budget.has_nodes_left() => Ok(Try::Unfinished),
        Err(Halt::Stopped(StopReason::Memory)) => Ok(Try::OutOfMemory),
        Err(halt) => Err(halt),
    }
}
