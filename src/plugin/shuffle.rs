//! Rearranging the bytes of a state with the processor's byte shuffle, where it has one.
//!
//! Code for an instruction that is detected at run time cannot be inlined, so one call makes a
//! whole batch of rearrangements.

use std::mem::MaybeUninit;

/// A list of ways to rearrange `N` bytes, for puzzles whose moves only move things about.
///
/// On x86-64 it is several times faster than a loop when `N` is 16 or 32, and gains less at larger
/// multiples of 16. The results are the same everywhere.
///
/// ```
/// use puzzle_search::plugin::Shuffles;
///
/// let moves = Shuffles::new([[1, 0, 2, 3], [3, 2, 1, 0]]).unwrap();
/// assert_eq!(&moves.apply(1, b"star"), b"rats");
/// moves.apply_each(&[0], b"star", |_, next| assert_eq!(&next, b"tsar"));
/// ```
#[derive(Clone, Debug)]
pub struct Shuffles<const N: usize> {
    sources: Vec<[u8; N]>,
    /// No byte from here on is ever read out of place, or changed.
    reach: usize,
    has_byte_shuffle: bool,
    turns: Option<Box<Turns<N>>>,
}

/// Additions that wrap round, written as subtractions so that no byte overflows.
#[derive(Clone, Debug)]
struct Turns<const N: usize> {
    steps: Vec<[u8; N]>,
    moduli: [u8; N],
}

impl<const N: usize> Turns<N> {
    /// The compiler makes this a few vector instructions for each result.
    #[inline(never)]
    fn apply(&self, indices: &[u16], results: &mut [[u8; N]]) {
        for (&index, result) in indices.iter().zip(results) {
            if let Some(steps) = self.steps.get(usize::from(index)) {
                *result = std::array::from_fn(|at| {
                    let (byte, step) = (result[at], steps[at]);
                    let wrap = if byte < step { self.moduli[at] } else { 0 };
                    byte.wrapping_sub(step).wrapping_add(wrap)
                });
            }
        }
    }
}

/// Room for results that are yet to be written.
type Buffer<const N: usize> = [MaybeUninit<[u8; N]>];

const BLOCK: usize = 16;
const BATCH: usize = 20;

/// Gathering by blocks takes quadratic time, and from about here on a plain loop is as fast.
const LONGEST_REACH: usize = 6 * BLOCK;

impl<const N: usize> Shuffles<N> {
    /// Each rearrangement gives, for each byte of the result, the index of the byte that it comes
    /// from. Returns `None` if an index is not below `N`.
    pub fn new(sources: impl IntoIterator<Item = [u8; N]>) -> Option<Self> {
        let sources: Vec<_> = sources.into_iter().collect();
        let steps = sources.iter().flat_map(|from| from.iter().enumerate());
        let reach = steps
            .map(|(to, &from)| (to, usize::from(from)))
            .filter(|(to, from)| to != from)
            .fold(0, |reach, (to, from)| reach.max(to.max(from) + 1));
        let suits_blocks = N.is_multiple_of(BLOCK) && reach <= LONGEST_REACH;
        (reach <= N).then(|| Self {
            sources,
            reach,
            has_byte_shuffle: suits_blocks && has_byte_shuffle(),
            turns: None,
        })
    }

    /// Makes each rearrangement then add its item of `turns` to the bytes, as when a move also
    /// turns the pieces. A byte wraps round at its item of `moduli`, where 0 stands for 256, and
    /// both it and its turn must be below that.
    ///
    /// ```
    /// let swap = puzzle_search::plugin::Shuffles::new([[1, 0]]).unwrap();
    /// assert_eq!(swap.turning([[2, 0]], [3, 3]).apply(0, &[0, 2]), [1, 0]);
    /// ```
    #[must_use]
    pub fn turning(mut self, turns: impl IntoIterator<Item = [u8; N]>, moduli: [u8; N]) -> Self {
        let step = |turn: u8, modulus: u8| match turn {
            0 => 0,
            _ => modulus.wrapping_sub(turn),
        };
        let steps = |turns: [u8; N]| std::array::from_fn(|at| step(turns[at], moduli[at]));
        let steps = turns.into_iter().map(steps).collect();
        self.turns = Some(Box::new(Turns { steps, moduli }));
        self
    }

