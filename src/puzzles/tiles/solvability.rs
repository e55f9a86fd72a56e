//! Telling, with no search, whether one board can become another.
//!
//! Read the tiles row by row, skipping the blank. A move sideways keeps their order, and a move up
//! or down carries one tile past `width - 1` others. So no move changes the [`parity`], and in a
//! frame of at least 2x2 that is the only obstacle.

use super::frame::Frame;

/// Whether the pairs of tiles out of order, and the rows above the blank if each changes their
/// number by an odd amount, come to an odd number.
pub(super) fn parity(frame: Frame, board: &[u8]) -> bool {
    let order = order(board);
    let later_and_smaller = |at: usize| order[at..].iter().filter(|&&t| t < order[at]).count();
    let inversions: usize = (0..order.len()).map(later_and_smaller).sum();
    let blank = board.iter().position(|&tile| tile == 0).unwrap_or(0);
    (inversions % 2 == 1) ^ blank_parity(frame, blank)
}

/// The blank's share of the [`parity`].
pub(super) fn blank_parity(frame: Frame, blank: usize) -> bool {
    (frame.width - 1) * (blank / frame.width) % 2 == 1
}

/// Why `start` cannot become `goal`, if it cannot.
pub(super) fn obstacle(frame: Frame, start: &[u8], goal: &[u8]) -> Option<String> {
    if frame.is_line() {
        let reason = "tiles in a single line cannot pass each other, and the goal has them in \
                      another order";
        return (order(start) != order(goal)).then(|| reason.to_owned());
    }
    let reason = "the board and the goal differ in parity, which no move changes; swapping any \
                  two numbered tiles would make it solvable";
    (parity(frame, start) != parity(frame, goal)).then(|| reason.to_owned())
}

fn order(board: &[u8]) -> Vec<u8> {
    board.iter().copied().filter(|&tile| tile != 0).collect()
}
