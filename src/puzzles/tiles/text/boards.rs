//! Finding the boards among lines of numbers: grids with a row on each line, or a list with a whole
//! square board on each.

use std::num::NonZeroU8;
use std::ops::Range;

use foldhash::HashMap;

use crate::config::{Excerpt, Grid, InputError, Instance};
use crate::puzzles::tiles::config::MAX_SIDE;
use crate::puzzles::{instance, refuse};

/// The lines of numbers in a file.
#[derive(Default)]
pub(super) struct Grids<'a> {
    pub lines: Vec<Excerpt<'a>>,
    /// The first line of each paragraph, with its title.
    paragraphs: HashMap<usize, Option<String>>,
    /// Whether the file opened with its number of boards, as the input of a contest does.
    pub is_counted: bool,
}

/// The lines of one board.
pub(super) struct Block {
    /// The rows and columns that the line above `rows` gives.
    size: Option<(usize, usize)>,
    rows: Range<usize>,
}

impl<'a> Grids<'a> {
    pub fn new(found: Vec<Instance<Vec<Excerpt<'a>>>>) -> Self {
        // A line such as `#1 2 3` could be a mistyped row, but a size line settles that.
        let is_row = |line: &Excerpt<'_>| !line.as_str().trim_start().starts_with('#');
        let rows = found.iter().flat_map(|it| &it.config).copied();
        let is_sized = size(&Vec::from_iter(rows.filter(is_row).take(MAX_SIDE + 1))).is_some();
        let mut grids = Self::default();
        for paragraph in found {
            let mut opening = Some(paragraph.title);
            let lines = paragraph.config.into_iter();
            let lines = lines.filter(|line| !is_sized || is_row(line));
            for (row, opens_board) in lines.flat_map(rows_in_brackets) {
                if let Some(title) = opening.take().or(opens_board.then_some(None)) {
                    grids.paragraphs.insert(grids.lines.len(), title);
                }
                grids.lines.push(row);
            }
        }
        grids.take_count();
        grids
    }

    /// Drops the first line if it is a number, and exactly so many square boards follow.
    fn take_count(&mut self) -> Option<()> {
        let (first, rest) = self.lines.split_first()?;
        let count: usize = first.as_str().trim().parse().ok()?;
        let width = Some(cells(*rest.first()?).len()).filter(|&width| width > 1)?;
        let is_whole_board = width > MAX_SIDE && side_and_rest(width).1 == 0;
        let rows = if is_whole_board { 1 } else { width };
        let is_as_wide = |&line: &Excerpt<'_>| cells(line).len() == width;
        if count.checked_mul(rows) != Some(rest.len()) || !rest.iter().all(is_as_wide) {
            return None;
        }
        let board = |first: usize| (first, self.title(first + 1).map(str::to_owned));
        self.paragraphs = (0..rest.len()).step_by(rows).map(board).collect();
        self.lines.remove(0);
        self.is_counted = true;
        Some(())
    }

    /// The title of the paragraph that opens at `line`, if one does.
    fn title(&self, line: usize) -> Option<&str> {
        self.paragraphs.get(&line)?.as_deref()
    }

    pub fn blocks(&self) -> Vec<Block> {
        let (lines, mut blocks, mut end) = (&self.lines, Vec::new(), 0);
        while end < lines.len() {
            let given = size(&lines[end..]);
            let start = end + usize::from(given.is_some());
            let mut missing = given.map_or(0, |(rows, columns)| rows * columns);
            let opens_next = |&at: &usize| {
                missing = missing.saturating_sub(cells(lines[at - 1]).len());
                let is_sized = || given.is_some() && size(&lines[at..]).is_some();
                missing == 0 && (self.paragraphs.contains_key(&at) || is_sized())
            };
            let next = (start + 1..lines.len()).find(opens_next);
            end = next.unwrap_or(lines.len());
            let rows = start..end;
            blocks.push(Block { size: given, rows });
        }
        // A board has one blank, so with only one the gaps are between the rows of a single grid.
        let mut with_blank = blocks.iter().filter(|block| self.has_blank(block));
        let is_one = blocks.iter().all(|block| block.size.is_none()) && with_blank.nth(1).is_none();
        if is_one && !self.is_counted {
            let rows = 0..lines.len();
            return vec![Block { size: None, rows }];
        }
        blocks
    }

    fn has_blank(&self, block: &Block) -> bool {
        let lines = self.lines[block.rows.clone()].iter();
        let mut cells = lines.flat_map(|&line| cells(line));
        cells.any(|cell| cell.number() == Ok(0))
    }

