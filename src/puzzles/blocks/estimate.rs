//! A lower bound on the moves from a position to the goal, or back to the start.
//!
//! The bound counts the moves of each named piece as if it were alone, and one for each other piece
//! that stands where a named one must go.

use super::config::Moves;
use super::kind::Kind;
use super::position::{Mask, Position};
use crate::Cost;

/// For each named piece and each anchor: the moves left, and the cells that it must yet cover.
#[derive(Clone, Debug)]
pub(super) struct Estimate(Vec<Vec<(u8, Mask)>>);

impl Estimate {
    /// `end` gives the anchor that a named piece travels to.
    pub fn new(kinds: &[Kind], moves: Moves, end: impl Fn(&Kind) -> Option<u8>) -> Self {
        let table = |kind: &Kind| {
            let end = kind.goal.and(end(kind))?;
            let entry = |(anchor, distance): (usize, u16)| {
                // With only one way to go, it must cover the cells between as well.
                let (first, last) = match moves {
                    Moves::Lengthwise => (end.min(anchor as u8), end.max(anchor as u8)),
                    _ => (end, end),
                };
                let passed = kind.range.iter().filter(|at| (first..=last).contains(at));
                let cells = passed.fold(Mask::EMPTY, |cells, &at| cells.union(kind.cells(at)));
                u8::try_from(distance).map_or((0, Mask::EMPTY), |distance| (distance, cells))
            };
            Some(
                kind.distances(end)
                    .into_iter()
                    .enumerate()
                    .map(entry)
                    .collect(),
            )
        };
        Self(kinds.iter().map_while(table).collect())
    }

    #[inline]
    pub fn of(&self, position: &Position, kinds: &[Kind]) -> Cost {
        let (mut moves, mut wanted) = (0, Mask::EMPTY);
        // The named pieces have the first slots.
        for (table, &anchor) in self.0.iter().zip(&position.0) {
            let (distance, cells) = &table[usize::from(anchor)];
            moves += Cost::from(*distance);
            wanted = wanted.union(cells);
        }
        let others = kinds[self.0.len()..].iter();
        let others = others.flat_map(|kind| kind.slots.clone().map(move |slot| (slot, kind)));
        let in_the_way =
            others.filter(|&(slot, kind)| kind.cells(position.0[slot]).intersects(&wanted));
        moves + in_the_way.count() as Cost
    }
}
