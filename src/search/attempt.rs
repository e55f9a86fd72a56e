//! Making the run that an engine is handed: the puzzle as it is, or up to symmetry.

use std::sync::OnceLock;

use crate::puzzle::{Puzzle, Symmetry, if_offered, transitions};
use crate::run::{
    Budget, Census, DynEngine, EngineInfo, Error, Exploration, Guidance, Halt, Journal, Run,
    StopReason, SymmetryChoice, View,
};
use crate::store::{Id, StateSet};

/// How many states near the starts are looked at, to see how much smaller symmetry makes a search.
const SAMPLE: usize = 400;

/// One engine's work on some starts, ready to run under any heuristic. Running it again adds to the
/// same counters, and keeps the lower bound and the best solution.
pub(super) struct Attempt<'a, P: Puzzle> {
    pub puzzle: &'a P,
    pub starts: &'a [P::State],
    /// Whether `starts` are among the puzzle's own.
    has_own_starts: bool,
    pub engine: &'a dyn DynEngine<P>,
    pub info: EngineInfo,
    symmetry: SymmetryChoice,
    explores: bool,
    pub budget: &'a Budget,
    pub journal: Journal<P::State>,
    gain: OnceLock<f64>,
}

type Work<'w, P, T> = dyn FnMut(&Run<'_, View<'_, P>>) -> T + 'w;

impl<'a, P: Puzzle> Attempt<'a, P> {
    pub fn new(
        puzzle: &'a P,
        starts: &'a [P::State],
        has_own_starts: bool,
        engine: &'a dyn DynEngine<P>,
        symmetry: SymmetryChoice,
        budget: &'a Budget,
    ) -> Self {
        Self {
            puzzle,
            starts,
            has_own_starts,
            engine,
            info: engine.describe(),
            symmetry,
            explores: false,
            budget,
            journal: Journal::new(budget.stats()),
            gain: OnceLock::new(),
        }
    }

    /// Refuses a puzzle that lacks what the engine or the settings need.
    pub fn admit(&self) -> Result<(), Error> {
        self.info.admit(self.puzzle)?;
        if self.symmetry == SymmetryChoice::On && self.with_symmetry(|_| ()).is_none() {
            return Err(Error::unsupported("this puzzle offers no symmetry"));
        }
        Ok(())
    }

    fn with_symmetry<T>(&self, work: impl FnOnce(&dyn Symmetry<P::State>) -> T) -> Option<T> {
        match self.explores {
            true => if_offered(self.puzzle.symmetry_for_exploring(), |it| work(&it)),
            false => if_offered(self.puzzle.symmetry(), |it| work(&it)),
        }
    }

    /// Hands `work` a run, in which the engine has begun a stage.
    pub fn with_run<T>(&self, guidance: Guidance<'_, P::State>, work: &mut Work<'_, P, T>) -> T {
        let mut work = |run: &Run<'_, View<'_, P>>| {
            run.hand_over(&self.info, None);
            work(run)
        };
        let view = View {
            counts_moves: self.info.counts_moves && !self.explores,
            keeps_starts: self.has_own_starts,
            ..View::plain(self.puzzle)
        };
        let (budget, journal) = (self.budget, &self.journal);
        let plain = Run::new(&view, self.starts, guidance, budget, journal);
        if self.symmetry == SymmetryChoice::Off {
            return work(&plain);
        }
        let with_symmetry = self.with_symmetry(|symmetry| {
            let own_starts = Vec::from_iter(self.puzzle.starts());
            let view = View {
                symmetry: Some(symmetry),
                keeps_starts: self.has_own_starts && self.is_closed(&own_starts, symmetry),
                ..view
            };
            let starts = Vec::from_iter(self.starts.iter().map(|it| symmetry.representative(it)));
            let mut reduced = Run::new(&view, &starts, guidance, budget, journal);
            reduced.symmetry = view.symmetry;
            reduced.unreduced = plain.puzzle();
            if self.symmetry == SymmetryChoice::On {
                return work(&reduced);
            }
            let sampled = || self.sample_gain(symmetry).unwrap_or(1.0);
            let gain = || *self.gain.get_or_init(sampled);
            let mut either = Run::new(plain.puzzle(), self.starts, guidance, budget, journal);
            either.reduced = Some((&reduced, &gain));
            work(&either)
        });
        with_symmetry.unwrap_or_else(|| work(&plain))
    }

