//! Boxes that can never all reach targets, wherever the player is.

use super::Sokoban;
use crate::puzzles::bits::Bits;
use crate::puzzles::direction::Direction;

impl<const N: usize> Sokoban<N> {
    pub(super) fn is_deadlocked(&self, boxes: &Bits<N>) -> bool {
        boxes.intersects(&self.dead)
            || self.frozen_off_target(boxes).is_some()
            || !self.to_targets.can_pair(boxes.iter())
    }

    pub(super) fn explain_deadlock(&self, boxes: &Bits<N>) -> Option<String> {
        let dead = boxes.iter().find(|&square| self.dead.contains(square));
        match dead.or_else(|| self.frozen_off_target(boxes)) {
            Some(square) => {
                let square = self.level.name(square);
                Some(format!("the box on {square} can never reach a target"))
            }
            None => self
                .is_deadlocked(boxes)
                .then(|| "the boxes cannot each reach a target of their own".to_owned()),
        }
    }

    /// A box that is off target and can never be pushed to any use.
    ///
    /// All boxes are taken to be frozen, and any that could move among the rest is released, until
    /// none is. Whichever of those left moved first would have needed another to move before it.
    fn frozen_off_target(&self, boxes: &Bits<N>) -> Option<usize> {
        let mut frozen = *boxes;
        loop {
            let before = frozen;
            for square in before.iter() {
                let can_slide = |way: Direction| {
                    let ends = [way, way.opposite()].map(|way| self.vacant(&frozen, square, way));
                    matches!(ends, [Some(a), Some(b)] if !(self.dead.contains(a) && self.dead.contains(b)))
                };
                if can_slide(Direction::Up) || can_slide(Direction::Left) {
                    frozen.remove(square);
                }
            }
            let stuck = frozen.difference(&self.targets).iter().next();
            if stuck.is_none() || frozen == before {
                return stuck;
            }
        }
    }
}
