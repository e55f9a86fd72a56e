//! Numbering the members of a group by where they take the first base points of its chain.
//!
//! With every level that is a number for each member, and none goes unused. With fewer it is a
//! number for each way that a few labels can stand. Only the base points' images are sifted, so a
//! rank is a small triangle of table look-ups.

use super::chain::{Chain, Level};
use super::mapping::{Mapping, compose, identity, image};
use super::moves::shuffles;
use crate::{Ranking, Shuffles};

/// Neighbouring levels are multiplied out, so that unranking takes few steps, up to this size.
const LARGEST_STAGE: usize = 512;

/// Each level at least doubles the count, which must fit a `u64`.
const DEEPEST: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Cosets<const N: usize> {
    digits: Vec<Digit<N>>,
    /// The products of some levels' members, and what a step from one to the next adds to a rank.
    stages: Vec<(Shuffles<N>, u64)>,
    size: u64,
}

/// One level, indexed by the image of its base point.
#[derive(Clone, Debug)]
struct Digit<const N: usize> {
    undo: [Mapping<N>; N],
    worth: [u64; N],
    point: u8,
}

impl<const N: usize> Cosets<N> {
    /// Numbers by the first `depth` levels, or returns `None` if that does not fit a `u64`.
    pub fn new(chain: &Chain<N>, depth: usize) -> Option<Self> {
        let levels = &chain.levels[..depth];
        let mut sizes = levels.iter().map(|level| level.members.len() as u64);
        let size = sizes.try_fold(1, u64::checked_mul)?;
        let (mut digits, mut stages) = (Vec::new(), Vec::new());
        let (mut weight, mut products) = (size, vec![identity()]);
        for level in levels {
            if products.len() * level.members.len() > LARGEST_STAGE {
                stages.push((shuffles(products), weight));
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
        stages.push((shuffles(products), weight));
        Some(Self {
            digits,
            stages,
            size,
        })
    }

    /// The points whose images make the rank.
    pub fn points(&self) -> impl Iterator<Item = u8> {
        self.digits.iter().map(|digit| digit.point)
    }
}

impl<const N: usize> Digit<N> {
    fn new(level: &Level<N>, weight: u64) -> Self {
        let mut digit = Self {
            undo: [identity(); N],
            worth: [0; N],
            point: level.point,
        };
        for (number, (member, inverse)) in (0..).zip(level.members.iter().zip(&level.inverses)) {
            let place = usize::from(image(member, level.point));
            digit.undo[place] = *inverse;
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

impl<const N: usize> Ranking<Mapping<N>> for Cosets<N> {
    fn size(&self) -> u64 {
        self.size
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
