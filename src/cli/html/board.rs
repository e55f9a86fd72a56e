//! A board through the steps of a solution, as the few outlines that draw it.
//!
//! Each sprite is written once, with the steps at which it appears and vanishes. The script only
//! shows and hides, and the last move is whatever appeared or vanished at this step.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::hash::Hash;

use askama::Template;

use crate::cli::path::{DrawingLimit, Path};
use crate::config::Square;
use crate::plugin::{Colour, Ground, Picture, Piece, Shape};

/// A page is drawn up to this many moves, and this many cells or characters in all, so that browsers
/// open it.
const MOST_MOVES: usize = 10_000;
const MOST_CELLS: usize = 4 << 20;
/// A path that shows more different sprites than this is drawn no further.
const MOST_SPRITES: usize = 20_000;

/// How many units wide a cell is.
const CELL: usize = 40;

/// The space between a tile's outline and the edge of its cell, most of which its stroke fills.
const INSET: usize = 7;

/// How many colours the style sheet has for [`Colour::Series`].
const SERIES: u32 = 12;

/// One or more positions: the sprites of their pictures, or else their texts.
#[derive(Default, Template)]
#[template(path = "board.html")]
pub struct Board {
    /// How many moves are drawn.
    pub moves: usize,
    texts: Timeline<String>,
    sprites: Timeline<Sprite>,
    /// Sprites of one kind may be the same piece in different places.
    kinds: Vec<usize>,
    names: Option<Vec<(isize, isize, String)>>,
    margin: usize,
    width: usize,
    height: usize,
}

impl Board {
    pub fn of(path: &Path, limit: &DrawingLimit) -> Self {
        let mut board = Self::default();
        let (mut columns, mut rows, mut has_names) = (0, 0, false);
        (board.sprites, board.moves) = timeline(path.pictures(limit).map(|picture| {
            (columns, rows) = (columns.max(picture.width()), rows.max(picture.height()));
            has_names |= picture.names_squares;
            (picture.cells().len(), sprites(&picture))
        }));
        if columns == 0 {
            let texts = path.texts(limit).map(|text| (text.len(), vec![text]));
            (board.texts, board.moves) = timeline(texts);
            return board;
        }
        board.sprites.sort_by_key(|(sprite, _)| sprite.is_piece);
        let mut kinds = HashMap::new();
        for (sprite, _) in &board.sprites {
            let next = kinds.len();
            let look = (&sprite.classes, &sprite.outline, &sprite.label);
            board.kinds.push(*kinds.entry(look).or_insert(next));
        }
        board.names = has_names.then(|| edge_names(columns, rows));
        board.margin = if has_names { CELL * 3 / 5 } else { 4 };
        board.width = columns * CELL + 2 * board.margin;
        board.height = rows * CELL + 2 * board.margin;
        board
    }
}

/// Things that are on show, each with the steps at which it appears and vanishes, by turns.
type Timeline<T> = Vec<(T, Vec<usize>)>;

/// Everything that any step shows, in order of first appearance, and the last step that is drawn.
/// Each step comes after its size.
fn timeline<T: Clone + Eq + Hash>(
    steps: impl Iterator<Item = (usize, Vec<T>)>,
) -> (Timeline<T>, usize) {
    let mut all: Timeline<T> = Vec::new();
    let (mut numbers, mut shown) = (HashMap::new(), HashSet::new());
    let (mut last, mut cells) = (0, 0);
    for (step, (size, items)) in (0..=MOST_MOVES).zip(steps) {
        let number_of = |item| {
            *numbers.entry(item).or_insert_with_key(|item: &T| {
                all.push((item.clone(), Vec::new()));
                all.len() - 1
            })
        };
        let now: HashSet<usize> = items.into_iter().map(number_of).collect();
        for &changed in now.symmetric_difference(&shown) {
            all[changed].1.push(step);
        }
        (shown, last, cells) = (now, step, cells + size);
        if cells > MOST_CELLS || all.len() > MOST_SPRITES {
            break;
        }
    }
    (all, last)
}

