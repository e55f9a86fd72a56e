//! What a solve reports: its outcome, a solution that has been replayed, and the work done.

use std::fmt;
use std::time::Duration;

use super::{Error, HeuristicChoice, Stats, StopReason};
use crate::puzzle::{Cost, Number, Puzzle, Symmetry, cheapest, transitions};

/// The outcome of a solve, with what ran and what it took. It displays as a sentence.
#[non_exhaustive]
pub struct Report<P: Puzzle> {
    /// What the search found.
    pub outcome: Outcome<P>,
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
        let found = found.map(|it| (it.cost, it.moves.len()));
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
    pub(super) fn write<V: Number>(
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
pub(super) fn write_work(f: &mut fmt::Formatter<'_>, engine: &str, stats: &Stats) -> fmt::Result {
    let expansions = counted(stats.expanded, "expansion");
    write!(f, " ({engine}, {expansions}, {:.1?}).", stats.elapsed)
}

fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The three ways in which a solve ends. There will never be a fourth.
pub enum Outcome<P: Puzzle> {
    /// A solution was found and replayed.
    Solved(Solution<P>),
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

impl<P: Puzzle> Clone for Outcome<P> {
    fn clone(&self) -> Self {
        match self {
            Self::Solved(solution) => Self::Solved(solution.clone()),
            Self::Unsolvable(reason) => Self::Unsolvable(reason.clone()),
            Self::Stopped(reason) => Self::Stopped(*reason),
        }
    }
}

impl<P: Puzzle> fmt::Debug for Outcome<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solved(solution) => f.debug_tuple("Solved").field(solution).finish(),
            Self::Unsolvable(reason) => f.debug_tuple("Unsolvable").field(reason).finish(),
            Self::Stopped(reason) => f.debug_tuple("Stopped").field(reason).finish(),
        }
    }
}

/// Legal moves from a start to a goal.
pub struct Solution<P: Puzzle> {
    states: Vec<P::State>,
    moves: Vec<P::Move>,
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
        Self {
            states,
            moves,
            cost,
        }
    }

    /// The total cost, which is the number of moves unless the puzzle has costs.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The moves, in order.
    pub fn moves(&self) -> &[P::Move] {
        &self.moves
    }

    /// The start, and then the state after each move.
    pub fn states(&self) -> &[P::State] {
        &self.states
    }

    /// The state that the moves begin from.
    pub fn start(&self) -> &P::State {
        &self.states[0]
    }
}

impl<P: Puzzle> Clone for Solution<P> {
    fn clone(&self) -> Self {
        Self {
            states: self.states.clone(),
            moves: self.moves.clone(),
            cost: self.cost,
        }
    }
}

impl<P: Puzzle> fmt::Debug for Solution<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution")
            .field("cost", &self.cost)
            .field("start", self.start())
            .field("moves", &self.moves)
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
