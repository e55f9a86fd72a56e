//! Running an engine on a puzzle, as it is or up to symmetry, and turning what the engine claims
//! into what can be reported.

use std::sync::{Mutex, OnceLock};

use super::Search;
use crate::puzzle::{Cost, Heuristic, Puzzle, Symmetry, if_offered, move_cost, transitions};
use crate::run::{
    Budget, Census, DynEngine, EngineInfo, Error, Exploration, Finding, Guidance, HIGHEST_ESTIMATE,
    Halt, HeuristicChoice, Journal, Outcome, Report, Run, Solution, StopReason, SymmetryChoice,
    View, lock,
};
use crate::store::{Id, StateSet};

/// How many states near the starts are looked at, to see how much smaller symmetry makes a search.
const SAMPLE: usize = 400;

/// Why a search stopped, or `None` if it came to an answer.
pub(super) type Stop = Option<StopReason>;

/// One engine's work on some starts, ready to run under any heuristic. Running it again adds to the
/// same counters, and keeps the lower bound and the best solution.
pub(super) struct Attempt<'a, P: Puzzle> {
    pub search: &'a Search,
    pub puzzle: &'a P,
    pub starts: &'a [P::State],
    /// Whether `starts` are among the puzzle's own.
    has_own_starts: bool,
    engine: &'a dyn DynEngine<P>,
    pub info: EngineInfo,
    symmetry: SymmetryChoice,
    explores: bool,
    pub budget: &'a Budget,
    journal: Journal<P::State>,
    gain: OnceLock<f64>,
    /// The report of the last solve.
    pub report: Mutex<Option<Report<P>>>,
}

type Work<'w, P> = &'w mut dyn FnMut(&Run<'_, View<'_, P>>) -> Result<Stop, Error>;

