//! A set of squares that owns no heap, so that a state made of it is `Copy`.

/// A set of numbers below `64 * N`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bits<const N: usize>([u64; N]);

impl<const N: usize> Bits<N> {
    pub const CAPACITY: usize = 64 * N;
    pub const EMPTY: Self = Self([0; N]);

    #[inline(always)]
    pub fn contains(&self, item: usize) -> bool {
        self.0[item / 64 % N] >> (item % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, item: usize) {
        self.0[item / 64 % N] |= 1 << (item % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, item: usize) {
        self.0[item / 64 % N] &= !(1 << (item % 64));
    }

    #[inline(always)]
    pub fn union(mut self, other: &Self) -> Self {
        (0..N).for_each(|word| self.0[word] |= other.0[word]);
        self
    }

    #[inline(always)]
    pub fn difference(mut self, other: &Self) -> Self {
        (0..N).for_each(|word| self.0[word] &= !other.0[word]);
        self
    }

    #[inline(always)]
    pub fn intersects(&self, other: &Self) -> bool {
        (0..N).fold(0, |shared, word| shared | self.0[word] & other.0[word]) != 0
    }

    /// Removes the smallest item.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let item = self.iter().next()?;
        self.remove(item);
        Some(item)
    }

    /// The items, smallest first.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let (mut word, mut rest) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *self.0.get(word)?;
            }
            let item = 64 * word + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(item)
        })
    }

    /// Writes the first `8 * bytes.len()` bits.
    pub fn pack(&self, bytes: &mut [u8]) {
        for (chunk, word) in bytes.chunks_mut(8).zip(self.0) {
            chunk.copy_from_slice(&word.to_le_bytes()[..chunk.len()]);
        }
    }

    pub fn unpack(bytes: &[u8]) -> Self {
        let mut set = Self::EMPTY;
        for (chunk, word) in bytes.chunks(8).zip(&mut set.0) {
            let mut padded = [0; 8];
            padded[..chunk.len()].copy_from_slice(chunk);
            *word = u64::from_le_bytes(padded);
        }
        set
    }
}

impl<const N: usize> FromIterator<usize> for Bits<N> {
    fn from_iter<I: IntoIterator<Item = usize>>(items: I) -> Self {
        let mut set = Self::EMPTY;
        items.into_iter().for_each(|item| set.insert(item));
        set
    }
}

impl<const N: usize> std::fmt::Debug for Bits<N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
