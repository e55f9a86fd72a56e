//! One thread's depth-first search, on an explicit stack.
//!
//! The stack is a pile of levels. A batch of nodes from the top level is expanded into a new level
//! above it, so the processor works on many independent states at once. Each child is written to
//! the stack whether or not it is within the bound, and kept by arithmetic on the stack's height,
//! since that test cannot be predicted.

use std::ops::Range;

use super::iteration::{Iteration, Task};
use super::table::{Table, Verdict};
use crate::engines::batch_width;
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{HIGHEST_ESTIMATE, HeuristicChoice, Meter, StopReason};
use crate::store::LeasedVec;

pub(super) struct Node<P: Puzzle> {
    state: P::State,
    last: Option<P::Move>,
    cost: Cost,
    /// The parent's place on the stack. The task's root is at 0.
    parent: u32,
}

impl<P: Puzzle> Node<P> {
    pub fn start(state: P::State) -> Self {
        Self {
            state,
            last: None,
            cost: 0,
            parent: 0,
        }
    }
}

impl<P: Puzzle> Clone for Node<P> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            last: self.last.clone(),
            ..*self
        }
    }
}

pub(super) struct Dive<'a, 'b, P: Puzzle> {
    iteration: &'a Iteration<'a, 'b, P>,
    meter: Meter<'a>,
    /// The levels, and above them stale nodes that wait to be overwritten.
    stack: LeasedVec<'a, Node<P>>,
    /// The nodes of each level that are not yet expanded. The next level begins where one ends.
    levels: LeasedVec<'a, Range<usize>>,
    ancestors: Vec<P::State>,
    visited: u64,
    /// The value of `visited` from which work may be shared again.
    next_share: u64,
}

/// What expanding a batch without the table came to.
struct Yield {
    expanded: usize,
    generated: u64,
    kept: usize,
    least_excess: Cost,
    met_goal: bool,
    met_free_move: bool,
}

/// Each batch ends in branches that cannot be predicted, so fewer batches are faster.
const WIDEST_BATCH: usize = 256;

/// One expansion in this many is sampled, to learn what the table saves.
const SAMPLING_INTERVAL: u64 = 4;

impl<'a, 'b, P: Puzzle> Dive<'a, 'b, P> {
    pub fn new(iteration: &'a Iteration<'a, 'b, P>) -> Self {
        let budget = iteration.run.budget();
        Self {
            iteration,
            meter: budget.meter(),
            stack: LeasedVec::new(budget),
            levels: LeasedVec::new(budget),
            ancestors: Vec::new(),
            visited: 0,
            next_share: 0,
        }
    }

    pub fn search(&mut self, task: Task<P>) -> Result<(), StopReason> {
        self.ancestors = task.ancestors;
        self.put(0, task.root)?;
        self.levels.push(0..1)?;
        // With the table, wide batches gain little, and their stack would take its memory.
        let widest = self.iteration.table.map_or(WIDEST_BATCH, |_| 4);
        while let Some(level) = self.levels.last_mut() {
            if level.start == level.end {
                self.levels.pop();
                continue;
            }
            let width = batch_width(self.visited, widest).min(level.len());
            let width = self.meter.expand_up_to(width)?;
            let (batch, height) = (level.start..level.start + width, level.end);
            level.start = batch.end;
            let new_height = match self.iteration.table {
                None => self.expand_as_tree(batch, height)?,
                Some(table) => self.expand_with_table(batch, height, table)?,
            };
            if new_height > height {
                self.levels.push(height..new_height)?;
            }
            if self.iteration.pool.is_closed() {
                break;
            }
            if self.iteration.pool.is_hungry() && self.visited >= self.next_share {
                self.share();
            }
        }
        Ok(())
    }

