//! What every test shares: the survey with its distances, and the way to blame a state.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::graph::{Distances, Graph, Incoming, Node};
use super::rules::{Move, Rules};
use super::survey::Survey;
use super::{Contract, Counterexample, Route};
use crate::run::{Budget, StopReason};

/// Why a test did not pass.
pub(super) enum Setback {
    Broken(Box<Evidence>),
    Stopped(StopReason),
    NotOffered,
    Untested(&'static str),
}

impl From<Evidence> for Setback {
    fn from(evidence: Evidence) -> Self {
        Self::Broken(Box::new(evidence))
    }
}

impl From<StopReason> for Setback {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

/// By default, the number of states in which a contract held.
pub(super) type Tested<T = u64> = Result<T, Setback>;

pub(super) type Evidence = Counterexample<Node, Move>;

pub(super) struct Examiner<'a, R: ?Sized> {
    pub rules: &'a R,
    pub survey: &'a Survey<'a, R>,
    pub graph: &'a Graph,
    pub budget: &'a Budget,
    pub whole: bool,
    pub incoming: Incoming,
    pub from_start: Distances,
    pub to_goal: Distances,
}

impl<'a, R: Rules + ?Sized> Examiner<'a, R> {
    pub fn new(
        survey: &'a Survey<'a, R>,
        whole: bool,
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let (graph, free) = (&survey.graph, |&node: &Node| (node, 0));
        let incoming = Incoming::new(graph);
        Ok(Self {
            rules: survey.rules,
            survey,
            graph,
            budget,
            whole,
            from_start: graph.distances_from(survey.starts.iter().map(free), budget)?,
            to_goal: graph.distances_to(&incoming, survey.goals.iter().map(free), budget)?,
            incoming,
        })
    }

    pub fn test(&self, contract: Contract) -> Tested {
        let mark = self.rules.mark();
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
        }?;
        self.rules.release(mark);
        Ok(tested)
    }

    /// The nodes known to be reachable, nearest the start first.
    pub fn reachable(&self) -> impl Iterator<Item = Node> {
        self.from_start.order.iter().copied()
    }

    /// The nodes known to be solvable, nearest a goal first, but the reachable before the rest.
    pub fn solvable(&self) -> impl Iterator<Item = Node> {
        let order = || self.to_goal.order.iter().copied();
        let reached = order().filter(|&node| self.is_reachable(node));
        reached.chain(order().filter(|&node| !self.is_reachable(node)))
    }

    pub fn expanded(&self) -> impl Iterator<Item = Node> {
        let nodes = self.graph.nodes();
        nodes.filter(|&node| self.graph.is_expanded(node))
    }

    pub fn is_reachable(&self, node: Node) -> bool {
        self.from_start.of(node).is_some()
    }

    /// Gives up on a test that needs a goal, when a sample met none.
    pub fn require_a_goal(&self) -> Tested<()> {
        if self.whole || !self.survey.goals.is_empty() {
            return Ok(());
        }
        Err(Setback::Untested("the sample met no goal"))
    }

    /// Runs `test` on each of `nodes` within the limits. A panic is that node's failure. The states
    /// that a test makes are released, unless they are its evidence.
    pub fn each(
        &self,
        mut nodes: impl Iterator<Item = Node>,
        mut test: impl FnMut(Node) -> Tested<()>,
    ) -> Tested {
        self.each_of(&mut nodes, &mut test, true)
    }

    pub fn each_of(
        &self,
        nodes: &mut dyn Iterator<Item = Node>,
        test: &mut dyn FnMut(Node) -> Tested<()>,
        releases: bool,
    ) -> Tested {
        let (mut meter, mut tested, mark) = (self.budget.meter(), 0, self.rules.mark());
        for node in nodes {
            meter.expand()?;
            catch_unwind(AssertUnwindSafe(|| test(node)))
                .unwrap_or_else(|panic| Err(self.blame(node, describe(&*panic)).into()))?;
            if releases {
                self.rules.release(mark);
            }
            tested += 1;
        }
        Ok(tested)
    }

    pub fn blame(&self, node: Node, message: impl Into<String>) -> Evidence {
        let mut evidence = Counterexample::new(node, message.into());
        evidence.reached_by = self.from_start.trail(self.graph, node).map(|mut trail| {
            trail.reverse();
            let first = trail.first().map(|&edge| self.graph.edges[edge].from);
            self.route(first.unwrap_or(node), &trail)
        });
        evidence
    }

    /// Blames `node`, with its solution as the proof.
    pub fn blame_solvable(&self, node: Node, message: impl Into<String>) -> Evidence {
        let mut evidence = self.blame(node, message);
        let trail = self.to_goal.trail(self.graph, node);
        evidence.solved_by = trail.map(|trail| self.route(node, &trail));
        evidence
    }

    /// Blames `node`, and shows `other` beside it.
    pub fn blame_pair(&self, node: Node, other: Node, message: String) -> Tested<()> {
        Err(self.blame(node, message).with_other(other).into())
    }

    fn route(&self, first: Node, edges: &[usize]) -> Route<Node, Move> {
        let mut states = vec![first];
        states.extend(edges.iter().map(|&edge| self.graph.edges[edge].to));
        Route {
            states,
            moves: edges.to_vec(),
        }
    }
}

/// Passes over a contract that the puzzle does not offer.
pub(super) fn require(is_offered: bool) -> Tested<()> {
    is_offered.then_some(()).ok_or(Setback::NotOffered)
}

/// A panic as the message of a counterexample.
pub(super) fn describe(panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    match owned.or_else(|| panic.downcast_ref::<&str>().copied()) {
        Some(message) => format!("the puzzle panics at this state: {message}"),
        None => "the puzzle panics at this state".to_owned(),
    }
}
