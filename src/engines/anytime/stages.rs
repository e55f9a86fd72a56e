//! Solving in stages, as Thistlethwaite and Kociemba solve the cube.
//!
//! Each stage is a breadth-first search over its keys, which meets a table of the keys near the
//! stage's goal. It begins from several ways through the earlier stages at once, each entering at
//! its own length, and hands on the shortest ways that it finds. How many is the *width*, which
//! grows from pass to pass: a longer way through one stage often leaves less for the next.

use std::ops::Range;

use crate::engines::{Try, within};
use crate::puzzle::{Cost, Puzzle, Stages};
use crate::run::{Budget, Halt, Meter, Run, StopReason};
use crate::store::{Id, LeasedVec, NO_PARENT, State, StateSet, Tree, hash_of, path_from_root};

/// The expansions of the first round.
const FIRST_EFFORT: u64 = 1 << 17;

/// A wider pass would take hundreds of megabytes, and seldom save a move.
const WIDEST: usize = 1 << 18;

/// A table is not deepened if that takes more steps than this.
const MOST_TABLE_STEPS: usize = 1 << 24;

/// How many of the ways through the last stage the puzzle is asked to finish.
const MOST_FINISHED: usize = 16;

/// Looks for solutions by the puzzle's stages, in rounds of growing effort.
pub(super) struct Staged<'b, S> {
    /// One for each stage that has been reached, if the stages have a goal.
    tables: Vec<Table<'b, S>>,
    effort: u64,
    width: usize,
    /// The cost of the cheapest solution that it found.
    best: Cost,
    is_done: bool,
}

impl<'b, S: State> Staged<'b, S> {
    pub fn new() -> Self {
        Self {
            tables: Vec::new(),
            effort: FIRST_EFFORT,
            width: 1,
            best: Cost::MAX,
            is_done: false,
        }
    }

    /// Runs one round, and says whether another would be of use.
    pub fn round<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
    ) -> Result<bool, Halt> {
        if self.is_done {
            return Ok(false);
        }
        let (budget, effort, mut best) = (run.budget(), self.effort, self.best);
        // Offers a path, if it ends at a goal or the puzzle can take it on to one.
        let finish: &mut Finish<S> = &mut |mut path| {
            if let Some(end) = path.last().filter(|end| !run.puzzle().is_goal(end)) {
                budget.poll()?;
                match stages.finish(end) {
                    Some(rest) => path.extend(rest),
                    None => return Ok(()),
                }
            }
            best = best.min(run.offer(stages.route(path))?);
            Ok(())
        };
        let finish_starts = |finish: &mut Finish<S>| {
            let mut starts = run.starts().iter().take(MOST_FINISHED);
            starts.try_for_each(|start| finish(vec![start.clone()]))
        };

        // While the puzzle prepares, a first solution is taken as soon as it knows one.
        let prepared = within(budget, effort, || {
            let mut meter = budget.meter();
            for calls in 1_u64.. {
                if calls.is_power_of_two() && run.best_cost().is_none() {
                    finish_starts(finish)?;
                }
                meter.expand()?;
                if !stages.prepare() {
                    break;
                }
            }
            Ok(())
        })?;
        finish_starts(finish)?;
        let searched = within(budget, effort, || {
            while self.width <= WIDEST && self.pass(run, stages, finish)? {
                self.width *= 4;
            }
            Ok(())
        })?;
        match searched {
            // The few ways that it handed on may all have been bad ones.
            Try::Unfinished => self.width = WIDEST.min(2 * self.width),
            _ => {
                self.tables.clear();
                self.is_done = prepared != Try::Unfinished;
            }
        }
        self.best = best;
        // Where other methods do far better, their share of the work grows.
        let is_behind = run.best_cost().is_some_and(|it| it < best / 4 * 3);
        self.effort = effort.saturating_mul(if is_behind { 2 } else { 4 });
        Ok(!self.is_done)
    }

    /// Goes through all the stages once, and says whether a wider pass could do better.
    fn pass<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
        finish: &mut Finish<S>,
    ) -> Result<bool, Halt> {
        let budget = run.budget();
        // The states of all the stages, where a cost is a number of steps. A way is its last node.
        let mut nodes = Tree::new(None, budget);
        let mut ways = Vec::new();
        for start in run.starts() {
            ways.push(add(&mut nodes, start.clone(), None)?);
        }
        let mut has_left_out = false;
        for stage in 0..stages.count() {
            if let Some(goal) = stages.goal().filter(|_| stage == self.tables.len()) {
                let key = stages.key(stage, &goal);
                self.tables.push(Table::new(goal, key, budget)?);
            }
            let mut search = StageSearch {
                stepper: Stepper {
                    stages,
                    stage,
                    meter: budget.meter(),
                },
                nodes: &mut nodes,
                table: self.tables.get_mut(stage),
                is_goal: &|state| run.puzzle().is_goal(state),
                width: self.width,
                ways: Vec::new(),
                ends: StateSet::new(budget),
                to_goal: None,
            };
            search.go_on_from(&ways, budget)?;
            has_left_out |= search.to_goal.is_none() && search.ways.len() >= self.width;
            ways = search.ways;
            ways.sort_unstable_by_key(|&way| (nodes.cost(way), way));
            ways.truncate(self.width);
            let is_last = stage + 1 == stages.count();
            for &way in ways.iter().take(if is_last { MOST_FINISHED } else { 1 }) {
                let ids = path_from_root(way, &|id| nodes.parent(id)).into_iter();
                let states = ids.map(|id| nodes.states().state(id).into_owned());
                finish(states.collect())?;
            }
        }
        Ok(has_left_out)
    }
}

