//! Packing ordinary values as they are, and any state as the number that is its rank.

use super::Packing;
use crate::puzzle::Ranking;

/// Packs integers, `bool` and `char`, and any tuples, arrays and options made of them, each part in
/// its own little-endian bytes. `usize` and `isize` take eight on every machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plain;

/// Public only because a bound names it.
#[diagnostic::on_unimplemented(
    message = "`Plain` cannot pack `{Self}`",
    note = "`puzzle_search::packing::Mapped` turns a struct or an enum into a tuple that it can"
)]
pub trait Value: Sized {
    const LEN: usize;

    /// Writes as much as fits at the start of `bytes`, and returns the rest.
    fn write<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8];

    /// Reads from the start of `bytes`, and moves past that. Missing bytes count as zero.
    fn read(bytes: &mut &[u8]) -> Self;
}

impl<S: Value> Packing<S> for Plain {
    fn packed_len(&self) -> usize {
        S::LEN
    }

    #[inline(always)]
    fn pack(&self, state: &S, bytes: &mut [u8]) {
        state.write(&mut bytes[..S::LEN]);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8]) -> S {
        S::read(&mut &bytes[..S::LEN])
    }
}

/// Packs as [`Plain`] does, where only the first so many bytes are ever other than zero. That suits
/// a bitboard, or an array of which only the first part is used.
#[derive(Clone, Copy, Debug)]
pub struct LowBytes(pub usize);

impl LowBytes {
    /// Keeps the lowest `bits` bits, such as one for each square of a board.
    pub fn for_bits(bits: usize) -> Self {
        Self(bits.div_ceil(8))
    }
}

impl<S: Value> Packing<S> for LowBytes {
    fn packed_len(&self) -> usize {
        self.0
    }

    #[inline(always)]
    fn pack(&self, state: &S, bytes: &mut [u8]) {
        state.write(bytes);
    }

    #[inline(always)]
    fn unpack(&self, mut bytes: &[u8]) -> S {
        S::read(&mut bytes)
    }
}

/// Packs a state as its rank, in as few bytes as the highest rank needs.
#[derive(Clone, Copy, Debug)]
pub struct ByRank<R> {
    ranking: R,
    low: LowBytes,
}

impl<R> ByRank<R> {
    /// Returns `None` if the states are too many to number.
    pub fn new<S>(ranking: R) -> Option<Self>
    where
        R: Ranking<S>,
    {
        let size = Some(ranking.size()).filter(|&size| size < u64::MAX)?;
        let low = LowBytes::for_bits(size.saturating_sub(1).max(1).ilog2() as usize + 1);
        Some(Self { ranking, low })
    }
}

impl<S, R: Ranking<S>> Packing<S> for ByRank<R> {
    fn packed_len(&self) -> usize {
        self.low.0
    }

    #[inline(always)]
    fn pack(&self, state: &S, bytes: &mut [u8]) {
        self.low.pack(&self.ranking.rank(state), bytes);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8]) -> S {
        self.ranking.unrank(self.low.unpack(bytes))
    }
}

macro_rules! scalars {
    ($($value:ty: $stored:ty, $back:expr;)+) => {$(
        impl Value for $value {
            const LEN: usize = size_of::<$stored>();

            #[inline(always)]
            fn write<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
                let (own, rest) = bytes.split_at_mut(Self::LEN.min(bytes.len()));
                let all = (*self as $stored).to_le_bytes();
                own.iter_mut().zip(&all).for_each(|(to, from)| *to = *from);
                rest
            }

            #[inline(always)]
            fn read(bytes: &mut &[u8]) -> Self {
                let (own, rest) = bytes.split_at(Self::LEN.min(bytes.len()));
                *bytes = rest;
                let number = own.iter().rfold(0, |number, &byte| number << 8 | u128::from(byte));
                $back(number as $stored)
            }
        }
    )+};
    ($($number:ty)+) => { scalars!($($number: $number, std::convert::identity;)+); };
}
scalars!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);
scalars! {
    usize: u64, |number| number as usize;
    isize: i64, |number| number as isize;
    bool: u8, |byte| byte != 0;
    char: u32, |code| char::from_u32(code).unwrap_or_default();
}

impl<T: Value, const N: usize> Value for [T; N] {
    const LEN: usize = N * T::LEN;

    #[inline(always)]
    fn write<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
        let (own, rest) = bytes.split_at_mut(Self::LEN.min(bytes.len()));
        for (item, room) in self.iter().zip(own.chunks_mut(T::LEN.max(1))) {
            item.write(room);
        }
        rest
    }

    #[inline(always)]
    fn read(bytes: &mut &[u8]) -> Self {
        let (own, rest) = bytes.split_at(Self::LEN.min(bytes.len()));
        *bytes = rest;
        let mut items = std::array::from_fn(|_| T::read(&mut &[][..]));
        for (item, mut room) in items.iter_mut().zip(own.chunks(T::LEN.max(1))) {
            *item = T::read(&mut room);
        }
        items
    }
}

impl<T: Value> Value for Option<T> {
    const LEN: usize = 1 + T::LEN;

    #[inline(always)]
    fn write<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
        let bytes = self.is_some().write(bytes);
        match self {
            Some(value) => value.write(bytes),
            None => bytes.get_mut(T::LEN..).unwrap_or_default(),
        }
    }

    #[inline(always)]
    fn read(bytes: &mut &[u8]) -> Self {
        bool::read(bytes).then_some(T::read(bytes))
    }
}

macro_rules! tuple {
    ($($place:tt $part:ident)+) => {
        impl<$($part: Value),+> Value for ($($part,)+) {
            const LEN: usize = 0 $(+ $part::LEN)+;

            #[inline(always)]
            fn write<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
                $(let bytes = self.$place.write(bytes);)+
                bytes
            }

            #[inline(always)]
            fn read(bytes: &mut &[u8]) -> Self {
                ($($part::read(bytes),)+)
            }
        }
    };
}
tuple!(0 A 1 B);
tuple!(0 A 1 B 2 C);
tuple!(0 A 1 B 2 C 3 D);
tuple!(0 A 1 B 2 C 3 D 4 E);
tuple!(0 A 1 B 2 C 3 D 4 E 5 F);
