//! A state's images under the symmetries: choosing one of them, and hashing them all alike.
//!
//! Making every image would be slow. Instead each image gets a one-byte checksum, a sum over the
//! pieces, and a table has a row of those terms for each piece in each place. Adding up a state's
//! rows gives the checksums of all its images at once, in a few vector instructions. Another member
//! of the class has the same checksums in another order.

use std::cmp::Ordering;
use std::sync::Arc;

use super::automorphisms;
use super::mapping::{Alphabet, Wide, identity, image, inverse, resized, scatter, shuffles};
use super::state::{Arrangement, Encoding, FEW_POSITIONS, Reader, Slot};
use crate::Symmetry;
use crate::plugin::Shuffles;

/// The most symmetries that are used, and the most terms that are worked out for the table.
const MOST_SYMMETRIES: usize = 128;
const MOST_TERMS: usize = 1 << 22;

/// The checksums of so few symmetries fit one word, in the narrowest rows.
const FEW: usize = 8;

/// The lengths that a row can have.
const WIDTHS: [usize; 5] = [32, 64, 96, 128, 256];

pub(super) struct Symmetries {
    /// For each symmetry, where each position comes from and what each label becomes.
    relabellings: Vec<(Wide, Wide)>,
    /// Those sources again, where a state is a label for each of a few positions.
    shuffles: Option<Shuffles<FEW_POSITIONS>>,
    /// How many states share a hash, at most: the images of one, and their inverses too if those
    /// are as far from the centre.
    pub states_a_hash: usize,
    encoding: Arc<Encoding>,
    /// For each piece that moves, its byte in a state and its first row.
    pieces: Vec<(usize, usize)>,
    /// Rows of `width` terms. The first of a row are for the relabellings, in order.
    terms: Vec<u8>,
    width: usize,
    /// What each checksum adds to a hash.
    worths: [u64; 256],
}

impl Symmetries {
    /// The symmetries of `moves` that leave the state with the labels `centre` as it is.
    pub fn find(moves: &Alphabet, centre: &Wide, encoding: &Arc<Encoding>) -> Option<Self> {
        let positions = moves.positions;
        let values = |reader: &Reader| encoding.slots[usize::from(reader.slot)].values;
        let terms_each: usize = encoding.readers.iter().map(values).sum();
        let most = MOST_SYMMETRIES.min(MOST_TERMS / 2 / terms_each);
        let found = automorphisms::find(moves, centre, most).filter(|it| it.len() > 1)?;
        let relabel = |targets: &Wide| {
            let mut labels = identity();
            for (&label, &target) in centre.iter().zip(targets).take(positions) {
                labels[usize::from(label)] = image(centre, target);
            }
            labels
        };
        let sources = Vec::from_iter(found.iter().map(|it| inverse(it, positions)));
        let are_few = !encoding.is_by_piece && positions <= FEW_POSITIONS;
        let has_inverses = moves.is_reversible && *centre == identity();
        let states_a_hash = found.len() * (1 + usize::from(has_inverses));
        let mut symmetries = Self {
            shuffles: are_few.then(|| shuffles(&sources)),
            relabellings: sources.into_iter().zip(found.iter().map(relabel)).collect(),
            states_a_hash,
            encoding: Arc::clone(encoding),
            pieces: Vec::new(),
            terms: Vec::new(),
            width: WIDTHS.into_iter().find(|&it| it >= states_a_hash)?,
            worths: std::array::from_fn(|checksum| scatter(!(checksum as u64))),
        };
        for (index, slot) in encoding.slots.iter().enumerate() {
            let is_moved = |by: &Wide| image(by, slot.position) != slot.position;
            if moves.sources.iter().any(is_moved) {
                symmetries.add_rows(index, &found);
            }
        }
        Some(symmetries)
    }

    /// Adds the rows of one slot, given where each symmetry sends every position.
    fn add_rows(&mut self, index: usize, targets: &[Wide]) {
        let encoding = &self.encoding;
        let Slot { position, values } = encoding.slots[index];
        let first_row = self.terms.len() / self.width;
        // Which byte of a state tells the piece, and what it holds for each of the slot's values.
        let (at, held) = match usize::from(position) {
            _ if encoding.is_by_piece => (index, identity()),
            position => (position, encoding.readers[position].labels),
        };
        self.pieces.push((at, first_row));
        let readers = encoding.readers.iter().enumerate();
        for (position, reader) in readers.filter(|(_, it)| usize::from(it.slot) == index) {
            for (&held, &label) in held.iter().zip(&reader.labels[..values]) {
                let row = (first_row + usize::from(held)) * self.width;
                self.terms.resize(self.terms.len().max(row + self.width), 0);
                let symmetries = targets.iter().zip(&self.relabellings);
                let pairs =
                    symmetries.map(|(to, (_, labels))| [to[position], image(labels, label)]);
                let pairs = pairs.clone().chain(pairs.map(|[at, label]| [label, at]));
                // Few symmetries get several checksums each, to give a hash enough bits.
                let copies = self.terms[row..][..self.width].chunks_exact_mut(self.states_a_hash);
                for (copy, terms) in (0..).zip(copies) {
                    for (term, pair) in terms.iter_mut().zip(pairs.clone()) {
                        let seed = copy << 16 | u64::from(u16::from_le_bytes(pair));
                        *term = term.wrapping_add(scatter(seed) as u8);
                    }
                }
            }
        }
    }

