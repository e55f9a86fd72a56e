//! The moves that lie on optimal solutions, as a graph of numbers that knows no puzzle.

use std::iter::successors;

use foldhash::{HashMap, HashMapExt};

use super::Count;
use super::natural::Natural;
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};
use crate::store::{Id, LeasedVec};

/// The node whose successors are the starts. The other nodes are states.
pub(super) const ROOT: Id = Id::MAX;

const POLL_EVERY: usize = 1024;

/// A way into a node: the node before it, and which of that node's successors it is.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: Id,
    pub choice: u32,
}

/// For each node, a chain of the cheapest ways into it that are known, newest first.
pub(super) struct Ways<'b> {
    newest: LeasedVec<'b, u32>,
    links: LeasedVec<'b, (Link, u32)>,
}

const END: u32 = u32::MAX;

impl<'b> Ways<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            newest: LeasedVec::new(budget),
            links: LeasedVec::new(budget),
        }
    }

    /// Makes `link` the only way into `node`, which is an old node or the next new one.
    pub fn replace(&mut self, node: Id, link: Link) -> Result<(), StopReason> {
        match self.newest.get_mut(node as usize) {
            Some(newest) => *newest = END,
            None => self.newest.push(END)?,
        }
        self.add(node, link)
    }

    pub fn add(&mut self, node: Id, link: Link) -> Result<(), StopReason> {
        let index = u32::try_from(self.links.len() + 1).or(Err(StopReason::Memory))? - 1;
        let older = std::mem::replace(&mut self.newest[node as usize], index);
        self.links.push((link, older))
    }

    pub fn to(&self, node: Id) -> impl Iterator<Item = Link> {
        let link = |index: &u32| self.links.get(*index as usize);
        let newest = self.newest.get(node as usize).and_then(link);
        successors(newest, move |(_, older)| link(older)).map(|&(link, _)| link)
    }

    /// The nodes from a start to `node`. The oldest ways form a tree, even among free moves.
    pub fn first_way_to(&self, node: Id) -> Vec<Id> {
        let back = successors(Some(node), |&node| Some(self.to(node).last()?.from));
        let mut way: Vec<_> = back.take_while(|&node| node != ROOT).collect();
        way.reverse();
        way
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    from: Id,
    pub choice: u32,
    pub to: Id,
    /// The [`mark`] of the state that it leads to.
    pub mark: u64,
}

/// Tells a state of this hash, reached at this cost, from its siblings.
pub(super) fn mark(hash: u64, cost: Cost) -> u64 {
    hash.wrapping_add(cost)
}

/// Every path from the root to a goal is an optimal solution, and every edge is on such a path.
pub(super) struct Graph {
    /// Sorted, as are the goals.
    edges: Vec<Edge>,
    goals: Vec<Id>,
    pub count: Count,
}

impl Graph {
    /// Keeps the ways that lead on to `goals`, and counts the paths.
    #[cfg_attr(not(feature = "cli"), inline)]
    pub fn leading_to(
        mut goals: Vec<Id>,
        ways: &Ways<'_>,
        mark_of: &dyn Fn(Id) -> u64,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        goals.sort_unstable();
        goals.dedup();
        let mut graph = Self {
            edges: Vec::new(),
            goals,
            count: Count(None),
        };
        let (mut edges, mut exits) = (LeasedVec::new(budget), LeasedVec::new(budget));
        exits.resize(ways.newest.len(), 0)?;
        let mut unvisited = graph.goals.clone();
        while let Some(to) = unvisited.pop() {
            for Link { from, choice } in ways.to(to) {
                edges.push(Edge {
                    from,
                    choice,
                    to,
                    mark: mark_of(to),
                })?;
                if edges.len() % POLL_EVERY == 0 {
                    budget.poll()?;
                }
                if let Some(count) = exits.get_mut(from as usize) {
                    *count += 1;
                    if *count == 1 && !graph.is_goal(from) {
                        unvisited.push(from);
                    }
                }
            }
        }
        graph.count = graph.count_paths(ways, &mut exits, budget)?;
        budget.lease().resize(size_of_val(&*edges) as u64)?;
        graph.edges = edges.to_vec();
        graph.edges.sort_unstable();
        Ok(graph)
    }

    /// Hands each state's number of paths back to the nodes before it, once all its exits are
    /// counted. Only a cycle can keep states waiting for each other.
    #[cfg_attr(not(feature = "cli"), inline)]
    fn count_paths(
        &self,
        ways: &Ways<'_>,
        exits: &mut [u32],
        budget: &Budget,
    ) -> Result<Count, StopReason> {
        // The numbers can be long, so only those still being added up are kept.
        let mut partial: HashMap<Id, Natural> = HashMap::new();
        let is_last = |goal: &Id| exits[*goal as usize] == 0;
        let mut ready: Vec<Id> = self.goals.iter().copied().filter(is_last).collect();
        for step in 1.. {
            let Some(node) = ready.pop() else { break };
            let mut paths = partial.remove(&node).unwrap_or_default();
            paths += &u128::from(self.is_goal(node)).into();
            for Link { from, .. } in ways.to(node) {
                *partial.entry(from).or_default() += &paths;
                if let Some(count) = exits.get_mut(from as usize) {
                    *count -= 1;
                    if *count == 0 {
                        ready.push(from);
                    }
                }
            }
            if step % POLL_EVERY == 0 {
                budget.poll()?;
            }
        }
        let has_cycle = exits.iter().any(|&waiting| waiting > 0);
        Ok(Count(partial.remove(&ROOT).filter(|_| !has_cycle)))
    }

    pub fn edges_from(&self, node: Id) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.from < node)..];
        &rest[..rest.partition_point(|edge| edge.from == node)]
    }

    pub fn is_goal(&self, node: Id) -> bool {
        self.goals.binary_search(&node).is_ok()
    }
}
