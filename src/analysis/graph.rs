//! The moves between numbered states, and Dijkstra's algorithm, both within the limits.
//!
//! A graph usually holds a part of a space. A path in the part is a path in the whole, so the
//! distances in it are never below the true ones.

use std::iter::successors;
use std::ops::Range;

use super::space::Space;
use crate::puzzle::{Cost, Route};
use crate::run::{Budget, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec};

/// Stands where an edge's number would. No graph has that many edges.
const NO_EDGE: u32 = u32::MAX;

fn listed(edge: u32) -> Option<usize> {
    (edge != NO_EDGE).then_some(edge as usize)
}

/// How many steps of cheap work go between two looks at the limits.
pub(super) const POLL_EVERY: usize = 1024;

/// Its nodes are the numbers of states. Its edges are numbered in the order of their arrival.
pub(super) struct Graph<'b> {
    nodes: LeasedVec<'b, Node>,
    pub edges: LeasedVec<'b, Edge>,
    budget: &'b Budget,
}

#[derive(Clone, Copy)]
struct Node {
    /// The edges out of a node lie together, from here until `end`, once it is expanded.
    first: u32,
    end: u32,
    /// The edges into a node form a linked list, which begins here.
    newest_in: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Id,
    pub to: Id,
    pub cost: Cost,
    older_in: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// From the starts, by successors.
    Forwards,
    /// From the goals, by predecessors.
    Backwards,
}

impl<'b> Graph<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            nodes: LeasedVec::new(budget),
            edges: LeasedVec::new(budget),
            budget,
        }
    }

    /// Adds nodes until there are at least `len`.
    pub fn grow_to(&mut self, len: usize) -> Result<(), StopReason> {
        let unexpanded = Node {
            first: NO_EDGE,
            end: NO_EDGE,
            newest_in: NO_EDGE,
        };
        self.nodes.resize(len.max(self.len()), unexpanded)
    }

    /// Marks `node` as expanded. The edges that are added next replace any that it had.
    pub fn begin_expansion(&mut self, node: Id) {
        let node = &mut self.nodes[node as usize];
        node.first = self.edges.len() as u32;
        node.end = node.first;
    }

    /// Adds an edge out of the node whose expansion began last.
    pub fn add_edge(&mut self, from: Id, to: Id, cost: Cost) -> Result<(), StopReason> {
        let number = self.edges.len() as u32;
        if number + 1 == NO_EDGE {
            return Err(StopReason::Memory);
        }
        self.grow_to(to as usize + 1)?;
        self.edges.push(Edge {
            from,
            to,
            cost,
            older_in: self.nodes[to as usize].newest_in,
        })?;
        self.nodes[to as usize].newest_in = number;
        self.nodes[from as usize].end = number + 1;
        Ok(())
    }

    /// Numbers the successors of `node` and adds an edge for each move, in the puzzle's order.
    /// Returns how many there are.
    pub fn expand(&mut self, space: &(impl Space + ?Sized), node: Id) -> Result<usize, StopReason> {
        let steps = space.steps(node);
        steps.iter().for_each(|step| space.prefetch(step.to));
        self.begin_expansion(node);
        for step in &steps {
            self.add_edge(node, space.number(step.to)?, step.cost)?;
        }
        Ok(steps.len())
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> Range<Id> {
        0..self.nodes.len() as Id
    }

    pub fn bytes(&self) -> u64 {
        self.nodes.bytes() + self.edges.bytes()
    }

    pub fn is_expanded(&self, node: Id) -> bool {
        let node = self.nodes.get(node as usize);
        node.is_some_and(|node| node.first != NO_EDGE)
    }

    /// The numbers of the edges out of `node`.
    pub fn outgoing(&self, node: Id) -> Range<usize> {
        let Node { first, end, .. } = self.nodes[node as usize];
        first as usize..end as usize
    }

    /// The numbers of the edges into `node`, newest first, even those that were replaced.
    pub fn incoming(&self, node: Id) -> impl Iterator<Item = usize> {
        let newest = listed(self.nodes[node as usize].newest_in);
        successors(newest, move |&edge| listed(self.edges[edge].older_in))
    }

    pub fn edges_from(&self, node: Id) -> &[Edge] {
        self.edges.get(self.outgoing(node)).unwrap_or_default()
    }

    pub fn successors(&self, node: Id) -> impl Iterator<Item = Id> {
        self.edges_from(node).iter().map(|edge| edge.to)
    }

    pub fn predecessors(&self, node: Id) -> impl Iterator<Item = Id> {
        self.incoming(node).map(|edge| self.edges[edge].from)
    }

    /// The least costs from the nearest of `roots`, or backwards to it. Each root counts as `cost`.
    pub fn distances(
        &self,
        direction: Direction,
        roots: &[Id],
        cost: Cost,
    ) -> Result<Dijkstra<'b>, StopReason> {
        let mut tree = Dijkstra::new(self.budget);
        for &root in roots {
            tree.reach(root, cost, None, 0)?;
        }
        while let Some((cost, node)) = tree.pop(Cost::MAX)? {
            let follow = |edge: usize| {
                let through = cost + self.edges[edge].cost;
                tree.reach(self.edges[edge].other_end(node), through, Some(edge), 0)
            };
            match direction {
                Direction::Forwards => self.outgoing(node).try_for_each(follow)?,
                Direction::Backwards => self.incoming(node).try_for_each(follow)?,
            }
        }
        Ok(tree)
    }
}

