//! The `pathfinding` crate's algorithms as engines: the yardstick that the others are measured by.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use pathfinding::NodeRefs;
use pathfinding::prelude::{astar, bfs, bfs_bidirectional, bfs_reach, idastar};

use super::least_estimate;
use crate::puzzle::{Backward, Cost, Heuristic, Puzzle, move_cost};
use crate::run::{
    Budget, Census, Engine, EngineInfo, Finding, Halt, Lease, Meter, Need, Run, StopReason,
    heap_in_use,
};
use crate::store::LeasedVec;

/// `pathfinding`'s breadth-first search: the fewest moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingBfs;

impl Engine for PathfindingBfs {
    fn info(&self) -> EngineInfo {
        let summary = "The pathfinding crate's BFS: the fewest moves";
        EngineInfo::new("pathfinding-bfs", summary).exploring()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let harness = Harness::new(run, Task::FewestMoves);
        let path = bfs(
            NodeRefs::from_iter(run.starts()),
            |state| harness.expand(state, None).map(|(next, _)| next),
            |state| run.puzzle().is_goal(state),
        );
        harness.fewest_moves(path)
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        let Some((first, mut others)) = run.starts().split_first() else {
            return Ok(());
        };
        let harness = Harness::new(run, Task::Explore);
        // `bfs_reach` takes one start, so the others join as its first successors.
        let mut states = bfs_reach(first.clone(), |state| {
            let successors = harness.expand(state, None).map(|(next, _)| next);
            (std::mem::take(&mut others).iter().cloned()).chain(successors)
        });
        let mut layer_len = NodeRefs::from_iter(run.starts()).len();
        while layer_len > 0 && !harness.has_stopped() {
            let mut layer = states.by_ref().take(layer_len);
            let examples: Vec<_> = layer.by_ref().take(Census::<()>::EXAMPLES).collect();
            census.add_depth(layer_len as u64, examples);
            layer.take_while(|_| !harness.has_stopped()).for_each(drop);
            layer_len = states.remaining_nodes_low_bound();
        }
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
        let lack = || self.info().lacks(Need::Backward);
        let backward = run.puzzle().backward().ok_or_else(lack)?;
        let mut goals = LeasedVec::new(run.budget());
        for goal in backward.goals() {
            run.budget().poll()?;
            goals.push(goal)?;
        }
        let harness = Harness::new(run, Task::FewestMoves);
        let predecessors: &Back<'_, P::State> = &|state, steps| {
            backward.predecessors(state, |previous| steps.push_back((previous, 1)));
        };
        // Both directions must return one type of iterator, so they share a closure.
        let neighbours = |state: &P::State, back| harness.expand(state, back).map(|(next, _)| next);
        let path = bfs_bidirectional(
            NodeRefs::from_iter(run.starts()),
            NodeRefs::from_iter(&*goals),
            |state| neighbours(state, None),
            |state| neighbours(state, Some(predecessors)),
        );
        harness.fewest_moves(path)
    }
}

/// `pathfinding`'s IDA*: the least cost. It keeps no table, so it may never end where many paths
/// lead to the same states.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingIda;

impl Engine for PathfindingIda {
    fn info(&self) -> EngineInfo {
        let summary = "The pathfinding crate's IDA*: the least cost";
        EngineInfo::new("pathfinding-ida", summary).using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        least_cost(run, Task::Ida)
    }
}

/// `pathfinding`'s A*: the least cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathfindingAStar;

impl Engine for PathfindingAStar {
    fn info(&self) -> EngineInfo {
        let summary = "The pathfinding crate's A*: the least cost";
        EngineInfo::new("pathfinding-astar", summary).using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        least_cost(run, Task::AStar)
    }
}

