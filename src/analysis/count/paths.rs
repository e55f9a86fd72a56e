//! The moves that lie on optimal solutions, and how many paths they make.

use std::fmt;
use std::iter::Sum;

use hashbrown::HashMap;
use num_bigint::BigUint;

use crate::analysis::graph::{Dijkstra, Edge, Graph, POLL_EVERY};
use crate::analysis::space::Space;
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};
use crate::store::{Id, LeasedVec};

/// A whole number of any size, or infinity. It displays in decimal, or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count(Option<BigUint>);

impl Count {
    /// Whether a cycle of moves that cost nothing makes the solutions endless.
    pub fn is_infinite(&self) -> bool {
        self.0.is_none()
    }

    /// The number, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.0.as_ref()?.try_into().ok()
    }
}

impl From<u128> for Count {
    fn from(number: u128) -> Self {
        Self(Some(number.into()))
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        Self(counts.map(|count| count.0).sum())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(number) => number.fmt(f),
            None => f.pad("infinite"),
        }
    }
}

/// What the search for every optimal solution leaves behind.
pub(super) struct Searched<'b> {
    pub graph: Graph<'b>,
    pub tree: Dijkstra<'b>,
    /// For each edge, the place of its move among those that the puzzle offered.
    pub places: LeasedVec<'b, u32>,
    /// The place and the node of each start.
    pub starts: Vec<(u32, Id)>,
    pub goals: Vec<Id>,
}

impl Searched<'_> {
    fn cost(&self, node: Id) -> Cost {
        self.tree.cost(node).unwrap_or(Cost::MAX)
    }

    /// The edges into `node` that no cheaper way has overtaken, each with its place.
    fn ways_into(&self, node: Id) -> impl Iterator<Item = (Id, u32)> {
        self.graph.incoming(node).filter_map(move |edge| {
            let Edge { from, cost, .. } = self.graph.edges()[edge];
            let is_cheapest = self.cost(from) + cost <= self.cost(node);
            is_cheapest.then_some((from, self.places[edge]))
        })
    }

    fn is_goal(&self, node: Id) -> bool {
        self.goals.binary_search(&node).is_ok()
    }

    /// The paths from the starts to the goals. `exits` says how many choices each node has.
    ///
    /// A node hands its number of paths back to the nodes before it, once all its exits are
    /// counted. Only a cycle can keep nodes waiting for each other.
    fn count_paths(&self, exits: &mut [u32], budget: &Budget) -> Result<Count, StopReason> {
        // The numbers can be long, so only those still being added up are kept.
        let mut partial = HashMap::<Id, BigUint>::new();
        let mut total = BigUint::ZERO;
        let is_last = |goal: &Id| exits[*goal as usize] == 0;
        let mut ready = Vec::from_iter(self.goals.iter().copied().filter(is_last));
        for step in 1.. {
            let Some(node) = ready.pop() else { break };
            let paths = partial.remove(&node).unwrap_or_default() + u32::from(self.is_goal(node));
            for (from, _) in self.ways_into(node) {
                *partial.entry(from).or_default() += &paths;
                exits[from as usize] -= 1;
                if exits[from as usize] == 0 {
                    ready.push(from);
                }
            }
            // The starts were numbered first.
            if (node as usize) < self.starts.len() {
                total += paths;
            }
            if step % POLL_EVERY == 0 {
                budget.poll()?;
            }
        }
        let has_cycle = exits.iter().any(|&waiting| waiting > 0);
        Ok(Count((!has_cycle).then_some(total)))
    }
}

/// Stands before the starts, which are its choices.
pub(super) const ROOT: Id = Id::MAX;

/// A move or a start on an optimal solution, described so that it can be found without its state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Choice {
    from: Id,
    place: u32,
    pub to: Id,
    fingerprint: u64,
}

/// Tells a state of this hash, reached at this cost, from its siblings.
pub(super) fn fingerprint(hash: u64, cost: Cost) -> u64 {
    hash.wrapping_add(cost)
}

impl Choice {
    /// Finds this choice among the fingerprints of the moves on offer, and strikes it out.
    ///
    /// The search may have expanded an equal state that offers its moves in another order.
    pub fn take_from(&self, offered: &mut [Option<u64>]) -> Option<usize> {
        let mut places = [self.place as usize].into_iter().chain(0..offered.len());
        let place = places.find(|&place| offered.get(place) == Some(&Some(self.fingerprint)))?;
        offered[place] = None;
        Some(place)
    }
}

/// Every path of choices from the root to a goal is an optimal solution, and every choice is on one.
pub(super) struct OptimalPaths {
    /// Sorted, as are the goals.
    choices: Vec<Choice>,
    goals: Vec<Id>,
    pub count: Count,
}

impl OptimalPaths {
    /// Keeps the cheapest ways that lead on to a goal, and counts the paths.
    pub fn new(
        mut found: Searched<'_>,
        space: &dyn Space,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        found.goals.sort_unstable();
        found.goals.dedup();
        let choice = |from, place, to| Choice {
            from,
            place,
            to,
            fingerprint: fingerprint(space.hash(to), found.cost(to)),
        };
        let mut choices = LeasedVec::new(budget);
        let mut exits = LeasedVec::new(budget);
        exits.resize(found.graph.len(), 0)?;
        let mut unvisited = found.goals.clone();
        while let Some(to) = unvisited.pop() {
            for (from, place) in found.ways_into(to) {
                choices.push(choice(from, place, to))?;
                if choices.len().is_multiple_of(POLL_EVERY) {
                    budget.poll()?;
                }
                exits[from as usize] += 1;
                if exits[from as usize] == 1 && !found.is_goal(from) {
                    unvisited.push(from);
                }
            }
        }
        for &(place, start) in &found.starts {
            if exits[start as usize] > 0 || found.is_goal(start) {
                choices.push(choice(ROOT, place, start))?;
            }
        }
        choices.sort_unstable();
        Ok(Self {
            count: found.count_paths(&mut exits, budget)?,
            choices: choices.into_vec(),
            goals: found.goals,
        })
    }

    pub fn choices_from(&self, node: Id) -> &[Choice] {
        let rest = &self.choices[self.choices.partition_point(|it| it.from < node)..];
        &rest[..rest.partition_point(|it| it.from == node)]
    }

    pub fn is_goal(&self, node: Id) -> bool {
        self.goals.binary_search(&node).is_ok()
    }
}
