//! The textbook's heuristics, for a user to choose by name.

use super::frame::{MAX_SIDE, MAX_SQUARES};
use super::{Position, Tiles};
use crate::offer::{self, consistent_heuristic};
use crate::{Cost, NamedHeuristic};

pub(super) fn named<const WORDS: usize>(
    puzzle: &Tiles<WORDS>,
) -> impl Iterator<Item = NamedHeuristic<'_, Position<WORDS>>> {
    let Tiles {
        frame, goal, heavy, ..
    } = *puzzle;
    let mut homes = [(0, 0); MAX_SQUARES];
    for square in 0..frame.squares() {
        homes[usize::from(goal.tile(square))] = frame.row_and_column(square);
    }
    // The blank is no tile, so it weighs nothing.
    let weight = move |tile: u8| Cost::from(if heavy { tile } else { tile.min(1) });
    let misplaced = move |position: &Position<WORDS>| {
        let wrong = (0..frame.squares()).filter(|&it| position.tile(it) != goal.tile(it));
        wrong
            .map(|square| weight(position.tile(square)))
            .sum::<Cost>()
    };
    let manhattan = |position: &Position<WORDS>| Cost::from(position.distance());
    let linear_conflict = move |position: &Position<WORDS>| {
        let tile_at = |row, column| {
            let tile = position.tile(row * frame.width + column);
            (homes[usize::from(tile)], weight(tile))
        };
        let rows = (0..frame.height).map(|row| {
            let tiles = (0..frame.width).map(|column| tile_at(row, column));
            must_leave(
                tiles
                    .filter(|(home, _)| home.0 == row)
                    .map(|(home, weight)| (home.1, weight)),
            )
        });
        let columns = (0..frame.width).map(|column| {
            let tiles = (0..frame.height).map(|row| tile_at(row, column));
            must_leave(
                tiles
                    .filter(|(home, _)| home.1 == column)
                    .map(|(home, weight)| (home.0, weight)),
            )
        });
        manhattan(position) + 2 * rows.chain(columns).sum::<Cost>()
    };
    let named = [
        offer::named("misplaced", consistent_heuristic(puzzle, misplaced)),
        offer::named("manhattan", consistent_heuristic(puzzle, manhattan)),
        offer::named(
            "linear-conflict",
            consistent_heuristic(puzzle, linear_conflict),
        ),
    ];
    named.into_iter().flatten()
}

/// The least weight of tiles that must step out of their line, and back, to let the others pass.
/// Each tile comes as its place in the goal and its weight, and those that stay must be in order.
fn must_leave(tiles: impl Iterator<Item = (usize, Cost)>) -> Cost {
    // For each place, the most weight that can stay if the last to stay belongs there.
    let (mut staying, mut total) = ([0; MAX_SIDE], 0);
    for (place, weight) in tiles {
        staying[place] = weight + staying[..place].iter().max().unwrap_or(&0);
        total += weight;
    }
    total - staying.iter().max().unwrap_or(&0)
}