/// Runs A* or IDA*. Each takes one start, so it runs once for every start.
fn least_cost<P: Puzzle>(run: &Run<'_, P>, task: Task) -> Result<Finding<P::State>, Halt> {
    let heuristic = run.heuristic();
    run.budget().raise_lower_bound(least_estimate(run));
    let mut best: Option<(Vec<P::State>, Cost)> = None;
    for start in run.starts() {
        let harness = Harness::new(run, task);
        let successors = |state: &P::State| harness.expand(state, None);
        let estimate = |state: &P::State| heuristic.estimate(state);
        let is_last = |state: &P::State| harness.has_stopped() || run.puzzle().is_goal(state);
        let found = match task {
            Task::Ida => idastar(start, successors, estimate, is_last),
            _ => astar(start, successors, estimate, is_last),
        };
        harness.finish()?;
        best = best.into_iter().chain(found).min_by_key(|&(_, cost)| cost);
    }
    Ok(best.map_or(Finding::Exhausted, |(path, _)| Finding::Optimal(path)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    FewestMoves,
    Explore,
    AStar,
    /// The only one that keeps no table.
    Ida,
}

/// Limits and counters for algorithms that have none.
///
/// The only hold on them is the successor function. After a stop it yields nothing, and whatever
/// the algorithm then returns is thrown away. Their tables double without warning and cannot be
/// interrupted while they do, so the harness stops early enough to leave memory and time for that.
struct Harness<'a, P: Puzzle> {
    puzzle: &'a P,
    task: Task,
    /// Reused for every expansion, so that none allocates. The algorithms use them up before they
    /// ask for more.
    steps: RefCell<Steps<P::State>>,
    watch: RefCell<Watch<'a>>,
    stop: Cell<Option<StopReason>>,
}

type Steps<S> = VecDeque<(S, Cost)>;
type Back<'a, S> = dyn Fn(&S, &mut Steps<S>) + 'a;

struct Watch<'b> {
    budget: &'b Budget,
    meter: Meter<'b>,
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

impl<'a, P: Puzzle> Harness<'a, P> {
    fn new(run: &Run<'a, P>, task: Task) -> Self {
        let budget = run.budget();
        Self {
            puzzle: run.puzzle(),
            task,
            steps: RefCell::default(),
            watch: RefCell::new(Watch {
                budget,
                meter: budget.meter(),
                guess: budget.lease(),
                expanded: 0,
                generated: 0,
                last_look: Instant::now(),
                longest_pause: Duration::ZERO,
            }),
            stop: Cell::new(None),
        }
    }

    fn has_stopped(&self) -> bool {
        self.stop.get().is_some()
    }

    /// The steps from `state`, or those `back` from it. A dead end has none, and after a stop nor
    /// has any state.
    #[inline(never)]
    fn expand(
        &self,
        state: &P::State,
        back: Option<&Back<'_, P::State>>,
    ) -> impl Iterator<Item = (P::State, Cost)> + use<'_, 'a, P> {
        let (mut steps, mut watch) = (self.steps.borrow_mut(), self.watch.borrow_mut());
        steps.clear();
        if !self.has_stopped() {
            let heeds_costs = matches!(self.task, Task::AStar | Task::Ida);
            let costs = self.puzzle.costs().filter(|_| heeds_costs);
            let add = |played, next| steps.push_back((next, move_cost(&costs, state, &played)));
            match (watch.expand(self.task, size_of::<P::State>()), back) {
                (Err(reason), _) => self.stop.set(Some(reason)),
                (Ok(()), Some(back)) => back(state, &mut steps),
                (Ok(()), None) if self.task != Task::Explore && self.puzzle.is_dead_end(state) => {
                    watch.expanded -= 1;
                    watch.meter.refund(1);
                }
                (Ok(()), None) => self.puzzle.successors(state, add),
            }
        }
        watch.generated += steps.len() as u64;
        watch.meter.generate(steps.len() as u64);
        std::iter::from_fn(move || steps.pop_front())
    }

    /// Says whether the algorithm's result can be trusted.
    fn finish(&self) -> Result<(), StopReason> {
        let watch = self.watch.borrow();
        if self.task != Task::Ida {
            // The algorithm does not tell how many more it stored.
            watch.budget.record_stored(watch.expanded);
        }
        self.stop.get().map_or(Ok(()), Err)
    }

    fn fewest_moves(&self, path: Option<Vec<P::State>>) -> Result<Finding<P::State>, Halt> {
        self.finish()?;
        Ok(match path {
            Some(path) if self.puzzle.costs().is_none() => Finding::Optimal(path),
            Some(path) => Finding::Path(path),
            None => Finding::Exhausted,
        })
    }
}

impl Watch<'_> {
    /// Counts an expansion, unless a limit forbids it.
    #[inline(always)]
    fn expand(&mut self, task: Task, state_bytes: usize) -> Result<(), StopReason> {
        if self.expanded % EXPANSIONS_A_LOOK == EXPANSIONS_A_LOOK - 1 && task != Task::Ida {
            self.leave_room_to_double(state_bytes)?;
        }
        self.meter.expand().map(|()| self.expanded += 1)
    }

    #[cold]
    fn leave_room_to_double(&mut self, state_bytes: usize) -> Result<(), StopReason> {
        if heap_in_use() == 0 {
            let entry_bytes = (state_bytes + ENTRY_OVERHEAD) as u64;
            self.guess.resize(self.generated * entry_bytes)?;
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
