//! The frame, the start and the goal.

use super::config::{Boards, TilesConfig};
use super::frame::Frame;
use super::position::{Manhattan, Position};
use super::routes::Routes;
use super::solvability;
use crate::config::InputError;

/// A sliding-tile puzzle whose states take `WORDS` words.
///
/// One word holds up to 16 squares, and is much the fastest. Each word of a wider state holds 8
/// squares, so `Tiles<4>` holds the 24-puzzle and `Tiles<8>` any board.
#[derive(Clone, Debug)]
pub struct Tiles<const WORDS: usize = 1> {
    pub(super) frame: Frame,
    pub(super) heavy: bool,
    pub(super) start: Position<WORDS>,
    pub(super) goal: Position<WORDS>,
    pub(super) routes: Routes<WORDS>,
    pub(super) to_goal: Manhattan<WORDS>,
    pub(super) from_start: Manhattan<WORDS>,
    /// What [`solvability::parity`] gives for every state that the start reaches.
    pub(super) parity: bool,
    pub(super) obstacle: Option<String>,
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
        Self::of(&config.read()?)
    }

    pub(super) fn of(boards: &Boards) -> Result<Self, InputError> {
        let (frame, heavy) = (boards.frame, boards.heavy);
        let (squares, most) = (frame.squares(), Position::<WORDS>::CAPACITY);
        if squares > most {
            let cause = format!("the board has {squares} squares, but this state holds {most}");
            return Err(InputError::new(cause)
                .at("board")
                .help("use `Tiles::<8>::sized`"));
        }
        let to_goal = Manhattan::new(frame, &boards.goal, heavy);
        Ok(Self {
            frame,
            heavy,
            start: Position::new(&boards.start, &to_goal),
            goal: Position::new(&boards.goal, &to_goal),
            routes: Routes::new(frame, &to_goal),
            to_goal,
            from_start: Manhattan::new(frame, &boards.start, heavy),
            parity: solvability::parity(frame, &boards.start),
            obstacle: solvability::obstacle(frame, &boards.start, &boards.goal),
        })
    }

    /// The tile on each square of `position`, row by row from the top left. The blank is 0.
    pub fn tiles(&self, position: &Position<WORDS>) -> Vec<u8> {
        let squares = 0..self.frame.squares();
        squares.map(|square| position.tile(square)).collect()
    }
}
