//! Which side of a box the player is on.
//!
//! A box in a doorway cuts the floor in two, and can be pushed only from the player's part. So what
//! a lone box can do depends on its *stance*: its square together with that part.

use super::level::Level;
use crate::puzzles::direction::breadth_first;

/// A box cuts the floor into at most this many parts.
pub(super) const SIDES: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Sides {
    /// For each square that cuts the floor, the part that each other square is in.
    parts: Vec<Box<[u8]>>,
}

impl Sides {
    pub fn new(level: &Level) -> Self {
        let parts = (0..level.squares()).map(|square| parts_around(level, square));
        Self {
            parts: parts.map(Option::unwrap_or_default).collect(),
        }
    }

    /// A number below `SIDES` times the number of squares.
    #[inline(always)]
    pub fn stance(&self, square: usize, player: usize) -> usize {
        let side = self.parts[square].get(player).copied().unwrap_or(0);
        SIDES * square + usize::from(side)
    }
}

/// The part of the floor that each square is in, if a box on `cut` leaves more than one.
fn parts_around(level: &Level, cut: usize) -> Option<Box<[u8]>> {
    let mut parts = vec![None; level.squares()];
    parts[cut] = Some(0);
    for (part, first) in level.around(cut).enumerate() {
        if parts[first].is_some() {
            continue;
        }
        let onward = |square| level.around(square).filter(|&next| next != cut);
        for (square, _) in breadth_first(level.squares(), [first], onward) {
            parts[square] = Some(part as u8);
            if part == 0 && level.around(cut).all(|next| parts[next].is_some()) {
                return None;
            }
        }
    }
    parts.into_iter().collect()
}
