//! One row of a grid, as pieces of text with their places.

use std::ops::Range;

use crate::config::text::words;
use crate::config::{Excerpt, Place};

/// A list of boards has millions of cells, so a row keeps all of its own in one string.
#[derive(Clone, Debug)]
pub(super) struct Row {
    text: Box<str>,
    parts: Parts,
    pub spot: Spot,
}

/// How a row's text is divided. Cells that were written apart each end in [`CELL_END`].
#[derive(Clone, Debug)]
enum Parts {
    Whole,
    /// The items of the list that is this row of the grid.
    Listed(usize),
    /// Words that start at these bytes of plain text.
    Words(Box<[usize]>),
}

const CELL_END: char = '\0';

/// Where a piece of a grid is, relative to the grid's field. Unlike a [`Place`], it owns nothing.
#[derive(Clone, Debug)]
pub(super) enum Spot {
    /// Bytes of plain text.
    Text(Range<usize>),
    /// Bytes of plain text that stand for a row in some other spelling.
    Decoded(Range<usize>),
    /// Bytes of the one string that holds every row.
    Block(Range<usize>),
    /// An item of the list of rows, or some bytes of it.
    Row(usize, Option<Range<usize>>),
    /// An item of a row that is a list.
    Cell(usize, usize),
}

/// Is shown each part of a row and its place, until it returns `false`.
pub(super) type Take<'t, W> = &'t mut dyn FnMut(W, Spot) -> bool;

impl Spot {
    pub fn place(&self, field: &Place) -> Place {
        match self.clone() {
            Self::Text(bytes) | Self::Decoded(bytes) => Place::in_text(bytes),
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
            Self::Cell(..) | Self::Decoded(_) => self.clone(),
        }
    }
}

impl Row {
    pub fn whole(text: impl Into<String>, spot: Spot) -> Self {
        Self {
            text: text.into().into(),
            parts: Parts::Whole,
            spot,
        }
    }

    pub fn listed(row: usize, cells: impl IntoIterator<Item = String>) -> Self {
        Self {
            text: joined(cells),
            parts: Parts::Listed(row),
            spot: Spot::Row(row, None),
        }
    }

    pub fn of_words(words: &[Excerpt<'_>]) -> Self {
        let start = words.first().map_or(0, |word| word.start);
        let end = words.last().map_or(0, |word| word.bytes().end);
        Self {
            text: joined(words.iter().map(|word| word.text)),
            parts: Parts::Words(words.iter().map(|word| word.start).collect()),
            spot: Spot::Text(start..end.max(start)),
        }
    }

    /// Whether it is an empty line. An empty item of a list is not: someone wrote it.
    pub fn is_blank_line(&self) -> bool {
        matches!(self.spot, Spot::Text(_) | Spot::Decoded(_) | Spot::Block(_))
            && self.text.trim().is_empty()
    }

    pub fn text(&self) -> String {
        self.parts().map(|(text, _)| text).collect()
    }

    pub fn each_character(&self, take: Take<'_, char>) {
        for (text, spot) in self.parts() {
            for (offset, c) in text.char_indices() {
                if !take(c, spot.narrow(offset, c.len_utf8())) {
                    return;
                }
            }
        }
    }

    pub fn each_word<'a>(&'a self, take: Take<'_, &'a str>) {
        for (text, spot) in self.parts() {
            for (offset, word) in words(text) {
                if !take(word, spot.narrow(offset, word.len())) {
                    return;
                }
            }
        }
    }

    /// Whether it has several words of more than one byte.
    pub fn has_two_words(&self) -> bool {
        let mut count = 0;
        self.each_word(&mut |word, _| {
            count += usize::from(word.len() > 1);
            count < 2
        });
        count == 2
    }

    fn parts(&self) -> impl Iterator<Item = (&str, Spot)> {
        let most = if matches!(self.parts, Parts::Whole) {
            1
        } else {
            usize::MAX
        };
        let texts = self.text.splitn(most, CELL_END).enumerate();
        texts
            .filter(|(_, text)| !text.is_empty())
            .map(|(nth, text)| {
                let spot = match &self.parts {
                    Parts::Whole => self.spot.clone(),
                    Parts::Listed(row) => Spot::Cell(*row, nth),
                    Parts::Words(starts) => Spot::Text(starts[nth]..starts[nth] + text.len()),
                };
                (text, spot)
            })
    }
}

fn joined(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Box<str> {
    let mut text = String::new();
    for cell in cells {
        let visible = |c| {
            if c == CELL_END {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        };
        text.extend(cell.as_ref().chars().map(visible).chain([CELL_END]));
    }
    text.into()
}
