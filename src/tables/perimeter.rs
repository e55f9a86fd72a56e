//! The tables of a perimeter: one Bloom filter for each number of moves from the goal.
//!
//! A state that the filter of depth `d` has not seen is at least `d + 1` moves away. Deepening adds
//! a filter, sized from how the last two grew, so the same puzzle and room give the same files.

use std::sync::atomic::Ordering::Relaxed;

use xxhash_rust::xxh3::xxh3_128;

use super::file::{Fresh, Image};
use super::source::{Held, Source};
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Contents, Perimeter};
use crate::run::Halt;
use crate::store::prefetch;

/// At this many bits a state, a filter is wrong about one state in 150.
const AMPLE_BITS: u64 = 16;

/// With fewer bits a state than this, a filter is wrong about half the time, and not worth building.
const FEWEST_BITS: f64 = 1.5;

/// Early growth is hard to foresee, so a small filter gets this many words if there is room.
const SMALL_WORDS: u64 = 1024;

/// Filters of fewer states are built for every search. The keys of the others digest them, and so
/// change with the moves near the goal.
const FEWEST_STATES_STORED: u64 = 2048;

/// A space that takes more moves to fill the room grows too slowly for filters to help.
const DEEPEST: usize = 64;

/// About as many bytes are loaded and checked in the time that one state is looked up.
const BYTES_A_STATE: u64 = 1024;

/// The most states that are told apart exactly, before the rest are walked without remembering.
const LARGEST_CORE: u64 = 1 << 18;

const FEWEST_STATES_FOR_THREADS: u64 = 1 << 15;

/// Each thread takes about this many turns at building a filter.
const TURNS: usize = 256;

/// States whose look-ups overlap.
const BATCH: usize = 128;

/// States that are hashed between two rounds of prefetching.
const FEW: usize = 2;

/// The filters so far.
pub(crate) struct Filters<'a> {
    perimeter: Contents,
    source: &'a Source<'a>,
    /// The bytes that further filters may take.
    room: u64,
    filters: Vec<(Shape, Held<'a>)>,
    /// Digests the puzzle and every filter so far.
    key: u128,
    /// About how many states the last two filters hold.
    counts: [f64; 2],
}

/// The filter that would come next.
pub(crate) struct Deepening {
    shape: Shape,
    pub key: u128,
    /// About how many states it holds.
    pub(super) states: u64,
    /// Whether it outlasts the search, in memory and in the cache.
    pub(super) is_kept: bool,
    /// How many states a search can look at in the time that getting it takes.
    pub cost: u64,
    /// How many states searches should have looked at without it, before it is worth getting.
    pub patience: u64,
}

impl<'a> Filters<'a> {
    pub(super) fn new(perimeter: &Contents, room: u64, source: &'a Source<'a>) -> Self {
        Self {
            perimeter: perimeter.clone(),
            source,
            room,
            filters: Vec::new(),
            key: digest(perimeter.rules, perimeter.name.as_bytes()),
            counts: [0.0; 2],
        }
    }

