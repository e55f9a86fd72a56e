//! The moves that lie on optimal solutions, and how many paths they make.

use std::fmt;
use std::iter::Sum;

use hashbrown::HashMap;
use num_bigint::BigUint;

use crate::analysis::explored::Explored;
use crate::analysis::graph::{Edge, POLL_EVERY};
use crate::analysis::space::Space;
use crate::puzzle::Cost;
use crate::run::StopReason;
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

/// Stands before the starts, which are its choices.
pub(super) const ROOT: Id = Id::MAX;

/// A move or a start on an optimal solution, described so that it can be found without its state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Choice {
    from: Id,
    place: u32,
    pub to: Id,
    pub is_goal: bool,
    fingerprint: u64,
}

/// Tells a state of this hash, reached by a move of this cost, from its siblings.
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
    /// Sorted.
    choices: Vec<Choice>,
    pub count: Count,
}

impl OptimalPaths {
    /// Those of a puzzle with no solution.
    pub const NONE: Self = Self {
        choices: Vec::new(),
        count: Count(Some(BigUint::ZERO)),
    };

    pub fn choices_from(&self, node: Id) -> &[Choice] {
        let rest = &self.choices[self.choices.partition_point(|it| it.from < node)..];
        &rest[..rest.partition_point(|it| it.from == node)]
    }
}

impl<S: Space + ?Sized> Explored<'_, S> {
    /// Explores until no tie is left, and keeps the cheapest ways that lead on to a goal.
    pub(super) fn optimal_paths(&mut self) -> Result<OptimalPaths, StopReason> {
        let mut meter = self.budget.meter();
        while self.expand_next(self.cheapest, &mut meter)?.is_some() {}

        let choice = |from, place, to, cost| Choice {
            from,
            place,
            to,
            is_goal: self.is_optimal_goal(to),
            fingerprint: fingerprint(self.space.hash(to), cost),
        };
        let mut choices = LeasedVec::new(self.budget);
        let mut exits = LeasedVec::new(self.budget);
        exits.resize(self.graph.len(), 0)?;
        let mut unvisited = Vec::from_iter(self.optimal_goals());
        while let Some(to) = unvisited.pop() {
            for (Edge { from, cost, .. }, place) in self.ways_into(to) {
                choices.push(choice(from, place, to, cost))?;
                if choices.len().is_multiple_of(POLL_EVERY) {
                    self.budget.poll()?;
                }
                exits[from as usize] += 1;
                if exits[from as usize] == 1 && !self.is_optimal_goal(from) {
                    unvisited.push(from);
                }
            }
        }
        for (start, &(place, _)) in (0..).zip(&self.starts) {
            if exits[start as usize] > 0 || self.is_optimal_goal(start) {
                choices.push(choice(ROOT, place as u32, start, 0))?;
            }
        }
        choices.sort_unstable();
        Ok(OptimalPaths {
            count: self.count_paths(&mut exits)?,
            choices: choices.into_vec(),
        })
    }

    /// The states of one of the optimal solutions.
    pub(super) fn one_solution(&self) -> Option<Vec<Id>> {
        let (start, edges) = self
            .tree
            .way_to(&self.graph, self.optimal_goals().next()?)?;
        Some(self.graph.nodes_along(start, &edges))
    }

    fn is_optimal_goal(&self, node: Id) -> bool {
        self.is_goal(node) && self.cost(node) == self.cheapest
    }

    fn optimal_goals(&self) -> impl Iterator<Item = Id> {
        let goals = self.goals.iter().copied();
        goals.filter(|&goal| self.is_optimal_goal(goal))
    }

    /// The edges into `node` that no cheaper way has overtaken, each with its place.
    fn ways_into(&self, node: Id) -> impl Iterator<Item = (Edge, u32)> {
        let edges = self.graph.incoming(node);
        let edges = edges.map(|edge| (self.graph.edges()[edge], self.places[edge]));
        edges.filter(move |(edge, _)| self.cost(edge.from) + edge.cost <= self.cost(node))
    }

    /// The paths from the starts to the goals. `exits` says how many choices each node has.
    ///
    /// A node hands its number of paths back to the nodes before it, once all its exits are
    /// counted. Only a cycle can keep nodes waiting for each other.
    fn count_paths(&self, exits: &mut [u32]) -> Result<Count, StopReason> {
        // The numbers can be long, so only those still being added up are kept.
        let mut partial = HashMap::<Id, BigUint>::new();
        let mut total = BigUint::ZERO;
        let mut ready = Vec::from_iter(self.optimal_goals().filter(|&it| exits[it as usize] == 0));
        for step in 1.. {
            let Some(node) = ready.pop() else { break };
            let ending_here = u32::from(self.is_optimal_goal(node));
            let paths = partial.remove(&node).unwrap_or_default() + ending_here;
            for (Edge { from, .. }, _) in self.ways_into(node) {
                *partial.entry(from).or_default() += &paths;
                exits[from as usize] -= 1;
                if exits[from as usize] == 0 {
                    ready.push(from);
                }
            }
            if (node as usize) < self.starts.len() {
                total += paths;
            }
            if step % POLL_EVERY == 0 {
                self.budget.poll()?;
            }
        }
        let has_cycle = exits.iter().any(|&waiting| waiting > 0);
        Ok(Count((!has_cycle).then_some(total)))
    }
}
