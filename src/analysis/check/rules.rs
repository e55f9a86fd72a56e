//! A puzzle as a check sees it: states and moves are numbers.
//!
//! Every state or move that the puzzle makes is put on a stack, and named by its place there. The
//! nodes and edges of the graph are the lowest places. Those above are released when a test is done
//! with them.
//!
//! The tests take any `R: Rules`, and are only ever given `dyn Rules`. So they are compiled once in
//! a program that checks puzzles, and not at all in one that does not.

use hashbrown::HashTable;

use super::graph::Node;
use crate::puzzle::Cost;
use crate::puzzle::abstraction::Table;
use crate::run::{Budget, Halt};
use crate::tables::SmallTables;

pub(super) type Move = usize;

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub played: Move,
    pub to: Node,
    pub cost: u32,
}

/// Which of the puzzle's methods lists the moves.
#[derive(Clone, Copy)]
pub(super) enum Pruning {
    None,
    Useful,
    After(Move),
    OnPath(Move),
}

/// The heights of the two stacks.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub states: usize,
    pub moves: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Estimate {
    Own,
    Named(&'static str),
    FromStart,
}

/// What a symmetry is offered for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Solving,
    Exploring,
}

/// What the puzzle says of itself.
pub(super) struct Offers {
    pub state_bytes: usize,
    pub move_bytes: usize,
    /// Each heuristic, and whether it is declared consistent.
    pub heuristics: Vec<(Estimate, bool)>,
    pub ranks: Option<u64>,
    pub packed_len: Option<usize>,
    /// For each [`Purpose`].
    pub symmetries: [bool; 2],
    pub backward: bool,
    pub abstraction: bool,
    pub reversible: bool,
    pub one_way: bool,
}

/// A method for a capability is called only if that is offered.
pub(super) trait Rules {
    fn offers(&self) -> &Offers;

    fn mark(&self) -> Mark;
    fn release(&self, mark: Mark);
    fn swap(&self, one: Node, other: Node);

    fn copy(&self, state: Node) -> Node;
    fn hash(&self, state: Node) -> u64;
    fn are_equal(&self, one: Node, other: Node) -> bool;
    fn is_same_move(&self, one: Move, other: Move) -> bool;
    fn describe(&self, played: Move) -> String;

    fn starts(&self) -> Vec<Node>;
    /// Only unpruned steps have a cost.
    fn steps(&self, state: Node, pruning: Pruning) -> Vec<Step>;
    fn is_goal(&self, state: Node) -> bool;
    fn is_dead_end(&self, state: Node) -> bool;
    fn why_unsolvable(&self) -> Option<String>;

    /// `heuristic` is a place in [`Offers::heuristics`].
    fn estimate(&self, heuristic: usize, state: Node) -> Cost;
    /// Shows `take` each listed goal until it refuses one, and says whether the list ended first.
    fn each_goal(&self, take: &mut dyn FnMut(Node) -> bool) -> bool;
    fn predecessors(&self, state: Node) -> Vec<Node>;
    fn rank(&self, state: Node) -> u64;
    fn unrank(&self, rank: u64) -> Node;
    fn pack(&self, state: Node, bytes: &mut [u8]);
    fn unpack(&self, bytes: &[u8]) -> Node;
    fn representative(&self, purpose: Purpose, state: Node) -> Node;
    fn class_size(&self, purpose: Purpose, state: Node) -> Option<u64>;

    /// Builds the puzzle's smallest tables, if it has any, and lends them to `test`.
    fn lend_tables(&self, budget: &Budget, test: &mut TableTest<'_>) -> Result<(), Halt>;
}

pub(super) type TableTest<'a> = dyn FnMut(&SmallTables<'_>, &dyn LookUps) + 'a;

/// Where a plan looks its states up.
pub(super) trait LookUps {
    /// Whether a sum promises to follow the moves, or `None` past the last sum.
    fn follows_moves(&self, sum: usize) -> Option<bool>;
    fn entries(&self, sum: usize, state: Node) -> Vec<(Table, u64)>;
    fn perimeter_hash(&self, state: Node) -> u64;
}

/// States, no two of which are equal.
#[derive(Default)]
pub(super) struct Distinct(HashTable<Node>);

impl Distinct {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, rules: &(impl Rules + ?Sized), state: Node) -> Option<Node> {
        let is_it = |&member: &Node| rules.are_equal(member, state);
        self.0.find(rules.hash(state), is_it).copied()
    }

    /// The member that equals `state`, which becomes one if there is none.
    pub fn add(&mut self, rules: &(impl Rules + ?Sized), state: Node) -> Node {
        let is_it = |&member: &Node| rules.are_equal(member, state);
        let entry = self
            .0
            .entry(rules.hash(state), is_it, |&member| rules.hash(member));
        *entry.or_insert(state).get()
    }
}
