//! A state as a board: what stands where, with no pixels in it.
//!
//! A page draws every puzzle from these few shapes, and marks the last move by comparing two
//! pictures, so a plug-in needs no drawing code.

/// A rectangle of cells, top row first.
///
/// ```
/// use puzzle_search::plugin::{Cell, Ground, Picture};
///
/// let is_wall = [[false, true, false], [false, false, false]];
/// let picture = Picture::from_fn(3, 2, |row, column| {
///     Cell::new(if is_wall[row][column] { Ground::Wall } else { Ground::Floor })
/// });
/// assert_eq!(picture.width(), 3);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Picture {
    width: usize,
    height: usize,
    cells: Vec<Cell>,
    pub(crate) names_squares: bool,
}

impl Picture {
    /// Asks `cell` for each row and column, counted from 0 at the top left.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut cell: impl FnMut(usize, usize) -> Cell,
    ) -> Self {
        let cells = (0..width * height).map(|index| cell(index / width, index % width));
        Self {
            width,
            height,
            cells: cells.collect(),
            names_squares: false,
        }
    }

    /// Puts letters and numbers along the edges, for moves that name squares as in chess.
    #[must_use]
    pub fn with_square_names(mut self) -> Self {
        self.names_squares = true;
        self
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The cells, row by row from the top left.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }
}

/// One square of a [`Picture`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cell {
    /// What the square is.
    pub ground: Ground,
    /// What stands on it.
    pub piece: Option<Piece>,
}

impl Cell {
    /// A square with nothing on it.
    pub fn new(ground: Ground) -> Self {
        Self {
            ground,
            piece: None,
        }
    }

    /// Stands a piece, or `None`, on the square.
    #[must_use]
    pub fn with(mut self, piece: impl Into<Option<Piece>>) -> Self {
        self.piece = piece.into();
        self
    }
}

/// What a square is, whatever stands on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ground {
    /// Not part of the board.
    Outside,
    /// A plain square.
    #[default]
    Floor,
    /// The dark square of a chequered board.
    Dark,
    /// A square that nothing enters.
    Wall,
    /// A square that a piece must reach.
    Target,
    /// A length of upright rod, on no board.
    Post,
}

/// Something that stands on a square.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Piece {
    /// How it is drawn.
    pub shape: Shape,
    /// Its colour.
    pub colour: Colour,
    /// A few characters written on it.
    pub label: String,
    /// Neighbouring tiles of one group are drawn as one piece.
    pub group: Option<u32>,
}

impl Piece {
    /// A piece in its shape's usual colour, with no label.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            colour: Colour::Usual,
            label: String::new(),
            group: None,
        }
    }

    /// Colours the piece.
    #[must_use]
    pub fn colour(mut self, colour: Colour) -> Self {
        self.colour = colour;
        self
    }

    /// Writes a few characters on the piece.
    #[must_use]
    pub fn label(mut self, label: impl ToString) -> Self {
        self.label = label.to_string();
        self
    }

    /// Joins the piece to its neighbours of the same `group`.
    #[must_use]
    pub fn group(mut self, group: u32) -> Self {
        self.group = Some(group);
        self
    }
}

/// How a piece is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A round counter.
    Disc,
    /// A counter with a crown.
    King,
    /// A rounded square that fills its cell, and can be joined to others.
    Tile,
    /// A box to push.
    Crate,
    /// The one who walks.
    Player,
    /// A boulder.
    Stone,
    /// A flag on a pole.
    Flag,
}

/// The colour of a piece. The page chooses the shades.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Colour {
    /// Whatever suits the shape.
    Usual,
    /// Black.
    Black,
    /// White.
    White,
    /// The colour of the piece that matters most.
    Accent,
    /// One of a series of distinct colours, which repeats when it runs out.
    Series(u32),
}
