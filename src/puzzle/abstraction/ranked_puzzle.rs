//! Making a pattern of a puzzle that has ranks.

use std::any::Any;
use std::hash::Hash;

use super::pattern::{Pattern, digest};
use super::space::{Edge, Space};
use crate::puzzle::{Backward, Costs, Puzzle, Ranking, cost_between};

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
        Self {
            name: name.into(),
            rules: digest(rules),
            // A value of no size has no data for the rules to leave out.
            is_determined_by_rules: size_of_val(&puzzle) == 0,
            code: puzzle.type_id(),
            space: Box::new(puzzle),
            merge: None,
            undirected: false,
        }
    }
}

impl<P: Puzzle> Space for P {
    fn size(&self) -> Option<u64> {
        self.backward()
            .and(self.ranking())
            .map(|ranks| ranks.size())
    }

    fn goals(&self) -> Vec<u64> {
        let (Some(ranking), Some(backward)) = (self.ranking(), self.backward()) else {
            return Vec::new();
        };
        let goals = backward.goals().into_iter();
        goals.map(|goal| ranking.rank(&goal)).collect()
    }

    fn edges_into(&self, ranks: &[u64], undirected: bool, edges: &mut Vec<Edge>) {
        let (Some(ranking), Some(backward)) = (self.ranking(), self.backward()) else {
            return;
        };
        let costs = self.costs();
        for &rank in ranks {
            let state = ranking.unrank(rank);
            match &costs {
                None => backward.predecessors(
                    &state,
                    #[inline(always)]
                    |before| {
                        let from = ranking.rank(&before);
                        edges.push(Edge { from, cost: 1 });
                    },
                ),
                Some(costs) if undirected => self.successors(&state, |played, before| {
                    let (from, cost) = (ranking.rank(&before), costs.cost(&state, &played));
                    edges.push(Edge { from, cost });
                }),
                Some(_) => backward.predecessors(&state, |before| {
                    if let Some(cost) = cost_between(self, &before, &state) {
                        let (from, cost) = (ranking.rank(&before), cost as u32);
                        edges.push(Edge { from, cost });
                    }
                }),
            }
        }
    }
}
