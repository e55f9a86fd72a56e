//! The run that an engine is handed.

use std::fmt;
use std::sync::Mutex;

use super::budget::lock;
use super::{Budget, EngineInfo, HeuristicChoice};
use crate::puzzle::{Cost, Heuristic, Puzzle, move_cost};

/// One search, as an [`Engine`](super::Engine) sees it: the puzzle, where to begin, the heuristic that the user
/// chose, and the budget to work within.
pub struct Run<'a, P: Puzzle> {
    puzzle: &'a P,
    starts: &'a [P::State],
    guidance: Guidance<'a, P::State>,
    budget: &'a Budget,
    delegate: Mutex<Option<Delegate>>,
}

/// The engine that took over from the one asked for.
#[derive(Clone)]
pub(crate) struct Delegate {
    pub engine: EngineInfo,
    pub because: &'static str,
}

/// Estimates are capped far above any real cost, so that adding a few never overflows.
pub(crate) const HIGHEST_ESTIMATE: Cost = 1 << 61;

/// The source of a run's estimates.
pub(crate) enum Guidance<'a, S> {
    None,
    Basic,
    Tables(&'a dyn Heuristic<S>),
}

impl<'a, P: Puzzle> Run<'a, P> {
    pub(crate) fn new(
        puzzle: &'a P,
        starts: &'a [P::State],
        guidance: Guidance<'a, P::State>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            puzzle,
            starts,
            guidance,
            budget,
            delegate: Mutex::new(None),
        }
    }

    /// The rules.
    pub fn puzzle(&self) -> &'a P {
        self.puzzle
    }

    /// The states to begin from, which may be only some of the puzzle's own. When solving, there
    /// is at least one, and none of them is a goal.
    pub fn starts(&self) -> &'a [P::State] {
        self.starts
    }

    /// The limits and counters.
    pub fn budget(&self) -> &'a Budget {
        self.budget
    }

    /// The heuristic that the user chose, which is zero everywhere if there is none.
    #[inline(always)]
    pub fn heuristic(&self) -> impl Heuristic<P::State> + use<'a, P> {
        match self.guidance {
            Guidance::None => Chosen::Zero,
            Guidance::Basic => self.puzzle.heuristic().map_or(Chosen::Zero, Chosen::Own),
            Guidance::Tables(tables) => Chosen::Tables(tables),
        }
    }

    /// Where [`heuristic`](Self::heuristic) comes from.
    pub fn heuristic_choice(&self) -> HeuristicChoice {
        match self.guidance {
            Guidance::None => HeuristicChoice::None,
            Guidance::Basic => HeuristicChoice::Basic,
            Guidance::Tables(_) => HeuristicChoice::Tables,
        }
    }

    pub(crate) fn is_guided(&self) -> bool {
        !matches!(self.guidance, Guidance::None)
    }

    /// The cost of a move in a state, which is 1 unless the puzzle has costs.
    #[inline(always)]
    pub fn costs(&self) -> impl Fn(&P::State, &P::Move) -> Cost + Sync + use<'a, P> {
        let costs = self.puzzle.costs();
        #[inline(always)]
        move |state, played| move_cost(&costs, state, played)
    }

    /// Reports another engine as the one that ran.
    pub(crate) fn hand_over(&self, delegate: Delegate) {
        *lock(&self.delegate) = Some(delegate);
    }

    pub(crate) fn delegate(&self) -> Option<Delegate> {
        lock(&self.delegate).clone()
    }
}

impl<P: Puzzle> fmt::Debug for Run<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("starts", &self.starts)
            .field("heuristic", &self.heuristic_choice())
            .finish_non_exhaustive()
    }
}

/// One type for every choice, so that an engine is compiled once. The branch is always predicted.
enum Chosen<'a, S, H> {
    Zero,
    Own(H),
    Tables(&'a dyn Heuristic<S>),
}

impl<S, H: Heuristic<S>> Heuristic<S> for Chosen<'_, S, H> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        match self {
            Self::Zero => 0,
            Self::Own(heuristic) => heuristic.estimate(state).min(HIGHEST_ESTIMATE),
            Self::Tables(tables) => tables.estimate(state).min(HIGHEST_ESTIMATE),
        }
    }

    fn is_consistent(&self) -> bool {
        match self {
            Self::Zero => true,
            Self::Own(heuristic) => heuristic.is_consistent(),
            Self::Tables(tables) => tables.is_consistent(),
        }
    }
}
