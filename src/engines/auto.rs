//! Choosing an engine.

use super::anytime::seeker;
use super::astar::{BestFirst, Order, reduced_for_best_first};
use super::ida::{Aim, deepen};
use super::{AStar, Bae, Bfs, Bidirectional, Dijkstra, Ida, Try, within};
use crate::puzzle::abstraction::if_forgetting;
use crate::puzzle::{Heuristic, Puzzle, if_listed, if_offered};
use crate::run::{Census, Engine, EngineInfo, Finding, Halt, HeuristicChoice, Run, StopReason};

/// Chooses an engine that finds the least cost, from what the puzzle offers. The report names each
/// engine that ran, and says why the last was chosen.
///
/// With a heuristic it starts [`AStar`], and turns to [`Ida`] if the search is long, states own no
/// memory and few paths lead to the same ones. Otherwise, if there are consistent estimates both ways, it turns to
/// [`Bae`]. If memory runs out, it tries the engines that need less. Without a heuristic it runs
/// [`Bidirectional`] if there are predecessors, and otherwise [`Bfs`], or [`Dijkstra`] where moves
/// have costs. With a [`Dominance`](crate::Dominance) it runs [`AStar`] alone, as the others would
/// lose that pruning.
///
/// Given a heuristic, features or stages, it leaves up to a tenth of its time or node limit for
/// finding some solution, which is the [`best`](crate::Report::best) of a report that stopped.
#[derive(Clone, Copy, Debug, Default)]
pub struct Auto;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    AStar,
    Ida,
    Bae,
    Bidirectional,
    Bfs,
    Dijkstra,
}

const SUITS_IDA: &str = "there is a heuristic, and few states are reached twice";

/// A search of fewer expansions is over before another engine could gain on `astar`.
const SMALL_SEARCH: u64 = 2_000;

/// Where more successors than this have been seen before, no pruning of moves would save `ida`.
const HOPELESS_REPEATS: f64 = 0.5;

/// Where a small search meets more priorities than this, each bound adds too few states.
const MOST_BOUNDS_FOR_IDA: u64 = 16;

/// If `ida` needs more expansions to pass the bound of `astar` than this many for each successor
/// that `astar` made, paths meet further down than its probes look.
const PATIENCE_WITH_IDA: u64 = 16;

/// After this many expansions of `astar`, listing the goals and starting again costs little.
const LONG_SEARCH: u64 = 50_000;

type Solved<P> = Result<Finding<<P as Puzzle>::State>, Halt>;

impl Choice {
    /// The engine to begin with, and why.
    fn first<P: Puzzle>(puzzle: &P, heuristic: HeuristicChoice) -> (Self, &'static str) {
        match heuristic {
            _ if puzzle.dominance().is_some() => (Self::AStar, "some states dominate others"),
            HeuristicChoice::None if puzzle.backward().is_some() => (
                Self::Bidirectional,
                "there are predecessors and no heuristic",
            ),
            HeuristicChoice::None if puzzle.costs().is_none() => {
                (Self::Bfs, "there is no heuristic and no predecessors")
            }
            HeuristicChoice::None => (
                Self::Dijkstra,
                "moves have costs, and there is no heuristic",
            ),
            // A closure's tables are dear to look up, so `ida` must first show that it suits.
            HeuristicChoice::Tables if if_forgetting(&puzzle.abstraction(), drop).is_none() => {
                (Self::Ida, SUITS_IDA)
            }
            _ => (Self::AStar, "there is a heuristic"),
        }
    }

    fn info(self) -> EngineInfo {
        match self {
            Self::AStar => AStar.info(),
            Self::Ida => Ida.info(),
            Self::Bae => Bae.info(),
            Self::Bidirectional => Bidirectional.info(),
            Self::Bfs => Bfs.info(),
            Self::Dijkstra => Dijkstra.info(),
        }
    }

    /// Reports this choice, and passes `run` on.
    fn on<'r, 'a, P: Puzzle>(self, run: &'r Run<'a, P>, because: &'static str) -> &'r Run<'a, P> {
        run.hand_over(&self.info(), Some(because));
        run
    }

    /// Runs the engine, which is not even compiled for a puzzle that could never call for it.
    #[inline(never)]
    fn solve<P: Puzzle>(self, run: &Run<'_, P>, because: &'static str) -> Option<Solved<P>> {
        let (puzzle, run_on) = (run.puzzle(), || self.on(run, because));
        match self {
            Self::AStar => if_offered(puzzle.dominance(), |_| AStar.solve(run_on())),
            Self::Ida => if_estimated(run, || Ida.solve(run_on())),
            Self::Bae => if_offered(puzzle.heuristic_from_start(), |_| Bae.solve(run_on())),
            Self::Bidirectional => if_offered(puzzle.backward(), |_| Bidirectional.solve(run_on())),
            Self::Bfs => Some(Bfs.solve(run_on())),
            Self::Dijkstra => if_offered(puzzle.costs(), |_| Dijkstra.solve(run_on())),
        }
    }
}

impl Auto {
    /// The exact search.
    pub(super) fn prove<P: Puzzle>(run: &Run<'_, P>) -> Solved<P> {
        let (first, because) = Choice::first(run.puzzle(), run.heuristic_choice());
        let solved = match run.is_guided() && run.puzzle().dominance().is_none() {
            true => if_guided(run, || match guided(run, first, because) {
                Err(Halt::Stopped(StopReason::Memory)) => in_less_memory(run),
                solved => solved,
            }),
            false => first.solve(run, because),
        };
        solved.unwrap_or(Err(StopReason::Incomplete.into()))
    }
}

