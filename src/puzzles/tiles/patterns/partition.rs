//! Splitting the tiles into groups.
//!
//! A table sees only how its own tiles hinder each other, and neighbours hinder each other most.
//! So the groups are as large as there is room for, and as compact as a few cuts can make them.
//! The first surrounds the blank's home, where it sees which tile must make the last move.

use super::super::frame::Frame;
use super::group::MAX_TILES;

/// The home squares of each group, for tables of at most `room` entries in all.
pub(super) fn choose(frame: Frame, blank: usize, room: u64) -> Option<Vec<Vec<usize>>> {
    let tiles = frame.squares() - 1;
    let entries = |size: usize| {
        let table = |size| (frame.squares() as u64).pow(size as u32);
        let rest = Some(tiles % size).filter(|&rest| rest > 0);
        (tiles / size) as u64 * table(size) + rest.map_or(0, table)
    };
    // One table for most of the board would take longer to build than any search.
    let largest = tiles.div_ceil(2).min(MAX_TILES);
    let size = (1..=largest).rfind(|&size| entries(size) <= room)?;
    let cuts = (1..=4).flat_map(|depth| [(depth, true), (depth, false)]);
    let partitions = cuts.flat_map(|(depth, upright)| {
        let homes = winding(frame, blank, depth, upright);
        (1..=tiles / size).map(move |whole_groups| {
            let (before, rest) = homes.split_at(whole_groups * size);
            let (small, after) = rest.split_at(tiles % size);
            let groups = [before, small, after].map(|homes| homes.chunks(size));
            groups
                .into_iter()
                .flatten()
                .map(<[usize]>::to_vec)
                .collect::<Vec<_>>()
        })
    });
    partitions.max_by_key(|groups| {
        let around_blank = frame.neighbours(blank).filter(|at| groups[0].contains(at));
        let contacts = groups.iter().map(|homes| contacts(frame, homes));
        (around_blank.count(), contacts.sum::<usize>())
    })
}

/// Every square but `blank`, from its corner, to and fro along bands of `depth` rows, or columns
/// if `upright`.
fn winding(frame: Frame, blank: usize, depth: usize, upright: bool) -> Vec<usize> {
    let (blank_row, blank_column) = frame.row_and_column(blank);
    let from_near_side = |at, blank, side| if 2 * blank < side { at } else { side - 1 - at };
    let mut homes: Vec<_> = (0..frame.squares()).filter(|&at| at != blank).collect();
    homes.sort_by_key(|&square| {
        let (row, column) = frame.row_and_column(square);
        let row = from_near_side(row, blank_row, frame.height);
        let column = from_near_side(column, blank_column, frame.width);
        let (across, along) = if upright {
            (column, row)
        } else {
            (row, column)
        };
        let band = across / depth;
        (
            band,
            if band.is_multiple_of(2) {
                along
            } else {
                !along
            },
            across,
        )
    });
    homes
}

/// How many pairs of `homes` are side by side, counted from both ends.
fn contacts(frame: Frame, homes: &[usize]) -> usize {
    let neighbours = homes.iter().flat_map(|&home| frame.neighbours(home));
    neighbours.filter(|square| homes.contains(square)).count()
}
