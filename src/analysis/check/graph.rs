//! The part of a space that was walked, as numbers, and the distances within it.
//!
//! A path in the part is a path in the whole, so these distances are never below the true ones.
//! An estimate that exceeds one is wrong for certain, however little of the space was seen.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};

/// A state's number. Those of the graph come first, in the order of discovery.
pub(super) type Node = u32;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Node,
    pub to: Node,
    pub cost: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    pub edges: Vec<Edge>,
    /// Where each expanded node's edges lie.
    spans: Vec<Option<Range<u32>>>,
}

impl Graph {
    pub fn add_node(&mut self) -> Node {
        self.spans.push(None);
        self.spans.len() as Node - 1
    }

    /// Makes the edges from `first` onwards those of `node`.
    pub fn close(&mut self, node: Node, first: usize) {
        self.spans[node as usize] = Some(first as u32..self.edges.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn nodes(&self) -> Range<Node> {
        0..self.spans.len() as Node
    }

    pub fn is_expanded(&self, node: Node) -> bool {
        self.spans[node as usize].is_some()
    }

    /// The places in `edges` of the moves from `node`.
    pub fn outgoing(&self, node: Node) -> Range<usize> {
        let span = self.spans[node as usize].clone().unwrap_or_default();
        span.start as usize..span.end as usize
    }

    pub fn edges_from(&self, node: Node) -> &[Edge] {
        &self.edges[self.outgoing(node)]
    }

    /// The least costs from the nearest of `sources`.
    pub fn distances_from(
        &self,
        sources: impl Iterator<Item = (Node, Cost)>,
        budget: &Budget,
    ) -> Result<Distances, StopReason> {
        let steps = |node| self.outgoing(node).map(|edge| (edge, self.edges[edge].to));
        Distances::measure(self, sources, steps, budget)
    }

    /// The least costs to the nearest of `targets`, each of which adds a cost of its own.
    pub fn distances_to(
        &self,
        incoming: &Incoming,
        targets: impl Iterator<Item = (Node, Cost)>,
        budget: &Budget,
    ) -> Result<Distances, StopReason> {
        let steps = |node| incoming.to(node).map(|edge| (edge, self.edges[edge].from));
        Distances::measure(self, targets, steps, budget)
    }
}

/// The edges into each node, in the order of the nodes that they come from.
pub(super) struct Incoming {
    bounds: Vec<u32>,
    edges: Vec<u32>,
}

impl Incoming {
    pub fn new(graph: &Graph) -> Self {
        let all = || graph.nodes().flat_map(|node| graph.outgoing(node));
        let mut bounds = vec![0; graph.spans.len() + 2];
        all().for_each(|edge| bounds[graph.edges[edge].to as usize + 2] += 1);
        for node in 2..bounds.len() {
            bounds[node] += bounds[node - 1];
        }
        let mut edges = vec![0; graph.edges.len()];
        for edge in all() {
            let next = &mut bounds[graph.edges[edge].to as usize + 1];
            edges[*next as usize] = edge as u32;
            *next += 1;
        }
        Self { bounds, edges }
    }

    pub fn to(&self, node: Node) -> impl Iterator<Item = usize> {
        self.slice(node).iter().map(|&edge| edge as usize)
    }

    pub fn has_edge(&self, graph: &Graph, from: Node, to: Node) -> bool {
        self.slice(to)
            .binary_search_by_key(&from, |&edge| graph.edges[edge as usize].from)
            .is_ok()
    }

    fn slice(&self, node: Node) -> &[u32] {
        let node = node as usize;
        &self.edges[self.bounds[node] as usize..self.bounds[node + 1] as usize]
    }
}

/// A tree of cheapest paths, grown by Dijkstra's algorithm.
pub(super) struct Distances {
    costs: Vec<Cost>,
    /// The edge that joins each node to the tree, which a root lacks.
    links: Vec<Option<u32>>,
    /// The nodes in the tree, nearest first.
    pub order: Vec<Node>,
}

impl Distances {
    fn measure<I: Iterator<Item = (usize, Node)>>(
        graph: &Graph,
        roots: impl Iterator<Item = (Node, Cost)>,
        steps: impl Fn(Node) -> I,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        let mut costs = vec![Cost::MAX; graph.spans.len()];
        let mut links = vec![None; graph.spans.len()];
        let mut order = Vec::new();
        let mut frontier = BinaryHeap::new();
        for (root, cost) in roots {
            if cost < costs[root as usize] {
                costs[root as usize] = cost;
                frontier.push(Reverse((cost, root)));
            }
        }
        while let Some(Reverse((cost, node))) = frontier.pop() {
            if cost > costs[node as usize] {
                continue;
            }
            if order.len() % 1024 == 0 {
                budget.poll()?;
            }
            order.push(node);
            for (edge, next) in steps(node) {
                let through = cost + Cost::from(graph.edges[edge].cost);
                if through < costs[next as usize] {
                    costs[next as usize] = through;
                    links[next as usize] = Some(edge as u32);
                    frontier.push(Reverse((through, next)));
                }
            }
        }
        Ok(Self {
            costs,
            links,
            order,
        })
    }

    pub fn of(&self, node: Node) -> Option<Cost> {
        Some(self.costs[node as usize]).filter(|&cost| cost != Cost::MAX)
    }

    /// The edges between `node` and its root, beginning at `node`.
    pub fn trail(&self, graph: &Graph, mut node: Node) -> Option<Vec<usize>> {
        self.of(node)?;
        let mut trail = Vec::new();
        while let Some(link) = self.links[node as usize] {
            let Edge { from, to, .. } = graph.edges[link as usize];
            node = if to == node { from } else { to };
            trail.push(link as usize);
        }
        Some(trail)
    }
}
