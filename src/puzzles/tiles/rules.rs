//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use super::ranking::{Packer, Ranks};
use super::{Position, Slide, Tiles, guides, patterns};
use crate::abstraction::Plan;
use crate::puzzles::grid::Frame;
use crate::puzzles::listed;
use crate::{
    Abstraction, Backward, Costs, Features, Heuristic, NamedHeuristic, Packing, Puzzle, Ranking,
    Reversed, offer,
};

impl<const WORDS: usize> Puzzle for Tiles<WORDS> {
    type State = Position<WORDS>;
    type Move = Slide;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, state: &Self::State, visit: impl FnMut(Slide, Self::State)) {
        self.routes.take(*state, None, visit);
    }

    #[inline(always)]
    fn successors_after(
        &self,
        state: &Self::State,
        last: &Slide,
        visit: impl FnMut(Slide, Self::State),
    ) {
        self.routes.take(*state, Some(*last), visit);
    }

    #[inline(always)]
    fn is_goal(&self, state: &Self::State) -> bool {
        state.distance() == 0
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.obstacle.clone()
    }

    fn is_reversible(&self) -> bool {
        true
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<Self::State, Slide>> {
        self.heavy
            .then_some(|_: &Self::State, slide: &Slide| u32::from(slide.tile()))
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(
            self,
            #[inline(always)]
            |state| state.distance(),
        )
    }

    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, Self::State>> {
        guides::named(self)
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |state| self.from_start.total(state))
    }

    fn features(&self) -> Option<impl Features<Self::State>> {
        Some(guides::line_by_line(self.frame, self.goal))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        // A goal of the other parity has no rank, and no start reaches it.
        let goal = self.obstacle.is_none().then_some(self.goal);
        Some(Reversed::new(self, goal))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        Ranks::new(self)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        Some(Packer::new(self))
    }

    fn rules_id(&self) -> Option<String> {
        let Frame { width, height } = self.frame;
        let weights = if self.heavy { "heavy" } else { "plain" };
        let [start, goal] = [self.start, self.goal].map(|board| listed(self.tiles(&board)));
        Some(format!(
            "tiles 1 {weights} {width}x{height} start {start} goal {goal}"
        ))
    }

    fn abstraction(&self) -> Option<impl Abstraction<Self::State>> {
        Some(|plan: &mut Plan<Self::State>| patterns::plan(self, plan))
    }
}
