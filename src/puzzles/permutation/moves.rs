//! The moves, their inverses, and which of them are worth playing after which.
//!
//! Order the sequences of moves by length, and then as in a dictionary. The first of a state's
//! optimal solutions holds no two moves in a row that do the same as some earlier sequence, or
//! putting that in their place would give an earlier solution. So every such pair can be skipped,
//! whatever the moves are: those that undo, merge, commute, repeat another or do nothing.

use std::collections::HashSet;

use super::mapping::{Mapping, compose, identity, inverse};
use crate::Shuffles;

/// The bytes that may be composed in search of pairs to skip, which keeps loading quick.
const MOST_WORK: usize = 1 << 25;

#[derive(Debug)]
pub(super) struct Moves<const N: usize> {
    pub positions: usize,
    pub forward: Shuffles<N>,
    pub backward: Shuffles<N>,
    pub all: Vec<u16>,
    pub is_reversible: bool,
    /// For each move, those worth playing next. Empty if the pairs are too many to look at.
    followers: Vec<Vec<u16>>,
}

impl<const N: usize> Moves<N> {
    pub fn new(sources: &[Mapping<N>], positions: usize) -> Self {
        let inverses = sources.iter().map(|mapping| inverse(mapping, positions));
        let backward = shuffles(inverses);
        let listed: HashSet<_> = sources.iter().collect();
        let is_affordable = sources.len().pow(2) <= MOST_WORK / N.max(64);
        Self {
            positions,
            forward: shuffles(sources.iter().copied()),
            all: (0..sources.len() as u16).collect(),
            is_reversible: backward.sources().iter().all(|undo| listed.contains(undo)),
            backward,
            followers: match is_affordable {
                true => followers(sources, positions),
                false => Vec::new(),
            },
        }
    }

    #[inline(always)]
    pub fn after(&self, last: u16) -> &[u16] {
        self.followers.get(usize::from(last)).unwrap_or(&self.all)
    }
}

pub(super) fn shuffles<const N: usize>(all: impl IntoIterator<Item = Mapping<N>>) -> Shuffles<N> {
    Shuffles::new(all).expect("a permutation of `N` points has no image past them")
}

fn followers<const N: usize>(sources: &[Mapping<N>], positions: usize) -> Vec<Vec<u16>> {
    let mut effects: HashSet<_> = sources.iter().copied().chain([identity()]).collect();
    let followers_of = |first| {
        let seconds = (0..).zip(sources);
        let fresh = seconds.filter(|(_, second)| effects.insert(compose(first, second, positions)));
        fresh.map(|(index, _)| index).collect()
    };
    sources.iter().map(followers_of).collect()
}
