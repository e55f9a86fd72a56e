//! The states and moves that a check has seen.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::Contract;
use super::graph::{Edge, Graph, Node};
use crate::puzzle::{Packing, Puzzle, move_cost};
use crate::run::{Budget, Lease, Meter, StopReason};

/// What the graph, its distances and the index keep for each node, and for each edge.
const NODE_BYTES: usize = 96;
const EDGE_BYTES: usize = 28;

/// A state counts as several once it takes more than this, together with its moves.
const BYTES_A_STATE: usize = 768;

/// Leaves room for one more expansion before a `u32` could overflow.
const MOST_EDGES: usize = 1 << 31;

pub(super) struct Survey<'a, P: Puzzle> {
    pub puzzle: &'a P,
    pub graph: Graph,
    pub states: Vec<P::State>,
    /// The move of each edge.
    pub moves: Vec<P::Move>,
    pub starts: Vec<Node>,
    pub goals: Vec<Node>,
    /// The nodes all of whose predecessors are expanded.
    pub traced_back: Vec<Node>,
    /// Whether every listed goal is a node.
    pub has_every_goal: bool,
    /// The part of the puzzle that is running and its state, to blame if it panics.
    pub running: Option<(Contract, Node)>,
    index: HashTable<Node>,
    state_bytes: usize,
    meter: Meter<'a>,
    lease: Lease<'a>,
}

impl<'a, P: Puzzle> Survey<'a, P> {
    pub fn new(puzzle: &'a P, budget: &'a Budget) -> Self {
        // The packed length is the only clue to what a state keeps on the heap.
        let packed = puzzle.packing().map_or(0, |packing| packing.packed_len());
        Self {
            puzzle,
            graph: Graph::default(),
            states: Vec::new(),
            moves: Vec::new(),
            starts: Vec::new(),
            goals: Vec::new(),
            traced_back: Vec::new(),
            has_every_goal: false,
            running: None,
            index: HashTable::new(),
            state_bytes: size_of::<P::State>().max(packed),
            meter: budget.meter(),
            lease: budget.lease(),
        }
    }

    pub fn state(&self, node: Node) -> &P::State {
        &self.states[node as usize]
    }

    #[inline(never)]
    pub fn find(&self, state: &P::State) -> Option<Node> {
        let same = |&node: &Node| self.state(node) == state;
        self.index.find(hash_of(state), same).copied()
    }

    /// The node of `state`, which is added if it is new.
    #[inline(never)]
    pub fn intern(&mut self, state: P::State) -> Node {
        if let Some(node) = self.find(&state) {
            return node;
        }
        let hash = hash_of(&state);
        let node = self.graph.add_node();
        self.states.push(state);
        let states = &self.states;
        self.index
            .insert_unique(hash, node, |&node| hash_of(&states[node as usize]));
        if self.puzzle.is_goal(self.state(node)) {
            self.goals.push(node);
        }
        node
    }

    /// Adds the moves from `node`, unless they are known.
    #[inline(never)]
    pub fn expand(&mut self, node: Node) -> Result<(), StopReason> {
        if self.graph.is_expanded(node) {
            return Ok(());
        }
        self.step(Contract::Successors, node)?;
        let puzzle = self.puzzle;
        let (state, costs) = (self.state(node).clone(), puzzle.costs());
        let first = self.moves.len();
        successors(puzzle, &state, &mut |played, next| {
            let edge = Edge {
                from: node,
                to: self.intern(next),
                cost: move_cost(&costs, &state, &played) as u32,
            };
            self.graph.edges.push(edge);
            self.moves.push(played);
        });
        self.graph.close(node, first);
        self.meter.generate((self.moves.len() - first) as u64);
        Ok(())
    }

    /// Counts a call to the puzzle that is about to happen, unless a limit forbids it.
    #[inline(never)]
    pub fn step(&mut self, contract: Contract, node: Node) -> Result<(), StopReason> {
        self.running = Some((contract, node));
        let bytes = self.bytes() as u64;
        if self.moves.len() > MOST_EDGES {
            return Err(StopReason::Memory);
        }
        if bytes > self.lease.bytes() {
            self.lease.resize(bytes + bytes / 16)?;
        }
        self.meter.expand()
    }

    /// The states met, or more where they are large or have many moves.
    pub fn size(&self) -> usize {
        self.states.len().max(self.bytes() / BYTES_A_STATE)
    }

    fn bytes(&self) -> usize {
        // A vector may have grown to twice its length.
        self.states.len() * (2 * self.state_bytes + NODE_BYTES)
            + self.moves.len() * (2 * size_of::<P::Move>() + EDGE_BYTES)
    }
}

/// Keeps a puzzle's move generator from being compiled again for each test. The other
/// `inline(never)` and `dyn` in this module are there for build time too.
#[inline(never)]
pub(super) fn successors<P: Puzzle>(
    puzzle: &P,
    state: &P::State,
    visit: &mut dyn FnMut(P::Move, P::State),
) {
    puzzle.successors(state, visit);
}

#[inline(never)]
pub(super) fn hash_of(state: &impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(state)
}
