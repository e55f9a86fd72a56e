//! One row of a grid, as pieces of text with their places.

use std::ops::Range;

use crate::config::Place;
use crate::config::excerpt::words;

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// The whole row as one part, or a part for each cell.
    pub parts: Vec<(String, Spot)>,
    pub spot: Spot,
}

/// Where a piece of a grid is, relative to the grid's field. Unlike a [`Place`], it owns nothing.
#[derive(Clone, Debug)]
pub(in crate::config) enum Spot {
    /// Bytes of plain text.
    Text(Range<usize>),
    /// Bytes of the one string that holds every row.
    Block(Range<usize>),
    /// An item of the list of rows, or some bytes of it.
    Row(usize, Option<Range<usize>>),
    /// An item of a row that is a list.
    Cell(usize, usize),
}

impl Spot {
    pub fn place(&self, field: &Place) -> Place {
        match self.clone() {
            Self::Text(bytes) => Place::in_text(bytes),
            Self::Block(bytes) => field.clone().slice(bytes),
            Self::Row(row, None) => field.clone().index(row),
            Self::Row(row, Some(bytes)) => field.clone().index(row).slice(bytes),
            Self::Cell(row, column) => field.clone().index(row).index(column),
        }
    }

    /// The spot of `length` bytes, `offset` bytes into what is here.
    fn narrow(&self, offset: usize, length: usize) -> Self {
        let from = |start: usize| start + offset..start + offset + length;
        match self {
            Self::Text(bytes) => Self::Text(from(bytes.start)),
            Self::Block(bytes) => Self::Block(from(bytes.start)),
            Self::Row(row, _) => Self::Row(*row, Some(from(0))),
            Self::Cell(..) => self.clone(),
        }
    }
}

impl Row {
    pub fn whole(text: impl Into<String>, spot: Spot) -> Self {
        Self {
            parts: vec![(text.into(), spot.clone())],
            spot,
        }
    }

    pub fn listed(row: usize, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = cells.into_iter().enumerate();
        Self {
            parts: cells
                .map(|(column, cell)| (cell, Spot::Cell(row, column)))
                .collect(),
            spot: Spot::Row(row, None),
        }
    }

    /// Whether it is an empty line. An empty item of a list is not: someone wrote it.
    pub fn is_blank_line(&self) -> bool {
        let is_line = matches!(self.spot, Spot::Text(_) | Spot::Block(_));
        is_line && self.parts.iter().all(|(text, _)| text.trim().is_empty())
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(|(text, _)| text.as_str()).collect()
    }

    pub fn characters(&self) -> impl Iterator<Item = (char, Spot)> {
        self.parts.iter().flat_map(|(text, spot)| {
            let characters = text.char_indices();
            characters.map(move |(offset, c)| (c, spot.narrow(offset, c.len_utf8())))
        })
    }

    pub fn words(&self) -> impl Iterator<Item = (&str, Spot)> {
        self.parts.iter().flat_map(|(text, spot)| {
            words(text).map(move |(offset, word)| (word, spot.narrow(offset, word.len())))
        })
    }
}