    /// Refuses rows that could be read as another shape than the one that they are written in.
    fn check_shape(&self, block: &Block, rows: &[Vec<Excerpt<'_>>]) -> Result<(), InputError> {
        let (height, width) = (rows.len(), rows[0].len());
        let is_flat = width == 1 || rows.iter().all(|row| open_with_board(row, width));
        let squares = if width == 1 { height } else { width };
        let place = self.lines[block.rows.start].place();
        if is_flat && let Some(side) = (2..squares).find(|side| squares % side == 0) {
            let shape = format!("{side}x{}", squares / side);
            let cause = format!(
                "these {squares} numbers could be one line of tiles, or a board such as {shape}"
            );
            let mend =
                format!("put each row on a line of its own, or the size above it, as in `{shape}`");
            return refuse(place, &cause, &mend);
        }
        if block.rows.len() < self.lines.len() && height != width && !self.has_blank(block) {
            let cause = "these rows have no blank, so they may belong to another board";
            let mend =
                "remove what parts the rows of a board; if this line is a title, start it with `;`";
            return refuse(place, cause, mend);
        }
        Ok(())
    }

    /// Its first row and its last.
    pub fn span(&self, block: &Block) -> [Excerpt<'a>; 2] {
        [self.lines[block.rows.start], self.lines[block.rows.end - 1]]
    }

    pub fn board(&self, block: &Block) -> Result<Instance<Grid>, InputError> {
        let lines = &self.lines[block.rows.clone()];
        let mut rows: Vec<_> = lines.iter().map(|&line| cells(line)).collect();
        let first = block.rows.start - usize::from(block.size.is_some());
        if let Some((height, width)) = block.size {
            if rows.len() == 1 {
                rows = rows[0].chunks(width).map(<[_]>::to_vec).collect();
            }
            let (count, found) = (rows.concat().len(), rows.len());
            if count != height * width || ![height, width].contains(&found) {
                let cause = format!(
                    "this gives the size as {height}x{width}, but {count} numbers follow, in {found} rows"
                );
                let mend =
                    "correct the size or the board; if this line is a title, start it with `;`";
                return refuse(self.lines[first].place(), &cause, mend);
            }
        } else {
            self.check_shape(block, &rows)?;
        }
        let title = self.title(first).or(self.title(block.rows.start));
        Ok(instance(Grid::from_words(rows), lines[0], title))
    }
}

/// The size that the first of `lines` gives the board below it: `3`, `3x4` or `3 4`.
fn size(lines: &[Excerpt<'_>]) -> Option<(usize, usize)> {
    let [line, below, ..] = lines else {
        return None;
    };
    let side = |text: &str| Some(usize::from(text.trim().parse::<NonZeroU8>().ok()?.get()));
    // Were it a row, its numbers would not come again below.
    let has_board_below = |&(rows, columns): &(usize, usize)| {
        let lines = lines[1..].iter().take(rows.max(columns));
        let tiles = Vec::from_iter(lines.flat_map(|&line| cells(line)));
        open_with_board(&tiles, rows * columns)
    };
    if let Some((rows, columns)) = line.as_str().split_once(['x', 'X', '×']) {
        // In `1 x 2`, the `x` may be the blank.
        let is_unlike_below = (line.words().count() > 1) != (below.words().count() > 1);
        let size = side(rows).zip(side(columns));
        return size.filter(|size| size.0 == size.1 || is_unlike_below || has_board_below(size));
    }
    match Vec::from_iter(line.words().map(Excerpt::as_str))[..] {
        // Not the top of one column, nor a row of digits that are run together.
        [only] if below.words().count() > 1 || (only.len() == 1 && cells(*below).len() > 1) => {
            side(only).map(|side| (side, side))
        }
        [rows, columns] => side(rows)
            .zip(side(columns))
            .filter(|size| size.0.min(size.1) > 1 && has_board_below(size)),
        _ => None,
    }
}

/// How many lines are enough to tell the columns. Every line is then held to them.
const SAMPLE: usize = 1000;

/// One square board a line, perhaps after a number and before further columns.
pub(super) struct List<'a> {
    pub lines: Vec<Excerpt<'a>>,
    /// How many numbers stand before the tiles: one or none.
    before: usize,
    /// How many stand after them.
    after: usize,
}

pub(super) fn is_list(lines: &[Excerpt<'_>]) -> bool {
    let is_two_by_two = |&line: &Excerpt<'_>| {
        let cells = cells(line);
        cells.len() <= 5 && open_with_board(&cells[cells.len().saturating_sub(4)..], 4)
    };
    let is_long = |&line: &Excerpt<'_>| cells(line).len() > MAX_SIDE;
    size(lines).is_none() && (lines.iter().any(is_long) || lines.iter().all(is_two_by_two))
}

/// What names the board on a line, such as `7.` or `Start state:`.
pub(super) fn label(line: Excerpt<'_>) -> &str {
    let is_plain = |byte: u8| byte.is_ascii_digit() || b" \t,".contains(&byte);
    if line.as_str().bytes().all(is_plain) {
        return "";
    }
    let is_word = |word: &Excerpt<'_>| word.number().is_err() && cells(*word).len() == 1;
    let opening = words(line).take_while(is_word).last();
    let has_colon = |word: &Excerpt<'_>| word.as_str().ends_with(':');
    let before_colon = words(line).take(4).find(has_colon);
    let end = |word: Excerpt<'_>| word.offset() + word.as_str().len() - line.offset();
    &line.as_str()[..before_colon.or(opening).map_or(0, end)]
}

/// The numbers after the label. Words after the tiles are a remark, and `1,234` there is one number.
fn numbers(line: Excerpt<'_>) -> Vec<Excerpt<'_>> {
    let after_label = label(line).len()..line.as_str().len();
    let rest = line.get(after_label).unwrap_or(line);
    let mut cells = cells(rest);
    let first_gap = rest.as_str().trim().matches([',', ' ', '\t']).next();
    cells.retain(|cell| {
        let before = &rest.as_str()[..cell.offset() - rest.offset()];
        let is_in_number =
            before.ends_with(',') && !before.ends_with("\",") && first_gap != Some(",");
        !(is_in_number && cell.as_str().len() == 3)
    });
    let is_numeric = |c: char| c.is_ascii_digit() || "_.".contains(c);
    let is_word = |it: &mut Excerpt<'_>| it.number().is_err() && !it.as_str().contains(is_numeric);
    while cells.pop_if(is_word).is_some() {}
    cells
}

/// The side of the largest board that `count` numbers could fill, and how many are left over.
fn side_and_rest(count: usize) -> (usize, usize) {
    (count.isqrt(), count - count.isqrt().pow(2))
}

impl<'a> List<'a> {
    /// Finds the column at which most lines hold a board.
    pub fn new(lines: Vec<Excerpt<'a>>) -> Result<Self, InputError> {
        let mut boards_at = [0_usize; 2];
        let mut could_be_tiles = [true; 2];
        let sample = &lines[..lines.len().min(SAMPLE)];
        for &line in sample {
            let numbers = numbers(line);
            for before in 0..numbers.len().min(2) {
                let rest = &numbers[before..];
                boards_at[before] += usize::from(open_with_board(rest, rest.len().isqrt().pow(2)));
                could_be_tiles[before] &= are_distinct_below(rest, rest.len() + 1);
            }
        }
        let count = numbers(lines[0]).len();
        let is_square = side_and_rest(count).1 == 0;
        let before = usize::from(!is_square && boards_at[1] >= boards_at[0]);
        let (side, after) = side_and_rest(count.saturating_sub(before));
        // What looks like further columns may be the end of a board that is not square.
        if !(2..=MAX_SIDE).contains(&side)
            || after > 0 && (side == 2 || could_be_tiles[before] || boards_at[before] == 0)
        {
            let cause = format!("{count} numbers make no square board from 2x2 to 8x8");
            return Err(bad_line(cause, lines[0]));
        }
        let is_two_by_five =
            |&line: &Excerpt<'_>| count == 10 && open_with_board(&numbers(line), 10);
        if before == 1 && (boards_at == [sample.len(); 2] || sample.iter().all(is_two_by_five)) {
            let cause = "the first number could be the board's number, or a tile";
            let mend = "put a colon after a board's number, or write each row on a line of its own";
            return refuse(lines[0].place(), cause, mend);
        }
        Ok(Self {
            lines,
            before,
            after,
        })
    }

    /// Whether the boards are numbered, as papers print them.
    pub fn is_numbered(&self) -> bool {
        let number = label(self.lines[0]).trim().trim_end_matches(['.', ':']);
        self.before == 1 || number.parse().is_ok_and(f64::is_finite)
    }

    pub fn board(&self, at: usize) -> Result<Instance<Grid>, InputError> {
        let (line, numbers) = (self.lines[at], numbers(self.lines[at]));
        let (number, rest) = numbers.split_at(self.before.min(numbers.len()));
        let (side, after) = side_and_rest(rest.len());
        // Otherwise a line that lost a tile could pass another of its numbers off as that tile.
        if after != self.after || side < 2 || (side == 2 && after > 0) {
            let cause = format!("this line has {} numbers, unlike the first", numbers.len());
            return Err(bad_line(cause, line));
        }
        let board = Grid::from_words(rest[..side * side].chunks(side));
        let number = number.first().map_or("", |number| number.as_str());
        let name = format!("{} {number}", label(line));
        let name = name.trim_matches(['"', ' ']).trim();
        let name = name.trim_end_matches(['.', ':', ')']);
        Ok(instance(board, line, (!name.is_empty()).then_some(name)))
    }
}

fn bad_line(cause: String, line: Excerpt<'_>) -> InputError {
    // A mistyped tile explains a line better than its length does.
    if let Some(error) = numbers(line).iter().find_map(|cell| cell.number().err()) {
        return error;
    }
    let mend =
        "write a whole square board on each line, with the same columns around it on every line";
    InputError::new(cause).at(line.place()).help(mend)
}

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// The rows on a line, each with whether it opens a board. A line is one row, unless it is a nested
/// list as a program prints it: `start = [[1, 2], [0, 3]]`.
fn rows_in_brackets(line: Excerpt<'_>) -> Vec<(Excerpt<'_>, bool)> {
    let text = line.as_str();
    let mut rows = Vec::new();
    let mut outside = Vec::new();
    let (mut start, mut end) = (None, 0);
    for (at, bracket) in text.match_indices(|c| OPENING.contains(&c) || CLOSING.contains(&c)) {
        if bracket.starts_with(OPENING) {
            start = Some(at + 1);
        } else if let Some(start) = start.take() {
            let before = &text[end..start];
            let opens_board =
                before.matches(OPENING).count() > 1 || before.contains(char::is_alphabetic);
            rows.extend(line.get(start..at).map(|row| (row, opens_board)));
            outside.push(before);
            end = at + 1;
        }
    }
    outside.push(&text[end..]);
    // What leads up to a `:` or a `=` names a nested list, whatever it holds.
    if rows.len() > 1 {
        outside[0] = outside[0].rsplit([':', '=']).next().unwrap_or_default();
    }
    let hold = |texts: &[&str], is: fn(char) -> bool| texts.iter().any(|text| text.contains(is));
    let has_more = hold(&outside, char::is_numeric) || hold(&outside[1..], char::is_alphabetic);
    if !rows.is_empty() && !has_more {
        return rows;
    }
    let is_row = text.contains(|c: char| c.is_alphanumeric() || "_.".contains(c));
    Vec::from_iter(is_row.then_some((line, false)))
}

/// Its words, less the quotes of a spreadsheet's columns and the brackets of one flat list.
fn words(line: Excerpt<'_>) -> impl Iterator<Item = Excerpt<'_>> {
    let is_flat = line.as_str().matches(OPENING).nth(1).is_none();
    let is_mark = move |c| c == '"' || is_flat && (OPENING.contains(&c) || CLOSING.contains(&c));
    line.words().filter_map(move |word| {
        let text = word.as_str();
        word.get(text.find(|c| !is_mark(c))?..text.trim_end_matches(is_mark).len())
    })
}

/// Its words, with digits that are run together, as in `406`, taken one by one.
fn cells(line: Excerpt<'_>) -> Vec<Excerpt<'_>> {
    let words: Vec<_> = words(line).collect();
    let are_rows = words.len() == 3 && words.iter().all(|word| word.as_str().len() == 3);
    let mut cells = Vec::with_capacity(words.len());
    for (nth, &word) in words.iter().enumerate() {
        let text = word.as_str();
        let is_cell = |byte: u8| byte.is_ascii_digit() || b"_.xX".contains(&byte);
        let is_digits =
            || text.bytes().all(is_cell) && word.number() != Ok(0) && !text.ends_with(".0");
        let is_board = text.len() == 9 && nth <= 1;
        if (words.len() == 1 || are_rows || is_board) && is_digits() {
            cells.extend(word.chunks(1));
        } else {
            cells.push(word);
        }
    }
    cells
}

/// Whether `cells` are all different, and below `limit`.
fn are_distinct_below(cells: &[Excerpt<'_>], limit: usize) -> bool {
    let mut seen = [false; 128];
    let mut is_new =
        |tile: usize| tile < limit.min(128) && !std::mem::replace(&mut seen[tile], true);
    let mut tiles = cells.iter().map(|cell| cell.number());
    tiles.all(|tile| tile.is_ok_and(|tile| is_new(tile as usize)))
}

/// Whether the first `squares` of `cells` are the tiles of a board.
fn open_with_board(cells: &[Excerpt<'_>], squares: usize) -> bool {
    cells.len() >= squares && are_distinct_below(&cells[..squares], squares)
}
