//! The rectangle that the tiles slide in, and whether one board in it can become another. Squares
//! count row by row from the top left.
//!
//! Read the tiles row by row, skipping the blank. A move sideways keeps their order, and a move up
//! or down carries one tile past `width - 1` others. So no move changes the [`parity`], and in a
//! frame of at least 2x2 that is the only obstacle.

pub(super) const MAX_SIDE: usize = 8;
pub(super) const MAX_SQUARES: usize = MAX_SIDE * MAX_SIDE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub width: usize,
    pub height: usize,
}

impl Frame {
    #[inline(always)]
    pub fn squares(self) -> usize {
        self.width * self.height
    }

    /// Whether it is a single row or column, in which no tile can pass another.
    pub fn is_line(self) -> bool {
        self.width == 1 || self.height == 1
    }

    pub fn row_and_column(self, square: usize) -> (usize, usize) {
        (square / self.width, square % self.width)
    }

    pub fn steps_between(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.row_and_column(a), self.row_and_column(b));
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    }

    /// The squares above, to the left, to the right and below.
    pub fn neighbours(self, square: usize) -> impl Iterator<Item = usize> {
        let (row, column) = self.row_and_column(square);
        let sides = [
            (row > 0).then(|| square - self.width),
            (column > 0).then(|| square - 1),
            (column + 1 < self.width).then_some(square + 1),
            (row + 1 < self.height).then_some(square + self.width),
        ];
        sides.into_iter().flatten()
    }
}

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
