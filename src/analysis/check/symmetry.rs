//! The test that a search loses nothing by going on from a state's representative.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::capabilities::{Classes, Estimator};
use super::checker::{Checker, NotPassed, Tested};
use crate::analysis::space::{Space, Step};
use crate::run::StopReason;
use crate::store::Id;

/// How a state and its representative differ, if they do.
type Difference = Result<Option<String>, StopReason>;

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn symmetry(&self) -> Tested {
        let mut tested = Err(NotPassed::NotOffered);
        if let Some(classes) = &self.puzzle.symmetry {
            tested = Ok(self.each_representative(classes, Self::in_moves)?);
            self.each_representative(classes, Self::in_the_way_ahead)?;
        }
        if let Some(classes) = &self.puzzle.symmetry_for_exploring {
            tested = tested.or(Ok(self.each_representative(classes, Self::in_moves)?));
            self.sizes_classes(classes)?;
        }
        tested
    }

    fn each_representative(
        &self,
        classes: &Classes<'_>,
        difference: fn(&Self, &Classes<'_>, Id, Id) -> Difference,
    ) -> Tested {
        self.each(self.reachable(), &mut |node| {
            let other = (classes.representative)(node);
            if !self.space.are_equal(node, other)
                && let Some(fault) = difference(self, classes, node, other)?
            {
                let message = format!("the other state represents this state, but {fault}");
                return self.blame(node, Some(other), &message);
            }
            Ok(())
        })
    }

    fn in_moves(&self, classes: &Classes<'_>, node: Id, other: Id) -> Difference {
        let classes_after = |state| -> Result<BTreeSet<_>, StopReason> {
            let end = |step: Step| Ok((self.class_of(classes, step.to)?, step.cost));
            self.space.steps(state).into_iter().map(end).collect()
        };
        let fault = if !self.space.are_equal((classes.representative)(other), other) {
            "it has yet another representative"
        } else if self.graph.is_expanded(node) && classes_after(node)? != classes_after(other)? {
            "their moves do not lead to the same classes at the same costs"
        } else {
            return Ok(None);
        };
        Ok(Some(fault.to_owned()))
    }

    fn in_the_way_ahead(&self, classes: &Classes<'_>, node: Id, other: Id) -> Difference {
        let space = self.space;
        let fault = if space.is_goal(node) != space.is_goal(other) {
            "only one of them is a goal"
        } else if self.to_goal.of(node).is_some() && space.is_dead_end(other) {
            "it is called a dead end, and this state has a solution"
        } else if space.facts().has_backward && self.misses_a_way_in(classes, node, other)? {
            "its predecessors leave out a class that leads to this state"
        } else {
            return Ok(self
                .heuristics()
                .find_map(|it| self.in_estimates(it, node, other)));
        };
        Ok(Some(fault.to_owned()))
    }

    fn in_estimates(&self, heuristic: &Estimator<'_>, node: Id, other: Id) -> Option<String> {
        let cost = self.to_goal.of(node)?;
        let [ours, theirs] = [node, other].map(&heuristic.estimate);
        let evidence = if theirs > cost && ours <= cost {
            format!("a solution from this state costs {cost}")
        } else if heuristic.is_consistent && ours != theirs {
            format!("{ours} for this state")
        } else {
            return None;
        };
        // A sample may lack the goals or the moves that would say which is at fault.
        Some(format!(
            "{} estimates {theirs} for it, and {evidence}; either the two are not really alike, or \
             the heuristic must treat them alike",
            heuristic.name
        ))
    }

    /// Whether a class leads to `node` that is not among the predecessors of `other`.
    fn misses_a_way_in(
        &self,
        classes: &Classes<'_>,
        node: Id,
        other: Id,
    ) -> Result<bool, StopReason> {
        let mut missing = HashSet::new();
        for from in self.graph.predecessors(node) {
            if self.is_reachable(from) {
                missing.insert(self.class_of(classes, from)?);
            }
        }
        for earlier in self.space.predecessors(other) {
            if let Some(class) = self.space.find((classes.representative)(earlier)) {
                missing.remove(&class);
            }
        }
        Ok(!missing.is_empty())
    }

    /// No class has more members than it says. Where the walk was whole and the starts fill their
    /// classes, so must all the states.
    fn sizes_classes(&self, classes: &Classes<'_>) -> Tested {
        let start_nodes = HashSet::<Id>::from_iter(self.sample.starts.iter().copied());
        let mut class_at = vec![0; self.graph.len()];
        // For each class, how many states and how many starts it has.
        let mut members = HashMap::<Id, [u64; 2]>::new();
        self.each(self.reachable(), &mut |node| {
            let class = self.class_of(classes, node)?;
            let [states, starts] = members.entry(class).or_default();
            *states += 1;
            *starts += u64::from(start_nodes.contains(&node));
            class_at[node as usize] = class;
            Ok(())
        })?;
        let is_filled = |(&class, &[_, starts]): (&Id, &[u64; 2])| {
            starts == 0 || (classes.size)(class) == Some(starts)
        };
        let has_all = self.sample.is_whole && members.iter().all(is_filled);
        self.each(self.reachable(), &mut |node| {
            let class = class_at[node as usize];
            let [met, _] = members[&class];
            match (classes.size)(class) {
                Some(size) if met > size || (has_all && met < size) => {
                    let message = format!(
                        "this state's class is said to hold {size} states, but {met} were reached"
                    );
                    self.blame(node, None, &message)
                }
                _ => Ok(()),
            }
        })
    }
}
