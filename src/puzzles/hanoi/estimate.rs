//! The basic heuristic: how often each disc must move at least.
//!
//! A disc off its peg moves once. A disc on its peg moves twice if a larger one has to leave that
//! peg or come to it. This is weak, as it must be without tables: real solutions are exponential.

use super::layout::{Layout, Towers};
use super::moves::Pegs;
use crate::{Cost, Heuristic};

pub(super) struct MovesBetween<const WORDS: usize> {
    layout: Layout,
    target: Towers<WORDS>,
}

impl<const WORDS: usize> MovesBetween<WORDS> {
    pub fn new(layout: &Layout, target: Towers<WORDS>) -> Self {
        let layout = *layout;
        Self { layout, target }
    }
}

impl<const WORDS: usize> Heuristic<Towers<WORDS>> for MovesBetween<WORDS> {
    #[inline]
    fn estimate(&self, towers: &Towers<WORDS>) -> Cost {
        let mut disturbed = Pegs::default();
        let mut moves = 0;
        for disc in (0..self.layout.discs).rev() {
            let peg = self.layout.peg(towers, disc);
            let home = self.layout.peg(&self.target, disc);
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

    fn is_consistent(&self) -> bool {
        true
    }
}
