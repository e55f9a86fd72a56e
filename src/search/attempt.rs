//! Running an engine, and turning what it claims into what can be reported.

use super::views::Views;
use crate::puzzle::{Cost, Heuristic, Puzzle, Symmetry};
use crate::run::{
    Budget, DynEngine, EngineInfo, Error, Finding, Guidance, Halt, HeuristicChoice, Outcome,
    Report, Run, Solution, Stats, StopReason, SymmetryChoice, View, lock,
};

/// One solve, ready to run under any heuristic.
pub(super) struct Attempt<'a, P: Puzzle> {
    pub puzzle: &'a P,
    pub starts: &'a [P::State],
    pub budget: &'a Budget,
    pub info: EngineInfo,
    engine: &'a dyn DynEngine<P>,
    views: Views<'a, P>,
    symmetry: SymmetryChoice,
    /// The work that earlier solves did on the same budget.
    before: Stats,
}

impl<'a, P: Puzzle> Attempt<'a, P> {
    /// Fails if the puzzle lacks what the engine or the settings need.
    pub fn new(
        mut views: Views<'a, P>,
        engine: &'a dyn DynEngine<P>,
        symmetry: SymmetryChoice,
    ) -> Result<Self, Error> {
        let (puzzle, budget, info) = (views.puzzle, views.budget, engine.describe());
        info.admit(puzzle)?;
        views.admit(symmetry)?;
        views.counts_moves = info.counts_moves;
        budget.take_lower_bound();
        if info.counts_moves || puzzle.costs().is_none() {
            budget.limit_bound_to_depth();
        } else if budget.depth_limit().is_some() && !info.goes_by_depth {
            return Err(Error::unsupported(format!(
                "this puzzle's moves have costs, so `{}` cannot keep a depth limit; \
                 use `bfs`, `dfs` or `iddfs`",
                info.name
            )));
        }
        let can_settle = puzzle.heuristic().is_some()
            || puzzle.features().is_some()
            || puzzle.stages().is_some();
        if info.keeps_reserve && can_settle {
            budget.hold_reserve();
        }
        let before = views.journal.stages().counted();
        Ok(Self {
            puzzle,
            starts: views.starts,
            budget,
            info,
            engine,
            views,
            symmetry,
            before,
        })
    }

    /// Runs the engine. Running it again adds to the same counters, and keeps the lower bound and
    /// the best solution.
    pub fn run(&self, guidance: Guidance<'_, P::State>) -> Result<Report<P>, Error> {
        // No engine can do better, and listing goals or opening a work folder may take long.
        if let Some(goal) = self.starts.iter().find(|start| self.puzzle.is_goal(start)) {
            let solution = Solution::played(vec![goal.clone()], Vec::new(), 0);
            return Ok(self.skip(Outcome::Solved(solution), guidance.choice()));
        }
        self.views.run(guidance, self.symmetry, &mut |run| {
            run.hand_over(&self.info, None);
            let finding = self.engine.run_solve(run);
            self.budget.ask_for_fault(self.puzzle)?;
            let (outcome, lower_bound) = self.judge(run, finding)?;
            self.report(outcome, lower_bound)
        })
    }

    /// The report of a solve that ended while no engine was running.
    pub fn skip(&self, outcome: Outcome<P>, heuristic: HeuristicChoice) -> Report<P> {
        let first_choice = self.engine.begins_with(self.puzzle, heuristic);
        let engine = first_choice.as_ref().map_or(&self.info, |(first, _)| first);
        let heuristic = match engine.uses_heuristic {
            true => heuristic,
            false => HeuristicChoice::None,
        };
        let mut stages = self.views.journal.stages();
        stages.begin(&engine.name, heuristic, false, self.budget.stats());
        stages.chosen_because = first_choice.as_ref().map(|&(_, because)| because);
        drop(stages);
        let best = self.best().unwrap_or(None);
        self.report_with(outcome, self.proved(), best)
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
    ) -> Result<(Outcome<P>, Cost), Error> {
        let proved = self.proved();
        let (solution, claims_least) = match finding {
            Ok(Finding::Optimal(path)) => (self.replay(&path)?, !self.ignores_costs()),
            Ok(Finding::Path(path)) => (self.replay(&path)?, false),
            Ok(Finding::Exhausted) => match self.best()? {
                Some(best) => (best, false),
                None => {
                    let reason = "no sequence of moves reaches a goal".to_owned();
                    return Ok((Outcome::Unsolvable(reason), proved));
                }
            },
            Err(Halt::Stopped(reason)) => match self.best()? {
                Some(best) if best.cost() <= proved => (best, false),
                _ => return Ok((Outcome::Stopped(reason), proved)),
            },
            Err(Halt::Failed(error)) => return Err(error),
        };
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
        match self.is_too_deep(&solution) {
            true => Ok((Outcome::Stopped(StopReason::Depth), lower_bound)),
            false => Ok((Outcome::Solved(solution), lower_bound)),
        }
    }

