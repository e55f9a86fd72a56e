//! The four ways to step on a grid, and their letters.

use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// Reads `u`, `d`, `l` or `r`, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        let letter = letter.to_ascii_lowercase();
        Self::ALL.into_iter().find(|way| way.letter() == letter)
    }

    pub fn letter(self) -> char {
        ['u', 'd', 'l', 'r'][self as usize]
    }

    #[inline(always)]
    pub fn opposite(self) -> Self {
        [Self::Down, Self::Up, Self::Right, Self::Left][self as usize]
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    /// The next cell this way, on a board whose cells count row by row from the top left.
    pub fn step(self, cell: usize, width: usize, height: usize) -> Option<usize> {
        let (row, column) = (cell / width, cell % width);
        match self {
            Self::Up => (row > 0).then(|| cell - width),
            Self::Down => (row + 1 < height).then_some(cell + width),
            Self::Left => (column > 0).then(|| cell - 1),
            Self::Right => (column + 1 < width).then_some(cell + 1),
        }
    }
}

/// The letters of a shortest route between two of `cells` cells, or none if there is no route.
pub(super) fn shortest_route(
    cells: usize,
    from: usize,
    to: usize,
    step: impl Fn(usize, Direction) -> Option<usize>,
) -> String {
    let mut entered = vec![None; cells];
    let mut frontier = VecDeque::from([from]);
    while let Some(cell) = frontier.pop_front().filter(|&cell| cell != to) {
        for way in Direction::ALL {
            if let Some(next) = step(cell, way)
                && next != from
                && entered[next].is_none()
            {
                entered[next] = Some((cell, way));
                frontier.push_back(next);
            }
        }
    }
    let backwards = std::iter::successors(entered[to], |&(cell, _)| entered[cell]);
    let letters: Vec<_> = backwards.map(|(_, way)| way.letter()).collect();
    letters.into_iter().rev().collect()
}
