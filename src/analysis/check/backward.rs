//! Tests of the way back: reversible and one-way moves, predecessors and listed goals.

use fixedbitset::FixedBitSet;

use super::checker::{Checker, Tested, require};
use crate::analysis::space::Space;
use crate::store::Id;

/// A list of goals may be endless, so no more are read than this, or than there are states.
const MOST_GOALS: usize = 1 << 20;

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn reversible(&self) -> Tested {
        require(self.space.facts().is_reversible)?;
        let message = "a move leads from this state to the other state, but none leads back";
        self.each(self.expanded(), &mut |node| {
            let sources = self.sources(node);
            let is_final =
                |to: &Id| self.graph.is_expanded(*to) && sources.binary_search(to).is_err();
            self.blame_for(node, self.graph.successors(node).find(is_final), message)
        })
    }

    /// Depths are true only as far as the walk went breadth first.
    pub fn one_way(&self) -> Tested {
        require(self.puzzle.is_one_way)?;
        let mut depths = vec![None; self.graph.len()];
        for &start in &self.sample.starts {
            depths[start as usize] = Some(0);
        }
        self.each(0..self.sample.breadth_first, &mut |node| {
            let here = depths[node as usize].unwrap_or(0);
            for to in self.graph.successors(node) {
                let there = *depths[to as usize].get_or_insert(here + 1);
                if there < here {
                    let message = format!(
                        "a move leads from this state, at depth {here}, to the other state, at \
                         depth {there}"
                    );
                    return self.blame(node, Some(to), &message);
                }
            }
            Ok(())
        })
    }

    pub fn predecessors(&self) -> Tested {
        require(self.space.facts().has_backward)?;
        self.each(self.expanded(), &mut |node| {
            let sources = self.sources(node);
            let mut listed = Vec::new();
            for earlier in self.space.predecessors(node) {
                let found = self.node_of(earlier);
                let leads_here = match found.filter(|&from| self.graph.is_expanded(from)) {
                    Some(from) => sources.binary_search(&from).is_ok(),
                    None => self.space.cost_between(earlier, node).is_some(),
                };
                if !leads_here {
                    let message = "the other state is listed as a predecessor of this state, but \
                                   no move leads from it to this state";
                    return self.blame(node, Some(earlier), message);
                }
                listed.extend(found);
            }
            listed.sort_unstable();
            let is_left_out = |it: &Id| self.is_reachable(*it) && listed.binary_search(it).is_err();
            let message =
                "a move leads to this state from the other state, which its predecessors leave out";
            self.blame_for(node, sources.into_iter().find(is_left_out), message)
        })
    }

    pub fn goals(&self) -> Tested {
        require(self.space.facts().has_backward)?;
        let mut listed = FixedBitSet::with_capacity(self.graph.len());
        let most = MOST_GOALS.max(listed.len());
        let mut count = 0;
        // A panic while they are listed is shown at the start.
        self.each(self.reachable().take(1), &mut |_| {
            let mark = self.space.mark();
            let mut meter = self.budget.meter();
            for goal in self.space.goals().take(most) {
                meter.expand()?;
                count += 1;
                let node = self.node_of(goal);
                if !self.space.is_goal(goal) {
                    let message = "this state is listed as a goal, but fails the goal test";
                    return self.blame(node.unwrap_or(goal), None, message);
                }
                listed.extend(node.map(|node| node as usize));
                self.space.release(mark);
            }
            Ok(())
        })?;
        let is_left_out = |&&node: &&Id| self.is_reachable(node) && !listed[node as usize];
        if let Some(&node) = self.sample.goals.iter().find(is_left_out)
            && count < most
        {
            let message = "this state passes the goal test, but is not among the listed goals";
            return self.blame(node, None, message);
        }
        Ok(count as u64)
    }

    /// The nodes with an edge into `node`, sorted.
    fn sources(&self, node: Id) -> Vec<Id> {
        let mut sources = Vec::from_iter(self.graph.predecessors(node));
        sources.sort_unstable();
        sources
    }
}
