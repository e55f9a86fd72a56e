//! A solution, which can be made only by replaying it.

use std::fmt;

use super::Error;
use crate::puzzle::{Cost, Puzzle, Symmetry, cheapest, transitions};

/// Legal moves from a start to a goal.
pub struct Solution<P: Puzzle> {
    states: Vec<P::State>,
    moves: Vec<P::Move>,
    cost: Cost,
}

impl<P: Puzzle> Solution<P> {
    /// Plays an engine's path from the real start, taking the cheapest move at each step.
    ///
    /// Each move is chosen in the state that the last one really led to. The engine's own may be
    /// only equal to that, or with a `symmetry` only of the same class, and have other moves.
    pub(crate) fn replay(
        puzzle: &P,
        starts: &[P::State],
        path: &[P::State],
        symmetry: Option<&dyn Symmetry<P::State>>,
    ) -> Result<Self, Error> {
        let broken = |fault: String| Err(Error::broken_contract(fault));
        let is_alike = |real: &P::State, seen: &P::State| {
            real == seen
                || symmetry.is_some_and(|it| it.representative(real) == it.representative(seen))
        };
        let Some((first, rest)) = path.split_first() else {
            return broken("the path found is empty".into());
        };
        let Some(start) = starts.iter().find(|start| is_alike(start, first)) else {
            return broken(format!("the path found begins at {first:?}, not a start"));
        };
        let mut states = Vec::with_capacity(path.len());
        let (mut moves, mut cost, mut at) = (Vec::with_capacity(rest.len()), 0, start.clone());
        for to in rest {
            let Some(step) = cheapest(transitions(puzzle, &at), |next| is_alike(next, to)) else {
                let class = symmetry.map_or("", |_| " or its like, so the symmetry may be false");
                return broken(format!("no move leads from {at:?} to {to:?}{class}"));
            };
            states.push(std::mem::replace(&mut at, step.next));
            moves.push(step.played);
            cost += step.cost;
        }
        if !puzzle.is_goal(&at) {
            return broken(format!("the path found ends at {at:?}, not a goal"));
        }
        states.push(at);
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
