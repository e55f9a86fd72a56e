//! Plain text, which is Rush Hour: a square board as its rows, or as all its cells on one line.

use super::config::{BlocksConfig, Moves, exit_row, red_cars};
use crate::config::{Excerpt, Grid, InputError, Instances, Text};
use crate::puzzles::instance;

pub(super) fn read(text: &Text) -> Result<Instances<'_, BlocksConfig>, InputError> {
    let written = boards(text)?;
    let is_collection = written.len() > 1;
    Ok(Box::new(written.into_iter().map(move |(lines, title)| {
        let board = match grid(text, &lines) {
            Err(fault) if is_collection => Grid::unreadable(fault),
            board => board?,
        };
        let config = BlocksConfig::of(board, Moves::Lengthwise);
        Ok(instance(config, lines[0], title))
    })))
}

/// The marks for an empty cell, of which a board uses one.
const EMPTY: [char; 5] = ['.', 'o', '-', '_', '0'];
/// A line with more cells is a whole board.
const LONGEST_ROW: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    Words,
    /// A row if it stands beside one of its length, as `CCDDEE` may.
    PerhapsRow,
    Row,
    /// A whole board, if it has the right number of cells.
    Board,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    /// All of it but a remark at its end.
    data: Excerpt<'a>,
    whole: &'a str,
    kind: Kind,
    cells: usize,
}

/// The lines of a board, and its title.
type Written<'a> = (Vec<Excerpt<'a>>, Option<&'a str>);

fn boards(text: &Text) -> Result<Vec<Written<'_>>, InputError> {
    if let Some(long) = text.lines().find(|line| line.as_str().len() > 64 << 10) {
        return Err(refuse("the line is longer than the limit of 64 KiB", long));
    }
    let lines = classify(text);
    let kind = |at: usize| lines.get(at).map(|line| line.kind);
    let mut boards = Vec::new();
    let mut rows: Vec<Line<'_>> = Vec::new();
    let mut title = None;
    let mut has_gaps = false;
    for (at, &line) in lines.iter().enumerate() {
        let follows_row = kind(at.wrapping_sub(1)) == Some(Kind::Row);
        match line.kind {
            Kind::Board if rows.is_empty() => {
                let is_alone = kind(at + 1) != Some(Kind::Board);
                boards.push((vec![line.data], title.take().filter(|_| is_alone)));
            }
            Kind::Board => return Err(too_few(&rows)),
            Kind::Row if rows.is_empty() && follows_row && has_gaps => {
                let cause = "it is not clear whether this row starts a board";
                return Err(refuse(cause, line.data));
            }
            Kind::Row if !rows.is_empty() || follows_row || !is_title(&lines[at..]) => {
                has_gaps = !rows.is_empty() && (has_gaps || !follows_row);
                rows.push(line);
                let (side, cells) = (rows[0].cells, line.cells);
                if cells != side {
                    let cause = format!("this row has {cells} cells, but the first has {side}");
                    return Err(refuse(&cause, line.data));
                }
                if rows.len() == side {
                    boards.push((rows.drain(..).map(|row| row.data).collect(), title.take()));
                }
            }
            _ if rows.is_empty() && line.whole.contains(char::is_alphanumeric) => {
                let words = line.whole.trim_start_matches([';', '#', '%', '/']).trim();
                title = Some(words).filter(|words| !words.starts_with("```"));
            }
            _ => {}
        }
    }
    match lines.iter().find(|line| line.kind != Kind::Blank) {
        _ if !rows.is_empty() => Err(too_few(&rows)),
        Some(first) if boards.is_empty() => Err(refuse("there is no board", first.data)),
        _ => Ok(boards),
    }
}

