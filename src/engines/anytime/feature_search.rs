//! Feature-space search, after Shoham and Schaeffer (2020).
//!
//! States are grouped by the best features reached on their paths, and the groups take turns, so a
//! hopeless line that looks good cannot take all the effort. From each state, every feature and
//! hint recommends the best step that lowers it. Any other step is a *detour*, and a group expands
//! the states with the fewest detours first.
//!
//! It proves nothing, since leaps need not cover every move.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Mutex;

use crate::engines::{Try, within};
use crate::puzzle::{Cost, Features, Heuristic, Leaps, Measures, Puzzle};
use crate::run::{Budget, Halt, Lease, Meter, Run, StopReason, lock};
use crate::store::{Id, State, StateSet, path_from_root};

/// Offers some path that costs less than any `ceiling`, and says whether it found one before it ran
/// out of states to try.
pub(super) fn search<P: Puzzle>(
    run: &Run<'_, P>,
    features: &impl Features<P::State>,
    ceiling: Option<Cost>,
    expansions: u64,
) -> Result<Try<bool>, Halt> {
    let search = FeatureSearch {
        run,
        features,
        ceiling,
        shared: Mutex::new(Shared {
            nodes: StateSet::of(run.puzzle(), run.budget()),
            groups: Groups::new(run.budget()),
            reopens: ceiling.is_some(),
            goal: None,
        }),
    };
    within(run.budget(), expansions, || search.offer_path())
}

struct FeatureSearch<'a, P: Puzzle, F> {
    run: &'a Run<'a, P>,
    features: &'a F,
    ceiling: Option<Cost>,
    shared: Mutex<Shared<'a, P::State>>,
}

struct Shared<'a, S> {
    nodes: StateSet<'a, S, Node>,
    groups: Groups<'a>,
    /// Whether a state that is reached more cheaply is expanded again.
    reopens: bool,
    goal: Option<Id>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    cost: Cost,
    parent: Option<Id>,
    detours: u32,
    is_expanded: bool,
}

struct Step<S> {
    state: S,
    /// The cost from the start.
    cost: Cost,
    measures: Measures,
    is_recommended: bool,
}

type Steps<P> = Vec<Step<<P as Puzzle>::State>>;

/// A state may have hundreds of leaps, and few detours are ever taken. So an expansion stores this
/// many, and the state is expanded again if they are all used.
const DETOURS_STORED: usize = 8;

/// Until this many expansions, there is too little to share among threads.
const WORK_WORTH_THREADS: u64 = 128;

impl<'a, P: Puzzle, F: Features<P::State>> FeatureSearch<'a, P, F> {
    fn offer_path(&self) -> Result<bool, Halt> {
        let budget = self.run.budget();
        for start in self.run.starts() {
            let measures = self.features.measure(start);
            lock(&self.shared).add(measures.group(), start.clone(), measures, Node::default())?;
        }
        let mut result = self.work(WORK_WORTH_THREADS);
        if result.is_ok() && !lock(&self.shared).is_over() {
            result = budget.in_parallel(budget.threads(), &|| self.work(u64::MAX));
        }
        let shared = lock(&self.shared);
        budget.record_stored(shared.nodes.len() as u64);
        let Some(goal) = shared.goal else {
            return Ok(result.map(|()| false)?);
        };
        self.run.offer(self.path_to(&shared.nodes, goal))?;
        Ok(true)
    }

    fn work(&self, expansions: u64) -> Result<(), StopReason> {
        let (mut meter, mut steps) = (self.run.budget().meter(), Vec::new());
        for _ in 0..expansions {
            meter.expand()?;
            let Some((mut group, task, state, cost)) = lock(&self.shared).next() else {
                meter.refund(1);
                break;
            };
            if self.is_lost(&state) {
                continue;
            }
            self.list_steps(&state, cost, &mut steps, &mut meter)?;
            if !task.is_resumed {
                self.recommend(task.measures, &mut steps);
                group = group.min(task.measures.group());
            }
            self.store(group, task, &mut steps)?;
        }
        Ok(())
    }

    fn is_lost(&self, state: &P::State) -> bool {
        self.run.puzzle().is_dead_end(state) || self.features.is_hopeless(state)
    }

    /// Lists the steps from `state`, the most promising first.
    fn list_steps(
        &self,
        state: &P::State,
        cost: Cost,
        steps: &mut Steps<P>,
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        let (heuristic, cost_of) = (self.run.heuristic(), self.run.costs());
        let (mut generated, mut result) = (0_u64, Ok(()));
        steps.clear();
        let visit: &mut dyn FnMut(P::State, Cost) = &mut |next, step| {
            generated += 1;
            if generated.is_multiple_of(256) {
                result = result.and_then(|()| self.run.budget().poll());
            }
            let cost = cost.saturating_add(step);
            let is_cheap = |ceiling| cost.saturating_add(heuristic.estimate(&next)) < ceiling;
            if result.is_ok() && self.ceiling.is_none_or(is_cheap) {
                steps.push(Step {
                    measures: self.features.measure(&next),
                    state: next,
                    cost,
                    is_recommended: false,
                });
            }
        };
        match self.features.leaps() {
            Some(leaps) => leaps.each_leap(state, visit),
            None => self
                .run
                .puzzle()
                .useful_successors(state, |played, next| visit(next, cost_of(state, &played))),
        }
        meter.generate(generated);
        steps.sort_by_key(|step| (step.measures, step.cost));
        result
    }

