//! The test that no state dominates one with a better solution.
//!
//! A sample gives each state two bounds: the best solution within it, and the least that leaving it
//! could cost. A state is surely worse than another if both are above the other's best solution.

use super::checker::{Checker, Tested, offered};
use crate::analysis::graph::Direction;
use crate::analysis::space::Space;
use crate::store::{Id, LeasedVec};

/// About how many pairs are compared. A key may have so many states that all pairs would take hours.
const PAIRS: usize = 50_000_000;

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn dominance(&self) -> Tested {
        let dominance = offered(&self.puzzle.dominance)?;
        self.require_a_goal()?;
        let unexpanded = self.graph.nodes().filter(|&it| !self.graph.is_expanded(it));
        let exits = Vec::from_iter(unexpanded);
        let escape = self.graph.distances(Direction::Backwards, &exits, 0)?;
        let place = |node, cost: Option<_>| {
            let (key_hash, offset) = (dominance.key_hash_and_offset)(node);
            let less_offset = |cost| i128::from(cost) - i128::from(offset);
            (key_hash, cost.map_or(i128::MAX, less_offset))
        };
        // By key, and then by the least that a solution can cost.
        let mut sorted = LeasedVec::new(self.budget);
        self.each(self.reachable(), &mut |node| {
            let bounds = [self.to_goal.of(node), escape.of(node)];
            Ok(sorted.push((place(node, bounds.into_iter().flatten().min()), node))?)
        })?;
        sorted.sort_unstable();

        let pairs_a_state = PAIRS.div_ceil(self.to_goal.order.len().max(1));
        let is_solvable = |&node: &Id| self.to_goal.of(node).is_some();
        self.each(self.reachable().filter(is_solvable), &mut |node| {
            let own = place(node, self.to_goal.of(node));
            let first = sorted.partition_point(|&(place, _)| place <= own);
            let end = sorted.partition_point(|&((key_hash, _), _)| key_hash <= own.0);
            let stride = (end - first).div_ceil(pairs_a_state).max(1);
            for &((_, least), worse) in sorted[first..end].iter().step_by(stride) {
                if (dominance.dominates)(worse, node) {
                    let fault = match least {
                        i128::MAX => "only this one has a solution",
                        _ => "this one has a better solution",
                    };
                    let message = format!("the other state dominates this state, but {fault}");
                    return self.blame_solvable(node, Some(worse), &message);
                }
            }
            Ok(())
        })
    }
}
