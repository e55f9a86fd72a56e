//! The team of processes that runs `cluster-bfs`: on `--hosts`, or the children of `--processes`.
//!
//! A child is this program with the same arguments. It writes its address on standard error, and
//! on standard input gets every address, a fresh token and the input files. That pipe closes
//! however the parent ends, and the child ends with it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

use super::arguments::EngineSettings;
use super::exit::Exit;
use crate::config::Text;
use crate::engines::ClusterBfs;
use crate::run::Error;

/// The variable that tells a process that it is a child, and which.
const CHILD: &str = "SEARCH_CLUSTER_CHILD";
const ANNOUNCEMENT: &str = "listening on ";

/// The bytes of each input file.
type Files = Vec<Vec<u8>>;

/// What the parent tells its children.
#[derive(Default, Serialize, Deserialize)]
struct Setup {
    hosts: Vec<String>,
    token: [u8; 32],
    inputs: Files,
}

/// This process's place in a cluster. Dropping it ends and reaps any children.
#[derive(Default)]
pub struct Team {
    /// Process 0 writes the results.
    pub process: usize,
    /// What the parent read, in a child. Pipes can be read only once.
    pub inputs: Files,
    children: Vec<Child>,
}

impl Team {
    /// Starts the children, or finds the parent, and gives the engine that joins them. `inputs` is
    /// asked for only to give to children.
    pub fn form(
        &mut self,
        settings: &EngineSettings,
        inputs: impl FnOnce() -> Files,
    ) -> Result<ClusterBfs, Error> {
        let timeout = settings.peer_timeout.unwrap_or(ClusterBfs::DEFAULT_TIMEOUT);
        self.process = settings.process.unwrap_or(0);
        let engine = match (settings.processes, &settings.hosts) {
            (Some(count @ 2..), _) => self.on_this_machine(count, timeout, inputs)?,
            (_, Some(hosts)) => self.among_hosts(hosts)?,
            _ => ClusterBfs::default(),
        };
        Ok(engine.timeout(timeout))
    }

    fn among_hosts(&self, path: &Path) -> Result<ClusterBfs, Error> {
        const TOKEN: &str = "SEARCH_CLUSTER_TOKEN";
        let invalid = |cause: String| Error::invalid(format!("{}: {cause}", path.display()));
        let bytes = fs::read(path).map_err(|cause| invalid(cause.to_string()))?;
        let text = Text::decode(&bytes).map_err(|cause| invalid(cause.to_string()))?;
        let lines = text.as_str().lines();
        let hosts = lines.filter_map(|line| Some(line.split('#').next()?.trim()));
        let engine = ClusterBfs::new(hosts.filter(|host| !host.is_empty()), self.process);
        let engine = engine.map_err(|error| invalid(error.to_string()))?;
        let token = env::var_os(TOKEN).unwrap_or_default();
        let engine = engine.token(token.as_encoded_bytes());
        let checked = engine.check_token();
        checked.map_err(|error| Error::invalid(format!("{error} in {TOKEN}")))?;
        Ok(engine)
    }

    fn on_this_machine(
        &mut self,
        count: u8,
        timeout: Duration,
        inputs: impl FnOnce() -> Files,
    ) -> Result<ClusterBfs, Error> {
        let failed = |cause| Error::environment(format!("cannot start the cluster: {cause}"));
        // Each process keeps the port that the system gave it, so nothing else can take it.
        let listener = TcpListener::bind("127.0.0.1:0").map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?.to_string();
        let mut setup = Setup::default();
        if let Some(index) = env::var(CHILD).ok().and_then(|index| index.parse().ok()) {
            setup = meet_parent(&address).map_err(failed)?;
            (self.process, self.inputs) = (index, setup.inputs);
        } else {
            (setup.hosts, setup.inputs) = (vec![address], inputs());
            self.start(count, &mut setup, timeout).map_err(failed)?;
        }
        let engine = ClusterBfs::new(setup.hosts, self.process)?;
        Ok(engine.listener(listener).token(setup.token))
    }

    /// Starts processes 1 to `count - 1`, completes `setup`, and sends it to them.
    fn start(&mut self, count: u8, setup: &mut Setup, timeout: Duration) -> io::Result<()> {
        let message = Arc::new(OnceLock::new());
        let mut addresses = Vec::new();
        for index in 1..count {
            let child = Command::new(env::current_exe()?)
                .args(env::args_os().skip(1))
                .env(CHILD, index.to_string())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()?;
            addresses.push(work_pipes(self.children.push_mut(child), message.clone())?);
        }
        getrandom::fill(&mut setup.token).map_err(|cause| io::Error::other(cause.to_string()))?;
        for (index, address) in (1..).zip(addresses) {
            let address = address.recv_timeout(timeout);
            let silent = |_| io::Error::other(format!("process {index} did not come up"));
            setup.hosts.push(address.map_err(silent)?);
        }
        let bytes = postcard::to_extend(&*setup, Vec::new()).map_err(io::Error::other)?;
        message.get_or_init(|| [&bytes.len().to_le_bytes(), &bytes[..]].concat());
        Ok(())
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        // By now a child has committed all that it ever will, or it is frozen.
        for child in &mut self.children {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

type Message = Arc<OnceLock<Vec<u8>>>;

/// Gives a child's address, and sends it `message` once there is one. A thread works each child's
/// pipes, so that a frozen child blocks nothing else.
fn work_pipes(child: &mut Child, message: Message) -> io::Result<mpsc::Receiver<String>> {
    let pipes = child.stdin.take().zip(child.stderr.take());
    let (mut stdin, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let (tell_address, address) = mpsc::channel();
    thread::Builder::new().spawn(move || -> Option<u64> {
        let mut stderr = BufReader::new(stderr);
        let mut lines = stderr.by_ref().lines().map_while(Result::ok);
        let address = lines.find_map(|line| line.strip_prefix(ANNOUNCEMENT).map(str::to_owned))?;
        tell_address.send(address).ok()?;
        stdin.write_all(message.wait()).ok()?;
        // Whatever goes wrong in a child, the parent hears of it over the network, and says so.
        io::copy(&mut stderr, &mut io::sink()).ok()
    })?;
    Ok(address)
}

/// A child's side of [`Team::start`].
fn meet_parent(address: &str) -> io::Result<Setup> {
    writeln!(io::stderr(), "{ANNOUNCEMENT}{address}")?;
    let mut length = [0; size_of::<usize>()];
    io::stdin().read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_le_bytes(length)];
    io::stdin().read_exact(&mut bytes)?;
    thread::Builder::new().spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(Exit::Broken as i32);
    })?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
