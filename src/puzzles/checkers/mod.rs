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

mod config;
mod presentation;

use std::fmt;

use fixedbitset::FixedBitSet;

use crate::config::InputError;
use crate::{Backward, Heuristic, Packing, Puzzle, offer};
pub use config::CheckersConfig;
use config::Content;

/// Squares count row by row from the top left. A board has at most 128 x 128.
type SquareIndex = u16;

/// A checkers position, with one start for each king.
#[derive(Clone, Debug)]
pub struct Checkers {
    width: usize,
    height: usize,
    squares: Vec<Occupant>,
    white_pieces: usize,
    /// For each square, the jumps from it over a square where a white piece began.
    leaps: Vec<Vec<Leap>>,
}

/// What stands on a square before the move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Occupant {
    Nobody,
    King,
    /// With its number among the white pieces.
    White(u16),
}

#[derive(Clone, Copy, Debug)]
struct Leap {
    piece: u16,
    to: SquareIndex,
}

/// One king, part of the way through its move.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Capture {
    origin: SquareIndex,
    at: SquareIndex,
    pieces_left: FixedBitSet,
}

/// A king's jump over one white piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Jump {
    from: SquareIndex,
    to: SquareIndex,
}

impl Checkers {
    /// The position that `config` describes.
    ///
    /// # Errors
    ///
    /// Fails if the board is empty, ragged or too large, or holds a stray character.
    pub fn new(config: &CheckersConfig) -> Result<Self, InputError> {
        let cells = config.cells()?;
        let mut white_pieces = 0;
        let occupant = |content: &Content| match content {
            Content::Empty => Occupant::Nobody,
            Content::King => Occupant::King,
            Content::White => {
                white_pieces += 1;
                Occupant::White(white_pieces - 1)
            }
        };
        let mut checkers = Self {
            width: cells.width(),
            height: cells.height(),
            squares: cells.as_slice().iter().map(occupant).collect(),
            white_pieces: white_pieces.into(),
            leaps: Vec::new(),
        };
        checkers.leaps = (0..checkers.squares.len())
            .map(|square| checkers.leaps_from(square))
            .collect();
        Ok(checkers)
    }

    fn leaps_from(&self, square: usize) -> Vec<Leap> {
        let leap = |(down, right): (isize, isize)| {
            let row = (square / self.width).checked_add_signed(2 * down)?;
            let column = (square % self.width).checked_add_signed(2 * right)?;
            let to =
                (row < self.height && column < self.width).then_some(row * self.width + column)?;
            let Occupant::White(piece) = self.squares[square.midpoint(to)] else {
                return None;
            };
            Some(Leap {
                piece,
                to: to as SquareIndex,
            })
        };
        [(-1, -1), (-1, 1), (1, -1), (1, 1)]
            .into_iter()
            .filter_map(leap)
            .collect()
    }

    fn can_land(&self, capture: &Capture, square: SquareIndex) -> bool {
        match self.squares[usize::from(square)] {
            Occupant::Nobody => true,
            Occupant::King => square == capture.origin,
            Occupant::White(piece) => !capture.pieces_left.contains(piece.into()),
        }
    }

    /// The jumps that the king could make from `square`, with the pieces as they are.
    fn open_leaps(&self, capture: &Capture, square: SquareIndex) -> impl Iterator<Item = Leap> {
        self.leaps[usize::from(square)]
            .iter()
            .copied()
            .filter(|leap| {
                capture.pieces_left.contains(leap.piece.into()) && self.can_land(capture, leap.to)
            })
    }
}

impl Capture {
    /// After `leap`, or before it if its piece is already gone.
    fn across(&self, leap: Leap) -> Self {
        let mut capture = Self {
            at: leap.to,
            ..self.clone()
        };
        capture.pieces_left.toggle(leap.piece.into());
        capture
    }

    fn count_left(&self) -> usize {
        self.pieces_left.count_ones(..)
    }
}

impl Puzzle for Checkers {
    type State = Capture;
    type Move = Jump;

    fn starts(&self) -> impl IntoIterator<Item = Capture> {
        let mut pieces_left = FixedBitSet::with_capacity(self.white_pieces);
        pieces_left.insert_range(..);
        let kings = (0..)
            .zip(&self.squares)
            .filter(|(_, occupant)| **occupant == Occupant::King);
        kings.map(move |(origin, _)| Capture {
            origin,
            at: origin,
            pieces_left: pieces_left.clone(),
        })
    }

    fn successors(&self, capture: &Capture, mut visit: impl FnMut(Jump, Capture)) {
        for leap in self.open_leaps(capture, capture.at) {
            visit(
                Jump {
                    from: capture.at,
                    to: leap.to,
                },
                capture.across(leap),
            );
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
        let board = String::from_iter(self.squares.iter().map(|occupant| match occupant {
            Occupant::Nobody => '.',
            Occupant::King => 'B',
            Occupant::White(_) => 'W',
        }));
        Some(format!("checkers 1 {}x{} {board}", self.width, self.height))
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
        for &leap in &self.0.leaps[usize::from(capture.at)] {
            if !capture.pieces_left.contains(leap.piece.into()) && self.0.can_land(capture, leap.to)
            {
                visit(capture.across(leap));
            }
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
        squares.copy_from_slice(
            [capture.origin, capture.at]
                .map(u16::to_be_bytes)
                .as_flattened(),
        );
        for piece in capture.pieces_left.ones() {
            pieces[piece / 8] |= 1 << (piece % 8);
        }
    }

    fn unpack(&self, bytes: &[u8]) -> Capture {
        let (squares, pieces) = bytes.split_at(SQUARES_BYTES);
        let mut pieces_left = FixedBitSet::with_capacity(self.0.white_pieces);
        pieces_left.extend(
            (0..self.0.white_pieces).filter(|piece| pieces[piece / 8] >> (piece % 8) & 1 == 1),
        );
        Capture {
            origin: u16::from_be_bytes([squares[0], squares[1]]),
            at: u16::from_be_bytes([squares[2], squares[3]]),
            pieces_left,
        }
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

impl Checkers {
    /// The square where the king ends if it can capture every piece left.
    ///
    /// It can if every piece is an edge that is connected to it, and either no square has an odd
    /// number of edges, or exactly two have and it stands on one.
    fn end_of_trail(&self, capture: &Capture) -> Option<SquareIndex> {
        let mut reached = FixedBitSet::with_capacity(self.squares.len());
        reached.insert(capture.at.into());
        let mut unvisited = vec![capture.at];
        let mut edge_ends = 0;
        let mut far_end = None;
        while let Some(square) = unvisited.pop() {
            let mut edges = 0;
            for leap in self.open_leaps(capture, square) {
                edges += 1;
                if !reached.put(leap.to.into()) {
                    unvisited.push(leap.to);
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
