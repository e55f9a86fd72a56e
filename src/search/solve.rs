//! The calls that run an engine.

use super::attempt::Attempt;
use super::views::Views;
use super::{Search, Solvable, explore, guidance};
use crate::puzzle::Puzzle;
use crate::puzzle::abstraction::if_forgetting;
use crate::run::{DynEngine, Error, Exploration, Report};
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

    pub(super) fn solve_puzzle<P: Puzzle>(
        &self,
        puzzle: &P,
        engine: &dyn DynEngine<P>,
    ) -> Result<Report<P>, Error> {
        Ok(self
            .solve_from(puzzle, &Starts::own(false), engine)?
            .remove(0))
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
        let (budget, states) = (self.budget_for(puzzle), starts.to_vec(puzzle));
        let searches = if starts.separately { states.len() } else { 1 };
        let abstraction = puzzle.abstraction();
        let new_tables = |it| Forgotten::new(puzzle, it, &states, searches, &budget);
        let mut tables = if_forgetting(&abstraction, new_tables).transpose()?;
        let mut reports = Vec::new();
        for search in 0..searches {
            let views = Views::new(
                puzzle,
                starts.of_search(search, &states),
                starts.others.is_none(),
                &budget,
            );
            reports.push(self.attempt(views, engine, tables.as_mut())?);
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
        let views = Views::new(puzzle, &states, starts.others.is_none(), &budget);
        explore::explore(views, engine, self.symmetry)
    }

    pub(super) fn attempt<'a, P: Puzzle>(
        &self,
        views: Views<'a, P>,
        engine: &'a dyn DynEngine<P>,
        forgotten: Option<&mut Forgotten<'_, P>>,
    ) -> Result<Report<P>, Error> {
        let attempt = Attempt::new(views, engine, self.symmetry)?;
        let report = guidance::solve(self.heuristic, &self.tables, &attempt, forgotten)?;
        attempt.conclude(report)
    }
}

/// Which states to search from, for the work that may begin elsewhere than the puzzle does.
pub(crate) struct Starts<'a, P: Puzzle> {
    /// States that the puzzle's own starts can reach, to begin from in their place.
    pub others: Option<&'a [P::State]>,
    /// Whether each has a search of its own.
    pub separately: bool,
}

impl<P: Puzzle> Starts<'_, P> {
    pub fn own(separately: bool) -> Self {
        Self {
            others: None,
            separately,
        }
    }

    pub fn to_vec(&self, puzzle: &P) -> Vec<P::State> {
        self.others
            .map_or_else(|| Vec::from_iter(puzzle.starts()), <[_]>::to_vec)
    }

    /// Those of `all` that the search with this number begins from.
    pub fn of_search<'s>(&self, search: usize, all: &'s [P::State]) -> &'s [P::State] {
        if self.separately {
            &all[search..=search]
        } else {
            all
        }
    }
}
