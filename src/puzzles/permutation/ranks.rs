//! Numbering the states: by the group where all pieces differ, and otherwise by the orbits.

use super::chain::{Chain, Level};
use super::definition::Definition;
use super::mapping::{Mapping, Wide, compose, identity, image, resized, shuffles};
use crate::Ranking;
use crate::plugin::Shuffles;
use crate::ranking::Combinations;

#[derive(Debug)]
pub(super) enum Ranks<const N: usize> {
    Cosets(Cosets<N>),
    Multinomial(Multinomial<N>),
}

impl<const N: usize> Ranks<N> {
    /// The best numbering that the puzzle allows, if it fits a `u64`.
    pub fn of(puzzle: &Definition) -> Option<Self> {
        let orbits = &puzzle.pieces.orbits;
        match &puzzle.chain {
            Some(chain) => Cosets::new(chain, chain.levels.len()).map(Self::Cosets),
            None => Multinomial::new(orbits, &puzzle.start, |_| true).map(Self::Multinomial),
        }
    }
}

impl<const N: usize> Ranking<Mapping<N>> for Ranks<N> {
    fn size(&self) -> u64 {
        match self {
            Self::Cosets(ranks) => ranks.size,
            Self::Multinomial(ranks) => ranks.size,
        }
    }

    #[inline(always)]
    fn rank(&self, state: &Mapping<N>) -> u64 {
        match self {
            Self::Cosets(ranks) => ranks.rank(state),
            Self::Multinomial(ranks) => ranks.rank(state),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Mapping<N> {
        match self {
            Self::Cosets(ranks) => ranks.unrank(rank),
            Self::Multinomial(ranks) => ranks.unrank(rank),
        }
    }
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
#[derive(Debug)]
pub(super) struct Cosets<const N: usize> {
    digits: Vec<Digit<N>>,
    /// The products of some levels' members, and what a step from one to the next adds to a rank.
    stages: Vec<(Shuffles<N>, u64)>,
    size: u64,
}

/// One level, indexed by the image of its base point.
#[derive(Debug)]
struct Digit<const N: usize> {
    undo: [Mapping<N>; N],
    worth: [u64; N],
    point: u8,
}

impl<const N: usize> Cosets<N> {
    /// Numbers by the first `depth` levels, or returns `None` if that does not fit a `u64`.
    pub fn new(chain: &Chain, depth: usize) -> Option<Self> {
        let levels = &chain.levels[..depth];
        let mut sizes = levels.iter().map(|level| level.members.len() as u64);
        let size = sizes.try_fold(1, u64::checked_mul)?;
        let (mut digits, mut stages) = (Vec::new(), Vec::new());
        let (mut weight, mut products) = (size, vec![identity()]);
        for level in levels {
            if products.len() * level.members.len() > LARGEST_STAGE {
                stages.push((shuffles(&products), weight));
                products = vec![identity()];
            }
            let times_each = |outer| {
                let members = level.members.iter();
                members.map(move |inner| compose(outer, inner, chain.points))
            };
            products = products.iter().flat_map(times_each).collect();
            weight /= level.members.len() as u64;
            digits.push(Digit::new(level, weight));
        }
        stages.push((shuffles(&products), weight));
        Some(Self {
            digits,
            stages,
            size,
        })
    }

    #[inline(never)]
    fn rank(&self, mapping: &Mapping<N>) -> u64 {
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

    #[inline]
    fn unrank(&self, mut rank: u64) -> Mapping<N> {
        let mut product = identity();
        for (products, weight) in &self.stages {
            product = products.apply((rank / weight) as u16, &product);
            rank %= weight;
        }
        product
    }
}

impl<const N: usize> Digit<N> {
    fn new(level: &Level, weight: u64) -> Self {
        let mut digit = Self {
            undo: [identity(); N],
            worth: [0; N],
            point: level.point,
        };
        for (number, (member, inverse)) in (0..).zip(level.members.iter().zip(&level.inverses)) {
            let place = usize::from(image(member, level.point));
            digit.undo[place] = resized(inverse);
            digit.worth[place] = number * weight;
        }
        digit
    }
}

/// `DEPTH` is at least the number of digits. Where it is equal, the loops unroll.
#[inline(always)]
fn sift<const N: usize, const DEPTH: usize>(digits: &[Digit<N>], mapping: &Mapping<N>) -> u64 {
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
#[derive(Debug)]
pub(super) struct Multinomial<const N: usize> {
    orbits: Vec<Orbit>,
    /// For each label, its turn to choose within its orbit.
    turn_of: [u8; N],
    /// Has, all over each orbit, the label that stands for those that do not choose.
    background: [u8; N],
    size: u64,
}

#[derive(Debug)]
struct Orbit {
    positions: Vec<u8>,
    choosers: Vec<Chooser>,
}

#[derive(Debug)]
struct Chooser {
    label: u8,
    choices: Combinations,
    weight: u64,
}

impl<const N: usize> Multinomial<N> {
    /// Numbers the arrangements of the labels of `sample`, telling apart only those that `matter`.
    /// No label may be in two orbits. Returns `None` if they do not fit a `u64`.
    pub fn new(orbits: &[Vec<u8>], sample: &Wide, matter: impl Fn(u8) -> bool) -> Option<Self> {
        let mut all = Self {
            orbits: Vec::new(),
            turn_of: [IGNORED; N],
            background: resized(sample),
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
                choosers.push(Chooser {
                    label,
                    choices,
                    weight,
                });
            }
            for &position in positions {
                all.background[usize::from(position)] = filler;
            }
            if !choosers.is_empty() {
                let positions = positions.clone();
                all.orbits.push(Orbit {
                    positions,
                    choosers,
                });
            }
        }
        Some(all)
    }

    fn rank(&self, labels: &[u8; N]) -> u64 {
        let mut rank = 0;
        // The labels still to choose, each with its turn and its index among the free positions.
        let mut waiting = [(0, 0); N];
        for orbit in &self.orbits {
            let mut count = 0;
            for (index, &position) in orbit.positions.iter().enumerate() {
                let turn = image(&self.turn_of, image(labels, position));
                waiting[count % N] = (turn, index as u8);
                count += usize::from(turn != IGNORED);
            }
            for (turn, chooser) in (0..).zip(&orbit.choosers) {
                let (mut chosen, mut taken) = ([0; N], 0);
                for next in 0..count {
                    let (its_turn, index) = waiting[next % N];
                    chosen[taken % N] = index;
                    waiting[(next - taken) % N] = (its_turn, index - taken as u8);
                    taken += usize::from(its_turn == turn);
                }
                count -= taken;
                let chosen = chosen[..taken].iter().map(|&index| usize::from(index));
                rank += chooser.weight * chooser.choices.rank_of(chosen);
            }
        }
        rank
    }

    fn unrank(&self, mut rank: u64) -> [u8; N] {
        let mut labels = self.background;
        for orbit in &self.orbits {
            let mut free = [0; N];
            free[..orbit.positions.len()].copy_from_slice(&orbit.positions);
            for Chooser { label, choices, .. } in &orbit.choosers {
                for index in choices.items(rank % choices.count()) {
                    labels[usize::from(free[index])] = *label;
                    free.copy_within(index + 1..orbit.positions.len(), index);
                }
                rank /= choices.count();
            }
        }
        labels
    }
}
