//! The calls that run an engine.

use super::attempt::Attempt;
use super::{Search, Solvable, Starts, guidance};
use crate::puzzle::Puzzle;
use crate::puzzle::abstraction::if_forgetting;
use crate::run::{Budget, DynEngine, Error, Exploration, Report};
use crate::tables::Forgotten;

impl Search {
    /// Looks for a solution from any of the puzzle's starts. For a [`Puzzle`] it returns a [`Report`].
    ///
    /// # Errors
    ///
    /// Fails before searching if the puzzle lacks what the engine or the chosen heuristic needs.
    /// Fails later if the puzzle is caught breaking its contract, or a disk or a peer fails.
    pub fn solve<'a, P: Solvable>(
        &self,
        puzzle: &'a P,
        engine: &dyn DynEngine<P::Searched<'a>>,
    ) -> Result<P::Report, Error> {
        puzzle.solve_by(self, engine)
    }

    /// Looks for a solution from each start in turn, all within one set of limits and with the same
    /// tables.
    ///
    /// The reports come in the order of [`Puzzle::starts`]. Each counts its own expansions and
    /// time, and gives the peaks reached so far.
    ///
    /// # Errors
    ///
    /// As for [`solve`](Self::solve).
    pub fn solve_each<P: Puzzle>(
        &self,
        puzzle: &P,
        engine: &dyn DynEngine<P>,
    ) -> Result<Vec<Report<P>>, Error> {
        self.solve_from(puzzle, &Starts::own(true), engine)
    }

    /// Counts, by depth, every state that legal moves reach, ignoring goals and dead ends.
    ///
    /// # Errors
    ///
    /// Fails if the engine cannot explore, and otherwise as [`solve`](Self::solve) does.
    pub fn explore<P: Puzzle>(
        &self,
        puzzle: &P,
        engine: &dyn DynEngine<P>,
    ) -> Result<Exploration<P::State>, Error> {
        self.explore_from(puzzle, &Starts::own(false), engine)
    }

    /// One report, or one for each start.
    pub(crate) fn solve_from<P: Puzzle>(
        &self,
        puzzle: &P,
        starts: &Starts<'_, P>,
        engine: &dyn DynEngine<P>,
    ) -> Result<Vec<Report<P>>, Error> {
        self.solve_within(&self.budget_for(puzzle), puzzle, starts, engine)
    }

    pub(super) fn solve_within<P: Puzzle>(
        &self,
        budget: &Budget,
        puzzle: &P,
        starts: &Starts<'_, P>,
        engine: &dyn DynEngine<P>,
    ) -> Result<Vec<Report<P>>, Error> {
        let states = starts.to_vec(puzzle);
        let are_own = starts.others.is_none();
        let searches = if starts.separately { states.len() } else { 1 };
        let abstraction = puzzle.abstraction();
        let new_tables = |it| Forgotten::new(puzzle, it, &states, searches, budget);
        let mut tables = if_forgetting(&abstraction, new_tables).transpose()?;
        let mut reports = Vec::new();
        for search in 0..searches {
            let from = starts.of_search(search, &states);
            let attempt = Attempt::new(self, puzzle, from, are_own, engine, budget);
            attempt.prepare_to_solve()?;
            guidance::solve(&attempt, tables.as_mut())?;
            reports.push(attempt.conclude()?);
        }
        Ok(reports)
    }

    /// Explores from all of `starts` together.
    pub(crate) fn explore_from<P: Puzzle>(
        &self,
        puzzle: &P,
        starts: &Starts<'_, P>,
        engine: &dyn DynEngine<P>,
    ) -> Result<Exploration<P::State>, Error> {
        let (budget, states) = (self.budget_for(puzzle), starts.to_vec(puzzle));
        let are_own = starts.others.is_none();
        Attempt::new(self, puzzle, &states, are_own, engine, &budget).explore()
    }
}
