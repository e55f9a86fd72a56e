//! Choosing which states to look at.
//!
//! A space that is too large is sampled in the places where faults show: around the starts, around
//! the goals, where true distances are known, and along paths between them and away from them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use fastrand::Rng;
use hashbrown::HashSet;

use super::Contract;
use super::graph::Node;
use super::survey::Survey;
use crate::puzzle::{Backward, Heuristic, Puzzle};
use crate::run::StopReason;

type Neighbours<'a, S> = dyn Fn(&mut S, Node) -> Result<Vec<Node>, StopReason> + 'a;

const LONGEST_WALK: usize = 500;

impl<P: Puzzle> Survey<'_, P> {
    /// Walks the whole space if it has at most `size` states, and says whether it did. Otherwise
    /// it adds about as many states again.
    pub fn walk(&mut self, size: usize, seed: u64) -> Result<bool, StopReason> {
        for start in self.puzzle.starts() {
            let node = self.intern(start);
            self.starts.push(node);
        }
        if self.spread_from_starts(size)? {
            return Ok(true);
        }
        let (share, mut rng) = (size.div_ceil(4), Rng::with_seed(seed));
        self.head_for_a_goal(share)?;
        self.wander(&self.starts.clone(), share, &mut rng, &|survey, node| {
            survey.expand(node)?;
            let edges = survey.graph.edges_from(node);
            Ok(edges.iter().map(|edge| edge.to).collect())
        })?;
        if let Some(backward) = self.puzzle.backward() {
            self.spread_from_goals(&backward, share)?;
            self.wander(&self.goals.clone(), share, &mut rng, &|survey, node| {
                survey.expand(node)?;
                survey.predecessors(&backward, node)
            })?;
        }
        Ok(false)
    }

    /// Breadth first, so that the earliest nodes make the smallest counterexamples.
    fn spread_from_starts(&mut self, size: usize) -> Result<bool, StopReason> {
        let mut node = 0;
        while self.graph.nodes().contains(&node) {
            if self.size() > size {
                return Ok(false);
            }
            self.expand(node)?;
            node += 1;
        }
        Ok(true)
    }

    /// Greedy best-first search. Dead ends come last but do come, since they may not be dead.
    fn head_for_a_goal(&mut self, share: usize) -> Result<(), StopReason> {
        let (puzzle, enough) = (self.puzzle, self.size() + share);
        let heuristic = puzzle.heuristic();
        let (mut seen, mut frontier) = (HashSet::new(), BinaryHeap::new());
        let mut found = self.starts.clone();
        while self.size() < enough {
            for node in found.drain(..).filter(|&node| seen.insert(node)) {
                self.step(Contract::DeadEnds, node)?;
                let alive = !puzzle.is_dead_end(self.state(node));
                self.step(Contract::Admissible, node)?;
                let estimate = heuristic.as_ref().map(|h| h.estimate(self.state(node)));
                frontier.push((alive, Reverse(estimate), node));
            }
            let Some((_, _, node)) = frontier.pop() else {
                break;
            };
            self.expand(node)?;
            found.extend(self.graph.edges_from(node).iter().map(|edge| edge.to));
        }
        Ok(())
    }

    fn spread_from_goals(
        &mut self,
        backward: &impl Backward<P::State>,
        share: usize,
    ) -> Result<(), StopReason> {
        let enough = self.size() + share;
        self.step(Contract::Goals, 0)?;
        let mut listed = backward.goals().into_iter();
        for goal in listed.by_ref().take(share.div_ceil(16)) {
            self.intern(goal);
        }
        self.has_every_goal = listed.next().is_none();
        let mut frontier: VecDeque<Node> = self.goals.iter().copied().collect();
        let mut seen: HashSet<Node> = self.goals.iter().copied().collect();
        while self.size() < enough
            && let Some(node) = frontier.pop_front()
        {
            for earlier in self.predecessors(backward, node)? {
                self.expand(earlier)?;
                if seen.insert(earlier) {
                    frontier.push_back(earlier);
                }
            }
            self.traced_back.push(node);
        }
        Ok(())
    }

    /// Random walks from `origins`, each step going to one of `neighbours`.
    fn wander(
        &mut self,
        origins: &[Node],
        share: usize,
        rng: &mut Rng,
        neighbours: &Neighbours<'_, Self>,
    ) -> Result<(), StopReason> {
        let enough = self.size() + share;
        let (mut at, mut steps_left) = (None, 0);
        for _ in 0..share {
            if at.is_none() || steps_left == 0 {
                at = rng.choice(origins).copied();
                steps_left = rng.usize(1..=LONGEST_WALK);
            }
            let Some(node) = at.filter(|_| self.size() < enough) else {
                break;
            };
            at = rng.choice(neighbours(self, node)?);
            steps_left -= 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn predecessors(
        &mut self,
        backward: &impl Backward<P::State>,
        node: Node,
    ) -> Result<Vec<Node>, StopReason> {
        self.step(Contract::Predecessors, node)?;
        let (state, mut found) = (self.state(node).clone(), Vec::new());
        backward.predecessors(&state, |earlier| found.push(self.intern(earlier)));
        Ok(found)
    }
}
