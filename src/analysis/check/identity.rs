//! Tests that a state is one thing: its moves and its hash depend on nothing else.

use super::Counterexample;
use super::examiner::{Examiner, Tested};
use super::graph::Node;
use super::rules::{Pruning, Rules, Step};

/// This many of the first states are compared with each other, and this many others with all.
const COMPARED_IN_PAIRS: usize = 3000;
const COMPARED_WITH_ALL: usize = 32;

/// Each state is compared with this many of those that are two moves on.
const NEARBY: usize = 64;

/// About how many moves have the successors of their ends compared with those of an equal state.
const MOVES_FOLLOWED: usize = 100_000;

impl<R: Rules + ?Sized> Examiner<'_, R> {
    pub fn successors(&self) -> Tested {
        let (rules, earlier) = (self.rules, &self.survey.starts);
        let starts = rules.starts();
        let are_equal = |(&one, &other)| rules.are_equal(one, other);
        if starts.len() != earlier.len() || !starts.iter().zip(earlier).all(are_equal) {
            let message = "the starts differ from one call to the next".to_owned();
            let start = *earlier.first().unwrap_or_else(|| &starts[0]);
            return Err(Counterexample::new(start, message).into());
        }
        self.each(self.expanded(), |node| {
            let (recorded, steps) = (self.graph.outgoing(node), rules.steps(node, Pruning::None));
            let is_same = |(place, step): (usize, &Step)| {
                let edge = self.graph.edges[place];
                rules.is_same_move(step.played, place)
                    && rules.are_equal(step.to, edge.to)
                    && step.cost == edge.cost
            };
            if recorded.len() == steps.len() && recorded.zip(&steps).all(is_same) {
                return Ok(());
            }
            let message = "this state's successors, their order or their costs differ from one \
                           call to the next";
            Err(self.blame(node, message).into())
        })
    }

    /// Equal states that hash apart became two nodes, which only comparing them can show.
    pub fn hashing(&self) -> Tested {
        let fault = "this state equals the other state, but they hash differently";
        let (rules, stride) = (self.rules, self.graph.len().div_ceil(COMPARED_WITH_ALL));
        self.each(self.graph.nodes(), |node| {
            let mut rivals = match node as usize {
                ..COMPARED_IN_PAIRS => 0..node,
                place if place.is_multiple_of(stride) => self.graph.nodes(),
                _ => 0..0,
            };
            let mut nearby = Vec::with_capacity(NEARBY + 1);
            for next in self.neighbours(node) {
                nearby.extend(self.neighbours(next).take(NEARBY - nearby.len()));
            }
            nearby.push(rules.copy(node));
            let hash = rules.hash(node);
            let is_twin = |&other: &Node| rules.are_equal(other, node) && rules.hash(other) != hash;
            match rivals
                .find(is_twin)
                .or_else(|| nearby.into_iter().find(is_twin))
            {
                Some(twin) => self.blame_pair(node, twin, fault.to_owned()),
                None => Ok(()),
            }
        })
    }

    /// A search keeps one of two equal states, so it must not matter which.
    pub fn equality(&self) -> Tested {
        let stride = self.graph.edges.len() / MOVES_FOLLOWED + 1;
        self.each_twin(stride, &mut |twin, other| {
            let fault = if self.rules.is_goal(twin) != self.rules.is_goal(other) {
                "only one of them is a goal"
            } else if self.graph.is_expanded(twin) && !self.has_the_successors_of(twin, other) {
                "their successors or costs differ"
            } else {
                return None;
            };
            Some(fault)
        })
    }

    fn has_the_successors_of(&self, node: Node, state: Node) -> bool {
        let edges = self.graph.edges_from(node).iter();
        let mut expected = Vec::from_iter(edges.map(|edge| (Some(edge.to), edge.cost)));
        let (mark, steps) = (self.rules.mark(), self.rules.steps(state, Pruning::None));
        let mut found = Vec::from_iter(steps.iter().map(|it| (self.survey.find(it.to), it.cost)));
        self.rules.release(mark);
        for steps in [&mut expected, &mut found] {
            steps.sort_unstable();
            steps.dedup();
        }
        expected == found
    }

    /// Compares each successor of every `stride`th state with the equal state that was met first,
    /// perhaps another way. `differ` says how they do.
    pub fn each_twin(
        &self,
        stride: usize,
        differ: &mut dyn FnMut(Node, Node) -> Option<&'static str>,
    ) -> Tested {
        let expanded = self
            .reachable()
            .filter(|&node| self.graph.is_expanded(node));
        self.each(expanded.step_by(stride), |node| {
            for (twin, step) in self
                .neighbours(node)
                .zip(self.rules.steps(node, Pruning::None))
            {
                if let Some(fault) = differ(twin, step.to) {
                    let message = format!("this state equals the other state, but {fault}");
                    return self.blame_pair(twin, step.to, message);
                }
            }
            Ok(())
        })
    }

    fn neighbours(&self, node: Node) -> impl Iterator<Item = Node> {
        self.graph.edges_from(node).iter().map(|edge| edge.to)
    }
}
