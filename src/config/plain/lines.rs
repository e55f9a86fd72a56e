//! Judging each line: is it a row of data, or words for people?

use crate::config::prose::{self, BARS, is_comment, is_rule, kinds};
use crate::config::text::{number, words};
use crate::config::{Excerpt, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    /// A title or a comment.
    Prose,
    /// The number of rows in the board below.
    Count,
    Row,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub excerpt: Excerpt<'a>,
    pub kind: Kind,
    /// How many cells it would hold as a row.
    pub width: u32,
}

/// What rows are made of.
#[derive(Clone, Copy)]
pub(super) struct Alphabet<'a> {
    pub is_cell: &'a dyn Fn(char) -> bool,
    /// Whether a cell is a word, and not a character.
    pub has_words: bool,
    /// Whether a lone number gives the rows of the board below it.
    pub is_counted: bool,
}

/// What a spreadsheet saves in place of a cell that it cannot work out. These are no comments.
const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"];

/// Whether a character may surround or separate rows, as in `{"..", ".."}`.
pub(super) fn is_punctuation(character: char) -> bool {
    matches!(character, '{' | '}' | '[' | ']' | '"' | '“' | '”' | ',')
}

/// The characters that count for or against a line being a row.
fn marks(line: &str) -> impl Iterator<Item = char> {
    line.chars()
        .filter(|&c| !c.is_whitespace() && !is_punctuation(c))
}

/// The rules of a table neither are rows nor end its board.
fn drop_table_rules(lines: &mut Vec<Line<'_>>) {
    let texts = Vec::from_iter(lines.iter().map(|line| line.excerpt.text.trim()));
    let mut are_kept = texts.iter().enumerate().map(|(at, text)| {
        let around = &texts[at.saturating_sub(1)..texts.len().min(at + 2)];
        text.is_empty() || !is_rule(text) || !around.iter().any(|line| line.contains(BARS))
    });
    lines.retain(|_| are_kept.next() == Some(true));
}

impl<'a> Alphabet<'a> {
    pub fn of(is_cell: &'a dyn Fn(char) -> bool) -> Self {
        Self {
            is_cell,
            has_words: false,
            is_counted: false,
        }
    }

