//! Positions from which the boxes can never all reach targets.
//!
//! The main test is generous to the player: any box that can be pushed without a plain loss is
//! simply lifted off the board, which may let the player reach others. Those that remain will never
//! move, since the first to do so would have been lifted. They must be on targets already, and they
//! are walls to the rest.

use super::{Position, Sokoban};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;

impl<const WORDS: usize> Sokoban<WORDS> {
    pub(super) fn is_deadlocked(&self, position: &Position<WORDS>) -> bool {
        if !self.to_targets.can_pair(self.stances(position)) {
            return true;
        }
        let stuck = self.stuck_boxes(position);
        !stuck.is_empty() && (self.is_off_target(stuck) || self.is_cut_off(position.boxes, stuck))
    }

    pub(super) fn explain_deadlock(&self, position: &Position<WORDS>) -> Option<String> {
        let dead = (position.boxes & self.dead).first();
        if let Some(square) = dead.or_else(|| (self.stuck_boxes(position) - self.targets).first()) {
            let square = self.level.name(square);
            return Some(format!("the box on {square} can never reach a target"));
        }
        let reason = "the boxes cannot each reach a target of their own";
        self.is_deadlocked(position).then(|| reason.to_owned())
    }

    /// The boxes that no solution moves.
    fn stuck_boxes(&self, position: &Position<WORDS>) -> Bits<WORDS> {
        let mut stuck = position.boxes;
        let mut reach = self.region(stuck, position.player.into());
        loop {
            let before = stuck;
            for square in before.iter() {
                let can_push = |way| {
                    self.is_behind(&reach, square, way)
                        && self.safe_push(&stuck, square, way).is_some()
                };
                if Direction::ALL.into_iter().any(can_push) {
                    stuck.remove(square);
                    reach = reach | self.region(stuck | reach, square);
                }
            }
            if stuck == before {
                return stuck;
            }
        }
    }

    /// Where the box on `from` goes this way, unless that is blocked or is a plain loss.
    #[inline]
    pub(super) fn safe_push(
        &self,
        boxes: &Bits<WORDS>,
        from: usize,
        way: Direction,
    ) -> Option<usize> {
        let to = self.vacant(boxes, from, way)?;
        (!self.dead.contains(to) && !self.freezes(boxes.moved(from, to), to)).then_some(to)
    }

    /// Whether the box on `last` is frozen, wherever the player goes, along with one off target.
    pub(super) fn freezes(&self, mut frozen: Bits<WORDS>, last: usize) -> bool {
        let is_loose = |frozen: &Bits<WORDS>, square| {
            [Direction::Up, Direction::Left].into_iter().any(|way| {
                let ends = [way, way.opposite()].map(|way| self.vacant(frozen, square, way));
                matches!(ends, [Some(a), Some(b)] if !self.dead.contains(a) || !self.dead.contains(b))
            })
        };
        while !is_loose(&frozen, last) {
            let before = frozen;
            for square in before.iter() {
                if square != last && is_loose(&frozen, square) {
                    frozen.remove(square);
                }
            }
            if frozen == before {
                return self.is_off_target(frozen);
            }
        }
        false
    }

    /// Whether, with `walls` in the way, some target can be reached by none of the other boxes.
    fn is_cut_off(&self, boxes: Bits<WORDS>, walls: Bits<WORDS>) -> bool {
        let (mut reached, mut waiting) = (boxes, boxes - walls);
        while let Some(square) = waiting.pop() {
            for way in Direction::ALL {
                if let Some(next) = self.vacant(&walls, square, way)
                    && !reached.contains(next)
                    && self.vacant(&walls, square, way.opposite()).is_some()
                {
                    reached.insert(next);
                    waiting.insert(next);
                }
            }
        }
        !(self.targets - reached).is_empty()
    }

    /// Whether any of `boxes` is not on a target.
    pub(super) fn is_off_target(&self, boxes: Bits<WORDS>) -> bool {
        !(boxes - self.targets).is_empty()
    }
}
