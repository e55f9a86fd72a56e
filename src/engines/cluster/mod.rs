//! Breadth-first search across processes, over timely dataflow.
//!
//! Each process runs the sweep of [`DiskBfs`](super::DiskBfs) on the states that hash to it, and
//! sends sorted, compressed successors to their owners. Timely's timestamps separate the depths, and
//! its progress tracking says when one is finished. This module adds what timely leaves out: knowing
//! who a peer is, keeping the traffic secret and whole, and noticing when a peer is gone.

mod channel;
mod mailbox;
mod members;
mod session;
mod worker;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::disk::fingerprint::{self, Identity};
use super::disk::job::{Job, Peers};
use super::disk::sweep::{Sweep, info, search};
use crate::puzzle::Puzzle;
use crate::run::{Census, Engine, EngineInfo, Error, Finding, Halt, Run, lock};
use channel::Token;
use members::Members;
use session::Session;

/// Breadth-first search in several processes, each of which holds only its share of the states.
///
/// Every process must run the same searches, in the same order and on the same number of
/// threads, and each gets the whole result. It needs [`Puzzle::packing`] or
/// [`Puzzle::compact`], and finds the fewest moves, which are the cheapest unless the puzzle has
/// costs. Traffic is encrypted.
///
/// The processes connect at their first search, and stay connected until the engine and its
/// clones are dropped. The default is a cluster of one, which opens no socket.
///
/// ```
/// use std::net::TcpListener;
/// use puzzle_search::Search;
/// use puzzle_search::engines::ClusterBfs;
/// use puzzle_search::puzzles::corners::{Corners, CornersConfig};
///
/// let corners = Corners::new(&CornersConfig::new(["......"; 6]))?;
/// let [first, second] = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
/// let hosts = [first.local_addr()?.to_string(), second.local_addr()?.to_string()];
/// let first = ClusterBfs::new(&hosts, 0)?.listener(first);
/// let second = ClusterBfs::new(&hosts, 1)?.listener(second);
///
/// // A thread stands in for the other machine.
/// let report = std::thread::scope(|scope| {
///     scope.spawn(|| Search::new().solve(&corners, &second));
///     Search::new().solve(&corners, &first)
/// })?;
/// assert_eq!(report.cost(), Some(16));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClusterBfs {
    members: Members,
    session: Arc<Mutex<Option<Session>>>,
    work_dir: Option<PathBuf>,
    pub(crate) identity: Identity,
}

impl ClusterBfs {
    #[cfg(feature = "cli")]
    pub(crate) const DEFAULT_TIMEOUT: Duration = members::DEFAULT_TIMEOUT;

    /// Process number `process`, from 0, of a cluster with one `host:port` for each process.
    ///
    /// # Errors
    ///
    /// Fails if an address is malformed or repeated, or there is none for `process`.
    pub fn new(
        hosts: impl IntoIterator<Item = impl AsRef<str>>,
        process: usize,
    ) -> Result<Self, Error> {
        let mut cluster = Self::default();
        cluster.members.hosts = hosts.into_iter().map(|host| host.as_ref().into()).collect();
        cluster.members.process = process;
        cluster.members.check_hosts().map(|()| cluster)
    }

    /// The secret that the processes share, which is never sent. `openssl rand -hex 32` makes a good
    /// one. An empty one counts as none, and a search refuses any other of fewer than 32 bytes.
    ///
    /// It is required unless every host is on loopback. The default there is a secret in a file
    /// that only this user can read, so no other user's process can join.
    pub fn token(mut self, secret: impl AsRef<[u8]>) -> Self {
        self.reconnect().token = Token(secret.as_ref().to_vec());
        self
    }

    /// How long a peer may take to join, and then stay silent, before the search fails. The
    /// default is 20 seconds, the least a tenth of a second, and the most a day.
    pub fn timeout(mut self, limit: Duration) -> Self {
        let limit = limit.clamp(Duration::from_millis(100), Duration::from_hours(24));
        self.reconnect().timeout = Some(limit);
        self
    }

    /// Accepts peers on a socket that is already open, instead of binding this process's address.
    pub fn listener(mut self, listener: TcpListener) -> Self {
        self.reconnect().listener = Some(Arc::new(listener));
        self
    }

    /// Keeps this process's layers in `folder` instead of memory, so that a restarted cluster
    /// resumes from the last layer that all finished. The processes may share one folder.
    pub fn work_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.work_dir = Some(folder.into());
        self
    }

    /// As [`DiskBfs::identity`](super::DiskBfs::identity). Peers must agree on it too.
    pub fn identity(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.identity.bytes = bytes.as_ref().to_vec();
        self
    }

    pub(crate) fn check_token(&self) -> Result<(), Error> {
        self.members.check_token()
    }

    /// Gives up the connections that clones share, since they were made with other settings.
    fn reconnect(&mut self) -> &mut Members {
        self.session = Arc::default();
        &mut self.members
    }

    /// Makes sure that every process has the same search, and runs it.
    fn sweep(&self, job: Job<'_>, sweep: Sweep<'_>) -> Result<(), Halt> {
        let puzzle = fingerprint::of_puzzle(&job, &self.identity.bytes)?;
        let search = (job.solves, fingerprint::of_starts(&job), job.rules_id);
        let threads = job.budget.threads();
        let all = job.gather(&(job.process, job.is_reduced, puzzle, search, threads))?;
        for (peer, is_reduced, its_puzzle, its_search, its_threads) in all {
            let fault = if is_reduced != job.is_reduced {
                "differs in whether it uses symmetry"
            } else if its_puzzle != puzzle {
                "holds another puzzle"
            } else if its_search != search {
                "runs another search of the same puzzle"
            } else if its_threads != threads {
                &format!("has a thread count of {its_threads}, but this process has {threads}")
            } else {
                continue;
            };
            return Err(Error::invalid(format!("{} {fault}", self.members.name(peer))).into());
        }
        let open = |root: &PathBuf| self.identity.open_folder(&job, root, puzzle);
        let folder = self.work_dir.as_ref().map(open).transpose()?;
        let folder = folder.as_ref();
        sweep(&Job { folder, ..job })
    }

    fn host(&self, mut job: Job<'_>, sweep: Sweep<'_>) -> Result<(), Halt> {
        self.check_token()?;
        if self.members.hosts.len() <= 1 {
            return self.sweep(job, sweep);
        }
        (job.process, job.processes) = (self.members.process, self.members.hosts.len());
        let mut slot = lock(&self.session);
        if let Some(session) = &*slot {
            let mut has_begun = false;
            let ending = session.search(job.budget, &mut |peers| {
                has_begun = true;
                self.sweep(Job { peers, ..job }, sweep)
            });
            match ending {
                // A peer that left after the last search may come back with a new engine.
                Err(halt) if !has_begun && session.was_closed_by(&halt) => *slot = None,
                ending => return ending,
            }
        }
        let session = slot.insert(Session::start(&self.members)?);
        let search = &mut |peers: &dyn Peers| self.sweep(Job { peers, ..job }, sweep);
        session.search(job.budget, search)
    }
}

impl Engine for ClusterBfs {
    fn info(&self) -> EngineInfo {
        info("cluster-bfs", "Breadth-first search across processes")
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
