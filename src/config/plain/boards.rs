//! Deciding where one board of characters ends and the next begins.

use super::lines::{Kind, is_punctuation};
use super::paragraphs::Paragraph;
use crate::config::spelling::{character, counted};
use crate::config::{Excerpt, Grid, InputError, Instance};

#[cfg_attr(not(feature = "cli"), inline)]
pub(super) fn grids(
    paragraphs: Vec<Paragraph<'_>>,
    spaces_are_cells: bool,
) -> Result<Vec<Instance<Grid>>, InputError> {
    if paragraphs[0].rows[0]
        .excerpt
        .text
        .trim_start()
        .starts_with(is_punctuation)
    {
        return quoted_boards(&paragraphs);
    }
    if !spaces_are_cells {
        if paragraphs
            .iter()
            .flat_map(|paragraph| &paragraph.rows)
            .all(|row| is_whole_board(row.excerpt))
        {
            let boards = paragraphs.iter().flat_map(|paragraph| {
                paragraph.rows.iter().map(|row| {
                    paragraph
                        .instance(Grid::from_excerpts(row.excerpt.words()))
                        .at(row.excerpt.place())
                })
            });
            return Ok(boards.collect());
        }
        paragraphs
            .windows(2)
            .try_for_each(|pair| check_apart(&pair[0], &pair[1]))?;
    }
    paragraphs.iter().try_for_each(check_count)?;
    let boards = paragraphs.into_iter().map(Paragraph::into_instance);
    Ok(boards.map(|rows| rows.map(Grid::from_excerpts)).collect())
}

/// Whether a line holds the rows of a square board side by side, as in `..s r.. ...`.
fn is_whole_board(line: Excerpt<'_>) -> bool {
    let side = line.words().count();
    side > 2 && line.words().all(|row| row.text.chars().count() == side)
}

/// Refuses two runs of rows that could as well be one board.
fn check_apart(upper: &Paragraph<'_>, lower: &Paragraph<'_>) -> Result<(), InputError> {
    let is_square = |paragraph: &Paragraph<'_>| paragraph.rows.len() == paragraph.width();
    let is_headed = lower.above(Kind::Count).is_some()
        || (lower.above(Kind::Prose).is_some() && lower.above(Kind::Blank).is_some());
    let could_be_one =
        upper.width() == lower.width() || upper.rows.len() == 1 || lower.rows.len() == 1;
    if is_headed || !could_be_one || (is_square(upper) && is_square(lower)) {
        return Ok(());
    }
    Err(InputError::new("this row could start a second board, or go on with the one above")
        .at(lower.above(Kind::Prose).unwrap_or(lower.rows[0].excerpt).place())
        .help("remove what parts the rows, or put a blank line and a title such as `; 2` between boards"))
}

fn check_count(paragraph: &Paragraph<'_>) -> Result<(), InputError> {
    match paragraph.above(Kind::Count) {
        Some(count) if count.text.trim().parse() != Ok(paragraph.rows.len()) => {
            let rows = counted(paragraph.rows.len(), "row");
            Err(InputError::new(format!(
                "the board has {rows}, which is not the number given here"
            ))
            .at(count.place())
            .help("correct the number, or add the missing rows"))
        }
        _ => Ok(()),
    }
}

/// Boards written as `{"..s", "r.."}`, on any number of lines.
fn quoted_boards(paragraphs: &[Paragraph<'_>]) -> Result<Vec<Instance<Grid>>, InputError> {
    let mut boards = Vec::new();
    let mut rows = Vec::new();
    let mut open: Option<Excerpt<'_>> = None;
    for paragraph in paragraphs {
        let mut finish = |rows: &mut Vec<Excerpt<'_>>, at: Excerpt<'_>| {
            boards.push(
                paragraph
                    .instance(Grid::from_excerpts(rows.drain(..)))
                    .at(at.place()),
            );
        };
        for line in &paragraph.rows {
            let mut rest = line.excerpt;
            while let Some(first) = rest.text.chars().next() {
                let mut length = first.len_utf8();
                let mark = rest.slice(0..length);
                match (first, open) {
                    ('"', _) => {
                        let row = quoted_row(rest)?;
                        length = row.text.len() + 2;
                        rows.push(row);
                    }
                    ('{' | '[', None) if rows.is_empty() => open = Some(mark),
                    ('}' | ']', Some(_)) => finish(&mut rows, open.take().unwrap_or(mark)),
                    (',' | ' ' | '\t' | ';', _) => {}
                    _ => {
                        let cause = format!("{} is not a row in quotes", character(first));
                        return Err(InputError::new(cause).at(mark.place()).help(QUOTE_ROWS));
                    }
                }
                rest = rest.slice(length..rest.text.len());
            }
        }
        if let (None, Some(&first)) = (open, rows.first()) {
            finish(&mut rows, first);
        }
    }
    match open {
        Some(open) => Err(
            InputError::new(format!("this `{}` is never closed", open.text))
                .at(open.place())
                .help(QUOTE_ROWS),
        ),
        None => Ok(boards),
    }
}

const QUOTE_ROWS: &str = "write each row in straight quotes, as in `{\"..\", \"..\"}`";

/// The row whose opening quote begins `rest`.
fn quoted_row(rest: Excerpt<'_>) -> Result<Excerpt<'_>, InputError> {
    let length = rest.text[1..].find('"').ok_or_else(|| {
        InputError::new("the row's quote is never closed")
            .at(rest.place())
            .help(QUOTE_ROWS)
    })?;
    Ok(rest.slice(1..1 + length))
}
