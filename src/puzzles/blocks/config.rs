//! What a sliding-block file holds, reading that into pieces, and refusing what makes no sense.

use serde::Deserialize;

use crate::config::{Cells, Grid, InputError, Legend, Place};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Frame, UNREACHABLE, distances};
use crate::puzzles::refuse;

/// A board, its goal, and what counts as one move.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Blocks", deny_unknown_fields)]
#[non_exhaustive]
pub struct BlocksConfig {
    /// A capital letter for each piece, `.` or `o` for an empty cell, and `#` or `x` for a wall.
    pub board: Grid,
    /// Where some of the pieces must end. Only [`Moves::Lengthwise`] has a default, which is
    /// that the red car reaches the right edge.
    #[serde(default)]
    pub goal: Option<Grid>,
    /// What counts as one move.
    #[serde(default)]
    pub moves: Moves,
}

/// What counts as one move. It always moves one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Moves {
    /// Any route, corners included.
    #[default]
    Path,
    /// Any distance in one direction.
    Slide,
    /// One cell.
    Step,
    /// Any distance along the piece's length, as in Rush Hour.
    Lengthwise,
}

impl BlocksConfig {
    /// A board of these rows, top row first, on which a piece may take any route.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(Grid::new(rows), Moves::default())
    }

    pub(super) fn of(board: Grid, moves: Moves) -> Self {
        let goal = None;
        Self { board, goal, moves }
    }

    /// Says where the pieces that `rows` name must end.
    #[must_use]
    pub fn goal(mut self, rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.goal = Some(Grid::new(rows));
        self
    }

    /// Chooses what counts as one move.
    #[must_use]
    pub fn moves(mut self, moves: Moves) -> Self {
        self.moves = moves;
        self
    }
}

/// A set of cells.
pub(super) type Mask = Bits<4>;

const EMPTY: char = '.';
const WALL: char = '#';

// `o` and `x` are not `O` and `X`, so case has a meaning.
const LEGEND: Legend<char> = Legend::new(
    "a capital letter for a piece, `.` or `o` for an empty cell, or `#` or `x` for a wall",
    |mark| match mark {
        EMPTY | 'o' => Some(EMPTY),
        WALL | 'x' => Some(WALL),
        _ => Some(mark).filter(char::is_ascii_uppercase),
    },
)
.exact_case()
.max_side(Mask::CAPACITY);

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub letter: char,
    /// Its cells, as rows and columns from its anchor.
    pub shape: Vec<(usize, isize)>,
    /// Its first cell.
    pub anchor: usize,
    /// Where the anchor must end, if the goal names this piece.
    pub goal: Option<usize>,
}

impl Block {
    fn of(board: &Cells<char>, letter: char) -> Option<Self> {
        let frame = Frame::of(board);
        let cells = (0..frame.squares()).filter(|&cell| board[cell] == letter);
        let anchor = cells.clone().next()?;
        let (top, first) = frame.row_and_column(anchor);
        let offset = |(row, column)| (row - top, column as isize - first as isize);
        let shape = cells.map(|cell| offset(frame.row_and_column(cell)));
        Some(Self {
            letter,
            shape: shape.collect(),
            anchor,
            goal: None,
        })
    }

    /// Whether it is taller than it is wide, unless it is neither.
    pub fn is_upright(&self) -> Option<bool> {
        let down = self.shape.last().map_or(0, |cell| cell.0);
        let left = self.shape.iter().fold(0, |left, cell| left.min(cell.1));
        let across = self.right().abs_diff(left);
        (down != across).then_some(down > across)
    }

    fn right(&self) -> isize {
        self.shape.iter().fold(0, |right, cell| right.max(cell.1))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub frame: Frame,
    pub walls: Mask,
    pub blocks: Vec<Block>,
}

impl Layout {
    pub fn read(config: &BlocksConfig) -> Result<Self, InputError> {
        let board = config.board.characters("board", &LEGEND)?;
        let (count, most) = (board.as_slice().len(), Mask::CAPACITY);
        if count > most {
            let cause = format!("the board has {count} cells, but the limit is {most}");
            return Err(InputError::new(cause).at("board"));
        }
        let mut layout = Self {
            frame: Frame::of(&board),
            walls: Mask::those(count, |cell| board[cell] == WALL),
            blocks: blocks_of(&board)?,
        };
        if config.moves == Moves::Lengthwise
            && let Some(block) = layout.blocks.iter().find(|b| b.is_upright().is_none())
        {
            let cause = format!("`{}` has no length to move along", block.letter);
            let mend = "make it longer than it is wide, or write `x` for a wall";
            return refuse(board.place(block.anchor), &cause, mend);
        }
        match &config.goal {
            Some(goal) => layout.aim(&goal.characters("goal", &LEGEND)?)?,
            None if config.moves == Moves::Lengthwise => {
                let red = red_cars(&config.board).0.first().copied();
                layout.aim_at_the_exit(&board, red.unwrap_or('A'))?;
            }
            None => {
                let mend = "add `goal`: the same rows, with only the pieces that matter";
                return refuse(Place::default(), "there is no goal", mend);
            }
        }
        Ok(layout)
    }

