//! Corners as text and as a picture.

use super::board::Terrain;
use super::{Corners, Draughts, Hop};
use crate::plugin::{Cell, Configs, Ground, Picture, Piece, Presentation, Shape};
use crate::puzzles::grid::{draw_squares, quoted_rows};

impl<const WORDS: usize> Presentation for Corners<WORDS> {
    /// `O` is a draught, and `*` a target square that is still free.
    fn draw(&self, Draughts(draughts): &Self::State) -> String {
        let picture = |square| match self.board.terrain[square] {
            Terrain::Stone => 's',
            Terrain::Flag => 'r',
            Terrain::Free if draughts.contains(square) => 'O',
            Terrain::Free if self.target.0.contains(square) => '*',
            Terrain::Free => '.',
        };
        draw_squares(self.board.width, self.board.height, picture)
    }

    fn configs(&self) -> Configs<'_, Self> {
        let board = &self.board;
        let character = |terrain: &Terrain| match terrain {
            Terrain::Free => '.',
            Terrain::Stone => 's',
            Terrain::Flag => 'r',
        };
        let rows = board.terrain.chunks(board.width);
        let rows = Vec::from_iter(rows.map(|row| String::from_iter(row.iter().map(character))));
        let rows = quoted_rows(&rows.join("\n"));
        let names = |Draughts(squares): &Draughts<WORDS>| {
            Vec::from_iter(squares.iter().map(|square| board.name(square).to_string()))
        };
        let write = move |start: &Draughts<WORDS>| {
            let (start, target) = (names(start), names(&self.target));
            format!(
                "Corners(\n    board: {rows},\n    start: {start:?},\n    target: {target:?},\n)"
            )
        };
        Configs::new(write).solved(|| Corners {
            start: self.target,
            moves_from_start: self.moves_to_target.clone(),
            ..self.clone()
        })
    }

    fn picture(&self, Draughts(draughts): &Self::State) -> Option<Picture> {
        let cell = |row, column| {
            let square = row * self.board.width + column;
            let shape = match self.board.terrain[square] {
                Terrain::Stone => Some(Shape::Stone),
                Terrain::Flag => Some(Shape::Flag),
                Terrain::Free => draughts.contains(square).then_some(Shape::Disc),
            };
            let ground = if self.target.0.contains(square) {
                Ground::Target
            } else {
                Ground::Floor
            };
            Cell::new(ground).with(shape.map(Piece::new))
        };
        Some(Picture::from_fn(self.board.width, self.board.height, cell).with_square_names())
    }

    fn write_move(&self, _: &Self::State, hop: &Hop) -> String {
        let [from, to] = [hop.from, hop.to].map(|square| self.board.name(square.into()));
        format!("{from}-{to}")
    }
}
