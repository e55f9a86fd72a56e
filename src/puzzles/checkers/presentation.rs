//! Checkers as text and as a picture, and its answer.

use super::config::Content;
use super::{Capture, Checkers, Jump, Occupant, SquareIndex};
use crate::Solution;
use crate::config::Square;
use crate::plugin::{Cell, Colour, Configs, Ground, Picture, Piece, Presentation, Shape};
use crate::puzzles::grid::draw_squares;

impl Checkers {
    fn name(&self, square: SquareIndex) -> Square {
        Square::from_index(square.into(), self.width, self.height)
    }

    fn content(&self, capture: &Capture, square: usize) -> Content {
        match self.squares[square] {
            _ if square == usize::from(capture.at) => Content::King,
            Occupant::King if square != usize::from(capture.origin) => Content::King,
            Occupant::White(piece) if capture.pieces_left.contains(piece.into()) => Content::White,
            _ => Content::Empty,
        }
    }
}

impl Presentation for Checkers {
    fn draw(&self, capture: &Capture) -> String {
        draw_squares(self.width, self.height, |square| {
            match self.content(capture, square) {
                Content::Empty => '.',
                Content::King => 'B',
                Content::White => 'W',
            }
        })
    }

    fn picture(&self, capture: &Capture) -> Option<Picture> {
        // The game is played on the dark squares, whichever those are on this board.
        let origin = usize::from(capture.origin);
        let dark = (origin / self.width + origin % self.width) % 2;
        let cell = |row: usize, column: usize| {
            let ground = if (row + column) % 2 == dark {
                Ground::Dark
            } else {
                Ground::Floor
            };
            Cell::new(ground).with(match self.content(capture, row * self.width + column) {
                Content::Empty => None,
                Content::King => Some(Piece::new(Shape::King).colour(Colour::Black)),
                Content::White => Some(Piece::new(Shape::Disc).colour(Colour::White)),
            })
        };
        Some(Picture::from_fn(self.width, self.height, cell).with_square_names())
    }

    fn write_move(&self, _: &Capture, jump: &Jump) -> String {
        format!("{}-{}", self.name(jump.from), self.name(jump.to))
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
        Some(self.name(start.origin).to_string())
    }

    fn answer(&self, solutions: &[Solution<Self>]) -> String {
        match solutions {
            [] => "None".to_owned(),
            [only] => self.name(only.start().origin).to_string(),
            _ => "Multiple".to_owned(),
        }
    }
}
