//! Sorting integers a digit at a time, lowest first, over only the bits that differ.

use std::ops::Range;

/// More buckets than this would not stay in the fastest cache.
const DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// Past this many passes, or with few keys, comparing is faster.
const MOST_PASSES: usize = 5;

/// Sorts keys that are alike outside `bits`. `shifted` gives the low word of `key >> shift`.
pub(super) fn sort<K: Copy + Ord>(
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
