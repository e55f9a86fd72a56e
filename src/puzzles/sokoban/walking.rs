//! Where the player can go without pushing.

use super::Sokoban;
use crate::puzzles::bits::Bits;

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Spreads `from` some squares over the `open` ones, until those reached are `enough`, or are
    /// all that there are. Calls `visit` with each square and the steps to it, nearest first.
    #[inline(always)]
    fn flood(
        &self,
        from: Bits<WORDS>,
        open: Bits<WORDS>,
        mut visit: impl FnMut(usize, u32),
        enough: impl Fn(Bits<WORDS>) -> bool,
    ) -> Bits<WORDS> {
        let (mut reached, mut layer, mut steps) = (from, from, 0);
        while !layer.is_empty() && !enough(reached) {
            let mut next = Bits::EMPTY;
            for square in layer.iter() {
                visit(square, steps);
                next.insert_all(&self.around[square]);
            }
            layer = (next & open) - reached;
            reached.insert_all(&layer);
            steps += 1;
        }
        reached
    }

    /// Calls `visit` with each square that the player can walk to, and the steps that it takes.
    #[inline(always)]
    pub(super) fn walk(&self, boxes: Bits<WORDS>, player: usize, visit: impl FnMut(usize, u32)) {
        self.flood(Bits::only(player), self.floor - boxes, visit, |_| false);
    }

    /// `squares`, and all that is joined to them `within` a part of the floor.
    pub(super) fn spread(&self, squares: Bits<WORDS>, within: Bits<WORDS>) -> Bits<WORDS> {
        self.flood(squares, within, |_, _| {}, |_| false)
    }

    /// The squares that the player can walk to.
    #[inline]
    pub(super) fn region(&self, boxes: Bits<WORDS>, player: usize) -> Bits<WORDS> {
        self.spread(Bits::only(player), self.floor - boxes)
    }

    /// The parts that the boxes cut the floor into, each with its first square.
    #[inline]
    pub(super) fn regions(&self, boxes: Bits<WORDS>) -> impl Iterator<Item = (usize, Bits<WORDS>)> {
        let mut unreached = self.floor - boxes;
        std::iter::from_fn(move || {
            let first = unreached.first()?;
            let region = self.region(boxes, first);
            unreached = unreached - region;
            Some((first, region))
        })
    }

    /// The squares next to any of `squares`.
    #[inline(always)]
    pub(super) fn neighbours(&self, squares: Bits<WORDS>) -> Bits<WORDS> {
        let mut all = Bits::EMPTY;
        for square in squares.iter() {
            all.insert_all(&self.around[square]);
        }
        all
    }

    /// The region of a player who was in `before`, and has pushed a box `from` a square `to` the
    /// next. A box seldom cuts a region in two, and a few steps around it show that it has not.
    #[inline]
    pub(super) fn region_after(
        &self,
        boxes: Bits<WORDS>,
        before: Bits<WORDS>,
        from: usize,
        to: usize,
    ) -> Bits<WORDS> {
        if before.contains(to) {
            let parted = self.around[to] - boxes;
            let is_rejoined = |reached| (parted - reached).is_empty();
            let reached = self.flood(Bits::only(from), self.floor - boxes, |_, _| {}, is_rejoined);
            if !is_rejoined(reached) {
                return reached;
            }
        }
        (before - boxes) | self.region(boxes | before, from)
    }
}
