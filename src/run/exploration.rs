//! Counting a space by depth.

use super::{Stats, StopReason};

/// The states that legal moves reach, counted by their distance in moves from the starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration<S> {
    /// How many states lie at each depth that was finished.
    pub depths: Vec<u64>,
    /// How many classes those states make up, under [`SymmetryChoice::On`](super::SymmetryChoice).
    pub classes: Option<u64>,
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
    /// How many states the engine saw at those depths, which under symmetry stand for classes.
    pub(crate) classes: u64,
    pub(crate) farthest: Vec<S>,
    /// The last depth to record.
    limit: Option<usize>,
    /// How many states those depths hold, if that is wanted and not only the number of classes.
    states: Option<u64>,
    /// Why a depth was not recorded.
    pub(crate) cut_short: Option<StopReason>,
}

impl<S> Census<S> {
    /// How many states of the deepest layer are kept to be shown.
    pub(crate) const EXAMPLES: usize = 4;

    pub(crate) fn new(limit: Option<usize>, counts_states: bool) -> Self {
        Self {
            limit,
            states: counts_states.then_some(0),
            cut_short: None,
            classes: 0,
            depths: Vec::new(),
            farthest: Vec::new(),
        }
    }

    /// Whether it holds every depth that was asked for.
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.cut_short, None | Some(StopReason::Depth))
    }

    /// Records that the next depth holds `count` states, and keeps the first few of `examples`.
    /// An empty depth is ignored.
    pub fn add_depth(&mut self, count: u64, examples: impl IntoIterator<Item = S>) {
        self.add_classes(count, count, &mut examples.into_iter());
    }

    /// As [`add_depth`](Self::add_depth), where `classes` representatives stand for `states`.
    pub fn add_classes(
        &mut self,
        classes: u64,
        states: u64,
        examples: &mut dyn Iterator<Item = S>,
    ) {
        if classes == 0 || self.cut_short.is_some() {
            return;
        }
        self.states = self.states.map(|sum| sum.saturating_add(states));
        if self.limit.is_some_and(|limit| self.depths.len() > limit) {
            self.cut_short = Some(StopReason::Depth);
        } else if self.states == Some(u64::MAX) {
            self.cut_short = Some(StopReason::Incomplete);
        } else {
            self.depths.push(states);
            self.classes += classes;
            self.farthest.clear();
            self.farthest.extend(examples.take(Self::EXAMPLES));
        }
    }
}
