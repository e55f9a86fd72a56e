//! What the engines are offered.

use super::estimate::MovesBetween;
use super::{Hanoi, Towers, Transfer, groups, moves};
use crate::abstraction::Plan;
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::listed;
use crate::{Abstraction, Backward, Heuristic, Packing, Puzzle, Ranking, Reversed, Symmetry};

impl<const WORDS: usize> Puzzle for Hanoi<WORDS> {
    type State = Towers<WORDS>;
    type Move = Transfer;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, towers: &Self::State, visit: impl FnMut(Transfer, Self::State)) {
        if WORDS == 1 && self.layout.pegs == 4 {
            moves::on_four_pegs(&self.layout, *towers, visit);
        } else {
            moves::on_any_pegs(&self.layout, *towers, visit);
        }
    }

    #[inline(always)]
    fn successors_after(
        &self,
        towers: &Self::State,
        last: &Transfer,
        mut visit: impl FnMut(Transfer, Self::State),
    ) {
        // One move does whatever two moves of the same disc do.
        self.successors(towers, |played, next| {
            if played.from() != last.to() {
                visit(played, next);
            }
        });
    }

    #[inline(always)]
    fn is_goal(&self, towers: &Self::State) -> bool {
        *towers == self.goal
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        Some(MovesBetween::new(&self.layout, self.goal))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        Some(MovesBetween::new(&self.layout, self.start))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        Some(Reversed::new(self, [self.goal]))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        self.layout.states().map(|_| self.layout)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        let discs = LowBytes::for_bits(self.layout.bits_in_use());
        Some(Mapped::new(discs, |it: &Self::State| it.0, Towers))
    }

    fn rules_id(&self) -> Option<String> {
        let [start, goal] = [self.start, self.goal].map(|towers| listed(self.pegs(&towers)));
        let pegs = self.layout.pegs;
        Some(format!("hanoi 1 pegs {pegs} start {start} goal {goal}"))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        self.spare_pegs.as_ref()
    }

    fn abstraction(&self) -> Option<impl Abstraction<Self::State>> {
        Some(|plan: &mut Plan<Self::State>| groups::plan(self, plan))
    }
}
