//! What the user asks of every search.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Progress;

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
