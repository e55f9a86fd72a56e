//! A puzzle as an engine is handed it.
//!
//! Other starts, unit costs and symmetry are settings of this one type, so an engine is compiled
//! once for a puzzle and knows of none of them. Under symmetry every state that an engine sees is
//! the representative of its class.

use crate::puzzle::{
    Abstraction, Backward, Compact, Costs, Dominance, Features, Heuristic, InPlace, NamedHeuristic,
    Packing, Puzzle, Ranking, Stages, Symmetry, can_exist, forward, reduced, transitions,
};

/// Public only because a sealed trait names it.
pub struct View<'a, P: Puzzle> {
    pub(crate) puzzle: &'a P,
    pub(crate) symmetry: Option<&'a dyn Symmetry<P::State>>,
    pub(crate) counts_moves: bool,
    /// Whether what the puzzle says of distances from its starts still holds.
    pub(crate) keeps_starts: bool,
}

impl<'a, P: Puzzle> View<'a, P> {
    /// The same rules, for code that is then compiled once for a puzzle and all its views.
    pub(crate) fn plain(puzzle: &'a P) -> Self {
        Self {
            puzzle,
            symmetry: None,
            counts_moves: false,
            keeps_starts: false,
        }
    }

    #[inline(always)]
    fn reduction(&self) -> Option<&dyn Symmetry<P::State>> {
        let puzzle = self.puzzle;
        self.symmetry.filter(|_| {
            can_exist(|| puzzle.symmetry()) || can_exist(|| puzzle.symmetry_for_exploring())
        })
    }

    #[inline(always)]
    fn reduce(&self, state: P::State) -> P::State {
        reduced(self.reduction(), state)
    }

    #[inline(always)]
    fn visit_reduced(
        &self,
        state: &P::State,
        symmetry: &dyn Symmetry<P::State>,
        mut visit: impl FnMut(P::Move, P::State),
    ) {
        for step in transitions(self.puzzle, state) {
            visit(step.played, symmetry.representative(&step.next));
        }
    }
}

impl<P: Puzzle> Puzzle for View<'_, P> {
    type State = P::State;
    type Move = P::Move;

    fn starts(&self) -> impl IntoIterator<Item = P::State> {
        let starts = self.puzzle.starts().into_iter();
        starts.map(|start| self.reduce(start))
    }

    #[inline(always)]
    fn successors(&self, state: &P::State, visit: impl FnMut(P::Move, P::State)) {
        match self.reduction() {
            None => self.puzzle.successors(state, visit),
            Some(symmetry) => self.visit_reduced(state, symmetry, visit),
        }
    }

    #[inline(always)]
    fn useful_successors(&self, state: &P::State, mut visit: impl FnMut(P::Move, P::State)) {
        self.puzzle.useful_successors(
            state,
            #[inline(always)]
            |played, next| visit(played, self.reduce(next)),
        );
    }

    /// Under symmetry nothing is pruned, since `last` led to another member of the class.
    #[inline(always)]
    fn successors_after(
        &self,
        state: &P::State,
        last: &P::Move,
        visit: impl FnMut(P::Move, P::State),
    ) {
        match self.reduction() {
            None => self.puzzle.successors_after(state, last, visit),
            Some(symmetry) => self.visit_reduced(state, symmetry, visit),
        }
    }

    #[inline(always)]
    fn successors_on_path(
        &self,
        state: &P::State,
        last: &P::Move,
        visit: impl FnMut(P::Move, P::State),
    ) {
        match self.reduction() {
            None => self.puzzle.successors_on_path(state, last, visit),
            Some(symmetry) => self.visit_reduced(state, symmetry, visit),
        }
    }

    fn is_one_way(&self) -> bool {
        self.keeps_starts && self.puzzle.is_one_way()
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<P::State, P::Move>> {
        self.puzzle.costs().filter(|_| !self.counts_moves)
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<P::State>> {
        let heuristic = self.puzzle.heuristic_from_start();
        heuristic.filter(|_| self.keeps_starts)
    }

    fn backward(&self) -> Option<impl Backward<P::State>> {
        Some(self.puzzle.backward()?.up_to_symmetry(self.reduction()))
    }

    #[inline(always)]
    fn in_place(&self) -> Option<impl InPlace<P::State, P::Move>> {
        self.puzzle.in_place().filter(|_| self.symmetry.is_none())
    }

    #[inline(always)]
    fn dominance(&self) -> Option<impl Dominance<P::State>> {
        self.puzzle.dominance().filter(|_| !self.counts_moves)
    }

    #[inline(always)]
    fn features(&self) -> Option<impl Features<P::State>> {
        self.puzzle.features().filter(|_| self.symmetry.is_none())
    }

    fn stages(&self) -> Option<impl Stages<P::State>> {
        self.puzzle.stages().filter(|_| self.symmetry.is_none())
    }

    forward! {
        to self.puzzle;
        fn is_goal(&self, state: &P::State) -> bool;
        fn is_dead_end(&self, state: &P::State) -> bool;
        fn why_unsolvable(&self) -> Option<String>;
        fn is_reversible(&self) -> bool;
        fn heuristic(&self) -> Option<impl Heuristic<P::State>>;
        fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, P::State>>;
        fn abstraction(&self) -> Option<impl Abstraction<P::State>>;
        fn ranking(&self) -> Option<impl Ranking<P::State>>;
        fn packing(&self) -> Option<impl Packing<P::State>>;
        fn compact(&self) -> Option<Compact<P::State>>;
        fn rules_id(&self) -> Option<String>;
    }
}
