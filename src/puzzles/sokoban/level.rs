//! A level as a graph of squares.
//!
//! Only the floor that the player could reach with no box in the way is numbered, so that a state
//! has no bit to spare for walls, or for whatever decorates the outside.

use crate::config::{Cells, Grid, InputError, Legend, Square};
use crate::puzzles::grid::{Direction, Frame, UNREACHABLE, distances, distances_until};
use crate::puzzles::refuse;

pub(super) const XSB: Legend<char> = Legend::new(
    "`#` for a wall, a space for floor, `.` for a target, `$` or `*` for a box, and `@` or `+` \
     for the player",
    |mark| "# -_.$*@+".contains(mark).then_some(mark),
)
.max_side(128);

pub(super) const BOX: &str = "$*";
pub(super) const TARGET: &str = ".*+";
const PLAYER: &str = "@+";

/// The words of a state: enough for nearly every published level, and for the largest allowed.
pub(super) const SMALL: usize = 4;
pub(super) const LARGE: usize = 64;

/// In place of a neighbour.
const WALL: u16 = u16::MAX;

/// A box cuts the floor into at most this many parts.
pub(super) const SIDES: usize = 4;

/// How the player moves a box. A pull undoes a push.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Force {
    Push,
    Pull,
}

#[derive(Clone, Debug)]
pub(super) struct Level {
    pub cells: Cells<char>,
    pub player: usize,
    /// Describes a box or a target that lacks the other, and that the player can never reach.
    pub stranded: Option<String>,
    /// Each square's neighbours, by direction.
    neighbours: Vec<[u16; 4]>,
    /// For each square that cuts the floor, the part that each other square is in.
    parts: Vec<Box<[u8]>>,
    /// Each square's cell, in ascending order.
    cell_of: Vec<usize>,
}

impl Level {
    /// Reads a level whose squares are to fit so many `words`.
    pub fn read(board: &Grid, words: usize) -> Result<Self, InputError> {
        let cells = board.characters("board", &XSB)?;
        let frame = Frame::of(&cells);
        let player = find_player(&cells)?;
        let cell_of = enclosure(&cells, player)?;
        let [boxes, targets] = [BOX, TARGET].map(|marks| marked(&cells, marks).count());
        if boxes != targets {
            let cause = format!("the boxes number {boxes}, but the targets number {targets}");
            let mend =
                "give each box one target; `*` is a box on a target, and `+` the player on one";
            return refuse(cells.place(0), &cause, mend);
        }
        let (floor, most) = (cell_of.len(), 64 * words);
        if floor > most {
            let cause = format!("the level has {floor} squares of floor, but the limit is {most}");
            let mend = match floor.div_ceil(64) {
                words @ ..=LARGE => &format!("build it with `Sokoban::<{words}>::sized`"),
                _ => "make the level smaller",
            };
            return refuse(cells.place(0), &cause, mend);
        }

        let square_of = |cell| Some(cell_of.binary_search(&cell).ok()? as u16);
        let neighbour = |cell, way| frame.next(cell, way).and_then(square_of).unwrap_or(WALL);
        let around = |&cell: &usize| Direction::ALL.map(|way| neighbour(cell, way));
        let stranded = marked(&cells, "$.").find(|&cell| square_of(cell).is_none());
        let describe = |cell| {
            let what = if cells[cell] == '$' { "box" } else { "target" };
            let name = frame.name(cell);
            format!("the {what} on {name} is walled off from the player")
        };
        let mut level = Self {
            stranded: stranded.map(describe),
            neighbours: cell_of.iter().map(around).collect(),
            player: cell_of.partition_point(|&cell| cell < player),
            parts: Vec::new(),
            cells,
            cell_of,
        };
        level.parts = (0..floor).map(|cut| level.parts_around(cut)).collect();
        Ok(level)
    }

    pub fn squares(&self) -> usize {
        self.cell_of.len()
    }

    pub fn square_of(&self, cell: usize) -> Option<usize> {
        self.cell_of.binary_search(&cell).ok()
    }

