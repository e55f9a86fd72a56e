//! What every test shares: the sample with its distances, and the way to blame a state.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::capabilities::{Capabilities, Purpose};
use super::sample::Sample;
use super::{Contract, Counterexample, Route};
use crate::analysis::graph::{Direction, Distances, Graph};
use crate::analysis::space::{Move, Space};
use crate::run::{Budget, StopReason};
use crate::store::Id;

/// Why a test did not pass.
pub(super) enum NotPassed {
    Broken(Box<Evidence>),
    Stopped(StopReason),
    NotOffered,
    Untested(&'static str),
}

impl From<Evidence> for NotPassed {
    fn from(evidence: Evidence) -> Self {
        Self::Broken(Box::new(evidence))
    }
}

impl From<StopReason> for NotPassed {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

/// By default, the number of states in which a contract held.
pub(super) type Tested<T = u64> = Result<T, NotPassed>;

pub(super) type Evidence = Counterexample<Id, Move>;

pub(super) struct Checker<'a, C: ?Sized> {
    pub space: &'a dyn Space,
    pub puzzle: &'a C,
    pub sample: &'a Sample<'a, C>,
    pub graph: &'a Graph<'a>,
    pub budget: &'a Budget,
    pub whole: bool,
    pub from_start: Distances<'a>,
    pub to_goal: Distances<'a>,
}

impl<'a, C: Capabilities + ?Sized> Checker<'a, C> {
    pub fn new(
        sample: &'a Sample<'a, C>,
        whole: bool,
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let graph = &sample.graph;
        Ok(Self {
            space: sample.space,
            puzzle: sample.puzzle,
            sample,
            graph,
            budget,
            whole,
            from_start: graph.distances(Direction::Forwards, &sample.starts, 0)?,
            to_goal: graph.distances(Direction::Backwards, &sample.goals, 0)?,
        })
    }

    pub fn test(&self, contract: Contract) -> Tested {
        let mark = self.space.mark();
        let tested = match contract {
            Contract::Successors => self.successors(),
            Contract::Hashing => self.hashing(),
            Contract::Admissible => self.admissible(),
            Contract::Consistent => self.consistent(),
            Contract::HeuristicFromStart => self.heuristic_from_start(),
            Contract::DeadEnds => self.dead_ends(),
            Contract::Unsolvable => self.unsolvable(),
            Contract::Pruning => self.pruning(),
            Contract::Reversible => self.reversible(),
            Contract::Predecessors => self.predecessors(),
            Contract::Goals => self.goals(),
            Contract::Ranking => self.ranking(),
            Contract::Packing => self.packing(),
            Contract::Abstraction => self.abstraction(),
            Contract::Equality => self.equality(),
            Contract::OneWay => self.one_way(),
            Contract::Symmetry => self.symmetry(),
            Contract::Compact => self.compact(),
            Contract::InPlace => self.in_place(),
            Contract::Dominance => self.dominance(),
        }?;
        self.space.release(mark);
        Ok(tested)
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
    pub fn class_of(&self, purpose: Purpose, state: Id) -> Result<Id, StopReason> {
        self.space
            .number(self.puzzle.representative(purpose, state))
    }

    /// Gives up on a test that needs a goal, when a sample met none.
    pub fn require_a_goal(&self) -> Tested<()> {
        if self.whole || !self.sample.goals.is_empty() {
            return Ok(());
        }
        Err(NotPassed::Untested("the sample met no goal"))
    }

    /// Runs `test` on each of `nodes` within the limits. A panic is that node's failure. The states
    /// that a test makes are released, unless they are its evidence.
    pub fn each(
        &self,
        mut nodes: impl Iterator<Item = Id>,
        mut test: impl FnMut(Id) -> Tested<()>,
    ) -> Tested {
        self.each_dyn(&mut nodes, &mut test)
    }

    /// The body of [`each`](Self::each), compiled once for all the tests.
    fn each_dyn(
        &self,
        nodes: &mut dyn Iterator<Item = Id>,
        test: &mut dyn FnMut(Id) -> Tested<()>,
    ) -> Tested {
        let mark = self.space.mark();
        let mut meter = self.budget.meter();
        let mut tested = 0;
        for node in nodes {
            meter.expand()?;
            catch_unwind(AssertUnwindSafe(|| test(node)))
                .unwrap_or_else(|panic| Err(self.blame(node, describe(&*panic)).into()))?;
            self.space.release(mark);
            tested += 1;
        }
        Ok(tested)
    }

    pub fn blame(&self, node: Id, message: impl Into<String>) -> Evidence {
        let mut evidence = Counterexample::new(node, message.into());
        evidence.reached_by = self
            .from_start
            .tree
            .trail(self.graph, node)
            .map(|mut trail| {
                trail.reverse();
                let first = trail.first().map(|&edge| self.graph.edges()[edge].from);
                self.route(first.unwrap_or(node), &trail)
            });
        evidence
    }

    /// Blames `node`, with its solution as the proof.
    pub fn blame_solvable(&self, node: Id, message: impl Into<String>) -> Evidence {
        let mut evidence = self.blame(node, message);
        let trail = self.to_goal.tree.trail(self.graph, node);
        evidence.solved_by = trail.map(|trail| self.route(node, &trail));
        evidence
    }

    /// Blames `node`, and shows `other` beside it.
    pub fn blame_pair(&self, node: Id, other: Id, message: String) -> Tested<()> {
        Err(self.blame(node, message).with_other(other).into())
    }

    fn route(&self, first: Id, edges: &[usize]) -> Route<Id, Move> {
        let mut states = vec![first];
        states.extend(edges.iter().map(|&edge| self.graph.edges()[edge].to));
        Route {
            states,
            moves: edges.to_vec(),
        }
    }
}

/// Passes over a contract that the puzzle does not offer.
pub(super) fn require(is_offered: bool) -> Tested<()> {
    is_offered.then_some(()).ok_or(NotPassed::NotOffered)
}

/// A panic as the message of a counterexample.
pub(super) fn describe(panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    match owned.or_else(|| panic.downcast_ref::<&str>().copied()) {
        Some(message) => format!("the puzzle panics at this state: {message}"),
        None => "the puzzle panics at this state".to_owned(),
    }
}
