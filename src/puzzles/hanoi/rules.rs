//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use super::towers::{Layout, Pegs, Towers, Transfer, on_any_pegs, on_four_pegs};
use super::{Hanoi, groups};
use crate::abstraction::Plan;
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::listed;
use crate::{
    Abstraction, Backward, Cost, Heuristic, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};

impl<const WORDS: usize> Puzzle for Hanoi<WORDS> {
    type State = Towers<WORDS>;
    type Move = Transfer;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, towers: &Self::State, visit: impl FnMut(Transfer, Self::State)) {
        if WORDS == 1 && self.layout.pegs == 4 {
            on_four_pegs(&self.layout, *towers, visit);
        } else {
            on_any_pegs(&self.layout, *towers, visit);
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
            if played.from != last.to {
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
        offer::consistent_heuristic(self, |it| moves_between(&self.layout, it, &self.goal))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| moves_between(&self.layout, it, &self.start))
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

/// The basic heuristic: how often each disc must move at least.
///
/// A disc off its peg moves once. A disc on its peg moves twice if a larger one has to leave that
/// peg or come to it. This is weak, as it must be without tables: real solutions are exponential.
#[inline]
fn moves_between<const WORDS: usize>(
    layout: &Layout,
    towers: &Towers<WORDS>,
    target: &Towers<WORDS>,
) -> Cost {
    let mut disturbed = Pegs::EMPTY;
    let mut moves = 0;
    for disc in (0..layout.discs).rev() {
        let peg = usize::from(layout.peg(towers, disc));
        let home = usize::from(layout.peg(target, disc));
        if peg != home {
            moves += 1;
            disturbed.insert(peg);
            disturbed.insert(home);
        } else if disturbed.contains(peg) {
            moves += 2;
        }
    }
    moves
}
