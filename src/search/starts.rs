//! Which states to search from, for the work that may begin elsewhere than the puzzle does.

use crate::puzzle::Puzzle;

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
        if self.separately {
            &all[search..=search]
        } else {
            all
        }
    }
}
