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
use super::rules::{Estimate, Rules};
use super::survey::Survey;
use crate::run::StopReason;

type Neighbours<'a, S> = dyn Fn(&mut S, Node) -> Result<Vec<Node>, StopReason> + 'a;

const LONGEST_WALK: usize = 500;

impl<R: Rules + ?Sized> Survey<'_, R> {
    /// Walks the whole space if it has at most `size` states, and says whether it did. Otherwise
    /// it adds about as many states again.
    pub fn walk(&mut self, size: usize, seed: u64) -> Result<bool, StopReason> {
        let mut starts = self.rules.starts();
        self.intern(&mut starts);
        self.starts = starts;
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
        if self.rules.offers().backward {
            self.spread_from_goals(share)?;
            self.wander(&self.goals.clone(), share, &mut rng, &|survey, node| {
                survey.expand(node)?;
                survey.predecessors(node)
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
        let (rules, enough) = (self.rules, self.size() + share);
        let has_heuristic = matches!(rules.offers().heuristics[..], [(Estimate::Own, _), ..]);
        let (mut seen, mut frontier) = (HashSet::new(), BinaryHeap::new());
        let mut found = self.starts.clone();
        while self.size() < enough {
            for node in found.drain(..).filter(|&node| seen.insert(node)) {
                self.step(Contract::DeadEnds, node)?;
                let alive = !rules.is_dead_end(node);
                self.step(Contract::Admissible, node)?;
                let estimate = has_heuristic.then(|| rules.estimate(0, node));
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

    fn spread_from_goals(&mut self, share: usize) -> Result<(), StopReason> {
        let enough = self.size() + share;
        self.step(Contract::Goals, 0)?;
        let (rules, mut listed) = (self.rules, 0);
        self.has_every_goal = rules.each_goal(&mut |goal| {
            listed += 1;
            let is_wanted = listed <= share.div_ceil(16);
            self.intern(&mut [goal][..is_wanted.into()]);
            is_wanted
        });
        let mut frontier: VecDeque<Node> = self.goals.iter().copied().collect();
        let mut seen: HashSet<Node> = self.goals.iter().copied().collect();
        while self.size() < enough
            && let Some(node) = frontier.pop_front()
        {
            for earlier in self.predecessors(node)? {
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

    fn predecessors(&mut self, node: Node) -> Result<Vec<Node>, StopReason> {
        self.step(Contract::Predecessors, node)?;
        let mut found = self.rules.predecessors(node);
        self.intern(&mut found);
        Ok(found)
    }
}