    /// The rearrangements, as they were given.
    pub fn sources(&self) -> &[[u8; N]] {
        &self.sources
    }

    /// Rearranges `bytes` in the way numbered `index`. If there is none, they stay as they are.
    #[inline(always)]
    pub fn apply(&self, index: u16, bytes: &[u8; N]) -> [u8; N] {
        self.fill(&[index], bytes, &mut [MaybeUninit::uninit()])[0]
    }

    /// Calls `visit` with each of `indices` and `bytes` rearranged in that way, which is faster
    /// than calling [`apply`](Self::apply) for each.
    #[inline(always)]
    pub fn apply_each(
        &self,
        indices: &[u16],
        bytes: &[u8; N],
        mut visit: impl FnMut(u16, [u8; N]),
    ) {
        let mut buffer = [MaybeUninit::uninit(); BATCH];
        for batch in indices.chunks(BATCH) {
            for (&index, &result) in batch.iter().zip(self.fill(batch, bytes, &mut buffer)) {
                visit(index, result);
            }
        }
    }

    /// Rearranges `bytes` in the way numbered `index`, and then replaces each byte `b` by the byte
    /// at `b` of `table`, counting round. This turns a permutation into a conjugate of it.
    #[inline(always)]
    pub fn apply_and_look_up(&self, index: u16, bytes: &[u8; N], table: &[u8; N]) -> [u8; N] {
        #[cfg(target_arch = "x86_64")]
        if let Some(sources) = self.sources.get(usize::from(index))
            && self.has_byte_shuffle
            && self.turns.is_none()
            && (N == BLOCK || N == 2 * BLOCK)
        {
            // SAFETY: `new` found SSSE3 on this processor.
            return unsafe { gather_twice(sources, bytes, table) };
        }
        self.apply(index, bytes)
            .map(|byte| table[usize::from(byte) % N])
    }

