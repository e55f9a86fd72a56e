//! Naming a puzzle by a sample of how it behaves.
//!
//! This turns most other puzzles away at once, but proves nothing about the moves that it misses.
//! Fingerprints are stored, so nothing here may change: not the walk, the hash or the constants.
//! Lists are sorted before they are hashed, which leaves a puzzle free to reorder its moves.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3Default;

use super::folder::Folder;
use super::job::{Batch, Job};
use super::key::State;
use crate::run::{Error, Halt};

/// How many starts and goals are looked at.
const MOST_ENDS: usize = 4096;
/// How many states the walk visits.
const STEPS: usize = 256;
/// A walk among compact states ends after this many bytes of them, since a move may double one.
const MOST_BYTES: usize = 1 << 18;

/// The caller's bytes that tell this puzzle from others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity {
    pub bytes: Vec<u8>,
    /// Those that it may have had in an earlier release, whose folders it takes over.
    pub former: Option<Vec<u8>>,
}

impl Identity {
    /// Claims this process's place in the work folder `root`, if `puzzle` is its fingerprint.
    pub fn open_folder(&self, job: &Job<'_>, root: &Path, puzzle: u64) -> Result<Folder, Halt> {
        let aim = if job.solves { "solve" } else { "explore" };
        // Solving and exploring may have different symmetries, so each has a folder to itself.
        let root = match job.is_reduced {
            true => &root.join(format!("{aim}-with-symmetry")),
            false => root,
        };
        let search = format!("{aim}-{:016x}", of_starts(job));
        let former = self.former.as_ref().map(|former| of_puzzle(job, former));
        let former = former
            .transpose()?
            .filter(|&it| Folder::belongs_to(root, it));
        let puzzle = former.unwrap_or(puzzle);
        Folder::open(root, puzzle, &search, job.process, job.processes).map_err(Halt::from)
    }
}

/// Hashes the states that this search begins from.
pub(crate) fn of_starts(job: &Job<'_>) -> u64 {
    let mut hash = Hash::default();
    hash.set(&mut job.starts.to_vec());
    hash.0.digest()
}

/// Hashes a puzzle's starts and goals, and all that it says about each state of a pseudo-random walk.
pub(crate) fn of_puzzle(job: &Job<'_>, identity: &[u8]) -> Result<u64, Halt> {
    let (rules, mut hash) = (job.rules, Hash::default());
    hash.bytes(identity);
    hash.number(match job.width.is_compact {
        true => u64::MAX,
        false => job.width.bytes as u64,
    });
    hash.number(job.is_reversible.into());
    let [mut starts, mut goals] = rules.starts_and_goals(MOST_ENDS)?;
    hash.set(&mut starts);
    hash.set(&mut goals);

    let mut bytes = 0;
    let (mut before, mut next): (Option<State>, Option<State>) = (None, None);
    for _ in 0..STEPS {
        job.poll()?;
        let Some(state) = next.or_else(|| hash.pick(&starts).cloned()) else {
            break;
        };
        let mut batch = Batch::new(job.width);
        batch.push(state.len()).copy_from_slice(&state);
        hash.number(rules.classify(&batch)?[0] as u64);

        let mut moves = rules.moves(&state)?;
        moves.sort_unstable();
        for (successor, cost) in &moves {
            hash.bytes(successor);
            hash.number(*cost);
        }
        // A false promise here would make the search go round for ever.
        let successors = Vec::from_iter(moves.into_iter().map(|(successor, _)| successor));
        if let Some(before) = before.filter(|it| job.is_reversible && !successors.contains(it)) {
            rules.tell_apart(&before, &successors)?;
            let fault =
                "it says that every move can be undone, but one cannot; `check` shows which";
            return Err(Error::broken_contract(fault).into());
        }
        bytes += successors.iter().map(Vec::len).sum::<usize>();
        if job.width.is_compact && bytes > MOST_BYTES {
            break;
        }
        next = hash.pick(&successors).cloned();
        before = next.is_some().then_some(state);
    }
    Ok(hash.0.digest())
}

#[derive(Default)]
struct Hash(Xxh3Default);

impl Hash {
    fn number(&mut self, number: u64) {
        self.0.update(&number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.update(bytes);
    }

    fn set(&mut self, states: &mut Vec<State>) {
        states.sort_unstable();
        states.dedup();
        self.number(states.len() as u64);
        states.iter().for_each(|state| self.bytes(state));
    }

    /// Chooses an item by the hash so far.
    fn pick<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.0.digest().checked_rem(items.len() as u64)? as usize)
    }
}
