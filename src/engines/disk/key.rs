//! A packed state as a little-endian number, which gives states an order and gaps between them.
//!
//! A gap is written as an unsigned LEB128 number: seven bits a byte, lowest first, with the top
//! bit set on all but the last. Every type of packed key writes the same bytes. A compact state
//! has no fixed length, and is written whole.

use std::cmp::Ordering;
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

/// A state as bytes.
pub(super) type State = Vec<u8>;

/// The size of a slot that is as long as its state.
pub(super) const ANY_LENGTH: usize = 0;

pub(super) trait Key: Ord + Clone + Send + Sync + 'static {
    /// Whether its states are compact. Two keys of the same hash may then stand for equal states.
    const IS_COMPACT: bool = false;

    /// The size of a slot in a batch, for states of `width` bytes.
    fn slot(width: usize) -> usize;
    fn load(slot: &[u8]) -> Self;
    fn store(&self, slot: &mut [u8]);
    /// A hash that is the same on every machine. It ignores the lowest byte, so that close keys
    /// stay together, where they compress well and duplicates meet before they are sent.
    fn hash(&self) -> u64;
    /// Appends the gap from a key that is no greater.
    fn write_gap(&self, from: &Self, out: &mut Vec<u8>);
    /// The key that lies past this one by the gap at the front of `bytes`, which is taken off.
    fn read_gap(&self, bytes: &mut &[u8]) -> Self;

    /// The memory that one key takes.
    fn footprint(_width: usize) -> usize {
        size_of::<Self>()
    }

    fn sort(keys: &mut Vec<Self>, _spare: &mut Vec<Self>) {
        keys.sort_unstable();
    }

    /// How many bytes it has, where a packed state has `width`.
    #[inline(always)]
    fn len(&self, width: usize) -> usize {
        width
    }

    /// How many keys it counts as, wherever memory is measured in keys.
    #[inline(always)]
    fn weight(&self) -> usize {
        1
    }

    /// No key that may be its twin is less.
    fn least_twin(&self) -> Self {
        self.clone()
    }

    fn from_state(state: &[u8]) -> Self {
        let mut slot = state.to_vec();
        slot.resize(Self::slot(state.len()).max(state.len()), 0);
        Self::load(&slot)
    }

    fn to_state(&self, width: usize) -> State {
        let mut slot = vec![0; self.len(Self::slot(width))];
        self.store(&mut slot);
        slot.truncate(self.len(width));
        slot
    }
}

/// Compares states as their keys would.
pub(super) fn order(one: &State, other: &State) -> Ordering {
    one.iter().rev().cmp(other.iter().rev())
}

/// Which of `processes` holds a key. Work folders depend on it, so it can never change.
#[inline(always)]
pub(super) fn owner(key: &impl Key, processes: usize) -> usize {
    (((key.hash() >> 32) * processes as u64) >> 32) as usize
}

const MORE: u8 = 0x80;

macro_rules! integer_key {
    ($($integer:ty),*) => {$(
        impl Key for $integer {
            fn slot(_: usize) -> usize {
                size_of::<Self>()
            }

            #[inline(always)]
            fn load(slot: &[u8]) -> Self {
                Self::from_le_bytes(*slot.first_chunk().expect("a slot holds a key"))
            }

            #[inline(always)]
            fn store(&self, slot: &mut [u8]) {
                slot.copy_from_slice(&self.to_le_bytes());
            }

            #[inline(always)]
            fn hash(&self) -> u64 {
                xxh3_64(&(self >> 8).to_le_bytes())
            }

            #[inline(always)]
            fn write_gap(&self, from: &Self, out: &mut Vec<u8>) {
                let mut gap = self - from;
                while gap >= MORE.into() {
                    out.push(gap as u8 | MORE);
                    gap >>= 7;
                }
                out.push(gap as u8);
            }

            #[inline(always)]
            fn read_gap(&self, bytes: &mut &[u8]) -> Self {
                let (mut key, mut shift) = (*self, 0u32);
                while let Some(&byte) = bytes.split_off_first() {
                    key = key.wrapping_add(Self::from(byte & !MORE).wrapping_shl(shift));
                    if byte < MORE {
                        break;
                    }
                    shift += 7;
                }
                key
            }

            #[inline]
            fn sort(keys: &mut Vec<Self>, spare: &mut Vec<Self>) {
                let first = keys.first().copied().unwrap_or(0);
                let varying = keys.iter().fold(0, |bits, key| bits | (key ^ first));
                let bits = varying.trailing_zeros()..Self::BITS - varying.leading_zeros();
                radix_sort(keys, spare, bits, |key, shift| (key >> shift) as usize);
            }
        }
    )*};
}

integer_key!(u32, u64, u128);

/// A key too long for any integer. Its highest byte comes first, so bytes compare as numbers do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wide(Arc<[u8]>);

impl Key for Wide {
    fn slot(width: usize) -> usize {
        width
    }

    fn footprint(width: usize) -> usize {
        // The pointer, its two counts and the allocator's own due.
        width + 56
    }

    fn load(slot: &[u8]) -> Self {
        Self(slot.iter().rev().copied().collect())
    }

    fn store(&self, slot: &mut [u8]) {
        slot.copy_from_slice(&self.0);
        slot.reverse();
    }

    fn hash(&self) -> u64 {
        xxh3_64(&self.0[..self.0.len() - 1])
    }

