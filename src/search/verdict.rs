//! Solving: running an engine, and turning what it claims into what can be reported.

use super::attempt::Attempt;
use crate::puzzle::{Cost, Heuristic, Puzzle, Symmetry};
use crate::run::{
    Error, Finding, Guidance, Halt, HeuristicChoice, Outcome, Report, Run, Solution, StopReason,
    View, lock,
};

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

    pub fn solve(&self, guidance: Guidance<'_, P::State>) -> Result<Report<P>, Error> {
        // No engine can do better, and listing goals or opening a work folder may take long.
        if let Some(goal) = self.starts.iter().find(|start| self.puzzle.is_goal(start)) {
            let solution = Solution::played(vec![goal.clone()], Vec::new(), 0);
            return self.skip(Outcome::Solved(solution), guidance.choice());
        }
        self.with_run(guidance, &mut |run| {
            let finding = self.engine.run_solve(run);
            self.budget.ask_for_fault(self.puzzle)?;
            self.judge(run, finding)
        })
    }

    /// The report of a solve that ended while no engine was running.
    pub fn skip(
        &self,
        outcome: Outcome<Solution<P>>,
        heuristic: HeuristicChoice,
    ) -> Result<Report<P>, Error> {
        let (chosen, because) = self.engine.begins_with(self.puzzle, heuristic).unzip();
        let engine = chosen.as_ref().unwrap_or(&self.info);
        let so_far = self.budget.stats();
        self.journal.begin(engine, because, heuristic, so_far);
        self.report(outcome, self.proved())
    }

    /// Why there is no solution, if the puzzle can tell without a search.
    pub fn refutation(&self) -> Option<String> {
        self.puzzle.why_unsolvable().or_else(|| {
            let all_dead = self.starts.iter().all(|it| self.puzzle.is_dead_end(it));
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
    ) -> Result<Report<P>, Error> {
        let proved = self.proved();
        let (solution, claims_least) = match finding {
            Ok(Finding::Optimal(path)) => (self.replay(&path)?, !self.ignores_costs()),
            Ok(Finding::Path(path)) => (self.replay(&path)?, false),
            Ok(Finding::Exhausted) => match self.best()? {
                Some(best) => (best, false),
                None => {
                    let reason = "no sequence of moves reaches a goal".to_owned();
                    return self.report(Outcome::Unsolvable(reason), proved);
                }
            },
            Err(Halt::Stopped(reason)) => match self.best()? {
                Some(best) if best.cost() <= proved => (best, false),
                _ => return self.report(Outcome::Stopped(reason), proved),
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
            true => self.report(Outcome::Stopped(StopReason::Depth), lower_bound),
            false => self.report(Outcome::Solved(solution), lower_bound),
        }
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

    fn report(&self, outcome: Outcome<Solution<P>>, lower_bound: Cost) -> Result<Report<P>, Error> {
        let is_stopped = matches!(outcome, Outcome::Stopped(_));
        let best = if is_stopped { self.best()? } else { None };
        let mut journal = self.journal.stages();
        let (stages, stats) = journal.finished(self.budget.stats());
        let last = stages.last().cloned().unwrap_or_default();
        Ok(Report {
            best,
            outcome,
            lower_bound,
            engine: last.engine,
            heuristic: last.heuristic,
            chosen_because: journal.chosen_because.map(str::to_owned),
            stats,
            stages,
        })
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
        let last = self.budget.spend_reserve(reason, || self.solve(guidance));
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
