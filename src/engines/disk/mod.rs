//! Breadth-first search over sorted, compressed layers, which need not fit in memory.
//!
//! No state is ever looked up. The successors of a layer are sorted in pieces, and one merge of
//! those pieces with the earlier layers drops every duplicate, so all reading and writing is
//! sequential. A cluster runs the same sweep in each process, on that process's share of the
//! states, and [`DiskBfs`] is the case of one process.

mod block;
mod codec;
mod expand;
pub(super) mod fingerprint;
mod folder;
pub(super) mod job;
mod key;
mod layers;
mod runs;
pub(super) mod sweep;

use std::path::PathBuf;

use crate::puzzle::Puzzle;
use crate::run::{Census, Engine, EngineInfo, Finding, Halt, Run};
use fingerprint::Identity;
use folder::Folder;
use job::Job;
use sweep::{Sweep, info, search};

/// Breadth-first search with its layers on disk, for spaces that outgrow memory.
///
/// It needs [`Puzzle::packing`] or [`Puzzle::compact`], and finds the fewest moves, which are the
/// cheapest unless the puzzle has costs.
///
/// With a [`work_dir`](Self::work_dir), a search that was stopped or killed
/// goes on from its last finished layer. It first checks the saved layers against the puzzle's
/// moves, unless [`Puzzle::rules_id`] shows that those are the same.
///
/// ```
/// use puzzle_search::Search;
/// use puzzle_search::engines::DiskBfs;
/// use puzzle_search::puzzles::corners::{Corners, CornersConfig};
///
/// let corners = Corners::new(&CornersConfig::new(["......"; 6]))?;
/// let folder = tempfile::tempdir()?;
/// let engine = DiskBfs::new().work_dir(folder.path());
///
/// assert_eq!(Search::new().node_limit(20_000).solve(&corners, &engine)?.cost(), None);
/// assert_eq!(Search::new().solve(&corners, &engine)?.cost(), Some(16));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DiskBfs {
    work_dir: Option<PathBuf>,
    pub(crate) identity: Identity,
}

impl DiskBfs {
    /// Works in a private folder, which is removed when the search ends. On Unix it lies in
    /// `/var/tmp`, unless `TMPDIR` names another place.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps each finished layer in `folder`, and resumes from those that are there.
    ///
    /// A folder serves every search of one puzzle, one at a time, and refuses any other puzzle.
    pub fn work_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.work_dir = Some(folder.into());
        self
    }

    /// Names the puzzle, as by its serialised config. A folder that was made under another name is
    /// refused at once, before any layer is checked.
    pub fn identity(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.identity.bytes = bytes.as_ref().to_vec();
        self
    }

    fn host(&self, job: Job<'_>, sweep: Sweep<'_>) -> Result<(), Halt> {
        let puzzle = fingerprint::of_puzzle(&job, &self.identity.bytes)?;
        let folder = &match &self.work_dir {
            Some(root) => self.identity.open_folder(&job, root, puzzle)?,
            None => Folder::temporary()?,
        };
        let folder = Some(folder);
        sweep(&Job { folder, ..job })
    }
}

impl Engine for DiskBfs {
    fn info(&self) -> EngineInfo {
        info("disk-bfs", "Breadth-first search on disk, which can resume")
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        search(&|job, sweep| self.host(job, sweep), run, None)
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        search(&|job, sweep| self.host(job, sweep), run, Some(census)).map(drop)
    }
}
