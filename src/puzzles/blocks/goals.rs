//! Listing the goals: every way to fit the other pieces around the named ones.

use super::Blocks;
use super::kind::Kind;
use super::position::{MOST_PIECES, Mask, Position};

/// A board that takes more tries than this to list has too many goals to search back from.
const MOST_TRIES: u32 = 1 << 22;

/// A backtracking search, which places the pieces in the order of their slots.
#[derive(Clone)]
pub(super) struct Goals<'a> {
    kinds: Vec<&'a Kind>,
    position: Position,
    /// For each slot being filled: the cells taken before it, and its next choice of anchor.
    stack: Vec<(Mask, usize)>,
    tries: u32,
}

impl<'a> Goals<'a> {
    pub fn new(blocks: &'a Blocks) -> Self {
        Self {
            kinds: blocks.slots().map(|(_, kind)| kind).collect(),
            position: Position([0; MOST_PIECES]),
            stack: vec![(Mask::EMPTY, 0)],
            tries: 0,
        }
    }

    pub fn are_few(mut self) -> bool {
        self.by_ref().for_each(drop);
        self.stack.is_empty()
    }
}

impl Iterator for Goals<'_> {
    type Item = Position;

    fn next(&mut self) -> Option<Position> {
        while self.tries < MOST_TRIES {
            self.tries += 1;
            let slot = self.stack.len().checked_sub(1)?;
            let ((taken, choice), kind) = (self.stack[slot], self.kinds[slot]);
            let Some(&anchor) = kind.range.get(choice) else {
                self.stack.pop();
                continue;
            };
            self.stack[slot].1 += 1;
            if kind.goal.is_some_and(|goal| goal != anchor) || kind.cells(anchor).intersects(&taken)
            {
                continue;
            }
            self.position.0[slot] = anchor;
            if slot + 1 == self.kinds.len() {
                return Some(self.position);
            }
            // Pieces that are alike stay in order.
            let first = if slot + 1 < kind.slots.end {
                choice + 1
            } else {
                0
            };
            self.stack.push((taken.union(kind.cells(anchor)), first));
        }
        None
    }
}
