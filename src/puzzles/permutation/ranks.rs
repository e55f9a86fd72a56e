//! Numbering the states: by the group where all pieces differ, and otherwise by the orbits.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::chain::Chain;
use super::definition::Definition;
use super::mapping::{MOST_POSITIONS, Wide, compose, identity, image, resized, shuffles};
use super::state::{Arrangement, Encoding};
use crate::Ranking;
use crate::plugin::Shuffles;
use crate::ranking::{Combinations, Mapped};

/// A rank is too much code to inline, so the virtual call costs nothing more.
pub(super) type Ranks<const N: usize> = Arc<dyn Ranking<Arrangement<N>> + Send + RefUnwindSafe>;

/// The best numbering that the puzzle allows, if it fits a `u64`.
pub(super) fn best<const N: usize>(
    puzzle: &Definition,
    encoding: &Arc<Encoding>,
) -> Option<Ranks<N>> {
    let Definition { pieces, start, .. } = puzzle;
    // A state that has a byte for each piece is numbered by the label on each position.
    let [reader, writer] = [encoding; 2].map(Arc::clone);
    let expand = move |state: &Arrangement<N>| Arrangement(reader.expand(&state.0));
    let compress = move |labels: Arrangement<MOST_POSITIONS>| writer.compress(&labels.0);
    let depth = puzzle.chain.as_ref().map_or(0, |it| it.levels.len());
    let by_orbits = || Multinomial::new(&pieces.orbits, start, &|_| true);
    Some(match (&puzzle.chain, encoding.is_by_piece) {
        (Some(chain), false) => Arc::new(Cosets::new(chain, depth)?),
        (Some(chain), true) => Arc::new(Mapped::new(Cosets::new(chain, depth)?, expand, compress)),
        (None, false) => Arc::new(by_orbits()?),
        (None, true) => Arc::new(Mapped::new(by_orbits()?, expand, compress)),
    })
}

/// Neighbouring levels are multiplied out, so that unranking takes few steps, up to this size.
const LARGEST_STAGE: usize = 512;

/// Each level at least doubles the count, which must fit a `u64`.
const DEEPEST: usize = 64;

/// Numbering the members of a group by where they take the first base points of its chain.
///
/// With every level that is a number for each member, and none goes unused. With fewer it is a
/// number for each way that a few labels can stand. Only the base points' images are sifted, so a
/// rank is a small triangle of table look-ups.
pub(super) struct Cosets<const N: usize> {
    digits: Vec<Digit<N>>,
    /// The products of some levels' members, and what a step from one to the next adds to a rank.
    stages: Vec<(Shuffles<N>, u64)>,
}

/// One level, indexed by the image of its base point.
struct Digit<const N: usize> {
    undo: [[u8; N]; N],
    worth: [u64; N],
    point: u8,
}

impl<const N: usize> Cosets<N> {
    /// Numbers by the first `depth` levels, or returns `None` if that does not fit a `u64`.
    pub fn new(chain: &Chain, depth: usize) -> Option<Self> {
        let (mut digits, mut stages) = (Vec::new(), Vec::new());
        let (mut weight, mut products) = (chain.size(depth)?, vec![identity()]);
        for level in &chain.levels[..depth] {
            if products.len() * level.members.len() > LARGEST_STAGE {
                stages.push((shuffles(&products), weight));
                products = vec![identity()];
            }
            let with_each = |outer| level.members.iter().map(move |inner| (outer, inner));
            let times = |(outer, inner)| compose(outer, inner, chain.points);
            products = products.iter().flat_map(with_each).map(times).collect();
            weight /= level.members.len() as u64;
            let number = |place: usize| level.member_to[place].map_or(0, usize::from);
            digits.push(Digit {
                undo: std::array::from_fn(|place| resized(&level.inverses[number(place)])),
                worth: std::array::from_fn(|place| number(place) as u64 * weight),
                point: level.point,
            });
        }
        stages.push((shuffles(&products), weight));
        Some(Self { digits, stages })
    }
}

impl<const N: usize> Ranking<Arrangement<N>> for Cosets<N> {
    fn size(&self) -> u64 {
        let (products, weight) = &self.stages[0];
        products.sources().len() as u64 * weight
    }

    fn rank(&self, Arrangement(mapping): &Arrangement<N>) -> u64 {
        macro_rules! unrolled {
            ($($depth:literal)*) => {
                match self.digits.len() {
                    $($depth => sift::<N, $depth>(&self.digits, mapping),)*
                    _ => sift::<N, DEEPEST>(&self.digits, mapping),
                }
            };
        }
        unrolled!(3 4 5 6 7 8 9 10 11 12)
    }

    fn unrank(&self, mut rank: u64) -> Arrangement<N> {
        let mut product = identity();
        for (products, weight) in &self.stages {
            product = products.apply((rank / weight) as u16, &product);
            rank %= weight;
        }
        Arrangement(product)
    }
}

