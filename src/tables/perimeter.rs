//! The tables of a perimeter: one Bloom filter for each number of moves from the goal.
//!
//! A state that the filter of depth `d` has not seen is at least `d + 1` moves away. Deepening adds
//! a filter, sized from how the last two grew, so the same puzzle and room give the same files.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use xxhash_rust::xxh3::xxh3_128;

use super::file::{Draft, Header, Image};
use super::source::{Location, Source};
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Contents, HashEach, Outward};
use crate::run::{Budget, Halt, Lease, StopReason};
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

/// States whose look-ups overlap.
const BATCH: usize = 128;

/// States that are hashed between two rounds of prefetching.
const FEW: usize = 2;

/// The filters so far.
pub(super) struct Filters<'a> {
    perimeter: &'a Contents,
    source: &'a Source<'a>,
    /// The bytes that further filters may take.
    room: u64,
    filters: Vec<(Shape, Arc<Image>)>,
    /// Digests the puzzle and every filter so far.
    key: u128,
    /// About how many states the last two filters hold.
    counts: [f64; 2],
    lease: Lease<'a>,
}

/// The filter that would come next.
pub(crate) struct Deepening {
    shape: Shape,
    key: u128,
    /// About how many states it holds.
    pub(super) states: u64,
    /// How many states a search can look at in the time that getting it takes.
    pub cost: u64,
    /// How many states searches should have looked at without it, before it is worth getting.
    pub patience: u64,
}

impl<'a> Filters<'a> {
    pub fn new(perimeter: &'a Contents, room: u64, source: &'a Source<'a>) -> Self {
        Self {
            perimeter,
            source,
            room,
            filters: Vec::new(),
            key: digest(perimeter.rules, perimeter.name.as_bytes()),
            counts: [0.0; 2],
            lease: source.budget.lease_mapped(),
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
            self.source.are_shrunk.set(true);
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
        let location = match self.perimeter.is_determined_by_rules {
            true => self.source.locate(key),
            // Verifying a stored filter is as much work as building it.
            false => Location::Missing,
        };
        let (cost, patience) = match location {
            _ if states < FEWEST_STATES_STORED => (0, 0),
            Location::InMemory => (0, 0),
            // A search that has run a quarter as long as loading takes seldom ends sooner without.
            Location::InCache => (words * 8 / BYTES_A_STATE, words * 2 / BYTES_A_STATE),
            // A state is reached about twice. A filter is kept and shortens a search many times
            // over, so it is built early, unless it is too crowded to do that.
            Location::Missing => (2 * states, if marks == 1 { 4 * states } else { states }),
        };
        Some(Deepening {
            shape: Shape {
                depth,
                words,
                marks,
            },
            key,
            states,
            cost,
            patience,
        })
    }

    /// Adds to the states that this process has looked at for want of `next`, and returns the total.
    pub fn add_work_without(&self, next: &Deepening, states: u64) -> u64 {
        self.source.add_work_without(&[next.key], states)
    }

    pub fn deepen(&mut self, next: &Deepening) -> Result<(), Halt> {
        let (shape, perimeter, budget) = (next.shape, self.perimeter, self.source.budget);
        let build = |lease: &mut Lease| {
            let header = Header {
                bits: 1,
                entries: shape.words * 64,
                key: next.key,
                name: format!("{} within {} moves", perimeter.name, shape.depth),
            };
            shape.fill(header, &*perimeter.outward, next.states, budget, lease)
        };
        let is_current = |stored: &Image| {
            if perimeter.is_determined_by_rules {
                return Ok(true);
            }
            Ok(build(&mut budget.lease_mapped())?.bytes() == stored.bytes())
        };
        let image = if next.states < FEWEST_STATES_STORED {
            let image = build(&mut self.lease)?;
            self.key = xxh3_128(image.bytes());
            Arc::new(image)
        } else {
            self.key = next.key;
            (self.source).fetch(next.key, &mut self.lease, &is_current, &build)?
        };
        if !perimeter.is_determined_by_rules {
            self.source.forget_work_without(&[next.key]);
        }
        self.room -= shape.words * 8;
        self.counts = [self.counts[1], shape.count(&image)];
        self.filters.push((shape, image));
        Ok(())
    }

    /// What a look-up needs, which threads can share.
    pub fn reader(&self) -> Reader<'_> {
        let filters = self.filters.iter();
        Reader {
            filters: filters
                .map(|(shape, image)| (*shape, image.words()))
                .collect(),
        }
    }
}

