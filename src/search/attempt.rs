//! Running an engine, and turning what it claims into what can be reported.

use crate::engines::Auto;
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{
    Budget, Delegate, DynEngine, EngineInfo, Error, Finding, Guidance, Halt, HeuristicChoice,
    Outcome, Report, Run, Solution, Stats,
};

/// One solve, ready to run under any heuristic.
pub(super) struct Attempt<'a, P: Puzzle> {
    pub puzzle: &'a P,
    pub starts: &'a [P::State],
    pub budget: &'a Budget,
    pub info: EngineInfo,
    engine: &'a dyn DynEngine<P>,
    /// The work that earlier solves did on the same budget.
    before: Stats,
}

impl<'a, P: Puzzle> Attempt<'a, P> {
    /// Fails if the puzzle lacks what the engine needs.
    pub fn new(
        puzzle: &'a P,
        starts: &'a [P::State],
        engine: &'a dyn DynEngine<P>,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let info = engine.describe();
        info.admit(puzzle)?;
        budget.take_lower_bound();
        Ok(Self {
            puzzle,
            starts,
            budget,
            info,
            engine,
            before: budget.stats(),
        })
    }

    /// Runs the engine. Running it again adds to the same counters and keeps the lower bound.
    pub fn run(&self, guidance: Guidance<'_, P::State>) -> Result<Report<P>, Error> {
        let run = Run::new(self.puzzle, self.starts, guidance, self.budget);
        // No engine can do better, and listing goals or opening a work folder may take long.
        if let Some(goal) = self.starts.iter().find(|start| self.puzzle.is_goal(start)) {
            let solution = Solution::replay(self.puzzle, self.starts, vec![goal.clone()])?;
            return Ok(self.skip(Outcome::Solved(solution), run.heuristic_choice()));
        }
        let finding = self.engine.run_solve(&run);
        let (outcome, lower_bound) = self.judge(&run, finding)?;
        Ok(self.report(outcome, lower_bound, run.heuristic_choice(), run.delegate()))
    }

    /// The report of a solve that ended before the engine could run.
    pub fn skip(&self, outcome: Outcome<P>, heuristic: HeuristicChoice) -> Report<P> {
        let delegate = self
            .info
            .chooses
            .then(|| Auto::first_choice(self.puzzle, heuristic));
        self.report(outcome, self.budget.lower_bound(), heuristic, delegate)
    }

    /// Why there is no solution, if the puzzle can tell without a search.
    pub fn refutation(&self) -> Option<String> {
        self.puzzle.why_unsolvable().or_else(|| {
            let all_dead = self
                .starts
                .iter()
                .all(|start| self.puzzle.is_dead_end(start));
            all_dead.then(|| "every start is a dead end".to_owned())
        })
    }

    fn judge(
        &self,
        run: &Run<'_, P>,
        finding: Result<Finding<P::State>, Halt>,
    ) -> Result<(Outcome<P>, Cost), Error> {
        let proved = self.budget.lower_bound();
        let (states, claims_least) = match finding {
            Ok(Finding::Optimal(states)) => (states, true),
            Ok(Finding::Path(states)) => (states, false),
            Ok(Finding::Exhausted) => {
                let reason = "no sequence of moves reaches a goal".to_owned();
                return Ok((Outcome::Unsolvable(reason), proved));
            }
            Err(Halt::Stopped(reason)) => return Ok((Outcome::Stopped(reason), proved)),
            Err(Halt::Failed(error)) => return Err(error),
        };
        let solution = Solution::replay(self.puzzle, self.starts, states)?;
        let cost = solution.cost();
        let lower_bound = if proved > cost || overestimates_along(&solution, run) {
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
        Ok((Outcome::Solved(solution), lower_bound))
    }

    fn report(
        &self,
        outcome: Outcome<P>,
        lower_bound: Cost,
        heuristic: HeuristicChoice,
        delegate: Option<Delegate>,
    ) -> Report<P> {
        let mut stats = self.budget.stats();
        stats.expanded -= self.before.expanded;
        stats.generated -= self.before.generated;
        stats.elapsed -= self.before.elapsed;
        let engine = delegate
            .as_ref()
            .map_or(&self.info, |chosen| &chosen.engine);
        Report {
            outcome,
            lower_bound,
            engine: engine.name.clone(),
            heuristic: if engine.uses_heuristic {
                heuristic
            } else {
                HeuristicChoice::None
            },
            chosen_because: delegate.map(|chosen| chosen.because.to_owned()),
            stats,
        }
    }
}

/// Whether the solution itself shows that the heuristic is not admissible.
fn overestimates_along<P: Puzzle>(solution: &Solution<P>, run: &Run<'_, P>) -> bool {
    let (heuristic, cost_of) = (run.heuristic(), run.costs());
    let mut remaining = solution.cost();
    let mut moves = solution.moves().iter();
    solution.states().iter().any(|state| {
        let too_high = heuristic.estimate(state) > remaining;
        remaining -= moves.next().map_or(0, |played| cost_of(state, played));
        too_high
    })
}
