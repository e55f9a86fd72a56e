//! Additive pattern databases, after Korf and Felner (2002).
//!
//! The tiles are split into groups, and each group's table counts the moves of its own tiles only,
//! so the tables add up. Where a reflection of the frame keeps the blank's home in place, the
//! reflected board is just as far from the goal, and is looked up in the same tables.

mod group;
mod index;
mod partition;

use super::frame::Frame;
use super::{Position, Tiles};
use crate::abstraction::Plan;
use index::Index;

pub(super) fn plan<const WORDS: usize>(puzzle: &Tiles<WORDS>, plan: &mut Plan<Position<WORDS>>) {
    let (frame, blank) = (puzzle.frame, puzzle.goal.blank());
    let goal = puzzle.tiles(&puzzle.goal);
    // Heavy distances pass 255, and so take more than a byte.
    let room = plan.room() / if puzzle.heavy { 2 } else { 1 };
    let Some(groups) = partition::choose(frame, blank, room) else {
        return;
    };
    let weight = |&home: &usize| goal[home];
    let tables: Vec<_> = groups
        .iter()
        .map(|homes| {
            let weights = puzzle.heavy.then(|| homes.iter().map(weight).collect());
            plan.table(group::pattern(frame, homes, blank, weights))
        })
        .collect();
    let identity: Vec<_> = (0..frame.squares()).collect();
    // A reflection renames the tiles, which would change what heavy ones cost.
    let mirror = reflection(frame, blank).filter(|_| !puzzle.heavy);
    for image in [Some(identity), mirror].into_iter().flatten() {
        let tiles_of = |homes: &Vec<usize>| homes.iter().map(|&home| goal[image[home]]).collect();
        let groups = tables.iter().copied().zip(groups.iter().map(tiles_of));
        let index = Index::<WORDS>::new(groups, &image);
        plan.sum(move |position, sum| index.look_up(position, sum));
    }
}

/// Where each square goes in a reflection that leaves `fixed` in place.
fn reflection(frame: Frame, fixed: usize) -> Option<Vec<usize>> {
    let (bottom, right) = (frame.height - 1, frame.width - 1);
    let reflect = |axis, square| {
        let (row, column) = frame.row_and_column(square);
        let (row, column) = match axis {
            0 => (row, right - column),
            1 => (bottom - row, column),
            2 => (column, row),
            _ => (right - column, bottom - row),
        };
        row * frame.width + column
    };
    let axes = if bottom == right { 4 } else { 2 };
    let axis = (0..axes).rfind(|&axis| reflect(axis, fixed) == fixed)?;
    Some((0..frame.squares()).map(|at| reflect(axis, at)).collect())
}