    fn write_gap(&self, from: &Self, out: &mut Vec<u8>) {
        let start = out.len();
        let (mut pending, mut bits, mut borrow) = (0u16, 0, false);
        for (&byte, &less) in iter::zip(&*self.0, &*from.0).rev() {
            let difference;
            (difference, borrow) = byte.borrowing_sub(less, borrow);
            pending |= u16::from(difference) << bits;
            bits += 8;
            while bits >= 7 {
                out.push(pending as u8 | MORE);
                (pending, bits) = (pending >> 7, bits - 7);
            }
        }
        out.push(pending as u8 | MORE);
        let last = out[start..].iter().rposition(|&byte| byte != MORE);
        let last = start + last.unwrap_or(0);
        out.truncate(last + 1);
        out[last] &= !MORE;
    }

    fn read_gap(&self, bytes: &mut &[u8]) -> Self {
        let last = bytes.iter().position(|&byte| byte < MORE);
        let (gap, rest) = bytes.split_at(last.map_or(bytes.len(), |last| last + 1));
        *bytes = rest;
        let mut digits = gap.iter().map(|&byte| u16::from(byte & !MORE));
        let mut key = Arc::from(&*self.0);
        let (mut pending, mut bits, mut carry) = (0u16, 0, false);
        for byte in Arc::<[u8]>::make_mut(&mut key).iter_mut().rev() {
            while bits < 8 {
                pending |= digits.next().unwrap_or(0) << bits;
                bits += 7;
            }
            (*byte, carry) = byte.carrying_add(pending as u8, carry);
            (pending, bits) = (pending >> 8, bits - 8);
        }
        Self(key)
    }
}

/// A compact state, followed by its own hash. It sorts as [`order`] does, so by the hash first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Serialized {
    hash: u32,
    bytes: Wide,
}

impl Serialized {
    /// Stands for the width where memory is planned. A longer state counts as several.
    pub const USUAL_WIDTH: usize = 32;
}

impl Key for Serialized {
    const IS_COMPACT: bool = true;

    fn slot(_: usize) -> usize {
        ANY_LENGTH
    }

    fn footprint(width: usize) -> usize {
        Wide::footprint(width) + size_of::<u64>()
    }

    fn load(slot: &[u8]) -> Self {
        Self {
            hash: slot.last_chunk().map_or(0, |&it| u32::from_le_bytes(it)),
            bytes: Wide::load(slot),
        }
    }

    fn store(&self, slot: &mut [u8]) {
        self.bytes.store(slot);
    }

    fn hash(&self) -> u64 {
        u64::from(self.hash) << 32
    }

    /// Neighbours have little in common, so this is the length and then the bytes.
    fn write_gap(&self, _: &Self, out: &mut Vec<u8>) {
        (self.bytes.0.len() as u64).write_gap(&0, out);
        out.extend(self.bytes.0.iter().rev());
    }

    fn read_gap(&self, bytes: &mut &[u8]) -> Self {
        let len = 0_u64.read_gap(bytes) as usize;
        Self::load(bytes.split_off(..len).unwrap_or_default())
    }

    fn len(&self, _: usize) -> usize {
        self.bytes.0.len()
    }

    fn weight(&self) -> usize {
        self.bytes.0.len().div_ceil(Self::USUAL_WIDTH)
    }

    fn least_twin(&self) -> Self {
        Self::load(&self.hash.to_le_bytes())
    }
}

/// More buckets than this would not stay in the fastest cache.
const DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// Past this many passes, or with few keys, comparing is faster.
const MOST_PASSES: usize = 5;

/// Sorts keys that are alike outside `bits`, a digit at a time, lowest first. `shifted` gives the
/// low word of `key >> shift`.
fn radix_sort<K: Copy + Ord>(
    keys: &mut Vec<K>,
    spare: &mut Vec<K>,
    bits: Range<u32>,
    shifted: impl Fn(K, u32) -> usize,
) {
    let shifts = bits.step_by(DIGIT_BITS as usize);
    if shifts.len() > MOST_PASSES || keys.len() < BUCKETS {
        return keys.sort_unstable();
    }
    spare.resize(keys.len(), keys[0]);
    for shift in shifts {
        let bucket = |key| shifted(key, shift) % BUCKETS;
        let mut places = [0u32; BUCKETS];
        for &key in keys.iter() {
            places[bucket(key)] += 1;
        }
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        let sorted = &mut spare[..];
        for &key in keys.iter() {
            let place = &mut places[bucket(key)];
            sorted[*place as usize] = key;
            *place += 1;
        }
        std::mem::swap(keys, spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_keys_write_and_read_the_gaps_that_integers_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let mut pair = [(); 2].map(|()| random.u128(..) >> random.u32(0..128));
            pair.sort_unstable();
            let [low, high] = pair.map(|key| Wide::load(&key.to_le_bytes()));
            let (mut narrow, mut wide) = (Vec::new(), Vec::new());
            pair[1].write_gap(&pair[0], &mut narrow);
            high.write_gap(&low, &mut wide);
            assert!(low <= high);
            assert_eq!(narrow, wide);
            assert_eq!(pair[0].read_gap(&mut &narrow[..]), pair[1]);
            assert_eq!(low.read_gap(&mut &wide[..]), high);
        }
    }
}
