//! The smaller puzzle that one table solves.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::{Edge, Space};
use crate::puzzle::Puzzle;

/// A puzzle small enough to solve from every state, which stands in for part of a larger one.
pub struct Pattern {
    pub(crate) name: String,
    /// A digest of what the author says the distances depend on.
    pub(crate) rules: u128,
    pub(crate) code: TypeId,
    pub(crate) space: Box<dyn Space>,
    pub(crate) merge: Option<Merge>,
    undirected: bool,
}

/// Which entry each rank goes to, in a table with fewer entries than ranks.
pub(crate) struct Merge {
    pub entries: u64,
    pub entry_of: Box<dyn Fn(u64) -> u64 + Send + Sync>,
}

impl Pattern {
    /// A table of the least cost from each state of `puzzle` to a goal, indexed by rank.
    ///
    /// `puzzle` must offer [`ranking`](Puzzle::ranking) and [`backward`](Puzzle::backward), and
    /// may have [`costs`](Puzzle::costs), zero included. Its starts are ignored, so its goals and
    /// predecessors must cover every state that will be looked up.
    ///
    /// `name` is a few words for progress bars and for listing the cache. `rules` is all the data
    /// that the distances depend on, such as the board and the goal, but not the start. The cache
    /// keys the table by both, and by how `puzzle` behaves in some thousands of states, which
    /// notices most edits to its code. After an edit that touches only rare states, change `rules`.
    /// If another compiler hashes `rules` differently, the table is only built again.
    pub fn new(name: impl Into<String>, rules: impl Hash, puzzle: impl Puzzle + 'static) -> Self {
        let mut digest = Digest(Xxh3Default::new());
        rules.hash(&mut digest);
        Self {
            name: name.into(),
            rules: digest.0.digest128(),
            code: puzzle.type_id(),
            space: Box::new(puzzle),
            merge: None,
            undirected: false,
        }
    }

    /// Shrinks the table to `entries`, each the least distance of the ranks that `entry_of` sends
    /// to it. Look-ups then give an entry instead of a rank.
    ///
    /// This suits a part of the state that matters to the moves but little to the distance, such
    /// as the blank among sliding tiles. The estimates are no longer consistent.
    #[must_use]
    pub fn merged(
        mut self,
        entries: u64,
        entry_of: impl Fn(u64) -> u64 + Send + Sync + 'static,
    ) -> Self {
        let entry_of = Box::new(entry_of);
        self.merge = Some(Merge { entries, entry_of });
        self
    }

    /// Promises that every move is undone by a move of the same cost.
    ///
    /// A pattern with costs then builds several times faster, since the move from each
    /// predecessor need not be looked for.
    #[must_use]
    pub fn undirected(mut self) -> Self {
        self.undirected = true;
        self
    }

    /// How many ranks the puzzle has.
    pub(crate) fn ranks(&self) -> u64 {
        self.space.size().unwrap_or(0)
    }

    /// How many entries the table has.
    pub(crate) fn entries(&self) -> u64 {
        let merged = self.merge.as_ref().map(|merge| merge.entries);
        merged.unwrap_or_else(|| self.ranks())
    }

    /// Replaces `edges` with the moves into each of `ranks`.
    pub(crate) fn edges_into(&self, ranks: &[u64], edges: &mut Vec<Edge>) {
        edges.clear();
        self.space.edges_into(ranks, self.undirected, edges);
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern")
            .field("name", &self.name)
            .field("entries", &self.entries())
            .finish_non_exhaustive()
    }
}

/// A hasher that gives the same digest in every process.
struct Digest(Xxh3Default);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.digest()
    }
}
