//! Checkers: which black kings can capture every white piece in one move?
//!
//! The squares that a king can land on are the vertices of a graph, and the white pieces are its
//! edges, so a win is an Euler trail. Testing for one is the dead-end test, which lets a guided
//! search walk straight to the goal where a blind one is exponential.
//!
//! ```
//! use puzzle_search::engines::Auto;
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::checkers::{Checkers, CheckersConfig};
//! use puzzle_search::Search;
//!
//! let rows = ["._._.", "_._._", ".W._.", "B._._", "._._B"];
//! let checkers = Checkers::new(&CheckersConfig::new(rows))?;
//! let reports = Search::new().solve_each(&checkers, &Auto)?;
//! let jumps: Vec<_> = reports.iter().map(|king| king.cost()).collect();
//! assert_eq!(jumps, [Some(1), None]);
//! let win = reports[0].solution().ok_or("no solution")?;
//! println!("{}", checkers.write_moves(win.states(), win.moves()).join(" "));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;

use fixedbitset::FixedBitSet;
use serde::Deserialize;

use crate::config::{Grid, InputError, Instance, Legend, Setting, Text};
use crate::plugin::{
    Cell, Colour, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
use crate::puzzles::grid::{DIAGONALS, Frame};
use crate::{Backward, Heuristic, Packing, Puzzle, Solution, offer};

/// A position of [`Checkers`], as a file gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Checkers", deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckersConfig {
    /// The rows, top first: `B` is a black king, `W` a white piece, and `.` and `_` are empty.
    pub board: Grid,
}

impl CheckersConfig {
    /// A board of these rows.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let board = Grid::new(rows);
        Self { board }
    }
}

const EMPTY: char = '.';
const KING: char = 'B';
const WHITE: char = 'W';

const LEGEND: Legend<char> = Legend::new(
    "`B` for a black king, `W` for a white piece, or `.` or `_` for an empty square",
    |mark| match mark {
        EMPTY | '_' => Some(EMPTY),
        _ => matches!(mark, KING | WHITE).then_some(mark),
    },
)
.max_side(128)
.counted();

impl Plugin for CheckersConfig {
    const NAME: &'static str = "checkers";
    const SUMMARY: &'static str = "Checkers: find the kings that can capture every white piece";
    const EXAMPLE: &'static str = include_str!("../../puzzles/checkers/round-trip.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let grids = text.grids(&LEGEND)?.into_iter();
        Ok(grids.map(|grid| grid.map(|board| Self { board })).collect())
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(Checkers::new(&self)?))
    }
}

/// A checkers position, with one start for each king.
#[derive(Clone, Debug)]
pub struct Checkers {
    frame: Frame,
    /// What stands on each square before the move, and how many white pieces come before it.
    squares: Vec<(char, usize)>,
    white_pieces: usize,
    /// For each square, the jumps from it over a square where a white piece began.
    jumps: Vec<Vec<Jump>>,
}

/// One king, part of the way through its move.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Capture {
    origin: u16,
    at: u16,
    pieces_left: FixedBitSet,
}

/// A king's jump over one white piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Jump {
    from: u16,
    to: u16,
    piece: u16,
}

impl Checkers {
    /// The position that `config` describes.
    ///
    /// # Errors
    ///
    /// Fails if the board is empty, ragged or too large, or holds a stray character.
    pub fn new(config: &CheckersConfig) -> Result<Self, InputError> {
        let cells = config.board.characters("board", &LEGEND)?;
        let frame = Frame::of(&cells);
        let mut squares = Vec::new();
        let mut white_pieces = 0;
        for content in cells.into_vec() {
            squares.push((content, white_pieces));
            white_pieces += usize::from(content == WHITE);
        }
        let jump = |from: usize, (along, across)| {
            let diagonal = |square| frame.next(frame.next(square, along)?, across);
            let over = diagonal(from).filter(|&over| squares[over].0 == WHITE)?;
            let [from, to, piece] = [from, diagonal(over)?, squares[over].1].map(|it| it as u16);
            Some(Jump { from, to, piece })
        };
        let jumps = |from| Vec::from_iter(DIAGONALS.iter().filter_map(|&way| jump(from, way)));
        Ok(Self {
            frame,
            jumps: (0..frame.squares()).map(jumps).collect(),
            squares,
            white_pieces,
        })
    }

