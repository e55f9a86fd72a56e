//! Learning which moves are worth playing after which.
//!
//! Order the sequences of moves by length, and then as in a dictionary. The first of a state's
//! optimal solutions holds no run of moves that does the same as some earlier sequence, or putting
//! that in its place would give an earlier solution. So every such run can be skipped, whatever the
//! moves are: those that undo, merge, commute, repeat another or do nothing.

use std::collections::HashSet;
use std::ops::Range;

use foldhash::fast::RandomState;
use xxhash_rust::xxh3::xxh3_128;

use super::mapping::Wide;

/// The pairs that may be tried, and the bytes of longer sequences. Both keep learning quick.
const MOST_PAIRS: usize = 1 << 19;
const MOST_BYTES: usize = 1 << 19;
const MOST_SEQUENCES: usize = 1 << 14;

/// A length is worth remembering if it skips one sequence in this many that shorter ones allow.
const SEQUENCES_A_SKIP: usize = 200;

/// An automaton whose states, the histories, are the last few moves of a path.
#[derive(Debug)]
pub(super) struct Pruning {
    /// The history of each move when it is played alone.
    alone: Vec<u16>,
    /// For each history, its part of the next two lists.
    followers: Vec<Range<u32>>,
    moves: Vec<u16>,
    histories: Vec<u16>,
}

/// A sequence that no earlier one can replace.
struct Sequence {
    last: u16,
    /// The sequence without its first move.
    tail: u32,
    /// The sequences that are one move longer.
    longer: Range<u32>,
}

impl Pruning {
    /// Learns from `moves`, each the position that each of `positions` takes its label from.
    pub fn learn(moves: &[Wide], positions: usize) -> Self {
        let (sequences, histories) = list_sequences(moves, positions);
        let history = |id: usize| match id < histories {
            true => id as u16,
            false => sequences[id].tail as u16,
        };
        let mut alone = vec![0; moves.len()];
        for id in widen(&sequences[0].longer) {
            alone[usize::from(sequences[id].last)] = history(id);
        }
        let known = 0..sequences[histories - 1].longer.end as usize;
        Self {
            alone,
            followers: Vec::from_iter(sequences[..histories].iter().map(|it| it.longer.clone())),
            moves: known.clone().map(|id| sequences[id].last).collect(),
            histories: known.map(history).collect(),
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

/// Lists the sequences in order, from the empty one. Also returns how many are worth remembering:
/// all that are shorter than the last length that skipped many.
fn list_sequences(moves: &[Wide], positions: usize) -> (Vec<Sequence>, usize) {
    let mut effects = Vec::from_iter((0..positions).map(|position| position as u8));
    let mut seen = HashSet::<_, RandomState>::from_iter([xxh3_128(&effects)]);
    let (last, tail, longer) = (0, 0, 0..0);
    let mut sequences = vec![Sequence { last, tail, longer }];
    let (mut layer, mut histories) = (0..1, 1);
    for length in 1.. {
        // Whatever may follow a sequence may follow its tail.
        let candidates = |sequences: &[Sequence], id: usize| match id {
            0 => 0..moves.len(),
            _ => widen(&sequences[sequences[id].tail as usize].longer),
        };
        let counts = layer.clone().map(|id| candidates(&sequences, id).len());
        let tried: usize = counts.sum();
        let most = MOST_SEQUENCES.min(MOST_BYTES / positions);
        let is_affordable = match length {
            1 => true,
            2 => tried <= MOST_PAIRS,
            _ => sequences.len() + tried <= most,
        };
        if !is_affordable || (tried == 0 && length > 1) {
            break;
        }
        let (mut next_effects, mut product) = (Vec::new(), vec![0; positions]);
        for (id, effect) in layer.clone().zip(effects.chunks(positions)) {
            let first = sequences.len();
            for candidate in candidates(&sequences, id) {
                let (last, tail) = match id {
                    0 => (candidate as u16, 0),
                    _ => (sequences[candidate].last, candidate as u32),
                };
                for (byte, &source) in product.iter_mut().zip(&moves[usize::from(last)]) {
                    *byte = effect[usize::from(source)];
                }
                if seen.insert(xxh3_128(&product)) {
                    sequences.push(Sequence {
                        last,
                        tail,
                        longer: 0..0,
                    });
                    // Past this, the sequences will not be extended.
                    if sequences.len() <= most.max(MOST_PAIRS.isqrt() + 1) {
                        next_effects.extend_from_slice(&product);
                    }
                }
            }
            sequences[id].longer = first as u32..sequences.len() as u32;
        }
        let skipped = tried - (sequences.len() - layer.end);
        if length <= 2 || skipped * SEQUENCES_A_SKIP >= tried {
            histories = layer.end;
        }
        (layer, effects) = (layer.end..sequences.len(), next_effects);
    }
    (sequences, histories)
}
