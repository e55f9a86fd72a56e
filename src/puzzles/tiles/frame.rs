//! The rectangle that the tiles slide in. Squares count row by row from the top left.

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
