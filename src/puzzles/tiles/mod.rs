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
mod plugin;
mod position;
mod ranking;
mod rules;
mod text;

use crate::config::InputError;
use crate::puzzles::grid::Frame;
use crate::puzzles::refuse;
pub use config::TilesConfig;
use config::{Boards, obstacle, parity};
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
    /// What [`parity`] gives for every state that the start reaches.
    parity: bool,
    obstacle: Option<String>,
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
        Ok(Self::of(&boards))
    }

    fn of(boards: &Boards) -> Self {
        let (frame, heavy) = (boards.frame, boards.heavy);
        let to_goal = Manhattan::new(frame, &boards.goal, heavy);
        Self {
            frame,
            heavy,
            start: Position::new(&boards.start, &to_goal),
            goal: Position::new(&boards.goal, &to_goal),
            routes: Routes::new(frame, &to_goal),
            to_goal,
            from_start: Manhattan::new(frame, &boards.start, heavy),
            parity: parity(frame, &boards.start),
            obstacle: obstacle(frame, &boards.start, &boards.goal),
        }
    }

    /// The tile on each square of `position`, row by row from the top left. The blank is 0.
    pub fn tiles(&self, position: &Position<WORDS>) -> Vec<u8> {
        let squares = 0..self.frame.squares();
        squares.map(|square| position.tile(square)).collect()
    }
}
