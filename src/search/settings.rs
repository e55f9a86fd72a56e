//! What the user asks of a search.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::puzzle::{Puzzle, is_bound_to_this_thread};
use crate::run::{Budget, Cancel, HeuristicChoice, Limits, Observers, Progress, SymmetryChoice};
use crate::tables::TableSettings;

/// The settings that every engine shares. One value serves any number of puzzles and engines.
///
/// ```
/// use std::time::Duration;
/// use puzzle_search::engines::{Bfs, Ida};
/// use puzzle_search::puzzles::corners::{Corners, CornersConfig};
/// use puzzle_search::Search;
///
/// let corners = Corners::new(&CornersConfig::new(["......"; 6]))?;
/// let search = Search::new().time_limit(Duration::from_secs(60)).threads(1);
///
/// assert_eq!(search.solve(&corners, &Ida)?.cost(), Some(16));
/// assert_eq!(search.explore(&corners, &Bfs)?.states(), 58_905);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Search {
    pub(crate) limits: Limits,
    pub(crate) observers: Observers,
    pub(crate) heuristic: HeuristicChoice,
    pub(crate) symmetry: SymmetryChoice,
    pub(crate) tables: TableSettings,
}

impl Search {
    /// Every core, the best heuristic on offer, and no limit but the memory that there is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops each search after `limit`.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time = Some(limit);
        self
    }

    /// Stops each search before it holds more than `bytes`. The default is four fifths of what
    /// the process can get. What states hold on the heap counts too.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// Stops each search before it expands more than `expansions` states.
    pub fn node_limit(mut self, expansions: u64) -> Self {
        self.limits.nodes = Some(expansions);
        self
    }

    /// Looks for no solution of more than `moves` moves, and explores no deeper than that.
    ///
    /// Where moves have costs, only the engines that go by depth take this limit.
    pub fn depth_limit(mut self, moves: usize) -> Self {
        self.limits.depth = Some(moves);
        self
    }

    /// Uses at most `threads` threads, or every core if it is 0. Costs and depth counts never
    /// depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.limits.threads = (threads > 0).then_some(threads);
        self
    }

    /// Stops when `cancel` is switched on, from any thread.
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.limits.cancel = cancel.clone();
        self
    }

    /// Chooses the heuristic, for the engines that use one.
    pub fn heuristic(mut self, choice: HeuristicChoice) -> Self {
        self.heuristic = choice;
        self
    }

    /// Chooses whether to visit only one of each class of states that are alike.
    pub fn symmetry(mut self, choice: SymmetryChoice) -> Self {
        self.symmetry = choice;
        self
    }

    /// Keeps pattern databases in `folder` instead of the user's cache folder.
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.tables.cache_dir = Some(folder.into());
        self
    }

    /// Lets the pattern databases of one puzzle take up to `bytes`. The default is 64 MiB, and
    /// 256 MiB for those from closures.
    pub fn table_memory(mut self, bytes: u64) -> Self {
        self.tables.memory = Some(bytes);
        self
    }

    /// Calls `show` about ten times a second, from one of the searching threads at a time.
    pub fn on_progress(mut self, show: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.observers.progress = Some(Arc::new(show));
        self
    }

    /// Calls `show` with each remark or warning, such as that a damaged table is being rebuilt.
    pub fn on_note(mut self, show: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.observers.note = Some(Arc::new(show));
        self
    }

    /// As [`budget`](Self::budget), with no more threads than `puzzle` allows.
    pub(crate) fn budget_for<P: Puzzle>(&self, puzzle: &P) -> Budget {
        let mut limits = self.limits.clone();
        limits.states_own_memory = std::mem::needs_drop::<P::State>();
        if is_bound_to_this_thread(puzzle) {
            limits.threads = Some(1);
        }
        Budget::new(limits, self.observers.clone())
    }

    /// Starts the clock on a fresh set of these limits.
    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.limits.clone(), self.observers.clone())
    }
}

/// Which states to search from, for the work that may begin elsewhere than the puzzle does.
pub(crate) struct Starts<'a, P: Puzzle> {
    /// States that the puzzle's own starts can reach, to begin from in their place.
    pub others: Option<&'a [P::State]>,
    /// Whether each has a search of its own.
    pub separately: bool,
}

impl<P: Puzzle> Starts<'_, P> {
    pub fn own(separately: bool) -> Self {
        Self {
            others: None,
            separately,
        }
    }

    pub fn to_vec(&self, puzzle: &P) -> Vec<P::State> {
        self.others
            .map_or_else(|| Vec::from_iter(puzzle.starts()), <[_]>::to_vec)
    }

    /// Those of `all` that the search with this number begins from.
    pub fn of_search<'s>(&self, search: usize, all: &'s [P::State]) -> &'s [P::State] {
        match self.separately {
            true => &all[search..=search],
            false => all,
        }
    }
}
