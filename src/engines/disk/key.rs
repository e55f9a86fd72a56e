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
pub(crate) type State = Vec<u8>;

/// The size of a slot that is as long as its state.
pub(super) const ANY_LENGTH: usize = 0;

/// How long a puzzle's states are.
#[derive(Clone, Copy)]
pub(crate) struct Width {
    pub bytes: usize,
    pub is_compact: bool,
}

impl Width {
    /// Memory is planned for the usual length of a compact state. A longer one counts as several.
    pub const COMPACT: Self = Self {
        bytes: 32,
        is_compact: true,
    };

    /// The room for a state in a batch. Zeros pad a short one, so that it loads as one integer.
    pub fn slot(self) -> usize {
        match self.bytes {
            _ if self.is_compact => ANY_LENGTH,
            0..=16 => self.bytes.next_power_of_two().max(4),
            _ => self.bytes,
        }
    }
}

pub(super) trait Key: Ord + Clone + Send + Sync + 'static {
    fn load(slot: &[u8], width: Width) -> Self;
    fn store(&self, slot: &mut [u8]);
    /// A hash that is the same on every machine. It ignores the lowest byte, so that close keys
    /// stay together, where they compress well and duplicates meet before they are sent.
    fn hash(&self) -> u64;
    /// Appends the gap from a key that is no greater.
    fn write_gap(&self, from: &Self, out: &mut Vec<u8>);
    /// The key that lies past this one by the gap at the front of `bytes`, which is taken off.
    fn read_gap(&self, bytes: &mut &[u8]) -> Self;

    /// No key with the same hash is less. It is asked only of compact states.
    fn least_with_its_hash(&self) -> Self {
        self.clone()
    }

    /// The memory that one key takes.
    fn footprint(_: Width) -> usize {
        size_of::<Self>()
    }

    fn sort(keys: &mut Vec<Self>, _spare: &mut Vec<Self>) {
        keys.sort_unstable();
    }

    /// The length of its slot.
    #[inline(always)]
    fn len(&self) -> usize {
        size_of::<Self>()
    }

    /// How many keys it counts as, wherever memory is measured in keys.
    #[inline(always)]
    fn weight(&self) -> usize {
        1
    }

    fn from_state(state: &[u8], width: Width) -> Self {
        let mut slot = state.to_vec();
        slot.resize(width.slot().max(state.len()), 0);
        Self::load(&slot, width)
    }

    fn to_state(&self, width: Width) -> State {
        let mut slot = vec![0; self.len()];
        self.store(&mut slot);
        if !width.is_compact {
            slot.truncate(width.bytes);
        }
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
            #[inline(always)]
            fn load(slot: &[u8], _: Width) -> Self {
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

/// A key too long for any integer, or a compact state followed by its own hash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wide {
    /// The first four of `bytes`, which decide most comparisons. They are a compact state's hash.
    top: u32,
    /// The highest comes first, so that they compare as numbers do.
    bytes: Arc<[u8]>,
    is_compact: bool,
}

impl Wide {
    fn new(bytes: Arc<[u8]>, is_compact: bool) -> Self {
        Self {
            top: bytes.first_chunk().map_or(0, |&it| u32::from_be_bytes(it)),
            bytes,
            is_compact,
        }
    }
}

impl Key for Wide {
    fn load(slot: &[u8], width: Width) -> Self {
        Self::new(slot.iter().rev().copied().collect(), width.is_compact)
    }

    fn store(&self, slot: &mut [u8]) {
        slot.copy_from_slice(&self.bytes);
        slot.reverse();
    }

    fn hash(&self) -> u64 {
        match self.is_compact {
            true => u64::from(self.top) << 32,
            false => xxh3_64(&self.bytes[..self.len() - 1]),
        }
    }

    fn least_with_its_hash(&self) -> Self {
        Self::new(self.top.to_be_bytes().into(), true)
    }

    fn write_gap(&self, from: &Self, out: &mut Vec<u8>) {
        if self.is_compact {
            // Neighbours have little in common, so this is the length and then the bytes.
            (self.len() as u64).write_gap(&0, out);
            return out.extend(self.bytes.iter().rev());
        }
        let start = out.len();
        let (mut pending, mut bits, mut borrow) = (0u16, 0, false);
        for (&byte, &less) in iter::zip(&*self.bytes, &*from.bytes).rev() {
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
        if self.is_compact {
            let len = 0_u64.read_gap(bytes) as usize;
            return Self::load(bytes.split_off(..len).unwrap_or_default(), Width::COMPACT);
        }
        let last = bytes.iter().position(|&byte| byte < MORE);
        let (gap, rest) = bytes.split_at(last.map_or(bytes.len(), |last| last + 1));
        *bytes = rest;
        let mut digits = gap.iter().map(|&byte| u16::from(byte & !MORE));
        let mut key = Arc::from(&*self.bytes);
        let (mut pending, mut bits, mut carry) = (0u16, 0, false);
        for byte in Arc::<[u8]>::make_mut(&mut key).iter_mut().rev() {
            while bits < 8 {
                pending |= digits.next().unwrap_or(0) << bits;
                bits += 7;
            }
            (*byte, carry) = byte.carrying_add(pending as u8, carry);
            (pending, bits) = (pending >> 8, bits - 8);
        }
        Self::new(key, false)
    }

    fn footprint(width: Width) -> usize {
        // The two counts of the `Arc`, and the allocator's own due.
        size_of::<Self>() + width.bytes + 40
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn weight(&self) -> usize {
        match self.is_compact {
            true => self.len().div_ceil(Width::COMPACT.bytes),
            false => 1,
        }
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
            let [low, high] = pair.map(|key| Wide::new(key.to_be_bytes().into(), false));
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
