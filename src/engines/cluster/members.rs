//! Who is in a cluster, and how they join within a deadline.
//!
//! A process calls those before it and answers those after it. Each handshake has a thread of its
//! own, so a stranger who connects and says nothing holds nobody up.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde::{Deserialize, Serialize};

use super::channel::{Channel, SHORTEST_TOKEN, Side, Token};
use super::mailbox::Mailbox;
use crate::engines::disk::fingerprint::Fingerprint;
use crate::run::Error;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), ", protocol 4");
const PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// How long a process that is about to refuse stays on, so that the others learn why.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub(super) struct Members {
    pub hosts: Vec<String>,
    /// Which of them this process is.
    pub process: usize,
    pub listener: Option<Arc<TcpListener>>,
    pub token: Token,
    pub timeout: Duration,
}

impl Members {
    /// How messages refer to a process.
    pub fn name(&self, process: usize) -> String {
        match self.hosts.get(process) {
            Some(host) => format!("process {process} ({host})"),
            None => format!("process {process}"),
        }
    }

    pub fn check_hosts(&self) -> Result<(), Error> {
        let (hosts, process) = (&self.hosts, self.process);
        for (index, host) in hosts.iter().enumerate() {
            if name_and_port(host).is_none() {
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
        Ok(())
    }

    pub fn check_token(&self) -> Result<(), Error> {
        let remote = self.hosts.iter().find(|host| !is_loopback(host));
        let fault = match (self.token.0.len(), remote) {
            (0, None) | (SHORTEST_TOKEN.., _) => return Ok(()),
            (0, Some(host)) => {
                format!("{host} is not a loopback address, so the cluster needs a token")
            }
            _ => format!("a token of fewer than {SHORTEST_TOKEN} bytes could be guessed"),
        };
        Err(Error::invalid(format!(
            "{fault}; make one with `openssl rand -hex 32` and give it to every process"
        )))
    }

    fn listen(&self) -> io::Result<Arc<TcpListener>> {
        let listener = match &self.listener {
            Some(listener) => Arc::clone(listener),
            None => Arc::new(TcpListener::bind(&self.listening_addresses(resolve)?[..])?),
        };
        listener.set_nonblocking(true)?;
        Ok(listener)
    }

    /// A name may mean another address here than it does to a peer: Debian maps a machine's own
    /// to 127.0.1.1. So a named process listens on every interface, unless all are on loopback.
    fn listening_addresses(
        &self,
        resolve: impl Fn(&str) -> io::Result<Vec<SocketAddr>>,
    ) -> io::Result<Vec<SocketAddr>> {
        let own = &self.hosts[self.process];
        if is_loopback(own) || own.parse::<SocketAddr>().is_ok() {
            return resolve(own);
        }
        let mut remote = Vec::new();
        for host in &self.hosts {
            match resolve(host) {
                Ok(addresses) => remote.extend(addresses.iter().map(SocketAddr::ip)),
                // Its machine may not be up yet.
                Err(_) => remote.push(Ipv4Addr::UNSPECIFIED.into()),
            }
        }
        remote.retain(|ip| !ip.is_loopback());
        if remote.is_empty() {
            return resolve(own);
        }
        let every_interface: IpAddr = match remote.iter().any(IpAddr::is_ipv4) {
            true => Ipv4Addr::UNSPECIFIED.into(),
            false => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (_, port) = name_and_port(own).ok_or(ErrorKind::InvalidInput)?;
        Ok(vec![SocketAddr::new(every_interface, port)])
    }
}

/// The parts of `host:port`, if it has that shape.
fn name_and_port(address: &str) -> Option<(&str, u16)> {
    let (host, port) = address.rsplit_once(':')?;
    let port = port.parse().ok().filter(|&port| port > 0)?;
    let has_host = !host.is_empty() && !host.contains(|c: char| c.is_whitespace() || c == '/');
    has_host.then(|| (host.trim_start_matches('[').trim_end_matches(']'), port))
}

fn resolve(address: &str) -> io::Result<Vec<SocketAddr>> {
    address.to_socket_addrs().map(Vec::from_iter)
}

/// Goes by the spelling alone, since a look-up could answer differently the next time.
fn is_loopback(address: &str) -> bool {
    name_and_port(address).is_some_and(|(host, _)| {
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

/// Who a process is, and what it has come to do.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Hello {
    version: String,
    pub process: usize,
    processes: usize,
    threads: usize,
    /// `None` while the processes join.
    pub search: Option<Fingerprint>,
}

impl Hello {
    pub fn new(members: &Members, threads: usize) -> Self {
        Self {
            version: VERSION.to_owned(),
            process: members.process,
            processes: members.hosts.len(),
            threads,
            search: None,
        }
    }

    /// What keeps `peer` from working with this process.
    pub fn objection_to(&self, peer: &Self) -> Option<String> {
        let differs = |what: &str, theirs: &dyn fmt::Display, ours: &dyn fmt::Display| {
            Some(format!("has {what} {theirs}, but this process has {ours}"))
        };
        let puzzle = |hello: &Self| hello.search.map(|search| search.puzzle);
        let is_reduced = |hello: &Self| hello.search.map(|search| search.is_reduced);
        if peer.version != self.version {
            differs("version", &peer.version, &self.version)
        } else if peer.processes != self.processes {
            differs("a host count of", &peer.processes, &self.processes)
        } else if is_reduced(peer) != is_reduced(self) {
            Some("differs in whether it uses symmetry".to_owned())
        } else if puzzle(peer) != puzzle(self) {
            Some("holds another puzzle".to_owned())
        } else if peer.search != self.search {
            Some("runs another search of the same puzzle".to_owned())
        } else if peer.threads != self.threads {
            differs("a thread count of", &peer.threads, &self.threads)
        } else {
            None
        }
    }
}

enum Event {
    Met(Hello, Box<Channel>),
    /// A call to this process failed, and will be made again.
    Unanswered(usize, io::Error),
    Stranger(SocketAddr, io::Error),
}

/// What a thread needs in order to meet a peer.
#[derive(Clone)]
struct Connector {
    hello: Hello,
    token: Token,
    timeout: Duration,
    events: Sender<Event>,
}

/// A channel to each process but this one.
pub(super) fn join(
    members: &Members,
    threads: usize,
    mailbox: &Mailbox,
) -> Result<Vec<Option<Channel>>, Error> {
    let (own, count) = (members.process, members.hosts.len());
    let listener = members.listen().map_err(|cause| {
        Error::environment(format!("cannot listen as {}: {cause}", members.name(own)))
    })?;
    let (events, inbox) = mpsc::channel();
    let connector = Connector {
        hello: Hello::new(members, threads),
        token: members.token.clone(),
        timeout: members.timeout,
        events,
    };
    for (peer, host) in members.hosts[..own].iter().cloned().enumerate() {
        connector.spawn(move |connector| connector.call(peer, &host));
    }

    let mut deadline = Instant::now() + members.timeout;
    let mut channels: Vec<Option<Channel>> = (0..count).map(|_| None).collect();
    // Each peer that has not joined, with what went wrong when it was last called.
    let peers = (0..count).filter(|&peer| peer != own);
    let mut missing = BTreeMap::from_iter(peers.map(|peer| (peer, String::new())));
    let mut objection = None;
    while !missing.is_empty() && Instant::now() < deadline && mailbox.lock().closing.is_none() {
        if let Ok((socket, from)) = listener.accept() {
            connector.spawn(move |connector| connector.answer(socket, from));
        }
        match inbox.recv_timeout(PAUSE) {
            Ok(Event::Met(peer, channel)) => {
                let index = peer.process;
                if let Some(fault) = connector.hello.objection_to(&peer) {
                    objection.get_or_insert(format!("{} {fault}", members.name(index)));
                    deadline = deadline.min(Instant::now() + GRACE);
                }
                if missing.remove(&index).is_some() {
                    channels[index] = Some(*channel);
                }
            }
            // The token of process 0 is the right one. Any other may be an impostor's.
            Ok(Event::Unanswered(0, cause)) if cause.kind() == ErrorKind::PermissionDenied => {
                let fault = format!("{} refused this process: {cause}", members.name(0));
                return Err(Error::invalid(fault));
            }
            Ok(Event::Unanswered(peer, cause)) if let Some(failure) = missing.get_mut(&peer) => {
                *failure = format!(": {cause}");
            }
            Ok(Event::Stranger(from, cause)) => {
                let note = format!("dropped a connection from {from}: {cause}");
                mailbox.lock().notes.push(note);
            }
            _ => {}
        }
    }
    if let Some(objection) = objection {
        return Err(Error::invalid(objection));
    }
    if missing.is_empty() {
        return Ok(channels);
    }
    let absences = missing.iter().map(|(&peer, failure)| {
        let (name, timeout) = (members.name(peer), members.timeout);
        format!("{name} did not join within {timeout:?}{failure}")
    });
    Err(Error::environment(absences.collect::<Vec<_>>().join("; ")))
}

impl Connector {
    /// If the system has no thread to give, the peer is reported as missing.
    fn spawn(&self, task: impl FnOnce(Self) + Send + 'static) {
        let connector = self.clone();
        let _ = thread::Builder::new().spawn(move || task(connector));
    }

    /// Calls until it is answered, or nobody waits for the answer.
    fn call(&self, peer: usize, host: &str) {
        let mut pause = PAUSE;
        loop {
            match self.connect(host) {
                Ok(met) => return drop(self.events.send(met)),
                Err(cause) => match self.events.send(Event::Unanswered(peer, cause)) {
                    Ok(()) => thread::sleep(pause),
                    Err(_) => return,
                },
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn connect(&self, host: &str) -> io::Result<Event> {
        let mut result = Err(ErrorKind::AddrNotAvailable.into());
        for address in resolve(host)? {
            result = result.or_else(|_| TcpStream::connect_timeout(&address, self.timeout));
        }
        self.meet(result?, Side::Caller)
    }

    fn answer(&self, socket: TcpStream, from: SocketAddr) {
        let met = self.meet(socket, Side::Callee);
        let event = met.unwrap_or_else(|cause| Event::Stranger(from, cause));
        let _ = self.events.send(event);
    }

    fn meet(&self, socket: TcpStream, side: Side) -> io::Result<Event> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(self.timeout))?;
        socket.set_write_timeout(Some(self.timeout))?;
        let channel = Channel::open(socket, side, &self.token)?;
        channel.send(&serde_json::to_vec(&self.hello)?)?;
        match serde_json::from_slice(&channel.receive()?) {
            Ok(peer) => Ok(Event::Met(peer, Box::new(channel))),
            Err(_) => Err(io::Error::other("it runs another version")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Names as the Debian machine `here` resolves them. Nothing is looked up, and nothing bound.
    fn on_debian(address: &str) -> io::Result<Vec<SocketAddr>> {
        let (name, port) = name_and_port(address).unwrap();
        let ip = match name {
            "here" => "127.0.1.1",
            "localhost" => "127.0.0.1",
            "there" => "192.0.2.2",
            "there6" => "2001:db8::2",
            ip => ip,
        };
        let ip = ip.parse().map_err(|_| ErrorKind::NotFound)?;
        Ok(vec![SocketAddr::new(ip, port)])
    }

    #[test]
    fn a_process_listens_where_its_peers_can_reach_it_and_no_wider() {
        for (hosts, expected) in [
            (["here:1", "there:2"], "0.0.0.0:1"),
            (["here:1", "192.0.2.2:2"], "0.0.0.0:1"),
            (["here:1", "not-up-yet:2"], "0.0.0.0:1"),
            (["here:1", "there6:2"], "[::]:1"),
            (["192.0.2.1:1", "there:2"], "192.0.2.1:1"),
            (["here:1", "here:2"], "127.0.1.1:1"),
            (["here:1", "localhost:2"], "127.0.1.1:1"),
            (["localhost:1", "127.0.0.1:2"], "127.0.0.1:1"),
            (["[::1]:1", "[::1]:2"], "[::1]:1"),
        ] {
            let members = Members {
                hosts: hosts.map(String::from).into(),
                ..Members::default()
            };
            let addresses = members.listening_addresses(on_debian).unwrap();
            assert_eq!(addresses, [expected.parse().unwrap()], "{hosts:?}");
        }
    }
}
