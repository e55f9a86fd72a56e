//! A board as a file gives it, how far one draught on it is from where it must go, and the ways to
//! flip or turn it that change nothing of the game.

use serde::Deserialize;

use crate::config::{Cells, Grid, InputError, Legend, Place, Square};
use crate::puzzles::grid::{Direction, Frame, UNREACHABLE, distances};
use crate::puzzles::refuse;

/// A board of [`Corners`](super::Corners), as a file gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Corners", deny_unknown_fields)]
#[non_exhaustive]
pub struct CornersConfig {
    /// The rows, top first: `.` is free, `s` a stone and `r` a red flag.
    pub board: Grid,
    /// Where the draughts stand. The default is the 2x2 block at the bottom right.
    #[serde(default)]
    pub start: Option<Vec<Square>>,
    /// Where they must go, in any order. The default is the 2x2 block at the top left.
    #[serde(default)]
    pub target: Option<Vec<Square>>,
}

pub(super) const LONGEST_SIDE: usize = 32;

pub(super) const LEGEND: Legend<Terrain> = Legend::new(
    "`.` for a free square, `s` for a stone or `r` for a red flag",
    |cell| match cell {
        '.' => Some(Terrain::Free),
        's' => Some(Terrain::Stone),
        'r' => Some(Terrain::Flag),
        _ => None,
    },
)
.max_side(LONGEST_SIDE);

/// Each is the character that draws it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Terrain {
    Free = b'.',
    Stone = b's',
    Flag = b'r',
}

impl CornersConfig {
    /// A board of these rows, with the usual four draughts.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::from_grid(Grid::new(rows))
    }

    /// Stands the draughts on `squares`.
    #[must_use]
    pub fn start(mut self, squares: impl IntoIterator<Item = Square>) -> Self {
        self.start = Some(squares.into_iter().collect());
        self
    }

    /// Sends the draughts to `squares`.
    #[must_use]
    pub fn target(mut self, squares: impl IntoIterator<Item = Square>) -> Self {
        self.target = Some(squares.into_iter().collect());
        self
    }

    pub(super) fn from_grid(board: Grid) -> Self {
        Self {
            board,
            start: None,
            target: None,
        }
    }
}

/// A config that has been checked.
#[derive(Clone, Debug)]
pub(super) struct Board {
    pub frame: Frame,
    pub terrain: Vec<Terrain>,
    pub start: Vec<usize>,
    pub target: Vec<usize>,
}

impl Board {
    pub fn read(config: &CornersConfig) -> Result<Self, InputError> {
        let cells = config.board.characters("board", &LEGEND)?;
        let frame = Frame::of(&cells);
        let last_corner = frame.squares().saturating_sub(frame.width + 2);
        let start = army(&cells, "start", config.start.as_deref(), last_corner)?;
        let target = army(&cells, "target", config.target.as_deref(), 0)?;
        let (starts, targets) = (start.len(), target.len());
        if starts != targets {
            let plural = if starts == 1 { "" } else { "s" };
            let given = config.target.as_ref().map_or("start", |_| "target");
            let cause = format!("`start` has {starts} square{plural}, but `target` has {targets}");
            let mend = "give both, with one target square for each draught";
            return refuse(given, &cause, mend);
        }
        Ok(Self {
            frame,
            terrain: cells.into_vec(),
            start,
            target,
        })
    }

    /// For each square, the fewest moves that could bring a draught there from one of `army`.
    ///
    /// A jump covers two squares, so plain Manhattan distance would overestimate. This supposes
    /// that another draught, if there is one, always stands wherever a jump needs it.
    pub fn distances(&self, army: &[usize]) -> Vec<u16> {
        let landings = |square, way| {
            let next = self.frame.next(square, way);
            let jumped = next.filter(|&over| match self.terrain[over] {
                Terrain::Free => self.start.len() > 1,
                Terrain::Stone => true,
                Terrain::Flag => false,
            });
            [next, jumped.and_then(|over| self.frame.next(over, way))]
        };
        distances(self.terrain.len(), army.iter().copied(), |square| {
            let landings = Direction::ALL.map(|way| landings(square, way));
            let landings = landings.into_iter().flatten().flatten();
            landings.filter(|&to| self.terrain[to] == Terrain::Free)
        })
    }

    /// Why the draughts cannot fill the target, if stones and flags alone keep them from it.
    pub fn why_cut_off(&self) -> Option<String> {
        let mut unchecked = self.start.clone();
        while let Some(&draught) = unchecked.first() {
            let distances = self.distances(&[draught]);
            let is_within_reach = |square: &&usize| distances[**square] != UNREACHABLE;
            let draughts = self.start.iter().filter(is_within_reach).count();
            let targets = self.target.iter().filter(is_within_reach).count();
            let name = self.frame.name(draught);
            if targets == 0 {
                return Some(format!(
                    "stones and flags keep the draught on {name} from the target"
                ));
            }
            if draughts > targets {
                return Some(format!(
                    "the part of the board around {name} holds {draughts} draughts, \
                     but only {targets} of the target squares"
                ));
            }
            unchecked.retain(|square| !is_within_reach(&square));
        }
        None
    }

    /// Where each square goes, in each flip or turn that keeps the terrain and both armies.
    pub fn mirrors(&self) -> Vec<Vec<usize>> {
        let armies = [&self.start, &self.target];
        let contents = |square| (self.terrain[square], armies.map(|it| it.contains(&square)));
        let is_mirror = |image: &Vec<usize>| {
            let mut pairs = image.iter().enumerate();
            !image.is_sorted() && pairs.all(|(from, &to)| contents(from) == contents(to))
        };
        let images = (1..8).filter_map(|way| self.frame.image(way));
        images.filter(is_mirror).collect()
    }
}

/// The squares that `field` names, or else the 2x2 block whose first square is `corner`.
fn army(
    cells: &Cells<Terrain>,
    field: &str,
    named: Option<&[Square]>,
    corner: usize,
) -> Result<Vec<usize>, InputError> {
    let mut squares = Vec::new();
    if named.is_none() {
        if Frame::of(cells).is_line() {
            let cause = format!("the board is too small for the usual 2x2 {field}");
            return refuse("board", &cause, "name the squares in `start` and `target`");
        }
        squares.extend([0, 1, cells.width(), cells.width() + 1].map(|step| corner + step));
    }
    for (position, &name) in named.unwrap_or_default().iter().enumerate() {
        let place = || Place::field(field).index(position);
        let square = cells.index_of(name).map_err(|error| error.at(place()))?;
        if squares.contains(&square) {
            let cause = format!("`{field}` names {name} twice");
            return refuse(place(), &cause, "a square holds one draught");
        }
        squares.push(square);
    }
    for &square in &squares {
        let obstacle = match cells[square] {
            Terrain::Free => continue,
            Terrain::Stone => "a stone",
            Terrain::Flag => "a red flag",
        };
        let name = cells.square(square);
        let cause = format!("{obstacle} stands on the {field} square {name}");
        let mend = format!("put a `.` there, or name other squares in `{field}`");
        return refuse(cells.place(square), &cause, &mend);
    }
    squares.sort_unstable();
    Ok(squares)
}
