//! Expanding the nodes on top of a stack, with the transposition table or without.

use std::hint::cold_path;
use std::ops::Range;

use super::iteration::{FREE_MOVE, Iteration};
use super::stack::{Node, NodeOf, Stack};
use super::transpositions::{Transpositions, Verdict};
use crate::engines::batch_width;
use crate::puzzle::{Cost, Heuristic, Puzzle, can_exist, list_transitions};
use crate::run::{HIGHEST_ESTIMATE, HeuristicChoice, Meter, Run, StopReason};

pub(super) struct Expander<'a, 'b, P: Puzzle> {
    iteration: &'a Iteration<'a, 'b, P>,
    meter: Meter<'a>,
    pending: Pending<'a, P>,
    pub stack: Stack<'a, P>,
    /// How many nodes it has taken off stacks.
    pub visited: u64,
}

/// Each batch ends in branches that cannot be predicted, so fewer batches are faster.
const WIDEST_BATCH: usize = 256;

/// With the table, wide batches gain little, and their stack would take its memory.
const WIDEST_BATCH_WITH_TABLE: usize = 4;

/// The children of fewer nodes do not repay waiting for their estimates.
const FEWEST_ESTIMATED_TOGETHER: usize = 4;

/// One expansion in this many is sampled, to learn what the table saves.
const SAMPLING_INTERVAL: u64 = 4;

impl<'a, 'b, P: Puzzle> Expander<'a, 'b, P> {
    pub fn new(iteration: &'a Iteration<'a, 'b, P>) -> Self {
        Self {
            iteration,
            meter: iteration.run.budget().meter(),
            pending: Pending {
                run: iteration.run,
                states: Vec::new(),
                steps: Vec::new(),
                enough: Vec::new(),
                estimates: Vec::new(),
            },
            stack: Stack::new(iteration.run.budget()),
            visited: 0,
        }
    }

    /// Takes a batch of nodes off the top level, and pushes their children within the bound.
    #[inline(always)]
    pub fn replace_top_nodes_by_children(&mut self) -> Result<(), StopReason> {
        let (iteration, top) = (self.iteration, self.stack.top());
        let counts_moves = iteration.run.puzzle().costs().is_none();
        if counts_moves && self.stack.depth() >= iteration.bound() {
            self.test_leaves();
            return self.stack.replace(top.len(), 0..0);
        }
        let table = iteration.table;
        let widest = table.map_or(WIDEST_BATCH, |_| WIDEST_BATCH_WITH_TABLE);
        let width =
            batch_width(iteration.settings.head_start + self.visited, widest).min(top.len());
        let batch = top.start..top.start + self.meter.expand_up_to(width)?;
        let height = match table {
            None => self.expand_as_tree(batch.clone(), top.end)?,
            Some(table) => self.expand_with_table(batch.clone(), top.end, table)?,
        };
        self.stack.replace(batch.len(), top.end..height)
    }

    /// Looks for goals in a top level that has used up the bound, so that its children would all
    /// be cut off.
    #[inline(never)]
    fn test_leaves(&self) {
        for index in self.stack.top() {
            let Node { state, cost, .. } = &self.stack.nodes[index];
            if !self.offer_if_goal(index) && !self.iteration.run.puzzle().is_dead_end(state) {
                self.iteration.cut_off(cost + 1);
            }
        }
    }

    /// Writes the batch's children from `height` up, and returns the new height.
    #[inline(always)]
    fn expand_as_tree(&mut self, batch: Range<usize>, height: usize) -> Result<usize, StopReason> {
        let (run, bound) = (self.iteration.run, self.iteration.bound());
        let (puzzle, choice) = (run.puzzle(), run.heuristic_choice());
        let result = loop {
            let (nodes, room) = self.stack.nodes.split_at_mut(height);
            let (first, nodes) = (batch.start, &nodes[batch.clone()]);
            let result = match (puzzle.costs(), puzzle.heuristic()) {
                // The commonest case gets a loop of its own, with nothing to decide in it. The
                // children all cost the same, so that is taken off the bound beforehand.
                (None, Some(own))
                    if choice == HeuristicChoice::Basic && nodes[0].last.is_some() =>
                {
                    let beyond = bound.saturating_sub(nodes[0].cost);
                    let appraise = inlined(
                        #[inline(always)]
                        |node: &NodeOf<P>, _: &P::Move, state: &P::State| {
                            (node.cost + 1, own.estimate(state).min(HIGHEST_ESTIMATE))
                        },
                    );
                    expand::<P, false>(puzzle, nodes, first, room, beyond, appraise)
                }
                // The last test spares compiling this for a puzzle that has no tables.
                _ if choice == HeuristicChoice::Tables
                    && nodes.len() >= FEWEST_ESTIMATED_TOGETHER
                    && can_exist(|| puzzle.abstraction()) =>
                {
                    self.pending.expand(nodes, first, room, bound + 1)
                }
                _ => {
                    let (heuristic, cost_of) = (run.heuristic(), run.costs());
                    let appraise = inlined(
                        #[inline(always)]
                        |node: &NodeOf<P>, played: &P::Move, state: &P::State| {
                            let cost = node.cost + cost_of(&node.state, played);
                            (cost, cost + heuristic.estimate(state))
                        },
                    );
                    expand::<P, true>(puzzle, nodes, first, room, bound + 1, appraise)
                }
            };
            if result.kept <= room.len() {
                break result;
            }
            self.stack.grow(height + result.kept)?;
        };
        self.visited += batch.len() as u64;
        self.meter.refund(result.skipped);
        self.meter.generate(result.generated);
        if result.least_excess < Cost::MAX - bound {
            self.iteration.cut_off(bound + 1 + result.least_excess);
        }
        if result.met_goal {
            for index in batch {
                self.offer_if_goal(index);
            }
        }
        match result.met_free_move {
            true => Err(FREE_MOVE),
            false => Ok(height + result.kept),
        }
    }

