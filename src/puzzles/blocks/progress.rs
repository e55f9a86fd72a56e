//! How near a position is to the goal: a lower bound, and features for where that is too weak.
//!
//! The bound counts the moves of each named piece as if it were alone, and one for each other piece
//! that stands where a named one must go.

use super::config::Moves;
use super::kind::Kind;
use super::{Blocks, Mask, Position};
use crate::puzzles::grid::{Direction, distances};
use crate::{Cost, Features, Measures};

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

/// Signs of progress on a crowded board, where hundreds of moves may bring a named piece one cell
/// nearer and leave the estimate as it was.
///
/// The cells that the named pieces have yet to travel, and how much is in the way of the next
/// step. The hint is how far the empty cells are from where that step needs them.
pub(super) fn clearing_the_way(blocks: &Blocks) -> impl Features<Position> {
    let steps = Vec::from_iter(blocks.named().map(|(kind, goal)| steps_to(kind, goal)));
    let (width, cells) = (
        blocks.layout.width,
        blocks.layout.width * blocks.layout.height,
    );
    let floor = Mask::from_iter(0..cells).difference(&blocks.layout.walls);
    move |position: &Position| {
        let occupied = blocks.occupied(position);
        let count = |cells: &Mask| cells.intersection(&occupied).iter().count() as u32;
        let (mut travel, mut needed) = (0, None);
        // The named pieces have the first slots.
        for (((kind, _), steps), &anchor) in blocks.named().zip(&steps).zip(&position.0) {
            let left = steps[usize::from(anchor)];
            let nearer = Direction::ALL
                .into_iter()
                .filter_map(|way| kind.step(anchor, way, &Mask::EMPTY))
                .filter(|&next| steps[usize::from(next)] < left);
            let fronts = nearer.map(|next| kind.cells(next).difference(kind.cells(anchor)));
            needed = needed.or_else(|| fronts.min_by_key(count));
            travel += u32::from(left);
        }
        let needed = needed.unwrap_or(Mask::EMPTY);
        let distance = |cell: usize| {
            let to = |to: usize| {
                (cell / width).abs_diff(to / width) + (cell % width).abs_diff(to % width)
            };
            needed.iter().map(to).min().unwrap_or(0) as u32
        };
        let spread = floor.difference(&occupied).iter().map(distance).sum();
        Measures::from([travel, count(&needed)]).with_hints([spread])
    }
}

/// The single steps from each anchor to `goal`, for a piece alone on the board.
fn steps_to(kind: &Kind, goal: u8) -> Vec<u16> {
    distances(Mask::CAPACITY, [goal.into()], |anchor| {
        let steps = Direction::ALL.map(|way| kind.step(anchor as u8, way, &Mask::EMPTY));
        steps.into_iter().flatten().map(usize::from)
    })
}
