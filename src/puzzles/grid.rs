//! What the puzzles on a grid share: the four directions, the rectangle, and shortest routes.

use std::collections::VecDeque;

use crate::config::{Cells, Square};
use crate::plugin::{Cell, Picture};
use Direction::{Down, Left, Right, Up};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    Up,
    Down,
    Left,
    Right,
}

pub(super) const DIAGONALS: [(Direction, Direction); 4] =
    [(Up, Left), (Up, Right), (Down, Left), (Down, Right)];

impl Direction {
    pub const ALL: [Self; 4] = [Up, Down, Left, Right];
    /// From the neighbour with the lowest number to the one with the highest.
    pub const ASCENDING: [Self; 4] = [Up, Left, Right, Down];

    /// Whatever `find` finds in each direction.
    #[inline(always)]
    pub fn each<T>(find: impl FnMut(Self) -> Option<T>) -> impl Iterator<Item = T> {
        Self::ALL.into_iter().filter_map(find)
    }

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
        [Down, Up, Right, Left][self as usize]
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Up | Down)
    }
}

/// A rectangle of squares, which count row by row from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub width: usize,
    pub height: usize,
}

impl Frame {
    pub fn of<T>(cells: &Cells<T>) -> Self {
        let (width, height) = (cells.width(), cells.height());
        Self { width, height }
    }

    #[inline(always)]
    pub fn squares(self) -> usize {
        self.width * self.height
    }

    /// Whether it is a single row or column.
    pub fn is_line(self) -> bool {
        self.width == 1 || self.height == 1
    }

    pub fn name(self, square: usize) -> Square {
        Square::from_index(square, self.width, self.height)
    }

    #[inline]
    pub fn row_and_column(self, square: usize) -> (usize, usize) {
        (square / self.width, square % self.width)
    }

    #[inline]
    pub fn steps_between(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.row_and_column(a), self.row_and_column(b));
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    }

    pub fn next(self, square: usize, way: Direction) -> Option<usize> {
        let (row, column) = self.row_and_column(square);
        match way {
            Up => (row > 0).then(|| square - self.width),
            Down => (row + 1 < self.height).then_some(square + self.width),
            Left => (column > 0).then(|| square - 1),
            Right => (column + 1 < self.width).then_some(square + 1),
        }
    }

    /// The squares above, to the left, to the right and below.
    pub fn neighbours(self, square: usize) -> impl Iterator<Item = usize> {
        let ways = Direction::ASCENDING.into_iter();
        ways.filter_map(move |way| self.next(square, way))
    }

    /// Where each square goes in a flip or a turn, if the frame has it. The bits of `way` flip the
    /// rows, flip the columns, and then swap rows with columns.
    pub fn image(self, way: u8) -> Option<Vec<usize>> {
        let flip = |bit: u8, at, side| if way & bit == 0 { at } else { side - 1 - at };
        let image = |square| {
            let (row, column) = self.row_and_column(square);
            let (row, column) = (flip(1, row, self.height), flip(2, column, self.width));
            match way & 4 {
                0 => row * self.width + column,
                _ => column * self.width + row,
            }
        };
        (way < 4 || self.width == self.height).then(|| (0..self.squares()).map(image).collect())
    }

    pub fn picture(self, cell: &dyn Fn(usize) -> Cell) -> Picture {
        let cell = |row, column| cell(row * self.width + column);
        Picture::from_fn(self.width, self.height, cell)
    }

    /// The rows, with a character for each square.
    pub fn rows(self, draw: &dyn Fn(usize) -> char) -> Vec<String> {
        let row = |row: usize| (row * self.width..(row + 1) * self.width).map(draw);
        (0..self.height).map(row).map(String::from_iter).collect()
    }

    /// As in chess, the ranks go down the left side and the columns' letters underneath.
    pub fn draw_with_names(self, draw: &dyn Fn(usize) -> char) -> String {
        let letters = |column| Square::new(column, 0).to_string().replace('1', "");
        let margin = self.height.to_string().len();
        let cell = letters(self.width - 1).len() + 1;
        let mut text = String::new();
        for (row, rank) in self.rows(draw).iter().zip((1..=self.height).rev()) {
            text += &format!("{rank:>margin$} ");
            text.extend(row.chars().map(|square| format!("{square:>cell$}")));
            text.push('\n');
        }
        text += &" ".repeat(margin + 1);
        text.extend((0..self.width).map(|column| format!("{:>cell$}", letters(column))));
        text
    }
}

/// The distance to a place that cannot be reached.
pub(super) const UNREACHABLE: u16 = u16::MAX;

/// The fewest steps from one of `starts` to each place. Places are numbers below `places`.
pub(super) fn distances<Next: Iterator<Item = usize>>(
    places: usize,
    starts: impl IntoIterator<Item = usize>,
    neighbours: impl Fn(usize) -> Next,
) -> Vec<u16> {
    distances_until(places, starts, neighbours, |_| false)
}

/// As [`distances`], but it leaves the farther places out once those found `are_enough`.
pub(super) fn distances_until<Next: Iterator<Item = usize>>(
    places: usize,
    starts: impl IntoIterator<Item = usize>,
    neighbours: impl Fn(usize) -> Next,
    are_enough: impl Fn(&[u16]) -> bool,
) -> Vec<u16> {
    let mut distances = vec![UNREACHABLE; places];
    let mut frontier = VecDeque::from_iter(starts);
    frontier.iter().for_each(|&start| distances[start] = 0);
    while let Some(place) = frontier.pop_front().filter(|_| !are_enough(&distances)) {
        for next in neighbours(place) {
            if distances[next] == UNREACHABLE {
                distances[next] = distances[place] + 1;
                frontier.push_back(next);
            }
        }
    }
    distances
}

/// The letters of a shortest route between two of `cells` cells, or none if there is no route.
/// Every `step` must have one that leads back.
pub(super) fn shortest_route(
    cells: usize,
    from: usize,
    to: usize,
    step: &dyn Fn(usize, Direction) -> Option<usize>,
) -> String {
    let steps = |cell| Direction::each(move |way| Some((step(cell, way)?, way)));
    let neighbours = |cell| steps(cell).map(|(next, _)| next);
    let left = distances_until(cells, [to], neighbours, |left| left[from] != UNREACHABLE);
    let nearer = |cell| steps(cell).find(|&(next, _)| left[next] < left[cell]);
    let route = std::iter::successors(nearer(from), |&(cell, _)| nearer(cell));
    route.map(|(_, way)| way.letter()).collect()
}

/// A list with a line for each row, indented as the value of a field.
pub(super) fn quoted(rows: &[String]) -> String {
    let rows = rows.iter().map(|row| format!("        {row:?},\n"));
    format!("[\n{}    ]", String::from_iter(rows))
}
