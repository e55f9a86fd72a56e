//! Where the positions are drawn, and the labels on them as text or as a picture.

use serde::Deserialize;

use super::label::Label;
use crate::config::InputError;
use crate::plugin::{Cell, Colour, Ground, Picture, Piece, Shape};

const LINE_LENGTH: usize = 16;
const LARGEST_SIDE: usize = 256;

/// Where the positions are drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Layout {
    /// From left to right, 16 to a line.
    #[default]
    Line,
    /// From the top down, each label as wide as its place in sorted order, like pancakes.
    Stack,
    /// Rows of position numbers separated by spaces, with `.` for a gap.
    Rows(Vec<String>),
}

pub(super) struct Drawing {
    /// The position that is drawn in each cell, if any.
    cells: Vec<Vec<Option<usize>>>,
    is_stack: bool,
}

impl Drawing {
    pub fn new(layout: &Layout, positions: usize) -> Result<Self, InputError> {
        let all = Vec::from_iter((0..positions).map(Some));
        let lines = |length| all.chunks(length).map(<[_]>::to_vec).collect();
        let read_cell = |word: &str| match word.parse() {
            _ if word == "." => Ok(None),
            Ok(position) if position < positions => Ok(Some(position)),
            _ => {
                let cause = format!("`{word}` in the layout is not a position");
                let mend = format!("write 0 to {}, or `.` for a gap", positions - 1);
                Err(InputError::new(cause).at("layout").help(mend))
            }
        };
        let read_row = |row: &String| row.split_whitespace().map(read_cell).collect();
        let is_too_wide = |row: &String| row.split_whitespace().nth(LARGEST_SIDE).is_some();
        let cells = match layout {
            Layout::Line => lines(LINE_LENGTH),
            Layout::Stack => lines(1),
            Layout::Rows(rows) if rows.len() > LARGEST_SIDE || rows.iter().any(is_too_wide) => {
                let cause = format!("the layout is more than {LARGEST_SIDE} cells across or down");
                return Err(InputError::new(cause).at("layout"));
            }
            Layout::Rows(rows) => rows.iter().map(read_row).collect::<Result<_, _>>()?,
        };
        let is_stack = *layout == Layout::Stack;
        Ok(Self { cells, is_stack })
    }

    pub fn text(&self, labels: &[&Label]) -> String {
        let kinds = kinds(labels);
        let names: Vec<_> = labels.iter().map(ToString::to_string).collect();
        let lengths = names.iter().map(|name| name.chars().count());
        let width = lengths.max().unwrap_or(0).min(LARGEST_SIDE);
        let line = |row: &Vec<Option<usize>>| {
            let mut line = String::new();
            for cell in row {
                line += &format!("{:>width$} ", cell.map_or("", |position| &names[position]));
            }
            if let (true, [Some(position)]) = (self.is_stack, &row[..]) {
                let kind = kinds.partition_point(|&kind| kind < labels[*position]);
                line += &" ".repeat(kinds.len() - 1 - kind);
                line += &"==".repeat(kind + 1);
            }
            line.trim_end().to_owned()
        };
        Vec::from_iter(self.cells.iter().map(line)).join("\n")
    }

    pub fn picture(&self, labels: &[&Label]) -> Picture {
        let kinds = kinds(labels);
        let kind_of = |label: &Label| kinds.partition_point(|&kind| kind < label);
        let are_colours = kinds.iter().all(|kind| named_colour(kind).is_some());
        let tile = |label: &Label| {
            let colour = named_colour(label).filter(|&it| are_colours || it == Colour::White);
            let colour = colour.unwrap_or(Colour::Series(kind_of(label) as u32));
            Piece::new(Shape::Tile).label(label).colour(colour)
        };
        if self.is_stack {
            let middle = kinds.len();
            return Picture::from_fn(2 * middle + 1, labels.len(), |row, column| {
                let covers = column.abs_diff(middle) <= kind_of(labels[row]) + 1;
                let pancake = covers.then(|| tile(labels[row]).group(row as u32));
                Cell::new(Ground::Outside).with(pancake)
            });
        }
        let width = self.cells.iter().map(Vec::len).max().unwrap_or(0);
        Picture::from_fn(width, self.cells.len(), |row, column| {
            match self.cells[row].get(column).copied().flatten() {
                Some(position) => Cell::new(Ground::Floor).with(tile(labels[position])),
                None => Cell::new(Ground::Outside),
            }
        })
    }
}

/// The different labels, in order.
fn kinds<'a>(labels: &[&'a Label]) -> Vec<&'a Label> {
    let mut kinds = labels.to_vec();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// The colour that a label names, in full or by its first letter.
fn named_colour(label: &Label) -> Option<Colour> {
    Some(match label.to_string().to_lowercase().as_str() {
        "w" | "white" => Colour::White,
        "b" | "blue" => Colour::Series(0),
        "g" | "green" => Colour::Series(1),
        "o" | "orange" => Colour::Series(2),
        "r" | "red" => Colour::Series(3),
        "y" | "yellow" => Colour::Series(5),
        _ => return None,
    })
}
