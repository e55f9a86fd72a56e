//! Permutations as arrays that give the image of each point.

pub(super) type Mapping<const N: usize> = [u8; N];

pub(super) fn identity<const N: usize>() -> Mapping<N> {
    std::array::from_fn(|point| point as u8)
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

/// Whether it takes an odd number of swaps.
pub(super) fn is_odd<const N: usize>(mapping: &Mapping<N>) -> bool {
    let (mut rest, mut odd) = (*mapping, false);
    for point in 0..N {
        while let home = usize::from(rest[point])
            && home != point
        {
            rest.swap(point, home);
            odd = !odd;
        }
    }
    odd
}
