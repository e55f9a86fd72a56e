//! What guides a search: a lower bound, and features for the boards where that is too weak.

use super::kind::Bounds;
use super::layout::Mask;
use super::{Blocks, Moves, Position};
use crate::puzzles::grid::Direction;
use crate::{Cost, Features, Measures};

/// The moves of each named piece as if it were alone, and one for each other piece that stands
/// where a named one must go.
#[inline]
pub(super) fn fewest_moves(blocks: &Blocks, bounds: &[Bounds], position: &Position) -> Cost {
    let (mut moves, mut wanted) = (0, Mask::EMPTY);
    for (bounds, &anchor) in bounds.iter().zip(&position.0) {
        let (distance, cells) = bounds[usize::from(anchor)];
        moves += Cost::from(distance);
        wanted = wanted | cells;
    }
    for kind in &blocks.kinds[bounds.len()..] {
        for &anchor in &position.0[kind.slots.clone()] {
            moves += Cost::from(kind.cells(anchor).intersects(&wanted));
        }
    }
    moves
}

/// Signs of progress on a crowded board, where hundreds of moves may bring a named piece one cell
/// nearer and leave the estimate as it was.
///
/// The cells that the named pieces have yet to travel, and how much is in the way of the next
/// step. The hint is how far the empty cells are from where that step needs them.
pub(super) fn clearing_the_way(blocks: &Blocks) -> impl Features<Position> {
    let named = blocks.named();
    let steps = Vec::from_iter(named.map(|(kind, goal)| kind.distances(goal, Moves::Step)));
    let frame = blocks.layout.frame;
    let floor = Mask::from_iter(0..frame.squares()) - blocks.layout.walls;
    move |position: &Position| {
        let occupied = blocks.occupied(position);
        let count = |cells: &Mask| (*cells & occupied).len();
        let (mut travel, mut needed) = (0, None);
        // The named pieces have the first slots.
        for (((kind, _), steps), &anchor) in blocks.named().zip(&steps).zip(&position.0) {
            let left = steps[usize::from(anchor)];
            let nearer = Direction::ALL
                .into_iter()
                .filter_map(|way| kind.step(anchor, way, &Mask::EMPTY))
                .filter(|&next| steps[usize::from(next)] < left);
            let fronts = nearer.map(|next| *kind.cells(next) - *kind.cells(anchor));
            needed = needed.or_else(|| fronts.min_by_key(count));
            travel += u32::from(left);
        }
        let needed = needed.unwrap_or(Mask::EMPTY);
        let distance = |cell| needed.iter().map(|to| frame.steps_between(cell, to)).min();
        let spread: usize = (floor - occupied).iter().filter_map(distance).sum();
        Measures::from([travel, count(&needed)]).with_hints([spread as u32])
    }
}
