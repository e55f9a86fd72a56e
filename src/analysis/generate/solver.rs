//! What generating asks of the engines, for a state that it knows only by its number.

use crate::analysis::compare::Row;
use crate::analysis::count::{Count, optimal_solutions_from};
use crate::analysis::space::{Numbered, Space};
use crate::engines::Auto;
use crate::layers::{Graph, Paths, Sweep};
use crate::puzzle::{Backward, Cost, Puzzle, Ranking};
use crate::run::{Budget, Error, Halt, StopReason, View};
use crate::search::{Search, Starts};
use crate::store::{Id, State};

pub(super) trait Solver: Space {
    /// The size of the ranking, if there is one.
    fn ranks(&self) -> Option<u64>;

    /// Calls `work` with a breadth-first sweep back from the goals. The puzzle must have a ranking.
    fn sweep(&self, budget: &Budget, work: &mut SweepWork<'_>) -> Result<(), Halt>;

    /// Solves `state`, and, if it `counts`, says whether only one solution is optimal.
    fn solve(&self, state: Id, search: &Search, counts: bool) -> Result<(Row, bool), Error>;
}

type SweepWork<'a> = dyn FnMut(&mut dyn Layers) -> Result<(), Halt> + 'a;

/// The states of one depth at a time, beginning with the goals.
pub(super) trait Layers {
    /// The depth, and how many states lie there.
    fn layer(&self) -> (Cost, u64);

    /// Goes on to the next depth that has a state, or stays and says that there is none.
    fn advance(&mut self) -> Result<bool, Halt>;

    /// Shows a key for each state. The keys are the same in every run, but their order may not be.
    fn each_key(&self, visit: &mut dyn FnMut(u64)) -> Result<(), StopReason>;

    /// The state of this key, which may be a temporary one.
    fn state(&self, key: u64) -> Id;

    /// Whether `state` has one optimal solution, if the layers can tell.
    fn is_unique(&self, _state: Id) -> Result<Option<bool>, StopReason> {
        Ok(None)
    }
}

impl<P: Puzzle, B: Backward<P::State>> Solver for Numbered<'_, View<'_, P>, B> {
    fn ranks(&self) -> Option<u64> {
        self.puzzle.ranking().map(|ranking| ranking.size())
    }

    /// These are the types that `bidirectional` sweeps with, so the sweep is not compiled again.
    fn sweep(&self, budget: &Budget, work: &mut SweepWork<'_>) -> Result<(), Halt> {
        let puzzle = self.puzzle;
        let (backward, ranking) = (&puzzle.backward(), &puzzle.ranking());
        let (Some(backward), Some(ranks)) = (backward, ranking) else {
            return Err(StopReason::Incomplete.into());
        };
        let graph = Graph::backwards(puzzle, backward, Paths::Unwanted, budget);
        let goals = &mut backward.goals().into_iter();
        let sweep = Sweep::new(&graph, ranking, goals)?;
        let push = &|state| self.push(state);
        work(&mut Swept { sweep, ranks, push })
    }

    fn solve(&self, state: Id, search: &Search, counts: bool) -> Result<(Row, bool), Error> {
        let puzzle = self.puzzle.puzzle;
        let start = [self.state(state).clone()];
        let starts = Starts {
            others: Some(&start),
            separately: false,
        };
        if !counts {
            let reports = search.solve_from(puzzle, &starts, &Auto)?;
            return Ok((Row::of(&reports[0]), false));
        }
        let all = &optimal_solutions_from(search, puzzle, &starts)?[0];
        Ok((Row::of(all.report()), all.count() == Some(Count::from(1))))
    }
}

/// A sweep, whose keys are ranks.
struct Swept<'a, 'b, S> {
    sweep: Sweep<'b, S>,
    ranks: &'a dyn Ranking<S>,
    push: &'a dyn Fn(S) -> Id,
}

impl<S: State> Layers for Swept<'_, '_, S> {
    fn layer(&self) -> (Cost, u64) {
        (self.sweep.depth() as Cost, self.sweep.layer_len())
    }

    fn advance(&mut self) -> Result<bool, Halt> {
        match self.sweep.stop_if_deeper() {
            Ok(()) => Ok(false),
            Err(StopReason::Depth) => self.sweep.advance().map(|_| true),
            Err(reason) => Err(reason.into()),
        }
    }

    fn each_key(&self, visit: &mut dyn FnMut(u64)) -> Result<(), StopReason> {
        let never = &mut |state: &S| {
            visit(self.ranks.rank(state));
            false
        };
        self.sweep.find_newest(never).map(drop)
    }

    fn state(&self, rank: u64) -> Id {
        (self.push)(self.ranks.unrank(rank))
    }
}
