//! Moves that have been played, and the states that they pass through.

use std::ops::Range;
use std::rc::Rc;

use crate::analysis::verify::{Validity, verify_from};
use crate::cli::records::{Draw, Path, Positions};
use crate::plugin::{BadMove, Picture, Presentation};
use crate::puzzle::Cost;

pub struct Played<P: Presentation> {
    pub puzzle: Rc<P>,
    /// The start, and then the state after each move.
    pub states: Vec<P::State>,
    pub moves: Vec<P::Move>,
    pub cost: Cost,
}

impl<P: Presentation + 'static> Played<P> {
    pub fn at(puzzle: &Rc<P>, start: &P::State) -> Self {
        Self {
            puzzle: Rc::clone(puzzle),
            states: vec![start.clone()],
            moves: Vec::new(),
            cost: 0,
        }
    }

    /// Plays `text` from `start`, as far as its first illegal move.
    #[inline(never)]
    pub fn read(puzzle: &Rc<P>, start: P::State, text: &str) -> (Self, Option<BadMove>) {
        let mut moves = Vec::new();
        let mut bad_move = puzzle.read_moves(&start, text, &mut moves).err();
        let replay = verify_from(&**puzzle, start, &moves);
        if let Validity::IllegalMove(index) = replay.validity {
            let written = puzzle.write_move(&replay.states[index], &moves[index]);
            bad_move = Some(BadMove::new(written, "the rules do not allow it here"));
            moves.truncate(index);
        }
        let (puzzle, states, cost) = (Rc::clone(puzzle), replay.states, replay.cost);
        (
            Self {
                puzzle,
                states,
                moves,
                cost,
            },
            bad_move,
        )
    }

    pub fn end(&self) -> &P::State {
        &self.states[self.moves.len()]
    }

    /// The path of more moves from the end of these, with the state after each. It is written and
    /// drawn as their sequel, since a state may forget which of two alike pieces is which.
    #[inline(never)]
    pub fn sequel(&self, states: &[P::State], moves: &[P::Move], cost: Cost) -> Path {
        let mut whole = Self {
            puzzle: Rc::clone(&self.puzzle),
            states: self.states.clone(),
            moves: self.moves.clone(),
            cost,
        };
        whole.states.extend_from_slice(states);
        whole.moves.extend_from_slice(moves);
        let before = self.moves.len();
        let mut written = self.puzzle.write_moves(&whole.states, &whole.moves);
        written.drain(..before.min(written.len()));
        Path {
            start: self.puzzle.start_name(&self.states[0]),
            cost,
            moves: written,
            steps: None,
            positions: Positions {
                states: before..whole.states.len(),
                path: Some(Rc::new(whole)),
            },
        }
    }

    /// The last position alone.
    pub fn position(&self) -> Positions {
        self.sequel(&[], &[], 0).positions
    }
}

impl<P: Presentation> Draw for Played<P> {
    fn texts(&self, states: Range<usize>) -> Vec<String> {
        let moves = &self.moves[states.start..states.end - 1];
        self.puzzle.draw_path(&self.states[states], moves)
    }

    fn pictures(&self, states: Range<usize>) -> Vec<Picture> {
        let moves = &self.moves[states.start..states.end - 1];
        self.puzzle
            .picture_path(&self.states[states], moves)
            .unwrap_or_default()
    }
}
