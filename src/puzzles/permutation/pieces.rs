//! What the moves can never change about where a label stands.
//!
//! A label never leaves its orbit, and it keeps its companions: the positions that always move
//! with its own, like the other stickers of a cube's corner. Two equal labels that differ in
//! either can be told apart for free, so a cube in six colours is as easy as one with 24 numbers.

use super::label::Label;
use super::mapping::{Alphabet, MOST_POSITIONS, Wide, copies, identity, image};

/// The steps that may be spent in search of companions, which keeps loading quick.
const MOST_WORK: usize = 1 << 26;

/// A position's orbit, and the labels of the position and then its companions.
pub(super) type Identity<'a> = (usize, Vec<&'a Label>);

#[derive(Clone)]
pub(super) struct Pieces {
    /// The positions that the moves can exchange with each other. Each orbit is sorted.
    pub orbits: Vec<Vec<u8>>,
    /// For each position, its orbit, and itself and its companions in an order that moves keep.
    positions: Vec<(usize, Vec<u8>)>,
}

impl Pieces {
    pub fn new(moves: &Alphabet) -> Self {
        let positions = moves.positions;
        let mut pieces = Self {
            orbits: Vec::new(),
            positions: vec![(0, Vec::new()); positions],
        };
        let is_affordable = positions * positions * moves.sources.len() <= MOST_WORK;
        let all = || (0..positions).map(|position| position as u8);
        for first in all() {
            if !pieces.positions[usize::from(first)].1.is_empty() {
                continue;
            }
            let others = all().filter(|&other| is_affordable && other != first);
            for other in [first].into_iter().chain(others) {
                let pairs = escort(moves, first, other).unwrap_or_default();
                if other == first {
                    let orbit = pairs.iter().map(|pair| pair.0);
                    pieces.orbits.push(orbit.collect());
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
        let moves = |&it: &u8| self.orbit_of(it).len() > 1;
        Vec::from_iter(self.companions(position).iter().copied().filter(moves))
    }

    pub fn orbit_of(&self, position: u8) -> &[u8] {
        &self.orbits[self.positions[usize::from(position)].0]
    }

    /// The positions that can move, orbit by orbit. The last come first, since by custom they move
    /// least, as at the bottom of a stack: ranks then change little, and tables hold the hard part.
    pub fn moving(&self) -> Vec<u8> {
        let moving = self.orbits.iter().filter(|orbit| orbit.len() > 1);
        moving.flatten().rev().copied().collect()
    }

    /// What tells each of `labels` from the others, wherever the moves take it.
    pub fn identities<'a>(&self, labels: &'a [Label]) -> Vec<Identity<'a>> {
        let identity = |(orbit, companions): &(usize, Vec<u8>)| {
            let seen = companions.iter().map(|&at| &labels[usize::from(at)]);
            (*orbit, seen.collect())
        };
        self.positions.iter().map(identity).collect()
    }
}

/// Gives each label, as its byte, the first position that its like has in `home`.
pub(super) fn number(labels: &[Identity], home: &[Identity]) -> Wide {
    let mut bytes = identity();
    for (byte, label) in bytes.iter_mut().zip(labels) {
        *byte = home.iter().position(|it| it == label).unwrap_or(0) as u8;
    }
    bytes
}

/// The first position whose item is commoner in `these` than in `those`.
pub(super) fn surplus<T: PartialEq>(these: &[T], those: &[T]) -> Option<usize> {
    let is_commoner = |item| copies(these, item) > copies(those, item);
    these.iter().position(is_commoner)
}

/// Every pair that the moves make of two positions, in order, if the first always decides the second.
fn escort(moves: &Alphabet, first: u8, second: u8) -> Option<Vec<(u8, u8)>> {
    let mut companion_of = [None; MOST_POSITIONS];
    companion_of[usize::from(first)] = Some(second);
    let (mut pairs, mut done) = (vec![(first, second)], 0);
    while let Some(&(first, second)) = pairs.get(done) {
        done += 1;
        for mapping in &moves.sources {
            let (first, second) = (image(mapping, first), image(mapping, second));
            match companion_of[usize::from(first)].replace(second) {
                None => pairs.push((first, second)),
                Some(known) if known != second => return None,
                Some(_) => {}
            }
        }
    }
    let pair = |(first, second): (u8, Option<u8>)| Some((first, second?));
    Some((0..=u8::MAX).zip(companion_of).filter_map(pair).collect())
}
