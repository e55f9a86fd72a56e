//! Best-first search. A*, plain and weighted, Dijkstra's algorithm and greedy search differ only in
//! the order of their open list.

mod best_first;
mod open;
mod shard;

use crate::puzzle::{Puzzle, move_cost};
use crate::run::{
    Engine, EngineInfo, Error, Finding, Halt, HeuristicChoice, Run, StopReason, least_gain,
};
pub(crate) use best_first::BestFirst;
pub(crate) use open::Order;
pub(crate) use shard::Aim;
use shard::Visitor;

/// A*: the least cost, expanding only states that the heuristic cannot rule out.
///
/// It reopens a state that is reached more cheaply, so the heuristic need not be consistent.
/// Without one it is Dijkstra's algorithm.
#[derive(Clone, Copy, Debug, Default)]
pub struct AStar;

impl Engine for AStar {
    fn info(&self) -> EngineInfo {
        let summary = "A*: the least cost, or within a factor of it when weighted";
        EngineInfo::new("astar", summary).using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        solve(run, Order::Sum)
    }
}

/// Dijkstra's algorithm, or uniform-cost search: the least cost, with no heuristic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dijkstra;

impl Dijkstra {
    /// Shows `visitor` every state that legal moves reach, nearest first.
    pub(crate) fn visit<P: Puzzle>(
        run: &Run<'_, P>,
        visitor: &mut Visitor<'_, P::State>,
    ) -> Result<(), StopReason> {
        let aim = Aim::Everywhere(&|state, list| {
            let costs = run.puzzle().costs();
            let add = |played, next| list.push((next, move_cost(&costs, state, &played)));
            run.puzzle().successors(state, add);
        });
        let mut search = BestFirst::empty(run, Order::Sum);
        search.add_starts(&aim)?;
        let mut meter = run.budget().meter();
        loop {
            let goes_on = search.step_alone(&aim, Some(visitor), &mut meter);
            search.report();
            if !goes_on? {
                return Ok(());
            }
        }
    }
}

impl Engine for Dijkstra {
    fn info(&self) -> EngineInfo {
        let summary = "Dijkstra's uniform-cost search: the least cost, with no heuristic";
        EngineInfo::new("dijkstra", summary)
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        AStar.solve(run)
    }
}

/// Greedy best-first search: some solution, by always expanding the state of the least estimate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Greedy;

impl Engine for Greedy {
    fn info(&self) -> EngineInfo {
        let summary = "Greedy best-first search: some solution, by the heuristic alone";
        EngineInfo::new("greedy", summary).using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        solve(run, Order::Greedy)
    }
}

/// A* that trusts its heuristic more, to find sooner a solution that costs at most `weight` times
/// the least. The report's lower bound is what it proved, which is often better than that.
#[derive(Clone, Copy, Debug)]
pub struct WeightedAStar {
    order: Order,
}

impl WeightedAStar {
    /// Multiplies every estimate by `weight`.
    ///
    /// # Errors
    ///
    /// Fails unless `weight` is a finite number, at least 1.
    pub fn new(weight: f64) -> Result<Self, Error> {
        if !weight.is_finite() || weight < 1.0 {
            let message = format!("the weight must be a finite number, at least 1, not {weight}");
            return Err(Error::invalid(message));
        }
        let order = Order::weighted(weight);
        Ok(Self { order })
    }
}

impl Engine for WeightedAStar {
    fn info(&self) -> EngineInfo {
        AStar.info()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        solve(run, self.order)
    }
}

fn solve<P: Puzzle>(run: &Run<'_, P>, order: Order) -> Result<Finding<P::State>, Halt> {
    Ok(BestFirst::new(reduced_for_best_first(run), order)?.finish()?)
}

/// Tables lead so straight to the goal that few states of one class are met.
pub(crate) fn reduced_for_best_first<'r, 'a, P: Puzzle>(run: &'r Run<'a, P>) -> &'r Run<'a, P> {
    match run.heuristic_choice() {
        HeuristicChoice::Tables => run,
        _ => run.reduced_if(least_gain::HASHED),
    }
}