    /// Writes the batch's children from `height` up, and returns the new height.
    #[inline(always)]
    fn expand_as_tree(&mut self, batch: Range<usize>, height: usize) -> Result<usize, StopReason> {
        let (run, bound) = (self.iteration.run, self.iteration.bound());
        let (puzzle, plain) = (
            run.puzzle(),
            run.heuristic_choice() == HeuristicChoice::Basic,
        );
        let result = loop {
            let (nodes, room) = self.stack.split_at_mut(height);
            let (first, nodes) = (batch.start, &nodes[batch.clone()]);
            let result = match (puzzle.costs(), puzzle.heuristic()) {
                // The commonest case gets a loop of its own, with nothing to decide in it. The
                // children all cost the same, so that is taken off the bound beforehand.
                (None, Some(own)) if plain => {
                    let beyond = bound.saturating_sub(nodes[0].cost);
                    let appraise = inlined(
                        #[inline(always)]
                        |node: &Node<P>, _: &P::Move, state: &P::State| {
                            (node.cost + 1, own.estimate(state).min(HIGHEST_ESTIMATE))
                        },
                    );
                    expand(puzzle, nodes, first, room, beyond, appraise)
                }
                _ => {
                    let (heuristic, cost_of) = (run.heuristic(), run.costs());
                    let appraise = inlined(
                        #[inline(always)]
                        |node: &Node<P>, played: &P::Move, state: &P::State| {
                            let cost = node.cost + cost_of(&node.state, played);
                            (cost, cost + heuristic.estimate(state))
                        },
                    );
                    expand(puzzle, nodes, first, room, bound + 1, appraise)
                }
            };
            if result.kept <= room.len() {
                break result;
            }
            self.grow(height + result.kept)?;
        };
        self.visited += batch.len() as u64;
        self.meter.refund(batch.len() - result.expanded);
        self.meter.generate(result.generated);
        if result.least_excess < Cost::MAX - bound {
            self.iteration.cut_off(bound + 1 + result.least_excess);
        }
        if result.met_goal {
            for index in batch {
                self.offer_if_goal(index);
            }
        }
        if result.met_free_move {
            self.iteration.abandon_for_free_move();
        }
        Ok(height + result.kept)
    }

    /// The same with the table. It prunes no moves: a state that the table passes over must have
    /// had all its successors tried, whichever move led to it.
    #[inline(never)]
    fn expand_with_table(
        &mut self,
        batch: Range<usize>,
        mut height: usize,
        table: &Table<'_, P::State>,
    ) -> Result<usize, StopReason> {
        let (run, bound) = (self.iteration.run, self.iteration.bound());
        let (puzzle, heuristic, cost_of) = (run.puzzle(), run.heuristic(), run.costs());
        let mut children = Vec::new();
        for index in batch {
            let Node {
                state, last, cost, ..
            } = &self.stack[index];
            self.visited += 1;
            if self.offer_if_goal(index) || puzzle.is_dead_end(state) {
                self.meter.refund(1);
                continue;
            }
            if let (Some(last), 0) = (last, self.visited % SAMPLING_INTERVAL) {
                puzzle.successors_after(state, last, |played, next| {
                    let cost = cost + cost_of(state, &played);
                    if cost + heuristic.estimate(&next) <= bound {
                        table.sample(&next, cost);
                    }
                });
            }
            puzzle.successors(state, |played, next| {
                let cost = cost + cost_of(state, &played);
                children.push(Node::<P> {
                    state: next,
                    last: Some(played),
                    cost,
                    parent: index as u32,
                });
            });
            self.meter.generate(children.len() as u64);
            for child in children.drain(..) {
                let total = child.cost + heuristic.estimate(&child.state);
                if total > bound {
                    // Only a cut that could lead somewhere new asks for another iteration.
                    if self.iteration.is_nearest_cut(total)
                        && !table.knows_cheaper(&child.state, child.cost)
                    {
                        self.iteration.cut_off(total);
                    }
                    continue;
                }
                match table.visit(&child.state, child.cost)? {
                    Verdict::Repeat => {}
                    Verdict::Unrecorded if self.is_on_own_path(&child) => {}
                    Verdict::Recorded | Verdict::Unrecorded => {
                        self.put(height, child)?;
                        height += 1;
                    }
                }
            }
        }
        Ok(height)
    }

    fn offer_if_goal(&self, index: usize) -> bool {
        let node = &self.stack[index];
        let is_goal = self.iteration.run.puzzle().is_goal(&node.state);
        if is_goal {
            self.iteration
                .offer_solution(node.cost, self.path_to(index));
        }
        is_goal
    }

