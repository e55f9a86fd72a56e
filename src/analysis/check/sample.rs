//! Choosing which states to look at, and walking them into a graph.
//!
//! A space that is too large is sampled in the places where faults show: around the starts, around
//! the goals, where true distances are known, and along paths between them and away from them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;
use hashbrown::HashSet;

use super::checker::{Checker, NotPassed, Tested, blame_panic};
use super::report::Contract;
use crate::analysis::graph::Direction;
use crate::analysis::space::{Mark, Space};
use crate::run::StopReason;
use crate::store::Id;

/// About what a check keeps for each node, and for each edge, besides the state and the move.
const NODE_BYTES: usize = 96;
const EDGE_BYTES: usize = 28;

/// A state counts as several once it takes more than this, together with its moves.
const BYTES_A_STATE: usize = 768;

/// What a test may keep for each node in a table of its own.
const TEST_BYTES: usize = 32;

const LONGEST_WALK: usize = 500;

impl<S: Space + ?Sized> Checker<'_, S> {
    /// Walks the whole space if it has at most `size` states, and otherwise about twice as many.
    /// If the puzzle panics, it returns the contract that this breaks, and the blame.
    pub fn walk(&mut self, size: usize, seed: u64) -> Tested<Option<(Contract, NotPassed)>> {
        let walked = catch_unwind(AssertUnwindSafe(|| self.choose_nodes(size, seed)));
        let panic = match (walked, self.running) {
            (Ok(walked), _) => walked.map(|()| None)?,
            (Err(panic), Some((contract, node))) => Some((contract, blame_panic(node, &*panic))),
            (Err(panic), None) => resume_unwind(panic),
        };
        self.from_start = self.graph.distances(Direction::Forwards, &self.starts, 0)?;
        self.to_goal = self.graph.distances(Direction::Backwards, &self.goals, 0)?;
        Ok(panic)
    }

    fn choose_nodes(&mut self, size: usize, seed: u64) -> Result<(), StopReason> {
        self.starts = self.add_nodes(self.space.starts())?;
        // Breadth first, so that the earliest nodes make the smallest counterexamples.
        while self.graph.nodes().contains(&self.breadth_first) && self.size() <= size {
            self.expand(self.breadth_first)?;
            self.breadth_first += 1;
        }
        self.is_whole = self.breadth_first as usize == self.graph.len();
        if self.is_whole {
            return Ok(());
        }
        let share = size.div_ceil(4);
        let mut rng = Rng::with_seed(seed);
        self.head_for_a_goal(share)?;
        self.wander(Direction::Forwards, share, &mut rng)?;
        if self.space.facts().has_backward {
            self.spread_from_goals(share)?;
            self.wander(Direction::Backwards, share, &mut rng)?;
        }
        Ok(())
    }

    /// Greedy best-first search. Dead ends come last but do come, since they may not be dead.
    fn head_for_a_goal(&mut self, share: usize) -> Result<(), StopReason> {
        let enough = self.size() + share;
        let mut seen = HashSet::new();
        let mut frontier = BinaryHeap::new();
        let mut found = self.starts.clone();
        while self.size() < enough {
            for node in found.drain(..).filter(|&node| seen.insert(node)) {
                self.step(Contract::DeadEnds, node)?;
                let alive = !self.space.is_dead_end(node);
                self.step(Contract::Admissible, node)?;
                let estimate = self.puzzle.heuristics.first().map(|it| (it.estimate)(node));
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
        let most = share.div_ceil(16);
        let mut listed = Vec::from_iter(self.space.goals().take(most + 1));
        let has_every_goal = listed.len() <= most;
        listed.truncate(most);
        self.add_nodes(listed)?;
        let mut frontier = VecDeque::from(self.goals.clone());
        let mut seen: HashSet<Id> = self.goals.iter().copied().collect();
        while self.size() < enough
            && let Some(node) = frontier.pop_front()
        {
            for earlier in self.add_predecessors(node)? {
                self.expand(earlier)?;
                frontier.extend(seen.insert(earlier).then_some(earlier));
            }
            if has_every_goal {
                self.traced_back.grow_and_insert(node as usize);
            }
        }
        Ok(())
    }

    /// Random walks from the starts or the goals.
    fn wander(&mut self, way: Direction, share: usize, rng: &mut Rng) -> Result<(), StopReason> {
        let origins = match way {
            Direction::Forwards => self.starts.clone(),
            Direction::Backwards => self.goals.clone(),
        };
        let enough = self.size() + share;
        let mut at = None;
        let mut steps_left = 0;
        for _ in 0..share {
            if at.is_none() || steps_left == 0 {
                at = rng.choice(&origins).copied();
                steps_left = rng.usize(1..=LONGEST_WALK);
            }
            let Some(node) = at.filter(|_| self.size() < enough) else {
                break;
            };
            self.expand(node)?;
            at = rng.choice(match way {
                Direction::Forwards => self.graph.successors(node).collect(),
                Direction::Backwards => self.add_predecessors(node)?,
            });
            steps_left -= 1;
        }
        Ok(())
    }

    fn add_predecessors(&mut self, node: Id) -> Result<Vec<Id>, StopReason> {
        self.step(Contract::Predecessors, node)?;
        self.add_nodes(self.space.predecessors(node))
    }

    /// The node of each of the temporary `states`, which is added if it is new.
    fn add_nodes(&mut self, mut states: Vec<Id>) -> Result<Vec<Id>, StopReason> {
        for state in &mut states {
            *state = self.space.number(*state)?;
        }
        let first_new = self.graph.len();
        self.graph.grow_to(self.space.len())?;
        self.take_in(first_new);
        Ok(states)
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
        let goals = new_nodes.filter(|&node| self.space.is_goal(node));
        self.goals.extend(goals);
        let moves = self.graph.edges.len();
        self.space.release(Mark { states: 0, moves });
    }

    /// Counts a call to the puzzle that is about to happen, unless a limit forbids it.
    fn step(&mut self, contract: Contract, node: Id) -> Result<(), StopReason> {
        self.running = Some((contract, node));
        // A vector may have grown to twice its length.
        let moves_bytes = 2 * self.graph.edges.len() * self.space.facts().move_bytes;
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
        let node_bytes = 2 * facts.state_bytes.max(self.puzzle.packed_len) + NODE_BYTES;
        let edge_bytes = 2 * facts.move_bytes + EDGE_BYTES;
        let bytes = self.graph.len() * node_bytes + self.graph.edges.len() * edge_bytes;
        self.graph.len().max(bytes / BYTES_A_STATE)
    }
}
