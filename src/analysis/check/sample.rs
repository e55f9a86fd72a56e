//! Choosing which states to look at, walking them into a graph, and running a test on each.
//!
//! A space that is too large is sampled in the places where faults show: around the starts, around
//! the goals, where true distances are known, and along paths between them and away from them.

use std::any::Any;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use hashbrown::HashSet;

use super::capabilities::Capabilities;
use super::report::Contract;
use crate::analysis::graph::{Dijkstra, Direction, Graph};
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

/// Why a test did not pass.
#[derive(Clone)]
pub(super) enum NotPassed {
    Broken(Blame),
    Stopped(StopReason),
    NotOffered,
    Untested(&'static str),
}

/// The state in which a contract breaks, and perhaps another beside it.
#[derive(Clone)]
pub(super) struct Blame {
    pub message: String,
    pub state: Id,
    pub other: Option<Id>,
    pub is_solved: bool,
}

impl From<StopReason> for NotPassed {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

/// By default, the number of states in which a contract held.
pub(super) type Tested<T = u64> = Result<T, NotPassed>;

/// Passes over a contract that the puzzle does not offer.
pub(super) fn require(is_offered: bool) -> Tested<()> {
    is_offered.then_some(()).ok_or(NotPassed::NotOffered)
}

/// The same, for a capability.
pub(super) fn offered<T>(capability: &Option<T>) -> Tested<&T> {
    capability.as_ref().ok_or(NotPassed::NotOffered)
}

/// What is wrong, if anything is.
pub(super) type Fault = Option<NotPassed>;

pub(super) fn blame(state: Id, other: Option<Id>, message: impl Into<String>) -> NotPassed {
    NotPassed::Broken(Blame {
        message: message.into(),
        state,
        other,
        is_solved: false,
    })
}

/// As [`blame`], with the solution of `state` as the proof.
pub(super) fn blame_solvable(state: Id, other: Option<Id>, message: &str) -> NotPassed {
    NotPassed::Broken(Blame {
        message: message.to_owned(),
        state,
        other,
        is_solved: true,
    })
}

fn blame_panic(state: Id, panic: &(dyn Any + Send)) -> NotPassed {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let text = owned.or_else(|| panic.downcast_ref::<&str>().copied());
    let text = text.map_or(String::new(), |text| format!(": {text}"));
    let message = format!("the puzzle panics at this state{text}");
    blame(state, None, message)
}

pub(super) fn sorted_set<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut set = Vec::from_iter(items);
    set.sort_unstable();
    set.dedup();
    set
}

/// A sample of a space, which a walk fills and the tests then read.
pub(super) struct Checker<'a, S: ?Sized> {
    pub space: &'a S,
    pub puzzle: &'a Capabilities<'a>,
    pub budget: &'a Budget,
    /// No move is released while it grows, so the move of each edge has the edge's number.
    pub graph: Graph<'a>,
    pub starts: Vec<Id>,
    pub goals: Vec<Id>,
    /// How many of the first nodes were expanded breadth first from the starts.
    pub breadth_first: Id,
    /// Whether those are all that the starts can reach.
    pub is_whole: bool,
    /// The nodes all of whose predecessors are expanded, if every listed goal is a node.
    pub traced_back: FixedBitSet,
    pub from_start: Dijkstra<'a>,
    pub to_goal: Dijkstra<'a>,
    /// Numbered states that no start is known to reach, each with the search that meets it.
    pub out_of_reach: OnceCell<Tested<Vec<(Id, &'static str)>>>,
    /// The part of the puzzle that the walk is running and its state, to blame if it panics.
    running: Option<(Contract, Id)>,
    meter: Meter<'a>,
    /// For the moves and for the tests' tables. The space and the graph claim their own memory.
    lease: Lease<'a>,
}

impl<'a, S: Space + ?Sized> Checker<'a, S> {
    pub fn new(space: &'a S, puzzle: &'a Capabilities<'a>, budget: &'a Budget) -> Self {
        Self {
            space,
            puzzle,
            budget,
            graph: Graph::new(budget),
            starts: Vec::new(),
            goals: Vec::new(),
            breadth_first: 0,
            is_whole: false,
            traced_back: FixedBitSet::new(),
            from_start: Dijkstra::new(budget),
            to_goal: Dijkstra::new(budget),
            out_of_reach: OnceCell::new(),
            running: None,
            meter: budget.meter(),
            lease: budget.lease(),
        }
    }

    /// The nodes known to be reachable, nearest the start first.
    pub fn reachable(&self) -> impl ExactSizeIterator<Item = Id> {
        self.from_start.closed.iter().copied()
    }

    /// The nodes known to be solvable, nearest a goal first, but the reachable before the rest.
    pub fn solvable(&self) -> impl Iterator<Item = Id> {
        let order = || self.to_goal.closed.iter().copied();
        let reached = order().filter(|&node| self.is_reachable(node));
        reached.chain(order().filter(|&node| !self.is_reachable(node)))
    }

    pub fn expanded(&self) -> impl Iterator<Item = Id> {
        let nodes = self.graph.nodes();
        nodes.filter(|&node| self.graph.is_expanded(node))
    }

    pub fn is_reachable(&self, node: Id) -> bool {
        self.from_start.cost(node).is_some()
    }

    /// The node that equals `state`. A test may number other states, which are no nodes.
    pub fn node_of(&self, state: Id) -> Option<Id> {
        let number = self.space.find(state)?;
        self.graph.nodes().contains(&number).then_some(number)
    }

    /// Gives up on a test that needs a goal, when a sample met none.
    pub fn require_a_goal(&self) -> Tested<()> {
        match self.is_whole || !self.goals.is_empty() {
            true => Ok(()),
            false => Err(NotPassed::Untested("the sample met no goal")),
        }
    }

    /// Runs `test` on each of `nodes` within the limits. A panic is that node's failure. The states
    /// that a test makes are released, unless they are its evidence.
    pub fn try_each(
        &self,
        nodes: impl Iterator<Item = Id>,
        test: &mut dyn FnMut(Id) -> Tested<()>,
    ) -> Tested {
        let mark = self.space.mark();
        let mut meter = self.budget.meter();
        let mut tested = 0;
        for node in nodes {
            meter.expand()?;
            catch_unwind(AssertUnwindSafe(|| test(node)))
                .unwrap_or_else(|panic| Err(blame_panic(node, &*panic)))?;
            self.space.release(mark);
            tested += 1;
        }
        Ok(tested)
    }

    /// The same, for a test that only looks for a fault.
    pub fn each(&self, nodes: impl Iterator<Item = Id>, test: &dyn Fn(Id) -> Fault) -> Tested {
        self.try_each(nodes, &mut |node| test(node).map_or(Ok(()), Err))
    }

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
