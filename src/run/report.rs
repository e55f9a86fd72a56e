//! What a solve reports: its outcome, a solution that has been replayed, and the work done.

use std::fmt;
use std::time::Duration;

use super::{Error, HeuristicChoice, Stats, StopReason};
use crate::puzzle::{Cost, Number, Puzzle, Route, Symmetry, cheapest, transitions};

/// The outcome of a solve, with what ran and what it took. It displays as a sentence.
#[non_exhaustive]
pub struct Report<P: Puzzle> {
    /// What the search found.
    pub outcome: Outcome<Solution<P>>,
    /// No solution costs less than this.
    pub lower_bound: Cost,
    /// The engine that ran last, which is never `auto`.
    pub engine: String,
    /// Why that engine ran, when another one chose it.
    pub chosen_because: Option<String>,
    /// The heuristic that ran, which is never [`HeuristicChoice::Auto`].
    pub heuristic: HeuristicChoice,
    /// The work done, by all of the [`stages`](Self::stages) together.
    pub stats: Stats,
    /// Each engine that ran, in order, with its share of the work. There are several when `auto`
    /// changed the engine or the heuristic.
    pub stages: Vec<Stage>,
    /// The cheapest solution that a search had found when it stopped.
    pub best: Option<Solution<P>>,
}

impl<P: Puzzle> Report<P> {
    /// The solution, if one was found.
    pub fn solution(&self) -> Option<&Solution<P>> {
        match &self.outcome {
            Outcome::Solved(solution) => Some(solution),
            Outcome::Unsolvable(_) | Outcome::Stopped(_) => None,
        }
    }

    /// The cost of the solution, if one was found.
    pub fn cost(&self) -> Option<Cost> {
        self.solution().map(Solution::cost)
    }

    /// Whether a solution was found and proved to cost the least.
    pub fn is_optimal(&self) -> bool {
        self.cost() == Some(self.lower_bound)
    }

    /// Whether the search proved that there is no solution.
    pub fn is_unsolvable(&self) -> bool {
        matches!(self.outcome, Outcome::Unsolvable(_))
    }

    /// Why the search stopped before an answer, if it did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.outcome {
            Outcome::Stopped(reason) => Some(reason),
            Outcome::Solved(_) | Outcome::Unsolvable(_) => None,
        }
    }

    pub(crate) fn ending(&self) -> Ending {
        match &self.outcome {
            Outcome::Solved(_) if self.is_optimal() => Ending::Optimal,
            Outcome::Solved(_) => Ending::Solved,
            Outcome::Unsolvable(reason) => Ending::Unsolvable(reason.clone()),
            Outcome::Stopped(reason) => Ending::Stopped(*reason),
        }
    }
}

impl<P: Puzzle> fmt::Display for Report<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = self.solution().or(self.best.as_ref());
        let found = found.map(|it| (it.cost, it.moves().len()));
        self.ending().write(f, false, found, self.lower_bound)?;
        write_work(f, &self.engine, &self.stats)
    }
}

/// An outcome without its solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Optimal,
    Solved,
    Unsolvable(String),
    Stopped(StopReason),
}

impl Ending {
    /// Begins a report's sentence. `found` is the value and the length of the best solution.
    fn write<V: Number>(
        &self,
        f: &mut fmt::Formatter<'_>,
        maximises: bool,
        found: Option<(V, usize)>,
        bound: V,
    ) -> fmt::Result {
        let (verb, beyond) = match maximises {
            true => ("earns", "more"),
            false => ("costs", "less"),
        };
        let found = found.map_or("no solution".to_owned(), |(value, moves)| {
            let moves = counted(moves as u64, "move");
            format!("a solution of {moves} that {verb} {value}")
        });
        let limit = format!("none {verb} {beyond} than {bound}");
        match self {
            Self::Optimal => write!(f, "Found {found}, which is optimal"),
            Self::Solved => write!(f, "Found {found}, and {limit}"),
            Self::Unsolvable(reason) => write!(f, "There is no solution: {reason}"),
            Self::Stopped(reason) => write!(f, "Stopped ({reason}) with {found}, and {limit}"),
        }
    }
}

/// Ends a report's sentence.
fn write_work(f: &mut fmt::Formatter<'_>, engine: &str, stats: &Stats) -> fmt::Result {
    let expansions = counted(stats.expanded, "expansion");
    write!(f, " ({engine}, {expansions}, {:.1?}).", stats.elapsed)
}

fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The three ways in which a solve ends. There will never be a fourth. `S` is the [`Solution`].
#[derive(Clone, Debug)]
pub enum Outcome<S> {
    /// A solution was found and replayed.
    Solved(S),
    /// There is no solution, for the reason given.
    Unsolvable(String),
    /// The search stopped before it knew.
    Stopped(StopReason),
}

// Deriving these would ask the puzzle itself to be `Clone` and `Debug`.

impl<P: Puzzle> Clone for Report<P> {
    fn clone(&self) -> Self {
        Self {
            outcome: self.outcome.clone(),
            engine: self.engine.clone(),
            chosen_because: self.chosen_because.clone(),
            stages: self.stages.clone(),
            best: self.best.clone(),
            ..*self
        }
    }
}

impl<P: Puzzle> fmt::Debug for Report<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("outcome", &self.outcome)
            .field("lower_bound", &self.lower_bound)
            .field("engine", &self.engine)
            .field("chosen_because", &self.chosen_because)
            .field("heuristic", &self.heuristic)
            .field("stats", &self.stats)
            .field("stages", &self.stages)
            .field("best", &self.best)
            .finish()
    }
}

/// Legal moves from a start to a goal.
pub struct Solution<P: Puzzle> {
    pub(crate) path: Route<P::State, P::Move>,
    cost: Cost,
}

impl<P: Puzzle> Solution<P> {
    /// Plays an engine's path from the real start, taking the cheapest move at each step.
    ///
    /// Each move is chosen in the state that the last one really led to. The engine's own may be
    /// only equal to that, or with a `symmetry` only of the same class, and have other moves.
    pub(crate) fn replay(
        puzzle: &P,
        starts: &[P::State],
        path: &[P::State],
        symmetry: Option<&dyn Symmetry<P::State>>,
    ) -> Result<Self, Error> {
        let broken = |fault: String| Err(Error::broken_contract(fault));
        let is_alike = |real: &P::State, seen: &P::State| {
            real == seen
                || symmetry.is_some_and(|it| it.representative(real) == it.representative(seen))
        };
        let Some((first, rest)) = path.split_first() else {
            return broken("the path found is empty".into());
        };
        let Some(start) = starts.iter().find(|start| is_alike(start, first)) else {
            return broken(format!("the path found begins at {first:?}, not a start"));
        };
        let mut states = Vec::with_capacity(path.len());
        let (mut moves, mut cost, mut at) = (Vec::with_capacity(rest.len()), 0, start.clone());
        for to in rest {
            let Some(step) = cheapest(transitions(puzzle, &at), |next| is_alike(next, to)) else {
                let class = symmetry.map_or("", |_| " or its like, so the symmetry may be false");
                return broken(format!("no move leads from {at:?} to {to:?}{class}"));
            };
            states.push(std::mem::replace(&mut at, step.next));
            moves.push(step.played);
            cost += step.cost;
        }
        if !puzzle.is_goal(&at) {
            return broken(format!("the path found ends at {at:?}, not a goal"));
        }
        states.push(at);
        Ok(Self::played(states, moves, cost))
    }

    /// A solution whose maker has just played these moves by the rules.
    pub(crate) fn played(states: Vec<P::State>, moves: Vec<P::Move>, cost: Cost) -> Self {
        let path = Route { states, moves };
        Self { path, cost }
    }

    /// The total cost, which is the number of moves unless the puzzle has costs.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The moves, in order.
    pub fn moves(&self) -> &[P::Move] {
        &self.path.moves
    }

    /// The start, and then the state after each move.
    pub fn states(&self) -> &[P::State] {
        &self.path.states
    }

    /// The state that the moves begin from.
    pub fn start(&self) -> &P::State {
        &self.path.states[0]
    }
}

impl<P: Puzzle> Clone for Solution<P> {
    fn clone(&self) -> Self {
        Self {
            path: self.path.clone(),
            cost: self.cost,
        }
    }
}

impl<P: Puzzle> fmt::Debug for Solution<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution")
            .field("cost", &self.cost)
            .field("start", self.start())
            .field("moves", &self.path.moves)
            .finish()
    }
}