    /// The states from the node at `index` back to a start.
    fn lineage(&self, index: usize) -> impl Iterator<Item = &P::State> {
        let parent = |&index: &usize| (index > 0).then(|| self.stack[index].parent as usize);
        let on_stack =
            std::iter::successors(Some(index), parent).map(|index| &self.stack[index].state);
        on_stack.chain(self.ancestors.iter().rev())
    }

    fn path_to(&self, index: usize) -> Vec<P::State> {
        let mut path: Vec<_> = self.lineage(index).cloned().collect();
        path.reverse();
        path
    }

    /// Keeps cycles, free ones above all, from running on once the table is full.
    fn is_on_own_path(&self, child: &Node<P>) -> bool {
        self.lineage(child.parent as usize)
            .any(|state| *state == child.state)
    }

    /// Gives idle threads some of the shallowest nodes left, which have the largest subtrees.
    #[cold]
    fn share(&mut self) {
        // Sharing takes time for each level, so it waits at least as many expansions.
        self.next_share = self.visited + (self.ancestors.len() + self.levels.len()) as u64 + 64;
        let below_top = self.levels.len() - 1;
        let Some(level) = self.levels[..below_top]
            .iter_mut()
            .find(|level| level.start < level.end)
        else {
            return;
        };
        let given = level.start..level.start + level.len().div_ceil(2);
        level.start = given.end;
        for index in given {
            let mut ancestors = self.path_to(index);
            ancestors.pop();
            let root = self.stack[index].clone();
            self.iteration.pool.add(Task { ancestors, root });
        }
    }

    fn put(&mut self, index: usize, node: Node<P>) -> Result<(), StopReason> {
        match self.stack.get_mut(index) {
            Some(slot) => *slot = node,
            None if index < u32::MAX as usize => self.stack.push(node)?,
            None => return Err(StopReason::Memory),
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, height: usize) -> Result<(), StopReason> {
        let len = height + height / 4 + 64;
        u32::try_from(len).map_err(|_| StopReason::Memory)?;
        let filler = self.stack[0].clone();
        self.stack.resize_with(len, || filler.clone())
    }
}

/// The inner loop: writes the children of `nodes` whose totals are below `beyond` into `room`. If
/// there are more than fit, it only counts the rest. `appraise` gives a child's cost and total.
#[inline(never)]
fn expand<P: Puzzle>(
    puzzle: &P,
    nodes: &[Node<P>],
    first_index: usize,
    room: &mut [Node<P>],
    beyond: Cost,
    appraise: impl Fn(&Node<P>, &P::Move, &P::State) -> (Cost, Cost),
) -> Yield {
    let (mut skipped, mut generated, mut kept) = (0, 0, 0);
    let (mut least_excess, mut met_goal, mut met_free_move) = (Cost::MAX, false, false);
    for (node, parent) in nodes.iter().zip(first_index as u32..) {
        let is_goal = puzzle.is_goal(&node.state);
        if is_goal || puzzle.is_dead_end(&node.state) {
            met_goal |= is_goal;
            skipped += 1;
            continue;
        }
        let visit = inlined(
            #[inline(always)]
            |played: P::Move, state: P::State| {
                let (cost, total) = appraise(node, &played, &state);
                // Within the bound this wraps round to a huge number, which `min` passes over.
                let (excess, is_within) = total.overflowing_sub(beyond);
                least_excess = least_excess.min(excess);
                met_free_move |= cost == node.cost;
                generated += 1;
                if let Some(slot) = room.get_mut(kept) {
                    (slot.state, slot.last, slot.parent) = (state, Some(played), parent);
                    slot.cost = cost;
                }
                kept += usize::from(is_within);
            },
        );
        match &node.last {
            Some(last) => puzzle.successors_after(&node.state, last, visit),
            None => puzzle.successors(&node.state, visit),
        }
    }
    Yield {
        expanded: nodes.len() - skipped,
        generated,
        kept,
        least_excess,
        met_goal,
        met_free_move,
    }
}

/// Stable Rust takes an attribute on a closure only where it is an argument.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}
