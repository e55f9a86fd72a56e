//! A solution, which can be made only by replaying it.

use std::fmt;

use super::Error;
use crate::puzzle::{Cost, Puzzle, cheapest_move};

/// Legal moves from a start to a goal.
pub struct Solution<P: Puzzle> {
    states: Vec<P::State>,
    moves: Vec<P::Move>,
    cost: Cost,
}

impl<P: Puzzle> Solution<P> {
    /// Replays an engine's path against the rules, taking the cheapest move at each step.
    pub(crate) fn replay(
        puzzle: &P,
        starts: &[P::State],
        states: Vec<P::State>,
    ) -> Result<Self, Error> {
        let broken = |fault: String| Err(Error::broken_contract(fault));
        let (Some(first), Some(last)) = (states.first(), states.last()) else {
            return broken("the path found is empty".into());
        };
        if !starts.contains(first) {
            return broken(format!("the path found begins at {first:?}, not a start"));
        }
        if !puzzle.is_goal(last) {
            return broken(format!("the path found ends at {last:?}, not a goal"));
        }
        let mut moves = Vec::with_capacity(states.len() - 1);
        let mut cost = 0;
        for (from, to) in states.iter().zip(&states[1..]) {
            let Some((played, step)) = cheapest_move(puzzle, from, to) else {
                return broken(format!("no move leads from {from:?} to {to:?}"));
            };
            moves.push(played);
            cost += step;
        }
        Ok(Self::played(states, moves, cost))
    }

    /// A solution whose maker has just played these moves by the rules.
    pub(crate) fn played(states: Vec<P::State>, moves: Vec<P::Move>, cost: Cost) -> Self {
        Self {
            states,
            moves,
            cost,
        }
    }

    /// The total cost, which is the number of moves unless the puzzle has costs.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The moves, in order.
    pub fn moves(&self) -> &[P::Move] {
        &self.moves
    }

    /// The start, and then the state after each move.
    pub fn states(&self) -> &[P::State] {
        &self.states
    }

    /// The state that the moves begin from.
    pub fn start(&self) -> &P::State {
        &self.states[0]
    }
}

impl<P: Puzzle> Clone for Solution<P> {
    fn clone(&self) -> Self {
        Self {
            states: self.states.clone(),
            moves: self.moves.clone(),
            cost: self.cost,
        }
    }
}

impl<P: Puzzle> fmt::Debug for Solution<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution")
            .field("cost", &self.cost)
            .field("start", self.start())
            .field("moves", &self.moves)
            .finish()
    }
}
