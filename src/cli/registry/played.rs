//! Moves that have been played, and the states that they pass through.
//!
//! Moves that come after those of `--after` are written and drawn as their sequel, since a state
//! may forget which of two alike pieces is which.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use crate::analysis::verify::{Validity, verify_from};
use crate::cli::records::path::{Path, Replayed, Trail};
use crate::plugin::{BadMove, Picture, Presentation};
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};

/// Of more moves than this that are read, only the state after every [`STRIDE`] is kept.
const LONG: usize = 1 << 14;
const STRIDE: usize = 256;

pub struct Played<P: Presentation> {
    puzzle: Rc<P>,
    /// The start, and then the state after every `stride` moves.
    kept: Vec<P::State>,
    stride: usize,
    moves: Vec<P::Move>,
    cost: Cost,
    pub end: P::State,
}

impl<P: Presentation + 'static> Played<P> {
    /// Plays `text` from `start`, as far as its first illegal move. If `before` led to `start`, then
    /// `text` begins with those moves, and what is [`Replayed`] leaves them out.
    #[inline(never)]
    pub fn read(
        puzzle: &Rc<P>,
        start: P::State,
        text: &str,
        before: Option<&Self>,
        budget: &Budget,
    ) -> Result<(Rc<Self>, Replayed), StopReason> {
        let mut state = before.map_or(start, |before| before.kept[0].clone());
        let mut moves = Vec::new();
        let mut bad_move = puzzle.read_moves(&state, text, &mut moves).err();
        let is_thinned = moves.len() > LONG && !puzzle.follows_pieces();
        let stride = if is_thinned { STRIDE } else { 1 };
        let mut kept = vec![state.clone()];
        let (mut cost, mut legal) = (0, 0);
        for part in moves.chunks(STRIDE) {
            let replay = verify_from(&**puzzle, state, part);
            let played = replay.states.len() - 1;
            (cost, legal) = (cost + replay.cost, legal + played);
            state = replay.states[played].clone();
            kept.extend(replay.states.into_iter().step_by(stride).skip(1));
            if let Validity::IllegalMove(index) = replay.validity {
                let written = puzzle.write_move(&state, &part[index]);
                bad_move = Some(BadMove::new(written, "the rules do not allow it here"));
                break;
            } else if played == STRIDE {
                budget.poll()?;
            }
        }
        moves.truncate(legal);
        let name = puzzle.start_name(&kept[0]);
        let reaches_goal = puzzle.is_goal(&state);
        let whole = Rc::new(Self {
            puzzle: Rc::clone(puzzle),
            kept,
            stride,
            moves,
            cost,
            end: state,
        });
        let (done, spent) = before.map_or((0, 0), |before| (before.moves.len(), before.cost));
        let states = done.min(legal)..legal + 1;
        let replayed = Replayed {
            legal: Path::new(whole.clone(), states, name, cost.saturating_sub(spent)),
            bad_move,
            reaches_goal,
        };
        Ok((whole, replayed))
    }

    /// The path through `states`, of which the first is a start or the end of `before`, with its
    /// moves written.
    #[inline(never)]
    pub fn path(
        puzzle: &Rc<P>,
        before: Option<&Self>,
        states: &[P::State],
        moves: &[P::Move],
        cost: Cost,
    ) -> Path {
        let mut whole = Self {
            puzzle: Rc::clone(puzzle),
            kept: Vec::new(),
            stride: 1,
            moves: Vec::new(),
            cost,
            end: states[moves.len()].clone(),
        };
        if let Some(before) = before {
            let all = before.moves.len();
            let from = before.first_needed(all);
            whole.kept.extend_from_slice(&before.states(from..all));
            whole.moves.extend_from_slice(&before.moves[from..]);
        }
        let done = whole.moves.len();
        whole.kept.extend_from_slice(states);
        whole.moves.extend_from_slice(moves);
        let name = puzzle.start_name(before.map_or(&states[0], |before| &before.kept[0]));
        let mut path = Path::new(Rc::new(whole), done..done + states.len(), name, cost);
        let _ = path.write_moves(&|| Ok(()));
        path
    }
}

impl<P: Presentation> Played<P> {
    /// Those that were not kept are reached again.
    #[inline(never)]
    fn states(&self, wanted: Range<usize>) -> Cow<'_, [P::State]> {
        if self.stride == 1 {
            return Cow::Borrowed(&self.kept[wanted]);
        }
        let (nearest, skipped) = (wanted.start / self.stride, wanted.start % self.stride);
        let moves = self.moves_between(&(wanted.start - skipped..wanted.end));
        let mut replay = verify_from(&*self.puzzle, self.kept[nearest].clone(), moves);
        Cow::Owned(replay.states.split_off(skipped))
    }

    fn moves_between(&self, states: &Range<usize>) -> &[P::Move] {
        &self.moves[states.start..states.end - 1]
    }
}

impl<P: Presentation> Trail for Played<P> {
    fn first_needed(&self, state: usize) -> usize {
        match self.stride {
            1 => 0,
            _ => state.saturating_sub(2),
        }
    }

    fn moves(&self, states: Range<usize>) -> Vec<String> {
        let moves = self.moves_between(&states);
        self.puzzle.write_moves(&self.states(states), moves)
    }

    fn texts(&self, states: Range<usize>) -> Vec<String> {
        let moves = self.moves_between(&states);
        self.puzzle.draw_path(&self.states(states), moves)
    }

    fn pictures(&self, states: Range<usize>) -> Vec<Picture> {
        let moves = self.moves_between(&states);
        let pictures = self.puzzle.picture_path(&self.states(states), moves);
        pictures.unwrap_or_default()
    }
}
