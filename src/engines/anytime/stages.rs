//! Solving in stages, as Thistlethwaite and Kociemba solve the cube.
//!
//! Each stage is a breadth-first search over its keys, which meets a table of the keys near the
//! stage's goal. It begins from several ways through the earlier stages at once, each entering at
//! its own length, and hands on the shortest ways that it finds. How many is the *width*, which
//! grows from pass to pass: a longer way through one stage often leaves less for the next.

use std::ops::Range;

use crate::engines::{Try, within};
use crate::puzzle::{Cost, Puzzle, Stages, if_offered};
use crate::run::{Budget, Halt, Meter, Run, StopReason};
use crate::store::{Id, LeasedVec, State, StateSet, hash_of};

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

    /// Runs one round, if the puzzle has stages, and says whether another would be of use.
    pub fn round<P: Puzzle<State = S>>(&mut self, run: &Run<'b, P>) -> Result<bool, Halt> {
        let stages = run.puzzle().stages().filter(|_| !self.is_done);
        if_offered(stages, |stages| self.round_of(run, &stages)).unwrap_or(Ok(false))
    }

    fn round_of<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
    ) -> Result<bool, Halt> {
        let (budget, effort) = (run.budget(), self.effort);
        let prepared = within(budget, effort, || self.prepare(run, stages))?;
        self.finish_starts(run, stages)?;
        let searched = within(budget, effort, || {
            while stages.count() > 0 && self.width <= WIDEST && self.pass(run, stages)? {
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
        // Where other methods do far better, their share of the work grows.
        let is_behind = run.best_cost().is_some_and(|it| it < self.best / 4 * 3);
        self.effort = effort.saturating_mul(if is_behind { 2 } else { 4 });
        Ok(!self.is_done)
    }

    /// Lets the puzzle prepare, and takes a first solution as soon as it knows one.
    fn prepare<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
    ) -> Result<(), Halt> {
        let mut meter = run.budget().meter();
        for calls in 1_u64.. {
            if calls.is_power_of_two() && run.best_cost().is_none() {
                self.finish_starts(run, stages)?;
            }
            meter.expand()?;
            if !stages.prepare() {
                break;
            }
        }
        Ok(())
    }

    fn finish_starts<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
    ) -> Result<(), Halt> {
        let mut starts = run.starts().iter().take(MOST_FINISHED);
        starts.try_for_each(|start| self.finish(run, stages, vec![start.clone()]))
    }

    /// Offers `path`, if it ends at a goal or the puzzle can take it on to one.
    fn finish<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
        mut path: Vec<S>,
    ) -> Result<(), Halt> {
        if let Some(end) = path.last().filter(|end| !run.puzzle().is_goal(end)) {
            run.budget().poll()?;
            match stages.finish(end) {
                Some(rest) => path.extend(rest),
                None => return Ok(()),
            }
        }
        self.best = self.best.min(run.offer(path)?);
        Ok(())
    }

    /// Goes through all the stages once, and says whether a wider pass could do better.
    fn pass<P: Puzzle<State = S>>(
        &mut self,
        run: &Run<'b, P>,
        stages: &dyn Stages<S>,
    ) -> Result<bool, Halt> {
        let budget = run.budget();
        let mut pass = Pass {
            stepper: Stepper::new(stages, budget),
            nodes: LeasedVec::new(budget),
            is_goal: &|state| run.puzzle().is_goal(state),
            width: self.width,
            has_left_out: false,
            budget,
        };
        let mut ways = Vec::new();
        for start in run.starts() {
            let end = pass.add(start.clone(), None)?;
            ways.push(Way { length: 0, end });
        }
        for stage in 0..stages.count() {
            pass.stepper.stage = stage;
            if let Some(goal) = stages.goal().filter(|_| stage == self.tables.len()) {
                let key = stages.key(stage, &goal);
                self.tables.push(Table::new(goal, key, budget)?);
            }
            ways = pass.through_stage(&ways, self.tables.get_mut(stage))?;
            let is_last = stage + 1 == stages.count();
            for way in ways.iter().take(if is_last { MOST_FINISHED } else { 1 }) {
                self.finish(run, stages, pass.path_to(way.end))?;
            }
        }
        Ok(pass.has_left_out)
    }
}

/// A path from a start, as its number of steps and its last node.
#[derive(Clone, Copy)]
struct Way {
    length: usize,
    end: Id,
}

/// One search through all the stages.
struct Pass<'a, 'b, S> {
    stepper: Stepper<'a, 'b, S>,
    /// The states of all the stages, each with its parent.
    nodes: LeasedVec<'b, (S, Option<Id>)>,
    is_goal: &'a dyn Fn(&S) -> bool,
    width: usize,
    /// Whether the width has cut a stage short.
    has_left_out: bool,
    budget: &'b Budget,
}

/// The ways through one stage that have been found.
struct Found<'b> {
    ways: Vec<Way>,
    /// The hashes of the states where they end.
    ends: StateSet<'b, u64>,
    /// The length of the shortest that ends at a goal of the puzzle.
    to_goal: Option<usize>,
}

