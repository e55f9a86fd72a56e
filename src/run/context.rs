//! The run that an engine is handed.

use super::{Budget, EngineInfo, Error, HeuristicChoice, Journal, Solution, lock};
use crate::puzzle::{Cost, Greatest, Heuristic, Puzzle, Symmetry, move_cost};

/// One search, as an [`Engine`](super::Engine) sees it: the puzzle, where to begin, the heuristic
/// that the user chose, and the budget to work within.
pub struct Run<'a, P: Puzzle> {
    puzzle: &'a P,
    starts: &'a [P::State],
    guidance: Guidance<'a, P::State>,
    budget: &'a Budget,
    journal: &'a Journal<P::State>,
    /// The symmetry of which every state is a representative.
    pub(crate) symmetry: Option<&'a dyn Symmetry<P::State>>,
    /// The puzzle whose successors are not yet replaced by their representatives.
    pub(crate) unreduced: &'a P,
    /// The same search up to symmetry, and about how many times smaller that is, where the user
    /// left the choice to the engine.
    pub(crate) reduced: Option<(&'a Self, &'a (dyn Fn() -> f64 + Sync))>,
}

/// Estimates are capped far above any real cost, so that adding a few never overflows.
pub(crate) const HIGHEST_ESTIMATE: Cost = 1 << 61;

/// The source of a run's estimates.
pub(crate) enum Guidance<'a, S> {
    None,
    Basic,
    Named(&'static str, &'a dyn Heuristic<S>),
    Tables(&'a dyn Greatest<S>),
}

impl<S> Clone for Guidance<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Guidance<'_, S> {}

impl<S> Guidance<'_, S> {
    pub fn choice(self) -> HeuristicChoice {
        match self {
            Self::None => HeuristicChoice::None,
            Self::Basic => HeuristicChoice::Basic,
            Self::Named(name, _) => HeuristicChoice::Named(name),
            Self::Tables(_) => HeuristicChoice::Tables,
        }
    }
}

/// How many times smaller symmetry must make a search to repay finding each representative.
pub(crate) mod least_gain {
    /// Where each state is looked up in a hash table, or sorted.
    pub const HASHED: f64 = 1.5;
    /// Where each state only sets a bit.
    pub const RANKED: f64 = 3.0;
}

impl<'a, P: Puzzle> Run<'a, P> {
    pub(crate) fn new(
        puzzle: &'a P,
        starts: &'a [P::State],
        guidance: Guidance<'a, P::State>,
        budget: &'a Budget,
        journal: &'a Journal<P::State>,
    ) -> Self {
        Self {
            puzzle,
            starts,
            guidance,
            budget,
            journal,
            symmetry: None,
            unreduced: puzzle,
            reduced: None,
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

    /// The most moves that a solution may have, and the last depth to explore.
    pub fn depth_limit(&self) -> Option<usize> {
        self.budget.depth_limit()
    }

    /// The heuristic that the user chose, which is zero everywhere if there is none.
    #[inline(always)]
    pub fn heuristic(&self) -> impl Heuristic<P::State> + use<'a, P> {
        match self.guidance {
            Guidance::None => Chosen::Zero,
            Guidance::Basic => self.puzzle.heuristic().map_or(Chosen::Zero, Chosen::Own),
            Guidance::Named(_, named) => Chosen::Other(named, named.is_consistent()),
            // Tables need not give the members of a class the same estimate.
            Guidance::Tables(tables) => {
                Chosen::Other(tables, tables.is_consistent() && !self.is_reduced())
            }
        }
    }

    /// Where [`heuristic`](Self::heuristic) comes from.
    pub fn heuristic_choice(&self) -> HeuristicChoice {
        self.guidance.choice()
    }

    /// The heuristic, if it comes from tables. Its estimates are not capped.
    pub(crate) fn tables(&self) -> Option<&'a dyn Greatest<P::State>> {
        match self.guidance {
            Guidance::Tables(tables) => Some(tables),
            _ => None,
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

    /// Hands in a path from a start to a goal, and returns its cost. The cheapest becomes the
    /// report's [`best`](super::Report::best) if the search stops.
    ///
    /// # Errors
    ///
    /// Fails if the path does not replay.
    pub fn offer(&self, path: Vec<P::State>) -> Result<Cost, Error> {
        let solution = Solution::replay(self.puzzle, self.starts, &path, None)?;
        let cost = solution.cost();
        let mut best = lock(&self.journal.best);
        if best.as_ref().is_none_or(|(least, _)| cost < *least) {
            *best = Some((cost, path));
            self.budget.record_best(cost);
        }
        Ok(cost)
    }

    /// The cost of the cheapest path [offered](Self::offer) so far.
    #[inline]
    pub fn best_cost(&self) -> Option<Cost> {
        self.budget.best()
    }

    /// The states of the cheapest path [offered](Self::offer) so far.
    pub fn best_path(&self) -> Option<Vec<P::State>> {
        Some(lock(&self.journal.best).as_ref()?.1.clone())
    }

    /// The symmetry under which every state stands for its whole class, if this search uses one.
    pub fn symmetry(&self) -> Option<&'a dyn Symmetry<P::State>> {
        self.symmetry
    }

    /// The rules before successors are replaced by their representatives, for an engine that
    /// applies the [`symmetry`](Self::symmetry) to many states at once.
    pub fn puzzle_without_symmetry(&self) -> &'a P {
        self.unreduced
    }

