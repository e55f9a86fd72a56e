//! What an engine is.

use super::{Census, EngineInfo, Halt, HeuristicChoice, Run, View};
use crate::puzzle::Puzzle;

/// A search algorithm. Its methods are generic, so it cannot know any one puzzle.
///
/// An engine counts its work on a [`Meter`](super::Meter), which is also how it obeys the limits,
/// and returns the states of a path. The library replays them, so a wrong path never gets out.
///
/// ```
/// use std::collections::HashSet;
/// use puzzle_search::Puzzle;
/// use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Run};
///
/// struct DepthFirst;
///
/// impl Engine for DepthFirst {
///     fn info(&self) -> EngineInfo {
///         EngineInfo::new("dfs", "Depth-first search: any solution, however long")
///     }
///
///     fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
///         let mut meter = run.budget().meter();
///         let mut stack: Vec<_> = run.starts().iter().map(|start| (0, start.clone())).collect();
///         let (mut path, mut seen) = (Vec::new(), HashSet::new());
///         while let Some((depth, state)) = stack.pop() {
///             if !seen.insert(state.clone()) {
///                 continue;
///             }
///             path.truncate(depth);
///             path.push(state.clone());
///             if run.puzzle().is_goal(&state) {
///                 return Ok(Finding::Path(path));
///             }
///             meter.expand()?;
///             run.puzzle().successors(&state, |_, next| {
///                 meter.generate(1);
///                 stack.push((depth + 1, next));
///             });
///         }
///         Ok(Finding::Exhausted)
///     }
/// }
/// ```
pub trait Engine: Send + Sync {
    /// The engine's name, and what it needs and can do.
    fn info(&self) -> EngineInfo;

    /// Searches for a path from one of the run's starts to a goal.
    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt>;

    /// Visits every state that legal moves reach, ignoring goals and dead ends, and records each
    /// depth in `census`. Called only if [`EngineInfo::exploring`] was declared.
    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        let _ = (run, census);
        refuse_to_explore(self)
    }

    /// For an engine that only [hands over](Run::hand_over) to others: the one that it would begin
    /// with, and why. A report names it when the answer needed no search.
    fn first_choice<P: Puzzle>(
        &self,
        puzzle: &P,
        heuristic: HeuristicChoice,
    ) -> Option<(EngineInfo, &'static str)> {
        let _ = (puzzle, heuristic);
        None
    }
}

/// Apart, so that it is not compiled again for each type of puzzle.
#[inline(never)]
fn refuse_to_explore(engine: &(impl Engine + ?Sized)) -> Result<(), Halt> {
    Err(engine.info().cannot_explore().into())
}

/// What an engine found. A path is its states, from a start to a goal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding<S> {
    /// A path proved to cost the least.
    Optimal(Vec<S>),
    /// A path that counts as optimal only if it meets the run's lower bound.
    Path(Vec<S>),
    /// A proof that there is no path.
    Exhausted,
}

/// Any [`Engine`], fixed to one type of puzzle so that it can be chosen at run time.
///
/// Every engine is one already: `&Bfs` coerces to `&dyn DynEngine<P>`. That costs one virtual
/// call a search, and none a state.
pub trait DynEngine<P: Puzzle>: Erased<P> {
    /// The same as [`Engine::info`].
    fn describe(&self) -> EngineInfo;
}

impl<P: Puzzle, E: Engine> DynEngine<P> for E {
    fn describe(&self) -> EngineInfo {
        self.info()
    }
}

/// What a search calls. It is not exported, which seals [`DynEngine`].
pub trait Erased<P: Puzzle>: Send + Sync {
    fn run_solve(&self, run: &Run<'_, View<'_, P>>) -> Result<Finding<P::State>, Halt>;

    fn run_explore(
        &self,
        run: &Run<'_, View<'_, P>>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt>;

    fn begins_with(
        &self,
        puzzle: &P,
        heuristic: HeuristicChoice,
    ) -> Option<(EngineInfo, &'static str)>;
}

impl<P: Puzzle, E: Engine> Erased<P> for E {
    fn run_solve(&self, run: &Run<'_, View<'_, P>>) -> Result<Finding<P::State>, Halt> {
        self.solve(run)
    }

    fn run_explore(
        &self,
        run: &Run<'_, View<'_, P>>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        self.explore(run, census)
    }

    fn begins_with(
        &self,
        puzzle: &P,
        heuristic: HeuristicChoice,
    ) -> Option<(EngineInfo, &'static str)> {
        self.first_choice(puzzle, heuristic)
    }
}
