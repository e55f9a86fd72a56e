//! Tests of the way back: reversible and one-way moves, predecessors and listed goals.

use fixedbitset::FixedBitSet;

use super::checker::{Checker, Tested, blame, require, sorted_set};
use crate::analysis::space::{Space, cost_between};
use crate::store::Id;

/// A list of goals may be endless, so no more are read than this, or than there are states.
const MOST_GOALS: usize = 1 << 20;

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn reversible(&self) -> Tested {
        require(self.space.facts().is_reversible)?;
        let message = "a move leads from this state to the other state, but none leads back";
        self.each(self.expanded(), &|node| {
            let sources = sorted_set(self.graph.predecessors(node));
            let ends = self.graph.successors(node);
            let mut ends = ends.filter(|&to| self.graph.is_expanded(to));
            let to = ends.find(|to| sources.binary_search(to).is_err())?;
            Some(blame(node, Some(to), message))
        })
    }

    /// Depths are true only as far as the walk went breadth first.
    pub fn one_way(&self) -> Tested {
        require(self.puzzle.is_one_way)?;
        let mut depths = vec![None; self.graph.len()];
        for &start in &self.starts {
            depths[start as usize] = Some(0);
        }
        self.try_each(0..self.breadth_first, &mut |node| {
            let here = depths[node as usize].unwrap_or(0);
            for to in self.graph.successors(node) {
                let there = *depths[to as usize].get_or_insert(here + 1);
                if there < here {
                    let from = format!("a move leads from this state, at depth {here}");
                    let message = format!("{from}, to the other state, at depth {there}");
                    return Err(blame(node, Some(to), message));
                }
            }
            Ok(())
        })
    }

    pub fn predecessors(&self) -> Tested {
        require(self.space.facts().has_backward)?;
        self.each(self.expanded(), &|node| {
            let sources = sorted_set(self.graph.predecessors(node));
            let mut listed = Vec::with_capacity(sources.len());
            for earlier in self.space.predecessors(node) {
                let found = self.node_of(earlier);
                let leads_here = match found.filter(|&from| self.graph.is_expanded(from)) {
                    Some(from) => sources.binary_search(&from).is_ok(),
                    None => cost_between(self.space, earlier, node).is_some(),
                };
                if !leads_here {
                    let message = "the other state is listed as a predecessor of this state, but \
                                   no move leads from it to this state";
                    return Some(blame(node, Some(earlier), message));
                }
                listed.extend(found);
            }
            listed.sort_unstable();
            let is_left_out = |it: &Id| self.is_reachable(*it) && listed.binary_search(it).is_err();
            let left_out = sources.into_iter().find(is_left_out)?;
            let message =
                "a move leads to this state from the other state, which its predecessors leave out";
            Some(blame(node, Some(left_out), message))
        })
    }

    pub fn goals(&self) -> Tested {
        require(self.space.facts().has_backward)?;
        let mut listed = FixedBitSet::with_capacity(self.graph.len());
        let most = MOST_GOALS.max(listed.len());
        let mut count = 0;
        // A panic while they are listed is shown at the start.
        self.try_each(self.reachable().take(1), &mut |_| {
            let mark = self.space.mark();
            let mut meter = self.budget.meter();
            for goal in self.space.goals().take(most) {
                meter.expand()?;
                count += 1;
                let node = self.node_of(goal);
                if !self.space.is_goal(goal) {
                    let message = "this state is listed as a goal, but fails the goal test";
                    return Err(blame(node.unwrap_or(goal), None, message));
                }
                listed.extend(node.map(|node| node as usize));
                self.space.release(mark);
            }
            Ok(())
        })?;
        let is_left_out = |&&node: &&Id| self.is_reachable(node) && !listed[node as usize];
        if let Some(&node) = self.goals.iter().find(is_left_out)
            && count < most
        {
            let message = "this state passes the goal test, but is not among the listed goals";
            return Err(blame(node, None, message));
        }
        Ok(count as u64)
    }
}