    /// The next filter, unless it would not fit or the last has added nothing.
    pub fn next(&self) -> Option<Deepening> {
        let (depth, [before, last]) = (self.filters.len(), self.counts);
        let states = match depth {
            0 | 1 => last.max(1.0) * 16.0,
            _ if last < before * 1.02 || depth > DEEPEST => return None,
            _ => last * last / before.max(0.5),
        };
        let ample = (states as u64).saturating_mul(AMPLE_BITS) / 64;
        let small = SMALL_WORDS.min(self.room / 8 / 16);
        let mut words = ample.max(small).min(self.room / 8);
        // The search needs memory too.
        while words > 0 && !self.source.budget.has_room_for(words * 8 * 2) {
            words /= 2;
            self.source.are_shrunk.store(true, Relaxed);
        }
        let marks = match words as f64 * 64.0 / states {
            ..FEWEST_BITS => return None,
            ..3.0 => 1,
            ..7.0 => 2,
            _ => 4,
        };
        let (depth, states) = (depth as u32, states as u64);
        let numbers = [depth.into(), words, marks.into()].map(u64::to_le_bytes);
        let key = digest(self.key, numbers.as_flattened());
        let is_kept = states >= FEWEST_STATES_STORED;
        // Any other stored filter would be built again.
        let is_stored = is_kept && self.perimeter.is_determined_by_rules && self.source.has(key);
        let (cost, patience) = match is_stored {
            true if self.source.recall(key).is_some() => (0, 0),
            // A search that has run a quarter as long as loading takes seldom ends sooner without.
            true => (words * 8 / BYTES_A_STATE, words * 2 / BYTES_A_STATE),
            // A state is reached about twice. A filter is kept and shortens a search many times
            // over, so it is built early, unless it is too crowded to do that.
            false if is_kept => (2 * states, if marks == 1 { 4 * states } else { states }),
            false => (0, 0),
        };
        Some(Deepening {
            shape: Shape {
                depth,
                words,
                marks,
            },
            key,
            states,
            is_kept,
            cost,
            patience,
        })
    }

    pub fn deepen(&mut self, next: &Deepening) -> Result<(), Halt> {
        let recipe = || self.build(next);
        let (key, filter) = if next.is_kept {
            let is_trusted = self.perimeter.is_determined_by_rules;
            (next.key, self.source.fetch(next.key, is_trusted, &recipe)?)
        } else {
            let filter = Held::new(next.key, recipe(), self.source.budget)?;
            (xxh3_128(&filter.image.map), filter)
        };
        self.key = key;
        self.room -= next.shape.words * 8;
        self.counts = [self.counts[1], next.shape.count(&filter.image)];
        self.filters.push((next.shape, filter));
        Ok(())
    }

    fn build(&self, next: &Deepening) -> Fresh<'a> {
        let Deepening { shape, states, .. } = *next;
        let budget = self.source.budget;
        let label = format!("{} within {} moves", self.perimeter.name, shape.depth);
        let (mut image, lease) = Image::zeroed(&label, shape.words * 64, 1, budget)?;
        let mut for_core = budget.lease();
        let mut most = (states / 64).clamp(1024, LARGEST_CORE);
        let bytes_a_state = self.perimeter.bytes_a_state;
        while for_core.resize(most * bytes_a_state).is_err() && most > 1 {
            most /= 2;
        }
        // Any core gives the same filter, so one that a limit cut short is sound too.
        let go_on = || budget.poll().is_ok();
        let outward = &self.perimeter.outward;
        let (core, walk) = outward.core(shape.depth, most as usize, &go_on);