    /// What stands on `square`, leaving out the king that moves.
    fn content(&self, capture: &Capture, square: u16) -> char {
        match self.squares[usize::from(square)] {
            (KING, _) if square == capture.origin => EMPTY,
            (WHITE, piece) if !capture.pieces_left.contains(piece) => EMPTY,
            (content, _) => content,
        }
    }

    fn shown(&self, capture: &Capture, square: usize) -> char {
        match square as u16 {
            square if square == capture.at => KING,
            square => self.content(capture, square),
        }
    }

    /// The jumps from `square` to an empty one, over a piece that `is_left` or else is gone.
    fn jumps(&self, capture: &Capture, square: u16, is_left: bool) -> impl Iterator<Item = &Jump> {
        self.jumps[usize::from(square)].iter().filter(move |jump| {
            capture.pieces_left.contains(jump.piece.into()) == is_left
                && self.content(capture, jump.to) == EMPTY
        })
    }

    /// The square where the king ends if it can capture every piece left.
    ///
    /// It can if every piece is an edge that is connected to it, and either no square has an odd
    /// number of edges, or exactly two have and it stands on one.
    fn end_of_trail(&self, capture: &Capture) -> Option<u16> {
        let mut reached = FixedBitSet::with_capacity(self.squares.len());
        reached.insert(capture.at.into());
        let mut unvisited = vec![capture.at];
        let mut edge_ends = 0;
        let mut far_end = None;
        while let Some(square) = unvisited.pop() {
            let mut edges = 0;
            for jump in self.jumps(capture, square, true) {
                edges += 1;
                if !reached.put(jump.to.into()) {
                    unvisited.push(jump.to);
                }
            }
            edge_ends += edges;
            // Odd squares come in pairs, so if just one other is odd, the king's is odd too.
            if edges % 2 == 1 && square != capture.at && far_end.replace(square).is_some() {
                return None;
            }
        }
        (edge_ends == 2 * capture.count_left()).then_some(far_end.unwrap_or(capture.at))
    }
}

impl Capture {
    /// After `jump`, or before it if its piece is already gone.
    fn across(&self, jump: &Jump) -> Self {
        let mut capture = self.clone();
        capture.at = jump.to;
        capture.pieces_left.toggle(jump.piece.into());
        capture
    }

    fn count_left(&self) -> usize {
        self.pieces_left.count_ones(..)
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture")
            .field("origin", &self.origin)
            .field("at", &self.at)
            .field("pieces_left", &Vec::from_iter(self.pieces_left.ones()))
            .finish()
    }
}

impl Puzzle for Checkers {
    type State = Capture;
    type Move = Jump;

    fn starts(&self) -> impl IntoIterator<Item = Capture> {
        let mut pieces_left = FixedBitSet::with_capacity(self.white_pieces);
        pieces_left.insert_range(..);
        let kings = (0..).zip(&self.squares);
        let kings = kings.filter(|(_, square)| square.0 == KING);
        kings.map(move |(origin, _)| Capture {
            origin,
            at: origin,
            pieces_left: pieces_left.clone(),
        })
    }

    fn successors(&self, capture: &Capture, mut visit: impl FnMut(Jump, Capture)) {
        for jump in self.jumps(capture, capture.at, true) {
            visit(*jump, capture.across(jump));
        }
    }

    fn is_goal(&self, capture: &Capture) -> bool {
        capture.pieces_left.is_clear()
    }

    fn is_dead_end(&self, capture: &Capture) -> bool {
        self.end_of_trail(capture).is_none()
    }

