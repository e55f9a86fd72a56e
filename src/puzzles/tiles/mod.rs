//! Sliding tiles: the 8-puzzle, the 15-puzzle and every other rectangle up to 8x8.
//!
//! A state carries its own Manhattan distance, which a move changes by one look-up.
//!
//! ```
//! use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
//!
//! let tiles = Tiles::new(&TilesConfig::new([[1, 2, 3], [4, 0, 6], [7, 5, 8]]))?;
//! let report = puzzle_search::solve(&tiles)?;
//! let moves = report.solution().unwrap().moves();
//! assert!(moves.iter().map(|slide| slide.tile()).eq([5, 8]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod patterns;
mod position;
mod ranking;
mod rules;
mod text;

use crate::Puzzle;
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{
    BadMove, Cell, Colour, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
use crate::puzzles::grid::{Direction, Frame};
use crate::puzzles::refuse;
pub use config::TilesConfig;
use config::{Boards, Goal};
use position::{Manhattan, Routes};
pub use position::{Position, Slide};

/// A sliding-tile puzzle whose states take `WORDS` words.
///
/// One word holds up to 16 squares, and is much the fastest. Each word of a wider state holds 8
/// squares, so `Tiles<4>` holds the 24-puzzle and `Tiles<8>` any board.
#[derive(Clone, Debug)]
pub struct Tiles<const WORDS: usize = 1> {
    frame: Frame,
    heavy: bool,
    start: Position<WORDS>,
    goal: Position<WORDS>,
    routes: Routes<WORDS>,
    to_goal: Manhattan<WORDS>,
    from_start: Manhattan<WORDS>,
}

impl Tiles {
    /// Builds a puzzle of up to 16 squares.
    ///
    /// # Errors
    ///
    /// As for [`sized`](Self::sized).
    pub fn new(config: &TilesConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const WORDS: usize> Tiles<WORDS> {
    /// Builds a puzzle with a state of this width.
    ///
    /// # Errors
    ///
    /// Fails if the board or the goal is not a rectangle with each tile once, or does not fit.
    pub fn sized(config: &TilesConfig) -> Result<Self, InputError> {
        let boards = config.read()?;
        let (squares, most) = (boards.frame.squares(), Position::<WORDS>::CAPACITY);
        if squares > most {
            let cause = format!("the board has {squares} squares, but this state holds {most}");
            return refuse("board", &cause, "use `Tiles::<8>::sized`");
        }
        Ok(Self::of(&boards, config.heavy))
    }

    fn of(boards: &Boards, heavy: bool) -> Self {
        let frame = boards.frame;
        let to_goal = Manhattan::new(frame, &boards.goal, heavy);
        Self {
            frame,
            heavy,
            start: Position::new(&boards.start, &to_goal),
            goal: Position::new(&boards.goal, &to_goal),
            routes: Routes::new(frame, &to_goal),
            to_goal,
            from_start: Manhattan::new(frame, &boards.start, heavy),
        }
    }

    /// The tile on each square of `position`, row by row from the top left. The blank is 0.
    pub fn tiles(&self, position: &Position<WORDS>) -> Vec<u8> {
        let squares = 0..self.frame.squares();
        squares.map(|square| position.tile(square)).collect()
    }

    /// Slides `tile` into the blank, or says which tiles could.
    fn slide_tile(&self, position: &mut Position<WORDS>, tile: u64) -> Result<Slide, BadMove> {
        let mut legal = Vec::new();
        self.successors(position, |slide, next| legal.push((slide, next)));
        let found = legal.iter().find(|it| u64::from(it.0.tile()) == tile);
        let Some(&(slide, next)) = found else {
            let tiles = Vec::from_iter(legal.iter().map(|(slide, _)| slide.to_string()));
            let reason = format!("the legal moves here are {}", tiles.join(", "));
            return Err(BadMove::new(tile.to_string(), reason));
        };
        *position = next;
        Ok(slide)
    }
}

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
            "goal" => self.goal = Option::map(setting.read()?, |Goal::Either(grid)| grid),
            "heavy" => self.heavy = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let boards = self.read()?;
        Ok(if boards.frame.squares() <= Position::<1>::CAPACITY {
            host.accept(Tiles::<1>::of(&boards, self.heavy))
        } else {
            host.accept(Tiles::<8>::of(&boards, self.heavy))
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
        Vec::from_iter(tiles.chunks(self.frame.width).map(row)).join("\n")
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
        Configs::new(write).solved(|| Self {
            start: self.goal,
            from_start: self.to_goal.clone(),
            ..self.clone()
        })
    }

    fn picture(&self, position: &Position<WORDS>) -> Option<Picture> {
        Some(self.frame.picture(&|square| {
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
                moves.push(self.slide_tile(&mut position, tile)?);
                continue;
            }
            let is_spelt_out =
                ["up", "down", "left", "right"].contains(&&*word.to_ascii_lowercase());
            let letters = if is_spelt_out { &word[..1] } else { word };
            let ways: Option<Vec<_>> = letters.chars().map(Direction::from_letter).collect();
            for way in ways.ok_or_else(|| BadMove::unreadable(word, NOTATION))? {
                let off_board = || BadMove::new(way.letter(), "the blank would leave the board");
                let square = self.frame.next(position.blank(), way);
                let tile = position.tile(square.ok_or_else(off_board)?);
                moves.push(self.slide_tile(&mut position, tile.into())?);
            }
        }
        Ok(())
    }
}

const NOTATION: &str =
    "write the number of the tile that slides, or where the blank goes as `u`, `d`, `l` or `r`";
