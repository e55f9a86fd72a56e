//! What every test shares: the sample, running a test on each of its states, and blaming one.

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fixedbitset::FixedBitSet;

use super::capabilities::Capabilities;
use super::report::Contract;
use crate::analysis::graph::{Dijkstra, Graph};
use crate::analysis::space::Space;
use crate::run::{Budget, Lease, Meter, StopReason};
use crate::store::Id;

/// Why a test did not pass.
#[derive(Clone)]
pub(super) enum NotPassed {
    Broken(Blame),
    Stopped(StopReason),
    NotOffered,
    Untested(&'static str),
}

/// The state in which a contract breaks, and perhaps another beside it.
#[derive(Clone)]
pub(super) struct Blame {
    pub message: String,
    pub state: Id,
    pub other: Option<Id>,
    pub is_solved: bool,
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

/// What is wrong, if anything is.
pub(super) type Fault = Option<NotPassed>;

pub(super) fn blame(state: Id, other: Option<Id>, message: impl Into<String>) -> NotPassed {
    NotPassed::Broken(Blame {
        message: message.into(),
        state,
        other,
        is_solved: false,
    })
}

/// As [`blame`], with the solution of `state` as the proof.
pub(super) fn blame_solvable(state: Id, other: Option<Id>, message: &str) -> NotPassed {
    NotPassed::Broken(Blame {
        message: message.to_owned(),
        state,
        other,
        is_solved: true,
    })
}

pub(super) fn blame_panic(state: Id, panic: &(dyn Any + Send)) -> NotPassed {
    let message = with_cause("the puzzle panics at this state", panic);
    blame(state, None, message)
}

/// Adds to `message` what `panic` says, if that is text.
pub(super) fn with_cause(message: &str, panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or_else(|| panic.downcast_ref::<&str>().copied());
    cause.map_or(message.to_owned(), |cause| format!("{message}: {cause}"))
}

pub(super) fn sorted_set<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut set = Vec::from_iter(items);
    set.sort_unstable();
    set.dedup();
    set
}

/// A sample of a space, which a walk fills and the tests then read.
pub(super) struct Checker<'a, S: ?Sized> {
    pub space: &'a S,
    pub puzzle: &'a Capabilities<'a>,
    pub budget: &'a Budget,
    /// No move is released while it grows, so the move of each edge has the edge's number.
    pub graph: Graph<'a>,
    pub starts: Vec<Id>,
    pub goals: Vec<Id>,
    /// How many of the first nodes were expanded breadth first from the starts.
    pub breadth_first: Id,
    /// Whether those are all that the starts can reach.
    pub is_whole: bool,
    /// The nodes all of whose predecessors are expanded, if every listed goal is a node.
    pub traced_back: FixedBitSet,
    pub from_start: Dijkstra<'a>,
    pub to_goal: Dijkstra<'a>,
    /// Numbered states that no start is known to reach, each with the search that meets it.
    pub out_of_reach: OnceCell<Tested<Vec<(Id, &'static str)>>>,
    /// The part of the puzzle that the walk is running and its state, to blame if it panics.
    pub running: Option<(Contract, Id)>,
    pub meter: Meter<'a>,
    /// For the moves and for the tests' tables. The space and the graph claim their own memory.
    pub lease: Lease<'a>,
}

impl<'a, S: Space + ?Sized> Checker<'a, S> {
    pub fn new(space: &'a S, puzzle: &'a Capabilities<'a>, budget: &'a Budget) -> Self {
        Self {
            space,
            puzzle,
            budget,
            graph: Graph::new(budget),
            starts: Vec::new(),
            goals: Vec::new(),
            breadth_first: 0,
            is_whole: false,
            traced_back: FixedBitSet::new(),
            from_start: Dijkstra::new(budget),
            to_goal: Dijkstra::new(budget),
            out_of_reach: OnceCell::new(),
            running: None,
            meter: budget.meter(),
            lease: budget.lease(),
        }
    }

    /// The nodes known to be reachable, nearest the start first.
    pub fn reachable(&self) -> impl ExactSizeIterator<Item = Id> {
        self.from_start.closed.iter().copied()
    }

    /// The nodes known to be solvable, nearest a goal first, but the reachable before the rest.
    pub fn solvable(&self) -> impl Iterator<Item = Id> {
        let order = || self.to_goal.closed.iter().copied();
        let reached = order().filter(|&node| self.is_reachable(node));
        reached.chain(order().filter(|&node| !self.is_reachable(node)))
    }

    pub fn expanded(&self) -> impl Iterator<Item = Id> {
        let nodes = self.graph.nodes();
        nodes.filter(|&node| self.graph.is_expanded(node))
    }

    pub fn is_reachable(&self, node: Id) -> bool {
        self.from_start.cost(node).is_some()
    }

    /// The node that equals `state`. A test may number other states, which are no nodes.
    pub fn node_of(&self, state: Id) -> Option<Id> {
        let number = self.space.find(state)?;
        self.graph.nodes().contains(&number).then_some(number)
    }

    /// Gives up on a test that needs a goal, when a sample met none.
    pub fn require_a_goal(&self) -> Tested<()> {
        match self.is_whole || !self.goals.is_empty() {
            true => Ok(()),
            false => Err(NotPassed::Untested("the sample met no goal")),
        }
    }

    /// Runs `test` on each of `nodes` within the limits. A panic is that node's failure. The states
    /// that a test makes are released, unless they are its evidence.
    pub fn try_each(
        &self,
        nodes: impl Iterator<Item = Id>,
        test: &mut dyn FnMut(Id) -> Tested<()>,
    ) -> Tested {
        let mark = self.space.mark();
        let mut meter = self.budget.meter();
        let mut tested = 0;
        for node in nodes {
            meter.expand()?;
            catch_unwind(AssertUnwindSafe(|| test(node)))
                .unwrap_or_else(|panic| Err(blame_panic(node, &*panic)))?;
            self.space.release(mark);
            tested += 1;
        }
        Ok(tested)
    }

    /// The same, for a test that only looks for a fault.
    pub fn each(&self, nodes: impl Iterator<Item = Id>, test: &dyn Fn(Id) -> Fault) -> Tested {
        self.try_each(nodes, &mut |node| test(node).map_or(Ok(()), Err))
    }
}
