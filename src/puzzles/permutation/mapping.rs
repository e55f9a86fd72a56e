//! Permutations as arrays that give the image of each point.

use crate::plugin::Shuffles;

/// The most positions that a byte can number.
pub(super) const MOST_POSITIONS: usize = 256;

/// A byte for every position that there can be.
pub(super) type Wide = Mapping<MOST_POSITIONS>;

pub(super) type Mapping<const N: usize> = [u8; N];

pub(super) fn identity<const N: usize>() -> Mapping<N> {
    std::array::from_fn(|point| point as u8)
}

/// The first of `bytes`, and then the identity.
pub(super) fn resized<const N: usize>(bytes: &[u8]) -> Mapping<N> {
    let mut mapping = identity();
    let shared = bytes.len().min(N);
    mapping[..shared].copy_from_slice(&bytes[..shared]);
    mapping
}

/// Scatters the bits of a number. Stored tables depend on it.
pub(super) const fn scatter(number: u64) -> u64 {
    let number = number.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let number = (number ^ number >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let number = (number ^ number >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    number ^ number >> 31
}

/// `outer` applied to the result of `inner`. Both must fix every point from `points` on.
pub(super) fn compose(outer: &Wide, inner: &Wide, points: usize) -> Wide {
    let mut product = *inner;
    for point in &mut product[..points] {
        *point = image(outer, *point);
    }
    product
}

#[inline(always)]
pub(super) fn inverse<const N: usize>(mapping: &Mapping<N>, points: usize) -> Mapping<N> {
    let mut inverse = *mapping;
    for (point, &image) in mapping[..points].iter().enumerate() {
        inverse[usize::from(image) % N] = point as u8;
    }
    inverse
}

/// The remainder changes nothing, and spares the check of the index.
#[inline(always)]
pub(super) fn image<const N: usize>(mapping: &Mapping<N>, point: u8) -> u8 {
    mapping[usize::from(point) % N]
}

/// The cycles through `points`, those of one point included.
pub(super) fn cycles_through(points: &[u8], mapping: &Wide) -> Vec<Vec<u8>> {
    let mut seen = [false; MOST_POSITIONS];
    let cycle_from = |&first: &u8| -> Vec<u8> {
        let round = std::iter::successors(Some(first), |&at| Some(image(mapping, at)));
        (round.take_while(|&at| !std::mem::replace(&mut seen[usize::from(at)], true))).collect()
    };
    let cycles = points.iter().map(cycle_from);
    cycles.filter(|cycle| !cycle.is_empty()).collect()
}

/// The cycles of the points that move.
pub(super) fn cycles(mapping: &Wide) -> Vec<Vec<u8>> {
    let moving = (0..=u8::MAX).filter(|&point| image(mapping, point) != point);
    cycles_through(&Vec::from_iter(moving), mapping)
}

/// After how many turns these `cycles` are all back, or the highest number.
pub(super) fn order(cycles: &[Vec<u8>]) -> usize {
    cycles.iter().fold(1, |order: usize, cycle| {
        let mut multiples = (1..=cycle.len()).map(|times| order.saturating_mul(times));
        (multiples.find(|multiple| multiple % cycle.len() == 0)).unwrap_or(usize::MAX)
    })
}

pub(super) fn shuffles<const N: usize>(sources: &[Wide]) -> Shuffles<N> {
    Shuffles::new(sources.iter().map(|it| resized(it))).expect("no point past `N` moves")
}