/// `DEPTH` is at least the number of digits. Where it is equal, the loops unroll.
#[inline(always)]
fn sift<const N: usize, const DEPTH: usize>(digits: &[Digit<N>], mapping: &[u8; N]) -> u64 {
    let mut places = [0; DEPTH];
    for (place, digit) in places.iter_mut().zip(digits) {
        *place = image(mapping, digit.point);
    }
    let mut rank = 0;
    for (depth, digit) in digits.iter().enumerate() {
        let place = usize::from(places[depth]) % N;
        rank += digit.worth[place];
        for later in &mut places[depth + 1..digits.len()] {
            *later = image(&digit.undo[place], *later);
        }
    }
    rank
}

const IGNORED: u8 = u8::MAX;

/// Numbering arrangements whose labels repeat, by where some of the labels stand.
///
/// Within an orbit, each label in turn chooses its positions out of those still free. That needs
/// nothing from the group but its orbits, and may leave numbers that no state has.
pub(super) struct Multinomial {
    /// The positions of each orbit where there is a choice, and the labels that choose.
    orbits: Vec<(Vec<u8>, Vec<Chooser>)>,
    /// For each label, its turn to choose within its orbit.
    turn_of: Wide,
    /// Has, all over each orbit, the label that stands for those that do not choose.
    background: Wide,
    pub size: u64,
}

/// A label, the ways in which it can choose, and what a step from one to the next adds to a rank.
type Chooser = (u8, Combinations, u64);

impl Multinomial {
    /// Numbers the arrangements of the labels of `sample`, telling apart only those that `matter`.
    /// No label may be in two orbits. Returns `None` if they do not fit a `u64`.
    pub fn new(orbits: &[Vec<u8>], sample: &Wide, matter: &dyn Fn(u8) -> bool) -> Option<Self> {
        let mut all = Self {
            orbits: Vec::new(),
            turn_of: [IGNORED; MOST_POSITIONS],
            background: *sample,
            size: 1,
        };
        for positions in orbits {
            let mut labels: Vec<u8> = positions.iter().map(|&at| image(sample, at)).collect();
            labels.sort_unstable();
            // One label takes what the others leave: one that does not matter, or the commonest.
            let kinds = || labels.chunk_by(u8::eq).map(|run| (run[0], run.len()));
            let (filler, _) = kinds().max_by_key(|&(label, copies)| (!matter(label), copies))?;
            let (mut free, mut choosers) = (positions.len(), Vec::new());
            for (label, copies) in kinds().filter(|&(label, _)| label != filler && matter(label)) {
                let (choices, weight) = (Combinations::new(free, copies)?, all.size);
                all.size = weight.checked_mul(choices.count())?;
                all.turn_of[usize::from(label)] = choosers.len() as u8;
                free -= copies;
                choosers.push((label, choices, weight));
            }
            for &position in positions {
                all.background[usize::from(position)] = filler;
            }
            if !choosers.is_empty() {
                all.orbits.push((positions.clone(), choosers));
            }
        }
        Some(all)
    }
}

impl<const N: usize> Ranking<Arrangement<N>> for Multinomial {
    fn size(&self) -> u64 {
        self.size
    }

    fn rank(&self, Arrangement(labels): &Arrangement<N>) -> u64 {
        let mut rank = 0;
        // The labels still to choose, each with its turn and its index among the free positions.
        let mut waiting = [(0, 0); N];
        for (positions, choosers) in &self.orbits {
            let mut count = 0;
            for (index, &position) in positions.iter().enumerate() {
                let turn = image(&self.turn_of, image(labels, position));
                waiting[count % N] = (turn, index as u8);
                count += usize::from(turn != IGNORED);
            }
            for (turn, (_, choices, weight)) in (0..).zip(choosers) {
                let (mut chosen, mut taken) = ([0; N], 0);
                for next in 0..count {
                    let (its_turn, index) = waiting[next % N];
                    chosen[taken % N] = index;
                    waiting[(next - taken) % N] = (its_turn, index - taken as u8);
                    taken += usize::from(its_turn == turn);
                }
                count -= taken;
                let chosen = chosen[..taken].iter().map(|&index| usize::from(index));
                rank += weight * choices.rank_of(chosen);
            }
        }
        rank
    }

    fn unrank(&self, mut rank: u64) -> Arrangement<N> {
        let mut labels = resized(&self.background);
        for (positions, choosers) in &self.orbits {
            let mut free = [0; N];
            free[..positions.len()].copy_from_slice(positions);
            for (label, choices, _) in choosers {
                for index in choices.items(rank % choices.count()) {
                    labels[usize::from(free[index])] = *label;
                    free.copy_within(index + 1..positions.len(), index);
                }
                rank /= choices.count();
            }
        }
        Arrangement(labels)
    }
}
