//! Where the player can go without pushing.

use super::Sokoban;
use crate::puzzles::bits::Bits;

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Calls `visit` with each square that the player can walk to and the steps that it takes,
    /// nearest first.
    #[inline(always)]
    pub(super) fn walk(
        &self,
        boxes: &Bits<WORDS>,
        player: usize,
        mut visit: impl FnMut(usize, u32),
    ) {
        let mut closed = *boxes;
        closed.insert(player);
        let mut layer = Bits::<WORDS>::from_iter([player]);
        for steps in 0.. {
            let mut next = Bits::EMPTY;
            for square in layer.iter() {
                visit(square, steps);
                next = next.union(&self.around[square]);
            }
            layer = next.difference(&closed);
            if layer == Bits::EMPTY {
                break;
            }
            closed = closed.union(&layer);
        }
    }

    /// The squares that the player can walk to.
    pub(super) fn region(&self, boxes: &Bits<WORDS>, player: usize) -> Bits<WORDS> {
        self.flood(boxes, player, |_| false)
    }

    /// The parts that the boxes cut the floor into, each with its first square.
    #[inline]
    pub(super) fn regions(&self, boxes: Bits<WORDS>) -> impl Iterator<Item = (usize, Bits<WORDS>)> {
        let mut unreached = self.floor.difference(&boxes);
        std::iter::from_fn(move || {
            let first = unreached.pop()?;
            let region = self.region(&boxes, first);
            unreached = unreached.difference(&region);
            Some((first, region))
        })
    }

    /// The squares next to any of `squares`.
    #[inline(always)]
    pub(super) fn neighbours(&self, squares: &Bits<WORDS>) -> Bits<WORDS> {
        let around = squares.iter().map(|square| &self.around[square]);
        around.fold(Bits::EMPTY, Bits::union)
    }

    /// `squares`, and all that is joined to them `within` a part of the floor.
    pub(super) fn spread(&self, squares: Bits<WORDS>, within: &Bits<WORDS>) -> Bits<WORDS> {
        let (mut reached, mut layer) = (squares, squares);
        while layer != Bits::EMPTY {
            layer = self
                .neighbours(&layer)
                .intersection(within)
                .difference(&reached);
            reached = reached.union(&layer);
        }
        reached
    }

    /// The region of a player who was in `before`, and has pushed a box `from` a square `to` the
    /// next. A box seldom cuts a region in two, and a few steps around it show that it has not.
    #[inline]
    pub(super) fn region_after(
        &self,
        boxes: &Bits<WORDS>,
        before: &Bits<WORDS>,
        from: usize,
        to: usize,
    ) -> Bits<WORDS> {
        if before.contains(to) {
            let parted = self.around[to].difference(boxes);
            let is_rejoined = |reached: &Bits<WORDS>| parted.difference(reached) == Bits::EMPTY;
            let reached = self.flood(boxes, from, is_rejoined);
            if !is_rejoined(&reached) {
                return reached;
            }
        }
        let opened = self.region(&boxes.union(before), from);
        before.difference(boxes).union(&opened)
    }

    /// Spreads from `player` until the squares reached are `enough`, or are all that there are.
    #[inline(always)]
    fn flood(
        &self,
        boxes: &Bits<WORDS>,
        player: usize,
        enough: impl Fn(&Bits<WORDS>) -> bool,
    ) -> Bits<WORDS> {
        let mut reached = Bits::from_iter([player]);
        let mut layer = reached;
        while layer != Bits::EMPTY && !enough(&reached) {
            layer = self
                .neighbours(&layer)
                .difference(&reached)
                .difference(boxes);
            reached = reached.union(&layer);
        }
        reached
    }
}
