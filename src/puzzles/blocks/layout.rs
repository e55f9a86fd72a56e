//! Reading a config into pieces, and refusing what makes no sense.

use super::config::{BlocksConfig, Moves, RedCar};
use crate::config::{Cells, InputError, Legend, Place};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Frame, UNREACHABLE, distances};
use crate::puzzles::refuse;

/// A set of cells.
pub(super) type Mask = Bits<4>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Empty,
    Wall,
    Piece(char),
}

// `o` and `x` are not `O` and `X`, so case has a meaning.
const LEGEND: Legend<Mark> = Legend::new(
    "a capital letter for a piece, `.` or `o` for an empty cell, or `#` or `x` for a wall",
    |character| match character {
        '.' | 'o' => Some(Mark::Empty),
        '#' | 'x' => Some(Mark::Wall),
        'A'..='Z' => Some(Mark::Piece(character)),
        _ => None,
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
            walls: Mask::those(count, |cell| board[cell] == Mark::Wall),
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
                layout.aim_at_the_exit(&board, RedCar::of(&config.board).letter)?;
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

    fn aim(&mut self, goal: &Cells<Mark>) -> Result<(), InputError> {
        let Frame { width, height } = self.frame;
        if Frame::of(goal) != self.frame {
            let (columns, rows) = (goal.width(), goal.height());
            let cause = format!("the goal is {columns}x{rows}, but the board is {width}x{height}");
            return refuse("goal", &cause, "give it the board's rows");
        }
        let clashes = |&cell: &usize| match goal[cell] {
            Mark::Empty => false,
            mark => (mark == Mark::Wall) != self.walls.contains(cell),
        };
        if let Some(cell) = (0..width * height).find(clashes) {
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

    fn aim_at_the_exit(&mut self, board: &Cells<Mark>, red: char) -> Result<(), InputError> {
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
fn blocks_of(board: &Cells<Mark>) -> Result<Vec<Block>, InputError> {
    let frame = Frame::of(board);
    let mut blocks = Vec::new();
    for letter in 'A'..='Z' {
        let cells = Mask::those(frame.squares(), |cell| board[cell] == Mark::Piece(letter));
        let Some(anchor) = cells.first() else {
            continue;
        };
        let joined = |cell| frame.neighbours(cell).filter(|&next| cells.contains(next));
        let steps = distances(frame.squares(), [anchor], joined);
        if let Some(apart) = cells.iter().find(|&cell| steps[cell] == UNREACHABLE) {
            let (one, other) = (board.square(anchor), board.square(apart));
            let cause = format!("`{letter}` is in two parts, on {one} and {other}");
            let mend =
                "give each piece its own letter; a small `o` is empty, and a small `x` a wall";
            return refuse(board.place(apart), &cause, mend);
        }
        let (top, first) = frame.row_and_column(anchor);
        let offset = |(row, column)| (row - top, column as isize - first as isize);
        let shape = cells.iter().map(|cell| offset(frame.row_and_column(cell)));
        blocks.push(Block {
            letter,
            shape: shape.collect(),
            anchor,
            goal: None,
        });
    }
    Ok(blocks)
}
