//! The test that no state dominates one with a better solution.
//!
//! A sample gives each state two bounds: the best solution within it, and the least that leaving it
//! could cost. A state is surely worse than another if both are above the other's best solution.

use super::capabilities::Capabilities;
use super::checker::{Checker, Tested, require};
use crate::analysis::graph::Direction;
use crate::puzzle::Cost;
use crate::store::{Id, LeasedVec};

/// About how many pairs are compared. A key may have so many states that all pairs would take hours.
const PAIRS: usize = 50_000_000;

/// A state's place among the others: by key, and then from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key_hash: u64,
    /// No solution from here costs less, after the offset.
    least: i128,
    node: Id,
}

impl<C: Capabilities + ?Sized> Checker<'_, C> {
    pub fn dominance(&self) -> Tested {
        require(self.puzzle.offers().dominance)?;
        self.require_a_goal()?;
        let unexpanded = self.graph.nodes().filter(|&it| !self.graph.is_expanded(it));
        let exits = Vec::from_iter(unexpanded);
        let escape = self.graph.distances(Direction::Backwards, &exits, 0)?;
        let mut entries = LeasedVec::new(self.budget);
        self.each(self.reachable(), |node| {
            let (key_hash, offset) = self.puzzle.key_and_offset(node);
            let least = self
                .to_goal
                .of(node)
                .into_iter()
                .chain(escape.of(node))
                .min();
            let least = least.map_or(i128::MAX, |cost| less_offset(cost, offset));
            Ok(entries.push(Entry {
                key_hash,
                least,
                node,
            })?)
        })?;
        entries.sort_unstable();

        let pairs_a_state = PAIRS.div_ceil(self.to_goal.order.len().max(1));
        let solvable = self
            .reachable()
            .filter(|&node| self.to_goal.of(node).is_some());
        self.each(solvable, |node| {
            let (key_hash, offset) = self.puzzle.key_and_offset(node);
            let cost = less_offset(self.to_goal.of(node).unwrap_or(0), offset);
            let first = entries.partition_point(|it| (it.key_hash, it.least) <= (key_hash, cost));
            let end = entries.partition_point(|it| it.key_hash <= key_hash);
            let worse = &entries[first..end];
            let mut tried = worse
                .iter()
                .step_by(worse.len().div_ceil(pairs_a_state).max(1));
            let Some(other) = tried.find(|it| self.puzzle.dominates(it.node, node)) else {
                return Ok(());
            };
            let message = match other.least {
                i128::MAX => {
                    "the other state dominates this state, but only this one has a solution"
                }
                _ => "the other state dominates this state, but this one has a better solution",
            };
            Err(self
                .blame_solvable(node, message)
                .with_other(other.node)
                .into())
        })
    }
}

fn less_offset(cost: Cost, offset: Cost) -> i128 {
    i128::from(cost) - i128::from(offset)
}
