//! The work that a search did.

use std::time::Duration;

use super::HeuristicChoice;

/// The work that a search did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// States whose successors or predecessors were asked for.
    pub expanded: u64,
    /// Successors and predecessors produced.
    pub generated: u64,
    /// The most states remembered at once.
    pub stored: u64,
    /// The most memory held at once. What states hold on the heap is counted exactly only by a
    /// [`CountingAllocator`](crate::CountingAllocator).
    pub peak_bytes: u64,
    /// The time taken, building tables included.
    pub elapsed: Duration,
}

/// One engine's part in a search.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// The engine that ran.
    pub engine: String,
    /// The heuristic that it used.
    pub heuristic: HeuristicChoice,
    /// Whether it visited only one state of each class of the puzzle's symmetry.
    pub symmetry: bool,
    /// Its share of [`Stats::expanded`].
    pub expanded: u64,
    /// Its share of [`Stats::generated`].
    pub generated: u64,
    /// Its share of [`Stats::elapsed`].
    pub elapsed: Duration,
}
