//! What the moves can never change about where a label stands.
//!
//! A label never leaves its orbit, and it keeps its companions: the positions that always move
//! with its own, like the other stickers of a cube's corner. Two equal labels that differ in
//! either can be told apart for free, so a cube in six colours is as easy as one with 24 numbers.

use super::mapping::{Mapping, image};

/// The steps that may be spent in search of companions, which keeps loading quick.
const MOST_WORK: usize = 1 << 26;

/// A position's orbit, and the labels of the position and then its companions.
pub(super) type Identity = (usize, Vec<u8>);

pub(super) struct Pieces {
    /// The positions that the moves can exchange with each other. Each orbit is sorted.
    pub orbits: Vec<Vec<u8>>,
    /// For each position, its orbit, and itself and its companions in an order that moves keep.
    positions: Vec<(usize, Vec<u8>)>,
}

impl Pieces {
    pub fn new<const N: usize>(moves: &[Mapping<N>], positions: usize) -> Self {
        let mut pieces = Self {
            orbits: Vec::new(),
            positions: vec![(0, Vec::new()); positions],
        };
        let is_affordable = positions * positions * moves.len() <= MOST_WORK;
        let all = || (0..positions).map(|position| position as u8);
        for first in all() {
            if !pieces.positions[usize::from(first)].1.is_empty() {
                continue;
            }
            let others = all().filter(|&other| is_affordable && other != first);
            for other in [first].into_iter().chain(others) {
                let mut pairs = escort(moves, positions, first, other).unwrap_or_default();
                pairs.sort_unstable();
                if other == first {
                    (pieces.orbits).push(pairs.iter().map(|pair| pair.0).collect());
                }
                for (position, companion) in pairs {
                    let (orbit, companions) = &mut pieces.positions[usize::from(position)];
                    *orbit = pieces.orbits.len() - 1;
                    companions.push(companion);
                }
            }
        }
        pieces
    }

    /// The position and then its companions, in an order that moves keep.
    pub fn companions(&self, position: u8) -> &[u8] {
        &self.positions[usize::from(position)].1
    }

    /// The position and those of its companions that move.
    pub fn piece(&self, position: u8) -> Vec<u8> {
        let companions = self.companions(position).iter().copied();
        companions
            .filter(|&it| self.orbit_of(it).len() > 1)
            .collect()
    }

    pub fn orbit_of(&self, position: u8) -> &[u8] {
        &self.orbits[self.positions[usize::from(position)].0]
    }

    /// Whether some two positions move, and always together.
    pub fn has_companions(&self) -> bool {
        let moves = |&position: &u8| self.orbit_of(position).len() > 1;
        let mut others = self.positions.iter().flat_map(|(_, all)| &all[1..]);
        others.any(moves)
    }

    /// What tells each of `labels` from the others, wherever the moves take it.
    pub fn identities(&self, labels: &[u8]) -> Vec<Identity> {
        let identity = |(orbit, companions): &(usize, Vec<u8>)| {
            let seen = companions.iter().map(|&at| labels[usize::from(at)]);
            (*orbit, seen.collect())
        };
        self.positions.iter().map(identity).collect()
    }
}

/// Every pair that the moves make of two positions, if the first always decides the second.
fn escort<const N: usize>(
    moves: &[Mapping<N>],
    positions: usize,
    first: u8,
    second: u8,
) -> Option<Vec<(u8, u8)>> {
    let mut companion_of = [None; N];
    companion_of[usize::from(first)] = Some(second);
    let (mut pairs, mut done) = (vec![(first, second)], 0);
    while let Some(&(first, second)) = pairs.get(done) {
        // A position cannot part from itself, so its orbit is all that is wanted.
        if first == second && pairs.len() == positions {
            break;
        }
        done += 1;
        for mapping in moves {
            let (first, second) = (image(mapping, first), image(mapping, second));
            match companion_of[usize::from(first)].replace(second) {
                None => pairs.push((first, second)),
                Some(known) if known != second => return None,
                Some(_) => {}
            }
        }
    }
    Some(pairs)
}
