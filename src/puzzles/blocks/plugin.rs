//! Sliding blocks as a plug-in: its files, its pictures and the notations of its moves.
//!
//! A move is a letter and a route, such as `B:ddr`. A position does not say which of two like pieces
//! is which, so the letters are followed from the first board. They are kept in a position whose
//! anchors are left out of order.

use super::config::{Mask, red_cars};
use super::kind::Kind;
use super::{Blocks, BlocksConfig, Moves, Position, Shift, text};
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{
    BadMove, Cell, Colour, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
use crate::puzzles::grid::{Direction, quoted, shortest_route};

impl Plugin for BlocksConfig {
    const NAME: &'static str = "blocks";
    const SUMMARY: &'static str = "Sliding blocks, such as Klotski and Rush Hour";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/blocks/klotski.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        text::read(text)
    }

    fn assumptions(&self) -> Vec<String> {
        match red_cars(&self.board).0[..] {
            [red, rival, ..] if self.goal.is_none() && self.moves == Moves::Lengthwise => {
                let choice = format!("`{red}` is taken for the red car, and not `{rival}`.");
                vec![choice + " Give a `goal` to choose the other."]
            }
            _ => Vec::new(),
        }
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "goal" => self.goal = setting.read()?,
            "moves" => self.moves = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(Blocks::new(&self)?))
    }
}

impl Presentation for Blocks {
    fn draw(&self, position: &Position) -> String {
        self.rows(position).join("\n")
    }

    /// The goal names only some of the pieces, so the start is what says how the others interlock.
    fn configs(&self) -> Configs<'_, Self> {
        let letter = |cell| self.due_on(cell).map_or('.', |it| self.pieces[it].letter);
        let goal = quoted(&self.layout.frame.rows(&letter));
        Configs::new(move |start| {
            let (board, moves) = (quoted(&self.rows(start)), self.moves);
            format!("Blocks(\n    board: {board},\n    goal: {goal},\n    moves: {moves:?},\n)")
        })
        .among_reachable()
    }

    fn picture(&self, position: &Position) -> Option<Picture> {
        let piece = |(slot, _): (usize, _)| {
            let block = &self.pieces[slot];
            let first_alike = self.pieces.iter().position(|b| b.shape == block.shape);
            let colour = match block.goal {
                Some(_) => Colour::Accent,
                None => Colour::Series(first_alike.unwrap_or(slot) as u32),
            };
            let tile = Piece::new(Shape::Tile).label(block.letter);
            tile.group(slot as u32).colour(colour)
        };
        Some(self.layout.frame.picture(&|cell| {
            let ground = match self.due_on(cell) {
                _ if self.layout.walls.contains(cell) => Ground::Wall,
                Some(_) => Ground::Target,
                None => Ground::Floor,
            };
            Cell::new(ground).with(self.piece_on(position, cell).map(piece))
        }))
    }

    fn follows_pieces(&self) -> bool {
        true
    }

    fn draw_path(&self, states: &[Position], shifts: &[Shift]) -> Vec<String> {
        let path = self.follow(states, shifts);
        path.iter().map(|position| self.draw(position)).collect()
    }

    fn picture_path(&self, states: &[Position], shifts: &[Shift]) -> Option<Vec<Picture>> {
        let path = self.follow(states, shifts);
        path.iter().map(|position| self.picture(position)).collect()
    }

    fn write_move(&self, position: &Position, shift: &Shift) -> String {
        let Some((slot, kind)) = self.piece_on(position, shift.from.into()) else {
            return format!("{shift:?}");
        };
        let others = self.occupied(position) - *kind.cells(shift.from);
        let step = |at: usize, way| kind.step(at as u8, way, &others).map(usize::from);
        let route = shortest_route(Mask::CAPACITY, shift.from.into(), shift.to.into(), &step);
        format!("{}:{route}", self.pieces[slot].letter)
    }

    fn write_moves(&self, states: &[Position], shifts: &[Shift]) -> Vec<String> {
        let steps = self.follow(states, shifts).into_iter().zip(shifts);
        let write = |(position, shift)| self.write_move(&position, shift);
        steps.map(write).collect()
    }

    fn read_moves(
        &self,
        start: &Position,
        text: &str,
        shifts: &mut Vec<Shift>,
    ) -> Result<(), BadMove> {
        let mut position = *start;
        let words = text.split(|c: char| c.is_whitespace() || c == ',');
        for word in words.filter(|word| !word.is_empty()) {
            let refuse = |reason: String| match &*reason {
                NOTATION => BadMove::unreadable(word, reason),
                _ => BadMove::new(word, reason),
            };
            shifts.push(self.play(&mut position, word).map_err(refuse)?);
        }
        Ok(())
    }
}

impl Blocks {
    /// The slot and the kind of the piece that covers `cell`.
    fn piece_on(&self, position: &Position, cell: usize) -> Option<(usize, &Kind)> {
        let mut slots = self.slots();
        slots.find(|&(slot, kind)| kind.cells(position.0[slot]).contains(cell))
    }

    /// The slot of the named piece that must end on `cell`.
    fn due_on(&self, cell: usize) -> Option<usize> {
        let mut named = self.named();
        named.position(|(kind, goal)| kind.cells(goal).contains(cell))
    }

    fn rows(&self, position: &Position) -> Vec<String> {
        let character = |cell| match self.piece_on(position, cell) {
            Some((slot, _)) => self.pieces[slot].letter,
            None if self.layout.walls.contains(cell) => '#',
            None => '.',
        };
        self.layout.frame.rows(&character)
    }

    /// The first of `states` and then the position after each shift, with each piece in the slot
    /// where it began.
    fn follow(&self, states: &[Position], shifts: &[Shift]) -> Vec<Position> {
        let mut shifts = shifts.iter();
        let path = std::iter::successors(states.first().copied(), |&(mut position)| {
            let shift = shifts.next()?;
            if let Some((slot, _)) = self.piece_on(&position, shift.from.into()) {
                position.0[slot] = shift.to;
            }
            Some(position)
        });
        path.collect()
    }

    /// Plays one word. Any legal route will do, however long.
    fn play(&self, position: &mut Position, word: &str) -> Result<Shift, String> {
        let mut route = word.chars();
        let letter = route.next().filter(char::is_ascii_alphabetic);
        let letter = letter.ok_or(NOTATION)?.to_ascii_uppercase();
        let piece = self.slots().find(|it| self.pieces[it.0].letter == letter);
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
        let others = self.occupied(position) - *kind.cells(from);
        let to = ways.iter().try_fold(from, |at, &way| {
            kind.step(at, way, &others).ok_or_else(|| {
                let (square, way) = (self.layout.frame.name(at.into()), way.letter());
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