/// One engine's part in a search.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// The engine that ran.
    pub engine: String,
    /// The heuristic that it used.
    pub heuristic: HeuristicChoice,
    /// Whether it visited only one state of each class of the puzzle's symmetry.
    pub symmetry: bool,
    /// Its share of [`Stats::expanded`].
    pub expanded: u64,
    /// Its share of [`Stats::generated`].
    pub generated: u64,
    /// Its share of [`Stats::elapsed`].
    pub elapsed: Duration,
}

impl Stage {
    /// Takes on the work of `other` if the two are alike, and says whether they are.
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let is_alike = (&self.engine, self.heuristic, self.symmetry)
            == (&other.engine, other.heuristic, other.symmetry);
        if is_alike {
            self.expanded += other.expanded;
            self.generated += other.generated;
            self.elapsed += other.elapsed;
        }
        is_alike
    }
}

/// The outcome of a solve in the problem's own numbers: what a solution earns, or what it costs if
/// costs are real. `V` is `i64` or `f64`. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValueReport<S, M, V> {
    /// The best solution found, even by a search that stopped.
    pub best: Option<ValueSolution<S, M, V>>,
    /// No solution earns more than this, or costs less.
    pub bound: V,
    /// The engine that ran last, which is never `auto`.
    pub engine: String,
    /// The work done, by all of the [`stages`](Self::stages) together.
    pub stats: Stats,
    /// Each engine that ran, in order, with its share of the work.
    pub stages: Vec<Stage>,
    pub(crate) ending: Ending,
    pub(crate) maximises: bool,
}

impl<S, M, V: Number> ValueReport<S, M, V> {
    /// The solution, if the search ended with one. See also [`best`](Self::best).
    pub fn solution(&self) -> Option<&ValueSolution<S, M, V>> {
        let is_solved = matches!(self.ending, Ending::Optimal | Ending::Solved);
        self.best.as_ref().filter(|_| is_solved)
    }

    /// What the solution earns or costs, if the search ended with one.
    pub fn value(&self) -> Option<V> {
        self.solution().map(ValueSolution::value)
    }

    /// By how much, at most, some solution beats the [`best`](Self::best) one found.
    pub fn gap(&self) -> Option<V> {
        Some(self.best.as_ref()?.value.distance_to(self.bound))
    }

    /// Whether a solution was found and proved best, to within the [`tolerance`](Self::tolerance).
    pub fn is_optimal(&self) -> bool {
        self.ending == Ending::Optimal
    }

    /// The gap that rounding leaves in a solution that [is optimal](Self::is_optimal). It is 0 for
    /// integers. For real numbers it is usually about a billionth of the value.
    pub fn tolerance(&self) -> Option<V> {
        self.gap().filter(|_| self.is_optimal())
    }

    /// Whether the search proved that there is no solution.
    pub fn is_unsolvable(&self) -> bool {
        matches!(self.ending, Ending::Unsolvable(_))
    }

    /// Why the search stopped before an answer, if it did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.ending {
            Ending::Stopped(reason) => Some(reason),
            _ => None,
        }
    }
}

impl<S, M> ValueReport<S, M, f64> {
    /// The [`value`](Self::value), by the name that it has where moves cost.
    pub fn cost(&self) -> Option<f64> {
        self.value()
    }
}

impl<S, M, V: Number> fmt::Display for ValueReport<S, M, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = self.best.as_ref().map(|it| (it.value, it.moves().len()));
        self.ending.write(f, self.maximises, found, self.bound)?;
        if let Some(tolerance) = self.tolerance().map(V::to_real).filter(|&it| it > 0.0) {
            write!(f, " to within {tolerance:.1e}")?;
        }
        write_work(f, &self.engine, &self.stats)
    }
}

/// Legal moves from a start to a goal, and what they earn or cost.
#[derive(Clone, Debug)]
pub struct ValueSolution<S, M, V> {
    pub(crate) value: V,
    pub(crate) path: Route<S, M>,
}

impl<S, M, V: Copy> ValueSolution<S, M, V> {
    /// The sum of the moves' own rewards or costs.
    pub fn value(&self) -> V {
        self.value
    }

    /// The moves, in order.
    pub fn moves(&self) -> &[M] {
        &self.path.moves
    }

    /// The start, and then the state after each move.
    pub fn states(&self) -> &[S] {
        &self.path.states
    }
}
