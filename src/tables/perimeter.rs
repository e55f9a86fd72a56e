//! The tables of a perimeter: one filter for each number of moves from the goal.
//!
//! A state that the filter of depth `d` has not seen is at least `d + 1` moves away. Deepening adds
//! a filter, sized from how the last two grew, so the same puzzle and room give the same files.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::file::{Header, Image};
use super::filter::Shape;
use super::source::{Source, Whereabouts};
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Contents, HashEach};
use crate::run::{Halt, Lease};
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
        let (cost, patience) = match self.source.locate(key) {
            _ if states < FEWEST_STATES_STORED => (0, 0),
            Whereabouts::InMemory => (0, 0),
            // A search that has run a quarter as long as loading takes seldom ends sooner without.
            Whereabouts::InCache => (words * 8 / BYTES_A_STATE, words * 2 / BYTES_A_STATE),
            // A state is reached about twice. A filter is kept and shortens a search many times
            // over, so it is built early, unless it is too crowded to do that.
            Whereabouts::Missing => (2 * states, if marks == 1 { 4 * states } else { states }),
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
        self.source.add_work_without([next.key], states)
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
        let image;
        (image, self.key) = if next.states < FEWEST_STATES_STORED {
            let image = build(&mut self.lease)?;
            let key = xxh3_128(image.bytes());
            (Arc::new(image), key)
        } else {
            (
                self.source.fetch(next.key, &mut self.lease, &build)?,
                next.key,
            )
        };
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