        let words = image.shared_words();
        let threads = match states {
            ..FEWEST_STATES_FOR_THREADS => 1,
            _ => budget.threads(),
        };
        let turn = core.div_ceil(threads * TURNS).max(1);
        let marked = budget.share_out(threads, (0..core).step_by(turn), |first| {
            budget.show_task(Some((&label, first as u64, core as u64)));
            let mut unmarked = Vec::new();
            let mut result = Ok(());
            let mut batches = 0_u32;
            walk(first..core.min(first + turn), &mut |hashes| {
                // Reading first, with no branch, lets the cache misses overlap.
                unmarked.resize(hashes.len(), (0, 0));
                let mut count = 0;
                for (word, bits) in hashes.iter().map(|&hash| shape.place(hash)) {
                    unmarked[count] = (word, bits.to_le());
                    count += usize::from(!words[word].load(Relaxed) & bits.to_le() != 0);
                }
                for &(word, bits) in &unmarked[..count] {
                    words[word].fetch_or(bits, Relaxed);
                }
                if batches.is_multiple_of(8) {
                    result = budget.poll();
                }
                batches += 1;
                result.is_ok()
            });
            result
        });
        budget.show_task(None);
        marked?;
        Ok((image, lease))
    }

    /// Raises each of `estimates` to what the filters prove of its state.
    pub(super) fn raise<S>(&self, perimeter: &Perimeter<S>, states: &[S], estimates: &mut [Cost]) {
        let Some((shape, outermost)) = self.filters.last() else {
            return;
        };
        let words = outermost.image.words().as_ptr();
        for (states, estimates) in states.chunks(BATCH).zip(estimates.chunks_mut(BATCH)) {
            let hashes = &mut [0; BATCH][..states.len()];
            for (states, hashes) in states.chunks(FEW).zip(hashes.chunks_mut(FEW)) {
                (perimeter.hash_each)(states, hashes);
                // These words come from memory while the next states are hashed.
                let address = |&hash| words.wrapping_add(shape.place(hash).0).addr();
                hashes.iter().map(address).for_each(prefetch);
            }
            self.raise_by_hash(hashes, estimates);
        }
    }

    /// Goes inwards from the outermost filter, with the states that each has seen. Nothing branches
    /// on a word that is read, so the cache misses overlap.
    fn raise_by_hash(&self, hashes: &[u64], estimates: &mut [Cost]) {
        let mut inside: [u8; BATCH] = std::array::from_fn(|at| at as u8);
        let mut count = hashes.len();
        for (shape, filter) in self.filters.iter().rev() {
            let words = filter.image.words();
            let mut found = [false; BATCH];
            for (found, &index) in found.iter_mut().zip(&inside[..count]) {
                let (word, bits) = shape.place(hashes[usize::from(index)]);
                *found = !u64::from_le_bytes(words[word]) & bits == 0;
            }
            let mut kept = 0;
            for at in 0..count {
                let estimate = &mut estimates[usize::from(inside[at])];
                *estimate = (Cost::from(!found[at]) * Cost::from(shape.depth + 1)).max(*estimate);
                inside[kept] = inside[at];
                kept += usize::from(found[at]);
            }
            count = kept;
            if count == 0 {
                break;
            }
        }
    }
}

fn digest(earlier: u128, bytes: &[u8]) -> u128 {
    xxh3_128(&[&earlier.to_le_bytes(), bytes].concat())
}

/// What decides a filter's bits, apart from the puzzle. Stored tables depend on all of it.
///
/// Each state sets a few bits of one word. A state that finds one of its bits clear is certainly
/// farther away. One that finds them all set is probably within, and a mistake there only weakens
/// an estimate.
#[derive(Clone, Copy)]
struct Shape {
    depth: u32,
    words: u64,
    /// How many bits a state sets: 1, 2 or 4.
    marks: u32,
}

/// Words that are counted to tell how full a filter is.
const SAMPLED_WORDS: usize = 8192;

impl Shape {
    /// The word and the bits of the state whose hash is `hash`.
    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, u64) {
        // Each depth mixes differently, so that a mistake of one filter is not repeated by the next.
        let salted = hash ^ u64::from(self.depth + 1).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        let product = u128::from(salted) * 0x9E37_79B9_7F4A_7C15;
        let mixed = ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bit = |mark: u32| 1 << ((mixed >> (6 * (mark & (self.marks - 1)) + 8)) & 63);
        let word = (u128::from(mixed) * u128::from(self.words)) >> 64;
        (word as usize, bit(0) | bit(1) | bit(2) | bit(3))
    }

    /// About how many different hashes a filter holds, going by how full it is.
    fn count(&self, image: &Image) -> f64 {
        let sample = image.words().iter().take(SAMPLED_WORDS);
        let bits = sample.len() as f64 * 64.0;
        let clear = sample.map(|&word| u64::from_le_bytes(word).count_zeros());
        let share_marked = 1.0 - (63.0f64 / 64.0).powi(self.marks as i32);
        (bits / f64::from(clear.sum::<u32>().max(1))).ln() * self.words as f64 / share_marked
    }
}