fn digest(earlier: u128, bytes: &[u8]) -> u128 {
    xxh3_128(&[&earlier.to_le_bytes(), bytes].concat())
}

pub(super) struct Reader<'a> {
    filters: Vec<(Shape, &'a [[u8; 8]])>,
}

impl Reader<'_> {
    /// Raises each of `estimates` to what the filters prove of its state.
    pub fn raise<S>(&self, hash_each: &HashEach<S>, states: &[S], estimates: &mut [Cost]) {
        for (states, estimates) in states.chunks(BATCH).zip(estimates.chunks_mut(BATCH)) {
            let hashes = &mut [0; BATCH][..states.len()];
            for (states, hashes) in states.chunks(FEW).zip(hashes.chunks_mut(FEW)) {
                hash_each(states, hashes);
                // These words come from memory while the next states are hashed.
                if let Some((shape, words)) = self.filters.last() {
                    let address = |&hash| words.as_ptr().wrapping_add(shape.place(hash).0).addr();
                    hashes.iter().map(address).for_each(prefetch);
                }
            }
            raise(&self.filters, hashes, estimates);
        }
    }

    /// What the filters prove of the state with this hash.
    pub fn estimate(&self, hash: u64) -> Cost {
        let mut estimate = [0];
        raise(&self.filters, &[hash], &mut estimate);
        estimate[0]
    }
}

/// Goes inwards from the outermost filter, with the states that each has seen. Nothing branches
/// on a word that is read, so the cache misses overlap.
fn raise(filters: &[(Shape, &[[u8; 8]])], hashes: &[u64], estimates: &mut [Cost]) {
    let (mut inside, mut count): ([u8; BATCH], _) =
        (std::array::from_fn(|at| at as u8), hashes.len());
    for (shape, words) in filters.iter().rev() {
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

/// The most states that are told apart exactly, before the rest are walked without remembering.
const LARGEST_CORE: u64 = 1 << 18;

/// Each thread takes about this many turns at the work.
const TURNS: usize = 256;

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
        let clear: u32 = sample
            .map(|&word| u64::from_le_bytes(word).count_zeros())
            .sum();
        let share_marked = 1.0 - (63.0f64 / 64.0).powi(self.marks as i32);
        (bits / f64::from(clear.max(1))).ln() * self.words as f64 / share_marked
    }

    /// Builds the filter of about `states` states, and adds its size to `lease`.
    fn fill(
        &self,
        header: Header,
        outward: &dyn Outward,
        states: u64,
        budget: &Budget,
        lease: &mut Lease,
    ) -> Result<Image, Halt> {
        lease.resize(lease.bytes() + header.file_bytes())?;
        let (label, mut for_core) = (header.name.clone(), budget.lease());
        let mut most = (states / 64).clamp(1024, LARGEST_CORE);
        while for_core.resize(most * outward.bytes_a_state()).is_err() && most > 1 {
            most /= 2;
        }
        // Any core gives the same filter, so one that a limit cut short is sound too.
        let core = outward.core(self.depth, most as usize, &|| budget.poll().is_ok());

        let mut draft = Draft::new(header)?;
        let (words, taken) = (draft.words(), AtomicUsize::new(0));
        let threads = if states < 1 << 15 {
            1
        } else {
            budget.threads()
        };
        let turn = core.len().div_ceil(threads * TURNS).max(1);
        let work = || -> Result<(), StopReason> {
            let (mut result, mut unmarked, mut batches) = (Ok(()), Vec::new(), 0u32);
            while result.is_ok()
                && let first = taken.fetch_add(turn, Relaxed)
                && first < core.len()
            {
                budget.show_task(Some((&label, first as u64, core.len() as u64)));
                core.walk(first..core.len().min(first + turn), &mut |hashes| {
                    // Reading first, with no branch, lets the cache misses overlap.
                    unmarked.resize(hashes.len(), (0, 0));
                    let mut count = 0;
                    for (word, bits) in hashes.iter().map(|&hash| self.place(hash)) {
                        unmarked[count] = (word, bits.to_le());
                        count += usize::from(!words[word].load(Relaxed) & bits.to_le() != 0);
                    }
                    for &(word, bits) in &unmarked[..count] {
                        words[word].fetch_or(bits, Relaxed);
                    }
                    batches += 1;
                    if batches.is_multiple_of(8) {
                        result = budget.poll();
                    }
                    result.is_ok()
                });
            }
            result
        };
        let filled = budget.in_parallel(threads, &work);
        budget.show_task(None);
        filled?;
        Ok(draft.seal(budget)?)
    }
}
