//! A picture as the few outlines that draw it, in cells 40 units wide.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::plugin::{Colour, Ground, Picture, Piece, Shape};

pub(super) const CELL: usize = 40;

/// The space between a tile's outline and the edge of its cell, most of which its stroke fills.
const INSET: usize = 7;

/// How many colours the style sheet has for [`Colour::Series`].
const SERIES: u32 = 12;

/// One piece, or all the ground of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sprite {
    pub x: usize,
    pub y: usize,
    /// Whether it stands wholly on targets.
    pub is_home: bool,
    pub look: Look,
}

/// All of a sprite but its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Look {
    pub is_piece: bool,
    pub classes: String,
    pub outline: String,
    pub detail: String,
    pub label: String,
    pub label_at: (usize, usize),
    pub label_size: usize,
}

const DISC: &str = "M5 20a15 15 0 1 0 30 0a15 15 0 1 0-30 0z";
const SQUARE: &str = "M5 5h30v30h-30z";
const ROCK: &str = "M6 26l3-13 9-6 11 3 6 11-3 11-15 2z";

pub(super) fn sprites(picture: &Picture) -> Vec<Sprite> {
    let mut sprites = grounds(picture);
    let mut is_drawn = vec![false; picture.cells().len()];
    for (index, cell) in picture.cells().iter().enumerate() {
        if let Some(piece) = cell.piece.as_ref().filter(|_| !is_drawn[index]) {
            let cells = joined_cells(picture, index, &mut is_drawn);
            sprites.push(piece_sprite(picture, piece, &cells));
        }
    }
    sprites
}

fn grounds(picture: &Picture) -> Vec<Sprite> {
    let mut sprites = BTreeMap::<&str, Sprite>::new();
    for (index, cell) in picture.cells().iter().enumerate() {
        let square = "h40v40h-40z";
        let (class, outline, detail) = match cell.ground {
            Ground::Outside => continue,
            Ground::Floor => ("floor", square, ""),
            Ground::Dark => ("dark", square, ""),
            Ground::Wall => ("wall", square, "h40m-40 20h40m-10-20v20m-20 0v20"),
            Ground::Target => ("target", square, "m13 20a7 7 0 1 0 14 0a7 7 0 1 0-14 0z"),
            Ground::Post => ("post", "m15 0h10v40h-10z", ""),
        };
        let look = &mut sprites.entry(class).or_default().look;
        let (column, row) = (index % picture.width(), index / picture.width());
        let (x, y) = (column * CELL, row * CELL);
        let _ = write!(look.outline, "M{x} {y}{outline}");
        if !detail.is_empty() {
            let _ = write!(look.detail, "M{x} {y}{detail}");
        }
    }
    for (class, sprite) in &mut sprites {
        sprite.look.classes = format!("ground {class}");
    }
    sprites.into_values().collect()
}

/// The rows and columns of the piece at `first`, in reading order.
fn joined_cells(picture: &Picture, first: usize, is_drawn: &mut [bool]) -> Vec<(usize, usize)> {
    let (width, height) = (picture.width(), picture.height());
    let group_at = |index: usize| {
        let piece = picture.cells()[index].piece.as_ref()?;
        piece.group.filter(|_| piece.shape == Shape::Tile)
    };
    is_drawn[first] = true;
    let (mut cells, mut done) = (vec![(first / width, first % width)], 0);
    while let (Some(&(row, column)), Some(group)) = (cells.get(done), group_at(first)) {
        done += 1;
        for (down, across) in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
            let row = row.wrapping_add_signed(down);
            let column = column.wrapping_add_signed(across);
            if row < height
                && column < width
                && group_at(row * width + column) == Some(group)
                && !std::mem::replace(&mut is_drawn[row * width + column], true)
            {
                cells.push((row, column));
            }
        }
    }
    cells.sort_unstable();
    cells
}

fn piece_sprite(picture: &Picture, piece: &Piece, cells: &[(usize, usize)]) -> Sprite {
    let cell_at =
        |&(row, column): &(usize, usize)| &picture.cells()[row * picture.width() + column];
    let top = cells[0].0;
    let left = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    let own: Vec<_> = cells.iter().map(|&(r, c)| (r - top, c - left)).collect();
    let (shape, outline, detail) = match piece.shape {
        Shape::Tile => ("tile", &*tile_outline(&own), ""),
        Shape::Disc => ("disc", DISC, "M10 20a10 10 0 1 0 20 0a10 10 0 1 0-20 0z"),
        Shape::King => ("king", DISC, "M12 26l-2-11 6 4 4-8 4 8 6-4-2 11z"),
        Shape::Crate => ("crate", SQUARE, "M9 9h22v22h-22zl22 22m0-22l-22 22"),
        Shape::Player => ("player", DISC, "M15 15v3m10-3v3m-11 6q6 6 12 0"),
        Shape::Stone => ("stone", ROCK, "M13 16l6-4 6 2"),
        Shape::Flag => ("flag", "M14 7l19 7.5-19 7.5z", "M13 6v28m-5 0h10"),
    };
    let colour = match piece.colour {
        Colour::Usual => String::new(),
        Colour::Black => " black".to_owned(),
        Colour::White => " white".to_owned(),
        Colour::Accent => " accent".to_owned(),
        Colour::Series(number) => format!(" series-{}", number % SERIES),
    };
    let is_home = cells.iter().all(|at| cell_at(at).ground == Ground::Target);
    let pieces = cells.iter().filter_map(|at| cell_at(at).piece.as_ref());
    let label = pieces.map(|it| &it.label).find(|label| !label.is_empty());
    let label = label.cloned().unwrap_or_default();
    let look = Look {
        is_piece: true,
        classes: format!("piece {shape}{colour}"),
        outline: outline.to_owned(),
        detail: detail.to_owned(),
        label_at: label_place(&own),
        label_size: (48 / label.chars().count().max(1)).clamp(4, 17),
        label,
    };
    Sprite {
        x: left * CELL,
        y: top * CELL,
        is_home,
        look,
    }
}

/// Overlapping rectangles: one along each run of cells, and one where it lies on another run.
fn tile_outline(cells: &[(usize, usize)]) -> String {
    let has_cell_below = |&(row, column): &(usize, usize)| cells.binary_search(&(row + 1, column));
    let stacked: Vec<_> = (cells.iter().copied())
        .filter(|cell| has_cell_below(cell).is_ok())
        .collect();
    let mut outline = String::new();
    for (rows, cells) in [(1, cells), (2, &stacked)] {
        for run in cells.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            let (x, y) = (run[0].1 * CELL + INSET, run[0].0 * CELL + INSET);
            let (width, height) = (run.len() * CELL - 2 * INSET, rows * CELL - 2 * INSET);
            let _ = write!(outline, "M{x} {y}h{width}v{height}h-{width}z");
        }
    }
    outline
}

/// The middle of a rectangle. Another shape's middle may be outside it, so its middle cell serves.
fn label_place(cells: &[(usize, usize)]) -> (usize, usize) {
    let (rows, columns) = (cells.iter()).fold((0, 0), |(rows, columns), &(row, column)| {
        (rows.max(row + 1), columns.max(column + 1))
    });
    if rows * columns == cells.len() {
        return (columns * CELL / 2, rows * CELL / 2);
    }
    let (row, column) = cells[cells.len() / 2];
    (column * CELL + CELL / 2, row * CELL + CELL / 2)
}
