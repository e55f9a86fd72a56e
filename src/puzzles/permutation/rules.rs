//! The rules as the engines see them: a state is a byte for each position, and a move shuffles it.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::cosets::Cosets;
use super::mapping::identity;
use super::multinomial::Multinomial;
use super::{Permutation, patterns};
use crate::abstraction::Plan;
use crate::{Abstraction, Backward, Packing, Puzzle, Ranking};

/// Which label is where. [`Permutation::labels`] reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrangement<const N: usize = 32>(pub(super) [u8; N]);

/// One of the config's moves. [`Permutation::move_name`] names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(pub(super) u16);

impl<const N: usize> Hash for Arrangement<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Hashers take whole words faster than a slice.
        let (words, rest) = self.0.as_chunks();
        (words.iter()).for_each(|&word| hasher.write_u64(u64::from_le_bytes(word)));
        rest.iter().for_each(|&byte| hasher.write_u8(byte));
    }
}

impl<const N: usize> fmt::Debug for Arrangement<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_padding = |position: usize| usize::from(self.0[position]) == position;
        let last = (0..N).rfind(|&position| !is_padding(position));
        write!(f, "Arrangement({:?}..)", &self.0[..=last.unwrap_or(0)])
    }
}

impl<const N: usize> Permutation<N> {
    #[inline(always)]
    fn play(
        &self,
        moves: &[u16],
        state: &Arrangement<N>,
        mut visit: impl FnMut(Move, Arrangement<N>),
    ) {
        self.moves.forward.apply_each(
            moves,
            &state.0,
            #[inline(always)]
            |played, next| visit(Move(played), Arrangement(next)),
        );
    }
}

impl<const N: usize> Puzzle for Permutation<N> {
    type State = Arrangement<N>;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, state: &Arrangement<N>, visit: impl FnMut(Move, Arrangement<N>)) {
        self.play(&self.moves.all, state, visit);
    }

    #[inline(always)]
    fn is_goal(&self, state: &Arrangement<N>) -> bool {
        self.goal.as_ref().is_ok_and(|goal| goal == state)
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.goal.as_ref().err().cloned()
    }

    #[inline(always)]
    fn successors_after(
        &self,
        state: &Arrangement<N>,
        last: &Move,
        visit: impl FnMut(Move, Arrangement<N>),
    ) {
        self.play(self.moves.after(last.0), state, visit);
    }

    fn is_reversible(&self) -> bool {
        self.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<Arrangement<N>>> {
        Some(Capable(self))
    }

    fn ranking(&self) -> Option<impl Ranking<Arrangement<N>>> {
        self.ranks.as_ref()
    }

    fn packing(&self) -> Option<impl Packing<Arrangement<N>>> {
        Some(Capable(self))
    }

    fn abstraction(&self) -> Option<impl Abstraction<Arrangement<N>>> {
        Some(|plan: &mut Plan<Arrangement<N>>| patterns::choose(self, plan))
    }
}

/// Keeps the capabilities' methods out of the puzzle's public face.
struct Capable<'a, const N: usize>(&'a Permutation<N>);

impl<const N: usize> Backward<Arrangement<N>> for Capable<'_, N> {
    fn goals(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        self.0.goal.as_ref().ok().copied()
    }

    #[inline(always)]
    fn predecessors(&self, state: &Arrangement<N>, mut visit: impl FnMut(Arrangement<N>)) {
        let moves = &self.0.moves;
        moves.backward.apply_each(
            &moves.all,
            &state.0,
            #[inline(always)]
            |_, before| visit(Arrangement(before)),
        );
    }
}

/// Up to 16 positions, a label fits half a byte.
const MOST_NIBBLES: usize = 16;

impl<const N: usize> Packing<Arrangement<N>> for Capable<'_, N> {
    fn packed_len(&self) -> usize {
        match self.0.moves.positions {
            few @ ..=MOST_NIBBLES => few.div_ceil(2),
            many => many,
        }
    }

    #[inline]
    fn pack(&self, state: &Arrangement<N>, bytes: &mut [u8]) {
        let labels = &state.0[..self.0.moves.positions];
        if labels.len() > MOST_NIBBLES {
            return bytes.copy_from_slice(labels);
        }
        for (position, label) in labels.iter().enumerate() {
            bytes[position / 2] |= label << (position % 2 * 4);
        }
    }

    #[inline]
    fn unpack(&self, bytes: &[u8]) -> Arrangement<N> {
        let mut state = Arrangement(identity());
        let labels = &mut state.0[..self.0.moves.positions];
        if labels.len() > MOST_NIBBLES {
            labels.copy_from_slice(bytes);
        } else {
            for (position, label) in labels.iter_mut().enumerate() {
                *label = bytes[position / 2] >> (position % 2 * 4) & 15;
            }
        }
        state
    }
}

/// The best numbering that the puzzle allows.
#[derive(Clone, Debug)]
pub(super) enum Ranks<const N: usize> {
    Cosets(Cosets<N>),
    Multinomial(Multinomial<N>),
}

impl<const N: usize> Ranking<Arrangement<N>> for Ranks<N> {
    fn size(&self) -> u64 {
        match self {
            Self::Cosets(ranks) => ranks.size(),
            Self::Multinomial(ranks) => ranks.size(),
        }
    }

    #[inline(always)]
    fn rank(&self, state: &Arrangement<N>) -> u64 {
        match self {
            Self::Cosets(ranks) => ranks.rank(&state.0),
            Self::Multinomial(ranks) => ranks.rank(&state.0),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Arrangement<N> {
        Arrangement(match self {
            Self::Cosets(ranks) => ranks.unrank(rank),
            Self::Multinomial(ranks) => ranks.unrank(rank),
        })
    }
}