impl Edge {
    fn other_end(&self, node: Id) -> Id {
        if node == self.to { self.from } else { self.to }
    }
}

/// Dijkstra's algorithm, one node at a time. The caller [pops](Self::pop) a node and
/// [reaches](Self::reach) its neighbours, which it may take from a graph or make as it goes.
pub(super) struct Dijkstra<'b> {
    labels: LeasedVec<'b, Label>,
    open: BucketQueue<'b, Cost>,
    /// The nodes that were barred or popped, in that order.
    pub closed: LeasedVec<'b, Id>,
    budget: &'b Budget,
}

#[derive(Clone, Copy)]
struct Label {
    cost: Cost,
    /// The edge that gave the node this cost.
    edge: u32,
    is_open: bool,
}

const UNREACHED: Label = Label {
    cost: Cost::MAX,
    edge: NO_EDGE,
    is_open: false,
};

impl<'b> Dijkstra<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            labels: LeasedVec::new(budget),
            open: BucketQueue::new(budget),
            closed: LeasedVec::new(budget),
            budget,
        }
    }

    /// The least cost of `node` so far, if it was reached.
    pub fn cost(&self, node: Id) -> Option<Cost> {
        let label = self.labels.get(node as usize)?;
        Some(label.cost).filter(|&cost| cost != UNREACHED.cost)
    }

    /// Opens `node` at `cost`, unless it is known to cost no more. It waits at its cost plus
    /// `estimate`, which makes this A*. An inconsistent estimate may then open a node again.
    pub fn reach(
        &mut self,
        node: Id,
        cost: Cost,
        edge: Option<usize>,
        estimate: Cost,
    ) -> Result<(), StopReason> {
        if self.cost(node).is_some_and(|known| known <= cost) {
            return Ok(());
        }
        *self.label(node)? = Label {
            cost,
            edge: edge.map_or(NO_EDGE, |edge| edge as u32),
            is_open: true,
        };
        self.open.push(cost.saturating_add(estimate), node)
    }

    fn label(&mut self, node: Id) -> Result<&mut Label, StopReason> {
        let len = self.labels.len().max(node as usize + 1);
        self.labels.resize(len, UNREACHED)?;
        Ok(&mut self.labels[node as usize])
    }

    /// Begins another search, in less time than a new one takes. No path will enter the `barred`
    /// nodes, and a trail ends there as at a root.
    pub fn restart(&mut self, barred: &[Id]) -> Result<(), StopReason> {
        while let Some(node) = self.closed.pop().or_else(|| Some(self.open.pop()?.1)) {
            self.labels[node as usize] = UNREACHED;
        }
        for &node in barred {
            self.label(node)?.cost = 0;
        }
        self.closed.extend_from_slice(barred)
    }

    /// No open node has a lower priority.
    pub fn least_priority(&self) -> Option<Cost> {
        self.open.least_key()
    }

    /// Closes the open node of the least priority and returns the two, unless that is above `most`.
    pub fn pop(&mut self, most: Cost) -> Result<Option<(Cost, Id)>, StopReason> {
        while self.open.least_key() <= Some(most)
            && let Some((priority, node)) = self.open.pop()
        {
            if std::mem::take(&mut self.labels[node as usize].is_open) {
                self.closed.push(node)?;
                if self.closed.len().is_multiple_of(POLL_EVERY) {
                    self.budget.poll()?;
                }
                return Ok(Some((priority, node)));
            }
        }
        Ok(None)
    }

    /// The nodes and edges of a cheapest path between `node` and a root, beginning at `node`.
    pub fn trail(&self, graph: &Graph<'_>, mut node: Id) -> Option<Route<Id, usize>> {
        self.cost(node)?;
        let mut states = vec![node];
        let mut moves = Vec::new();
        while let Some(edge) = listed(self.labels[node as usize].edge) {
            node = graph.edges[edge].other_end(node);
            states.push(node);
            moves.push(edge);
        }
        Some(Route { states, moves })
    }

    /// The same from the root, for a search that went forwards.
    pub fn way_to(&self, graph: &Graph<'_>, node: Id) -> Option<Route<Id, usize>> {
        let mut way = self.trail(graph, node)?;
        way.states.reverse();
        way.moves.reverse();
        Some(way)
    }
}
