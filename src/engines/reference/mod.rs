//! The `pathfinding` crate's algorithms as engines: the yardstick that the others are measured by.

mod harness;

use std::collections::VecDeque;

use pathfinding::NodeRefs;
use pathfinding::prelude::{astar, bfs, bfs_bidirectional, bfs_reach, idastar};

use crate::puzzle::{Backward, Cost, Heuristic, Puzzle};
use crate::run::{Census, Engine, EngineInfo, Finding, Halt, Need, Run, StopReason};
use crate::store::StateSet;
use harness::{Harness, Memory};

/// `pathfinding`'s breadth-first search: the fewest moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingBfs;

impl Engine for PathfindingBfs {
    fn info(&self) -> EngineInfo {
        EngineInfo::new(
            "pathfinding-bfs",
            "The pathfinding crate's BFS: the fewest moves",
        )
        .exploring()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let puzzle = run.puzzle();
        let harness = Harness::new(run.budget(), Memory::EveryState);
        let path = bfs(
            run.starts().iter().collect::<NodeRefs<'_, _>>(),
            |state| harness.expand(|next| live_successors(puzzle, state, next)),
            |state| puzzle.is_goal(state),
        );
        harness.finish()?;
        Ok(fewest_moves(puzzle, path))
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        let mut roots = StateSet::new(run.budget());
        for start in run.starts() {
            roots.insert(start.clone(), ())?;
        }
        let Some(first) = run.starts().first() else {
            return Ok(());
        };
        // `bfs_reach` takes one start, so the others join as its first successors.
        let mut other_starts = run.starts();
        let harness = Harness::new(run.budget(), Memory::EveryState);
        let mut states = bfs_reach(first.clone(), |state| {
            harness.expand(|next| {
                next.extend(std::mem::take(&mut other_starts).iter().skip(1).cloned());
                run.puzzle()
                    .successors(state, |_, state| next.push_back(state));
                true
            })
        });
        let mut layer_len = roots.len();
        while layer_len > 0 {
            let mut layer = states.by_ref().take(layer_len);
            let examples: Vec<_> = layer.by_ref().take(Census::<()>::EXAMPLES).collect();
            census.add_depth(layer_len as u64, examples);
            layer.take_while(|_| !harness.has_stopped()).for_each(drop);
            if harness.has_stopped() {
                break;
            }
            layer_len = states.remaining_nodes_low_bound();
        }
        drop(states);
        Ok(harness.finish()?)
    }
}

/// `pathfinding`'s bidirectional breadth-first search: the fewest moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingBidirectional;

impl Engine for PathfindingBidirectional {
    fn info(&self) -> EngineInfo {
        let summary = "The pathfinding crate's bidirectional BFS: the fewest moves";
        EngineInfo::new("pathfinding-bidirectional", summary).needing(Need::Backward)
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let (puzzle, budget) = (run.puzzle(), run.budget());
        let backward = puzzle
            .backward()
            .ok_or_else(|| self.info().lacks(Need::Backward))?;
        let mut goals = StateSet::new(budget);
        for goal in backward.goals() {
            budget.poll()?;
            goals.insert(goal, ())?;
        }
        let harness = Harness::new(budget, Memory::EveryState);
        // Both directions must return one type of iterator, so they share a closure.
        let neighbours = |state: &P::State, forwards: bool| {
            harness.expand(|next| {
                if forwards {
                    return live_successors(puzzle, state, next);
                }
                backward.predecessors(state, |previous| next.push_back(previous));
                true
            })
        };
        let path = bfs_bidirectional(
            run.starts().iter().collect::<NodeRefs<'_, _>>(),
            goals
                .entries()
                .iter()
                .map(|(goal, ())| goal)
                .collect::<NodeRefs<'_, _>>(),
            |state| neighbours(state, true),
            |state| neighbours(state, false),
        );
        harness.finish()?;
        Ok(fewest_moves(puzzle, path))
    }
}

/// `pathfinding`'s IDA*: the least cost. It keeps no table, so it may never end where many paths
/// lead to the same states.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingIda;

impl Engine for PathfindingIda {
    fn info(&self) -> EngineInfo {
        EngineInfo::new(
            "pathfinding-ida",
            "The pathfinding crate's IDA*: the least cost",
        )
        .using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Ok(least_cost(run, Memory::OnePath)?)
    }
}

/// `pathfinding`'s A*: the least cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingAStar;

impl Engine for PathfindingAStar {
    fn info(&self) -> EngineInfo {
        EngineInfo::new(
            "pathfinding-astar",
            "The pathfinding crate's A*: the least cost",
        )
        .using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Ok(least_cost(run, Memory::EveryState)?)
    }
}

/// Runs A* or IDA*. Each takes one start, so it runs once for every start.
fn least_cost<P: Puzzle>(
    run: &Run<'_, P>,
    memory: Memory,
) -> Result<Finding<P::State>, StopReason> {
    let (puzzle, heuristic, cost_of) = (run.puzzle(), run.heuristic(), run.costs());
    let estimate = |state: &P::State| heuristic.estimate(state);
    run.budget()
        .raise_lower_bound(run.starts().iter().map(estimate).min().unwrap_or(0));
    let mut best: Option<(Vec<P::State>, Cost)> = None;
    for start in run.starts() {
        let harness = Harness::new(run.budget(), memory);
        let successors = |state: &P::State| {
            harness.expand(|next| {
                let is_live = !puzzle.is_dead_end(state);
                if is_live {
                    puzzle.successors(state, |played, to| {
                        next.push_back((to, cost_of(state, &played)))
                    });
                }
                is_live
            })
        };
        let is_last = |state: &P::State| harness.has_stopped() || puzzle.is_goal(state);
        let found = match memory {
            Memory::EveryState => astar(start, successors, estimate, is_last),
            Memory::OnePath => idastar(start, successors, estimate, is_last),
        };
        harness.finish()?;
        best = best.into_iter().chain(found).min_by_key(|&(_, cost)| cost);
    }
    Ok(best.map_or(Finding::Exhausted, |(path, _)| Finding::Optimal(path)))
}

/// Adds the successors of `state` to `next` unless it is a dead end, and says whether it did.
#[inline(always)]
fn live_successors<P: Puzzle>(puzzle: &P, state: &P::State, next: &mut VecDeque<P::State>) -> bool {
    let is_live = !puzzle.is_dead_end(state);
    if is_live {
        puzzle.successors(state, |_, successor| next.push_back(successor));
    }
    is_live
}

fn fewest_moves<P: Puzzle>(puzzle: &P, path: Option<Vec<P::State>>) -> Finding<P::State> {
    match path {
        Some(path) if puzzle.costs().is_none() => Finding::Optimal(path),
        Some(path) => Finding::Path(path),
        None => Finding::Exhausted,
    }
}
