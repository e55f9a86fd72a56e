//! The states and moves that a check has seen.

use super::Contract;
use super::graph::{Edge, Graph, Node};
use super::rules::{Distinct, Mark, Pruning, Rules};
use crate::run::{Budget, Lease, Meter, StopReason};

/// What the graph, its distances and the index keep for each node, and for each edge.
const NODE_BYTES: usize = 96;
const EDGE_BYTES: usize = 28;

/// A state counts as several once it takes more than this, together with its moves.
const BYTES_A_STATE: usize = 768;

/// Leaves room for one more expansion before a `u32` could overflow.
const MOST_EDGES: usize = 1 << 31;

pub(super) struct Survey<'a, R: ?Sized> {
    pub rules: &'a R,
    /// The move of each edge has the edge's number.
    pub graph: Graph,
    pub starts: Vec<Node>,
    pub goals: Vec<Node>,
    /// The nodes all of whose predecessors are expanded.
    pub traced_back: Vec<Node>,
    /// Whether every listed goal is a node.
    pub has_every_goal: bool,
    /// The part of the puzzle that is running and its state, to blame if it panics.
    pub running: Option<(Contract, Node)>,
    nodes: Distinct,
    meter: Meter<'a>,
    lease: Lease<'a>,
}

impl<'a, R: Rules + ?Sized> Survey<'a, R> {
    pub fn new(rules: &'a R, budget: &'a Budget) -> Self {
        Self {
            rules,
            graph: Graph::default(),
            starts: Vec::new(),
            goals: Vec::new(),
            traced_back: Vec::new(),
            has_every_goal: false,
            running: None,
            nodes: Distinct::default(),
            meter: budget.meter(),
            lease: budget.lease(),
        }
    }

    /// The node that equals `state`.
    pub fn find(&self, state: Node) -> Option<Node> {
        self.nodes.find(self.rules, state)
    }

    /// Replaces each of the newest `states` by its node, which is added if it is new.
    pub fn intern(&mut self, states: &mut [Node]) {
        for state in states {
            *state = self.find(*state).unwrap_or_else(|| {
                let node = self.graph.add_node();
                self.rules.swap(node, *state);
                self.nodes.add(self.rules, node);
                if self.rules.is_goal(node) {
                    self.goals.push(node);
                }
                node
            });
        }
        let (states, moves) = (self.graph.len(), self.rules.mark().moves);
        self.rules.release(Mark { states, moves });
    }

    /// Adds the moves from `node`, unless they are known.
    pub fn expand(&mut self, node: Node) -> Result<(), StopReason> {
        if self.graph.is_expanded(node) {
            return Ok(());
        }
        self.step(Contract::Successors, node)?;
        let (first, steps) = (
            self.graph.edges.len(),
            self.rules.steps(node, Pruning::None),
        );
        let mut ends = Vec::from_iter(steps.iter().map(|step| step.to));
        self.intern(&mut ends);
        for (step, to) in steps.iter().zip(ends) {
            self.graph.edges.push(Edge {
                from: node,
                to,
                cost: step.cost,
            });
        }
        self.graph.close(node, first);
        self.meter.generate(steps.len() as u64);
        Ok(())
    }

    /// Counts a call to the puzzle that is about to happen, unless a limit forbids it.
    pub fn step(&mut self, contract: Contract, node: Node) -> Result<(), StopReason> {
        self.running = Some((contract, node));
        let bytes = self.bytes() as u64;
        if self.graph.edges.len() > MOST_EDGES {
            return Err(StopReason::Memory);
        }
        if bytes > self.lease.bytes() {
            self.lease.resize(bytes + bytes / 16)?;
        }
        self.meter.expand()
    }

    /// The states met, or more where they are large or have many moves.
    pub fn size(&self) -> usize {
        self.graph.len().max(self.bytes() / BYTES_A_STATE)
    }

    fn bytes(&self) -> usize {
        let offers = self.rules.offers();
        // The packed length is the only clue to what a state keeps on the heap.
        let state_bytes = offers.state_bytes.max(offers.packed_len.unwrap_or(0));
        // A vector may have grown to twice its length.
        self.graph.len() * (2 * state_bytes + NODE_BYTES)
            + self.graph.edges.len() * (2 * offers.move_bytes + EDGE_BYTES)
    }
}
