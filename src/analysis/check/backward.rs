//! Tests of the way back: reversible and one-way moves, predecessors and listed goals.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fixedbitset::FixedBitSet;

use super::Counterexample;
use super::capabilities::Capabilities;
use super::checker::{Checker, Tested, describe, require};
use crate::store::Id;

/// A list of goals may be endless, so no more are read than this, or than there are states.
const MOST_GOALS: usize = 1 << 20;

impl<C: Capabilities + ?Sized> Checker<'_, C> {
    pub fn reversible(&self) -> Tested {
        require(self.space.facts().is_reversible)?;
        self.each(self.expanded(), |node| {
            let sources = self.sources(node);
            let mut ends = self.graph.successors(node);
            match ends.find(|to| self.graph.is_expanded(*to) && sources.binary_search(to).is_err())
            {
                Some(to) => {
                    let message = "a move leads from this state to the other state, but none \
                                   leads back";
                    self.blame_pair(node, to, message.to_owned())
                }
                None => Ok(()),
            }
        })
    }

    pub fn one_way(&self) -> Tested {
        require(self.puzzle.offers().one_way)?;
        // Depths are true only until the first state that the walk did not expand.
        let mut depths = vec![None; self.graph.len()];
        let mut frontier = VecDeque::from(self.sample.starts.clone());
        frontier
            .iter()
            .for_each(|&start| depths[start as usize] = Some(0));
        let mut order = Vec::new();
        while let Some(node) = frontier
            .pop_front()
            .filter(|&it| self.graph.is_expanded(it))
        {
            order.push(node);
            for edge in self.graph.edges_from(node) {
                if depths[edge.to as usize].is_none() {
                    depths[edge.to as usize] = depths[node as usize].map(|depth| depth + 1);
                    frontier.push_back(edge.to);
                }
            }
        }
        let depth = |node: Id| depths[node as usize].unwrap_or(0);
        self.each(order.into_iter(), |node| {
            let mut ends = self.graph.successors(node);
            ends.find(|&to| depth(to) < depth(node)).map_or(Ok(()), |to| {
                let (here, there) = (depth(node), depth(to));
                let message = format!(
                    "a move leads from this state, at depth {here}, to the other state, at depth {there}"
                );
                self.blame_pair(node, to, message)
            })
        })
    }

    pub fn predecessors(&self) -> Tested {
        require(self.space.facts().has_backward)?;
        let mut known = Vec::new();
        self.each(self.expanded(), |node| {
            let sources = self.sources(node);
            known.clear();
            for earlier in self.space.predecessors(node) {
                let found = self.node_of(earlier);
                let leads_here = match found.filter(|&from| self.graph.is_expanded(from)) {
                    Some(from) => sources.binary_search(&from).is_ok(),
                    None => self.leads_to(earlier, node),
                };
                if !leads_here {
                    let message = "the other state is listed as a predecessor of this state, but \
                                   no move leads from it to this state";
                    return self.blame_pair(node, earlier, message.to_owned());
                }
                known.extend(found);
            }
            known.sort_unstable();
            let mut sources = sources.into_iter();
            match sources
                .find(|&from| self.is_reachable(from) && known.binary_search(&from).is_err())
            {
                Some(from) => {
                    let message = "a move leads to this state from the other state, which its \
                                   predecessors leave out";
                    self.blame_pair(node, from, message.to_owned())
                }
                None => Ok(()),
            }
        })
    }

    pub fn goals(&self) -> Tested {
        require(self.space.facts().has_backward)?;
        if self.graph.len() == 0 {
            return Ok(0);
        }
        let mut listed = FixedBitSet::with_capacity(self.graph.len());
        let read = catch_unwind(AssertUnwindSafe(|| self.read_goals(&mut listed)));
        let (count, ended) =
            read.unwrap_or_else(|panic| Err(Counterexample::new(0, describe(&*panic)).into()))?;
        let reached = self.sample.goals.iter().copied();
        let reached = reached.filter(|&node| ended && self.is_reachable(node));
        self.each(reached, |node| {
            if listed.contains(node as usize) {
                return Ok(());
            }
            let message = "this state passes the goal test, but is not among the listed goals";
            Err(self.blame(node, message).into())
        })?;
        Ok(count)
    }

    /// Marks the listed goals that are nodes. Says how many there were, and if the list ended.
    fn read_goals(&self, listed: &mut FixedBitSet) -> Tested<(u64, bool)> {
        let mark = self.space.mark();
        let most = MOST_GOALS.max(listed.len());
        let mut meter = self.budget.meter();
        let mut count = 0;
        let mut result = Ok(());
        let mut read = |goal| -> Tested<()> {
            meter.expand()?;
            let node = self.node_of(goal);
            if !self.space.is_goal(goal) {
                let message = "this state is listed as a goal, but fails the goal test";
                return Err(match node {
                    Some(node) => self.blame(node, message).into(),
                    None => Counterexample::new(goal, message.to_owned()).into(),
                });
            }
            listed.extend(node.map(|node| node as usize));
            self.space.release(mark);
            Ok(())
        };
        let ended = self.space.each_goal(&mut |goal| {
            if count == most {
                return false;
            }
            count += 1;
            result = read(goal);
            result.is_ok()
        });
        result.map(|()| (count as u64, ended))
    }

    /// The nodes with an edge into `node`, sorted.
    fn sources(&self, node: Id) -> Vec<Id> {
        let mut sources = Vec::from_iter(self.graph.predecessors(node));
        sources.sort_unstable();
        sources
    }

    fn leads_to(&self, from: Id, to: Id) -> bool {
        let mark = self.space.mark();
        let steps = self.space.steps(from);
        let is_found = steps.iter().any(|step| self.space.are_equal(step.to, to));
        self.space.release(mark);
        is_found
    }
}
