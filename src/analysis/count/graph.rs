//! The moves that lie on optimal solutions, as a graph of numbers that knows no puzzle.

use std::iter::successors;

use foldhash::{HashMap, HashMapExt};
use num_bigint::BigUint;

use super::Count;
use crate::run::{Budget, Lease, StopReason};

/// The node whose successors are the starts.
pub(super) const ROOT: u32 = 0;

/// A way into a node: the node before it, and which of that node's successors it is.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: u32,
    pub choice: u32,
}

/// For each node, a chain of the cheapest ways into it that are known, newest first.
pub(super) struct Ways {
    newest: Vec<u32>,
    links: Vec<(Link, u32)>,
}

const END: u32 = u32::MAX;

impl Ways {
    pub fn new() -> Self {
        Self {
            newest: vec![END],
            links: Vec::new(),
        }
    }

    pub fn add_node(&mut self, lease: &mut Lease<'_>) -> Result<u32, StopReason> {
        let node = reserve(&mut self.newest, lease)?;
        self.newest.push(END);
        Ok(node)
    }

    pub fn add(&mut self, node: u32, link: Link, lease: &mut Lease<'_>) -> Result<(), StopReason> {
        let index = reserve(&mut self.links, lease)?;
        self.links.push((link, self.newest[node as usize]));
        self.newest[node as usize] = index;
        Ok(())
    }

    pub fn clear(&mut self, node: u32) {
        self.newest[node as usize] = END;
    }

    pub fn to(&self, node: u32) -> impl Iterator<Item = Link> {
        let link = |index: u32| self.links.get(index as usize);
        successors(link(self.newest[node as usize]), move |&&(_, older)| {
            link(older)
        })
        .map(|&(link, _)| link)
    }

    /// The nodes from `node` back to a start. The oldest ways form a tree, even among free moves.
    pub fn first_way_back(&self, node: u32) -> impl Iterator<Item = u32> {
        successors(Some(node), |&node| Some(self.to(node).last()?.from))
            .take_while(|&node| node != ROOT)
    }
}

/// Claims and makes room for one more item, and returns the index that it will have.
pub(super) fn reserve<T>(items: &mut Vec<T>, lease: &mut Lease<'_>) -> Result<u32, StopReason> {
    if items.len() == items.capacity() {
        let more = items.len() / 4 + 8;
        lease.resize(lease.bytes() + (more * size_of::<T>()) as u64)?;
        items.reserve_exact(more);
    }
    let index = u32::try_from(items.len()).ok();
    index.filter(|&index| index < END).ok_or(StopReason::Memory)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    from: u32,
    pub choice: u32,
    pub to: u32,
}

/// Every path from the root to a goal is an optimal solution, and every edge is on such a path.
pub(super) struct Graph {
    /// Sorted, as are the goals.
    edges: Vec<Edge>,
    goals: Vec<u32>,
    pub count: Count,
}

impl Graph {
    /// Keeps the ways that lead on to `goals`, which come sorted, and counts the paths.
    pub fn leading_to(goals: Vec<u32>, ways: &Ways, budget: &Budget) -> Result<Self, StopReason> {
        let mut lease = budget.lease();
        // Each node has a count of its exits, and at most one place on a stack.
        lease.resize((ways.newest.len() * 2 * size_of::<u32>()) as u64)?;
        let mut exits = vec![0u32; ways.newest.len()];
        let mut graph = Self {
            edges: Vec::new(),
            goals,
            count: Count(None),
        };
        let mut unvisited = graph.goals.clone();
        while let Some(to) = unvisited.pop() {
            for Link { from, choice } in ways.to(to) {
                if reserve(&mut graph.edges, &mut lease)? % POLL_EVERY == 0 {
                    budget.poll()?;
                }
                graph.edges.push(Edge { from, choice, to });
                exits[from as usize] += 1;
                if exits[from as usize] == 1 && !graph.is_goal(from) {
                    unvisited.push(from);
                }
            }
        }
        graph.count = graph.count_paths(ways, exits, budget)?;
        graph.edges.sort_unstable();
        Ok(graph)
    }

    /// Hands each node's number of paths back to the nodes before it, once all its exits are
    /// counted. A cycle keeps its nodes waiting for each other, and so the root too.
    fn count_paths(
        &self,
        ways: &Ways,
        mut exits: Vec<u32>,
        budget: &Budget,
    ) -> Result<Count, StopReason> {
        // The numbers can be long, so only those still being added up are kept.
        let mut partial: HashMap<u32, BigUint> = HashMap::new();
        let is_last = |goal: &u32| exits[*goal as usize] == 0;
        let mut ready: Vec<u32> = self.goals.iter().copied().filter(is_last).collect();
        let mut steps = 0;
        while let Some(node) = ready.pop() {
            let paths = partial.remove(&node).unwrap_or_default() + u8::from(self.is_goal(node));
            if node == ROOT {
                return Ok(Count(Some(paths)));
            }
            for Link { from, .. } in ways.to(node) {
                *partial.entry(from).or_default() += &paths;
                exits[from as usize] -= 1;
                if exits[from as usize] == 0 {
                    ready.push(from);
                }
                steps += 1;
            }
            if steps >= POLL_EVERY {
                steps = 0;
                budget.poll()?;
            }
        }
        Ok(Count(None))
    }

    pub fn edges_from(&self, node: u32) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.from < node)..];
        &rest[..rest.partition_point(|edge| edge.from == node)]
    }

    pub fn is_goal(&self, node: u32) -> bool {
        self.goals.binary_search(&node).is_ok()
    }
}

const POLL_EVERY: u32 = 1024;
