//! The test that a search loses nothing by going on from a state's representative.

use hashbrown::{HashMap, HashSet};

use super::capabilities::{Capabilities, Purpose};
use super::checker::{Checker, NotPassed, Tested};
use crate::puzzle::Cost;
use crate::store::Id;

impl<C: Capabilities + ?Sized> Checker<'_, C> {
    pub fn symmetry(&self) -> Tested {
        let [solves, explores] = self.puzzle.offers().symmetries;
        let mut tested = None;
        if solves {
            tested = Some(self.keeps_moves(Purpose::Solving)?);
            self.keeps_the_way_ahead()?;
        }
        if explores {
            tested = tested.or(Some(self.keeps_moves(Purpose::Exploring)?));
            self.sizes_classes()?;
        }
        tested.ok_or(NotPassed::NotOffered)
    }

    /// Runs `differ` on each reachable state and its representative. It says how they do.
    fn each_representative(
        &self,
        purpose: Purpose,
        differ: &mut dyn FnMut(Id, Id) -> Tested<Option<String>>,
    ) -> Tested {
        self.each(self.reachable(), |node| {
            let other = self.puzzle.representative(purpose, node);
            if !self.space.are_equal(node, other)
                && let Some(fault) = differ(node, other)?
            {
                let message = format!("the other state represents this state, but {fault}");
                return self.blame_pair(node, other, message);
            }
            Ok(())
        })
    }

    fn keeps_moves(&self, purpose: Purpose) -> Tested {
        let classes_after = |state| -> Tested<Vec<(Id, Cost)>> {
            let mut classes = Vec::new();
            for step in self.space.steps(state) {
                classes.push((self.class_of(purpose, step.to)?, step.cost));
            }
            classes.sort_unstable();
            classes.dedup();
            Ok(classes)
        };
        self.each_representative(purpose, &mut |node, other| {
            let again = self.puzzle.representative(purpose, other);
            let fault = if !self.space.are_equal(again, other) {
                "it has yet another representative"
            } else if self.graph.is_expanded(node) && classes_after(node)? != classes_after(other)?
            {
                "their moves do not lead to the same classes at the same costs"
            } else {
                return Ok(None);
            };
            Ok(Some(fault.to_owned()))
        })
    }

    fn keeps_the_way_ahead(&self) -> Tested<()> {
        let Self { space, puzzle, .. } = *self;
        self.each_representative(Purpose::Solving, &mut |node, other| {
            let fault = if space.is_goal(node) != space.is_goal(other) {
                "only one of them is a goal"
            } else if self.to_goal.of(node).is_some() && space.is_dead_end(other) {
                "it is called a dead end, and this state has a solution"
            } else if space.facts().has_backward && self.misses_a_way_in(node, other)? {
                "its predecessors leave out a class that leads to this state"
            } else {
                return Ok(None);
            };
            Ok(Some(fault.to_owned()))
        })?;
        let estimated = self.each_heuristic(&mut |heuristic| {
            self.each_representative(Purpose::Solving, &mut |node, other| {
                let Some(cost) = self.to_goal.of(node) else {
                    return Ok(None);
                };
                let name = &heuristic.name;
                let [ours, theirs] = [node, other].map(|it| puzzle.estimate(heuristic.number, it));
                let evidence = if theirs > cost && ours <= cost {
                    format!("a solution from this state costs {cost}")
                } else if heuristic.is_consistent && ours != theirs {
                    format!("{ours} for this state")
                } else {
                    return Ok(None);
                };
                // A sample may lack the goals or the moves that would say which is at fault.
                Ok(Some(format!(
                    "the heuristic{name} estimates {theirs} for it, and {evidence}; either the \
                     two are not really alike, or the heuristic must treat them alike"
                )))
            })
        });
        match estimated {
            Err(NotPassed::NotOffered) => Ok(()),
            estimated => estimated.map(drop),
        }
    }

    /// Whether a class leads to `node` that is not among the predecessors of `representative`.
    fn misses_a_way_in(&self, node: Id, representative: Id) -> Tested<bool> {
        let mut missing = HashSet::new();
        for from in self.graph.predecessors(node) {
            if self.is_reachable(from) {
                missing.insert(self.class_of(Purpose::Solving, from)?);
            }
        }
        for earlier in self.space.predecessors(representative) {
            let class = self.puzzle.representative(Purpose::Solving, earlier);
            if let Some(class) = self.space.find(class) {
                missing.remove(&class);
            }
        }
        Ok(!missing.is_empty())
    }

    /// No class has more members than it says. Where the walk was whole and the starts fill their
    /// classes, so must all the states.
    fn sizes_classes(&self) -> Tested {
        let purpose = Purpose::Exploring;
        let puzzle = self.puzzle;
        let start_nodes = HashSet::<Id>::from_iter(self.sample.starts.iter().copied());
        let mut classes = vec![0; self.graph.len()];
        // For each class, how many states and how many starts it has.
        let mut members = HashMap::<Id, [u64; 2]>::new();
        self.each(self.reachable(), |node| {
            let class = self.class_of(purpose, node)?;
            let [states, starts] = members.entry(class).or_default();
            *states += 1;
            *starts += u64::from(start_nodes.contains(&node));
            classes[node as usize] = class;
            Ok(())
        })?;
        let is_filled = |(&class, &[_, starts]): (&Id, &[u64; 2])| {
            starts == 0 || puzzle.class_size(purpose, class) == Some(starts)
        };
        let has_all = self.whole && members.iter().all(is_filled);
        self.each(self.reachable(), |node| {
            let class = classes[node as usize];
            let [met, _] = members[&class];
            match puzzle.class_size(purpose, class) {
                Some(size) if met > size || (has_all && met < size) => {
                    let message = format!(
                        "this state's class is said to hold {size} states, but {met} were reached"
                    );
                    Err(self.blame(node, message).into())
                }
                _ => Ok(()),
            }
        })
    }
}
