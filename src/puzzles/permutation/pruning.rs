//! Learning which moves are worth playing after which.
//!
//! Order the sequences of moves by length, and then as in a dictionary. The first of a state's
//! optimal solutions holds no run of moves that does the same as some earlier sequence, or putting
//! that in its place would give an earlier solution. So every such run can be skipped, whatever the
//! moves are: those that undo, merge, commute, repeat another or do nothing.

use std::ops::Range;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::mapping::Wide;

/// The pairs that may be tried, and the bytes of longer sequences. Both keep learning quick.
const MOST_PAIRS: usize = 1 << 19;
const MOST_BYTES: usize = 1 << 19;
const MOST_SEQUENCES: usize = 1 << 14;

/// A length is worth remembering if it skips one sequence in this many that shorter ones allow.
const SEQUENCES_A_SKIP: usize = 200;

/// An automaton whose states, the histories, are the last few moves of a path.
pub(super) struct Pruning {
    /// The history of each move when it is played alone.
    alone: Vec<u16>,
    /// For each history, its part of the next two lists.
    followers: Vec<Range<u32>>,
    moves: Vec<u16>,
    histories: Vec<u16>,
}

impl Pruning {
    /// Learns from `moves`, each the position that each of `positions` takes its label from.
    pub fn learn(moves: &[Wide], positions: usize) -> Self {
        // The sequences that no earlier one can replace are numbered in order, from the empty one.
        // Each has a last move, a tail that lacks its first move, and followers one move longer.
        let (mut lasts, mut tails) = (vec![0], vec![0]);
        let mut followers: Vec<Range<u32>> = Vec::new();
        let mut effects = Vec::from_iter((0..positions).map(|position| position as u8));
        let mut seen = HashSet::from_iter([xxh3_128(&effects)]);
        // Those that are shorter than the last length that skipped many are worth remembering.
        let mut remembered = 1;
        let most = MOST_SEQUENCES.min(MOST_BYTES / positions);
        for length in 1.. {
            // Whatever may follow a sequence may follow its tail.
            let candidates = |&tail: &usize| followers.get(tail).map_or(0..moves.len(), widen);
            let layer = Vec::from_iter(tails[followers.len()..].iter().map(candidates));
            let tried: usize = layer.iter().map(Range::len).sum();
            let is_affordable = match length {
                1 => true,
                2 => tried <= MOST_PAIRS,
                _ => lasts.len() + tried <= most,
            };
            if !is_affordable || (tried == 0 && length > 1) {
                break;
            }
            let mut next_effects = Vec::new();
            let mut product = vec![0; positions];
            for (candidates, effect) in layer.into_iter().zip(effects.chunks(positions)) {
                let first = lasts.len() as u32;
                for candidate in candidates {
                    let (last, tail) = match length {
                        1 => (candidate as u16, 0),
                        _ => (lasts[candidate], candidate),
                    };
                    for (byte, &source) in product.iter_mut().zip(&moves[usize::from(last)]) {
                        *byte = effect[usize::from(source)];
                    }
                    if seen.insert(xxh3_128(&product)) {
                        lasts.push(last);
                        tails.push(tail);
                        // Past this, the sequences will not be extended.
                        if lasts.len() <= most.max(MOST_PAIRS.isqrt() + 1) {
                            next_effects.extend_from_slice(&product);
                        }
                    }
                }
                followers.push(first..lasts.len() as u32);
            }
            let skipped = tried - (lasts.len() - followers.len());
            if length <= 2 || skipped * SEQUENCES_A_SKIP >= tried {
                remembered = followers.len();
            }
            effects = next_effects;
        }
        followers.truncate(remembered);
        lasts.truncate(followers[remembered - 1].end as usize);
        let history = |id: usize| (if id < remembered { id } else { tails[id] }) as u16;
        let mut alone = vec![0; moves.len()];
        for id in widen(&followers[0]) {
            alone[usize::from(lasts[id])] = history(id);
        }
        Self {
            histories: (0..lasts.len()).map(history).collect(),
            moves: lasts,
            alone,
            followers,
        }
    }

    /// The moves worth playing after `last`, and the history that each makes. A `history` of 0
    /// stands for `last` alone.
    #[inline(always)]
    pub fn after(&self, last: u16, history: u16) -> (&[u16], &[u16]) {
        let history = match history {
            0 => self.alone.get(usize::from(last)).copied().unwrap_or(0),
            known => known,
        };
        let known = self.followers.get(usize::from(history));
        let range = known.unwrap_or(&self.followers[0]);
        (&self.moves[widen(range)], &self.histories[widen(range)])
    }
}

#[inline(always)]
fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