    /// The same with the table. It prunes no moves: a state that the table passes over must have
    /// had all its successors tried, whichever move led to it.
    #[inline(never)]
    fn expand_with_table(
        &mut self,
        batch: Range<usize>,
        mut height: usize,
        table: &Transpositions<'_, P::State>,
    ) -> Result<usize, StopReason> {
        let (run, bound) = (self.iteration.run, self.iteration.bound());
        let (puzzle, heuristic, cost_of) = (run.puzzle(), run.heuristic(), run.costs());
        let mut steps = Vec::new();
        for index in batch {
            let node = &self.stack.nodes[index];
            let (state, cost) = (&node.state, node.cost);
            self.visited += 1;
            if self.offer_if_goal(index) || puzzle.is_dead_end(state) {
                self.meter.refund(1);
                continue;
            }
            if let (Some(last), 0) = (&node.last, self.visited % SAMPLING_INTERVAL) {
                let sample: &dyn Fn(P::Move, P::State) = &|played, next| {
                    let cost = cost + cost_of(state, &played);
                    if cost + heuristic.estimate(&next) <= bound {
                        table.sample(&next, cost);
                    }
                };
                puzzle.successors_on_path(state, last, sample);
            }
            list_transitions(puzzle, state, &mut steps);
            self.meter.generate(steps.len() as u64);
            for step in steps.drain(..) {
                let child = Node::new(step.next, Some(step.played), cost + step.cost, index as u32);
                let total = child.cost + heuristic.estimate(&child.state);
                if total > bound {
                    // Only a cut that could lead somewhere new asks for another iteration.
                    if self.iteration.is_least_cut_off(total)
                        && !table.knows_cheaper(&child.state, child.cost)
                    {
                        self.iteration.cut_off(total);
                    }
                    continue;
                }
                match table.visit(&child.state, child.cost)? {
                    Verdict::Repeat => {}
                    // Keeps cycles, free ones above all, from running on once the table is full.
                    Verdict::Unrecorded
                        if self.stack.way_back(index).any(|it| *it == child.state) => {}
                    Verdict::Recorded | Verdict::Unrecorded => {
                        self.stack.put(height, child)?;
                        height += 1;
                    }
                }
            }
        }
        Ok(height)
    }

    fn offer_if_goal(&self, index: usize) -> bool {
        let node = &self.stack.nodes[index];
        let is_goal = self.iteration.run.puzzle().is_goal(&node.state);
        if is_goal {
            self.iteration
                .offer_solution(node.cost, self.stack.path_to(index));
        }
        is_goal
    }
}

/// What expanding some nodes came to.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// How many were goals or dead ends.
    skipped: usize,
    generated: u64,
    kept: usize,
    /// The least that a child's total lay above `beyond`, or something huge.
    least_excess: Cost,
    met_goal: bool,
    met_free_move: bool,
}

impl Tally {
    #[inline(always)]
    fn new() -> Self {
        Self {
            least_excess: Cost::MAX,
            ..Self::default()
        }
    }

    /// Whether `state` is a goal or a dead end, and so is not expanded.
    #[inline(always)]
    fn skips<P: Puzzle>(&mut self, puzzle: &P, state: &P::State) -> bool {
        let is_goal = puzzle.is_goal(state);
        let skips = is_goal || puzzle.is_dead_end(state);
        if skips {
            // Leaves the registers to the counts that change at every node.
            cold_path();
            self.met_goal |= is_goal;
            self.skipped += 1;
        }
        skips
    }

