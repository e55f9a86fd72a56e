//! Showing a board, as letters or as a picture.

use super::{Blocks, Position, Shift};
use crate::plugin::{BadMove, Cell, Colour, Configs, Ground, Picture, Piece, Presentation, Shape};
use crate::puzzles::grid::quoted_rows;

impl Blocks {
    /// The slot of the piece that covers `cell`.
    fn slot_on(&self, position: &Position, cell: usize) -> Option<usize> {
        let mut slots = self.slots();
        let found = slots.find(|&(slot, kind)| kind.cells(position.0[slot]).contains(cell));
        found.map(|(slot, _)| slot)
    }

    fn cell(&self, position: &Position, cell: usize) -> Cell {
        let ground = if self.layout.walls.contains(cell) {
            Ground::Wall
        } else if self
            .named()
            .any(|(kind, goal)| kind.cells(goal).contains(cell))
        {
            Ground::Target
        } else {
            Ground::Floor
        };
        let piece = |slot: usize| {
            let block = &self.pieces[slot];
            let first_alike = self.pieces.iter().position(|b| b.shape == block.shape);
            let colour = match block.goal {
                Some(_) => Colour::Accent,
                None => Colour::Series(first_alike.unwrap_or(slot) as u32),
            };
            let tile = Piece::new(Shape::Tile).label(block.letter);
            tile.group(slot as u32).colour(colour)
        };
        Cell::new(ground).with(self.slot_on(position, cell).map(piece))
    }
}

impl Presentation for Blocks {
    fn draw(&self, position: &Position) -> String {
        let character = |cell| match self.slot_on(position, cell) {
            Some(slot) => self.pieces[slot].letter,
            None if self.layout.walls.contains(cell) => '#',
            None => '.',
        };
        let width = self.layout.width;
        let line = |row: usize| (row * width..(row + 1) * width).map(character).collect();
        let lines: Vec<String> = (0..self.layout.height).map(line).collect();
        lines.join("\n")
    }

    /// The goal names only some of the pieces, so the start is what says how the others interlock.
    fn configs(&self) -> Configs<'_, Self> {
        let (width, height) = (self.layout.width, self.layout.height);
        let character = |cell| {
            let mut named = self.named();
            let covering = named.find(|(kind, goal)| kind.cells(*goal).contains(cell));
            covering.map_or('.', |(kind, _)| self.pieces[kind.slots.start].letter)
        };
        let row = |row: usize| String::from_iter((row * width..(row + 1) * width).map(character));
        let goal = quoted_rows(&Vec::from_iter((0..height).map(row)).join("\n"));
        Configs::new(move |start| {
            let (board, moves) = (quoted_rows(&self.draw(start)), self.moves);
            format!("Blocks(\n    board: {board},\n    goal: {goal},\n    moves: {moves:?},\n)")
        })
        .among_reachable()
    }

    fn picture(&self, position: &Position) -> Option<Picture> {
        let (width, height) = (self.layout.width, self.layout.height);
        let cell = |row, column| self.cell(position, row * width + column);
        Some(Picture::from_fn(width, height, cell))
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
        self.write_shift(position, shift)
    }

    fn write_moves(&self, states: &[Position], shifts: &[Shift]) -> Vec<String> {
        let path = self.follow(states, shifts);
        let steps = path.iter().zip(shifts);
        steps
            .map(|(position, shift)| self.write_shift(position, shift))
            .collect()
    }

    fn read_moves(
        &self,
        start: &Position,
        text: &str,
        shifts: &mut Vec<Shift>,
    ) -> Result<(), BadMove> {
        self.read_shifts(start, text, shifts)
    }
}
