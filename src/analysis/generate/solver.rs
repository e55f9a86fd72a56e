//! What generating asks of the engines, for a state that it knows only by its number.

use crate::analysis::count::{self, Count};
use crate::analysis::space::Numbered;
use crate::engines::Auto;
use crate::layers::{Backwards, Forwards, Paths, Sweep};
use crate::puzzle::{Backward, Cost, Puzzle, Ranking};
use crate::run::{Budget, Error, Halt, Report, Stats, StopReason, View};
use crate::search::{Search, Starts};
use crate::store::{Id, State};

pub(super) trait Solver {
    /// The size of the ranking, if there is one.
    fn ranks(&self) -> Option<u64>;

    /// The state of this rank, as a temporary one.
    fn unrank(&self, rank: u64) -> Option<Id>;

    /// Calls `work` with a sweep back from the goals. The puzzle must have a ranking.
    fn sweep(&self, budget: &Budget, work: &mut SweepWork<'_>) -> Result<(), Halt>;

    /// Finds the least cost from `state`. If it `counts`, it also counts the solutions.
    fn solve(&self, state: Id, search: &Search, counts: bool) -> Result<Proof, Error>;
}

type SweepWork<'a> = dyn FnMut(&mut dyn Layers) -> Result<(), Halt> + 'a;

/// What solving one state came to.
pub(super) struct Proof {
    /// The least cost, or `None` if there is no solution.
    pub depth: Result<Option<Cost>, StopReason>,
    /// Whether the optimal solutions were counted, and there is one.
    pub is_unique: bool,
    pub stats: Stats,
}

/// A breadth-first sweep, seen through its ranks.
pub(super) trait Layers {
    fn layer_len(&self) -> u64;

    fn is_last(&self) -> Result<bool, StopReason>;

    fn each_rank(&self, visit: &mut dyn FnMut(u64)) -> Result<(), StopReason>;

    fn advance(&mut self) -> Result<(), Halt>;
}

impl<P: Puzzle, B> Solver for Numbered<'_, P, B> {
    fn ranks(&self) -> Option<u64> {
        self.puzzle.ranking().map(|ranking| ranking.size())
    }

    fn unrank(&self, rank: u64) -> Option<Id> {
        Some(self.push(self.puzzle.ranking()?.unrank(rank)))
    }

    /// These are the types that `bidirectional` sweeps with, so the sweep is not compiled again.
    fn sweep(&self, budget: &Budget, work: &mut SweepWork<'_>) -> Result<(), Halt> {
        let puzzle = &View {
            puzzle: self.puzzle,
            symmetry: None,
            counts_moves: false,
            keeps_starts: false,
        };
        let (backward, ranking) = (&puzzle.backward(), &puzzle.ranking());
        let (Some(backward), Some(ranks)) = (backward, ranking) else {
            return Err(StopReason::Incomplete.into());
        };
        let graph = Backwards {
            backward,
            forwards: &Forwards::of(puzzle),
        };
        let goals = &mut backward.goals().into_iter();
        let sweep = Sweep::new(&graph, ranking, goals, Paths::Unwanted, budget)?;
        work(&mut (sweep, ranks))
    }

    fn solve(&self, state: Id, search: &Search, counts: bool) -> Result<Proof, Error> {
        let start = [self.state(state).clone()];
        let proof = |report: &Report<P>, is_unique| Proof {
            depth: report.stop_reason().map_or(Ok(report.cost()), Err),
            is_unique,
            stats: report.stats,
        };
        let starts = Starts {
            others: Some(&start),
            separately: false,
        };
        if !counts {
            let reports = search.solve_from(self.puzzle, &starts, &Auto)?;
            return Ok(proof(&reports[0], false));
        }
        let all = &count::optimal_solutions_from(search, self.puzzle, &starts)?[0];
        Ok(proof(all.report(), all.count() == Some(Count::from(1))))
    }
}

impl<S: State, R: Ranking<S>> Layers for (Sweep<'_, S>, &R) {
    fn layer_len(&self) -> u64 {
        self.0.layer_len()
    }

    fn is_last(&self) -> Result<bool, StopReason> {
        match self.0.stop_if_deeper() {
            Err(StopReason::Depth) => Ok(false),
            ending => ending.map(|()| true),
        }
    }

    fn each_rank(&self, visit: &mut dyn FnMut(u64)) -> Result<(), StopReason> {
        let never = &mut |state: &S| {
            visit(self.1.rank(state));
            false
        };
        self.0.find_newest(never).map(drop)
    }

    fn advance(&mut self) -> Result<(), Halt> {
        self.0.advance().map(drop)
    }
}
