//! A board that has been read.

use std::ops::Index;

use super::grid::Spot;
use super::{InputError, Place, Square};

/// A rectangle of at least one cell, read from a [`Grid`](super::Grid).
///
/// A cell's index counts row by row from the top left.
#[derive(Clone, Debug)]
pub struct Cells<T> {
    pub(super) width: usize,
    pub(super) values: Vec<T>,
    pub(super) spots: Vec<Spot>,
    pub(super) field: Place,
}

impl Cells<()> {
    pub(super) fn holding<T>(self, values: Vec<T>) -> Cells<T> {
        Cells {
            width: self.width,
            values,
            spots: self.spots,
            field: self.field,
        }
    }
}

impl<T> Cells<T> {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    /// The cells, by index.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// The cells, by index, without their places.
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }

    /// The name of a cell, as [`Square::from_index`] gives it.
    pub fn square(&self, index: usize) -> Square {
        Square::from_index(index, self.width, self.height())
    }

    /// The index of the cell that `square` names.
    ///
    /// # Errors
    ///
    /// Fails if the square is off the board. Give the error a place with [`InputError::at`].
    pub fn index_of(&self, square: Square) -> Result<usize, InputError> {
        square.index(self.width, self.height()).ok_or_else(|| {
            let last = self.square(self.width - 1);
            InputError::new(format!("`{square}` is off the board"))
                .help(format!("the squares run from `a1` to `{last}`"))
        })
    }

    /// Where a cell was written, for an error about it.
    pub fn place(&self, index: usize) -> Place {
        let spot = self.spots.get(index);
        spot.map_or_else(|| self.field.clone(), |spot| spot.place(&self.field))
    }
}

impl<T> Index<usize> for Cells<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.values[index]
    }
}
