//! Moves as a letter and a route, such as `B:ddr`. Rush Hour's `A+1` and `AR1` are read too.
//!
//! A position does not say which of two like pieces is which, so the letters are followed from the
//! first board. They are kept in a position whose anchors are left out of order.

use super::Blocks;
use super::config::Moves;
use super::kind::Kind;
use super::position::{Mask, Position, Shift};
use crate::plugin::BadMove;
use crate::puzzles::grid::{Direction, shortest_route};

impl Blocks {
    /// The first of `states` and then the position after each shift, with each piece in the slot
    /// where it began.
    pub(super) fn follow(&self, states: &[Position], shifts: &[Shift]) -> Vec<Position> {
        let mut path: Vec<_> = states.first().copied().into_iter().collect();
        for shift in shifts {
            let Some(mut position) = path.last().copied() else {
                break;
            };
            if let Some((slot, _)) = self.mover(&position, shift) {
                position.0[slot] = shift.to;
            }
            path.push(position);
        }
        path
    }

    pub(super) fn write_shift(&self, position: &Position, shift: &Shift) -> String {
        let Some((slot, kind)) = self.mover(position, shift) else {
            return format!("{shift:?}");
        };
        let others = self.occupied(position).difference(kind.cells(shift.from));
        let step = |at: usize, way| kind.step(at as u8, way, &others).map(usize::from);
        let route = shortest_route(Mask::CAPACITY, shift.from.into(), shift.to.into(), step);
        format!("{}:{route}", self.pieces[slot].letter)
    }

    pub(super) fn read_shifts(
        &self,
        start: &Position,
        text: &str,
        shifts: &mut Vec<Shift>,
    ) -> Result<(), BadMove> {
        let mut position = *start;
        let words = text.split(|c: char| c.is_whitespace() || c == ',');
        for word in words.filter(|word| !word.is_empty()) {
            shifts.push(
                self.play(&mut position, word)
                    .map_err(|reason| match &*reason {
                        NOTATION => BadMove::unreadable(word, reason),
                        _ => BadMove::new(word, reason),
                    })?,
            );
        }
        Ok(())
    }

    fn mover(&self, position: &Position, shift: &Shift) -> Option<(usize, &Kind)> {
        self.slots()
            .find(|&(slot, _)| position.0[slot] == shift.from)
    }

    /// Plays one word. Any legal route will do, however long.
    fn play(&self, position: &mut Position, word: &str) -> Result<Shift, String> {
        let mut route = word.chars();
        let letter = route
            .next()
            .filter(char::is_ascii_alphabetic)
            .ok_or(NOTATION)?
            .to_ascii_uppercase();
        let piece = self
            .slots()
            .find(|&(slot, _)| self.pieces[slot].letter == letter);
        let is_upright = piece.map_or(Some(true), |(slot, _)| self.pieces[slot].is_upright());
        let ways = parse_route(route.as_str(), is_upright)?;
        let (slot, kind) = piece.ok_or_else(|| format!("there is no piece `{letter}`"))?;
        let is_across = |way: &Direction| is_upright != Some(way.is_vertical());
        match self.moves {
            Moves::Step if ways.len() > 1 => Err("a move is one step"),
            Moves::Lengthwise if ways.iter().any(is_across) => {
                Err("a piece moves along its length")
            }
            Moves::Slide | Moves::Lengthwise if ways.iter().any(|&way| way != ways[0]) => {
                Err("a move goes in one direction")
            }
            _ => Ok(()),
        }?;
        let from = position.0[slot];
        let others = self.occupied(position).difference(kind.cells(from));
        let to = ways.iter().try_fold(from, |at, &way| {
            kind.step(at, way, &others).ok_or_else(|| {
                let (square, way) = (self.square(at), way.letter());
                format!("`{letter}` on {square} has no room to go `{way}`")
            })
        })?;
        if to == from {
            return Err(format!("`{letter}` ends where it began"));
        }
        position.0[slot] = to;
        Ok(Shift { from, to })
    }
}

const NOTATION: &str = "write the piece, a colon and its route in `u`, `d`, `l` and `r`, as in \
    `B:ddr`, or how far it slides, as in `A+1`";

/// Reads `:ddr`, `R2`, or `+2`, where plus is down or to the right along the piece's length.
fn parse_route(route: &str, is_upright: Option<bool>) -> Result<Vec<Direction>, &'static str> {
    let mut rest = route.chars();
    let way = match (rest.next().ok_or(NOTATION)?, is_upright) {
        (':', _) => {
            let ways: Option<Vec<_>> = rest.map(Direction::from_letter).collect();
            return ways.filter(|ways| !ways.is_empty()).ok_or(NOTATION);
        }
        ('+' | '-', None) => {
            return Err("this piece has no length to slide along; write its route, as in `B:ddr`");
        }
        ('+', Some(true)) => Direction::Down,
        ('+', Some(false)) => Direction::Right,
        ('-', Some(true)) => Direction::Up,
        ('-', Some(false)) => Direction::Left,
        (letter, _) => Direction::from_letter(letter).ok_or(NOTATION)?,
    };
    let cells: u8 = rest.as_str().parse().map_err(|_| NOTATION)?;
    Ok(vec![way; cells.into()])
}
