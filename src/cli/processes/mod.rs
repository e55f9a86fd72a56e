//! The flags of `cluster-bfs`, and the team of processes that they describe.

#[cfg(feature = "cluster")]
mod children;
#[cfg(feature = "cluster")]
mod cluster;

use std::path::PathBuf;
use std::time::Duration;

use crate::run::Error;

#[derive(Clone, Debug, Default, clap::Args)]
pub(super) struct ClusterFlags {
    /// Run cluster-bfs in N processes on this machine
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "hosts",
        hide_short_help = true
    )]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=64))]
    processes: Option<u8>,

    /// Run cluster-bfs on these machines, one host:port a line, sharing SEARCH_CLUSTER_TOKEN
    #[arg(
        long,
        value_name = "FILE",
        requires = "process",
        hide_short_help = true
    )]
    hosts: Option<PathBuf>,

    /// Which of the hosts this process is, from 0
    #[arg(long, value_name = "I", requires = "hosts", hide_short_help = true)]
    process: Option<usize>,

    /// How long a peer may take to join, or stay silent [default: 20s]
    #[arg(long, value_name = "TIME", hide_short_help = true, value_parser = super::arguments::quantities::duration)]
    peer_timeout: Option<Duration>,
}

/// This process's place in a cluster, which by default is a cluster of one.
#[derive(Default)]
pub(super) struct Team {
    process: usize,
    /// How many processes share this machine, where that is known.
    neighbours: Option<usize>,
    inputs: Option<Vec<u8>>,
    #[cfg(feature = "cluster")]
    engine: crate::engines::ClusterBfs,
    #[cfg(feature = "cluster")]
    _children: children::Children,
}

impl Team {
    /// Starts the children, or finds the parent. `inputs` is asked for only to give to children.
    pub fn form(
        flags: &ClusterFlags,
        wants_cluster: bool,
        inputs: impl FnOnce() -> Vec<u8>,
    ) -> Result<Self, Error> {
        let flag = match flags {
            ClusterFlags {
                processes: Some(_), ..
            } => "--processes",
            ClusterFlags { hosts: Some(_), .. } => "--hosts",
            ClusterFlags {
                peer_timeout: Some(_),
                ..
            } => "--peer-timeout",
            _ => return Ok(Self::default()),
        };
        #[cfg(feature = "cluster")]
        if wants_cluster {
            return cluster::form(flags, inputs);
        }
        let _ = (wants_cluster, inputs);
        Err(Error::invalid(match cfg!(feature = "cluster") {
            true => format!("{flag} needs `--engine cluster-bfs`"),
            false => format!("{flag} needs a build with `--features cluster`"),
        }))
    }

    /// What the parent read, in a child. Pipes can be read only once.
    pub fn inputs(&self) -> Option<&[u8]> {
        self.inputs.as_deref()
    }

    /// Whether this is the process that writes the results.
    pub fn reports(&self) -> bool {
        self.process == 0
    }

    /// This process's share of the cores, if it has to share.
    pub fn threads(&self) -> Option<usize> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Some((cores / self.neighbours?).max(1))
    }

    /// This process's share of the memory, if it has to share.
    pub fn memory(&self) -> Option<u64> {
        let neighbours = self.neighbours? as u64;
        Some(crate::run::default_memory_limit() / neighbours)
    }

    #[cfg(feature = "cluster")]
    pub fn engine(&self) -> crate::engines::ClusterBfs {
        self.engine.clone()
    }
}
