//! What a user may choose for a search beside its engine, and may watch while it runs.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::puzzle::Cost;

/// Stops searches from another thread. Clones share one switch, which stays on.
///
/// ```
/// use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
/// use puzzle_search::{Cancel, Search, StopReason, engines::Bfs};
///
/// let (hanoi, cancel) = (Hanoi::new(&HanoiConfig::new(3, 30))?, Cancel::new());
/// let search = Search::new().cancel_with(&cancel);
/// std::thread::spawn(move || cancel.cancel());
/// assert_eq!(search.solve(&hanoi, &Bfs)?.stop_reason(), Some(StopReason::Interrupted));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A switch that is off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every search that holds this switch, as [`Interrupted`](super::StopReason::Interrupted).
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub time: Option<Duration>,
    /// `None` is most of what the process can get.
    pub memory: Option<u64>,
    pub nodes: Option<u64>,
    pub depth: Option<usize>,
    /// `None` is every core.
    pub threads: Option<usize>,
    pub cancel: Cancel,
    /// Whether the search may hold memory that no store claims.
    pub states_own_memory: bool,
}

type Callback<T> = Option<Arc<dyn Fn(&T) + Send + Sync>>;

#[derive(Clone, Default)]
pub(crate) struct Observers {
    pub progress: Callback<Progress>,
    pub note: Callback<str>,
}

impl fmt::Debug for Observers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observers").finish_non_exhaustive()
    }
}

/// Where a search's estimates come from. It displays as the value of `--heuristic`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HeuristicChoice {
    /// The best on offer, building tables only when they look worth the wait.
    #[default]
    Auto,
    /// Zero everywhere.
    None,
    /// The puzzle's own [`heuristic`](crate::Puzzle::heuristic).
    Basic,
    /// Pattern databases built from the puzzle's [`abstraction`](crate::Puzzle::abstraction).
    Tables,
    /// The one of the puzzle's [`heuristics`](crate::Puzzle::heuristics) that has this name.
    Named(&'static str),
}

impl fmt::Display for HeuristicChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Basic => "basic",
            Self::Tables => "tables",
            Self::Named(name) => name,
        })
    }
}

/// Whether a search uses the puzzle's [`symmetry`](crate::Puzzle::symmetry). Costs and counts never
/// depend on it. It displays as the value of `--symmetry`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymmetryChoice {
    /// Where it looks likely to save time.
    #[default]
    Auto,
    /// Always. A puzzle that has none is refused.
    On,
    /// Never.
    Off,
}

impl fmt::Display for SymmetryChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::On => "on",
            Self::Off => "off",
        })
    }
}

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

/// A snapshot of a running search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// No solution costs less than this. While exploring, it is the depth reached.
    pub lower_bound: Cost,
    /// The cost of the cheapest solution found so far.
    pub best: Option<Cost>,
    /// What the best solution so far costs or earns. With real costs or with rewards, this and
    /// [`bound`](Self::bound) take the place of the two integers above.
    pub value: Option<f64>,
    /// No solution costs less than this, or earns more.
    pub bound: f64,
    /// The work so far.
    pub stats: Stats,
    /// The memory held now.
    pub bytes: u64,
    /// What the search is waiting for, if anything.
    pub task: Option<Task>,
}

impl Progress {
    /// By how much, at most, some solution beats the best so far.
    pub fn gap(&self) -> Option<f64> {
        Some((self.value? - self.bound).abs())
    }
}

/// Work of a known size that comes before searching, such as building a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// What is being done.
    pub label: String,
    /// How many steps are done.
    pub done: u64,
    /// How many steps there are at most.
    pub total: u64,
}
