//! A level as a graph of squares.
//!
//! Only the floor that the player could reach with no box in the way is numbered, so that a state
//! has no bit to spare for walls, or for whatever decorates the outside.

use crate::config::{Cells, Grid, InputError, Legend, Square};
use crate::puzzles::grid::{Direction, Frame, breadth_first};
use crate::puzzles::refuse;

/// What one character of XSB says.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub is_wall: bool,
    pub is_target: bool,
    pub has_box: bool,
    has_player: bool,
}

pub(super) const XSB: Legend<Mark> = Legend::new(
    "`#` for a wall, a space for floor, `.` for a target, `$` or `*` for a box, and `@` or `+` \
     for the player",
    |character| {
        "# -_.$*@+".contains(character).then_some(Mark {
            is_wall: character == '#',
            is_target: matches!(character, '.' | '*' | '+'),
            has_box: matches!(character, '$' | '*'),
            has_player: matches!(character, '@' | '+'),
        })
    },
)
.max_side(128);

/// In place of a neighbour.
const WALL: u16 = u16::MAX;

#[derive(Clone, Debug)]
pub(super) struct Level {
    pub cells: Cells<Mark>,
    /// The square of each cell that has one.
    pub square_of: Vec<Option<usize>>,
    pub player: usize,
    /// Describes a box or a target that lacks the other, and that the player can never reach.
    pub stranded: Option<String>,
    /// Each square's neighbours, by direction.
    neighbours: Vec<[u16; 4]>,
    cell_of: Vec<usize>,
}

impl Level {
    pub fn read(board: &Grid) -> Result<Self, InputError> {
        let cells = board.characters("board", &XSB)?;
        let player = find_player(&cells)?;
        let cell_of = enclosure(&cells, player)?;
        let count = |is: fn(&&Mark) -> bool| cells.as_slice().iter().filter(is).count();
        let (boxes, targets) = (count(|mark| mark.has_box), count(|mark| mark.is_target));
        if boxes != targets {
            let cause = format!("the boxes number {boxes}, but the targets number {targets}");
            let mend =
                "give each box one target; `*` is a box on a target, and `+` the player on one";
            return refuse(cells.place(0), &cause, mend);
        }

        let frame = Frame::of(&cells);
        let mut square_of = vec![None; frame.squares()];
        for (square, &cell) in cell_of.iter().enumerate() {
            square_of[cell] = Some(square);
        }
        let neighbour = |cell, way| {
            let square = frame.next(cell, way).and_then(|next| square_of[next]);
            square.map_or(WALL, |square| square as u16)
        };
        let around = |&cell: &usize| Direction::ALL.map(|way| neighbour(cell, way));
        let stranded = |cell: usize| {
            let what = match (square_of[cell], cells[cell].has_box, cells[cell].is_target) {
                (None, true, false) => "box",
                (None, false, true) => "target",
                _ => return None,
            };
            let name = frame.name(cell);
            Some(format!(
                "the {what} on {name} is walled off from the player"
            ))
        };
        Ok(Self {
            stranded: (0..frame.squares()).find_map(stranded),
            neighbours: cell_of.iter().map(around).collect(),
            player: cell_of.partition_point(|&cell| cell < player),
            cells,
            square_of,
            cell_of,
        })
    }

    pub fn squares(&self) -> usize {
        self.cell_of.len()
    }

    #[inline(always)]
    pub fn next(&self, square: usize, way: Direction) -> Option<usize> {
        let next = self.neighbours[square][way as usize];
        (next != WALL).then_some(usize::from(next))
    }

    pub fn around(&self, square: usize) -> impl Iterator<Item = usize> {
        let ways = Direction::ALL.into_iter();
        ways.filter_map(move |way| self.next(square, way))
    }

    pub fn name(&self, square: usize) -> Square {
        self.cells.square(self.cell_of[square])
    }

    /// The squares whose marks pass `test`.
    pub fn marked(&self, test: fn(Mark) -> bool) -> impl Iterator<Item = usize> {
        (0..self.squares()).filter(move |&square| test(self.cells[self.cell_of[square]]))
    }
}

fn find_player(cells: &Cells<Mark>) -> Result<usize, InputError> {
    let mut players = (0..cells.as_slice().len()).filter(|&cell| cells[cell].has_player);
    match (players.next(), players.next()) {
        (Some(player), None) => Ok(player),
        (Some(first), Some(second)) => {
            let (one, other) = (cells.square(first), cells.square(second));
            let cause = format!("there are players on both {one} and {other}");
            let mend = "keep one; in a collection, put a blank line between levels";
            refuse(cells.place(second), &cause, mend)
        }
        (None, _) => {
            let mend = "write `@` for the player, or `+` on a target";
            refuse(cells.place(0), "the level has no player", mend)
        }
    }
}

/// The cells on the player's side of the walls, in order.
fn enclosure(cells: &Cells<Mark>, player: usize) -> Result<Vec<usize>, InputError> {
    let frame = Frame::of(cells);
    let floor = |cell| frame.neighbours(cell).filter(|&next| !cells[next].is_wall);
    let inside = breadth_first(frame.squares(), [player], floor);
    let mut inside = Vec::from_iter(inside.map(|(cell, _)| cell));
    if let Some(&edge) = inside.iter().find(|&&it| frame.neighbours(it).count() < 4) {
        let cause = format!("the level is open at {}", cells.square(edge));
        let mend = "close the wall around the player with `#`";
        return refuse(cells.place(edge), &cause, mend);
    }
    inside.sort_unstable();
    Ok(inside)
}

/// A box cuts the floor into at most this many parts.
pub(super) const SIDES: usize = 4;

/// Which side of a box the player is on.
///
/// A box in a doorway cuts the floor in two, and can be pushed only from the player's part. So what
/// a lone box can do depends on its *stance*: its square together with that part.
#[derive(Clone, Debug)]
pub(super) struct Sides {
    /// For each square that cuts the floor, the part that each other square is in.
    parts: Vec<Box<[u8]>>,
}

impl Sides {
    pub fn new(level: &Level) -> Self {
        let parts = (0..level.squares()).map(|square| parts_around(level, square));
        Self {
            parts: parts.map(Option::unwrap_or_default).collect(),
        }
    }

    /// A number below `SIDES` times the number of squares.
    #[inline(always)]
    pub fn stance(&self, square: usize, player: usize) -> usize {
        let side = self.parts[square].get(player).copied().unwrap_or(0);
        SIDES * square + usize::from(side)
    }
}

/// The part of the floor that each square is in, if a box on `cut` leaves more than one.
fn parts_around(level: &Level, cut: usize) -> Option<Box<[u8]>> {
    let mut parts = vec![None; level.squares()];
    parts[cut] = Some(0);
    for (part, first) in level.around(cut).enumerate() {
        if parts[first].is_some() {
            continue;
        }
        let onward = |square| level.around(square).filter(|&next| next != cut);
        for (square, _) in breadth_first(level.squares(), [first], onward) {
            parts[square] = Some(part as u8);
            if part == 0 && level.around(cut).all(|next| parts[next].is_some()) {
                return None;
            }
        }
    }
    parts.into_iter().collect()
}