type Finish<'a, S> = dyn FnMut(Vec<S>) -> Result<(), Halt> + 'a;

/// Adds a start, or a state that is one step from its parent.
fn add<S: State>(nodes: &mut Tree<S>, state: S, parent: Option<Id>) -> Result<Id, StopReason> {
    let id = Id::try_from(nodes.states().len()).map_err(|_| StopReason::Memory)?;
    let length = parent.map_or(0, |parent| nodes.cost(parent) + 1);
    nodes.append(state, length, parent.unwrap_or(NO_PARENT))?;
    Ok(id)
}

/// The search for the shortest ways through one stage.
struct StageSearch<'a, 'b, S> {
    stepper: Stepper<'a, 'b, S>,
    nodes: &'a mut Tree<'b, S>,
    table: Option<&'a mut Table<'b, S>>,
    is_goal: &'a dyn Fn(&S) -> bool,
    width: usize,
    /// Those found so far, and the hashes of the states where they end.
    ways: Vec<Id>,
    ends: StateSet<'b, u64>,
    /// The length of the shortest that ends at a goal of the puzzle.
    to_goal: Option<Cost>,
}

impl<S: State> StageSearch<'_, '_, S> {
    /// Finds ways that go on from `earlier`, which are sorted by length.
    fn go_on_from(&mut self, earlier: &[Id], budget: &Budget) -> Result<(), StopReason> {
        self.try_ends(earlier)?;
        let mut seen = StateSet::new(budget);
        let mut layer = Vec::new();
        let mut steps = Vec::new();
        let mut waiting = earlier.iter().copied().peekable();
        let mut length = earlier.first().map_or(0, |&way| self.nodes.cost(way));
        while !self.is_enough(length) {
            while let Some(way) = waiting.next_if(|&way| self.nodes.cost(way) == length) {
                if seen.insert(self.stepper.key(&self.nodes.states().state(way)), ())? {
                    layer.push(way);
                }
            }
            if layer.is_empty() && waiting.peek().is_none() {
                break;
            }
            // The steps are tried before they are stored, since the last layer is most of a search.
            let mut count = 0;
            for &parent in &layer {
                let keys = self.table.as_ref().map(|table| &table.keys);
                self.stepper
                    .list(&self.nodes.states().state(parent), keys, &mut steps)?;
                count += steps.len();
                for (state, key) in steps.drain(..) {
                    let table = self.table.as_ref();
                    if table.is_none_or(|table| table.distance(key).is_some()) {
                        self.try_way(state, Some(parent))?;
                    }
                }
                if self.is_enough(length) {
                    return Ok(());
                }
            }
            if let Some(table) = &mut self.table
                && table.is_worth_deepening(count, layer.len())
            {
                table.deepen(&mut self.stepper)?;
                self.try_ends(earlier)?;
                continue;
            }
            for parent in std::mem::take(&mut layer) {
                self.stepper
                    .list(&self.nodes.states().state(parent), Some(&seen), &mut steps)?;
                for (state, key) in steps.drain(..) {
                    if seen.insert(key, ())? {
                        layer.push(add(self.nodes, state, Some(parent))?);
                    }
                }
            }
            budget.record_stored(self.nodes.states().len() as u64);
            length += 1;
        }
        Ok(())
    }

    /// Whether there is no need to go on from the states at `length`.
    fn is_enough(&self, length: Cost) -> bool {
        let reach = self.table.as_ref().map_or(1, |table| table.layers.len());
        match self.to_goal {
            Some(least) => least <= length + reach as Cost,
            None => self.ways.len() >= self.width,
        }
    }

    /// Looks for ways that need no search, from where each of `earlier` ends.
    fn try_ends(&mut self, earlier: &[Id]) -> Result<(), StopReason> {
        earlier.iter().try_for_each(|&way| {
            let state = self.nodes.states().state(way).into_owned();
            self.try_way(state, self.nodes.parent(way))
        })
    }

