//! Counting a space by depth.

use super::{Stats, StopReason};

/// The states that legal moves reach, counted by their distance in moves from the starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration<S> {
    /// How many states lie at each depth that was finished.
    pub depths: Vec<u64>,
    /// A few states of the last of those depths.
    pub farthest: Vec<S>,
    /// Why deeper states may have been missed, or `None` if the count is complete.
    pub stopped: Option<StopReason>,
    /// The engine that ran, which is never `auto`.
    pub engine: String,
    /// The work done.
    pub stats: Stats,
}

impl<S> Exploration<S> {
    /// How many states the finished depths hold.
    pub fn states(&self) -> u64 {
        self.depths.iter().sum()
    }
}

/// Where an exploring engine records each depth as it finishes it, so that a stop loses nothing.
#[derive(Debug)]
pub struct Census<S> {
    pub(crate) depths: Vec<u64>,
    pub(crate) farthest: Vec<S>,
}

impl<S> Census<S> {
    /// How many states of the deepest layer are kept to be shown.
    pub(crate) const EXAMPLES: usize = 4;

    pub(crate) fn new() -> Self {
        Self {
            depths: Vec::new(),
            farthest: Vec::new(),
        }
    }

    /// Records that the next depth holds `count` states, and keeps the first few of `examples`.
    /// An empty depth is ignored.
    pub fn add_depth(&mut self, count: u64, examples: impl IntoIterator<Item = S>) {
        if count > 0 {
            self.depths.push(count);
            self.farthest.clear();
            self.farthest
                .extend(examples.into_iter().take(Self::EXAMPLES));
        }
    }
}
