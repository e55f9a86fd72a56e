//! Euler's test for whether a king can still capture everything.

use fixedbitset::FixedBitSet;

use super::{Capture, Checkers, SquareIndex};

impl Checkers {
    /// The square where the king ends if it can capture every piece left.
    ///
    /// It can if every piece is an edge that is connected to it, and either no square has an odd
    /// number of edges, or exactly two have and it stands on one.
    pub(super) fn end_of_trail(&self, capture: &Capture) -> Option<SquareIndex> {
        let mut reached = FixedBitSet::with_capacity(self.squares.len());
        reached.insert(capture.at.into());
        let mut unvisited = vec![capture.at];
        let mut edge_ends = 0;
        let mut far_end = None;
        while let Some(square) = unvisited.pop() {
            let mut edges = 0;
            for leap in self.open_leaps(capture, square) {
                edges += 1;
                if !reached.put(leap.to.into()) {
                    unvisited.push(leap.to);
                }
            }
            edge_ends += edges;
            // Odd squares come in pairs, so if just one other is odd, the king's is odd too.
            if edges % 2 == 1 && square != capture.at && far_end.replace(square).is_some() {
                return None;
            }
        }
        (edge_ends == 2 * capture.count_left()).then_some(far_end.unwrap_or(capture.at))
    }
}
