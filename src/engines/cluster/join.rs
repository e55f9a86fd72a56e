//! Connecting every process to every other, within a deadline.
//!
//! A process calls those before it and answers those after it. Each handshake has a thread of its
//! own, so a stranger who connects and says nothing holds nobody up.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::ClusterBfs;
use super::handshake::{Hello, Side, Token, shake};
use crate::run::{Error, Halt, StopReason};

const PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// How long a process that is about to refuse stays on, so that the others learn why.
const GRACE: Duration = Duration::from_secs(2);

enum Event {
    Met(Hello, TcpStream),
    /// A call to this process failed, and will be made again.
    Unanswered(usize, io::Error),
    Stranger(SocketAddr, io::Error),
}

/// What a thread needs in order to meet a peer.
#[derive(Clone)]
struct Envoy {
    hello: Hello,
    token: Token,
    timeout: Duration,
    events: Sender<Event>,
}

/// A socket to each process but this one.
pub(super) fn join(
    cluster: &ClusterBfs,
    hello: &Hello,
    note: &dyn Fn(&str),
    poll: &dyn Fn() -> Result<(), StopReason>,
) -> Result<Vec<Option<TcpStream>>, Halt> {
    let (own, count) = (cluster.process, cluster.hosts.len());
    let listener = listen(cluster).map_err(|cause| {
        Error::environment(format!("cannot listen as {}: {cause}", cluster.name(own)))
    })?;
    let (events, inbox) = mpsc::channel();
    let envoy = Envoy {
        hello: hello.clone(),
        token: cluster.token,
        timeout: cluster.timeout,
        events,
    };
    for (peer, host) in cluster.hosts[..own].iter().cloned().enumerate() {
        envoy.spawn(move |envoy| envoy.call(peer, &host));
    }

    let mut deadline = Instant::now() + cluster.timeout;
    let mut sockets: Vec<Option<TcpStream>> = (0..count).map(|_| None).collect();
    let mut excuses: Vec<Option<io::Error>> = (0..count).map(|_| None).collect();
    let mut missing: Vec<usize> = (0..count).filter(|&peer| peer != own).collect();
    let mut objection = None;
    while !missing.is_empty() && Instant::now() < deadline {
        poll()?;
        if let Ok((socket, from)) = listener.accept() {
            envoy.spawn(move |envoy| envoy.answer(socket, from));
        }
        match inbox.recv_timeout(PAUSE) {
            Ok(Event::Met(peer, socket)) => {
                let index = peer.process;
                if let Some(fault) = hello.objection_to(&peer) {
                    let known = (index < count).then(|| cluster.name(index));
                    let name = known.unwrap_or_else(|| format!("process {index}"));
                    objection.get_or_insert(format!("{name} {fault}"));
                    deadline = deadline.min(Instant::now() + GRACE);
                }
                if missing.contains(&index) {
                    missing.retain(|&other| other != index);
                    sockets[index] = Some(socket);
                }
            }
            // The token of process 0 is the right one. Any other may be an impostor's.
            Ok(Event::Unanswered(0, cause)) if cause.kind() == ErrorKind::PermissionDenied => {
                let fault = format!("{} refused this process: {cause}", cluster.name(0));
                return Err(Error::invalid(fault).into());
            }
            Ok(Event::Unanswered(peer, cause)) => excuses[peer] = Some(cause),
            Ok(Event::Stranger(from, cause)) => {
                note(&format!("dropped a connection from {from}: {cause}"));
            }
            Err(_) => {}
        }
    }
    if let Some(objection) = objection {
        return Err(Error::invalid(objection).into());
    }
    if missing.is_empty() {
        return Ok(sockets);
    }
    let absences = missing.iter().map(|&peer| {
        let excuse = excuses[peer].as_ref().map(|cause| format!(": {cause}"));
        let (name, timeout) = (cluster.name(peer), cluster.timeout);
        format!(
            "{name} did not join within {timeout:?}{}",
            excuse.unwrap_or_default()
        )
    });
    Err(Error::environment(absences.collect::<Vec<_>>().join("; ")).into())
}

fn listen(cluster: &ClusterBfs) -> io::Result<Arc<TcpListener>> {
    let listener = match &cluster.listener {
        Some(listener) => Arc::clone(listener),
        None => Arc::new(TcpListener::bind(&cluster.hosts[cluster.process])?),
    };
    listener.set_nonblocking(true)?;
    Ok(listener)
}

impl Envoy {
    /// If the system has no thread to give, the peer is reported as missing.
    fn spawn(&self, errand: impl FnOnce(Self) + Send + 'static) {
        let envoy = self.clone();
        let _ = thread::Builder::new().spawn(move || errand(envoy));
    }

    /// Calls until it is answered, or nobody waits for the answer.
    fn call(&self, peer: usize, host: &str) {
        let mut pause = PAUSE;
        loop {
            let met = self.connect(host);
            match met.and_then(|socket| self.meet(socket, Side::Caller)) {
                Ok(met) => return drop(self.events.send(met)),
                Err(cause) => match self.events.send(Event::Unanswered(peer, cause)) {
                    Ok(()) => thread::sleep(pause),
                    Err(_) => return,
                },
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn connect(&self, host: &str) -> io::Result<TcpStream> {
        let mut result = Err(ErrorKind::AddrNotAvailable.into());
        for address in host.to_socket_addrs()? {
            result = result.or_else(|_| TcpStream::connect_timeout(&address, self.timeout));
        }
        result
    }

    fn answer(&self, socket: TcpStream, from: SocketAddr) {
        let met = self.meet(socket, Side::Callee);
        let event = met.unwrap_or_else(|cause| Event::Stranger(from, cause));
        let _ = self.events.send(event);
    }

    fn meet(&self, mut socket: TcpStream, side: Side) -> io::Result<Event> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(self.timeout))?;
        socket.set_write_timeout(Some(self.timeout))?;
        let peer = shake(&mut socket, side, self.token, &self.hello)?;
        Ok(Event::Met(peer, socket))
    }
}
