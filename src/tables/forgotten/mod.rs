//! Tables from closures that forget part of a state.
//!
//! Nothing is known beforehand of a forgotten space, not even its size. So its table grows by as
//! much as the search allows, and is a true bound at every size. The tables serve all the starts of
//! one call. They are kept no longer, since nothing tells what a closure depends on.
//!
//! A closure and its list of goals cannot be proved right, so a share of the effort goes to testing
//! them on real states.

mod graph;
mod rules;
mod space;

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use crate::puzzle::abstraction::Forgetting;
use crate::puzzle::{Backward, Cost, Greatest, Heuristic, Puzzle, Symmetry, transitions};
use crate::run::{Budget, Error, Halt};
use crate::store::{Id, StateSet, hash_of};
use graph::{ENTRY_BYTES, UNSOLVABLE};
pub(crate) use rules::{Fault, Rules};
use space::Space;

/// The bytes that the tables may take, unless the user says otherwise.
const DEFAULT_MEMORY: u64 = 256 << 20;

/// Before tables are used, the closures are tested on this many real moves, and on one more for
/// every so many states in the tables.
const LEAST_SAMPLE: u64 = 2_000;
const STATES_FOR_A_SAMPLED_MOVE: u64 = 64;

/// In the same way, this many real moves are made in search of goals that are not listed.
const LEAST_HUNT: u64 = 4_000;
const STATES_FOR_A_HUNTING_MOVE: u64 = 16;

/// The most moves of a walk that are made at random, or towards one table's goals, at a stretch.
const LONGEST_LEG: usize = 32;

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
    /// One for each closure, from the first growth on.
    spaces: Vec<Space<'a, P>>,
    /// The places in that list of the tables that pay.
    used: Vec<usize>,
    /// Whether no table will grow any more.
    pub is_finished: bool,
    /// How many forgotten states have been expanded.
    pub work: u64,
    untested: AtomicU64,
}

impl<'a, P: Puzzle> Forgotten<'a, P> {
    /// Builds nothing yet, but refuses a list of goals that is plainly wrong.
    pub fn new(
        puzzle: &'a P,
        forgetting: &'a Forgetting<'a, P::State>,
        starts: &'a [P::State],
        searches: usize,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        rules::test_lists(puzzle, &forgetting.ways)?;
        Ok(Self {
            puzzle,
            forgetting,
            starts,
            searches,
            budget,
            spaces: Vec::new(),
            used: Vec::new(),
            is_finished: forgetting.ways.is_empty(),
            work: 0,
            untested: AtomicU64::new(TESTED_FIRST),
        })
    }

    /// Grows the tables within `memory`, until `work` states have been expanded in all. Then it
    /// tests the closures, and chooses the tables to use: all, or only those that pay.
    pub fn grow(&mut self, work: u64, memory: Option<u64>, uses_all: bool) -> Result<(), Halt> {
        let grown = self.try_to_grow(work, memory.unwrap_or(DEFAULT_MEMORY), uses_all);
        if grown.is_err() {
            self.spaces.clear();
            self.used.clear();
            self.is_finished = true;
        }
        self.budget.ask_for_fault(self.puzzle)?;
        grown
    }

    fn try_to_grow(&mut self, work: u64, memory: u64, uses_all: bool) -> Result<(), Halt> {
        if self.spaces.is_empty() {
            for rules in Rules::all(self.puzzle, self.forgetting, self.budget)? {
                self.spaces.push(Space::new(rules, self.starts)?);
            }
            // A plain mistake should not wait for the tables.
            self.test_sample(LEAST_SAMPLE / 16)?;
        }
        // The smallest gets all that is allowed, so that few hold their states at the same time.
        while self.work < work
            && let Some(smallest) = self.growing().min_by_key(|&it| self.spaces[it].size)
        {
            let finished = self.spaces.iter().filter(|it| !it.can_grow);
            let left = (memory / ENTRY_BYTES).saturating_sub(finished.map(|it| it.size).sum());
            let room = left / self.growing().count() as u64;
            self.work += self.spaces[smallest].grow(work - self.work, room)?;
        }
        self.is_finished = self.growing().count() == 0;

        let hunt = LEAST_HUNT + self.work / STATES_FOR_A_HUNTING_MOVE;
        self.hunt_near_goals(hunt / 2)?;
        self.hunt_along_walks(hunt / 2)?;
        let sample = self.test_sample(LEAST_SAMPLE + self.work / STATES_FOR_A_SAMPLED_MOVE)?;
        self.used = Vec::from_iter(0..self.spaces.len());
        if !uses_all {
            self.drop_the_useless(&sample);
        }
        Ok(())
    }