    fn is_too_deep(&self, solution: &Solution<P>) -> bool {
        let limit = self.budget.depth_limit();
        limit.is_some_and(|limit| solution.moves().len() > limit)
    }

    fn replay(&self, path: &[P::State]) -> Result<Solution<P>, Error> {
        let was_reduced = self.views.journal.stages().was_ever_reduced;
        let symmetry = self.puzzle.symmetry().filter(|_| was_reduced);
        let symmetry = symmetry.as_ref().map(|it| it as &dyn Symmetry<_>);
        Solution::replay(self.puzzle, self.starts, path, symmetry)
    }

    fn best(&self) -> Result<Option<Solution<P>>, Error> {
        let offered = lock(&self.views.journal.best);
        let best = offered.as_ref().map(|(_, path)| self.replay(path));
        Ok(best.transpose()?.filter(|best| !self.is_too_deep(best)))
    }

    fn report(&self, outcome: Outcome<P>, lower_bound: Cost) -> Result<Report<P>, Error> {
        let is_stopped = matches!(outcome, Outcome::Stopped(_));
        let best = if is_stopped { self.best()? } else { None };
        Ok(self.report_with(outcome, lower_bound, best))
    }

    fn report_with(
        &self,
        outcome: Outcome<P>,
        lower_bound: Cost,
        best: Option<Solution<P>>,
    ) -> Report<P> {
        let mut stats = self.budget.stats();
        let mut journal = self.views.journal.stages();
        let stages = journal.finished(stats);
        stats.expanded -= self.before.expanded;
        stats.generated -= self.before.generated;
        stats.elapsed -= self.before.elapsed;
        let last = stages.last().cloned().unwrap_or_default();
        Report {
            best: best.filter(|_| matches!(outcome, Outcome::Stopped(_))),
            outcome,
            lower_bound,
            engine: last.engine,
            heuristic: last.heuristic,
            chosen_because: journal.chosen_because.map(str::to_owned),
            stats,
            stages,
        }
    }

    /// The last word on a solve: for an anytime engine, a stop with a solution in hand is an answer.
    pub fn conclude(&self, report: Report<P>) -> Result<Report<P>, Error> {
        let mut report = self.with_reserve_spent(report)?;
        if let Some(best) = report.best.take_if(|_| self.info.is_anytime) {
            report.outcome = Outcome::Solved(best);
        }
        Ok(report)
    }

    /// Runs a stopped engine once more, on any reserve that it left for finding some solution.
    fn with_reserve_spent(&self, report: Report<P>) -> Result<Report<P>, Error> {
        let Some(reason) = report.stop_reason().filter(|&it| it != StopReason::Depth) else {
            return Ok(report);
        };
        let guidance = match report.heuristic {
            HeuristicChoice::None => Guidance::None,
            _ if self.puzzle.heuristic().is_none() => Guidance::None,
            _ => Guidance::Basic,
        };
        let last = self.budget.spend_reserve(reason, || self.run(guidance));
        Ok(match last.transpose()? {
            None => report,
            Some(settled) if settled.stop_reason().is_none() => settled,
            Some(last) => Report {
                lower_bound: last.lower_bound,
                best: last.best,
                stats: last.stats,
                stages: last.stages,
                ..report
            },
        })
    }
}

/// Whether the solution itself shows that the heuristic is not admissible.
fn overestimates_along<P: Puzzle>(solution: &Solution<P>, run: &Run<'_, View<'_, P>>) -> bool {
    if !run.is_guided() {
        return false;
    }
    let (heuristic, cost_of) = (run.heuristic(), run.costs());
    let mut remaining = solution.cost();
    let mut moves = solution.moves().iter();
    solution.states().iter().any(|state| {
        let too_high = heuristic.estimate(state) > remaining;
        remaining -= moves.next().map_or(0, |played| cost_of(state, played));
        too_high
    })
}
