//! Boards with a row on each line, perhaps under a line that gives their size.

use std::ops::Range;

use super::row::{cells, open_with_board};
use crate::config::{Excerpt, Grid, InputError, Instance};
use crate::puzzles::tiles::frame::MAX_SIDE;

/// The lines of numbers in a file.
pub(super) struct Grids<'a> {
    pub lines: Vec<Excerpt<'a>>,
    /// The first line of each paragraph, with its title.
    paragraphs: Vec<(usize, Option<String>)>,
}

/// The lines of one board.
pub(super) struct Block {
    /// The rows and columns that the line above `rows` gives.
    size: Option<(usize, usize)>,
    rows: Range<usize>,
}

impl<'a> Grids<'a> {
    #[cfg_attr(not(feature = "cli"), inline)]
    pub fn new(found: Vec<Instance<Vec<Excerpt<'a>>>>) -> Self {
        // A line such as `#1 2 3` could be a mistyped row, but a size line settles that.
        let is_row = |line: &Excerpt<'_>| !line.as_str().trim_start().starts_with('#');
        let rows = found
            .iter()
            .flat_map(|paragraph| &paragraph.config)
            .copied();
        let is_sized = size(&Vec::from_iter(rows.filter(is_row).take(MAX_SIDE + 1))).is_some();
        let (mut lines, mut paragraphs) = (Vec::new(), Vec::with_capacity(found.len()));
        for paragraph in found {
            paragraphs.push((lines.len(), paragraph.title));
            lines.extend(
                paragraph
                    .config
                    .into_iter()
                    .filter(|line| !is_sized || is_row(line)),
            );
        }
        Self { lines, paragraphs }
    }

    pub fn is_sized(&self) -> bool {
        size(&self.lines).is_some()
    }

    /// The title of the paragraph that opens at `line`, if one does.
    fn paragraph_at(&self, line: usize) -> Option<&Option<String>> {
        let found = self
            .paragraphs
            .binary_search_by_key(&line, |&(first, _)| first);
        found.ok().map(|at| &self.paragraphs[at].1)
    }

    pub fn blocks(&self) -> Vec<Block> {
        let (lines, mut blocks, mut end) = (&self.lines, Vec::new(), 0);
        while end < lines.len() {
            let given = size(&lines[end..]);
            let start = end + usize::from(given.is_some());
            let squares = given.map_or(0, |(rows, columns)| rows * columns);
            let mut count = 0;
            end = start;
            loop {
                (count, end) = (count + cells(lines[end]).len(), end + 1);
                let is_whole = count >= squares;
                let is_next_sized = || given.is_some() && size(&lines[end..]).is_some();
                if end == lines.len()
                    || is_whole && (self.paragraph_at(end).is_some() || is_next_sized())
                {
                    break;
                }
            }
            blocks.push(Block {
                size: given,
                rows: start..end,
            });
        }
        // A board has one blank, so with only one the gaps are between the rows of a single grid.
        let is_blank = |cell: &Excerpt<'_>| cell.number() == Ok(0);
        let has_blank = |block: &&Block| {
            lines[block.rows.clone()]
                .iter()
                .any(|&line| cells(line).iter().any(is_blank))
        };
        if blocks.iter().all(|block| block.size.is_none())
            && blocks.iter().filter(has_blank).nth(1).is_none()
        {
            return vec![Block {
                size: None,
                rows: 0..lines.len(),
            }];
        }
        blocks
    }

    /// Its first row and its last.
    pub fn span(&self, block: &Block) -> [Excerpt<'a>; 2] {
        [self.lines[block.rows.start], self.lines[block.rows.end - 1]]
    }

    #[cfg_attr(not(feature = "cli"), inline)]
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
                return Err(InputError::new(cause)
                    .at(self.lines[first].place())
                    .help(mend));
            }
        }
        let mut board = Instance::new(Grid::from_words(rows)).at(lines[0].place());
        let title = |line| self.paragraph_at(line)?.clone();
        board.title = title(first).or_else(|| title(block.rows.start));
        Ok(board)
    }
}

/// The size that the first of `lines` gives the board below it: `3`, `3x4` or `3 4`.
fn size(lines: &[Excerpt<'_>]) -> Option<(usize, usize)> {
    let [line, below, ..] = lines else {
        return None;
    };
    let side = |text: &str| {
        text.trim()
            .parse::<u8>()
            .ok()
            .map(usize::from)
            .filter(|&side| side > 0)
    };
    if let Some((rows, columns)) = line.as_str().split_once(['x', 'X', '×']) {
        return side(rows).zip(side(columns));
    }
    match Vec::from_iter(line.words().map(Excerpt::as_str))[..] {
        // Not the top of one column, nor a row of digits that are run together.
        [only] if below.words().count() > 1 || (only.len() == 1 && cells(*below).len() > 1) => {
            side(only).map(|side| (side, side))
        }
        // Were it a row, its numbers would not come again below.
        [rows, columns] => side(rows).zip(side(columns)).filter(|&(rows, columns)| {
            let tiles = lines[1..]
                .iter()
                .take(rows.max(columns))
                .flat_map(|&line| cells(line));
            rows.min(columns) > 1 && open_with_board(&Vec::from_iter(tiles), rows * columns)
        }),
        _ => None,
    }
}
