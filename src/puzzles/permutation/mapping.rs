//! Permutations as arrays that give the image of each point.

use crate::Shuffles;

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
    let (mut mapping, shared) = (identity(), bytes.len().min(N));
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
pub(super) fn compose<const N: usize>(
    outer: &Mapping<N>,
    inner: &Mapping<N>,
    points: usize,
) -> Mapping<N> {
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
pub(super) fn cycles<const N: usize>(points: &[u8], mapping: &Mapping<N>) -> Vec<Vec<u8>> {
    let mut seen = [false; N];
    let cycle_from = |&first: &u8| -> Vec<u8> {
        let round = std::iter::successors(Some(first), |&at| Some(image(mapping, at)));
        (round.take_while(|&at| !std::mem::replace(&mut seen[usize::from(at)], true))).collect()
    };
    let cycles = points.iter().map(cycle_from);
    cycles.filter(|cycle| !cycle.is_empty()).collect()
}

/// After how many turns cycles of these `lengths` are all back, or the highest number.
pub(super) fn order(lengths: impl IntoIterator<Item = usize>) -> usize {
    lengths.into_iter().fold(1, |order: usize, length| {
        let mut multiples = (1..=length).map(|times| order.saturating_mul(times));
        (multiples.find(|multiple| multiple % length == 0)).unwrap_or(usize::MAX)
    })
}

/// The lengths of the cycles, those of one point left out.
pub(super) fn cycle_lengths<const N: usize>(mapping: &Mapping<N>) -> Vec<usize> {
    let mut moving = identity::<N>().to_vec();
    moving.retain(|&point| image(mapping, point) != point);
    cycles(&moving, mapping).iter().map(Vec::len).collect()
}

/// Whether it takes an odd number of swaps.
pub(super) fn is_odd<const N: usize>(mapping: &Mapping<N>) -> bool {
    (N - cycles(&identity::<N>(), mapping).len()) % 2 == 1
}

pub(super) fn shuffles<const N: usize>(all: impl IntoIterator<Item = Mapping<N>>) -> Shuffles<N> {
    Shuffles::new(all).expect("a permutation of `N` points has no image past them")
}
