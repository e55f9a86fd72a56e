//! A byte for each piece instead of each position.
//!
//! One position of a piece, its slot, decides the labels on all the others, so a cube's 54 stickers
//! fit 26 bytes. Labels are numbered so that turning a piece in place adds a constant to its byte,
//! wrapping round. A move is then a shuffle and an addition.

use super::mapping::{Wide, cycles, identity, image};
use super::pieces::Pieces;

#[derive(Debug)]
pub(super) struct Encoding {
    /// Whether states are held this way. If not, a state has the label of each position.
    pub is_by_piece: bool,
    pub slots: Vec<Slot>,
    /// One for each position.
    pub readers: Vec<Reader>,
    /// The byte of each label that can stand on a slot.
    bytes: Wide,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub position: u8,
    /// How many values its byte has.
    pub values: usize,
}

/// How to tell the label on one position.
#[derive(Clone, Debug)]
pub(super) struct Reader {
    pub slot: u8,
    /// What the byte would gain if this position were the slot.
    pub twist: u8,
    /// The label for each value of the slot's byte.
    pub labels: Wide,
}

impl Encoding {
    /// The encoding of the states that moves reach from `sample`, which has a label for each
    /// position, and gives equal labels only to positions that nothing tells apart.
    pub fn new(pieces: &Pieces, sample: &Wide, is_by_piece: bool) -> Self {
        let mut orbits = Vec::from_iter(&pieces.orbits);
        orbits.sort_by_key(|orbit| std::cmp::Reverse(orbit.len()));
        let mut readers = vec![None; orbits.iter().map(|orbit| orbit.len()).sum()];
        let (mut slots, mut bytes) = (Vec::new(), identity());
        for orbit in orbits {
            if readers[usize::from(orbit[0])].is_some() {
                continue;
            }
            let (turn, turned_labels) = best_turn(pieces, orbit, sample);
            let (kinds, ways) = (turned_labels.len(), turned_labels[0].len());
            let labels: Vec<u8> = (0..kinds * ways)
                .map(|byte| turned_labels[byte % kinds][byte / kinds])
                .collect();
            for (byte, &label) in labels.iter().enumerate() {
                bytes[usize::from(label)] = byte as u8;
            }
            for piece in cycles(orbit, &turn) {
                for (turns, &position) in piece.iter().enumerate() {
                    let twist = turns % ways * kinds;
                    readers[usize::from(position)] = Some(Reader {
                        slot: slots.len() as u8,
                        twist: twist as u8,
                        labels: std::array::from_fn(|byte| labels[(byte + twist) % labels.len()]),
                    });
                }
                let (position, values) = (piece[0], labels.len());
                slots.push(Slot { position, values });
            }
            read_other_orbits_from(orbit, pieces, sample, &mut readers);
        }
        Self {
            is_by_piece,
            slots,
            readers: readers.into_iter().flatten().collect(),
            bytes,
        }
    }

    pub fn positions(&self) -> usize {
        self.readers.len()
    }

    /// The label on `position` in `state`.
    #[inline(always)]
    pub fn read(&self, state: &[u8], position: usize) -> u8 {
        if !self.is_by_piece {
            return state[position];
        }
        let reader = &self.readers[position];
        image(&reader.labels, state[usize::from(reader.slot)])
    }

    /// Makes `state` the one that has `label_at` each position.
    #[inline(always)]
    pub fn write(&self, state: &mut [u8], label_at: impl Fn(usize) -> u8) {
        if self.is_by_piece {
            for (byte, slot) in state.iter_mut().zip(&self.slots) {
                *byte = image(&self.bytes, label_at(slot.position.into()));
            }
        } else {
            for (position, byte) in state[..self.positions()].iter_mut().enumerate() {
                *byte = label_at(position);
            }
        }
    }

    /// The label on every position.
    pub fn expand(&self, state: &[u8]) -> Wide {
        let mut labels = identity();
        for (position, label) in labels[..self.positions()].iter_mut().enumerate() {
            *label = self.read(state, position);
        }
        labels
    }

    /// The state with these labels.
    pub fn compress<const N: usize>(&self, labels: &[u8]) -> [u8; N] {
        let mut state = identity();
        self.write(&mut state, |position| labels[position]);
        state
    }
}

/// Where each position of `orbit` has its companion number `which`, and what label is there.
fn companion_maps(pieces: &Pieces, orbit: &[u8], which: usize, sample: &Wide) -> (Wide, Wide) {
    let (mut positions, mut labels) = (identity(), identity());
    for &position in orbit {
        let companion = pieces.companions(position)[which];
        positions[usize::from(position)] = companion;
        labels[usize::from(image(sample, position))] = image(sample, companion);
    }
    (positions, labels)
}

/// The way of turning every piece in place that goes round the most positions, with the cycles
/// that it makes of the labels. They must be equally long for one addition to serve them all.
fn best_turn(pieces: &Pieces, orbit: &[u8], sample: &Wide) -> (Wide, Vec<Vec<u8>>) {
    let labels = Vec::from_iter(orbit.iter().map(|&position| image(sample, position)));
    let companions = pieces.companions(orbit[0]).iter().enumerate();
    let turns = companions.filter(|(_, companion)| orbit.contains(companion));
    let turns = turns.map(|(which, _)| {
        let (turn, relabel) = companion_maps(pieces, orbit, which, sample);
        (turn, cycles(&labels, &relabel))
    });
    turns
        .filter(|(_, cycles)| cycles.iter().all(|cycle| cycle.len() == cycles[0].len()))
        .min_by_key(|(turn, _)| cycles(orbit, turn).len())
        .expect("a position is its own first companion")
}

/// Gives readers to the moving positions that go with `orbit` but can never take its places, like
/// the second sticker of a piece that cannot be flipped.
fn read_other_orbits_from(
    orbit: &[u8],
    pieces: &Pieces,
    sample: &Wide,
    readers: &mut [Option<Reader>],
) {
    for (which, &first) in pieces.companions(orbit[0]).iter().enumerate() {
        if readers[usize::from(first)].is_some() || pieces.orbit_of(first).len() == 1 {
            continue;
        }
        let (companions, relabel) = companion_maps(pieces, orbit, which, sample);
        for &position in orbit {
            let reader = readers[usize::from(position)].clone().map(|reader| Reader {
                labels: reader.labels.map(|label| image(&relabel, label)),
                ..reader
            });
            readers[usize::from(image(&companions, position))] = reader;
        }
    }
}