    /// Judges each line alone, and then the doubtful ones by the rows beside them.
    pub fn judge<'t>(&self, text: &'t Text) -> Vec<Line<'t>> {
        let mut lines = Vec::with_capacity(text.lines().count());
        lines.extend(text.lines().map(|line| self.alone(line)));
        if self.has_words && text.as_str().contains(BARS) {
            drop_table_rules(&mut lines);
        }
        let mut filled = Vec::from_iter(lines.iter_mut().filter(|it| it.kind != Kind::Blank));
        let mut above: Option<Line<'_>> = None;
        for at in 0..filled.len() {
            let (line, below) = (*filled[at], filled.get(at + 1).map(|below| **below));
            let length = |line: Line<'_>| line.excerpt.text.trim().chars().count();
            let is_its_title = |it: Line<'_>| it.kind == Kind::Prose && length(it) == length(line);
            let is_like = |row| self.could_be_row(line, row, above.is_some_and(is_its_title));
            let beside = [above, below].into_iter().flatten();
            let mut rows = beside.filter(|it| it.kind == Kind::Row);
            if line.kind == Kind::Prose && rows.any(is_like) {
                filled[at].kind = Kind::Row;
            }
            above = Some(line);
        }
        let skipped = |line: &Line<'t>| (line.excerpt.text, line.kind == Kind::Prose);
        for at in prose::drawings(&mut lines.iter().map(skipped)) {
            lines[at].kind = Kind::Row;
        }
        lines
    }

    fn alone<'t>(&self, line: Excerpt<'t>) -> Line<'t> {
        let written = line.text.trim();
        let is_broken_cell = SPREADSHEET_ERRORS.iter().any(|it| written.starts_with(it));
        let is_wall = written.starts_with('#') && (self.is_cell)('#');
        let is_comment = is_comment(written) && !is_wall && !is_broken_cell;
        let data = match is_comment || is_broken_cell {
            true => line,
            false => self.without_remark(line),
        };
        let width = self.width(data.text);
        // A spreadsheet saves an empty row as its commas.
        let kind = if written.is_empty() || (self.has_words && width == 0 && !is_comment) {
            Kind::Blank
        } else if self.is_counted && data.text.trim().bytes().all(|byte| byte.is_ascii_digit()) {
            Kind::Count
        } else if (self.is_cell)(' ') && written.chars().all(|c| c == '-') {
            // Where this is bare floor, it rules off a level and is no part of one.
            Kind::Prose
        } else if is_broken_cell
            || !is_comment && (self.is_mostly_cells(data.text) || self.holds_numbers(data.text))
        {
            Kind::Row
        } else {
            Kind::Prose
        };
        let excerpt = if kind == Kind::Prose { line } else { data };
        Line {
            excerpt,
            kind,
            width: self.width(excerpt.text),
        }
    }

    /// A line up to any comment that ends it.
    fn without_remark<'t>(&self, line: Excerpt<'t>) -> Excerpt<'t> {
        let text = line.text;
        let first = |markers: &[&str]| markers.iter().filter_map(|it| text.find(it)).min();
        // Among numbers, these marks can be nothing else.
        let certain = first(&["#", "//", " %"]).filter(|_| self.has_words);
        let likely = match (self.is_cell)('#') {
            true => first(&["//", " ;", "\t;"]),
            false => first(&["//", " ;", "\t;", " # ", "\t# "]),
        };
        let is_letter = |c: char| c.is_alphabetic() && !(self.is_cell)(c);
        let likely = likely.filter(|&at| text[at..].contains(is_letter));
        let remark = likely.into_iter().chain(certain).min();
        line.part(text[..remark.unwrap_or(text.len())].trim_end())
    }

    fn is_mostly_cells(&self, line: &str) -> bool {
        let cells = marks(line).filter(|&c| (self.is_cell)(c)).count();
        2 * cells > marks(line).count() || marks(line).next().is_none()
    }

    /// Whether a line holds more numbers on end than words would, as in `The start is 1 2 3 0`.
    fn holds_numbers(&self, line: &str) -> bool {
        let mut run = 0;
        let is_run = |word: &str| {
            let is_every_digit = word.len() == 9 && ('1'..='8').all(|digit| word.contains(digit));
            let word = word.trim_matches(|c| is_punctuation(c) || matches!(c, '(' | ')'));
            run = if number(word).is_ok() { run + 1 } else { 0 };
            run >= 4 || is_every_digit
        };
        let numbers = line.split(|c: char| !c.is_ascii_digit());
        let numbers = numbers.filter(|digits| !digits.is_empty());
        let outnumber_letters = numbers.count() >= line.matches(char::is_alphabetic).count().max(4);
        self.has_words && (outnumber_letters || words(line).any(is_run))
    }

    fn width(&self, line: &str) -> u32 {
        match self.has_words {
            true => words(line).count() as u32,
            false => marks(line).count() as u32,
        }
    }

    /// Whether a line that is not mostly cells could still be a mistyped neighbour of `row`.
    fn could_be_row(&self, line: Line<'_>, row: Line<'_>, fits_title: bool) -> bool {
        let written = line.excerpt.text.trim();
        let is_one_word = !self.has_words && !written.contains(char::is_whitespace);
        let reads_as_words = self.reads_as_words(written);
        if is_comment(written) && !written.starts_with(self.is_cell) {
            // A `#` is a likely slip for a wall.
            let is_walled = !self.has_words
                && written.starts_with('#')
                && !reads_as_words
                && (is_one_word
                    || !written.contains(|c: char| c.is_alphanumeric() && self.is_stray(c)));
            return marks(written).count() == marks(row.excerpt.text).count()
                && (is_walled || self.is_mostly_cells(written));
        }
        if is_rule(written) {
            // It could be a row of the wrong character, unless it underlines a title.
            return line.width == row.width && !fits_title;
        }
        let is_stray = |c| self.is_stray(c);
        let head = self.width(written.split(is_stray).next().unwrap_or_default());
        let tail = self.width(written.rsplit(is_stray).next().unwrap_or_default());
        if (self.is_cell)(' ') {
            // Such rows differ in length, so a line's length says nothing.
            let has_cells = marks(written).any(self.is_cell);
            // Cells at both ends are ornament, as in `*** Level 1 ***`.
            return (head >= 3 && tail < 3)
                || (has_cells && !reads_as_words && line.width.abs_diff(row.width) <= 1);
        }
        let holds_a_row = head.max(tail) + 1 >= row.width.max(3);
        let has_its_shape = line.width.abs_diff(row.width) <= 1;
        let opens_as_one =
            is_one_word && written.starts_with(|c: char| !c.is_alphanumeric() && (self.is_cell)(c));
        holds_a_row
            || opens_as_one
            || !written.contains(char::is_alphanumeric)
            || (has_its_shape && !reads_as_words)
    }

    fn is_stray(&self, c: char) -> bool {
        !c.is_whitespace() && !is_punctuation(c) && !(self.is_cell)(c)
    }

    /// Whether a line has more kinds of letter than a slip of the hand would give it.
    fn reads_as_words(&self, line: &str) -> bool {
        let letters = marks(line).filter(|&c| c.is_alphanumeric() && self.is_stray(c));
        let symbols = marks(line).filter(|&c| !c.is_alphanumeric() && (self.is_cell)(c));
        let is_spelt_out = !self.has_words || words(line).any(|word| word.len() > 2);
        is_spelt_out && kinds(letters) >= 3 && symbols.count() * 3 < marks(line).count()
    }
}
