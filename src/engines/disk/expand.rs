//! Turning a layer into sorted runs of its successors, each at the process that owns them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_64;

use super::block::{Encoder, block_keys};
use super::folder::Folder;
use super::job::{Batch, Job};
use super::key::{Key, State, owner};
use super::runs::{Reader, RunSet, SortedRun, dedup};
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
    job: &'a Job<'a>,
    purpose: Purpose,
    runs: Mutex<RunSet<'a, K>>,
    /// `None` unless a later run will need it, or this one does.
    digest: Option<AtomicU64>,
}

impl<'a, K: Key> Successors<'a, K> {
    pub fn new(job: &'a Job<'a>, purpose: Purpose) -> Self {
        let is_saved = job.folder.is_some_and(Folder::is_kept);
        let needs_digest = purpose == Purpose::Digest || (is_saved && job.rules_id.is_none());
        // That promise decides which earlier layers a successor is looked for in.
        let seed = job.is_one_way.into();
        Self {
            job,
            purpose,
            digest: needs_digest.then_some(AtomicU64::new(seed)),
            runs: Mutex::new(RunSet::new(job, WIDEST_MERGE)),
        }
    }

    /// A hash of every successor that this process has generated, in whatever order.
    pub fn digest(&self) -> Option<u64> {
        self.digest.as_ref().map(|digest| digest.load(Relaxed))
    }

    /// Expands a layer of `states` states, on several threads if it is large.
    pub fn expand(&self, layer: &SortedRun<'a>, states: u64) -> Result<(), Halt> {
        let (budget, width) = (self.job.budget, self.job.width);
        // Half the spare memory is for sorting: a key, its copy, and its bytes coming and going,
        // which among peers also lie in the network's buffers.
        let copies = if self.job.processes > 1 { 8 } else { 2 };
        let bytes_a_key = (2 * K::footprint(width) + copies * (width.bytes + 1)) as u64;
        let room = budget.spare_bytes() / 2 / bytes_a_key;
        let threads = (budget.threads() as u64)
            .min(states / STATES_A_THREAD)
            .min(room / SMALLEST_PIECE)
            .max(1);
        // Pieces grow with the layer, so that there are only about as many as a state has moves.
        // Among peers they are halved, to leave room for the messages on their way.
        let shares = threads * self.job.processes.min(2) as u64;
        let piece = (states / shares)
            .max(SMALLEST_PIECE)
            .min(LARGEST_PIECE_BYTES / K::footprint(width) as u64)
            .min(room / threads)
            .max(1);

        let layer = Mutex::new(Reader::<K>::new(self.job, layer)?);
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
        let job = self.job;
        let mut meter = job.budget.meter();
        let _lease = job.lease(2 * piece * K::footprint(job.width))?;
        let [mut parents, mut children] = [job.width; 2].map(Batch::new);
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
                let most = rest.len().min(block_keys(job.width) / 8 + 1);
                let count = match self.purpose {
                    Purpose::Search => meter.expand_up_to(most)?,
                    _ => job.poll().map(|()| most)?,
                };
                let few = parents.fill(&rest[..count]);
                job.rules.expand(few, &mut children)?;
                rest = &rest[count..];

                let mut new = children.slots().map(|slot| K::load(slot, job.width));
                if let Some(digest) = &self.digest {
                    let hashes = children.slots().map(xxh3_64);
                    digest.fetch_add(hashes.fold(0, u64::wrapping_add), Relaxed);
                }
                match self.purpose {
                    Purpose::Search => meter.generate(new.len() as u64),
                    Purpose::Repeat => {}
                    Purpose::Digest => continue,
                }
                while new.len() > 0 {
                    let held = keys.len();
                    keys.extend(new.by_ref().take(room));
                    room = room.saturating_sub(keys[held..].iter().map(K::weight).sum());
                    if room == 0 {
                        self.send(&mut keys, &mut spare)?;
                        room = piece;
                    }
                }
            }
        }
    }

    /// Takes `states` as if they were successors.
    pub fn add(&self, states: &[State]) -> Result<(), Halt> {
        let keys = states.iter().map(|it| K::from_state(it, self.job.width));
        self.send(&mut keys.collect(), &mut Vec::new())
    }

    /// Sorts `keys`, and sends them all to their owners.
    fn send(&self, keys: &mut Vec<K>, spare: &mut Vec<K>) -> Result<(), Halt> {
        if keys.is_empty() {
            return Ok(());
        }
        K::sort(keys, spare);
        dedup(keys);
        let processes = self.job.processes;
        let mut encoders = Vec::from_iter((0..processes).map(|_| Encoder::new(self.job.width)));
        match &mut encoders[..] {
            [only] => keys.iter().for_each(|key| only.push(key)),
            all => keys
                .iter()
                .for_each(|key| all[owner(key, processes)].push(key)),
        }
        keys.clear();
        encoders.iter_mut().for_each(Encoder::finish);
        let messages = Vec::from_iter(encoders.into_iter().map(|encoder| encoder.bytes));
        // The lock also makes this process's threads take turns with the peers.
        let mut runs = lock(&self.runs);
        let _lease = self.job.lease(messages.iter().map(Vec::capacity).sum())?;
        self.job.peers.send(messages, &mut |it| runs.push_bytes(it))
    }

    /// Receives until every process has sent all that it has.
    pub fn finish(self) -> Result<Vec<Arc<SortedRun<'a>>>, Halt> {
        let receive = &mut |bytes| lock(&self.runs).push_bytes(bytes);
        self.job.peers.finish_step(receive)?;
        Ok(std::mem::take(&mut lock(&self.runs).runs))
    }
}
