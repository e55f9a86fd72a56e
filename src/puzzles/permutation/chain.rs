//! The group that the moves generate, as a stabiliser chain (Schreier and Sims, in Knuth's form).
//!
//! Each level has a base point, and one member for each place that the point can go to while the
//! earlier base points stay still. Every member of the group is a product of one from each level,
//! in exactly one way, which both decides membership and numbers the members.

use super::mapping::{Mapping, compose, identity, image, inverse, shuffles};
use crate::{Ranking, Shuffles};

/// The bytes that may be composed for one chain: some tens of milliseconds' worth.
const MOST_WORK: usize = 1 << 26;

/// The members that one chain may hold, which keeps it to a few megabytes.
const MOST_MEMBERS: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Chain<const N: usize> {
    /// Once built, only those whose point can move.
    pub levels: Vec<Level<N>>,
    pub points: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Level<const N: usize> {
    pub point: u8,
    /// Each takes the point somewhere else. The first is the identity.
    pub members: Vec<Mapping<N>>,
    pub inverses: Vec<Mapping<N>>,
    /// For each place, which member takes the point there.
    member_to: [Option<u8>; N],
    generators: Vec<Mapping<N>>,
}

impl<const N: usize> Level<N> {
    fn new(point: u8) -> Self {
        let mut member_to = [None; N];
        member_to[usize::from(point)] = Some(0);
        Self {
            point,
            members: vec![identity()],
            inverses: vec![identity()],
            member_to,
            generators: Vec::new(),
        }
    }

    /// Which member takes the point where `mapping` does.
    fn member_like(&self, mapping: &Mapping<N>) -> Option<usize> {
        self.member_to[usize::from(image(mapping, self.point))].map(usize::from)
    }
}

impl<const N: usize> Chain<N> {
    /// The chain whose base points come in the order of `base`, which lists every point that
    /// moves, or `None` if it takes too long. Another chain of the group, `known`, makes it quick.
    pub fn new(
        moves: &[Mapping<N>],
        points: usize,
        base: &[u8],
        known: Option<&Self>,
    ) -> Option<Self> {
        let levels = base.iter().map(|&point| Level::new(point)).collect();
        let mut builder = Builder {
            chain: Self { levels, points },
            products: Vec::new(),
            work: 0,
            members: 0,
            missing: known.map_or(f64::INFINITY, Self::log_order),
        };
        for &generator in moves {
            builder.add_generator(0, generator);
            builder.close()?;
        }
        let mut chain = builder.chain;
        chain.levels.retain(|level| level.members.len() > 1);
        Some(chain)
    }

    pub fn contains(&self, mapping: &Mapping<N>) -> bool {
        self.sift(0, *mapping, &mut 0)
    }

    /// Whether the images of the first `depth` base points decide the image of `point`.
    pub fn decides(&self, depth: usize, point: u8) -> bool {
        let mut rest = self.levels[depth..].iter().flat_map(|level| &level.members);
        rest.all(|member| image(member, point) == point)
    }

    /// Whether `mapping` is a product of members of the levels from `depth` on.
    fn sift(&self, depth: usize, mut mapping: Mapping<N>, work: &mut usize) -> bool {
        for level in &self.levels[depth..] {
            match level.member_like(&mapping) {
                None => return false,
                Some(0) => *work += 1,
                Some(member) => {
                    mapping = compose(&level.inverses[member], &mapping, self.points);
                    *work += self.points;
                }
            }
        }
        mapping == identity()
    }

    fn log_order(&self) -> f64 {
        let sizes = self.levels.iter().map(|level| level.members.len() as f64);
        sizes.map(f64::ln).sum()
    }
}

struct Builder<const N: usize> {
    chain: Chain<N>,
    /// The products still to be looked at, as a level with a generator and a member of it.
    products: Vec<(usize, usize, usize)>,
    work: usize,
    members: usize,
    /// The logarithm of the factor by which the chain falls short of the group, if that is known.
    missing: f64,
}

/// Below the logarithm of 256/255, which is the least that one missing member can make.
const NOTHING_MISSING: f64 = 1e-3;

impl<const N: usize> Builder<N> {
    fn add_generator(&mut self, depth: usize, generator: Mapping<N>) {
        if !self.chain.sift(depth, generator, &mut self.work) {
            let level = &mut self.chain.levels[depth];
            let newest = level.generators.len();
            level.generators.push(generator);
            (self.products).extend((0..level.members.len()).map(|member| (depth, newest, member)));
        }
    }

    /// Each product either takes the point somewhere new or, once that step is undone, belongs to
    /// the next level.
    fn close(&mut self) -> Option<()> {
        let points = self.chain.points;
        while self.missing > NOTHING_MISSING
            && self.work <= MOST_WORK
            && let Some((depth, generator, member)) = self.products.pop()
        {
            self.work += 2 * points;
            let level = &mut self.chain.levels[depth];
            let product = compose(&level.generators[generator], &level.members[member], points);
            if let Some(known) = level.member_like(&product) {
                let rest = compose(&level.inverses[known], &product, points);
                self.add_generator(depth + 1, rest);
                continue;
            }
            self.members += 1;
            if self.members > MOST_MEMBERS {
                return None;
            }
            let newest = level.members.len();
            level.member_to[usize::from(image(&product, level.point))] = Some(newest as u8);
            level.members.push(product);
            level.inverses.push(inverse(&product, points));
            self.missing -= (1.0 / newest as f64).ln_1p();
            let generators = 0..level.generators.len();
            (self.products).extend(generators.map(|generator| (depth, generator, newest)));
        }
        (self.missing <= NOTHING_MISSING || self.work <= MOST_WORK).then_some(())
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