    fn growing(&self) -> impl Iterator<Item = usize> {
        (0..self.spaces.len()).filter(|&it| self.spaces[it].can_grow)
    }

    fn first_goals(&self) -> impl Iterator<Item = &P::State> {
        self.forgetting.ways.iter().map(|way| &way.goals[0])
    }

    /// Looks for unlisted goals among those that the puzzle names anywhere, and within `moves` of
    /// them, breadth first. A ring that is turned, or a stack that is upside down, lies there.
    fn hunt_near_goals(&self, moves: u64) -> Result<(), Halt> {
        let ways = self.forgetting.ways.iter();
        let mut found = Vec::from_iter(ways.flat_map(|way| &way.goals).cloned());
        if let Some(symmetry) = self.puzzle.symmetry() {
            found.extend(self.first_goals().map(|it| symmetry.representative(it)));
        }
        if let Some(backward) = self.puzzle.backward() {
            found.extend(backward.goals().into_iter().take(moves as usize));
        }
        found.iter().try_for_each(|it| self.test_if_goal(it))?;
        let mut near = StateSet::new(self.budget);
        let mut made = 0;
        for next in 0.. {
            for state in found {
                near.insert(state, ())?;
            }
            if next == near.len() || made >= moves {
                break;
            }
            found = self.hunt_among_successors(&near.state(next as Id), &mut made)?;
        }
        Ok(())
    }

    /// Looks for unlisted goals along walks from the goals and the starts, which by turns wander
    /// and follow one table. A goal that leaves some pieces free often suits one table only.
    fn hunt_along_walks(&self, moves: u64) -> Result<(), Halt> {
        let origins = Vec::from_iter(self.first_goals().chain(self.starts));
        let origin = |random: &mut Rng| origins[random.usize(..origins.len())].clone();
        let mut random = Rng::with_seed(self.work);
        let mut state = origins[0].clone();
        let mut made = 0;
        while made < moves {
            let table = [random.usize(..self.spaces.len())];
            let wandering = random.usize(..LONGEST_LEG);
            for step in 0..wandering + LONGEST_LEG {
                let guide: &[_] = if step < wandering { &[] } else { &table };
                let mut next = self.hunt_among_successors(&state, &mut made)?;
                random.shuffle(&mut next);
                let estimated = |next| (self.estimate_by(guide, &next), next);
                let best = next.into_iter().map(estimated).min_by_key(|it| it.0);
                let estimate;
                (estimate, state) = best.unwrap_or_else(|| (0, origin(&mut random)));
                if estimate == 0 && step >= wandering {
                    break;
                }
            }
            if random.u8(..8) == 0 {
                state = origin(&mut random);
            }
        }
        Ok(())
    }

    /// The successors that are no dead ends, unless one is an unlisted goal. It counts the moves.
    fn hunt_among_successors(
        &self,
        state: &P::State,
        made: &mut u64,
    ) -> Result<Vec<P::State>, Halt> {
        self.budget.poll()?;
        let steps = transitions(self.puzzle, state).into_iter();
        *made += steps.len().max(1) as u64;
        let mut next = Vec::from_iter(steps.map(|step| step.next));
        next.retain(|it| !self.puzzle.is_dead_end(it));
        next.iter().try_for_each(|it| self.test_if_goal(it))?;
        Ok(next)
    }