    /// A hash that is the same for a state, its images and, where those count, their inverses.
    pub fn hash(&self, state: &[u8]) -> u64 {
        self.with_checksums(state, |checksums| {
            let worths = checksums.iter().map(|&it| self.worths[usize::from(it)]);
            worths.fold(0, u64::wrapping_add)
        })
    }

    #[inline(always)]
    fn with_checksums<T>(&self, state: &[u8], then: impl Fn(&[u8]) -> T) -> T {
        match self.width {
            32 => then(&self.checksums::<32>(state)),
            64 => then(&self.checksums::<64>(state)),
            96 => then(&self.checksums::<96>(state)),
            128 => then(&self.checksums::<128>(state)),
            _ => then(&self.checksums::<256>(state)),
        }
    }

    #[inline(always)]
    fn checksums<const WIDTH: usize>(&self, state: &[u8]) -> [u8; WIDTH] {
        let (rows, mut sums) = (self.terms.as_chunks::<WIDTH>().0, [0u8; WIDTH]);
        for &(at, first_row) in &self.pieces {
            let row = &rows[first_row + usize::from(state[at])];
            for (sum, &term) in sums.iter_mut().zip(row) {
                *sum = sum.wrapping_add(term);
            }
        }
        sums
    }

    /// The first in order of the images that have the least checksum, which is seldom more than
    /// one, and how many relabellings give it.
    #[inline(always)]
    fn least_image<const N: usize>(&self, state: &[u8; N]) -> ([u8; N], u64) {
        let count = self.relabellings.len();
        let [first, last] = match count {
            ..=FEW => self.least_of_few(state),
            _ => self.with_checksums(state, |checksums| least_of(checksums, count)),
        };
        match first == last {
            true => (self.image(first, state), 1),
            false => self.break_tie(state, first),
        }
    }

    /// As [`least_of`] all the checksums, by arithmetic on the bytes of one word.
    #[inline(always)]
    fn least_of_few(&self, state: &[u8]) -> [usize; 2] {
        const ONES: u64 = u64::MAX / 255;
        const LOW: u64 = 127 * ONES;
        let (rows, mut sums) = (self.terms.as_chunks::<32>().0, 0);
        for &(at, first_row) in &self.pieces {
            let row = rows[first_row + usize::from(state[at])].as_chunks().0[0];
            let row = u64::from_le_bytes(row);
            // Adding the top bits apart keeps a carry out of the next byte.
            sums = ((sums & LOW) + (row & LOW)) ^ ((sums ^ row) & !LOW);
        }
        let unused = u64::MAX.unbounded_shl(8 * self.relabellings.len() as u32);
        let checksums = (sums | unused).to_le_bytes();
        let least = checksums.into_iter().fold(u8::MAX, u8::min);
        let differences = (sums ^ (u64::from(least) * ONES)) | unused;
        let equal = !(((differences & LOW) + LOW) | differences | LOW);
        [equal.trailing_zeros(), 63 - equal.leading_zeros()].map(|bit| bit as usize / 8)
    }

    #[inline(never)]
    fn break_tie<const N: usize>(&self, state: &[u8; N], first: usize) -> ([u8; N], u64) {
        let checksums: Wide = self.with_checksums(state, resized);
        let tied =
            (first + 1..self.relabellings.len()).filter(|&it| checksums[it] == checksums[first]);
        let keep_least = |(least, count): ([u8; N], u64), other: [u8; N]| match other.cmp(&least) {
            Ordering::Less => (other, 1),
            order => (least, count + u64::from(order.is_eq())),
        };
        tied.map(|it| self.image(it, state))
            .fold((self.image(first, state), 1), keep_least)
    }

    #[inline(always)]
    fn image<const N: usize>(&self, which: usize, state: &[u8; N]) -> [u8; N] {
        let (sources, labels) = &self.relabellings[which];
        if let Some(shuffles) = self.shuffles.as_ref().filter(|_| N == FEW_POSITIONS) {
            let labels = labels.first_chunk().expect("labels are wide");
            return resized(&shuffles.apply_and_look_up(which as u16, &resized(state), labels));
        }
        let (mut moved, read) = (*state, |at: u8| self.encoding.read(state, at.into()));
        self.encoding
            .write(&mut moved, |at| image(labels, read(sources[at])));
        moved
    }
}

/// The first and the last place of the least among the first `count` checksums.
#[inline(always)]
fn least_of(checksums: &[u8], count: usize) -> [usize; 2] {
    let (mut first, mut last) = (i16::MAX, i16::MAX);
    for (place, &checksum) in (0..).zip(&checksums[..count]) {
        let rank = i16::from(checksum) << 7;
        (first, last) = (first.min(rank | place), last.min(rank | (127 - place)));
    }
    [first as usize % 128, 127 - last as usize % 128]
}

impl<const N: usize> Symmetry<Arrangement<N>> for Symmetries {
    #[inline]
    fn representative(&self, state: &Arrangement<N>) -> Arrangement<N> {
        Arrangement(self.least_image(&state.0).0)
    }

    fn class_size(&self, state: &Arrangement<N>) -> Option<u64> {
        Some(self.relabellings.len() as u64 / self.least_image(&state.0).1)
    }
}