    pub fn name(&self, square: usize) -> Square {
        self.cells.square(self.cell_of[square])
    }

    /// The squares that are written as one of `marks`.
    pub fn marked(&self, marks: &str) -> impl Iterator<Item = usize> {
        marked(&self.cells, marks).filter_map(|cell| self.square_of(cell))
    }

    #[inline(always)]
    pub fn next(&self, square: usize, way: Direction) -> Option<usize> {
        let next = self.neighbours[square][way as usize];
        (next != WALL).then_some(usize::from(next))
    }

    pub fn around(&self, square: usize) -> impl Iterator<Item = usize> {
        Direction::each(move |way| self.next(square, way))
    }

    /// Where the player stands to move a box one square, where the box goes, and where the player
    /// ends, unless a wall is in the way.
    #[inline(always)]
    pub fn shift(&self, from: usize, way: Direction, force: Force) -> Option<[usize; 3]> {
        let to = self.next(from, way)?;
        Some(match force {
            Force::Push => [self.next(from, way.opposite())?, to, from],
            Force::Pull => [to, to, self.next(to, way)?],
        })
    }

    /// A box's square together with the side of it that the player is on, as a number below
    /// [`SIDES`] times the number of squares.
    ///
    /// A box in a doorway cuts the floor in two, and can be pushed only from the player's part. So
    /// this is what decides where a lone box can go.
    #[inline(always)]
    pub fn stance(&self, square: usize, player: usize) -> usize {
        let side = self.parts[square].get(player).copied().unwrap_or(0);
        SIDES * square + usize::from(side)
    }

    /// The part of the floor that each square is in, if a box on `cut` leaves more than one.
    fn parts_around(&self, cut: usize) -> Box<[u8]> {
        let onward = |square| self.around(square).filter(|&next| next != cut);
        let is_whole = |steps: &[u16]| self.around(cut).all(|next| steps[next] != UNREACHABLE);
        let mut parts = Vec::new();
        for (first, part) in self.around(cut).zip(0..) {
            let steps = distances_until(self.squares(), [first], onward, is_whole);
            if is_whole(&steps) {
                break;
            }
            parts.resize(self.squares(), 0);
            let reached = (0..self.squares()).filter(|&square| steps[square] != UNREACHABLE);
            reached.for_each(|square| parts[square] = part);
        }
        parts.into()
    }
}

/// The cells that are written as one of `marks`.
fn marked(cells: &Cells<char>, marks: &str) -> impl Iterator<Item = usize> {
    (0..cells.as_slice().len()).filter(move |&cell| marks.contains(cells[cell]))
}

fn find_player(cells: &Cells<char>) -> Result<usize, InputError> {
    match Vec::from_iter(marked(cells, PLAYER))[..] {
        [player] => Ok(player),
        [first, second, ..] => {
            let (one, other) = (cells.square(first), cells.square(second));
            let cause = format!("there are players on both {one} and {other}");
            let mend = "keep one; in a collection, put a blank line between levels";
            refuse(cells.place(second), &cause, mend)
        }
        [] => {
            let mend = "write `@` for the player, or `+` on a target";
            refuse(cells.place(0), "the level has no player", mend)
        }
    }
}

/// The cells on the player's side of the walls, in order.
fn enclosure(cells: &Cells<char>, player: usize) -> Result<Vec<usize>, InputError> {
    let frame = Frame::of(cells);
    let floor = |cell| frame.neighbours(cell).filter(|&next| cells[next] != '#');
    let steps = distances(frame.squares(), [player], floor);
    let inside = (0..frame.squares()).filter(|&cell| steps[cell] != UNREACHABLE);
    let is_at_edge = |&cell: &usize| frame.neighbours(cell).count() < 4;
    let gaps = inside.clone().filter(is_at_edge);
    if let Some(gap) = gaps.min_by_key(|&it| steps[it]) {
        let cause = format!("the level is open at {}", cells.square(gap));
        let mend = "close the wall around the player with `#`";
        return refuse(cells.place(gap), &cause, mend);
    }
    Ok(inside.collect())
}
