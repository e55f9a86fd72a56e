//! Choosing which states to look at, and walking them into a graph.
//!
//! A space that is too large is sampled in the places where faults show: around the starts, around
//! the goals, where true distances are known, and along paths between them and away from them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use fastrand::Rng;
use hashbrown::HashSet;

use super::Contract;
use super::capabilities::{Capabilities, Estimate};
use crate::analysis::graph::Graph;
use crate::analysis::space::{Mark, Space};
use crate::run::{Budget, Lease, Meter, StopReason};
use crate::store::Id;

/// About what a check keeps for each node, and for each edge, besides the state and the move.
const NODE_BYTES: usize = 96;
const EDGE_BYTES: usize = 28;

/// A state counts as several once it takes more than this, together with its moves.
const BYTES_A_STATE: usize = 768;

/// What a test may keep for each node in a table of its own.
const TEST_BYTES: usize = 32;

const LONGEST_WALK: usize = 500;

type Neighbours<'a, S> = dyn Fn(&mut S, Id) -> Result<Vec<Id>, StopReason> + 'a;

pub(super) struct Sample<'a, C: ?Sized> {
    pub space: &'a dyn Space,
    pub puzzle: &'a C,
    /// No move is released while it grows, so the move of each edge has the edge's number.
    pub graph: Graph<'a>,
    pub starts: Vec<Id>,
    pub goals: Vec<Id>,
    /// The nodes all of whose predecessors are expanded.
    pub traced_back: Vec<Id>,
    /// Whether every listed goal is a node.
    pub has_every_goal: bool,
    /// The part of the puzzle that is running and its state, to blame if it panics.
    pub running: Option<(Contract, Id)>,
    meter: Meter<'a>,
    /// For the moves and for the tests' tables. The space and the graph claim their own memory.
    lease: Lease<'a>,
}

impl<'a, C: Capabilities + ?Sized> Sample<'a, C> {
    pub fn new(space: &'a dyn Space, puzzle: &'a C, budget: &'a Budget) -> Self {
        Self {
            space,
            puzzle,
            graph: Graph::new(budget),
            starts: Vec::new(),
            goals: Vec::new(),
            traced_back: Vec::new(),
            has_every_goal: false,
            running: None,
            meter: budget.meter(),
            lease: budget.lease(),
        }
    }

    /// Walks the whole space if it has at most `size` states, and says whether it did. Otherwise
    /// it adds about as many states again.
    pub fn walk(&mut self, size: usize, seed: u64) -> Result<bool, StopReason> {
        let mut starts = self.space.starts();
        self.add_nodes(&mut starts)?;
        self.starts = starts;
        if self.spread_from_starts(size)? {
            return Ok(true);
        }
        let share = size.div_ceil(4);
        let mut rng = Rng::with_seed(seed);
        self.head_for_a_goal(share)?;
        self.wander(&self.starts.clone(), share, &mut rng, &|sample, node| {
            sample.expand(node)?;
            Ok(sample.graph.successors(node).collect())
        })?;
        if self.space.facts().has_backward {
            self.spread_from_goals(share)?;
            self.wander(&self.goals.clone(), share, &mut rng, &|sample, node| {
                sample.expand(node)?;
                sample.predecessors(node)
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
        let enough = self.size() + share;
        let has_heuristic = matches!(
            self.puzzle.offers().heuristics[..],
            [(Estimate::Own, _), ..]
        );
        let mut seen = HashSet::new();
        let mut frontier = BinaryHeap::new();
        let mut found = self.starts.clone();
        while self.size() < enough {
            for node in found.drain(..).filter(|&node| seen.insert(node)) {
                self.step(Contract::DeadEnds, node)?;
                let alive = !self.space.is_dead_end(node);
                self.step(Contract::Admissible, node)?;
                let estimate = has_heuristic.then(|| self.puzzle.estimate(0, node));
                frontier.push((alive, Reverse(estimate), node));
            }
            let Some((_, _, node)) = frontier.pop() else {
                break;
            };
            self.expand(node)?;
            found.extend(self.graph.successors(node));
        }
        Ok(())
    }

    fn spread_from_goals(&mut self, share: usize) -> Result<(), StopReason> {
        let enough = self.size() + share;
        self.step(Contract::Goals, 0)?;
        let mut listed = Vec::new();
        let most = share.div_ceil(16);
        self.has_every_goal = self.space.each_goal(&mut |goal| {
            listed.push(goal);
            listed.len() <= most
        });
        listed.truncate(most);
        self.add_nodes(&mut listed)?;
        let mut frontier: VecDeque<Id> = self.goals.iter().copied().collect();
        let mut seen: HashSet<Id> = self.goals.iter().copied().collect();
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
        origins: &[Id],
        share: usize,
        rng: &mut Rng,
        neighbours: &Neighbours<'_, Self>,
    ) -> Result<(), StopReason> {
        let enough = self.size() + share;
        let mut at = None;
        let mut steps_left = 0;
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

    fn predecessors(&mut self, node: Id) -> Result<Vec<Id>, StopReason> {
        self.step(Contract::Predecessors, node)?;
        let mut found = self.space.predecessors(node);
        self.add_nodes(&mut found)?;
        Ok(found)
    }

    /// Replaces each of the temporary `states` by its node, which is added if it is new.
    fn add_nodes(&mut self, states: &mut [Id]) -> Result<(), StopReason> {
        let first_new = self.graph.len();
        for state in states {
            *state = self.space.number(*state)?;
        }
        self.graph.grow_to(self.space.len())?;
        self.take_in(first_new);
        Ok(())
    }

    /// Adds the moves from `node`, unless they are known.
    fn expand(&mut self, node: Id) -> Result<(), StopReason> {
        if self.graph.is_expanded(node) {
            return Ok(());
        }
        self.step(Contract::Successors, node)?;
        let first_new = self.graph.len();
        let moves = self.graph.expand(self.space, node)?;
        self.meter.generate(moves as u64);
        self.take_in(first_new);
        Ok(())
    }

    /// Notes the goals among the new nodes, and releases the temporary states.
    fn take_in(&mut self, first_new: usize) {
        let new_nodes = self.graph.nodes().skip(first_new);
        self.goals
            .extend(new_nodes.filter(|&node| self.space.is_goal(node)));
        let moves = self.graph.edges().len();
        self.space.release(Mark { states: 0, moves });
    }

    /// Counts a call to the puzzle that is about to happen, unless a limit forbids it.
    fn step(&mut self, contract: Contract, node: Id) -> Result<(), StopReason> {
        self.running = Some((contract, node));
        // A vector may have grown to twice its length.
        let moves_bytes = 2 * self.graph.edges().len() * self.space.facts().move_bytes;
        let bytes = (moves_bytes + self.graph.len() * TEST_BYTES) as u64;
        if bytes > self.lease.bytes() {
            self.lease.resize(bytes + bytes / 16)?;
        }
        self.meter.expand()
    }

    /// The states met, or more where they are large or have many moves.
    fn size(&self) -> usize {
        let facts = self.space.facts();
        // The packed length is the only clue to what a state keeps on the heap.
        let packed_len = self.puzzle.offers().packed_len.unwrap_or(0);
        let node_bytes = 2 * facts.state_bytes.max(packed_len) + NODE_BYTES;
        let edge_bytes = 2 * facts.move_bytes + EDGE_BYTES;
        let bytes = self.graph.len() * node_bytes + self.graph.edges().len() * edge_bytes;
        self.graph.len().max(bytes / BYTES_A_STATE)
    }
}
