//! The test of a puzzle's abstraction, which the tables make on states chosen here.

use super::examiner::{Examiner, Setback, Tested};
use super::graph::Node;
use crate::puzzle::Puzzle;
use crate::tables::audit;

/// How many states are taken from each of: near a goal, near a start, and all over.
const STATES_OF_A_KIND: usize = 20_000;

impl<P: Puzzle> Examiner<'_, P> {
    pub fn abstraction(&self) -> Tested<P> {
        self.puzzle.abstraction().ok_or(Setback::NotOffered)?;
        let near_a_goal = self.solvable().filter(|&node| self.is_reachable(node));
        let stride = self.from_start.order.len() / STATES_OF_A_KIND + 1;
        let mut nodes: Vec<Node> = (near_a_goal.take(STATES_OF_A_KIND))
            .chain(self.reachable().take(STATES_OF_A_KIND))
            .chain(self.reachable().step_by(stride))
            .collect();
        let mut chosen = hashbrown::HashSet::new();
        nodes.retain(|&node| chosen.insert(node));
        let sample = |&node: &Node| (self.state(node).clone(), self.to_goal.of(node));
        let samples: Vec<_> = nodes.iter().map(sample).collect();

        // A fault of the patterns themselves is shown at the start.
        let mut tested = 0;
        self.each(self.reachable().take(1), |start, _| {
            tested = audit(self.puzzle, self.budget, &samples)?.map_err(|fault| {
                let node = fault.sample.map_or(start, |sample| nodes[sample]);
                let mut evidence = self.blame(node, fault.message);
                evidence.other = fault.other;
                evidence
            })?;
            Ok(())
        })?;
        match tested {
            0 => Err(Setback::NotOffered),
            _ => Ok(tested),
        }
    }
}
