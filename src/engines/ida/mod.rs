//! IDA*: depth-first searches under a rising bound on cost plus estimate.
//!
//! [`deepen`] and [`depth_first`] are the whole algorithm. The other files make it fast: `expand`
//! works on many nodes at once, and `strategy` decides on threads, on a transposition table, and
//! on raising the bound by more than the least step where that would crawl.

mod expand;
mod iteration;
mod stack;
mod strategy;
mod transpositions;

use super::least_estimate;
use crate::puzzle::{Cost, Puzzle};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason, lock};
use expand::Expander;
use iteration::{BestSolution, Ending, Iteration};
pub(super) use strategy::Aim;
use strategy::Strategy;
use transpositions::Transpositions;

/// Raises the bound until a solution lies within it. Returns `None` if the strategy gives up.
pub(super) fn deepen<P: Puzzle>(
    run: &Run<'_, P>,
    aim: Aim,
) -> Result<Option<Finding<P::State>>, StopReason> {
    let budget = run.budget();
    let mut strategy = Strategy::new(budget, aim);
    let mut table = None::<Transpositions<'_, _>>;
    let best = BestSolution::default();
    // No solution costs less than this.
    let mut bound = least_estimate(run).max(budget.lower_bound());

    loop {
        budget.raise_lower_bound(bound);
        let Some(settings) = strategy.next_iteration() else {
            return Ok(None);
        };
        table.take_if(|table| !settings.wants_table || !table.suits(settings.threads));
        if settings.wants_table {
            let new = || Transpositions::new(run.puzzle().compact(), budget, settings.threads);
            table.get_or_insert_with(new).begin_iteration();
        }
        let ending = Iteration::new(run, settings, table.as_ref(), &best, bound).run(depth_first);
        budget.record_stored(table.as_ref().map_or(0, Transpositions::len));
        let ending = ending?;
        strategy.learn_from(ending, table.as_ref().and_then(Transpositions::saves_much));
        if let Ending::Searched { least_cut_off, .. } = ending {
            bound = bound.max(least_cut_off);
        }
        if let Some((_, path)) = lock(&best).take_if(|(cost, _)| *cost <= bound) {
            return Ok(Some(Finding::Optimal(path)));
        } else if bound == Cost::MAX {
            return Ok(Some(Finding::Exhausted));
        }
    }
}

/// One thread's share of an iteration: every path that stays within the bound.
fn depth_first<P: Puzzle>(iteration: &Iteration<'_, '_, P>) -> Result<(), StopReason> {
    let (mut expander, subtrees) = (Expander::new(iteration), &iteration.subtrees);
    subtrees.work(|subtree| {
        expander.stack.begin(subtree)?;
        while expander.stack.has_nodes() && !subtrees.is_closed() {
            // Goals among the nodes are reported, and so are children beyond the bound.
            expander.replace_top_nodes_by_children()?;
            if subtrees.has_idle_thread() {
                let give = |subtree| subtrees.add(subtree);
                expander.stack.give_away(expander.visited, give);
            }
        }
        Ok(())
    })
}

/// IDA* on every core: the least cost, in little memory.
///
/// Where each bound adds few states, it raises the bound in larger steps, and then improves its
/// solution until none is cheaper.
///
/// Where many paths lead to the same states, it keeps a transposition table within the memory
/// limit. It proves a finite puzzle unsolvable whenever the states fit that table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ida;

impl Engine for Ida {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("ida", "IDA*: the least cost, in little memory").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Ok(deepen(run, Aim::Speed)?.ok_or(StopReason::Incomplete)?)
    }
}

/// Iterative deepening: the fewest moves, in little memory.
///
/// It is [`Ida`] with no heuristic, and with every move counted as 1. Where moves have costs, it
/// does not claim that the fewest moves cost the least.
///
/// Its counts are the textbook's: one search for each depth, on one thread, that does not expand
/// the states at that depth. It skips the moves that the puzzle prunes, such as one that undoes
/// the last. Past 262,144 expansions it may use threads and a transposition table, as `Ida` does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Iddfs;

impl Engine for Iddfs {
    fn info(&self) -> EngineInfo {
        let summary = "Iterative deepening: the fewest moves, in little memory";
        EngineInfo::new("iddfs", summary).counting_moves()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Ok(deepen(run, Aim::TextbookCounts)?.ok_or(StopReason::Incomplete)?)
    }
}
