//! Run lengths, which SOK allows in rows and in moves: `3#` is `###`, and `2(3r-)` is `rrr-rrr-`.

use std::ops::Range;

use crate::config::{Excerpt, Grid, InputError};

const DEEPEST_GROUP: usize = 32;

/// The characters that a text stands for. They may be endless in practice, so take only so many.
pub struct Expanded<'a> {
    text: &'a str,
    /// The bytes that were read last: a count and its character or bracket.
    pub token: Range<usize>,
    /// The character of that token, and how often it is still to come.
    run: (char, u32),
    /// Where each open group starts, and how often it is still to be read.
    groups: Vec<(usize, u32)>,
}

impl<'a> Expanded<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            token: 0..0,
            run: (' ', 0),
            groups: Vec::new(),
        }
    }

    /// The next character, or `None` at the end.
    pub fn next(&mut self) -> Result<Option<char>, &'static str> {
        while self.run.1 == 0 {
            let rest = &self.text[self.token.end..];
            let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let count = match digits {
                "" => 1,
                _ => digits.parse().unwrap_or(u32::MAX),
            };
            let (character, start) = (rest.chars().next(), self.token.end);
            self.token = start..start + digits.len() + character.map_or(0, char::len_utf8);
            let depth = self.groups.len();
            match (character, self.groups.last_mut()) {
                _ if digits.starts_with('0') => return Err("a count must be 1 or more"),
                (None | Some(')' | '|'), _) if !digits.is_empty() => {
                    return Err("a count must have a letter, a cell or a `(` after it");
                }
                (None, None) => return Ok(None),
                (None, Some(_)) => return Err("a `(` is never closed"),
                (Some('('), _) if depth == DEEPEST_GROUP => return Err("brackets nest too deep"),
                (Some('('), _) => self.groups.push((self.token.end, count)),
                (Some(')'), None) => return Err("a `)` closes nothing"),
                (Some(')'), Some(&mut (first, _))) if first == start => {
                    return Err("`()` holds nothing");
                }
                (Some(')'), Some((_, 1))) => drop(self.groups.pop()),
                (Some(')'), Some((first, left))) => {
                    (self.token, *left) = (*first..*first, *left - 1)
                }
                (Some(character), _) => self.run = (character, count),
            }
        }
        self.run.1 -= 1;
        Ok(Some(self.run.0))
    }
}

/// How many cells the run lengths of a file may add up to, since a few digits can ask for any number.
const MOST_CELLS: usize = 64 << 20;
/// What a row takes in memory beside its cells.
const CELLS_A_ROW: usize = 128;

/// The rows of a file, counted against the limit.
#[derive(Default)]
pub(super) struct Rows {
    cells: usize,
}

impl Rows {
    /// The level that `lines` spell, each given with the excerpt to blame for it.
    pub fn expand<'a>(
        &mut self,
        lines: impl Iterator<Item = (Excerpt<'a>, &'a str)>,
    ) -> Result<Grid, InputError> {
        let mut rows = Vec::new();
        for (excerpt, line) in lines {
            let refuse = |cause: &str| {
                let mend = "write `3#` for `###` and `2(#-)` for `#-#-`; if this line is a title, start it with `;`";
                InputError::new(cause).at(excerpt.place()).help(mend)
            };
            let (mut characters, mut row) = (Expanded::new(line), String::new());
            while let Some(character) = characters.next().map_err(refuse)? {
                self.cells += if row.is_empty() { CELLS_A_ROW } else { 1 };
                if self.cells > MOST_CELLS || row.len() > u16::MAX.into() {
                    let cause = "the run lengths add up to more cells than a level can have";
                    return Err(refuse(cause));
                }
                match character {
                    '|' if row.is_empty() => rows.push((excerpt, "-".to_owned())),
                    '|' => rows.push((excerpt, std::mem::take(&mut row))),
                    'p' => row.push('@'),
                    'P' => row.push('+'),
                    'b' => row.push('$'),
                    'B' => row.push('*'),
                    _ => row.push(character),
                }
            }
            rows.push((excerpt, row));
        }
        Ok(Grid::from_decoded(rows))
    }
}
