//! Breadth-first search across processes, over timely dataflow.
//!
//! Each process runs the sweep of [`DiskBfs`](super::DiskBfs) on the states that hash to it, and
//! sends sorted, compressed successors to their owners. This module adds what timely leaves out:
//! knowing who a peer is, and noticing when it is gone.

mod courier;
mod handshake;
mod join;
mod link;
mod reason;

use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::disk::shared::{self, Alone, Fingerprint, Folder, Job, Peers, Venue};
use crate::puzzle::Puzzle;
use crate::run::{Census, Engine, EngineInfo, Error, Finding, Halt, Need, Run, StopReason};
use courier::Courier;
use handshake::{Hello, Token};

/// Breadth-first search in several processes, each of which holds only its share of the states.
///
/// Every process must run the same searches, in the same order and on the same number of
/// threads, and each gets the whole result. It needs [`Puzzle::packing`], and finds the fewest
/// moves, which are the cheapest unless the puzzle has costs. Traffic is not encrypted.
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
#[derive(Clone, Debug)]
#[must_use]
pub struct ClusterBfs {
    hosts: Vec<String>,
    process: usize,
    listener: Option<Arc<TcpListener>>,
    token: Token,
    timeout: Duration,
    work_dir: Option<PathBuf>,
    identity: Vec<u8>,
}

/// A cluster of one, which opens no socket.
impl Default for ClusterBfs {
    fn default() -> Self {
        Self {
            hosts: Vec::new(),
            process: 0,
            listener: None,
            token: Token::default(),
            timeout: Self::DEFAULT_TIMEOUT,
            work_dir: None,
            identity: Vec::new(),
        }
    }
}

impl ClusterBfs {
    pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

    /// Process number `process`, from 0, of a cluster with one `host:port` for each process.
    ///
    /// # Errors
    ///
    /// Fails if an address is malformed or repeated, or there is none for `process`.
    pub fn new(
        hosts: impl IntoIterator<Item = impl AsRef<str>>,
        process: usize,
    ) -> Result<Self, Error> {
        let hosts: Vec<String> = hosts.into_iter().map(|host| host.as_ref().into()).collect();
        for (index, host) in hosts.iter().enumerate() {
            if host_name(host).is_none() {
                let fault = format!("`{host}` is not an address; write it as `host:port`");
                return Err(Error::invalid(fault));
            }
            if hosts[..index].contains(host) {
                let fault = format!("`{host}` is listed twice; give each process its own port");
                return Err(Error::invalid(fault));
            }
        }
        if process >= hosts.len() {
            return Err(Error::invalid(format!(
                "there is no process {process} among {} hosts, which count from 0",
                hosts.len()
            )));
        }
        Ok(Self {
            hosts,
            process,
            ..Self::default()
        })
    }

    /// The secret that the processes share, which is required unless every host is on loopback.
    /// It is never sent. An empty one counts as none.
    pub fn token(mut self, secret: impl AsRef<[u8]>) -> Self {
        self.token = Token::new(secret.as_ref());
        self
    }

    /// How long a peer may take to join, and then stay silent, before the search fails. The
    /// default is 20 seconds, the least a tenth of a second, and the most a day.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = limit.clamp(Duration::from_millis(100), Duration::from_hours(24));
        self
    }

    /// Accepts peers on a socket that is already open, instead of binding this process's address.
    pub fn listener(mut self, listener: TcpListener) -> Self {
        self.listener = Some(Arc::new(listener));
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
        self.identity = bytes.as_ref().to_vec();
        self
    }

    /// How messages refer to a process.
    fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.hosts[process])
    }

    pub(crate) fn require_token(&self) -> Result<(), Error> {
        match self.hosts.iter().find(|host| !is_loopback(host)) {
            Some(host) if self.token.is_none() => Err(Error::invalid(format!(
                "{host} is not a loopback address, so the cluster needs a token: \
                 a long random secret that every process is given"
            ))),
            _ => Ok(()),
        }
    }

    fn sweep(&self, job: &mut Job<'_>, search: Fingerprint, peers: &dyn Peers) -> Result<(), Halt> {
        let open = |path: &PathBuf| Folder::open(path, search, peers);
        let folder = self.work_dir.as_ref().map(open).transpose()?;
        job.sweep(peers, folder.as_ref())
    }
}

impl Engine for ClusterBfs {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("cluster-bfs", "Breadth-first search across processes")
            .needing(Need::Packing)
            .exploring()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        shared::solve(self, run)
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        shared::explore(self, run, census)
    }
}

impl Venue for ClusterBfs {
    fn host(&self, job: &mut Job<'_>) -> Result<(), Halt> {
        self.require_token()?;
        let budget = job.budget;
        if self.hosts.len() <= 1 {
            let search = Fingerprint::of(job, &self.identity, &|| budget.poll())?;
            return self.sweep(job, search, &Alone);
        }
        // Limits wait until the peers can be told, or they would be left out of step.
        let poll = || match budget.poll() {
            Err(StopReason::Interrupted) => Err(StopReason::Interrupted),
            _ => Ok(()),
        };
        let search = Fingerprint::of(job, &self.identity, &poll)?;
        let hello = Hello::new(self.process, self.hosts.len(), budget.threads(), search);
        let sockets = join::join(self, &hello, &|note| budget.note(note), &poll)?;
        let courier = Courier::start(self, sockets)?;
        let result = self.sweep(job, search, &courier);
        courier.leave(result.as_ref().err());
        result
    }
}

/// The part of `host:port` before the port, if it has that shape.
fn host_name(address: &str) -> Option<&str> {
    let (host, port) = address.rsplit_once(':')?;
    let has_port = port.parse::<u16>().is_ok_and(|port| port > 0);
    let has_host = !host.is_empty() && !host.contains(|c: char| c.is_whitespace() || c == '/');
    (has_port && has_host).then(|| host.trim_start_matches('[').trim_end_matches(']'))
}

/// Goes by the spelling alone, since a look-up could answer differently the next time.
fn is_loopback(address: &str) -> bool {
    host_name(address).is_some_and(|host| {
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
