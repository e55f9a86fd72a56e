//! What the engines are offered.

use super::encoding::Ranks;
use super::{Corners, Draughts, Hop};
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::bits::Bits;
use crate::puzzles::listed;
use crate::{
    Backward, Cost, Heuristic, Images, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};

/// A move takes one draught one move nearer at best, so the sum is consistent.
#[inline(always)]
fn total_distance<const WORDS: usize>(draughts: &Draughts<WORDS>, distances: &[u16]) -> Cost {
    let squares = draughts.0.iter();
    squares.map(|square| Cost::from(distances[square])).sum()
}

impl<const WORDS: usize> Puzzle for Corners<WORDS> {
    type State = Draughts<WORDS>;
    type Move = Hop;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(
        &self,
        &Draughts(draughts): &Self::State,
        mut visit: impl FnMut(Hop, Self::State),
    ) {
        let row = self.board.width.clamp(1, 63) as isize;
        let [up, left, right, down] = self.inland;
        self.hops(draughts, up, -row, &mut visit);
        self.hops(draughts, left, -1, &mut visit);
        self.hops(draughts, right, 1, &mut visit);
        self.hops(draughts, down, row, &mut visit);
    }

    #[inline(always)]
    fn is_goal(&self, draughts: &Self::State) -> bool {
        *draughts == self.target
    }

    fn why_unsolvable(&self) -> Option<String> {
        let [start, target] = [self.start, self.target].map(|army| Vec::from_iter(army.0.iter()));
        self.board.why_cut_off(&start, &target)
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| total_distance(it, &self.moves_to_target))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| total_distance(it, &self.moves_from_start))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        Some(Reversed::new(self, [self.target]))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        self.combinations.as_ref().map(Ranks)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        let squares = LowBytes::for_bits(self.board.terrain.len());
        Some(Mapped::new(
            squares,
            |it: &Self::State| it.0.0,
            |words| Draughts(Bits(words)),
        ))
    }

    fn rules_id(&self) -> Option<String> {
        let (width, height) = (self.board.width, self.board.height);
        let sets = [self.free, self.stones, self.start.0, self.target.0];
        let [free, stones, start, target] = sets.map(|squares| listed(squares.iter()));
        Some(format!(
            "corners 1 {width}x{height} free {free} stones {stones} start {start} target {target}"
        ))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        let mirrors = self.mirrors.as_ref()?;
        Some(Images(|it: &Self::State| {
            mirrors.images(it.0).map(Draughts)
        }))
    }
}
