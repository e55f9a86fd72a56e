//! Tables from closures that forget part of a state.
//!
//! Nothing is known beforehand of a forgotten space, not even its size. So its table grows by as
//! much as the search allows, and is a true bound at every size. The tables serve all the starts of
//! one call. They are kept no longer, since nothing tells what a closure depends on.

mod graph;
mod rules;
mod space;

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::puzzle::abstraction::Forgetting;
use crate::puzzle::{Cost, Greatest, Heuristic, Puzzle, transitions};
use crate::run::{Budget, Error, Halt};
use crate::store::{StateSet, hash_of};
use graph::{ENTRY_BYTES, UNSOLVABLE};
pub(crate) use rules::{Fault, Rules};
use space::Space;

/// The bytes that the tables may take, unless the user says otherwise.
const DEFAULT_MEMORY: u64 = 256 << 20;

/// Before tables are used, the closures are tested on this many real moves, and on one more for
/// every so many states in the tables.
const LEAST_SAMPLE: u64 = 2_000;
const STATES_FOR_A_SAMPLED_MOVE: u64 = 64;

/// A search tests the closures on the first states that it estimates, and then on one in so many.
const TESTED_FIRST: u64 = 500;
const TEST_INTERVAL: u64 = 256;

/// A table is used if it raises at least one in this many of the sample's estimates.
const RAREST_GAIN: usize = 64;

/// The tables of a [`Forgetting`].
pub(crate) struct Forgotten<'a, P: Puzzle> {
    puzzle: &'a P,
    forgetting: &'a Forgetting<'a, P::State>,
    /// The starts of all the searches that share the tables.
    starts: &'a [P::State],
    pub searches: usize,
    budget: &'a Budget,
    /// These two have an item for each closure, from the first growth on.
    rules: Vec<Rules<'a, P>>,
    spaces: Vec<Space<'a, P>>,
    /// The places in those lists of the tables that pay.
    used: Vec<usize>,
    is_finished: bool,
    /// How many forgotten states have been expanded.
    work: u64,
    untested: AtomicU64,
}

impl<'a, P: Puzzle> Forgotten<'a, P> {
    /// Builds nothing yet.
    pub fn new(
        puzzle: &'a P,
        forgetting: &'a Forgetting<'a, P::State>,
        starts: &'a [P::State],
        searches: usize,
        budget: &'a Budget,
    ) -> Self {
        Self {
            puzzle,
            forgetting,
            starts,
            searches,
            budget,
            rules: Vec::new(),
            spaces: Vec::new(),
            used: Vec::new(),
            is_finished: false,
            work: 0,
            untested: AtomicU64::new(TESTED_FIRST),
        }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// Whether no table will grow any more.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub fn is_of_use(&self) -> bool {
        !self.used.is_empty()
    }

    /// Frees the tables for good.
    pub fn give_up(&mut self) {
        self.spaces.clear();
        self.used.clear();
        self.is_finished = true;
    }

    /// Grows the tables within `memory`, until `work` states have been expanded in all. Then it
    /// tests the closures, and chooses the tables to use: all, or only those that pay.
    pub fn grow(&mut self, work: u64, memory: Option<u64>, uses_all: bool) -> Result<(), Halt> {
        let grown = self.try_to_grow(work, memory.unwrap_or(DEFAULT_MEMORY), uses_all);
        if grown.is_err() {
            self.give_up();
        }
        self.budget.ask_for_fault(self.puzzle)?;
        grown
    }

    fn try_to_grow(&mut self, work: u64, memory: u64, uses_all: bool) -> Result<(), Halt> {
        if self.rules.is_empty() {
            self.rules = Rules::all(self.puzzle, self.forgetting, self.budget)?;
            for rules in &self.rules {
                let space = Space::new(self.puzzle, rules, self.starts, self.budget)?;
                self.spaces.push(space);
            }
            // A plain mistake should not wait for the tables.
            self.test_sample(LEAST_SAMPLE / 16)?;
        }
        // The smallest gets all that is allowed, so that few hold their states at the same time.
        while self.work < work
            && let Some(smallest) = self.growing().min_by_key(|&it| self.spaces[it].size)
        {
            let finished = self.spaces.iter().filter(|it| !it.can_grow());
            let left = (memory / ENTRY_BYTES).saturating_sub(finished.map(|it| it.size).sum());
            let room = left / self.growing().count() as u64;
            let (rules, bound) = (&self.rules[smallest], self.budget.lower_bound());
            self.work += self.spaces[smallest].grow(rules, work - self.work, room, bound)?;
        }
        self.is_finished = self.growing().count() == 0;

        let sample = self.test_sample(LEAST_SAMPLE + self.work / STATES_FOR_A_SAMPLED_MOVE)?;
        self.used = Vec::from_iter(0..self.spaces.len());
        if !uses_all {
            self.drop_the_useless(&sample);
        }
        Ok(())
    }

