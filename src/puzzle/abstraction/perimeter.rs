//! The states near the goals, as a source of estimates.
//!
//! Hashes cross this boundary in batches, so the code that stores them is compiled once.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Tables of the states within a few moves of a goal. Any other state is farther than that.
///
/// It needs no ranking, and takes about two bytes a state. The library starts with a few moves,
/// and adds one whenever searching has cost enough to pay for it, until the room is full. It gains
/// most where many states are images of each other, since those can share a hash.
pub struct Perimeter<S> {
    pub(crate) hash_each: Box<HashEach<S>>,
    pub(crate) contents: Contents,
}

/// What a perimeter's tables hold, whatever the type of its states.
#[derive(Clone)]
pub(crate) struct Contents {
    pub name: String,
    pub rules: u128,
    pub is_determined_by_rules: bool,
    /// About what each state of a core takes.
    pub bytes_a_state: u64,
    pub outward: Arc<dyn Outward>,
}

type HashEach<S> = dyn Fn(&[S], &mut [u64]) + Send + Sync;

impl<S> Perimeter<S> {
    /// Promises that two perimeters with the same name and `rules` always hold the same hashes, as
    /// [`Pattern::determined_by_rules`](super::Pattern::determined_by_rules) does.
    ///
    /// Stored tables are then used at once. Without this, every solve works them out again.
    #[must_use]
    pub fn determined_by_rules(mut self) -> Self {
        self.contents.is_determined_by_rules = true;
        self
    }
}

impl<S> fmt::Debug for Perimeter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Perimeter")
            .field("name", &self.contents.name)
            .finish_non_exhaustive()
    }
}

/// A puzzle that is played outwards from the goals.
pub(crate) trait Outward: Send + Sync {
    /// Finds the *core*: the whole layers around the goals, up to `depth`, that fit in `most`
    /// states while `go_on` allows. Returns how many it holds, and the way on from them.
    fn core(&self, depth: u32, most: usize, go_on: &dyn Fn() -> bool) -> (usize, Box<Walk<'_>>);
}

/// Hands over the hashes of some states of a core and of what lies beyond them, until refused.
pub(super) type Walk<'a> = dyn Fn(Range<usize>, &mut dyn FnMut(&[u64]) -> bool) + Sync + 'a;
