//! The explored part of a forgotten space, as numbers, and the table of distances that it proves.
//!
//! Exploring goes forwards, since there are no predecessors. Each move is noted at the state that
//! it leads to, so that distances can then be taken backwards from the goals.

use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};
use crate::store::{Id, LeasedVec, RadixHeap, prefetch};

/// The distance of a state that reaches no goal. Longer distances are cut down to it.
pub(super) const UNSOLVABLE: u32 = u32::MAX;

const NO_EDGE: u32 = u32::MAX;

/// How many nodes wait for memory together.
pub(super) const BATCH: usize = 64;

/// The hash of a node's state.
type Hashes<'a> = &'a dyn Fn(Id) -> u64;

pub(super) struct Graph<'b> {
    nodes: LeasedVec<'b, Node>,
    edges: LeasedVec<'b, Edge>,
    /// The nodes to expand, nearest first, so that what is explored is a ball.
    open: RadixHeap<'b>,
    radius: u32,
    expanded: usize,
    /// The most nodes that have waited at once.
    widest: usize,
    has_goal: bool,
    budget: &'b Budget,
}

#[derive(Clone, Copy)]
struct Node {
    /// The cost from where exploring began.
    depth: u32,
    /// The latest of the moves that lead here.
    last_edge: u32,
    is_expanded: bool,
    is_goal: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    from: Id,
    cost: u32,
    /// The move before this one that leads to the same node.
    earlier: u32,
}