    fn growing(&self) -> impl Iterator<Item = usize> {
        (0..self.spaces.len()).filter(|&it| self.spaces[it].can_grow())
    }

    /// Tests the closures on about `moves` real moves, and returns the states that they lead from.
    /// Half lie near the starts and the goals, and half along a path that wanders far.
    fn test_sample(&self, moves: u64) -> Result<Vec<P::State>, Halt> {
        let goals = self.forgetting.ways.iter().flat_map(|it| it.goals.first());
        // Where moves cannot be undone, what comes after a goal is no part of any search.
        let goals = goals.filter(|goal| self.puzzle.is_reversible() && self.puzzle.is_goal(goal));
        let mut waiting = VecDeque::from_iter(goals.chain(self.starts).cloned());
        let mut seen = StateSet::new(self.budget);
        let mut random = fastrand::Rng::with_seed(0);
        let mut tested = 0;
        while tested < moves
            && let Some(state) = match tested < moves / 2 {
                true => waiting.pop_front(),
                false => waiting.pop_back(),
            }
        {
            if self.puzzle.is_dead_end(&state) || !seen.insert(state.clone(), ())? {
                continue;
            }
            self.budget.poll()?;
            self.test(&state)?;
            let mut steps = transitions(self.puzzle, &state);
            random.shuffle(&mut steps);
            tested += steps.len() as u64;
            waiting.extend(steps.into_iter().map(|step| step.next));
        }
        Ok(seen.states().map(|it| it.into_owned()).collect())
    }

    /// Fails if a closure is not sound for the moves from `state`.
    #[inline(never)]
    pub fn test(&self, state: &P::State) -> Result<(), Error> {
        Rules::test(&self.rules, state).map_err(|fault| fault.into_error(state))
    }

    fn drop_the_useless(&mut self, sample: &[P::State]) {
        let own = self.puzzle.heuristic();
        // Even a blind search knows that a state which is no goal needs a move.
        let floor = |state| own.as_ref().map_or(1, |it| it.estimate(state).max(1));
        let estimates = |tables: &[usize]| -> Vec<Cost> {
            let estimate = |state| self.estimate_by(tables, state).max(floor(state));
            sample.iter().map(estimate).collect()
        };
        let mut used = self.used.clone();
        let mut with = estimates(&used);
        for &table in self.used.iter().rev() {
            let others = Vec::from_iter(used.iter().copied().filter(|&it| it != table));
            let without = estimates(&others);
            let gains = with.iter().zip(&without).filter(|(a, b)| a > b).count();
            if gains <= sample.len() / RAREST_GAIN {
                (used, with) = (others, without);
            }
        }
        for (table, space) in self.spaces.iter_mut().enumerate() {
            if self.is_finished && !used.contains(&table) {
                space.discard();
            }
        }
        self.used = used;
    }

    /// Whether the tables see no way from `state` to a goal.
    pub fn rules_out(&self, state: &P::State) -> bool {
        self.estimate_by(&self.used, state) >= UNSOLVABLE.into()
    }

    /// The greater of the added tables' sum and any other table's distance.
    fn estimate_by(&self, tables: &[usize], state: &P::State) -> Cost {
        let (mut sum, mut greatest) = (0, 0);
        for few in tables.chunks(4) {
            // The entries are on their way from memory while the next state is forgotten.
            let mut look_ups = [const { None }; 4];
            for (look_up, &table) in look_ups.iter_mut().zip(few) {
                let forgotten = self.rules[table].forget(state);
                let hash = hash_of(&forgotten);
                self.spaces[table].table.prefetch(hash);
                *look_up = Some((table, hash, forgotten));
            }
            for (table, hash, forgotten) in look_ups.iter().flatten() {
                let distance = self.spaces[*table].distance(*hash, forgotten);
                match self.rules[*table].is_added() {
                    true => sum += distance,
                    false => greatest = distance.max(greatest),
                }
            }
        }
        greatest.max(sum)
    }

    fn is_due_for_test(&self, state: &P::State) -> bool {
        let count_down = |left: u64| left.checked_sub(1);
        let is_early = self.untested.fetch_update(Relaxed, Relaxed, count_down);
        is_early.is_ok() || hash_of(state).is_multiple_of(TEST_INTERVAL)
    }
}

/// The greater of the tables' estimate and the puzzle's own.
impl<P: Puzzle> Heuristic<P::State> for Forgotten<'_, P> {
    fn estimate(&self, state: &P::State) -> Cost {
        if self.is_due_for_test(state)
            && let Err(error) = self.test(state)
        {
            self.budget.fail(error);
        }
        let own = self.puzzle.heuristic().map_or(0, |own| own.estimate(state));
        self.estimate_by(&self.used, state).max(own)
    }
}

impl<P: Puzzle> Greatest<P::State> for Forgotten<'_, P> {
    fn estimate_enough(&self, states: &[P::State], _: &[Cost], estimates: &mut [Cost]) {
        self.estimate_each(states, estimates);
    }
}
