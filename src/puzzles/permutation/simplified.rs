//! The smaller puzzles that are left when most labels are forgotten.

use std::sync::Arc;

use super::cosets::Cosets;
use super::mapping::{Mapping, identity, image};
use super::moves::Moves;
use super::multinomial::Multinomial;
use crate::{Backward, Puzzle, Ranking};

/// Follows a few labels that are each one of a kind. A state gives the position of each of
/// `points`, and is zero elsewhere.
pub(super) struct Tracked<const N: usize> {
    pub moves: Arc<Moves<N>>,
    pub ranks: Arc<Cosets<N>>,
    pub points: Vec<u8>,
}

impl<const N: usize> Tracked<N> {
    /// Where the labels are once each position has gone where `mapping` says.
    #[inline(always)]
    fn carry(&self, state: &[u8; N], mapping: &Mapping<N>) -> [u8; N] {
        let mut next = [0; N];
        for &label in &self.points {
            next[usize::from(label) % N] = image(mapping, image(state, label));
        }
        next
    }

    fn goal(&self) -> [u8; N] {
        self.carry(&identity(), &identity())
    }
}

impl<const N: usize> Puzzle for Tracked<N> {
    type State = [u8; N];
    type Move = u16;

    fn starts(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal()]
    }

    fn successors(&self, state: &[u8; N], mut visit: impl FnMut(u16, [u8; N])) {
        // A move's targets are the sources of its inverse.
        for (played, targets) in (0..).zip(self.moves.backward.sources()) {
            visit(played, self.carry(state, targets));
        }
    }

    fn is_goal(&self, state: &[u8; N]) -> bool {
        *state == self.goal()
    }

    fn is_reversible(&self) -> bool {
        self.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<[u8; N]>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<[u8; N]>> {
        Some(self)
    }
}

impl<const N: usize> Backward<[u8; N]> for Tracked<N> {
    fn goals(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal()]
    }

    #[inline(always)]
    fn predecessors(&self, state: &[u8; N], mut visit: impl FnMut([u8; N])) {
        for sources in self.moves.forward.sources() {
            visit(self.carry(state, sources));
        }
    }
}

impl<const N: usize> Ranking<[u8; N]> for Tracked<N> {
    fn size(&self) -> u64 {
        self.ranks.size()
    }

    #[inline(always)]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.ranks.rank(state)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> [u8; N] {
        self.carry(&identity(), &self.ranks.unrank(rank))
    }
}

/// The puzzle itself, with the forgotten labels of each orbit made alike.
pub(super) struct Merged<const N: usize> {
    pub moves: Arc<Moves<N>>,
    pub ranks: Arc<Multinomial<N>>,
    pub goal: [u8; N],
}

impl<const N: usize> Puzzle for Merged<N> {
    type State = [u8; N];
    type Move = u16;

    fn starts(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal]
    }

    fn successors(&self, state: &[u8; N], visit: impl FnMut(u16, [u8; N])) {
        (self.moves.forward).apply_each(&self.moves.all, state, visit);
    }

    fn is_goal(&self, state: &[u8; N]) -> bool {
        *state == self.goal
    }

    fn is_reversible(&self) -> bool {
        self.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<[u8; N]>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<[u8; N]>> {
        Some(&*self.ranks)
    }
}

impl<const N: usize> Backward<[u8; N]> for Merged<N> {
    fn goals(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal]
    }

    #[inline(always)]
    fn predecessors(&self, state: &[u8; N], mut visit: impl FnMut([u8; N])) {
        (self.moves.backward).apply_each(&self.moves.all, state, |_, before| visit(before));
    }
}