impl<'b, S: State> Pass<'_, 'b, S> {
    /// The shortest ways through the stage that go on from `earlier`. Both are sorted by length.
    fn through_stage(
        &mut self,
        earlier: &[Way],
        mut table: Option<&mut Table<'b, S>>,
    ) -> Result<Vec<Way>, StopReason> {
        let mut found = Found {
            ways: Vec::new(),
            ends: StateSet::new(self.budget),
            to_goal: None,
        };
        self.try_ends(earlier, table.as_deref(), &mut found)?;
        let mut seen = StateSet::new(self.budget);
        let mut layer = Vec::new();
        let mut waiting = earlier.iter().peekable();
        let mut length = earlier.first().map_or(0, |way| way.length);
        while !self.is_enough(&found, length, table.as_deref()) {
            while let Some(way) = waiting.next_if(|way| way.length == length) {
                if seen.insert(self.stepper.key(&self.nodes[way.end as usize].0), ())? {
                    layer.push(way.end);
                }
            }
            if layer.is_empty() && waiting.peek().is_none() {
                break;
            }
            let steps = self.try_steps(&layer, length, table.as_deref(), &mut found)?;
            if self.is_enough(&found, length, table.as_deref()) {
                break;
            }
            match &mut table {
                Some(table) if table.is_worth_deepening(steps, layer.len()) => {
                    table.deepen(&mut self.stepper)?;
                    self.try_ends(earlier, Some(table), &mut found)?;
                }
                _ => {
                    layer = self.next_layer(&layer, &mut seen)?;
                    length += 1;
                }
            }
        }
        self.has_left_out |= found.to_goal.is_none() && found.ways.len() >= self.width;
        found.ways.sort_by_key(|way| way.length);
        found.ways.truncate(self.width);
        Ok(found.ways)
    }

    /// Whether there is no need to go on from the states at `length`.
    fn is_enough(&self, found: &Found, length: usize, table: Option<&Table<'b, S>>) -> bool {
        let next_length = length + table.map_or(1, |table| table.layers.len());
        match found.to_goal {
            Some(least) => least <= next_length,
            None => found.ways.len() >= self.width,
        }
    }

    /// Looks for ways that need no search, from where each of `earlier` ends.
    fn try_ends(
        &mut self,
        earlier: &[Way],
        table: Option<&Table<'b, S>>,
        found: &mut Found<'b>,
    ) -> Result<(), StopReason> {
        earlier.iter().try_for_each(|way| {
            let node = self.nodes[way.end as usize].clone();
            self.try_way(node, way.length, table, found)
        })
    }

    /// Looks for ways through each step from `layer`, and counts those steps. They are not stored,
    /// since the last layer is most of a search.
    fn try_steps(
        &mut self,
        layer: &[Id],
        length: usize,
        table: Option<&Table<'b, S>>,
        found: &mut Found<'b>,
    ) -> Result<usize, StopReason> {
        let (mut steps, mut count) = (Vec::new(), 0);
        for &parent in layer {
            let keys = table.map(|table| &table.keys);
            (self.stepper).list(&self.nodes[parent as usize].0, keys, &mut steps)?;
            count += steps.len();
            for (state, key) in steps.drain(..) {
                if table.is_none_or(|table| table.distance(key).is_some()) {
                    self.try_way((state, Some(parent)), length + 1, table, found)?;
                }
            }
            if self.is_enough(found, length, table) {
                break;
            }
        }
        Ok(count)
    }

    /// Records a way, if the stage is done at this node or the table leads there from it.
    fn try_way(
        &mut self,
        (state, mut parent): (S, Option<Id>),
        length: usize,
        table: Option<&Table<'b, S>>,
        found: &mut Found<'b>,
    ) -> Result<(), StopReason> {
        let rest = match table {
            Some(table) => table.descend(state, &mut self.stepper)?,
            None => vec![state],
        };
        let Stepper { stages, stage, .. } = self.stepper;
        let Some(last) = rest.last().filter(|last| stages.is_done(stage, last)) else {
            return Ok(());
        };
        let length = length + rest.len() - 1;
        let is_shortest = (self.is_goal)(last) && found.to_goal.is_none_or(|least| length < least);
        if found.ends.insert(hash_of(last), ())? || is_shortest {
            if is_shortest {
                found.to_goal = Some(length);
            }
            for state in rest {
                parent = Some(self.add(state, parent)?);
            }
            found.ways.extend(parent.map(|end| Way { length, end }));
        }
        Ok(())
    }

    fn next_layer(
        &mut self,
        layer: &[Id],
        seen: &mut StateSet<'b, u64>,
    ) -> Result<Vec<Id>, StopReason> {
        let (mut steps, mut next) = (Vec::new(), Vec::new());
        for &parent in layer {
            (self.stepper).list(&self.nodes[parent as usize].0, Some(seen), &mut steps)?;
            for (state, key) in steps.drain(..) {
                if seen.insert(key, ())? {
                    next.push(self.add(state, Some(parent))?);
                }
            }
        }
        self.budget.record_stored(self.nodes.len() as u64);
        Ok(next)
    }

    fn add(&mut self, state: S, parent: Option<Id>) -> Result<Id, StopReason> {
        let id = Id::try_from(self.nodes.len()).map_err(|_| StopReason::Memory)?;
        self.nodes.push((state, parent))?;
        Ok(id)
    }

    /// The state after every move, from a start on.
    fn path_to(&self, end: Id) -> Vec<S> {
        let ids = std::iter::successors(Some(end), |&id| self.nodes[id as usize].1);
        let mut path = Vec::new();
        for id in Vec::from_iter(ids).into_iter().rev() {
            let state = &self.nodes[id as usize].0;
            match path.last() {
                Some(last) => path.extend(self.stepper.stages.route(last, state)),
                None => path.push(state.clone()),
            }
        }
        path
    }
}

/// Takes the steps of one stage, and counts them.
struct Stepper<'a, 'b, S> {
    stages: &'a dyn Stages<S>,
    stage: usize,
    meter: Meter<'b>,
}

impl<'a, 'b, S: State> Stepper<'a, 'b, S> {
    fn new(stages: &'a dyn Stages<S>, budget: &'b Budget) -> Self {
        Self {
            stages,
            stage: 0,
            meter: budget.meter(),
        }
    }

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
