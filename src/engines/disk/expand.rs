//! Turning a layer into sorted runs of its successors, each at the process that owns them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use super::block::{Encoder, block_keys};
use super::folder::Folder;
use super::job::Batch;
use super::key::{Key, owner};
use super::runs::{Reader, RunSet, SortedRun, dedup};
use super::shard::Shard;
use crate::run::{Halt, StopReason, lock};

/// A thread is not worth starting for fewer states.
const STATES_A_THREAD: u64 = 8192;
/// The fewest keys that a thread sorts at once, unless memory is short.
const SMALLEST_PIECE: u64 = 1 << 15;
/// A sort cannot be interrupted, so it must not take long.
const LARGEST_PIECE_BYTES: u64 = 64 << 20;

/// Keeps the open files of a search under the 256 that some systems allow.
const WIDEST_MERGE: u64 = 32;

/// Why a layer is expanded. Only searching counts as work, and towards the node limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Search,
    /// To make a saved layer again, for comparison.
    Repeat,
    /// Only for the [`digest`](Successors::digest), so nothing is sorted or sent.
    Digest,
}

/// The successors that this process owns, from every process's share of a layer.
pub(super) struct Successors<'a, K> {
    shard: &'a Shard<'a>,
    purpose: Purpose,
    runs: Mutex<RunSet<'a, K>>,
    generated: AtomicU64,
    /// `None` unless a later run will need it, or this one does.
    digest: Option<AtomicU64>,
}

impl<'a, K: Key> Successors<'a, K> {
    pub fn new(shard: &'a Shard<'a>, purpose: Purpose) -> Self {
        let is_saved = shard.folder.is_some_and(Folder::is_kept);
        let needs_digest = purpose == Purpose::Digest || (is_saved && shard.job.rules_id.is_none());
        // That promise decides which earlier layers a successor is looked for in.
        let seed = shard.job.is_one_way.into();
        Self {
            shard,
            purpose,
            digest: needs_digest.then_some(AtomicU64::new(seed)),
            runs: Mutex::new(RunSet::new(shard, WIDEST_MERGE)),
            generated: AtomicU64::new(0),
        }
    }

    /// A hash of every successor that this process has generated, in whatever order.
    pub fn digest(&self) -> Option<u64> {
        self.digest.as_ref().map(|digest| digest.load(Relaxed))
    }

    pub fn generated(&self) -> u64 {
        self.generated.load(Relaxed)
    }

    /// Expands a layer of `states` states, on several threads if it is large.
    pub fn expand(&self, layer: &SortedRun<'a>, states: u64) -> Result<(), Halt> {
        let (budget, width) = (self.shard.job.budget, self.shard.width);
        // Half the spare memory is for sorting: a key, its copy, and its bytes coming and going,
        // which among peers also lie in the network's buffers.
        let copies = if self.shard.peers.count() > 1 { 8 } else { 2 };
        let bytes_a_key = (2 * K::footprint(width) + copies * (width + 1)) as u64;
        let room = budget.spare_bytes() / 2 / bytes_a_key;
        let threads = (budget.threads() as u64)
            .min(states / STATES_A_THREAD)
            .min(room / SMALLEST_PIECE)
            .max(1);
        // Pieces grow with the layer, so that there are only about as many as a state has moves.
        // Among peers they are halved, to leave room for the messages on their way.
        let shares = threads * self.shard.peers.count().min(2) as u64;
        let piece = (states / shares)
            .max(SMALLEST_PIECE)
            .min(LARGEST_PIECE_BYTES / K::footprint(width) as u64)
            .min(room / threads)
            .max(1);

        let layer = Mutex::new(Reader::<K>::new(self.shard, layer)?);
        let first_halt = Mutex::new(None);
        let _ = budget.in_parallel(threads as usize, &|| {
            self.work(&layer, piece as usize).map_err(|halt| {
                lock(&first_halt).get_or_insert(halt);
                StopReason::Interrupted
            })
        });
        lock(&first_halt).take().map_or(Ok(()), Err)
    }

    /// One thread's part: takes states from the layer until there are none.
    fn work(&self, layer: &Mutex<Reader<'_, K>>, piece: usize) -> Result<(), Halt> {
        let shard = self.shard;
        let mut meter = shard.job.budget.meter();
        let _lease = shard.lease(2 * piece * K::footprint(shard.width))?;
        let [mut parents, mut children] = [shard.width; 2].map(Batch::new::<K>);
        let (mut keys, mut spare) = (Vec::with_capacity(piece), Vec::with_capacity(piece));
        let mut block = Vec::new();
        let mut room = piece;
        loop {
            block.clear();
            block.extend_from_slice(lock(layer).next_block()?);
            if block.is_empty() {
                return self.send(&mut keys, &mut spare);
            }
            let mut rest = &block[..];
            while !rest.is_empty() {
                let most = rest.len().min(block_keys(shard.width) / 8 + 1);
                let count = match self.purpose {
                    Purpose::Search => meter.expand_up_to(most)?,
                    _ => shard.poll().map(|()| most)?,
                };
                parents.fill(&rest[..count]);
                rest = &rest[count..];
                children.clear();
                shard.job.rules.expand(&parents, &mut children)?;

                let mut slots = children.slots();
                if let Some(digest) = &self.digest {
                    let hashes = children.slots().map(xxh3_64);
                    digest.fetch_add(hashes.fold(0, u64::wrapping_add), Relaxed);
                }
                match self.purpose {
                    Purpose::Search => meter.generate(slots.len() as u64),
                    Purpose::Repeat => {}
                    Purpose::Digest => continue,
                }
                self.generated.fetch_add(slots.len() as u64, Relaxed);
                while slots.len() > 0 {
                    let held = keys.len();
                    keys.extend(slots.by_ref().take(room).map(K::load));
                    room = room.saturating_sub(keys[held..].iter().map(K::weight).sum());
                    if room == 0 {
                        self.send(&mut keys, &mut spare)?;
                        room = piece;
                    }
                }
            }
        }
    }

    /// Sorts `keys`, and sends them all to their owners.
    pub fn send(&self, keys: &mut Vec<K>, spare: &mut Vec<K>) -> Result<(), Halt> {
        if keys.is_empty() {
            return Ok(());
        }
        K::sort(keys, spare);
        dedup(keys);
        let processes = self.shard.peers.count();
        let encoder = |_| Encoder::new(self.shard.width);
        let mut encoders: Vec<Encoder<K>> = (0..processes).map(encoder).collect();
        match &mut encoders[..] {
            [only] => keys.iter().for_each(|key| only.push(key)),
            all => (keys.iter()).for_each(|key| all[owner(key, processes)].push(key)),
        }
        keys.clear();
        encoders.iter_mut().for_each(Encoder::finish);
        let messages = Vec::from_iter(encoders.into_iter().map(|encoder| encoder.bytes));
        // The lock also makes this process's threads take turns with the peers.
        let mut runs = lock(&self.runs);
        let _lease = self.shard.lease(messages.iter().map(Vec::capacity).sum())?;
        let receive = &mut |bytes| runs.push_bytes(bytes);
        self.shard.peers.send_ahead(messages, receive)
    }

    /// Receives until every process has sent all that it has.
    pub fn finish(self) -> Result<RunSet<'a, K>, Halt> {
        let receive = &mut |bytes| lock(&self.runs).push_bytes(bytes);
        self.shard.peers.finish_depth(receive)?;
        let runs = self.runs.into_inner();
        Ok(runs.unwrap_or_else(PoisonError::into_inner))
    }
}
