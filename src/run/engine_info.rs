//! What an engine says of itself.

use std::fmt;

use super::Error;
use crate::puzzle::Puzzle;

/// An engine's name, and what it needs and can do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use]
pub struct EngineInfo {
    /// The value of `--engine`.
    pub name: String,
    /// One line for `search list`.
    pub summary: String,
    /// The capabilities without which it is refused before it starts.
    pub needs: Vec<Need>,
    /// Whether it reads [`Run::heuristic`](super::Run::heuristic).
    pub uses_heuristic: bool,
    /// Whether it implements [`Engine::explore`](super::Engine::explore).
    pub explores: bool,
    // Each of these is set and explained by a method below.
    pub(crate) needs_consistency: bool,
    pub(crate) keeps_reserve: bool,
    pub(crate) is_anytime: bool,
    pub(crate) goes_by_depth: bool,
    pub(crate) counts_moves: bool,
    pub(crate) counts_classes: bool,
    pub(crate) finds_several: bool,
}

impl EngineInfo {
    /// Describes an engine that needs nothing, uses no heuristic and only solves.
    pub fn new(name: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            summary: summary.into(),
            ..Self::default()
        }
    }

    /// Declares a capability that the engine cannot run without.
    pub fn needing(mut self, need: Need) -> Self {
        self.needs.push(need);
        self
    }

    /// Declares that the engine reads [`Run::heuristic`](super::Run::heuristic).
    pub fn using_heuristic(mut self) -> Self {
        self.uses_heuristic = true;
        self
    }

    /// Declares that the engine implements [`Engine::explore`](super::Engine::explore).
    pub fn exploring(mut self) -> Self {
        self.explores = true;
        self
    }

    /// Declares that when a limit stops the engine, the best solution that it has
    /// [offered](super::Run::offer) is its answer.
    pub fn anytime(mut self) -> Self {
        self.is_anytime = true;
        self
    }

    /// Declares that the engine keeps to [`Run::depth_limit`](super::Run::depth_limit) by itself.
    /// Any other is stopped once its lower bound passes the limit, and so is refused a limit where
    /// moves have costs.
    pub fn going_by_depth(mut self) -> Self {
        self.goes_by_depth = true;
        self
    }

    /// Declares that the engine ignores a heuristic that is not consistent, so that no such tables
    /// are built for it.
    pub fn needing_consistency(mut self) -> Self {
        self.needs_consistency = true;
        self
    }

    /// Asks to be handed the puzzle as if every move cost 1.
    pub fn counting_moves(mut self) -> Self {
        self.counts_moves = true;
        self
    }

    /// Declares that, exploring up to symmetry, the engine calls
    /// [`Census::add_classes`](super::Census::add_classes).
    pub fn counting_classes(mut self) -> Self {
        self.counts_classes = true;
        self
    }

    /// Declares that the engine looks for more than one solution, and so runs even if a start is a
    /// goal.
    pub fn finding_several(mut self) -> Self {
        self.finds_several = true;
        self
    }

    /// Asks that up to a tenth of the limits be held back, if the puzzle has a heuristic or
    /// features. When the engine stops, it is run again on that, to find any solution at all.
    /// [`Budget::is_spending_reserve`](super::Budget::is_spending_reserve) tells the second run.
    pub fn keeping_reserve(mut self) -> Self {
        self.keeps_reserve = true;
        self
    }

    /// Refuses a puzzle that lacks what the engine needs.
    pub(crate) fn admit<P: Puzzle>(&self, puzzle: &P) -> Result<(), Error> {
        match self.needs.iter().find(|need| !need.is_met_by(puzzle)) {
            Some(&need) => Err(self.lacks(need)),
            None => Ok(()),
        }
    }

    pub(crate) fn lacks(&self, need: Need) -> Error {
        let name = &self.name;
        Error::unsupported(format!(
            "`{name}` needs {need}, which this puzzle does not offer"
        ))
    }

    pub(crate) fn cannot_explore(&self) -> Error {
        Error::unsupported(format!("`{}` cannot explore; use `bfs`", self.name))
    }
}

/// A capability that an engine cannot run without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Need {
    /// [`Puzzle::backward`].
    Backward,
    /// [`Puzzle::ranking`].
    Ranking,
    /// [`Puzzle::packing`], or else [`Puzzle::compact`].
    Packing,
}

impl Need {
    fn is_met_by<P: Puzzle>(self, puzzle: &P) -> bool {
        match self {
            Self::Backward => puzzle.backward().is_some(),
            Self::Ranking => puzzle.ranking().is_some(),
            Self::Packing => puzzle.packing().is_some() || puzzle.compact().is_some(),
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Backward => "predecessors",
            Self::Ranking => "ranking",
            Self::Packing => "packing",
        })
    }
}
