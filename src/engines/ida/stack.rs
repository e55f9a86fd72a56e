//! One thread's stack of nodes.
//!
//! The stack is a pile of levels, one for each depth. Some nodes of the top level are expanded
//! together into a new level above it, so the processor works on many independent states at once.

use std::ops::Range;

use crate::puzzle::{Cost, Puzzle, transitions};
use crate::run::{Budget, StopReason};
use crate::store::LeasedVec;

#[derive(Clone)]
pub(super) struct Node<S, M> {
    pub state: S,
    pub last: Option<M>,
    pub cost: Cost,
    /// The parent's place on the stack. The subtree's root is at 0.
    pub parent: u32,
}

pub(super) type NodeOf<P> = Node<<P as Puzzle>::State, <P as Puzzle>::Move>;

impl<S, M> Node<S, M> {
    #[inline(always)]
    pub fn new(state: S, last: Option<M>, cost: Cost, parent: u32) -> Self {
        Self {
            state,
            last,
            cost,
            parent,
        }
    }

    /// Visits the moves that are worth trying after the last one, or every move from a start.
    #[inline(always)]
    pub fn successors(
        &self,
        puzzle: &impl Puzzle<State = S, Move = M>,
        mut visit: impl FnMut(M, S),
    ) {
        match &self.last {
            Some(last) => puzzle.successors_on_path(&self.state, last, visit),
            None => {
                for step in transitions(puzzle, &self.state) {
                    visit(step.played, step.next);
                }
            }
        }
    }
}

/// Work for one thread: a node, and the states above it.
pub(super) struct Subtree<P: Puzzle> {
    ancestors: Vec<P::State>,
    root: NodeOf<P>,
}

impl<P: Puzzle> Subtree<P> {
    pub fn at_start(state: P::State) -> Self {
        let root = Node::new(state, None, 0, 0);
        let ancestors = Vec::new();
        Self { ancestors, root }
    }
}

pub(super) struct Stack<'a, P: Puzzle> {
    /// The levels, and above them stale nodes that wait to be overwritten.
    pub nodes: LeasedVec<'a, NodeOf<P>>,
    /// The nodes of each level that are not yet expanded. The next level begins where one ends.
    levels: LeasedVec<'a, Range<usize>>,
    ancestors: Vec<P::State>,
    /// The count of visited nodes from which work may be given away again.
    next_gift: u64,
}

impl<'a, P: Puzzle> Stack<'a, P> {
    pub fn new(budget: &'a Budget) -> Self {
        Self {
            nodes: LeasedVec::new(budget),
            levels: LeasedVec::new(budget),
            ancestors: Vec::new(),
            next_gift: 0,
        }
    }

    pub fn begin(&mut self, subtree: Subtree<P>) -> Result<(), StopReason> {
        self.ancestors = subtree.ancestors;
        self.put(0, subtree.root)?;
        self.levels.push(0..1)
    }

    /// Drops the levels that are used up, and says whether any is left.
    #[inline(always)]
    pub fn has_nodes(&mut self) -> bool {
        while self.levels.last().is_some_and(Range::is_empty) {
            self.levels.pop();
        }
        !self.levels.is_empty()
    }

    /// The places of the top level's waiting nodes. Their children go from its end up.
    #[inline(always)]
    pub fn top(&self) -> Range<usize> {
        self.levels[self.levels.len() - 1].clone()
    }

    /// How many moves lead to the nodes of the top level.
    #[inline(always)]
    pub fn depth(&self) -> u64 {
        (self.ancestors.len() + self.levels.len() - 1) as u64
    }

    /// Takes `count` nodes off the top level, and makes a level of `children`.
    #[inline(always)]
    pub fn replace(&mut self, count: usize, children: Range<usize>) -> Result<(), StopReason> {
        let top = self.levels.len() - 1;
        self.levels[top].start += count;
        match children.is_empty() {
            true => Ok(()),
            false => self.levels.push(children),
        }
    }

    /// The states from the node at `index` back to a start.
    pub fn way_back(&self, index: usize) -> impl Iterator<Item = &P::State> {
        let parent = |&index: &usize| (index > 0).then(|| self.nodes[index].parent as usize);
        let own = std::iter::successors(Some(index), parent).map(|index| &self.nodes[index].state);
        own.chain(self.ancestors.iter().rev())
    }

    #[cold]
    pub fn path_to(&self, index: usize) -> Vec<P::State> {
        let mut path = Vec::from_iter(self.way_back(index).cloned());
        path.reverse();
        path
    }

    /// Hands over some of the shallowest nodes left, which have the largest subtrees.
    #[cold]
    pub fn give_away(&mut self, visited: u64, mut give: impl FnMut(Subtree<P>)) {
        if visited < self.next_gift {
            return;
        }
        // Giving takes time for each level, so it waits at least as many expansions.
        self.next_gift = visited + self.depth() + 64;
        let below_top = self.levels.len() - 1;
        let mut levels = self.levels[..below_top].iter_mut();
        let Some(level) = levels.find(|level| level.start < level.end) else {
            return;
        };
        let given = level.start..level.start + level.len().div_ceil(2);
        level.start = given.end;
        // The queue hands out its newest first, and the order of the search is best kept.
        for index in given.rev() {
            let mut ancestors = self.path_to(index);
            ancestors.pop();
            let root = self.nodes[index].clone();
            give(Subtree { ancestors, root });
        }
    }

    pub fn put(&mut self, index: usize, node: NodeOf<P>) -> Result<(), StopReason> {
        match self.nodes.get_mut(index) {
            Some(slot) => *slot = node,
            None if index < u32::MAX as usize => self.nodes.push(node)?,
            None => return Err(StopReason::Memory),
        }
        Ok(())
    }

    /// Makes the places below `height` writable.
    #[cold]
    pub fn grow(&mut self, height: usize) -> Result<(), StopReason> {
        let len = height + height / 4 + 64;
        u32::try_from(len).map_err(|_| StopReason::Memory)?;
        let filler = self.nodes[0].clone();
        self.nodes.resize(len, filler)
    }
}
