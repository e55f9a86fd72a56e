//! The `pathfinding` crate's algorithms as engines: the yardstick that the others are measured by.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use pathfinding::NodeRefs;
use pathfinding::prelude::{astar, bfs, bfs_bidirectional, bfs_reach, idastar};

use crate::puzzle::{Backward, Cost, Heuristic, Puzzle};
use crate::run::{
    Budget, Census, Engine, EngineInfo, Finding, Halt, Lease, Meter, Need, Run, StopReason,
    heap_in_use,
};
use crate::store::StateSet;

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
                .list()
                .plain()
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

/// What an algorithm remembers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    EveryState,
    OnePath,
}

/// Limits and counters for algorithms that have none.
///
/// The only hold on them is the successor function. After a stop it yields nothing, and whatever
/// the algorithm then returns is thrown away. Their tables double without warning and cannot be
/// interrupted while they do, so the harness stops early enough to leave memory and time for that.
struct Harness<'b, T> {
    /// Reused for every expansion, so that none allocates.
    successors: RefCell<VecDeque<T>>,
    watch: RefCell<Watch<'b>>,
    stop: Cell<Option<StopReason>>,
}

struct Watch<'b> {
    budget: &'b Budget,
    meter: Meter<'b>,
    memory: Memory,
    /// Stands in for the algorithm's tables when no allocator counts them.
    guess: Lease<'b>,
    expanded: u64,
    generated: u64,
    last_look: Instant,
    longest_pause: Duration,
}

const EXPANSIONS_A_LOOK: u64 = 64;

/// What a table holds for each state besides the state: its hash, parent, index and queue entry.
const ENTRY_OVERHEAD: usize = 48;

/// A pause this short may run past the time limit unnoticed.
const HARMLESS_PAUSE: Duration = Duration::from_millis(250);

impl<'b, T> Harness<'b, T> {
    pub fn new(budget: &'b Budget, memory: Memory) -> Self {
        Self {
            successors: RefCell::new(VecDeque::new()),
            watch: RefCell::new(Watch {
                budget,
                meter: budget.meter(),
                memory,
                guess: budget.lease(),
                expanded: 0,
                generated: 0,
                last_look: Instant::now(),
                longest_pause: Duration::ZERO,
            }),
            stop: Cell::new(None),
        }
    }

    #[inline(always)]
    pub fn has_stopped(&self) -> bool {
        self.stop.get().is_some()
    }

    /// The successors that `generate` adds, unless a limit is reached. It returns whether it
    /// expanded the state at all.
    #[inline(always)]
    pub fn expand(&self, generate: impl FnOnce(&mut VecDeque<T>) -> bool) -> Successors<'_, T> {
        let (mut successors, mut watch) = (self.successors.borrow_mut(), self.watch.borrow_mut());
        successors.clear();
        if !self.has_stopped() {
            match watch.allow_expansion(size_of::<T>()) {
                Err(reason) => self.stop.set(Some(reason)),
                Ok(()) if generate(&mut successors) => watch.count(successors.len() as u64),
                Ok(()) => watch.meter.refund(1),
            }
        }
        Successors(successors)
    }

    /// Says whether the algorithm's result can be trusted.
    pub fn finish(self) -> Result<(), StopReason> {
        let watch = self.watch.into_inner();
        if watch.memory == Memory::EveryState {
            // The algorithm does not tell how many more it stored.
            watch.budget.record_stored(watch.expanded);
        }
        self.stop.get().map_or(Ok(()), Err)
    }
}

impl Watch<'_> {
    #[inline(always)]
    fn allow_expansion(&mut self, state_bytes: usize) -> Result<(), StopReason> {
        if self.expanded % EXPANSIONS_A_LOOK == EXPANSIONS_A_LOOK - 1
            && self.memory == Memory::EveryState
        {
            self.leave_room_to_double(state_bytes)?;
        }
        self.meter.expand()
    }

    #[inline(always)]
    fn count(&mut self, successors: u64) {
        self.expanded += 1;
        self.generated += successors;
        self.meter.generate(successors);
    }

    #[cold]
    fn leave_room_to_double(&mut self, state_bytes: usize) -> Result<(), StopReason> {
        if heap_in_use() == 0 {
            self.guess
                .resize(self.generated * (state_bytes + ENTRY_OVERHEAD) as u64)?;
        }
        // While the entries double, the old index lives on beside the new one.
        if !self.budget.has_room_for(self.budget.held_bytes() / 5 * 6) {
            return Err(StopReason::Memory);
        }
        let Some(time_left) = self.budget.time_left() else {
            return Ok(());
        };
        let now = Instant::now();
        self.longest_pause = self.longest_pause.max(now - self.last_look);
        self.last_look = now;
        if 2 * self.longest_pause > time_left.saturating_add(HARMLESS_PAUSE) {
            return Err(StopReason::Time);
        }
        Ok(())
    }
}

/// One expansion's successors. The algorithms use them up before they ask for more.
struct Successors<'h, T>(std::cell::RefMut<'h, VecDeque<T>>);

impl<T> Iterator for Successors<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.0.pop_front()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}
