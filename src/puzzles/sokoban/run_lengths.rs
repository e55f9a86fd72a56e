//! Run lengths, which SOK allows in rows and in moves: `3#` is `###`, and `2(3r-)` is `rrr-rrr-`.

use std::iter;
use std::ops::Range;

use crate::config::{Excerpt, Grid, InputError};

const DEEPEST: usize = 32;

/// The characters that `text` stands for, each after the bytes that spell it with its count. They
/// may be endless in practice, so take only so many, and stop at the first fault.
pub(super) fn decode(text: &str) -> impl Iterator<Item = (Range<usize>, Result<char, &str>)> {
    let mut end = 0;
    // Where each open group starts, and how often it is still to be read.
    let mut groups: Vec<(usize, u32)> = Vec::new();
    let runs = iter::from_fn(move || {
        let (start, rest) = (end, &text[end..]);
        let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let count = match digits {
            "" => 1,
            _ => digits.parse().unwrap_or(u32::MAX),
        };
        let character = rest.chars().next();
        end += digits.len() + character.map_or(0, char::len_utf8);
        let run = |item, times| Some(iter::repeat_n((start..end, item), times as usize));
        let fail = |cause| run(Err(cause), 1);
        match (character, &mut groups[..]) {
            _ if digits.starts_with('0') => return fail("a count must be 1 or more"),
            (None | Some(')' | '|'), _) if !digits.is_empty() => {
                return fail("a count must have a letter, a cell or a `(` after it");
            }
            (None, []) => return None,
            (None, _) => return fail("a `(` is never closed"),
            (Some('('), open) if open.len() == DEEPEST => return fail("brackets nest too deep"),
            (Some('('), _) => groups.push((end, count)),
            (Some(')'), []) => return fail("a `)` closes nothing"),
            (Some(')'), [.., (first, _)]) if *first == start => return fail("`()` holds nothing"),
            (Some(')'), [.., (_, 1)]) => drop(groups.pop()),
            (Some(')'), [.., (first, left)]) => (end, *left) = (*first, *left - 1),
            (Some(character), _) => return run(Ok(character), count),
        }
        // A bracket stands for no character.
        Some(iter::repeat_n((0..0, Ok(' ')), 0))
    });
    runs.flatten()
}

/// How many cells the run lengths of a file may add up to, since a few digits can ask for any number.
const MOST_CELLS: usize = 64 << 20;
/// What a row takes in memory beside its cells.
const CELLS_A_ROW: usize = 128;

/// The level that `lines` spell, each given with the excerpt to blame for it. `cells` keeps count
/// for the whole file.
pub(super) fn expand(lines: &[(Excerpt<'_>, &str)], cells: &mut usize) -> Result<Grid, InputError> {
    let mut rows = Vec::new();
    for &(excerpt, line) in lines {
        let refuse = |cause: &str| {
            let mend = "write `3#` for `###` and `2(#-)` for `#-#-`; if this line is a title, start it with `;`";
            InputError::new(cause).at(excerpt.place()).help(mend)
        };
        let mut row = String::new();
        for (_, character) in decode(line) {
            let character = character.map_err(refuse)?;
            *cells += if row.is_empty() { CELLS_A_ROW } else { 1 };
            if *cells > MOST_CELLS || row.len() > u16::MAX.into() {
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