impl<'b> Graph<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            nodes: LeasedVec::new(budget),
            edges: LeasedVec::new(budget),
            open: RadixHeap::new(budget),
            radius: 0,
            expanded: 0,
            widest: 0,
            has_goal: false,
            budget,
        }
    }

    fn waiting(&self) -> usize {
        self.nodes.len() - self.expanded
    }

    pub fn is_whole(&self) -> bool {
        self.waiting() == 0
    }

    /// Whether clearly fewer nodes wait than once did.
    pub fn is_closing(&self) -> bool {
        self.waiting() < self.widest - self.widest / 16
    }

    /// Whether it holds a goal, and everything that costs up to `depth` to reach.
    pub fn reaches_goal_and(&self, depth: Cost) -> bool {
        self.has_goal && Cost::from(self.radius) > depth
    }

    /// Notes a way of this cost to a node, which may be the next new one.
    #[inline]
    pub fn reach(&mut self, id: Id, depth: u32) -> Result<(), StopReason> {
        match self.nodes.get_mut(id as usize) {
            Some(node) if node.depth <= depth => return Ok(()),
            Some(node) => node.depth = depth,
            None => self.nodes.push(Node {
                depth,
                last_edge: NO_EDGE,
                is_expanded: false,
                is_goal: false,
            })?,
        }
        self.open.push(depth.into(), id)
    }

    pub fn mark_goal(&mut self, id: Id) {
        self.nodes[id as usize].is_goal = true;
        self.has_goal = true;
    }

    /// Fills `batch` with up to `most` of the nearest nodes, whose moves must then all be added.
    pub fn take(&mut self, batch: &mut Vec<Id>, most: usize) -> Result<(), StopReason> {
        batch.clear();
        self.widest = self.widest.max(self.waiting());
        let Some((depth, nearest)) = self.open.least()? else {
            return Ok(());
        };
        self.radius = depth as u32;
        while batch.len() < most.min(BATCH)
            && let Some(id) = nearest.pop()
        {
            if !std::mem::replace(&mut self.nodes[id as usize].is_expanded, true) {
                batch.push(id);
            }
        }
        self.expanded += batch.len();
        Ok(())
    }

    #[inline]
    pub fn prefetch(&self, id: Id) {
        prefetch(self.nodes.as_ptr().addr() + id as usize * size_of::<Node>());
    }

    /// Adds a move from a node of the last batch.
    #[inline]
    pub fn add_move(&mut self, from: Id, to: Id, cost: u32) -> Result<(), StopReason> {
        self.reach(to, self.radius.saturating_add(cost))?;
        let edge = self.edges.len() as u32;
        if edge == NO_EDGE {
            return Err(StopReason::Memory);
        }
        let earlier = std::mem::replace(&mut self.nodes[to as usize].last_edge, edge);
        self.edges.push(Edge {
            from,
            cost,
            earlier,
        })
    }

    /// The table of a graph that may lack goals, as one that grew from the starts does. They may lie
    /// just past any node that is not expanded, so those count as goals.
    pub fn table_from_starts(&self, hash: Hashes) -> Result<Table<'b>, StopReason> {
        let distances = self.distances(|node| node.is_goal || !node.is_expanded)?;
        self.table(&distances, 0, hash)
    }

    /// The table of a graph that grew from the goals, where every move can be undone. A path from
    /// outside must then come in at a node that has a move leading out, so no distance is less than
    /// the least of theirs and one move more.
    pub fn table_from_goals(&self, least_move: u32, hash: Hashes) -> Result<Table<'b>, StopReason> {
        let mut distances = self.distances(|node| node.is_goal)?;
        let mut outside = UNSOLVABLE;
        for node in self.nodes.iter().filter(|node| !node.is_expanded) {
            if node.is_goal {
                outside = 0;
            }
            let edge = |number: u32| self.edges.get(number as usize);
            for edge in std::iter::successors(edge(node.last_edge), |it| edge(it.earlier)) {
                outside = outside.min(distances[edge.from as usize].saturating_add(least_move));
            }
        }
        distances.iter_mut().for_each(|it| *it = outside.min(*it));
        self.table(&distances, outside, hash)
    }

    /// Dijkstra's algorithm, backwards.
    fn distances(&self, is_end: fn(&Node) -> bool) -> Result<LeasedVec<'b, u32>, StopReason> {
        let mut distances = LeasedVec::new(self.budget);
        distances.resize(self.nodes.len(), UNSOLVABLE)?;
        let mut open = RadixHeap::new(self.budget);
        for (_, id) in self.nodes.iter().zip(0..).filter(|(node, _)| is_end(node)) {
            distances[id as usize] = 0;
            open.push(0, id)?;
        }
        let mut next_edges = Vec::new();
        let mut edges = Vec::new();
        while let Some((distance, nearest)) = open.least()? {
            self.budget.poll()?;
            let distance = distance as u32;
            for id in std::iter::from_fn(|| nearest.pop()).take(BATCH) {
                if distances[id as usize] == distance {
                    next_edges.push(self.nodes[id as usize].last_edge);
                }
            }
            // The nodes' lists are read side by side, so that they wait for memory together.
            while !next_edges.is_empty() {
                let first = edges.len();
                let numbers = next_edges.drain(..);
                edges.extend(numbers.filter_map(|it| self.edges.get(it as usize).copied()));
                next_edges.extend(edges[first..].iter().map(|edge| edge.earlier));
            }
            for Edge { from, cost, .. } in edges.drain(..) {
                let through = distance.saturating_add(cost);
                if through < distances[from as usize] {
                    distances[from as usize] = through;
                    open.push(through.into(), from)?;
                }
            }
        }
        Ok(distances)
    }

    /// A table of the nodes' distances, which gives `others` for any other state.
    fn table(&self, of_nodes: &[u32], others: u32, hash: Hashes) -> Result<Table<'b>, StopReason> {
        let mut table = Table::empty(self.budget);
        table.missing = others;
        table.slots.resize(of_nodes.len() / 4 * 5 + 8, (0, 0))?;
        let mut hashes = [0; BATCH];
        for (few, first) in of_nodes.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.budget.poll()?;
            for (place, id) in hashes[..few.len()].iter_mut().zip(first..) {
                *place = hash(id);
                table.prefetch(*place);
            }
            for (&hash, &distance) in hashes.iter().zip(few) {
                let place = table.place(hash).expect("a fifth of the slots stay free");
                table.slots[place] = match table.slots[place] {
                    (0, _) => (tag(hash), distance),
                    (tag, other) => (tag, distance.min(other)),
                };
            }
        }
        Ok(table)
    }
}

/// What a table takes for each state.
pub(super) const ENTRY_BYTES: u64 = 10;

/// Distances by the hash of a state. It holds no states, so those whose hashes collide share the
/// least of their distances.
pub(super) struct Table<'b> {
    /// Part of a hash, which is 0 only in a free slot, and a distance.
    slots: LeasedVec<'b, (u32, u32)>,
    missing: u32,
}

impl<'b> Table<'b> {
    /// A table that gives 0 for every state.
    pub fn empty(budget: &'b Budget) -> Self {
        Self {
            slots: LeasedVec::new(budget),
            missing: 0,
        }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.slots.as_ptr().addr() + self.home(hash) * size_of::<(u32, u32)>());
    }

    /// The slot that has `hash`, or the free one where it would go.
    #[inline]
    fn place(&self, hash: u64) -> Option<usize> {
        let home = self.home(hash);
        let mut places = (home..self.slots.len()).chain(0..home);
        places.find(|&at| self.slots[at].0 == tag(hash) || self.slots[at].0 == 0)
    }

    #[inline]
    pub fn get(&self, hash: u64) -> u32 {
        match self.place(hash).map(|at| self.slots[at]) {
            Some((1.., distance)) => distance,
            _ => self.missing,
        }
    }
}

#[inline]
fn tag(hash: u64) -> u32 {
    hash as u32 | 1
}