impl Engine for Auto {
    fn info(&self) -> EngineInfo {
        let summary = "Chooses from what the puzzle offers: the least cost";
        EngineInfo::new("auto", summary)
            .using_heuristic()
            .exploring()
            .counting_classes()
            .keeping_reserve()
    }

    fn first_choice<P: Puzzle>(
        &self,
        puzzle: &P,
        heuristic: HeuristicChoice,
    ) -> Option<(EngineInfo, &'static str)> {
        let (first, because) = Choice::first(puzzle, heuristic);
        Some((first.info(), because))
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Solved<P> {
        if !run.budget().is_spending_reserve() {
            return Self::prove(run);
        }
        let (puzzle, settle) = (run.puzzle(), || seeker::settle_for_any(run));
        if_offered(puzzle.heuristic(), |_| settle())
            .or_else(|| if_offered(puzzle.features(), |_| settle()))
            .or_else(|| if_offered(puzzle.stages(), |_| settle()))
            .transpose()?;
        Err(StopReason::Incomplete.into())
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        Bfs.explore(Choice::Bfs.on(run, "it explores in memory"), census)
    }
}

fn guided<P: Puzzle>(run: &Run<'_, P>, first: Choice, because: &'static str) -> Solved<P> {
    let mut astar = None;
    let begin = |run| BestFirst::new(reduced_for_best_first(run), Order::Sum);
    if first == Choice::AStar {
        let astar = astar.insert(begin(first.on(run, because))?);
        if let Some(finding) = astar.go_on_to(SMALL_SEARCH)? {
            return Ok(finding);
        }
        // The sum falls where a heuristic was inflated on purpose. `astar` then heads for a good
        // solution, while `ida` would take any within its bound.
        if astar.has_fallen {
            return Ok(astar.finish()?);
        }
    }
    let by_ida = if_estimated(run, || by_ida_if_tree_like(run, astar.as_ref()));
    if let Some(finding) = by_ida.transpose()?.flatten() {
        return Ok(finding);
    }
    let because = "there is a heuristic, and `ida` would make too many states twice";
    reduced_for_best_first(Choice::AStar.on(run, because));
    let mut astar = astar.map_or_else(|| begin(run), Ok)?;
    if !is_guided_both_ways(run) {
        return Ok(astar.finish()?);
    }
    if let Some(finding) = astar.go_on_to(LONG_SEARCH)? {
        return Ok(finding);
    }
    drop(astar);
    let because = "the search is long, and there are estimates both ways";
    (Choice::Bae.solve(run, because)).unwrap_or(Err(StopReason::Incomplete.into()))
}

/// Solves by `ida`, unless many paths meet.
fn by_ida_if_tree_like<P: Puzzle>(
    run: &Run<'_, P>,
    astar: Option<&BestFirst<'_, P>>,
) -> Result<Option<Finding<P::State>>, Halt> {
    if astar.is_some_and(|astar| !might_suit_ida(astar)) {
        return Ok(None);
    }
    let (run, budget) = (Choice::Ida.on(run, SUITS_IDA), run.budget());
    let ida = || Ok(deepen(run, Aim::SpeedOnTrees)?);
    let is_not_passed = |astar: &&BestFirst<'_, P>| budget.lower_bound() <= astar.bound;
    if let Some(astar) = astar.filter(is_not_passed) {
        match within(budget, PATIENCE_WITH_IDA * astar.looked_up(), ida)? {
            Try::Done(found) => return Ok(found),
            _ if is_not_passed(&astar) => return Ok(None),
            _ => {}
        }
    }
    ida()
}

/// `ida` makes states again so as not to store them. That pays only where they are cheap to make,
/// few paths meet, and few bounds must be tried.
fn might_suit_ida<P: Puzzle>(astar: &BestFirst<'_, P>) -> bool {
    let repeats = 1.0 - astar.stored() as f64 / astar.looked_up().max(1) as f64;
    !std::mem::needs_drop::<P::State>()
        && repeats < HOPELESS_REPEATS
        && astar.rises <= MOST_BOUNDS_FOR_IDA
}

/// `ida` needs least, but comes last: where many paths meet, it is far the slowest.
fn in_less_memory<P: Puzzle>(run: &Run<'_, P>) -> Solved<P> {
    let puzzle = run.puzzle();
    let by_layers = match puzzle.backward() {
        _ if puzzle.costs().is_some() => None,
        Some(_) => Some(Choice::Bidirectional),
        None => puzzle.ranking().map(|_| Choice::Bfs),
    };
    for choice in by_layers.into_iter().chain([Choice::Ida]) {
        match choice.solve(run, "storing every state took too much memory") {
            None | Some(Err(Halt::Stopped(StopReason::Memory))) => {}
            Some(solved) => return solved,
        }
    }
    Err(StopReason::Memory.into())
}

// These keep `work` from being compiled for a puzzle that could never use it.

fn if_estimated<P: Puzzle, T>(run: &Run<'_, P>, work: impl Fn() -> T) -> Option<T> {
    let puzzle = run.puzzle();
    if_offered(puzzle.heuristic(), |_| work())
        .or_else(|| if_offered(puzzle.abstraction(), |_| work()))
}

fn if_guided<P: Puzzle, T>(run: &Run<'_, P>, work: impl Fn() -> T) -> Option<T> {
    if_estimated(run, &work).or_else(|| if_listed(run.puzzle().heuristics(), |_| work()))
}

/// Tables are left to `astar`: nothing guides the way back as well as they guide the way there.
fn is_guided_both_ways<P: Puzzle>(run: &Run<'_, P>) -> bool {
    let back = run.puzzle().heuristic_from_start();
    run.heuristic_choice() == HeuristicChoice::Basic
        && run.heuristic().is_consistent()
        && back.is_some_and(|back| back.is_consistent())
        && run.puzzle().backward().is_some()
}