    /// The cells that `block` covers from `anchor`, unless the edge or a wall is in the way.
    pub fn cover(&self, block: &Block, anchor: usize) -> Option<Mask> {
        let Frame { width, height } = self.frame;
        let cell = |&(down, across): &(usize, isize)| {
            let row = anchor / width + down;
            let column = (anchor % width).checked_add_signed(across)?;
            (row < height && column < width).then_some(row * width + column)
        };
        let cells: Option<Mask> = block.shape.iter().map(cell).collect();
        cells.filter(|cells| !cells.intersects(&self.walls))
    }

    fn aim(&mut self, goal: &Cells<char>) -> Result<(), InputError> {
        let Frame { width, height } = self.frame;
        if Frame::of(goal) != self.frame {
            let (columns, rows) = (goal.width(), goal.height());
            let cause = format!("the goal is {columns}x{rows}, but the board is {width}x{height}");
            return refuse("goal", &cause, "give it the board's rows");
        }
        let differs = |&cell: &usize| (goal[cell] == WALL) != self.walls.contains(cell);
        if let Some(cell) = (0..width * height).find(|it| goal[*it] != EMPTY && differs(it)) {
            let square = goal.square(cell);
            let cause = format!("the goal and the board differ on whether {square} is a wall");
            return refuse(goal.place(cell), &cause, "walls do not move");
        }
        let wanted = blocks_of(goal)?;
        if wanted.is_empty() {
            let mend = "write a piece's letter on the cells where it must end";
            return refuse("goal", "the goal names no piece", mend);
        }
        for drawn in wanted {
            let (letter, place) = (drawn.letter, goal.place(drawn.anchor));
            let Some(block) = self.blocks.iter_mut().find(|block| block.letter == letter) else {
                let cause = format!("the board has no piece `{letter}`");
                return refuse(place, &cause, "use the letters of the board");
            };
            if block.shape != drawn.shape {
                let cause = format!("`{letter}` has another shape in the goal");
                let mend = "draw it whole, as on the board; pieces do not turn";
                return refuse(place, &cause, mend);
            }
            block.goal = Some(drawn.anchor);
        }
        Ok(())
    }

    fn aim_at_the_exit(&mut self, board: &Cells<char>, red: char) -> Result<(), InputError> {
        let mend = "write `AA` or `XX` for the car that must reach the right edge";
        let Some(car) = self.blocks.iter_mut().find(|block| block.letter == red) else {
            let cause = "the board has no piece `A`, and no `X` that lies across";
            return refuse(board.place(0), cause, mend);
        };
        if car.is_upright() == Some(true) {
            let cause = "`A` is upright, so it cannot drive to the right";
            return refuse(board.place(car.anchor), cause, mend);
        }
        let row_end = (car.anchor + 1).next_multiple_of(self.frame.width) - 1;
        car.goal = Some(row_end - car.right().unsigned_abs());
        Ok(())
    }
}

/// The pieces, in the order of their letters.
fn blocks_of(board: &Cells<char>) -> Result<Vec<Block>, InputError> {
    let frame = Frame::of(board);
    let blocks = Vec::from_iter(('A'..='Z').filter_map(|letter| Block::of(board, letter)));
    for &Block { letter, anchor, .. } in &blocks {
        let joined = |cell| frame.neighbours(cell).filter(|&next| board[next] == letter);
        let steps = distances(frame.squares(), [anchor], joined);
        let is_apart = |&cell: &usize| board[cell] == letter && steps[cell] == UNREACHABLE;
        if let Some(apart) = (0..frame.squares()).find(is_apart) {
            let (one, other) = (board.square(anchor), board.square(apart));
            let cause = format!("`{letter}` is in two parts, on {one} and {other}");
            let mend =
                "give each piece its own letter; a small `o` is empty, and a small `x` a wall";
            return refuse(board.place(apart), &cause, mend);
        }
    }
    Ok(blocks)
}

const ANY: Legend<char> = Legend::new("any cell", |cell| (!cell.is_whitespace()).then_some(cell));

/// The third row of the usual six, counted from 0.
pub(super) fn exit_row(side: usize) -> usize {
    (side - 1) / 2
}

/// The cars that could be the red one, the likeliest first, and whether that order is only a guess.
///
/// It lies in the row of the exit, under any letter, though Fogleman's database calls it `A`.
/// ThinkFun's cards call it `X`, and have an `A` too.
pub(super) fn red_cars(board: &Grid) -> (Vec<char>, bool) {
    let Ok(board) = &board.characters("board", &ANY) else {
        return (Vec::new(), false);
    };
    let side = Some(board.width()).filter(|&width| width == board.height());
    let is_standard = side == Some(6);
    let across = |car| Block::of(board, car).filter(|car| car.is_upright() == Some(false));
    let is_in_exit_row = |car: Block| Some(car.anchor / board.width()) == side.map(exit_row);
    let is_at_exit = |&car: &char| across(car).is_some_and(is_in_exit_row);
    let names = if is_standard { ['X', 'A'] } else { ['A', 'X'] };
    let mut named = Vec::from_iter(names.into_iter().filter(|&car| across(car).is_some()));
    if let Some(red) = named.iter().position(is_at_exit) {
        named.swap(0, red);
        return (named, false);
    }
    let others = Vec::from_iter(('A'..='Z').filter(is_at_exit));
    // Only the usual board is sure to have its exit there.
    let (likelier, rest) = match is_standard && !others.is_empty() {
        true => (others, named),
        false => (named, others),
    };
    let is_decided = is_standard && likelier.len() == 1;
    ([likelier, rest].concat(), !is_decided)
}
