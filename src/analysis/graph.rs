//! The moves between numbered states, and Dijkstra's algorithm, both within the limits.
//!
//! A graph usually holds a part of a space. A path in the part is a path in the whole, so the
//! distances in it are never below the true ones.

use std::iter::successors;
use std::ops::Range;

use super::space::Space;
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec};

/// Stands where an edge's number would. No graph has that many edges.
const NO_EDGE: u32 = u32::MAX;

/// How many steps of cheap work go between two looks at the limits.
pub(super) const POLL_EVERY: usize = 1024;

/// Its nodes are the numbers of states. Its edges are numbered in the order of their arrival.
pub(super) struct Graph<'b> {
    nodes: LeasedVec<'b, Node>,
    edges: LeasedVec<'b, Edge>,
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

    pub fn edges(&self) -> &[Edge] {
        &self.edges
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
        match self.nodes[node as usize] {
            Node { first: NO_EDGE, .. } => 0..0,
            Node { first, end, .. } => first as usize..end as usize,
        }
    }

    /// The numbers of the edges into `node`, newest first, without those that were replaced.
    pub fn incoming(&self, node: Id) -> impl Iterator<Item = usize> {
        let listed = |edge: u32| (edge != NO_EDGE).then_some(edge as usize);
        let newest = listed(self.nodes[node as usize].newest_in);
        successors(newest, move |&edge| listed(self.edges[edge].older_in))
            .filter(|&edge| self.outgoing(self.edges[edge].from).contains(&edge))
    }

    pub fn edges_from(&self, node: Id) -> &[Edge] {
        &self.edges[self.outgoing(node)]
    }

    pub fn successors(&self, node: Id) -> impl Iterator<Item = Id> {
        self.edges_from(node).iter().map(|edge| edge.to)
    }

    pub fn predecessors(&self, node: Id) -> impl Iterator<Item = Id> {
        self.incoming(node).map(|edge| self.edges[edge].from)
    }

    /// The nodes of the path that follows `edges` from `first`.
    pub fn nodes_along(&self, first: Id, edges: &[usize]) -> Vec<Id> {
        let ends = edges.iter().map(|&edge| self.edges[edge].to);
        [first].into_iter().chain(ends).collect()
    }

    /// The least costs from the nearest of `roots`, or backwards to it. Each root counts as `cost`.
    pub fn distances(
        &self,
        direction: Direction,
        roots: &[Id],
        cost: Cost,
    ) -> Result<Distances<'b>, StopReason> {
        let mut tree = Dijkstra::new(self.budget);
        let mut order = LeasedVec::new(self.budget);
        for &root in roots {
            tree.reach(root, cost, None, 0)?;
        }
        while let Some((cost, node)) = tree.pop() {
            if order.len().is_multiple_of(POLL_EVERY) {
                self.budget.poll()?;
            }
            order.push(node)?;
            let follow = |edge: usize| {
                let through = cost + self.edges[edge].cost;
                tree.reach(self.edges[edge].other_end(node), through, Some(edge), 0)
            };
            match direction {
                Direction::Forwards => self.outgoing(node).try_for_each(follow)?,
                Direction::Backwards => self.incoming(node).try_for_each(follow)?,
            }
        }
        Ok(Distances { tree, order })
    }
}

impl Edge {
    fn other_end(&self, node: Id) -> Id {
        if node == self.to { self.from } else { self.to }
    }
}

/// The result of a whole run of [`Dijkstra`].
pub(super) struct Distances<'b> {
    pub tree: Dijkstra<'b>,
    /// The nodes that it reached, nearest first.
    pub order: LeasedVec<'b, Id>,
}

impl Distances<'_> {
    pub fn of(&self, node: Id) -> Option<Cost> {
        self.tree.cost(node)
    }
}

/// Dijkstra's algorithm, one node at a time. The caller [pops](Self::pop) a node and
/// [reaches](Self::reach) its neighbours, which it may take from a graph or make as it goes.
pub(super) struct Dijkstra<'b> {
    labels: LeasedVec<'b, Label>,
    open: BucketQueue<'b, Cost>,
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

    /// Keeps every path out of `node`, which must not be open. A trail ends there as at a root.
    pub fn bar(&mut self, node: Id) -> Result<(), StopReason> {
        *self.label(node)? = Label {
            cost: 0,
            ..UNREACHED
        };
        Ok(())
    }

    fn label(&mut self, node: Id) -> Result<&mut Label, StopReason> {
        let len = self.labels.len().max(node as usize + 1);
        self.labels.resize(len, UNREACHED)?;
        Ok(&mut self.labels[node as usize])
    }

    /// Begins another search, in less time than a new one takes. `labelled` must list every node
    /// that was reached or barred.
    pub fn restart(&mut self, labelled: &[Id]) {
        while self.open.pop().is_some() {}
        for &node in labelled {
            self.labels[node as usize] = UNREACHED;
        }
    }

    /// No open node has a lower priority.
    pub fn least_priority(&self) -> Option<Cost> {
        self.open.least_key()
    }

    /// Closes the open node of the least priority, and returns the two.
    pub fn pop(&mut self) -> Option<(Cost, Id)> {
        self.pop_within(Cost::MAX)
    }

    /// As [`pop`](Self::pop), unless that priority is above `most`.
    pub fn pop_within(&mut self, most: Cost) -> Option<(Cost, Id)> {
        while self.open.least_key()? <= most {
            let (priority, node) = self.open.pop()?;
            if std::mem::take(&mut self.labels[node as usize].is_open) {
                return Some((priority, node));
            }
        }
        None
    }

    /// The edges of a cheapest path between `node` and a root, beginning at `node`.
    pub fn trail(&self, graph: &Graph<'_>, mut node: Id) -> Option<Vec<usize>> {
        self.cost(node)?;
        let mut trail = Vec::new();
        while self.labels[node as usize].edge != NO_EDGE {
            let edge = self.labels[node as usize].edge as usize;
            node = graph.edges[edge].other_end(node);
            trail.push(edge);
        }
        Some(trail)
    }

    /// The root from which a search forwards reached `node`, and the edges from there.
    pub fn way_to(&self, graph: &Graph<'_>, node: Id) -> Option<(Id, Vec<usize>)> {
        let mut edges = self.trail(graph, node)?;
        edges.reverse();
        let root = edges.first().map_or(node, |&it| graph.edges[it].from);
        Some((root, edges))
    }
}