    fn test_if_goal(&self, state: &P::State) -> Result<(), Error> {
        let lists = |Space { rules, .. }: &Space<'_, P>| rules.lists(&rules.forget(state));
        match self.puzzle.is_goal(state) && !self.spaces.iter().all(lists) {
            true => self.test(state),
            false => Ok(()),
        }
    }

    /// Tests the closures on about `moves` real moves, and returns the states that they lead from.
    /// Half lie near the starts and the goals, and half along a path that wanders far.
    fn test_sample(&self, moves: u64) -> Result<Vec<P::State>, Halt> {
        let goals = self.first_goals();
        // Where moves cannot be undone, what comes after a goal is no part of any search.
        let goals = goals.filter(|_| self.puzzle.is_reversible());
        let mut waiting = VecDeque::from_iter(goals.chain(self.starts).cloned());
        let mut seen = StateSet::new(self.budget);
        let mut random = Rng::with_seed(0);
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
        let rules = self.spaces.iter().map(|space| &space.rules);
        Rules::test(rules, state).map_err(|Fault { message, other }| {
            let other = other.map(|it| format!("\n  the other state: {it:?}"));
            let other = other.unwrap_or_default();
            Error::broken_contract(format!("{message}\n  this state: {state:?}{other}"))
        })
    }

    fn drop_the_useless(&mut self, sample: &[P::State]) {
        let own = self.puzzle.heuristic();
        // Even a blind search knows that a state which is no goal needs a move.
        let floor = |state| own.as_ref().map_or(1, |it| it.estimate(state).max(1));
        for table in (0..self.spaces.len()).rev() {
            let others = Vec::from_iter(self.used.iter().copied().filter(|&it| it != table));
            let without = |state| self.estimate_by(&others, state).max(floor(state));
            let gains = |&state: &_| self.estimate_by(&self.used, state) > without(state);
            if sample.iter().filter(gains).count() <= sample.len() / RAREST_GAIN {
                self.used = others;
                if self.is_finished {
                    self.spaces[table].discard();
                }
            }
        }
    }

    /// Whether a search from `starts` should use the tables.
    pub fn is_of_use_from(&self, starts: &[P::State]) -> bool {
        let is_unsolvable = |it| self.estimate_by(&self.used, it) >= UNSOLVABLE.into();
        // Only a search may call a puzzle unsolvable: the list of goals could be incomplete.
        if starts.iter().all(is_unsolvable) {
            let note = "an abstraction reaches no goal from the start, so there may be no solution";
            self.budget.note(note);
            return false;
        }
        !self.used.is_empty()
    }

    /// The greater of the added tables' sum and any other table's distance.
    fn estimate_by(&self, tables: &[usize], state: &P::State) -> Cost {
        let (mut sum, mut greatest) = (0, 0);
        for few in tables.chunks(4) {
            // The entries are on their way from memory while the next state is forgotten.
            let mut look_ups = [const { None }; 4];
            for (look_up, &table) in look_ups.iter_mut().zip(few) {
                let space = &self.spaces[table];
                let forgotten = space.rules.forget(state);
                let hash = hash_of(&forgotten);
                space.table.prefetch(hash);
                *look_up = Some((space, hash, forgotten));
            }
            for (space, hash, forgotten) in look_ups.iter().flatten() {
                let distance = space.distance(*hash, forgotten);
                match space.rules.is_added() {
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
        let estimate = self.estimate_by(&self.used, state);
        // Such a goal might never be expanded, and a longer solution be called optimal.
        let is_missed_goal = estimate > 0 && self.puzzle.is_goal(state);
        if (is_missed_goal || self.is_due_for_test(state))
            && let Err(error) = self.test(state)
        {
            self.budget.fail(error);
        }
        let own = self.puzzle.heuristic().map_or(0, |own| own.estimate(state));
        estimate.max(own)
    }
}

impl<P: Puzzle> Greatest<P::State> for Forgotten<'_, P> {
    fn estimate_enough(&self, states: &[P::State], _: &[Cost], estimates: &mut [Cost]) {
        self.estimate_each(states, estimates);
    }
}
