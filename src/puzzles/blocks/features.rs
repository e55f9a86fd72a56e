//! Features, for boards where the lower bound is too weak to guide a search.

use super::Blocks;
use super::kind::Kind;
use super::position::{Mask, Position};
use crate::puzzles::grid::{Direction, distances};
use crate::{Features, Measures};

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
