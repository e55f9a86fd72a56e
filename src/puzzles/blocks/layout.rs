//! Reading a config into pieces, and refusing what makes no sense.

use super::config::{BlocksConfig, Moves, RedCar};
use super::position::Mask;
use crate::config::{Cells, InputError, Legend, Place};
use crate::puzzles::grid::{Direction, shortest_route};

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

/// The cells of a piece, as rows and columns from its *anchor*, which is its first cell.
pub(super) type Shape = Vec<(usize, isize)>;

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub letter: char,
    pub shape: Shape,
    pub anchor: usize,
    pub goal: Option<usize>,
}

impl Block {
    /// Whether it is taller than it is wide, unless it is neither.
    pub fn is_upright(&self) -> Option<bool> {
        let (rows, columns) = (self.rows(), self.right() - self.left() + 1);
        (rows as isize != columns).then_some(rows as isize > columns)
    }

    fn rows(&self) -> usize {
        self.shape.last().map_or(0, |&(row, _)| row + 1)
    }

    fn left(&self) -> isize {
        self.shape.iter().fold(0, |left, cell| left.min(cell.1))
    }

    fn right(&self) -> isize {
        self.shape.iter().fold(0, |right, cell| right.max(cell.1))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub width: usize,
    pub height: usize,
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
            width: board.width(),
            height: board.height(),
            walls: cells_of(&board, Mark::Wall).collect(),
            blocks: blocks_of(&board)?,
        };
        if config.moves == Moves::Lengthwise
            && let Some(block) = layout.blocks.iter().find(|b| b.is_upright().is_none())
        {
            let cause = format!("`{}` has no length to move along", block.letter);
            let mend = "make it longer than it is wide, or write `x` for a wall";
            return Err(InputError::new(cause)
                .at(board.place(block.anchor))
                .help(mend));
        }
        match &config.goal {
            Some(goal) => layout.aim(&goal.characters("goal", &LEGEND)?)?,
            None if config.moves == Moves::Lengthwise => {
                layout.aim_at_the_exit(&board, RedCar::of(&config.board).letter)?;
            }
            None => {
                let mend = "add `goal`: the same rows, with only the pieces that matter";
                return Err(InputError::new("there is no goal")
                    .at(Place::default())
                    .help(mend));
            }
        }
        Ok(layout)
    }

    /// The cells that `shape` covers from `anchor`, unless the edge or a wall is in the way.
    pub fn cover(&self, shape: &Shape, anchor: usize) -> Option<Mask> {
        let cell = |&(down, across): &(usize, isize)| {
            let row = anchor / self.width + down;
            let column = (anchor % self.width).checked_add_signed(across)?;
            (row < self.height && column < self.width).then_some(row * self.width + column)
        };
        let cells: Option<Mask> = shape.iter().map(cell).collect();
        cells.filter(|cells| !cells.intersects(&self.walls))
    }

    fn aim(&mut self, goal: &Cells<Mark>) -> Result<(), InputError> {
        let (width, height) = (self.width, self.height);
        if (goal.width(), goal.height()) != (width, height) {
            let (columns, rows) = (goal.width(), goal.height());
            let cause = format!("the goal is {columns}x{rows}, but the board is {width}x{height}");
            return Err(InputError::new(cause)
                .at("goal")
                .help("give it the board's rows"));
        }
        let clashes = |&cell: &usize| match goal[cell] {
            Mark::Empty => false,
            mark => (mark == Mark::Wall) != self.walls.contains(cell),
        };
        if let Some(cell) = (0..width * height).find(clashes) {
            let square = goal.square(cell);
            let cause = format!("the goal and the board differ on whether {square} is a wall");
            return Err(InputError::new(cause)
                .at(goal.place(cell))
                .help("walls do not move"));
        }
        let wanted = blocks_of(goal)?;
        if wanted.is_empty() {
            let mend = "write a piece's letter on the cells where it must end";
            return Err(InputError::new("the goal names no piece")
                .at("goal")
                .help(mend));
        }
        for Block {
            letter,
            shape,
            anchor,
            ..
        } in wanted
        {
            let error = match self.blocks.iter_mut().find(|block| block.letter == letter) {
                Some(block) if block.shape == shape => {
                    block.goal = Some(anchor);
                    continue;
                }
                Some(_) => InputError::new(format!("`{letter}` has another shape in the goal"))
                    .help("draw it whole, as on the board; pieces do not turn"),
                None => InputError::new(format!("the board has no piece `{letter}`"))
                    .help("use the letters of the board"),
            };
            return Err(error.at(goal.place(anchor)));
        }
        Ok(())
    }

    fn aim_at_the_exit(&mut self, board: &Cells<Mark>, red: char) -> Result<(), InputError> {
        let mend = "write `AA` or `XX` for the car that must reach the right edge";
        let Some(car) = self.blocks.iter_mut().find(|block| block.letter == red) else {
            let error = InputError::new("the board has no piece `A`, and no `X` that lies across");
            return Err(error.at(board.place(0)).help(mend));
        };
        if car.is_upright() == Some(true) {
            let error = InputError::new("`A` is upright, so it cannot drive to the right");
            return Err(error.at(board.place(car.anchor)).help(mend));
        }
        let row_end = car.anchor - car.anchor % self.width + self.width - 1;
        car.goal = Some(row_end - car.right().unsigned_abs());
        Ok(())
    }
}

fn cells_of(board: &Cells<Mark>, mark: Mark) -> impl Iterator<Item = usize> {
    (0..board.as_slice().len()).filter(move |&cell| board[cell] == mark)
}

/// The pieces, in the order of their letters.
fn blocks_of(board: &Cells<Mark>) -> Result<Vec<Block>, InputError> {
    let (width, height, mut blocks) = (board.width(), board.height(), Vec::new());
    for letter in 'A'..='Z' {
        let mark = Mark::Piece(letter);
        let cells: Vec<_> = cells_of(board, mark).collect();
        let Some(&anchor) = cells.first() else {
            continue;
        };
        let step =
            |cell, way: Direction| way.step(cell, width, height).filter(|&c| board[c] == mark);
        let is_apart =
            |&&cell: &&usize| shortest_route(width * height, anchor, cell, step).is_empty();
        if let Some(&apart) = cells[1..].iter().find(is_apart) {
            let (one, other) = (board.square(anchor), board.square(apart));
            let cause = format!("`{letter}` is in two parts, on {one} and {other}");
            let mend =
                "give each piece its own letter; a small `o` is empty, and a small `x` a wall";
            return Err(InputError::new(cause).at(board.place(apart)).help(mend));
        }
        let offset = |&cell: &usize| {
            let across = (cell % width) as isize - (anchor % width) as isize;
            (cell / width - anchor / width, across)
        };
        blocks.push(Block {
            letter,
            shape: cells.iter().map(offset).collect(),
            anchor,
            goal: None,
        });
    }
    Ok(blocks)
}
