//! The smaller puzzle that one table solves.

use std::any::Any;
use std::fmt;

/// A puzzle small enough to solve from every state, which stands in for part of a larger one.
pub struct Pattern {
    pub(crate) name: String,
    /// A digest of what the author says the distances depend on.
    pub(crate) rules: u128,
    pub(crate) is_determined_by_rules: bool,
    pub(crate) space: Box<dyn Space>,
    /// It is 0 unless the puzzle has both a ranking and a way back.
    pub(crate) ranks: u64,
    pub(crate) entries: u64,
    pub(crate) merge: Option<Merge>,
    pub(super) undirected: bool,
}

/// Which entry each rank goes to, in a table with fewer entries than ranks.
pub(crate) type Merge = Box<dyn Fn(u64) -> u64 + Send + Sync>;

impl Pattern {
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
        self.entries = entries;
        self.merge = Some(Box::new(entry_of));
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

    /// Promises that two patterns with the same name and `rules` always have the same distances.
    /// So put a version number in `rules`, and raise it whenever you edit the moves or the ranking.
    ///
    /// A stored table is then used at once. Without this, every solve works it out again.
    #[must_use]
    pub fn determined_by_rules(mut self) -> Self {
        self.is_determined_by_rules = true;
        self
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
            .field("entries", &self.entries)
            .finish_non_exhaustive()
    }
}

/// A move into some state, from the state ranked `from`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub from: u64,
    pub cost: u32,
}

/// A pattern's puzzle as a graph of ranks. Edges come in batches, so the code that builds tables
/// is compiled once, and pays for one virtual call a batch.
pub(crate) trait Space: Any + Send + Sync {
    fn goals(&self) -> Vec<u64>;

    /// Appends the moves into each of `ranks`, which if `undirected` mirror the moves out.
    fn edges_into(&self, ranks: &[u64], undirected: bool, edges: &mut Vec<Edge>);
}