    /// Writes a child into `room` whether or not its `total` is below `beyond`, and keeps it by
    /// adding 0 or 1 to the height, since the processor could not predict a branch on that test.
    #[inline(always)]
    fn add<N>(&mut self, child: N, total: Cost, beyond: Cost, room: &mut [N]) {
        // Within the bound this wraps round to a huge number, which `min` passes over.
        let (excess, is_within) = total.overflowing_sub(beyond);
        self.least_excess = self.least_excess.min(excess);
        self.generated += 1;
        match room.get_mut(self.kept) {
            Some(slot) => *slot = child,
            None => cold_path(),
        }
        self.kept += usize::from(is_within);
    }
}

/// Writes the children of `nodes` whose totals are below `beyond` into `room`. If
/// there are more than fit, it only counts the rest. `appraise` gives a child's cost and total.
#[inline(never)]
fn expand<P: Puzzle, const HAS_STARTS: bool>(
    puzzle: &P,
    nodes: &[NodeOf<P>],
    first_index: usize,
    room: &mut [NodeOf<P>],
    beyond: Cost,
    appraise: impl Fn(&NodeOf<P>, &P::Move, &P::State) -> (Cost, Cost),
) -> Tally {
    let mut tally = Tally::new();
    for (node, parent) in nodes.iter().zip(first_index as u32..) {
        if tally.skips(puzzle, &node.state) {
            continue;
        }
        let visit = inlined(
            #[inline(always)]
            |played: P::Move, state: P::State| {
                let (cost, total) = appraise(node, &played, &state);
                tally.met_free_move |= cost == node.cost;
                let child = Node::new(state, Some(played), cost, parent);
                tally.add(child, total, beyond, room);
            },
        );
        match &node.last {
            _ if HAS_STARTS => node.successors(puzzle, visit),
            Some(last) => puzzle.successors_on_path(&node.state, last, visit),
            None => unreachable!("a start is alone on its level"),
        }
    }
    tally
}

/// Stable Rust takes an attribute on a closure only where it is an argument.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

/// Children that wait for their estimates, so that look-ups in tables wait for memory together.
struct Pending<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    states: Vec<P::State>,
    /// For each state, the move to it, its cost and its parent.
    steps: Vec<(P::Move, Cost, u32)>,
    /// For each state, the estimate that would put it beyond the bound, and the one that it has.
    enough: Vec<Cost>,
    estimates: Vec<Cost>,
}

/// Enough look-ups to overlap, and few enough states to stay in the nearest cache.
const ESTIMATED_TOGETHER: usize = 96;

impl<P: Puzzle> Pending<'_, P> {
    /// Does what [`expand`] does, with the estimates of many children asked for at once.
    #[inline(never)]
    pub fn expand(
        &mut self,
        nodes: &[NodeOf<P>],
        first_index: usize,
        room: &mut [NodeOf<P>],
        beyond: Cost,
    ) -> Tally {
        let (puzzle, cost_of) = (self.run.puzzle(), self.run.costs());
        let mut tally = Tally::new();
        for (node, parent) in nodes.iter().zip(first_index as u32..) {
            if tally.skips(puzzle, &node.state) {
                continue;
            }
            let visit = inlined(
                #[inline(always)]
                |played: P::Move, state: P::State| {
                    let cost = node.cost + cost_of(&node.state, &played);
                    tally.met_free_move |= cost == node.cost;
                    self.states.push(state);
                    self.steps.push((played, cost, parent));
                },
            );
            node.successors(puzzle, visit);
            if self.states.len() >= ESTIMATED_TOGETHER {
                tally = self.sift(room, beyond, tally);
            }
        }
        self.sift(room, beyond, tally)
    }

    fn sift(&mut self, room: &mut [NodeOf<P>], beyond: Cost, mut tally: Tally) -> Tally {
        self.estimates.resize(self.states.len(), 0);
        self.enough.clear();
        self.enough
            .extend(self.steps.iter().map(|step| beyond.saturating_sub(step.1)));
        if let Some(tables) = self.run.tables() {
            tables.estimate_enough(&self.states, &self.enough, &mut self.estimates);
        }
        let children = self.states.drain(..).zip(self.steps.drain(..));
        for ((state, (played, cost, parent)), &estimate) in children.zip(&self.estimates) {
            let total = cost + estimate.min(HIGHEST_ESTIMATE);
            let child = Node::new(state, Some(played), cost, parent);
            tally.add(child, total, beyond, room);
        }
        tally
    }
}