/// Whether the first line is a word such as `EXPERT`, and one line too many for the rows below.
fn is_title(lines: &[Line<'_>]) -> bool {
    let word = lines[0].whole.replace(' ', "");
    let side = lines[0].cells.max(1);
    let below = lines.iter().map(|line| line.kind).take(100 * side);
    let touching = below.clone().take_while(|&kind| kind == Kind::Row).count();
    let spaced = below.filter(|&kind| kind != Kind::Blank);
    let spaced = spaced.take_while(|&kind| kind == Kind::Row);
    let pairs = word.as_bytes().windows(2);
    let doubled = pairs.filter(|pair| pair[0] == pair[1]).count();
    let is_word = !word.contains('.') && doubled <= 1;
    is_word && touching % side == 1 && (touching > 1 || spaced.count() % side != 0)
}

fn refuse(cause: &str, line: Excerpt<'_>) -> InputError {
    let mend = "write a Rush Hour board as a square of rows, or as its 36 cells on one line, and \
        any other as RON; if this line is a title, start it with `;`";
    InputError::new(cause).at(line.place()).help(mend)
}

fn too_few(rows: &[Line<'_>]) -> InputError {
    let (found, side) = (rows.len(), rows[0].cells);
    let cause = format!("this board has only {found} of its {side} rows");
    refuse(&cause, rows[0].data)
}

fn classify(text: &Text) -> Vec<Line<'_>> {
    let mut lines = Vec::from_iter(text.lines().map(alone));
    let filled = (0..lines.len()).filter(|&at| lines[at].kind != Kind::Blank);
    let filled = Vec::from_iter(filled);
    let downwards = filled.windows(2).map(|pair| (pair[0], pair[1]));
    let upwards = downwards.clone().rev().map(|(upper, lower)| (lower, upper));
    for (beside, at) in downwards.chain(upwards) {
        let (row, line) = (lines[beside], lines[at]);
        // A line of dashes is a rule, unless they are this board's empty cells.
        let is_rule = line.whole.chars().all(|c| "-_ ".contains(c));
        let fits = row.cells == line.cells && !(is_rule && row.whole.contains(['.', 'o']));
        if (row.kind, line.kind) == (Kind::Row, Kind::PerhapsRow) && fits {
            lines[at].kind = Kind::Row;
        }
    }
    let is_skipped = |at: usize| matches!(lines[at].kind, Kind::Words | Kind::PerhapsRow);
    for at in text.drawn_lines(is_skipped) {
        let is_whole = lines[at].cells > LONGEST_ROW;
        lines[at].kind = if is_whole { Kind::Board } else { Kind::Row };
    }
    lines
}

/// The words of a line, less the number of its row, or those that Michael Fogleman's database has
/// around the cells. Digits that are as long as the other words are cells.
fn words(line: Excerpt<'_>) -> impl Iterator<Item = Excerpt<'_>> {
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let cells = line.words().find(|word| !is_number(word.as_str()));
    let is_kept = move |&(nth, word): &(usize, Excerpt<'_>)| {
        let word = word.as_str();
        let is_cells = |cells: Excerpt<'_>| {
            cells.as_str().len() == word.len() && (nth > 0 || word.starts_with('0'))
        };
        !is_number(word) || cells.is_none_or(is_cells)
    };
    let kept = line.words().enumerate().filter(is_kept);
    kept.map(|(_, word)| word)
}

fn is_cell(character: char) -> bool {
    character.is_ascii_uppercase() || ".ox#".contains(character)
}

/// Judges a line without its neighbours. A mistyped row or board is still one.
fn alone(line: Excerpt<'_>) -> Line<'_> {
    let text = line.as_str();
    let is_remark = |&at: &usize| {
        let is_small = |c: char| c.is_lowercase() && !is_cell(c);
        let is_word = |word: &str| word.matches(is_small).count() > 1;
        !text[at..].starts_with(" #") || text[at..].split(' ').any(is_word)
    };
    let markers = [" ;", "\t;", " //", " #"].map(|marker| text.find(marker));
    let follows_data = |&at: &usize| text[..at].contains(is_cell) || text[..at].trim().len() > 3;
    let starts = markers.into_iter().flatten().filter(follows_data);
    let remark = starts.filter(is_remark).min();
    let data = line.get(0..remark.unwrap_or(text.len())).unwrap_or(line);
    let words = Vec::from_iter(words(data).map(Excerpt::as_str));
    let cells = words.concat();
    let count = cells.chars().count();
    let strays = cells.matches(|c| !is_cell(c)).count();
    let is_even = words.iter().all(|word| word.len() == words[0].len());
    let has_space = cells.contains(['.', 'o', 'x']);
    let could_be_cell = |c: char| c.is_alphabetic() || c == '#' || EMPTY.contains(&c);
    let is_long = |word: &&str| {
        let letters = word.matches(char::is_alphanumeric).count();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".#_-".contains(c);
        let is_unbroken = letters > 0 && word.chars().all(is_plain);
        let is_mostly_cells =
            2 * word.matches(is_cell).count() > word.len() && (letters > 0 || word.contains('.'));
        (is_unbroken && word.len() >= 30) || (is_mostly_cells && word.len() > LONGEST_ROW)
    };
    let has_letter = cells.contains(char::is_alphabetic);
    let is_mostly_right = strays <= 3 && has_space && (is_even || count >= 30);
    let is_square = is_even && words.len() >= 6 && words.len().pow(2) == count && has_letter;
    let is_in_cells = is_even && count >= 36 && words.len() == count && has_letter;
    let is_one_row = words.len() == 1 || words.len() == count;
    let whole = text.trim();
    let kind = match count {
        _ if whole.is_empty() => Kind::Blank,
        _ if whole.starts_with([';', '%']) || whole.starts_with("//") => Kind::Words,
        _ if whole.starts_with("# ") && !is_even => Kind::Words,
        _ if words.iter().any(is_long) || is_square || is_in_cells => Kind::Board,
        _ if count > LONGEST_ROW && is_mostly_right => Kind::Board,
        5.. if strays <= 1 && has_space && is_even && !whole.starts_with('#') => Kind::Row,
        4.. if is_one_row && cells.chars().all(could_be_cell) && !is_capitalised(&cells) => {
            Kind::PerhapsRow
        }
        _ => Kind::Words,
    };
    Line {
        data,
        whole,
        kind,
        cells: count,
    }
}

/// Whether a word is written as `Second` is. A row has cars of two cells, or empty ones.
fn is_capitalised(word: &str) -> bool {
    let rest = word.strip_prefix(char::is_uppercase).unwrap_or("-");
    let rest = rest.as_bytes();
    rest.iter().all(u8::is_ascii_lowercase) && !rest.windows(2).any(|pair| pair[0] == pair[1])
}

/// The board on these lines, in the characters that a config would have.
fn grid(text: &Text, lines: &[Excerpt<'_>]) -> Result<Grid, InputError> {
    let words = lines.iter().flat_map(|&line| words(line));
    let cells = Vec::from_iter(words.flat_map(|word| word.chunks(1)));
    let side = cells.len().isqrt();
    if side * side != cells.len() || side < if lines.len() == 1 { 6 } else { 2 } {
        let cause = format!("this board has {} cells", cells.len());
        return Err(refuse(&cause, lines[0]));
    }
    let typed = Vec::from_iter(cells.iter().flat_map(|cell| cell.as_str().chars()));
    let usual = respell(&typed, side).map_err(|error| error.at(lines[0].place()))?;
    let row = |(cells, row): (&[Excerpt<'_>], &[char])| {
        let last = cells[side - 1];
        let source = text.get(cells[0].offset()..last.offset() + last.as_str().len());
        (source.unwrap_or(lines[0]), String::from_iter(row))
    };
    let grid = Grid::from_decoded(cells.chunks(side).zip(usual.chunks(side)).map(row));
    if let (cars, true) = red_cars(&grid)
        && let [red, rival, ..] = cars[..]
        && !text.is_set("goal")
    {
        let mend = "draw where it must end with `--set goal=…`, or call it `X` and put it in the row of the exit";
        let cause = format!("the red car could be `{red}` or `{rival}`");
        return Err(InputError::new(cause).at(lines[0].place()).help(mend));
    }
    Ok(grid)
}

/// Makes capitals of the cars and dots of the empty cells. A small `o` or `x` may be a car too.
fn respell(cells: &[char], side: usize) -> Result<Vec<char>, InputError> {
    let has = |mark: char| cells.contains(&mark);
    let is_car_shaped = |mark: char| {
        let at = Vec::from_iter((0..cells.len()).filter(|&at| cells[at] == mark));
        let is_along = |step| at.windows(2).all(|pair| pair[1] - pair[0] == step);
        (2..=3).contains(&at.len())
            && (is_along(side) || is_along(1) && at[0] / side == at[at.len() - 1] / side)
    };
    let is_small_car = |c: char| c.is_ascii_lowercase() && !matches!(c, 'o' | 'x');
    let has_small_cars = cells.iter().any(|&c| is_small_car(c));
    let has_other_empty = EMPTY.iter().any(|&mark| mark != 'o' && has(mark));
    let is_o_a_car = has_small_cars && has_other_empty && is_car_shaped('o');
    let is_empty = |&mark: &char| has(mark) && !(mark == 'o' && is_o_a_car);
    let empty = EMPTY.into_iter().find(is_empty);

    let exit = &cells[exit_row(side) * side..][..side];
    let is_car = |c: char| c.is_ascii_alphabetic() && Some(c) != empty;
    let pairs = exit.windows(2).filter(|pair| pair[0] == pair[1]);
    let mut across = pairs.map(|it| it[0]).filter(|&it| is_car(it)).peekable();
    let is_x_red = across.peek().is_some() && across.all(|car| car == 'x');
    if is_x_red != is_car_shaped('x') && (is_x_red || has_small_cars) {
        return Err(InputError::new("`x` could be a wall or a car")
            .help("write `#` for a wall, and `X` for a car"));
    }

    let respelt = |&cell: &char| {
        let is_car = is_small_car(cell) || (cell == 'o' && is_o_a_car) || (cell == 'x' && is_x_red);
        match cell.to_ascii_uppercase() {
            capital if is_car && has(capital) => {
                let cause = format!("both `{cell}` and `{capital}` are on the board");
                Err(InputError::new(cause).help("give each car a letter of its own"))
            }
            capital if is_car => Ok(capital),
            _ if Some(cell) == empty => Ok('.'),
            _ => Ok(cell),
        }
    };
    cells.iter().map(respelt).collect()
}
