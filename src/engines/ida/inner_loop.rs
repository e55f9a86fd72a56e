//! Where IDA* spends its time when it remembers no states.
//!
//! Each child is written to the stack whether or not it is within the bound, and kept by adding 0
//! or 1 to the stack's height, since the processor could not predict a branch on that test.

use super::stack::Node;
use crate::puzzle::{Cost, Puzzle};
use crate::run::{HIGHEST_ESTIMATE, Run};

/// What expanding some nodes came to.
pub(super) struct Tally {
    pub expanded: usize,
    pub generated: u64,
    pub kept: usize,
    /// The least that a child's total lay above `beyond`, or something huge.
    pub least_excess: Cost,
    pub met_goal: bool,
    pub met_free_move: bool,
}

/// Writes the children of `nodes` whose totals are below `beyond` into `room`. If
/// there are more than fit, it only counts the rest. `appraise` gives a child's cost and total.
#[inline(never)]
pub(super) fn expand<P: Puzzle, const HAS_STARTS: bool>(
    puzzle: &P,
    nodes: &[Node<P>],
    first_index: usize,
    room: &mut [Node<P>],
    beyond: Cost,
    appraise: impl Fn(&Node<P>, &P::Move, &P::State) -> (Cost, Cost),
) -> Tally {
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
            _ if HAS_STARTS => node.successors(puzzle, visit),
            Some(last) => puzzle.successors_on_path(&node.state, last, visit),
            None => unreachable!("a start is alone on its level"),
        }
    }
    Tally {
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
pub(super) fn inlined<F>(closure: F) -> F {
    closure
}

/// Children that wait for their estimates, so that look-ups in tables wait for memory together.
pub(super) struct Pending<P: Puzzle> {
    states: Vec<P::State>,
    /// For each state, the move to it, its cost and its parent.
    steps: Vec<(P::Move, Cost, u32)>,
    /// For each state, the estimate that would put it beyond the bound, and the one that it has.
    enough: Vec<Cost>,
    estimates: Vec<Cost>,
}

/// Enough look-ups to overlap, and few enough states to stay in the nearest cache.
const ESTIMATED_TOGETHER: usize = 96;

impl<P: Puzzle> Pending<P> {
    pub fn new() -> Self {
        Self {
            states: Vec::new(),
            steps: Vec::new(),
            enough: Vec::new(),
            estimates: Vec::new(),
        }
    }

    /// Does what [`expand`] does, with the estimates of many children asked for at once.
    #[inline(never)]
    pub fn expand(
        &mut self,
        run: &Run<'_, P>,
        nodes: &[Node<P>],
        first_index: usize,
        room: &mut [Node<P>],
        beyond: Cost,
    ) -> Tally {
        let (puzzle, cost_of) = (run.puzzle(), run.costs());
        let mut tally = Tally {
            expanded: 0,
            generated: 0,
            kept: 0,
            least_excess: Cost::MAX,
            met_goal: false,
            met_free_move: false,
        };
        for (node, parent) in nodes.iter().zip(first_index as u32..) {
            let is_goal = puzzle.is_goal(&node.state);
            if is_goal || puzzle.is_dead_end(&node.state) {
                tally.met_goal |= is_goal;
                continue;
            }
            tally.expanded += 1;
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
                self.sift(run, room, beyond, &mut tally);
            }
        }
        self.sift(run, room, beyond, &mut tally);
        tally
    }

    fn sift(&mut self, run: &Run<'_, P>, room: &mut [Node<P>], beyond: Cost, tally: &mut Tally) {
        self.estimates.resize(self.states.len(), 0);
        self.enough.clear();
        self.enough
            .extend(self.steps.iter().map(|step| beyond.saturating_sub(step.1)));
        if let Some(tables) = run.tables() {
            tables.estimate_enough(&self.states, &self.enough, &mut self.estimates);
        }
        tally.generated += self.states.len() as u64;
        let (mut kept, mut least_excess) = (tally.kept, tally.least_excess);
        let children = self.states.drain(..).zip(self.steps.drain(..));
        for ((state, (played, cost, parent)), estimate) in children.zip(&self.estimates) {
            let (excess, is_within) =
                (cost + HIGHEST_ESTIMATE.min(*estimate)).overflowing_sub(beyond);
            least_excess = least_excess.min(excess);
            if let Some(slot) = room.get_mut(kept) {
                (slot.state, slot.last, slot.parent) = (state, Some(played), parent);
                slot.cost = cost;
            }
            kept += usize::from(is_within);
        }
        (tally.kept, tally.least_excess) = (kept, least_excess);
    }
}
