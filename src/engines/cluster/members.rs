//! Who is in a cluster, and how they join within a deadline.
//!
//! A process calls those before it and answers those after it. Each handshake has a thread of its
//! own, so a stranger who connects and says nothing holds nobody up.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::channel::{Channel, SHORTEST_TOKEN, Side, Token};
use super::mailbox::Mailbox;
use crate::run::Error;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), ", protocol 5");
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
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
    pub timeout: Option<Duration>,
}

impl Members {
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// How messages refer to a process.
    pub fn name(&self, process: usize) -> String {
        match self.hosts.get(process) {
            Some(host) => format!("process {process} ({host})"),
            None => format!("process {process}"),
        }
    }

    pub fn check_hosts(&self) -> Result<(), Error> {
        let (hosts, process, count) = (&self.hosts, self.process, self.hosts.len());
        let mut repeated = (1..count).filter(|&at| hosts[..at].contains(&hosts[at]));
        let fault = if let Some(host) = hosts.iter().find(|it| name_and_port(it).is_none()) {
            format!("`{host}` is not an address; write it as `host:port`")
        } else if let Some(host) = repeated.next().map(|at| &hosts[at]) {
            format!("`{host}` is listed twice; give each process its own port")
        } else if process >= count {
            format!("there is no process {process} among {count} hosts, which count from 0")
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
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

/// Who a process is. Later versions must keep these fields, so that this one can refuse them.
#[derive(serde::Serialize, serde::Deserialize)]
struct Hello {
    version: String,
    process: usize,
    processes: usize,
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
    members: Members,
    events: Sender<Event>,
}

/// A channel to each process but this one.
pub(super) fn join(members: &Members, mailbox: &Mailbox) -> Result<Vec<Option<Channel>>, Error> {
    let (own, count) = (members.process, members.hosts.len());
    let listener = members.listen().map_err(|cause| {
        Error::environment(format!("cannot listen as {}: {cause}", members.name(own)))
    })?;
    let (events, inbox) = mpsc::channel();
    let connector = Connector {
        members: members.clone(),
        events,
    };
    (0..own).for_each(|peer| connector.spawn(move |connector| connector.call(peer)));

    let mut deadline = Instant::now() + members.timeout();
    // The channel to each peer, or else what went wrong when it was last called.
    let mut peers = Vec::from_iter((0..count).map(|_| Err(String::new())));
    let mut missing = count - 1;
    let mut objection = None;
    while missing > 0 && Instant::now() < deadline && mailbox.lock().closing.is_none() {
        if let Ok((socket, from)) = listener.accept() {
            connector.spawn(move |connector| connector.answer(socket, from));
        }
        match inbox.recv_timeout(PAUSE) {
            Ok(Event::Met(hello, channel)) => {
                let peer = hello.process;
                if let Some(fault) = objection_to(&hello.version, hello.processes, count) {
                    objection.get_or_insert(format!("{} {fault}", members.name(peer)));
                    deadline = deadline.min(Instant::now() + GRACE);
                }
                if let Some(slot @ Err(_)) = peers.get_mut(peer).filter(|_| peer != own) {
                    *slot = Ok(*channel);
                    missing -= 1;
                }
            }
            // The token of process 0 is the right one. Any other may be an impostor's.
            Ok(Event::Unanswered(0, cause)) if cause.kind() == ErrorKind::PermissionDenied => {
                let fault = format!("{} refused this process: {cause}", members.name(0));
                return Err(Error::invalid(fault));
            }
            Ok(Event::Unanswered(peer, cause)) if peers[peer].is_err() => {
                peers[peer] = Err(format!(": {cause}"));
            }
            Ok(Event::Stranger(from, cause)) => {
                let note = format!("dropped a connection from {from}: {cause}");
                mailbox.lock().notes.push(note);
            }
            _ => {}
        }
    }
    let absences = (0..count).filter(|&peer| peer != own).filter_map(|peer| {
        let (name, failure) = (members.name(peer), peers[peer].as_ref().err()?);
        let timeout = members.timeout();
        Some(format!("{name} did not join within {timeout:?}{failure}"))
    });
    match objection {
        Some(objection) => Err(Error::invalid(objection)),
        None if missing > 0 => Err(Error::environment(Vec::from_iter(absences).join("; "))),
        None => Ok(peers.into_iter().map(Result::ok).collect()),
    }
}

/// What keeps a peer that runs `version`, among so many `hosts`, from working with this process.
fn objection_to(version: &str, hosts: usize, own: usize) -> Option<String> {
    let other_version = format!("has version {version}, but this process has {VERSION}");
    let other_hosts = format!("has a host count of {hosts}, but this process has {own}");
    ((version != VERSION).then_some(other_version)).or((hosts != own).then_some(other_hosts))
}

impl Connector {
    /// If the system has no thread to give, the peer is reported as missing.
    fn spawn(&self, task: impl FnOnce(Self) + Send + 'static) {
        let connector = self.clone();
        let _ = thread::Builder::new().spawn(move || task(connector));
    }

    /// Calls until it is answered, or nobody waits for the answer.
    fn call(&self, peer: usize) {
        let mut pause = PAUSE;
        loop {
            match self.connect(peer) {
                Ok(met) => return drop(self.events.send(met)),
                Err(cause) => match self.events.send(Event::Unanswered(peer, cause)) {
                    Ok(()) => thread::sleep(pause),
                    Err(_) => return,
                },
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn connect(&self, peer: usize) -> io::Result<Event> {
        let timeout = self.members.timeout();
        let mut result = Err(ErrorKind::AddrNotAvailable.into());
        for address in resolve(&self.members.hosts[peer])? {
            result = result.or_else(|_| TcpStream::connect_timeout(&address, timeout));
        }
        self.meet(result?, Side::Caller)
    }

    fn answer(&self, socket: TcpStream, from: SocketAddr) {
        let met = self.meet(socket, Side::Callee);
        let event = met.unwrap_or_else(|cause| Event::Stranger(from, cause));
        let _ = self.events.send(event);
    }

    fn meet(&self, socket: TcpStream, side: Side) -> io::Result<Event> {
        let members = &self.members;
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(members.timeout()))?;
        socket.set_write_timeout(Some(members.timeout()))?;
        let channel = Channel::open(socket, side, &members.token)?;
        let hello = Hello {
            version: VERSION.to_owned(),
            process: members.process,
            processes: members.hosts.len(),
        };
        channel.send(&serde_json::to_vec(&hello)?)?;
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