    /// States for each class, in the whole depths nearest the starts. From a start with no
    /// symmetry of its own, a search may go far before it meets two of a class.
    fn sample_gain(&self, symmetry: &dyn Symmetry<P::State>) -> Result<f64, StopReason> {
        let (mut states, mut classes) = (StateSet::new(self.budget), StateSet::new(self.budget));
        for start in self.starts.iter().take(SAMPLE) {
            states.insert(start.clone(), ())?;
        }
        let (mut next, mut end_of_layer) = (0, 0);
        while next < states.len() && states.len() <= 8 * SAMPLE {
            if next == end_of_layer && states.len() >= SAMPLE {
                break;
            } else if next == end_of_layer {
                end_of_layer = states.len();
            }
            self.budget.poll()?;
            for step in transitions(self.puzzle, &states.state(next as Id)) {
                states.insert(step.next, ())?;
            }
            next += 1;
        }
        for state in states.states() {
            self.budget.poll()?;
            classes.insert(symmetry.representative(&state), ())?;
        }
        Ok(states.len() as f64 / classes.len().max(1) as f64)
    }

    /// Whether `states` are known to hold every member of their classes.
    fn is_closed(&self, states: &[P::State], symmetry: &dyn Symmetry<P::State>) -> bool {
        let members_left_out = || {
            let mut members = StateSet::new(self.budget);
            let mut classes = StateSet::new(self.budget);
            let mut all = 0_u64;
            for state in states {
                members.insert(state.clone(), ()).ok()?;
                let class = symmetry.representative(state);
                let size = symmetry.class_size(&class)?;
                if classes.insert(class, ()).ok()? {
                    all = all.saturating_add(size);
                }
            }
            all.checked_sub(members.len() as u64)
        };
        members_left_out() == Some(0)
    }
}

/// Counting a space by depth.
impl<P: Puzzle> Attempt<'_, P> {
    pub fn explore(mut self) -> Result<Exploration<P::State>, Error> {
        if !self.info.explores {
            return Err(self.info.cannot_explore());
        }
        self.explores = true;
        self.admit()?;
        let wants_classes = self.symmetry == SymmetryChoice::On;
        let may_reduce = self.symmetry != SymmetryChoice::Off && self.info.counts_classes;
        // Classes can count states if each lies at one depth, and its size is known.
        let by_classes =
            may_reduce && self.with_symmetry(|it| self.is_closed(self.starts, it)) == Some(true);
        if !by_classes {
            self.symmetry = SymmetryChoice::Off;
        }
        let mut census = self.count(true)?;
        let mut classes = (wants_classes && by_classes).then_some(census.classes);
        if wants_classes && !by_classes && census.is_whole() {
            self.budget.note(
                "states and classes are counted one after the other, because the starts are not \
                 symmetric or the size of a class is not known",
            );
            self.symmetry = SymmetryChoice::On;
            match self.count(false)? {
                reduced if reduced.is_whole() => classes = Some(reduced.classes),
                reduced => census.cut_short = reduced.cut_short,
            }
        }
        let (mut stages, stats) = self.journal.stages().finished(self.budget.stats());
        Ok(Exploration {
            depths: census.depths,
            classes,
            farthest: census.farthest,
            stopped: census.cut_short,
            engine: stages.pop().unwrap_or_default().engine,
            stats,
        })
    }

    fn count(&self, counts_states: bool) -> Result<Census<P::State>, Error> {
        self.budget.forget_bounds(true);
        let mut census = Census::new(self.budget.depth_limit(), counts_states);
        let ending = self.with_run(Guidance::None, &mut |run| {
            self.engine.run_explore(run, &mut census)
        });
        self.budget.ask_for_fault(self.puzzle)?;
        if census.cut_short == Some(StopReason::Incomplete) {
            (self.budget).note("the next depth holds more states than a count can");
        }
        match ending {
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Stopped(reason)) => census.cut_short = census.cut_short.or(Some(reason)),
            Ok(()) => {}
        }
        Ok(census)
    }
}