    /// Records a way, if the stage is done at `state` or the table leads there from it.
    fn try_way(&mut self, state: S, mut parent: Option<Id>) -> Result<(), StopReason> {
        let rest = match &self.table {
            Some(table) => table.descend(state, &mut self.stepper)?,
            None => vec![state],
        };
        let Stepper { stages, stage, .. } = self.stepper;
        let Some(last) = rest.last().filter(|last| stages.is_done(stage, last)) else {
            return Ok(());
        };
        let length = parent.map_or(0, |it| self.nodes.cost(it) + 1) + rest.len() as Cost - 1;
        let is_shortest = (self.is_goal)(last) && self.to_goal.is_none_or(|least| length < least);
        if is_shortest {
            self.to_goal = Some(length);
        }
        if self.ends.insert(hash_of(last), ())? || is_shortest {
            for state in rest {
                parent = Some(add(self.nodes, state, parent)?);
            }
            self.ways.extend(parent);
        }
        Ok(())
    }
}

/// Takes the steps of one stage, and counts them.
struct Stepper<'a, 'b, S> {
    stages: &'a dyn Stages<S>,
    stage: usize,
    meter: Meter<'b>,
}

impl<S: State> Stepper<'_, '_, S> {
    fn key(&self, state: &S) -> u64 {
        self.stages.key(self.stage, state)
    }

    /// Lists the steps from `state` with their keys, which are about to be looked up in `keys`.
    fn list(
        &mut self,
        state: &S,
        keys: Option<&StateSet<'_, u64>>,
        steps: &mut Vec<(S, u64)>,
    ) -> Result<(), StopReason> {
        self.meter.expand()?;
        steps.clear();
        self.stages.steps(self.stage, state, &mut |next| {
            let key = self.key(&next);
            keys.inspect(|keys| keys.prefetch_slot(hash_of(&key)));
            steps.push((next, key));
        });
        self.meter.generate(steps.len() as u64);
        Ok(())
    }
}

/// The keys near the goal of one stage, in order of distance.
struct Table<'b, S> {
    keys: StateSet<'b, u64>,
    /// The numbers of the keys at each distance.
    layers: Vec<Range<usize>>,
    /// A state for each key, but for the last layer, which is most of them.
    states: LeasedVec<'b, S>,
}

impl<'b, S: State> Table<'b, S> {
    fn new(goal: S, key: u64, budget: &'b Budget) -> Result<Self, StopReason> {
        let mut table = Self {
            keys: StateSet::new(budget),
            layers: Vec::from_iter(Some(0..1)),
            states: LeasedVec::new(budget),
        };
        table.keys.insert(key, ())?;
        table.states.push(goal)?;
        Ok(table)
    }

    #[inline]
    fn distance(&self, key: u64) -> Option<usize> {
        let number = self.keys.find(hash_of(&key), &key)? as usize;
        Some(self.layers.partition_point(|layer| layer.end <= number))
    }

    /// The states of a shortest way from `state` to the goal's key, or none if it is too far.
    fn descend(&self, state: S, stepper: &mut Stepper<S>) -> Result<Vec<S>, StopReason> {
        let Some(distance) = self.distance(stepper.key(&state)) else {
            return Ok(Vec::new());
        };
        let (mut path, mut steps) = (vec![state], Vec::new());
        for left in (0..distance).rev() {
            stepper.list(&path[path.len() - 1], Some(&self.keys), &mut steps)?;
            match steps.drain(..).find(|it| self.distance(it.1) == Some(left)) {
                Some((nearer, _)) => path.push(nearer),
                None => return Ok(Vec::new()),
            }
        }
        Ok(path)
    }

    /// Whether a layer more costs less here than in a search that has just taken `steps` from
    /// so many `states`.
    fn is_worth_deepening(&self, steps: usize, states: usize) -> bool {
        let last = self.layers.last().map_or(0, Range::len);
        last > 0 && 2 * last <= steps && last * (steps / states) <= MOST_TABLE_STEPS
    }

    /// Adds a layer. If it is stopped, the table stays right and another call goes on.
    fn deepen(&mut self, stepper: &mut Stepper<S>) -> Result<(), StopReason> {
        let mut steps = Vec::new();
        let last = self.layers[self.layers.len() - 1].clone();
        // The same steps in the same order give the states of the last layer again.
        let before = self.layers.iter().nth_back(1).cloned();
        for number in before.unwrap_or_default() {
            let Some(state) = self.states.get(number) else {
                break;
            };
            stepper.list(state, Some(&self.keys), &mut steps)?;
            for (state, key) in steps.drain(..) {
                if self.keys.number_of(&key) == Some(self.states.len() as Id) {
                    self.states.push(state)?;
                }
            }
        }
        for state in self.states.iter().take(last.end).skip(last.start) {
            stepper.list(state, Some(&self.keys), &mut steps)?;
            for &(_, key) in &steps {
                self.keys.insert(key, ())?;
            }
        }
        self.layers.push(last.end..self.keys.len());
        Ok(())
    }
}
