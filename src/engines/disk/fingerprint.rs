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
use super::shard::Peers;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Fingerprint {
    /// The same for every search of one puzzle.
    pub puzzle: u64,
    /// The same, under its former identity.
    former: Option<u64>,
    /// A hash of the puzzle's `rules_id`, on which peers must agree too.
    pub rules_id: Option<u64>,
    /// The states that this search begins from.
    pub starts: u64,
    /// Whether it seeks a goal, or explores.
    pub solves: bool,
    /// Whether it visits one state of each class of symmetric ones.
    pub is_reduced: bool,
}

impl Fingerprint {
    pub fn of(job: &Job<'_>, identity: &Identity, peers: &dyn Peers) -> Result<Self, Halt> {
        let mut starts = Hash::default();
        starts.set(&mut job.starts.clone());
        let former = identity.former.as_ref().map(|it| probe(job, it, peers));
        Ok(Self {
            puzzle: probe(job, &identity.bytes, peers)?,
            former: former.transpose()?,
            rules_id: job.rules_id,
            starts: starts.0.digest(),
            solves: job.solves,
            is_reduced: job.is_reduced,
        })
    }

    /// Claims this process's place for this search under the work folder `root`.
    pub fn open_folder(&self, root: &Path, peers: &dyn Peers) -> Result<Folder, Error> {
        let aim = if self.solves { "solve" } else { "explore" };
        // Solving and exploring may have different symmetries, so each has a folder to itself.
        let root = match self.is_reduced {
            true => &root.join(format!("{aim}-with-symmetry")),
            false => root,
        };
        let search = format!("{aim}-{:016x}", self.starts);
        let former = self.former.filter(|&it| Folder::belongs_to(root, it));
        let puzzle = former.unwrap_or(self.puzzle);
        Folder::open(root, puzzle, &search, peers.index(), peers.count())
    }
}

/// Hashes a puzzle's starts and goals, and all that it says about each state of a pseudo-random walk.
fn probe(job: &Job<'_>, identity: &[u8], peers: &dyn Peers) -> Result<u64, Halt> {
    let (rules, mut hash) = (job.rules, Hash::default());
    hash.bytes(identity);
    hash.number(job.width.map_or(u64::MAX, |width| width as u64));
    hash.number(job.is_reversible.into());
    let [mut starts, mut goals] = rules.starts_and_goals(MOST_ENDS)?;
    hash.set(&mut starts);
    hash.set(&mut goals);

    let mut bytes = 0;
    let (mut before, mut next): (Option<State>, Option<State>) = (None, None);
    for _ in 0..STEPS {
        peers.check()?;
        job.budget.poll()?;
        let Some(state) = next.or_else(|| hash.pick(&starts).cloned()) else {
            break;
        };
        let mut batch = Batch::default();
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
        if job.width.is_none() && bytes > MOST_BYTES {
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
