//! Depth-first search.

use crate::puzzle::{Puzzle, list_transitions};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason, least_gain};
use crate::store::{Id, LeasedVec, StateSet, hash_of};

/// Depth-first search: some solution, however long, trying each state's moves in their order.
///
/// It remembers the states that it has seen, so it ends on any finite puzzle. Under a depth limit
/// it visits a state again when it comes to it by fewer moves, so it misses no solution within
/// the limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dfs;

impl Engine for Dfs {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("dfs", "Depth-first search: some solution, however long").going_by_depth()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let mut depths = StateSet::of(run.puzzle(), run.budget());
        let finding = search(run.reduced_if(least_gain::HASHED), &mut depths);
        run.budget().record_stored(depths.len() as u64);
        Ok(finding?)
    }
}

/// `depths` holds each state that was visited, with the fewest moves that it was visited by.
fn search<P: Puzzle>(
    run: &Run<'_, P>,
    depths: &mut StateSet<'_, P::State, u32>,
) -> Result<Finding<P::State>, StopReason> {
    let (puzzle, budget, limit) = (run.puzzle(), run.budget(), run.depth_limit());
    let (mut stack, mut path) = (LeasedVec::new(budget), LeasedVec::new(budget));
    for start in run.starts().iter().rev() {
        stack.push((0, start.clone()))?;
    }
    let (mut meter, mut steps) = (budget.meter(), Vec::new());
    while let Some((depth, state)) = stack.pop() {
        let unused = depths.len() as Id;
        let id = depths.number(state, depth)?;
        if id != unused && (limit.is_none() || depth >= *depths.value(id)) {
            continue;
        }
        *depths.value_mut(id) = depth;
        path.resize(depth as usize, id)?;
        path.push(id)?;
        let state = &*depths.state(id);
        if puzzle.is_goal(state) {
            let states = path.iter().map(|&id| depths.state(id).into_owned());
            return Ok(Finding::Path(states.collect()));
        }
        if puzzle.is_dead_end(state) || limit == Some(depth as usize) {
            continue;
        }
        meter.expand()?;
        list_transitions(puzzle, state, &mut steps);
        meter.generate(steps.len() as u64);
        while let Some(step) = steps.pop() {
            depths.prefetch_slot(hash_of(&step.next));
            stack.push((depth + 1, step.next))?;
        }
    }
    let is_cut_off =
        |id| limit == Some(*depths.value(id) as usize) && !puzzle.is_dead_end(&depths.state(id));
    match (0..depths.len() as Id).any(is_cut_off) {
        true => Err(StopReason::Depth),
        false => Ok(Finding::Exhausted),
    }
}