    /// For each feature and hint, marks the best step that lowers it without undoing the first.
    fn recommend(&self, now: Measures, steps: &mut Steps<P>) {
        for index in 0..Measures::LEN {
            let lowers = |step: &Step<_>| {
                step.measures.get(index) < now.get(index) && step.measures.get(0) <= now.get(0)
            };
            while let Some(best) = steps.iter().position(lowers) {
                if steps[best].is_recommended || !self.is_lost(&steps[best].state) {
                    steps[best].is_recommended = true;
                    break;
                }
                steps.remove(best);
            }
        }
    }

    fn store(&self, group: Group, task: Task, steps: &mut Steps<P>) -> Result<(), StopReason> {
        // The task for the detours that find no room.
        let mut rest = None;
        let detours = task.detours + u32::from(!task.is_resumed);
        let (mut shared, mut room) = (lock(&self.shared), DETOURS_STORED);
        for step in steps.drain(..) {
            let node = Node {
                cost: step.cost,
                parent: Some(task.state),
                detours: detours - u32::from(step.is_recommended),
                is_expanded: false,
            };
            if self.run.puzzle().is_goal(&step.state) {
                shared.goal = Some(shared.nodes.number(step.state, node)?);
                return Ok(());
            } else if step.is_recommended || room > 0 {
                let is_due = shared.add(group, step.state, step.measures, node)?;
                room -= usize::from(is_due && !step.is_recommended);
            } else {
                rest.get_or_insert(Task {
                    detours,
                    measures: step.measures,
                    state: task.state,
                    is_resumed: true,
                });
            }
        }
        rest.map_or(Ok(()), |rest| shared.groups.push(group, rest))
    }

    fn path_to(&self, nodes: &StateSet<'_, P::State, Node>, goal: Id) -> Vec<P::State> {
        let (mut path, leaps) = (Vec::new(), self.features.leaps());
        for id in path_from_root(goal, &|id| nodes.value(id).parent) {
            match (&leaps, path.last()) {
                (Some(leaps), Some(last)) => path.extend(leaps.route(last, &nodes.state(id))),
                _ => path.push(nodes.state(id).into_owned()),
            }
        }
        path
    }
}

impl<S: State> Shared<'_, S> {
    fn is_over(&self) -> bool {
        self.goal.is_some() || self.groups.len == 0
    }

    /// The next task, with its group, its state and the cost to that.
    fn next(&mut self) -> Option<(Group, Task, S, Cost)> {
        while !self.is_over() {
            let (group, task) = self.groups.pop()?;
            let node = self.nodes.value_mut(task.state);
            if task.is_resumed || !std::mem::replace(&mut node.is_expanded, true) {
                let cost = node.cost;
                return Some((group, task, self.nodes.state(task.state).into_owned(), cost));
            }
        }
        None
    }

    /// Records a way to a state, and says whether it made a task.
    fn add(
        &mut self,
        group: Group,
        state: S,
        measures: Measures,
        new: Node,
    ) -> Result<bool, StopReason> {
        let unused = self.nodes.len() as Id;
        let state = self.nodes.number(state, new)?;
        let node = self.nodes.value_mut(state);
        let mut is_due = state == unused || new.detours < node.detours && !node.is_expanded;
        if new.cost < node.cost {
            (node.cost, node.parent) = (new.cost, new.parent);
            is_due |= self.reopens && node.is_expanded;
        }
        if !is_due {
            return Ok(false);
        }
        (node.detours, node.is_expanded) = (new.detours, false);
        let task = Task {
            detours: new.detours,
            measures,
            state,
            is_resumed: false,
        };
        self.groups.push(group, task).map(|()| true)
    }
}

/// A state to expand. Within a group the least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    /// How many steps on the way here no feature recommended.
    detours: u32,
    measures: Measures,
    state: Id,
    /// Whether the state was expanded before, and left some successors for later.
    is_resumed: bool,
}

/// The features that the states of a group have reached, now or earlier on their paths.
type Group = [u16; 4];

/// The states that a feature search has yet to expand, in groups that take turns. It holds only
/// numbers, so it is compiled once for every type of state.
struct Groups<'b> {
    /// None is empty.
    tasks: BTreeMap<Group, BinaryHeap<Reverse<Task>>>,
    last_served: Group,
    turns: u64,
    len: usize,
    lease: Lease<'b>,
}

/// A task in a heap that has just doubled, and a group's share of the map.
const TASK_BYTES: usize = 2 * size_of::<Task>();
const GROUP_BYTES: usize = 64 + 2 * TASK_BYTES;

impl<'b> Groups<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            tasks: BTreeMap::new(),
            last_served: Group::default(),
            turns: 0,
            len: 0,
            lease: budget.lease(),
        }
    }

    pub fn push(&mut self, group: Group, task: Task) -> Result<(), StopReason> {
        let bytes = ((self.len + 1) * TASK_BYTES + (self.tasks.len() + 1) * GROUP_BYTES) as u64;
        if bytes > self.lease.bytes() {
            self.lease.resize(bytes + bytes / 8)?;
        }
        self.len += 1;
        self.tasks.entry(group).or_default().push(Reverse(task));
        Ok(())
    }

    /// The best group has every other turn, and all share the rest in rotation.
    pub fn pop(&mut self) -> Option<(Group, Task)> {
        let mut group = *self.tasks.keys().next()?;
        self.turns += 1;
        if self.turns.is_multiple_of(2) {
            let mut better = self.tasks.range(..self.last_served);
            group = *better.next_back().or(self.tasks.last_key_value())?.0;
            self.last_served = group;
        }
        let tasks = self.tasks.get_mut(&group)?;
        let Reverse(task) = tasks.pop()?;
        if tasks.is_empty() {
            self.tasks.remove(&group);
        }
        self.len -= 1;
        Some((group, task))
    }
}
