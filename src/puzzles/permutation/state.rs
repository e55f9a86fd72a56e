//! A state and a move, and how a state's bytes stand for its labels.
//!
//! A small puzzle has a byte for each position, and a large one a byte for each piece. One position
//! of a piece, its slot, decides the labels on all the others, so a cube's 54 stickers fit 26 bytes.
//! Labels are numbered so that turning a piece in place adds a constant to its byte, wrapping round.
//! A move is then a shuffle and an addition.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::mapping::{Wide, cycles_through, identity, image, shuffles};
use super::pieces::Pieces;
use crate::Packing;
use crate::plugin::Shuffles;

/// Up to this many positions, a byte for each is as fast as a byte for each piece.
pub(super) const FEW_POSITIONS: usize = 32;

/// Up to this many positions, a label fits half a byte.
const MOST_NIBBLES: usize = 16;

/// Which label is where. [`Permutation::labels`](super::Permutation::labels) reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrangement<const N: usize = 32>(pub(super) [u8; N]);

/// One of the config's moves. [`Permutation::move_name`](super::Permutation::move_name) names it.
#[derive(Clone, Copy, Eq)]
pub struct Move {
    pub(super) index: u16,
    /// What move pruning remembers of the path that ends in this move, or 0 for only the move.
    pub(super) history: u16,
}

impl<const N: usize> Hash for Arrangement<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Hashers take whole words faster than a slice.
        let (words, rest) = self.0.as_chunks();
        words
            .iter()
            .for_each(|&word| hasher.write_u64(u64::from_le_bytes(word)));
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

impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Hash for Move {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Move").field(&self.index).finish()
    }
}

pub(super) struct Encoding {
    /// Whether a state has a byte for each slot. If not, a state has the label of each position.
    pub is_by_piece: bool,
    pub slots: Vec<Slot>,
    /// One for each position.
    pub readers: Vec<Reader>,
    /// The byte of each label that can stand on a slot.
    bytes: Wide,
}

pub(super) struct Slot {
    pub position: u8,
    /// How many values its byte has.
    pub values: usize,
}

/// How to tell the label on one position.
#[derive(Clone)]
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
        let positions = pieces.orbits.iter().map(Vec::len).sum();
        let of_size = |size| pieces.orbits.iter().filter(move |it| it.len() == size);
        let mut readers = vec![None; positions];
        let (mut slots, mut bytes) = (Vec::new(), identity());
        for orbit in (1..=positions).rev().flat_map(of_size) {
            if readers[usize::from(orbit[0])].is_some() {
                continue;
            }
            let (turn, turned_labels) = best_turn(pieces, orbit, sample);
            let (kinds, ways) = (turned_labels.len(), turned_labels[0].len());
            let label = |byte: usize| turned_labels[byte % kinds][byte / kinds];
            let labels = Vec::from_iter((0..kinds * ways).map(label));
            for (byte, &label) in labels.iter().enumerate() {
                bytes[usize::from(label)] = byte as u8;
            }
            for piece in cycles_through(orbit, &turn) {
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
            read_companions(orbit, pieces, sample, &mut readers);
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
    pub fn compress<const N: usize>(&self, labels: &Wide) -> Arrangement<N> {
        let mut state = identity();
        self.write(&mut state, |position| labels[position]);
        Arrangement(state)
    }

    /// The moves as they shuffle the bytes, and as they then turn the pieces.
    pub fn shuffles<const N: usize>(&self, moves: &[Wide]) -> Shuffles<N> {
        if !self.is_by_piece {
            return shuffles(moves);
        }
        let split = |sources: &Wide| {
            let (mut shuffle, mut turns) = (identity(), [0; N]);
            for (index, slot) in self.slots.iter().enumerate() {
                let reader = &self.readers[usize::from(image(sources, slot.position))];
                shuffle[index] = reader.slot;
                turns[index] = reader.twist;
            }
            (shuffle, turns)
        };
        let (sources, turns): (Vec<_>, Vec<_>) = moves.iter().map(split).unzip();
        let moduli = std::array::from_fn(|at| self.slots.get(at).map_or(0, |it| it.values as u8));
        shuffles(&sources).turning(turns, moduli)
    }
}

/// Packs the label of every position, whichever way a state holds them. Work folders depend on it.
impl<const N: usize> Packing<Arrangement<N>> for Encoding {
    fn packed_len(&self) -> usize {
        match self.positions() {
            few @ ..=MOST_NIBBLES => few.div_ceil(2),
            many => many,
        }
    }

    #[inline]
    fn pack(&self, state: &Arrangement<N>, bytes: &mut [u8]) {
        let labels = match self.is_by_piece {
            true => &self.expand(&state.0)[..self.positions()],
            false => &state.0[..self.positions()],
        };
        if labels.len() > MOST_NIBBLES {
            return bytes.copy_from_slice(labels);
        }
        for (position, label) in labels.iter().enumerate() {
            bytes[position / 2] |= label << (position % 2 * 4);
        }
    }

    #[inline]
    fn unpack(&self, bytes: &[u8]) -> Arrangement<N> {
        let mut state = identity();
        match self.positions() {
            ..=MOST_NIBBLES => self.write(&mut state, |at| bytes[at / 2] >> (at % 2 * 4) & 15),
            many if !self.is_by_piece => state[..many].copy_from_slice(bytes),
            _ => self.write(&mut state, |at| bytes[at]),
        }
        Arrangement(state)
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
        (turn, cycles_through(&labels, &relabel))
    });
    let even = turns.filter(|(_, cycles)| cycles.iter().all(|it| it.len() == cycles[0].len()));
    let best = even.min_by_key(|(turn, _)| cycles_through(orbit, turn).len());
    best.expect("a position is its own first companion")
}

/// Gives readers to the moving positions that go with `orbit` but can never take its places, like
/// the second sticker of a piece that cannot be flipped.
fn read_companions(orbit: &[u8], pieces: &Pieces, sample: &Wide, readers: &mut [Option<Reader>]) {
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
