//! The flags of `cluster-bfs`, and the team of processes that they describe.

#[cfg(feature = "cluster")]
mod children;

use std::path::PathBuf;
use std::time::Duration;
#[cfg(feature = "cluster")]
use std::{env, fs, io, net::TcpListener, path::Path};

use crate::run::Error;
#[cfg(feature = "cluster")]
use crate::{config::Text, engines::ClusterBfs};

#[derive(Default, clap::Args)]
pub(super) struct ClusterFlags {
    /// Run cluster-bfs in N processes on this machine
    #[arg(long, value_name = "N", conflicts_with = "hosts")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=64))]
    processes: Option<u8>,
    /// Machines for cluster-bfs, as host:port lines; set SEARCH_CLUSTER_TOKEN
    #[arg(long, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// Which of the hosts this process is, from 0
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,
    /// How long a peer may take to join, or stay silent [default: 20s]
    #[arg(long, value_name = "TIME", value_parser = crate::cli::arguments::quantities::duration)]
    peer_timeout: Option<Duration>,
}

/// The bytes of each input file.
type Files = Vec<Vec<u8>>;

/// This process's place in a cluster, which by default is a cluster of one.
#[derive(Default)]
pub(super) struct Team {
    /// Process 0 writes the results.
    pub process: usize,
    /// How many processes share this machine, where that is known.
    pub neighbours: Option<usize>,
    /// What the parent read, in a child. Pipes can be read only once.
    pub inputs: Files,
    #[cfg(feature = "cluster")]
    pub engine: ClusterBfs,
    #[cfg(feature = "cluster")]
    children: children::Children,
}

impl Team {
    /// Starts the children, or finds the parent. `inputs` is asked for only to give to children.
    pub fn form(
        flags: &ClusterFlags,
        wants_cluster: bool,
        inputs: impl FnOnce() -> Files,
    ) -> Result<Self, Error> {
        let flag = match (flags.processes, &flags.hosts, flags.peer_timeout) {
            (Some(_), ..) => "--processes",
            (_, Some(_), _) => "--hosts",
            (.., Some(_)) => "--peer-timeout",
            _ => return Ok(Self::default()),
        };
        #[cfg(feature = "cluster")]
        if wants_cluster {
            return Self::form_cluster(flags, inputs);
        }
        let _ = (wants_cluster, inputs);
        Err(Error::invalid(match cfg!(feature = "cluster") {
            true => format!("{flag} needs `--engine cluster-bfs`"),
            false => format!("{flag} needs a build with `--features cluster`"),
        }))
    }
}

#[cfg(feature = "cluster")]
impl Team {
    fn form_cluster(flags: &ClusterFlags, inputs: impl FnOnce() -> Files) -> Result<Self, Error> {
        let timeout = flags.peer_timeout.unwrap_or(ClusterBfs::DEFAULT_TIMEOUT);
        let mut team = match (flags.processes, &flags.hosts, flags.process) {
            (Some(count @ 2..), ..) => Self::on_this_machine(count.into(), timeout, inputs)?,
            (_, Some(hosts), Some(process)) => Self::among_hosts(hosts, process)?,
            _ => Self::default(),
        };
        team.engine = team.engine.timeout(timeout);
        Ok(team)
    }

    fn among_hosts(path: &Path, process: usize) -> Result<Self, Error> {
        const TOKEN: &str = "SEARCH_CLUSTER_TOKEN";
        let invalid = |cause: String| Error::invalid(format!("{}: {cause}", path.display()));
        let bytes = fs::read(path).map_err(|cause| invalid(cause.to_string()))?;
        let text = Text::decode(&bytes).map_err(|cause| invalid(cause.to_string()))?;
        let lines = text.as_str().lines();
        let hosts = lines.filter_map(|line| Some(line.split('#').next()?.trim()));
        let engine = ClusterBfs::new(hosts.filter(|host| !host.is_empty()), process);
        let engine = engine.map_err(|error| invalid(error.to_string()))?;
        let token = env::var_os(TOKEN).unwrap_or_default();
        let engine = engine.token(token.as_encoded_bytes());
        let checked = engine.check_token();
        checked.map_err(|error| Error::invalid(format!("{error} in {TOKEN}")))?;
        Ok(Self {
            process,
            engine,
            ..Self::default()
        })
    }

    fn on_this_machine(
        count: usize,
        timeout: Duration,
        inputs: impl FnOnce() -> Files,
    ) -> Result<Self, Error> {
        let failed =
            |cause: io::Error| Error::environment(format!("cannot start the cluster: {cause}"));
        // Each process keeps the port that the system gave it, so nothing else can take it.
        let listener = TcpListener::bind("127.0.0.1:0").map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?.to_string();
        let mut team = Self::default();
        let (hosts, token) = if let Some(process) = children::child_index() {
            let setup = children::meet_parent(&address).map_err(failed)?;
            (team.process, team.inputs) = (process, setup.inputs);
            (setup.hosts, setup.token)
        } else {
            let started = team.children.start(count, address, inputs(), timeout);
            started.map(|it| (it.hosts, it.token)).map_err(failed)?
        };
        team.neighbours = Some(count);
        team.engine = ClusterBfs::new(hosts, team.process)?
            .listener(listener)
            .token(token);
        Ok(team)
    }
}
