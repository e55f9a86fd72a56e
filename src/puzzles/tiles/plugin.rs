//! Sliding tiles as a plug-in: its files, its pictures and the notations of its moves.

use super::config::{Boards, Goal};
use super::{Position, Slide, Tiles, TilesConfig, text};
use crate::Puzzle;
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{
    BadMove, Cell, Colour, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
use crate::puzzles::grid::Direction;

impl Plugin for TilesConfig {
    const NAME: &'static str = "tiles";
    const SUMMARY: &'static str = "Sliding tiles: the 15-puzzle, on any rectangle up to 8x8";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/tiles/eight.ron");
    const HEADINGS: &'static [&'static str] = &["goal"];

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        text::read(text)
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "goal" => self.goal = setting.read::<Option<Goal>>()?.map(Goal::into_grid),
            "heavy" => self.heavy = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let boards = self.read()?;
        Ok(if boards.frame.squares() <= Position::<1>::CAPACITY {
            host.accept(Tiles::<1>::of(&boards))
        } else {
            host.accept(Tiles::<8>::of(&boards))
        })
    }
}

impl<const WORDS: usize> Presentation for Tiles<WORDS> {
    fn draw(&self, position: &Position<WORDS>) -> String {
        let digits = if self.frame.squares() > 10 { 2 } else { 1 };
        let cell = |&tile: &u8| match tile {
            0 => format!("{:>digits$}", "."),
            _ => format!("{tile:>digits$}"),
        };
        let row = |tiles: &[u8]| tiles.iter().map(cell).collect::<Vec<_>>().join(" ");
        let tiles = self.tiles(position);
        let rows: Vec<_> = tiles.chunks(self.frame.width).map(row).collect();
        rows.join("\n")
    }

    fn configs(&self) -> Configs<'_, Self> {
        let rows = |position: &Position<WORDS>| {
            let squares = self.tiles(position);
            format!("{:?}", Vec::from_iter(squares.chunks(self.frame.width)))
        };
        let heavy = if self.heavy { ", heavy: true" } else { "" };
        let write = move |start: &Position<WORDS>| {
            let (board, goal) = (rows(start), rows(&self.goal));
            format!("Tiles(board: {board}, goal: {goal}{heavy})")
        };
        Configs::new(write).solved(|| {
            Tiles::of(&Boards {
                frame: self.frame,
                start: self.tiles(&self.goal),
                goal: self.tiles(&self.goal),
                heavy: self.heavy,
            })
        })
    }

    fn picture(&self, position: &Position<WORDS>) -> Option<Picture> {
        Some(self.frame.picture(|square| {
            let tile = position.tile(square);
            let colour = match tile == self.goal.tile(square) {
                true => Colour::Accent,
                false => Colour::Usual,
            };
            let piece = Piece::new(Shape::Tile).label(tile).colour(colour);
            Cell::new(Ground::Floor).with((tile != 0).then_some(piece))
        }))
    }

    /// Reads the numbers of the tiles that slide, or the blank's directions, as contests write them.
    fn read_moves(
        &self,
        start: &Position<WORDS>,
        text: &str,
        moves: &mut Vec<Slide>,
    ) -> Result<(), BadMove> {
        let mut position = *start;
        let words = text.split(|c: char| c.is_whitespace() || c == ',');
        for word in words.filter(|word| !word.is_empty()) {
            if let Ok(tile) = word.parse() {
                let slide = self.slide_tile(&mut position, tile);
                moves.push(slide.map_err(|reason| BadMove::new(word, reason))?);
                continue;
            }
            let is_spelt_out =
                ["up", "down", "left", "right"].contains(&&*word.to_ascii_lowercase());
            let letters = if is_spelt_out { &word[..1] } else { word };
            let ways: Option<Vec<_>> = letters.chars().map(Direction::from_letter).collect();
            for way in ways.ok_or_else(|| BadMove::unreadable(word, NOTATION))? {
                let refuse = |reason: &str| BadMove::new(way.letter(), reason);
                let square = self.frame.next(position.blank(), way);
                let square = square.ok_or_else(|| refuse("the blank would leave the board"))?;
                let tile = position.tile(square).into();
                let slide = self.slide_tile(&mut position, tile);
                moves.push(slide.map_err(|reason| refuse(&reason))?);
            }
        }
        Ok(())
    }
}

const NOTATION: &str =
    "write the number of the tile that slides, or where the blank goes as `u`, `d`, `l` or `r`";

impl<const WORDS: usize> Tiles<WORDS> {
    /// Slides `tile` into the blank, or says which tiles could.
    fn slide_tile(&self, position: &mut Position<WORDS>, tile: u64) -> Result<Slide, String> {
        let mut legal = Vec::new();
        self.successors(position, |slide, next| legal.push((slide, next)));
        let found = legal.iter().find(|it| u64::from(it.0.tile()) == tile);
        let Some(&(slide, next)) = found else {
            let tiles = Vec::from_iter(legal.iter().map(|(slide, _)| slide.to_string()));
            return Err(format!("the legal moves here are {}", tiles.join(", ")));
        };
        *position = next;
        Ok(slide)
    }
}
