//! Rush Hour in plain text: a board as six rows, or as its 36 cells on one line.

use crate::config::{Excerpt, Grid, InputError, Instance, Instances, Text};

const SIDE: usize = 6;

const MEND: &str = "write a Rush Hour board as six rows of six cells, or as its 36 cells on one \
    line, and any other as RON; if this line is a title, start it with `;`";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    Words,
    Row,
    /// A whole board, if it has the right number of cells.
    Board,
}

#[cfg_attr(not(feature = "cli"), inline)]
pub(super) fn read(text: &Text) -> Result<Instances<'_, Grid>, InputError> {
    if let Some(long) = text.lines().find(|line| line.as_str().len() > 64 << 10) {
        return Err(refuse("the line is longer than the limit of 64 KiB", long));
    }
    let lines: Vec<_> = text.lines().map(classify).collect();
    let kind = |at: usize| lines.get(at).map(|&(_, kind)| kind);
    let mut boards: Vec<(Vec<Excerpt<'_>>, Option<&str>)> = Vec::new();
    let (mut rows, mut title, mut has_gaps) = (Vec::new(), None, false);
    for (at, &(line, _)) in lines.iter().enumerate() {
        let follows_row = kind(at.wrapping_sub(1)) == Some(Kind::Row);
        // A title of six capitals is one line too many for the rows below it.
        let is_title = || {
            let below = lines[at..].iter().map(|&(_, kind)| kind).take(100 * SIDE);
            let touching = below.clone().take_while(|&kind| kind == Kind::Row).count();
            let spaced = below
                .filter(|&kind| kind != Kind::Blank)
                .take_while(|&kind| kind == Kind::Row);
            let is_full = !line.as_str().contains(['.', 'o', 'x', '#']);
            is_full
                && !follows_row
                && touching % SIDE == 1
                && (touching > 1 || spaced.count() % SIDE != 0)
        };
        match lines[at].1 {
            Kind::Board if rows.is_empty() => {
                let is_alone = kind(at + 1) != Some(Kind::Board);
                boards.push((vec![line], title.take().filter(|_| is_alone)));
            }
            Kind::Board => return Err(refuse_rows(&rows)),
            Kind::Row if rows.is_empty() && follows_row && has_gaps => {
                return Err(refuse(
                    "it is not clear whether this row starts a board",
                    line,
                ));
            }
            Kind::Row if !rows.is_empty() || !is_title() => {
                has_gaps = !rows.is_empty() && (has_gaps || !follows_row);
                rows.push(line);
                if rows.len() == SIDE {
                    boards.push((std::mem::take(&mut rows), title.take()));
                }
            }
            _ if rows.is_empty() && line.as_str().contains(char::is_alphanumeric) => {
                let words = line
                    .as_str()
                    .trim()
                    .trim_start_matches([';', '#', '%', '/'])
                    .trim();
                title = Some(words).filter(|words| !words.starts_with("```"));
            }
            _ => {}
        }
    }
    if !rows.is_empty() {
        return Err(refuse_rows(&rows));
    }
    if let (true, Some(&(first, _))) = (
        boards.is_empty(),
        lines.iter().find(|line| line.1 != Kind::Blank),
    ) {
        return Err(refuse("there is no board", first));
    }
    Ok(Box::new(boards.into_iter().map(|(lines, title)| {
        let (noun, wanted) = if lines.len() == 1 {
            ("board", SIDE * SIDE)
        } else {
            ("row", SIDE)
        };
        let mut cells = Vec::new();
        for &line in &lines {
            let found: Vec<_> = words(line).flat_map(|word| word.chunks(1)).collect();
            if found.len() != wanted {
                return Err(refuse(
                    &format!("this {noun} has {} cells", found.len()),
                    line,
                ));
            }
            cells.extend(found);
        }
        let mut board = Instance::new(Grid::from_words(cells.chunks(SIDE))).at(lines[0].place());
        board.title = title.map(str::to_owned);
        Ok(board)
    })))
}

fn refuse(cause: &str, line: Excerpt<'_>) -> InputError {
    InputError::new(cause).at(line.place()).help(MEND)
}

fn refuse_rows(rows: &[Excerpt<'_>]) -> InputError {
    refuse(
        &format!("this board has only {} of its {SIDE} rows", rows.len()),
        rows[0],
    )
}

/// The words of a line, less the numbers that Michael Fogleman's database has around the cells.
fn words(line: Excerpt<'_>) -> impl Iterator<Item = Excerpt<'_>> {
    line.words()
        .filter(|word| !word.as_str().bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_cell(character: char) -> bool {
    character.is_ascii_uppercase() || ".ox#".contains(character)
}

/// A line without any remark that ends it, and its kind. A mistyped row or board is still one.
#[cfg_attr(not(feature = "cli"), inline)]
fn classify(line: Excerpt<'_>) -> (Excerpt<'_>, Kind) {
    let text = line.as_str();
    let is_remark = |&at: &usize| {
        !text[at..].starts_with(" #")
            || text[at..].contains(|c: char| c.is_lowercase() && !is_cell(c))
    };
    let remark = [" ;", "\t;", " //", " #"]
        .iter()
        .filter_map(|marker| text.find(marker))
        .filter(|&at| text[..at].contains(is_cell))
        .filter(is_remark)
        .min();
    let data = line.get(0..remark.unwrap_or(text.len())).unwrap_or(line);
    let words: Vec<_> = words(data).map(Excerpt::as_str).collect();
    let cells = words.concat();
    let (count, strays) = (
        cells.chars().count(),
        cells.matches(|c| !is_cell(c)).count(),
    );
    let is_even = words.iter().all(|word| word.len() == words[0].len());
    let has_space = cells.contains(['.', 'o', 'x']);
    let is_long = |word: &&str| {
        let letters = word.matches(char::is_alphanumeric).count();
        let is_unbroken = letters > 0
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || ".#_-".contains(c));
        let is_mostly_cells =
            2 * word.matches(is_cell).count() > word.len() && (letters > 0 || word.contains('.'));
        (is_unbroken && word.len() >= 5 * SIDE) || (is_mostly_cells && word.len() >= 3 * SIDE)
    };
    let written = text.trim();
    let kind = match count {
        _ if written.is_empty() => Kind::Blank,
        _ if written.starts_with([';', '%']) || written.starts_with("//") => Kind::Words,
        _ if written.starts_with("# ") && !is_even => Kind::Words,
        SIDE if strays == 0 && (words.len() == 1 || words.len() == SIDE) => Kind::Row,
        _ if words.iter().any(is_long) => Kind::Board,
        12.. if strays <= 3 && has_space && (is_even || count >= 5 * SIDE) => Kind::Board,
        36 if strays == 0 && is_even && cells.contains(char::is_alphabetic) => Kind::Board,
        5.. if strays <= 1 && has_space && is_even && !written.starts_with('#') => Kind::Row,
        _ => Kind::Words,
    };
    (if kind == Kind::Words { line } else { data }, kind)
}
