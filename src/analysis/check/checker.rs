//! What every test shares: the sample with its distances, and the way to blame a state.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::capabilities::{Capabilities, Classes};
use super::report::{Counterexample, Route};
use super::sample::{Sample, describe};
use crate::analysis::graph::{Direction, Distances, Graph};
use crate::analysis::space::{Move, Space};
use crate::run::{Budget, StopReason};
use crate::store::Id;

/// Why a test did not pass.
#[derive(Clone)]
pub(super) enum NotPassed {
    Broken(Box<Counterexample<Id, Move>>),
    Stopped(StopReason),
    NotOffered,
    Untested(&'static str),
}

impl From<StopReason> for NotPassed {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

/// By default, the number of states in which a contract held.
pub(super) type Tested<T = u64> = Result<T, NotPassed>;

/// Passes over a contract that the puzzle does not offer.
pub(super) fn require(is_offered: bool) -> Tested<()> {
    is_offered.then_some(()).ok_or(NotPassed::NotOffered)
}

/// The same, for a capability.
pub(super) fn offered<T>(capability: &Option<T>) -> Tested<&T> {
    capability.as_ref().ok_or(NotPassed::NotOffered)
}

pub(super) struct Checker<'a, S: ?Sized> {
    pub space: &'a S,
    pub puzzle: &'a Capabilities<'a>,
    pub sample: &'a Sample<'a, S>,
    pub graph: &'a Graph<'a>,
    pub budget: &'a Budget,
    pub from_start: Distances<'a>,
    pub to_goal: Distances<'a>,
}

impl<'a, S: Space + ?Sized> Checker<'a, S> {
    pub fn new(sample: &'a Sample<'a, S>, budget: &'a Budget) -> Result<Self, StopReason> {
        let graph = &sample.graph;
        Ok(Self {
            space: sample.space,
            puzzle: sample.puzzle,
            sample,
            graph,
            budget,
            from_start: graph.distances(Direction::Forwards, &sample.starts, 0)?,
            to_goal: graph.distances(Direction::Backwards, &sample.goals, 0)?,
        })
    }

    /// The nodes known to be reachable, nearest the start first.
    pub fn reachable(&self) -> impl Iterator<Item = Id> {
        self.from_start.order.iter().copied()
    }

    /// The nodes known to be solvable, nearest a goal first, but the reachable before the rest.
    pub fn solvable(&self) -> impl Iterator<Item = Id> {
        let order = || self.to_goal.order.iter().copied();
        let reached = order().filter(|&node| self.is_reachable(node));
        reached.chain(order().filter(|&node| !self.is_reachable(node)))
    }

    pub fn expanded(&self) -> impl Iterator<Item = Id> {
        let nodes = self.graph.nodes();
        nodes.filter(|&node| self.graph.is_expanded(node))
    }

    pub fn is_reachable(&self, node: Id) -> bool {
        self.from_start.of(node).is_some()
    }

    /// The node that equals `state`. A test may number other states, which are no nodes.
    pub fn node_of(&self, state: Id) -> Option<Id> {
        let number = self.space.find(state)?;
        self.graph.nodes().contains(&number).then_some(number)
    }

    /// The number of the representative of `state`.
    pub fn class_of(&self, classes: &Classes<'_>, state: Id) -> Result<Id, StopReason> {
        self.space.number((classes.representative)(state))
    }

    /// Gives up on a test that needs a goal, when a sample met none.
    pub fn require_a_goal(&self) -> Tested<()> {
        if self.sample.is_whole || !self.sample.goals.is_empty() {
            return Ok(());
        }
        Err(NotPassed::Untested("the sample met no goal"))
    }

    /// Runs `test` on each of `nodes` within the limits. A panic is that node's failure. The states
    /// that a test makes are released, unless they are its evidence.
    pub fn each(
        &self,
        nodes: impl IntoIterator<Item = Id>,
        test: &mut dyn FnMut(Id) -> Tested<()>,
    ) -> Tested {
        let mark = self.space.mark();
        let mut meter = self.budget.meter();
        let mut tested = 0;
        for node in nodes {
            meter.expand()?;
            catch_unwind(AssertUnwindSafe(|| test(node)))
                .unwrap_or_else(|panic| self.blame(node, None, &describe(&*panic)))?;
            self.space.release(mark);
            tested += 1;
        }
        Ok(tested)
    }

    /// Fails, and shows `state` with the way to it, and perhaps an `other` beside it.
    pub fn blame<T>(&self, state: Id, other: Option<Id>, message: &str) -> Tested<T> {
        Err(NotPassed::Broken(self.evidence(state, other, message)))
    }

    /// As [`blame`](Self::blame), with the solution of `node` as the proof.
    pub fn blame_solvable<T>(&self, node: Id, other: Option<Id>, message: &str) -> Tested<T> {
        let mut evidence = self.evidence(node, other, message);
        let trail = self.to_goal.tree.trail(self.graph, node);
        evidence.solved_by = trail.map(|moves| self.route(node, moves));
        Err(NotPassed::Broken(evidence))
    }

    /// Blames `node` if there is an `other`.
    pub fn blame_for(&self, node: Id, other: Option<Id>, message: &str) -> Tested<()> {
        other.map_or(Ok(()), |_| self.blame(node, other, message))
    }

    fn evidence(&self, state: Id, other: Option<Id>, why: &str) -> Box<Counterexample<Id, Move>> {
        let way_in = self.from_start.tree.way_to(self.graph, state);
        Box::new(Counterexample {
            message: why.to_owned(),
            state,
            other,
            reached_by: way_in.map(|(start, moves)| self.route(start, moves)),
            solved_by: None,
        })
    }

    fn route(&self, first: Id, moves: Vec<Move>) -> Route<Id, Move> {
        let states = self.graph.nodes_along(first, &moves);
        Route { states, moves }
    }
}