impl<'a, P: Puzzle> Attempt<'a, P> {
    pub fn new(
        search: &'a Search,
        puzzle: &'a P,
        starts: &'a [P::State],
        has_own_starts: bool,
        engine: &'a dyn DynEngine<P>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            search,
            puzzle,
            starts,
            has_own_starts,
            engine,
            info: engine.describe(),
            symmetry: search.symmetry,
            explores: false,
            budget,
            journal: Journal::new(budget.stats()),
            gain: OnceLock::new(),
            report: Mutex::new(None),
        }
    }

    /// Refuses a puzzle that lacks what the engine or the settings need.
    fn admit(&self) -> Result<(), Error> {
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
    fn with_run(&self, guidance: Guidance<'_, P::State>, work: Work<'_, P>) -> Result<Stop, Error> {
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
            let is_closed = || self.is_closed(&Vec::from_iter(self.puzzle.starts()), symmetry);
            let view = View {
                symmetry: Some(symmetry),
                keeps_starts: self.has_own_starts && is_closed() == Some(true),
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
        let mut depth = 0..states.len();
        while !depth.is_empty() && states.len() < SAMPLE {
            for id in depth.clone() {
                self.budget.poll()?;
                if states.len() <= 8 * SAMPLE {
                    for step in transitions(self.puzzle, &states.state(id as Id)) {
                        states.insert(step.next, ())?;
                    }
                }
            }
            depth = depth.end..states.len();
        }
        for state in states.states() {
            self.budget.poll()?;
            classes.insert(symmetry.representative(&state), ())?;
        }
        Ok(states.len() as f64 / classes.len().max(1) as f64)
    }

    /// Whether `states` hold every member of their classes, if that can be told.
    fn is_closed(&self, states: &[P::State], symmetry: &dyn Symmetry<P::State>) -> Option<bool> {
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
        Some(all == members.len() as u64)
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
        let is_closed = || self.with_symmetry(|it| self.is_closed(self.starts, it))?;
        let by_classes = may_reduce && is_closed() == Some(true);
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
        let stop = self.with_run(Guidance::None, &mut |run| {
            let ending = self.engine.run_explore(run, &mut census);
            self.budget.ask_for_fault(self.puzzle)?;
            ending.err().map(Halt::stop_reason).transpose()
        })?;
        if census.cut_short == Some(StopReason::Incomplete) {
            self.budget
                .note("the next depth holds more states than a count can");
        }
        census.cut_short = census.cut_short.or(stop);
        Ok(census)
    }
}

/// Solving.
impl<P: Puzzle> Attempt<'_, P> {
    /// Sets the budget up for a solve, unless the engine cannot do what is asked of it.
    pub fn prepare_to_solve(&self) -> Result<(), Error> {
        let (puzzle, info, budget) = (self.puzzle, &self.info, self.budget);
        self.admit()?;
        let counts_moves = info.counts_moves || puzzle.costs().is_none();
        if budget.depth_limit().is_some() && !counts_moves && !info.goes_by_depth {
            return Err(Error::unsupported(format!(
                "this puzzle's moves have costs, so `{}` cannot keep a depth limit; \
                 use `bfs`, `dfs` or `iddfs`",
                info.name
            )));
        }
        budget.forget_bounds(counts_moves);
        let can_settle = puzzle.heuristic().is_some()
            || puzzle.features().is_some()
            || puzzle.stages().is_some();
        if info.keeps_reserve && can_settle {
            budget.hold_reserve();
        }
        Ok(())
    }

    pub fn solve(&self, guidance: Guidance<'_, P::State>) -> Result<Stop, Error> {
        // No engine can do better, and listing goals or opening a work folder may take long.
        let goal = self.starts.iter().find(|start| self.puzzle.is_goal(start));
        if let Some(goal) = goal.filter(|_| !self.info.finds_several) {
            let solution = Solution::played(vec![goal.clone()], Vec::new(), 0);
            return self.skip(Outcome::Solved(solution), guidance.choice());
        }
        self.with_run(guidance, &mut |run| {
            let finding = self.engine.run_solve(run);
            self.budget.ask_for_fault(self.puzzle)?;
            self.judge(run, finding)
        })
    }

    /// Reports a solve that ended while no engine was running.
    pub fn skip(&self, outcome: Outcome<Solution<P>>, by: HeuristicChoice) -> Result<Stop, Error> {
        let (chosen, because) = self.engine.begins_with(self.puzzle, by).unzip();
        let engine = chosen.as_ref().unwrap_or(&self.info);
        self.journal.begin(engine, because, by, self.budget.stats());
        self.report(outcome, self.proved())
    }

    /// Reports a stop that came while tables were made ready, with what the starts' own estimates
    /// prove.
    pub fn stop_before_searching(&self, reason: StopReason) -> Result<Stop, Error> {
        let own = self.puzzle.heuristic();
        let least_move = self.puzzle.costs().is_none().into();
        let estimate = |start| own.as_ref().map_or(0, |own| own.estimate(start));
        let bound = |start| match self.puzzle.is_goal(start) {
            true => 0,
            false => estimate(start).clamp(least_move, HIGHEST_ESTIMATE),
        };
        let least = self.starts.iter().map(bound).min();
        self.budget.raise_lower_bound(least.unwrap_or(0));
        self.skip(Outcome::Stopped(reason), HeuristicChoice::Tables)
    }

    /// Whether the engine's bounds count moves, and so say nothing of their costs.
    fn ignores_costs(&self) -> bool {
        self.info.counts_moves && self.puzzle.costs().is_some()
    }

    fn proved(&self) -> Cost {
        match self.ignores_costs() {
            true => 0,
            false => self.budget.lower_bound(),
        }
    }

    fn judge(
        &self,
        run: &Run<'_, View<'_, P>>,
        finding: Result<Finding<P::State>, Halt>,
    ) -> Result<Stop, Error> {
        let proved = self.proved();
        let (solution, claims_least) = match finding {
            Ok(Finding::Optimal(path)) => (self.replay(&path)?, !self.ignores_costs()),
            Ok(Finding::Path(path)) => (self.replay(&path)?, false),
            Ok(Finding::Exhausted) if let Some(best) = self.best()? => (best, false),
            Ok(Finding::Exhausted) => {
                let reason = "no sequence of moves reaches a goal".to_owned();
                return self.report(Outcome::Unsolvable(reason), proved);
            }
            Err(Halt::Stopped(reason)) => match self.best()? {
                Some(best) if best.cost() <= proved => (best, false),
                _ => return self.report(Outcome::Stopped(reason), proved),
            },
            Err(Halt::Failed(error)) => return Err(error),
        };
        let cost = solution.cost();
        let lower_bound = if proved > cost || self.overestimates_along(&solution, run) {
            self.budget.note(
                "the heuristic overestimates, so this solution may not be the cheapest; \
                 `check` shows where",
            );
            0
        } else if claims_least {
            cost
        } else {
            proved
        };
        match self.is_too_deep(&solution) {
            true => self.report(Outcome::Stopped(StopReason::Depth), lower_bound),
            false => self.report(Outcome::Solved(solution), lower_bound),
        }
    }

    /// Whether the solution itself shows that the heuristic is not admissible.
    fn overestimates_along(&self, solution: &Solution<P>, run: &Run<'_, View<'_, P>>) -> bool {
        let (heuristic, costs) = (run.heuristic(), self.puzzle.costs());
        let mut remaining = solution.cost();
        let mut moves = solution.moves().iter();
        solution.states().iter().any(|state| {
            let too_high = heuristic.estimate(state) > remaining;
            remaining -= moves.next().map_or(0, |it| move_cost(&costs, state, it));
            too_high
        })
    }

    fn is_too_deep(&self, solution: &Solution<P>) -> bool {
        let limit = self.budget.depth_limit();
        limit.is_some_and(|limit| solution.moves().len() > limit)
    }

    fn replay(&self, path: &[P::State]) -> Result<Solution<P>, Error> {
        let was_reduced = self.journal.stages().was_ever_reduced;
        let symmetry = self.puzzle.symmetry().filter(|_| was_reduced);
        let symmetry = symmetry.as_ref().map(|it| it as &dyn Symmetry<_>);
        let solution = Solution::replay(&View::plain(self.puzzle), self.starts, path, symmetry)?;
        let (cost, path) = (solution.cost(), solution.path);
        Ok(Solution::played(path.states, path.moves, cost))
    }

    fn best(&self) -> Result<Option<Solution<P>>, Error> {
        let offered = lock(&self.journal.best);
        let best = offered.as_ref().map(|(_, path)| self.replay(path));
        Ok(best.transpose()?.filter(|best| !self.is_too_deep(best)))
    }

    fn report(&self, outcome: Outcome<Solution<P>>, lower_bound: Cost) -> Result<Stop, Error> {
        let (stop, best) = match outcome {
            Outcome::Stopped(reason) => (Some(reason), self.best()?),
            _ => (None, None),
        };
        let mut journal = self.journal.stages();
        let (stages, stats) = journal.finished(self.budget.stats());
        let last = stages.last().cloned().unwrap_or_default();
        *lock(&self.report) = Some(Report {
            best,
            outcome,
            lower_bound,
            engine: last.engine,
            heuristic: last.heuristic,
            chosen_because: journal.chosen_because.map(str::to_owned),
            stats,
            stages,
        });
        Ok(stop)
    }

    /// The last word on a solve. A stopped engine runs once more, on any reserve that it left for
    /// finding some solution. For an anytime engine, a stop with a solution in hand is an answer.
    pub fn conclude(self) -> Result<Report<P>, Error> {
        let mut report = lock(&self.report).take().expect("every solve reports");
        if let Some(reason) = report.stop_reason().filter(|&it| it != StopReason::Depth) {
            let guidance = match self.puzzle.heuristic() {
                Some(_) if report.heuristic != HeuristicChoice::None => Guidance::Basic,
                _ => Guidance::None,
            };
            let spent = self.budget.spend_reserve(reason, || self.solve(guidance));
            spent.transpose()?;
        }
        match lock(&self.report).take() {
            Some(settled) if settled.stop_reason().is_none() => report = settled,
            Some(last) => {
                report.lower_bound = last.lower_bound;
                report.best = last.best;
                report.stats = last.stats;
                report.stages = last.stages;
            }
            None => {}
        }
        if let Some(best) = report.best.take_if(|_| self.info.is_anytime) {
            report.outcome = Outcome::Solved(best);
        }
        Ok(report)
    }
}