/// The letters below the columns and the numbers beside the rows, each with its place.
fn edge_names(columns: usize, rows: usize) -> Vec<(isize, isize, String)> {
    let middle = |index: usize| (index * CELL + CELL / 2) as isize;
    let letters = (0..columns).map(|column| {
        let square = Square::new(column, 0).to_string();
        let letters = square.trim_end_matches('1').to_owned();
        (middle(column), (rows * CELL + 12) as isize, letters)
    });
    let numbers = (0..rows).map(|row| (-12, middle(row), (rows - row).to_string()));
    letters.chain(numbers).collect()
}

/// One piece, or all the ground of one kind.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Sprite {
    x: usize,
    y: usize,
    /// Whether it stands wholly on targets.
    is_home: bool,
    is_piece: bool,
    classes: String,
    outline: String,
    detail: String,
    label: String,
    label_at: (usize, usize),
    label_size: usize,
}

const DISC: &str = "M5 20a15 15 0 1 0 30 0a15 15 0 1 0-30 0z";
const SQUARE: &str = "M5 5h30v30h-30z";
const ROCK: &str = "M6 26l3-13 9-6 11 3 6 11-3 11-15 2z";

fn sprites(picture: &Picture) -> Vec<Sprite> {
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
        let sprite = sprites.entry(class).or_default();
        let (column, row) = (index % picture.width(), index / picture.width());
        let (x, y) = (column * CELL, row * CELL);
        let _ = write!(sprite.outline, "M{x} {y}{outline}");
        if !detail.is_empty() {
            let _ = write!(sprite.detail, "M{x} {y}{detail}");
        }
    }
    for (class, sprite) in &mut sprites {
        sprite.classes = format!("ground {class}");
    }
    sprites.into_values().collect()
}

/// A row and a column.
type At = (usize, usize);

/// The cells of the piece at `first`, in reading order.
fn joined_cells(picture: &Picture, first: usize, is_drawn: &mut [bool]) -> Vec<At> {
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
            let index = (row < height && column < width).then(|| row * width + column);
            let joined = index.filter(|&index| group_at(index) == Some(group));
            if joined.is_some_and(|index| !std::mem::replace(&mut is_drawn[index], true)) {
                cells.push((row, column));
            }
        }
    }
    cells.sort_unstable();
    cells
}

fn piece_sprite(picture: &Picture, piece: &Piece, cells: &[At]) -> Sprite {
    let cell_at = |&(row, column): &At| &picture.cells()[row * picture.width() + column];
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
    let pieces = cells.iter().filter_map(|at| cell_at(at).piece.as_ref());
    let label = pieces.map(|it| &it.label).find(|label| !label.is_empty());
    let label = label.cloned().unwrap_or_default();
    Sprite {
        x: left * CELL,
        y: top * CELL,
        is_home: cells.iter().all(|at| cell_at(at).ground == Ground::Target),
        is_piece: true,
        classes: format!("piece {shape}{colour}"),
        outline: outline.to_owned(),
        detail: detail.to_owned(),
        label_at: label_place(&own),
        label_size: (48 / label.chars().count().max(1)).clamp(4, 17),
        label,
    }
}

/// Overlapping rectangles: one along each run of cells, and one where it lies on another run.
fn tile_outline(cells: &[At]) -> String {
    let mut stacked = cells.to_vec();
    stacked.retain(|&(row, column)| cells.binary_search(&(row + 1, column)).is_ok());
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
fn label_place(cells: &[At]) -> (usize, usize) {
    let rows = cells[cells.len() - 1].0 + 1;
    let columns = cells.iter().map(|cell| cell.1 + 1).max().unwrap_or(1);
    if rows * columns == cells.len() {
        return (columns * CELL / 2, rows * CELL / 2);
    }
    let (row, column) = cells[cells.len() / 2];
    (column * CELL + CELL / 2, row * CELL + CELL / 2)
}
