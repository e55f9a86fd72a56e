//! A pattern's puzzle as a graph of ranks.
//!
//! Edges cross this boundary in batches, so the code that builds tables is compiled once, for no
//! puzzle in particular, and pays for one virtual call a batch.

use crate::puzzle::{Backward, Costs, Puzzle, Ranking, cheapest_move};

/// A move into some state, from the state ranked `from`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub from: u64,
    pub cost: u32,
}

pub(crate) trait Space: Send + Sync {
    /// How many ranks there are, or `None` without both a ranking and a way back.
    fn size(&self) -> Option<u64>;

    fn goals(&self) -> Vec<u64>;

    /// Appends the moves into each of `ranks`, which if `undirected` mirror the moves out.
    fn edges_into(&self, ranks: &[u64], undirected: bool, edges: &mut Vec<Edge>);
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
                    if let Some((_, cost)) = cheapest_move(self, &before, &state) {
                        let (from, cost) = (ranking.rank(&before), cost as u32);
                        edges.push(Edge { from, cost });
                    }
                }),
            }
        }
    }
}
