//! Additive pattern databases, after Korf and Felner (2002).
//!
//! The tiles are split into groups, and each group's table counts the moves of its own tiles only,
//! so the tables add up. Where a reflection of the frame keeps the blank's home in place, the
//! reflected board is just as far from the goal, and is looked up in the same tables.

mod group;
mod partition;

use super::frame::{Frame, MAX_SQUARES};
use super::{Position, Tiles};
use crate::abstraction::{Plan, Table};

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
    let identity = (0..frame.squares()).collect();
    // A reflection renames the tiles, which would change what heavy ones cost.
    let mirror = reflection(frame, blank).filter(|_| !puzzle.heavy);
    for image in [Some(identity), mirror].into_iter().flatten() {
        let tiles_of = |homes: &Vec<usize>| homes.iter().map(|&home| goal[image[home]]).collect();
        let groups = tables.iter().copied().zip(groups.iter().map(tiles_of));
        if WORDS == 1 {
            sum_in_one_word(plan, groups.collect(), &image);
        } else {
            sum_by_tile(plan, groups.collect(), image);
        }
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

/// Looks up every group at once. Each entry is a sum of one term a tile, and up to 16 squares the
/// entries fit side by side in a word.
fn sum_in_one_word<const WORDS: usize>(
    plan: &mut Plan<Position<WORDS>>,
    groups: Vec<(Table, Vec<u8>)>,
    image: &[usize],
) {
    let mut terms = [[0u64; 16]; 16];
    let mut fields = Vec::new();
    let mut shift = 0;
    for (table, tiles) in groups {
        for (&tile, weight) in tiles.iter().zip(group::place_values(image.len())) {
            for (square, &seen_at) in image.iter().enumerate() {
                terms[square][usize::from(tile)] = (seen_at as u64 * weight) << shift;
            }
        }
        let bits = 4 * tiles.len();
        fields.push((table, shift, (1 << bits) - 1));
        shift += bits;
    }
    let pair_terms = |pair: usize| -> [u64; 256] {
        std::array::from_fn(|tiles| terms[2 * pair][tiles % 16] + terms[2 * pair + 1][tiles / 16])
    };
    let by_pair: [_; 8] = std::array::from_fn(pair_terms);
    plan.sum(move |position, sum| {
        let pairs = position.cells()[0].to_le_bytes().into_iter().zip(&by_pair);
        let entries: u64 = pairs.map(|(tiles, terms)| terms[usize::from(tiles)]).sum();
        for &(table, shift, mask) in &fields {
            sum.add(table, entries >> shift & mask);
        }
    });
}

fn sum_by_tile<const WORDS: usize>(
    plan: &mut Plan<Position<WORDS>>,
    groups: Vec<(Table, Vec<u8>)>,
    image: Vec<usize>,
) {
    plan.sum(move |position, sum| {
        let mut places = [0u8; MAX_SQUARES];
        let cells = position.cells().map(u64::to_le_bytes);
        for (&tile, &seen_at) in cells.as_flattened().iter().zip(&image) {
            places[usize::from(tile) % MAX_SQUARES] = seen_at as u8;
        }
        for (table, tiles) in &groups {
            let entry = tiles.iter().rfold(0, |entry, &tile| {
                entry * image.len() as u64 + u64::from(places[usize::from(tile) % MAX_SQUARES])
            });
            sum.add(*table, entry);
        }
    });
}