    pub(crate) fn is_reduced(&self) -> bool {
        self.symmetry.is_some()
    }

    /// How many of the puzzle's states `state` stands for, or the highest number if that is not
    /// known.
    pub fn class_size(&self, state: &P::State) -> u64 {
        let size = self.symmetry.map_or(Some(1), |it| it.class_size(state));
        size.unwrap_or(u64::MAX)
    }

    /// A look at this search up to symmetry, where the user left that choice to the engine. To
    /// search it, call [`reduced_if`](Self::reduced_if).
    pub fn up_to_symmetry(&self) -> Option<&Self> {
        Some(self.reduced?.0)
    }

    /// This search up to symmetry, if the engine may choose and that looks at least `least_gain`
    /// times smaller. Otherwise it is this search as it is. The report says which.
    pub fn reduced_if(&self, least_gain: f64) -> &Self {
        let Some((reduced, _)) = self.reduced.filter(|(_, gain)| gain() >= least_gain) else {
            return self;
        };
        self.journal.amend(|stage| stage.symmetry = true);
        reduced
    }

    /// Reports that `engine` does the work from now on, and why if another engine chose it.
    pub fn hand_over(&self, engine: &EngineInfo, because: Option<&'static str>) {
        let (heuristic, so_far) = (self.heuristic_choice(), self.budget.stats());
        self.journal.begin(engine, because, heuristic, so_far);
        self.journal
            .amend(|stage| stage.symmetry = self.is_reduced());
    }

    /// Reports that the engine has no use for the heuristic after all.
    pub fn forgo_heuristic(&self) {
        self.journal
            .amend(|stage| stage.heuristic = HeuristicChoice::None);
    }
}

/// One type for every choice, so that an engine is compiled once. The branch is always predicted.
enum Chosen<'a, S, H> {
    Zero,
    Own(H),
    /// With whether it is consistent.
    Other(&'a dyn Heuristic<S>, bool),
}

impl<S, H: Heuristic<S>> Heuristic<S> for Chosen<'_, S, H> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        match self {
            Self::Zero => 0,
            Self::Own(heuristic) => heuristic.estimate(state).min(HIGHEST_ESTIMATE),
            Self::Other(other, _) => other.estimate(state).min(HIGHEST_ESTIMATE),
        }
    }

    #[inline(always)]
    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        match self {
            Self::Zero => estimates.fill(0),
            Self::Own(heuristic) => heuristic.estimate_each(states, estimates),
            Self::Other(other, _) => other.estimate_each(states, estimates),
        }
        for estimate in estimates {
            *estimate = HIGHEST_ESTIMATE.min(*estimate);
        }
    }

    fn is_consistent(&self) -> bool {
        match self {
            Self::Zero => true,
            Self::Own(heuristic) => heuristic.is_consistent(),
            Self::Other(_, is_consistent) => *is_consistent,
        }
    }
}