    fn heuristic(&self) -> Option<impl Heuristic<Capture>> {
        offer::consistent_heuristic(self, Capture::count_left)
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Capture>> {
        offer::consistent_heuristic(self, |capture| self.white_pieces - capture.count_left())
    }

    fn backward(&self) -> Option<impl Backward<Capture>> {
        Some(Rules(self))
    }

    fn packing(&self) -> Option<impl Packing<Capture>> {
        Some(Rules(self))
    }

    fn rules_id(&self) -> Option<String> {
        let Frame { width, height } = self.frame;
        let board = String::from_iter(self.squares.iter().map(|it| it.0));
        Some(format!("checkers 1 {width}x{height} {board}"))
    }
}

/// Carries the capabilities, so that they are not part of the public type.
struct Rules<'a>(&'a Checkers);

impl Backward<Capture> for Rules<'_> {
    fn goals(&self) -> impl IntoIterator<Item = Capture> {
        self.0.starts().into_iter().filter_map(|mut capture| {
            capture.at = self.0.end_of_trail(&capture)?;
            capture.pieces_left.clear();
            Some(capture)
        })
    }

    fn predecessors(&self, capture: &Capture, mut visit: impl FnMut(Capture)) {
        for jump in self.0.jumps(capture, capture.at, false) {
            visit(capture.across(jump));
        }
    }
}

/// The king's two squares take two bytes each, and a bit for each white piece follows.
const SQUARES_BYTES: usize = 4;

impl Packing<Capture> for Rules<'_> {
    fn packed_len(&self) -> usize {
        SQUARES_BYTES + self.0.white_pieces.div_ceil(8)
    }

    fn pack(&self, capture: &Capture, bytes: &mut [u8]) {
        let (squares, pieces) = bytes.split_at_mut(SQUARES_BYTES);
        squares[..2].copy_from_slice(&capture.origin.to_be_bytes());
        squares[2..].copy_from_slice(&capture.at.to_be_bytes());
        for piece in capture.pieces_left.ones() {
            pieces[piece / 8] |= 1 << (piece % 8);
        }
    }

    fn unpack(&self, bytes: &[u8]) -> Capture {
        let (squares, pieces) = bytes.split_at(SQUARES_BYTES);
        let mut pieces_left = FixedBitSet::with_capacity(self.0.white_pieces);
        let is_left = |piece: &usize| pieces[piece / 8] >> (piece % 8) & 1 == 1;
        pieces_left.extend((0..self.0.white_pieces).filter(is_left));
        Capture {
            origin: u16::from_be_bytes([squares[0], squares[1]]),
            at: u16::from_be_bytes([squares[2], squares[3]]),
            pieces_left,
        }
    }
}

impl Presentation for Checkers {
    fn draw(&self, capture: &Capture) -> String {
        let shown = |square| self.shown(capture, square);
        self.frame.draw_with_names(&shown)
    }

    fn picture(&self, capture: &Capture) -> Option<Picture> {
        let picture = self.frame.picture(&|square| {
            // The game is played on the dark squares, whichever those are on this board.
            let ground = match self.frame.steps_between(square, capture.origin.into()) % 2 {
                0 => Ground::Dark,
                _ => Ground::Floor,
            };
            Cell::new(ground).with(match self.shown(capture, square) {
                KING => Some(Piece::new(Shape::King).colour(Colour::Black)),
                WHITE => Some(Piece::new(Shape::Disc).colour(Colour::White)),
                _ => None,
            })
        });
        Some(picture.with_square_names())
    }

    fn write_move(&self, _: &Capture, jump: &Jump) -> String {
        let [from, to] = [jump.from, jump.to].map(|square| self.frame.name(square.into()));
        format!("{from}-{to}")
    }

    fn configs(&self) -> Configs<'_, Self> {
        Configs::none(
            "every solution takes one move for each white piece, so a board has no depth to choose",
        )
    }

    fn solves_each_start(&self) -> bool {
        true
    }

    fn start_name(&self, start: &Capture) -> Option<String> {
        Some(self.frame.name(start.origin.into()).to_string())
    }

    fn answer(&self, solutions: &[Solution<Self>]) -> String {
        match solutions {
            [] => "None".to_owned(),
            [only] => self.frame.name(only.start().origin.into()).to_string(),
            _ => "Multiple".to_owned(),
        }
    }
}
