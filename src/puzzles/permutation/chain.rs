//! The group that the moves generate, as a stabiliser chain (Schreier and Sims, in Knuth's form).
//!
//! Each level has a base point, and one member for each place that the point can go to while the
//! earlier base points stay still. Every member of the group is a product of one from each level,
//! in exactly one way, which both decides membership and numbers the members.

use super::mapping::{Alphabet, MOST_POSITIONS, Wide, compose, identity, image, inverse};

/// The bytes that may be composed for one chain: some tens of milliseconds' worth.
const MOST_WORK: usize = 1 << 26;

/// The members that one chain may hold, which keeps it to a few megabytes.
const MOST_MEMBERS: usize = 4096;

/// Below the logarithm of 256/255, which is the least that one missing member can make.
const NOTHING_MISSING: f64 = 1e-3;

pub(super) struct Chain {
    /// Once built, only those whose point can move.
    pub levels: Vec<Level>,
    pub points: usize,
}

pub(super) struct Level {
    pub point: u8,
    /// Each takes the point somewhere else. The first is the identity.
    pub members: Vec<Wide>,
    pub inverses: Vec<Wide>,
    /// For each place, which member takes the point there.
    pub member_to: [Option<u8>; MOST_POSITIONS],
    generators: Vec<Wide>,
}

impl Level {
    /// Which member takes the point where `mapping` does.
    fn member_like(&self, mapping: &Wide) -> Option<usize> {
        self.member_to[usize::from(image(mapping, self.point))].map(usize::from)
    }
}

impl Chain {
    /// The chain whose base points come in the order of `base`, which lists every point that
    /// moves, or `None` if it takes too long. Another chain of the group, `known`, makes it quick.
    pub fn new(moves: &Alphabet, base: &[u8], known: Option<&Self>) -> Option<Self> {
        let points = moves.positions;
        let level = |&point: &u8| Level {
            point,
            members: vec![identity()],
            inverses: vec![identity()],
            member_to: std::array::from_fn(|place| (place as u8 == point).then_some(0)),
            generators: Vec::new(),
        };
        let levels = base.iter().map(level).collect();
        let mut chain = Self { levels, points };
        // The logarithm of the factor by which the chain falls short of the group, if that is known.
        let mut missing = known.map_or(f64::INFINITY, Self::log_order);
        let mut moves = moves.sources.iter();
        // The products still to be looked at, as a level with a generator and a member of it.
        let mut products: Vec<(usize, usize, usize)> = Vec::new();
        let mut work = 0;
        let mut room = MOST_MEMBERS;
        while missing > NOTHING_MISSING {
            if work > MOST_WORK {
                return None;
            }
            // Each product either takes the point somewhere new or, once that step is undone, is
            // offered to the next level. When none is left, a move is offered to the first.
            let (depth, offered) = if let Some((depth, generator, member)) = products.pop() {
                work += 2 * points;
                let level = &mut chain.levels[depth];
                let product = compose(&level.generators[generator], &level.members[member], points);
                let Some(known) = level.member_like(&product) else {
                    room = room.checked_sub(1)?;
                    let newest = level.members.len();
                    level.member_to[usize::from(image(&product, level.point))] = Some(newest as u8);
                    level.members.push(product);
                    level.inverses.push(inverse(&product, points));
                    missing -= (1.0 / newest as f64).ln_1p();
                    products.extend((0..level.generators.len()).map(|it| (depth, it, newest)));
                    continue;
                };
                (depth + 1, compose(&level.inverses[known], &product, points))
            } else if let Some(&next) = moves.next() {
                (0, next)
            } else {
                break;
            };
            if !chain.sift(depth, offered, &mut work) {
                let level = &mut chain.levels[depth];
                let newest = level.generators.len();
                level.generators.push(offered);
                products.extend((0..level.members.len()).map(|it| (depth, newest, it)));
            }
        }
        chain.levels.retain(|level| level.members.len() > 1);
        Some(chain)
    }

    /// The chain with its base points in order, or `None` if it takes too long.
    pub fn of(moves: &Alphabet) -> Option<Self> {
        let base: Wide = identity();
        Self::new(moves, &base[..moves.positions], None)
    }

    /// How many ways the first `depth` base points can stand, if that fits a `u64`.
    pub fn size(&self, depth: usize) -> Option<u64> {
        let multiply = |size: u64, level: &Level| size.checked_mul(level.members.len() as u64);
        self.levels[..depth].iter().try_fold(1, multiply)
    }

    pub fn contains(&self, mapping: &Wide) -> bool {
        self.sift(0, *mapping, &mut 0)
    }

    /// Whether the images of the first `depth` base points decide the image of `point`.
    pub fn decides(&self, depth: usize, point: u8) -> bool {
        let mut rest = self.levels[depth..].iter().flat_map(|level| &level.members);
        rest.all(|member| image(member, point) == point)
    }

    /// Whether `mapping` is a product of members of the levels from `depth` on.
    fn sift(&self, depth: usize, mut mapping: Wide, work: &mut usize) -> bool {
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
