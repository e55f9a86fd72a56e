//! Starting and reaping the other processes of `--processes`.
//!
//! A child is this program with the same arguments. It writes its address on standard error, and
//! on standard input gets every address, a fresh token and the input files. That pipe closes
//! however the parent ends, and the child ends with it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{env, thread};

use serde::{Deserialize, Serialize};

/// The variable that tells a process that it is a child, and which.
const CHILD: &str = "SEARCH_CLUSTER_CHILD";
const ANNOUNCEMENT: &str = "listening on ";

#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub hosts: Vec<String>,
    pub token: [u8; 32],
    /// The bytes of each input file.
    pub inputs: Vec<Vec<u8>>,
}

/// Dropping them ends and reaps them.
#[derive(Default)]
pub(super) struct Children(Vec<Child>);

impl Children {
    /// Starts processes 1 to `count - 1`. This one, at `address`, is process 0.
    pub fn start(
        &mut self,
        count: usize,
        address: String,
        inputs: Vec<Vec<u8>>,
        timeout: Duration,
    ) -> io::Result<Setup> {
        let mut threads = Vec::new();
        for index in 1..count {
            let child = Command::new(env::current_exe()?)
                .args(env::args_os().skip(1))
                .env(CHILD, index.to_string())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()?;
            threads.push(work_pipes(self.0.push_mut(child))?);
        }
        let mut setup = Setup {
            hosts: vec![address],
            token: [0; 32],
            inputs,
        };
        getrandom::fill(&mut setup.token).map_err(|cause| io::Error::other(cause.to_string()))?;
        for (index, (address, _)) in (1..).zip(&threads) {
            let address = address.recv_timeout(timeout);
            let silent = |_| io::Error::other(format!("process {index} did not come up"));
            setup.hosts.push(address.map_err(silent)?);
        }
        let bytes = postcard::to_extend(&setup, Vec::new()).map_err(io::Error::other)?;
        let message: Arc<[u8]> = [&bytes.len().to_le_bytes(), &bytes[..]].concat().into();
        for (_, sender) in threads {
            let _ = sender.send(Arc::clone(&message));
        }
        Ok(setup)
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        // By now a child has committed all that it ever will, or it is frozen.
        for child in &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Gives a child's address, and takes the message for it.
type PipeThread = (mpsc::Receiver<String>, mpsc::Sender<Arc<[u8]>>);

/// A thread works each child's pipes, so that a frozen child blocks nothing else.
fn work_pipes(child: &mut Child) -> io::Result<PipeThread> {
    let pipes = child.stdin.take().zip(child.stderr.take());
    let (mut stdin, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let (tell_address, address) = mpsc::channel();
    let (message, await_message) = mpsc::channel::<Arc<[u8]>>();
    thread::Builder::new().spawn(move || -> Option<u64> {
        let mut stderr = BufReader::new(stderr);
        let mut lines = stderr.by_ref().lines().map_while(Result::ok);
        let address = lines.find_map(|line| line.strip_prefix(ANNOUNCEMENT).map(str::to_owned))?;
        tell_address.send(address).ok()?;
        stdin.write_all(&await_message.recv().ok()?).ok()?;
        // Whatever goes wrong in a child, the parent hears of it over the network, and says so.
        io::copy(&mut stderr, &mut io::sink()).ok()
    })?;
    Ok((address, message))
}

pub(super) fn child_index() -> Option<usize> {
    env::var(CHILD).ok()?.parse().ok()
}

/// A child's side of [`Children::start`].
pub(super) fn meet_parent(address: &str) -> io::Result<Setup> {
    writeln!(io::stderr(), "{ANNOUNCEMENT}{address}")?;
    let mut length = [0; size_of::<usize>()];
    io::stdin().read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_le_bytes(length)];
    io::stdin().read_exact(&mut bytes)?;
    thread::Builder::new().spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(4);
    })?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
