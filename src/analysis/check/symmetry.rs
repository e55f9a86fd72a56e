//! The test that a search loses nothing by going on from a state's representative.

use hashbrown::HashSet;

use super::checker::{Checker, NotPassed, Tested, blame, offered, sorted_set};
use crate::analysis::space::{Space, Step};
use crate::store::Id;

/// A symmetry, with the number of the representative of each reachable node.
struct Classes<'a> {
    represent: &'a dyn Fn(Id) -> Id,
    of_node: Vec<Id>,
}

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn symmetry(&self) -> Tested {
        let mut tested = Err(NotPassed::NotOffered);
        if let Some(represent) = &self.puzzle.representative {
            let classes = self.classes(represent)?;
            tested = Ok(self.each_representative(&classes, Self::in_the_way_ahead)?);
        }
        if let Some(represent) = &self.puzzle.representative_for_exploring {
            tested = self.sizes_classes(&self.classes(represent)?);
        }
        tested
    }

    /// Fails unless the states of each class move alike.
    fn classes<'c>(&self, represent: &'c dyn Fn(Id) -> Id) -> Tested<Classes<'c>> {
        let mut of_node = vec![0; self.graph.len()];
        self.try_each(self.reachable(), &mut |node| {
            of_node[node as usize] = self.space.number(represent(node))?;
            Ok(())
        })?;
        let classes = Classes { represent, of_node };
        self.each_representative(&classes, Self::in_moves)?;
        Ok(classes)
    }

    /// `difference` says how a node and its representative differ, if they do. It gets the very
    /// state that the puzzle returned, which may act otherwise than the node that it equals.
    fn each_representative(
        &self,
        classes: &Classes<'_>,
        difference: fn(&Self, &Classes<'_>, Id, Id) -> Option<String>,
    ) -> Tested {
        let Classes { represent, of_node } = classes;
        self.each(self.reachable(), &|node| {
            let other = (of_node[node as usize] != node).then(|| represent(node))?;
            let fault = difference(self, classes, node, other)?;
            let message = format!("the other state represents this state, but {fault}");
            Some(blame(node, Some(other), message))
        })
    }

    fn in_moves(&self, classes: &Classes<'_>, node: Id, other: Id) -> Option<String> {
        let Classes { represent, of_node } = classes;
        if !self.space.are_equal(represent(other), other) {
            return Some("it has yet another representative".into());
        } else if !self.graph.is_expanded(node) {
            return None;
        }
        let steps = self.space.steps(other).into_iter();
        let end = |step: Step| (self.space.find(represent(step.to)), step.cost);
        let edges = self.graph.edges_from(node).iter();
        let ours = sorted_set(edges.map(|edge| (Some(of_node[edge.to as usize]), edge.cost)));
        let fault = "their moves do not lead to the same classes at the same costs";
        (ours != sorted_set(steps.map(end))).then(|| fault.into())
    }

    fn in_the_way_ahead(&self, classes: &Classes<'_>, node: Id, other: Id) -> Option<String> {
        let space = self.space;
        if space.is_goal(node) != space.is_goal(other) {
            return Some("only one of them is a goal".into());
        } else if self.to_goal.cost(node).is_some() && space.is_dead_end(other) {
            return Some("it is called a dead end, and this state has a solution".into());
        } else if space.facts().has_backward && self.misses_a_way_in(classes, node, other) {
            return Some("its predecessors leave out a class that leads to this state".into());
        }
        let cost = self.to_goal.cost(node)?;
        self.puzzle.heuristics.iter().find_map(|heuristic| {
            let [ours, theirs] = [node, other].map(&heuristic.estimate);
            let evidence = match theirs > cost && ours <= cost {
                true => format!("a solution from this state costs {cost}"),
                _ if heuristic.is_consistent && ours != theirs => format!("{ours} for this state"),
                _ => return None,
            };
            // A sample may lack the goals or the moves that would say which is at fault.
            Some(format!(
                "{} estimates {theirs} for it, and {evidence}; either the two are not really \
                 alike, or the heuristic must treat them alike",
                heuristic.name
            ))
        })
    }

    /// Whether a class leads to `node` that is not among the predecessors of `other`.
    fn misses_a_way_in(&self, classes: &Classes<'_>, node: Id, other: Id) -> bool {
        let sources = self.graph.predecessors(node);
        let sources = sources.filter(|&it| self.is_reachable(it));
        let mut missing = HashSet::<Id>::from_iter(sources.map(|it| classes.of_node[it as usize]));
        let listed = self.space.predecessors(other).into_iter();
        let mut listed = listed.filter_map(|it| self.space.find((classes.represent)(it)));
        while !missing.is_empty()
            && let Some(class) = listed.next()
        {
            missing.remove(&class);
        }
        !missing.is_empty()
    }

    /// No class has more members than it says. Where the walk was whole and the starts fill their
    /// classes, so must all the states.
    fn sizes_classes(&self, classes: &Classes<'_>) -> Tested {
        let size_of = offered(&self.puzzle.class_size_for_exploring)?;
        let class = |node: Id| classes.of_node[node as usize];
        let tally = |nodes: &[Id]| {
            let mut members = vec![0; self.space.len()];
            for &node in nodes {
                members[class(node) as usize] += 1;
            }
            move |node| members[class(node) as usize]
        };
        let starts_like = tally(&sorted_set(self.starts.iter().copied()));
        let states_like = tally(&self.from_start.closed);
        let mut has_all = self.is_whole;
        self.try_each(self.starts.iter().copied(), &mut |start| {
            has_all &= size_of(class(start)) == Some(starts_like(start));
            Ok(())
        })?;
        self.each(self.reachable(), &|node| {
            let met = states_like(node);
            let size =
                size_of(class(node)).filter(|&size| met > size || (has_all && met < size))?;
            let message =
                format!("this state's class is said to hold {size} states, but {met} were reached");
            Some(blame(node, None, message))
        })
    }
}
