//! What the puzzles on a grid share: the four directions, shortest routes, and boards as text.

use std::collections::VecDeque;

use crate::config::Square;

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

/// The distance to a place that cannot be reached.
pub(super) const UNREACHABLE: u16 = u16::MAX;

/// Each place that `starts` lead to, with its fewest steps from one of them, nearest first. Places
/// are numbers below `places`.
pub(super) fn breadth_first<Next: IntoIterator<Item = usize>>(
    places: usize,
    starts: impl IntoIterator<Item = usize>,
    neighbours: impl Fn(usize) -> Next,
) -> impl Iterator<Item = (usize, u16)> {
    let mut frontier = VecDeque::from_iter(starts.into_iter().map(|start| (start, 0)));
    let mut is_seen = vec![false; places];
    frontier
        .iter()
        .for_each(|&(start, _)| is_seen[start] = true);
    std::iter::from_fn(move || {
        let (place, steps) = frontier.pop_front()?;
        for next in neighbours(place) {
            if !std::mem::replace(&mut is_seen[next], true) {
                frontier.push_back((next, steps + 1));
            }
        }
        Some((place, steps))
    })
}

/// The fewest steps from one of `starts` to each place.
pub(super) fn distances<Next: IntoIterator<Item = usize>>(
    places: usize,
    starts: impl IntoIterator<Item = usize>,
    neighbours: impl Fn(usize) -> Next,
) -> Vec<u16> {
    let mut distances = vec![UNREACHABLE; places];
    for (place, steps) in breadth_first(places, starts, neighbours) {
        distances[place] = steps;
    }
    distances
}

/// The letters of a shortest route between two of `cells` cells, or none if there is no route.
/// Every `step` must have one that leads back.
pub(super) fn shortest_route(
    cells: usize,
    from: usize,
    to: usize,
    step: impl Fn(usize, Direction) -> Option<usize>,
) -> String {
    let around = |cell| {
        Direction::ALL
            .map(|way| step(cell, way))
            .into_iter()
            .flatten()
    };
    let mut left = vec![UNREACHABLE; cells];
    for (cell, steps) in breadth_first(cells, [to], around) {
        left[cell] = steps;
        if cell == from {
            break;
        }
    }
    let nearer = |cell: usize| {
        let mut steps = Direction::ALL
            .into_iter()
            .filter_map(|way| Some((step(cell, way)?, way)));
        steps.find(|&(next, _)| left[next] < left[cell])
    };
    let route = std::iter::successors(nearer(from), |&(cell, _)| nearer(cell));
    route.map(|(_, way)| way.letter()).collect()
}

/// A character for each square, counted row by row from the top left. As in chess, the ranks go
/// down the left side and the columns' letters underneath.
pub(super) fn draw_squares(width: usize, height: usize, draw: impl Fn(usize) -> char) -> String {
    let letters = |column| Square::new(column, 0).to_string().replace('1', "");
    let (margin, cell) = (height.to_string().len(), letters(width - 1).len() + 1);
    let mut text = String::new();
    for row in 0..height {
        text += &format!("{:>margin$} ", height - row);
        text.extend((0..width).map(|column| format!("{:>cell$}", draw(row * width + column))));
        text.push('\n');
    }
    text += &" ".repeat(margin + 1);
    text.extend((0..width).map(|column| format!("{:>cell$}", letters(column))));
    text
}

/// A list with a line for each row of `drawing`, indented as the value of a field.
pub(super) fn quoted_rows(drawing: &str) -> String {
    let rows = drawing.lines().map(|row| format!("        {row:?},\n"));
    format!("[\n{}    ]", String::from_iter(rows))
}