    /// Writes a result for each of `indices` at the start of `buffer`, and returns those.
    #[inline(always)]
    fn fill<'a>(
        &self,
        indices: &[u16],
        bytes: &[u8; N],
        buffer: &'a mut Buffer<N>,
    ) -> &'a [[u8; N]] {
        let results = &mut buffer[..indices.len()];
        match self.has_byte_shuffle {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `new` found SSSE3 on this processor.
            true => unsafe { self.fill_by_blocks(indices, bytes, results) },
            _ => self.fill_by_bytes(indices, bytes, results),
        }
        // SAFETY: both ways write one result for each index.
        let results = unsafe { results.assume_init_mut() };
        if let Some(turns) = &self.turns {
            turns.apply(indices, results);
        }
        results
    }

    #[inline(never)]
    fn fill_by_bytes(&self, indices: &[u16], bytes: &[u8; N], results: &mut Buffer<N>) {
        for (&index, result) in indices.iter().zip(results) {
            let sources = self.sources.get(usize::from(index));
            let sources = sources.map_or(&[][..], |sources| &sources[..self.reach]);
            for (byte, &from) in result.write(*bytes).iter_mut().zip(sources) {
                *byte = bytes[usize::from(from) % N];
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "ssse3")]
    fn fill_by_blocks(&self, indices: &[u16], bytes: &[u8; N], results: &mut Buffer<N>) {
        // A count that is known when compiling unrolls the loops, which gains more than skipping.
        let blocks = if N <= 2 * BLOCK { N } else { self.reach }.div_ceil(BLOCK);
        let original = *bytes;
        for (&index, result) in indices.iter().zip(results) {
            let result = result.write(original);
            if let Some(sources) = self.sources.get(usize::from(index)) {
                gather(&original, sources, blocks, result);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "ssse3")]
fn gather_twice<const N: usize>(sources: &[u8; N], bytes: &[u8; N], table: &[u8; N]) -> [u8; N] {
    let (mut moved, mut result) = ([0; N], [0; N]);
    gather(bytes, sources, N / BLOCK, &mut moved);
    moved.iter_mut().for_each(|byte| *byte &= (N - 1) as u8);
    gather(table, &moved, N / BLOCK, &mut result);
    result
}

/// Fills the first `blocks` of `result` with the bytes at `sources`. The instruction reaches 16
/// bytes, so each block of the result is gathered from each block of `bytes` in turn.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "ssse3")]
#[inline]
fn gather<const N: usize>(bytes: &[u8; N], sources: &[u8; N], blocks: usize, result: &mut [u8; N]) {
    use std::arch::x86_64::{
        __m128i, _mm_adds_epu8, _mm_or_si128, _mm_set1_epi8, _mm_setzero_si128, _mm_shuffle_epi8,
        _mm_xor_si128,
    };
    use std::mem::transmute;

    // SAFETY: any 16 bytes are a vector.
    let vector = |block: [u8; BLOCK]| unsafe { transmute::<[u8; BLOCK], __m128i>(block) };
    let targets = &mut result.as_chunks_mut::<BLOCK>().0[..blocks];
    for (target, &sources) in targets.iter_mut().zip(sources.as_chunks().0) {
        let mut gathered = _mm_setzero_si128();
        for (number, &block) in bytes.as_chunks().0[..blocks].iter().enumerate() {
            // An index into another block ends with its top bit set, which gathers zero.
            let first = _mm_set1_epi8((number * BLOCK) as i8);
            let within = _mm_adds_epu8(_mm_xor_si128(vector(sources), first), _mm_set1_epi8(0x70));
            gathered = _mm_or_si128(gathered, _mm_shuffle_epi8(vector(block), within));
        }
        // SAFETY: any vector is 16 bytes.
        *target = unsafe { transmute::<__m128i, [u8; BLOCK]>(gathered) };
    }
}

fn has_byte_shuffle() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("ssse3");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both_ways_match_indexing<const N: usize>(reach: u8) {
        let mut random = fastrand::Rng::with_seed(N as u64);
        let mut source = |to: usize| match to <= reach.into() {
            true => random.u8(..=reach),
            false => to as u8,
        };
        let sources: Vec<[u8; N]> = (0..50).map(|_| std::array::from_fn(&mut source)).collect();
        let bytes: [u8; N] = std::array::from_fn(|_| random.u8(..));
        let indices: Vec<u16> = (0..50).rev().collect();
        let mut shuffles = Shuffles::new(sources.clone()).unwrap();
        for has_byte_shuffle in [N.is_multiple_of(BLOCK) && has_byte_shuffle(), false] {
            shuffles.has_byte_shuffle = has_byte_shuffle;
            let mut visited = Vec::new();
            shuffles.apply_each(&indices, &bytes, |index, result| {
                let expected = sources[usize::from(index)].map(|from| bytes[usize::from(from)]);
                assert_eq!(result, expected);
                visited.push(index);
            });
            assert_eq!(visited, indices);
            assert_eq!(shuffles.apply(50, &bytes), bytes);
            let table = &sources[0];
            let moved = shuffles.apply(7, &bytes);
            let looked_up = moved.map(|it| table[usize::from(it) % N]);
            assert_eq!(shuffles.apply_and_look_up(7, &bytes, table), looked_up);
        }
    }

    #[test]
    fn the_byte_shuffle_and_the_loop_agree_at_every_width() {
        both_ways_match_indexing::<5>(4);
        both_ways_match_indexing::<16>(15);
        both_ways_match_indexing::<32>(20);
        both_ways_match_indexing::<256>(53);
        both_ways_match_indexing::<256>(255);
    }

    #[test]
    fn an_index_past_the_end_is_refused() {
        assert!(Shuffles::new([[0, 3, 1]]).is_none());
    }
}
