//! The thread that runs a process's timely worker.
//!
//! Its dataflow only routes bytes, so the puzzle need not be `'static`. Having a thread of its
//! own, it keeps up a pulse however long the search is busy, and silence always means trouble.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::ClusterBfs;
use super::link::Link;
use super::reason::Reason;
use crate::engines::disk::shared::Peers;
use crate::run::{Budget, Error, Halt, lock};

/// A parcel travels in pieces, since timely's buffers grow to the largest message for good.
const PIECE: usize = 64 << 10;
/// How often a process that waits for its peers looks at its own limits.
const PATIENCE: Duration = Duration::from_millis(20);
const PULSES_A_TIMEOUT: u32 = 10;

#[derive(Clone, Serialize, Deserialize)]
struct Letter {
    from: usize,
    to: usize,
    body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
enum Body {
    Pulse,
    Piece { bytes: Vec<u8>, is_last: bool },
    Goodbye(Option<Reason>),
}

type Parcel = Vec<u8>;

/// Why the search must end, once any process knows.
type Verdict = Arc<OnceLock<Halt>>;

pub(super) struct Courier {
    process: usize,
    names: Vec<String>,
    verdict: Verdict,
    /// The parcels from each process.
    inboxes: Mutex<Vec<Receiver<Parcel>>>,
    /// Both are `None` once this process has left.
    outbox: Option<Sender<(usize, Body)>>,
    thread: Option<JoinHandle<()>>,
}

impl Courier {
    pub fn start(cluster: &ClusterBfs, sockets: Vec<Option<TcpStream>>) -> Result<Self, Error> {
        let (process, timeout) = (cluster.process, cluster.timeout);
        let names: Vec<_> = (0..sockets.len()).map(|peer| cluster.name(peer)).collect();
        let verdict = Verdict::default();
        let link = |(socket, name): (Option<TcpStream>, String)| {
            let verdict = Arc::clone(&verdict);
            Some(Link::new(socket?, move |cause| {
                let _ = verdict.set(loss(&name, cause, timeout));
            }))
        };
        let links = sockets.into_iter().zip(names.clone()).map(link).collect();
        let (parcels, inboxes) = names.iter().map(|_| mpsc::channel()).unzip();
        let sorter = Sorter::new(parcels, Arc::clone(&verdict));
        let (outbox, letters) = mpsc::channel();

        let failed = |cause| Error::environment(format!("cannot start the cluster: {cause}"));
        let failure = Arc::clone(&verdict);
        let thread = thread::Builder::new().spawn(move || {
            let pulse = timeout / PULSES_A_TIMEOUT;
            if let Err(cause) = carry(process, links, &letters, sorter, pulse) {
                let _ = failure.set(failed(cause).into());
            }
        });
        Ok(Self {
            process,
            names,
            verdict,
            inboxes: Mutex::new(inboxes),
            outbox: Some(outbox),
            thread: Some(thread.map_err(failed)?),
        })
    }

    /// Tells the others how the search ended here, and waits until they have heard.
    pub fn leave(mut self, halt: Option<&Halt>) {
        self.say_goodbye(halt);
    }

    fn say_goodbye(&mut self, halt: Option<&Halt>) {
        // What came from another process is passed on as it came.
        let is_own = halt != self.verdict.get();
        let reason = halt.map(|halt| Reason::new(halt, is_own.then(|| &*self.names[self.process])));
        for peer in (0..self.count()).filter(|&peer| peer != self.process) {
            self.post(peer, Body::Goodbye(reason.clone()));
        }
        self.outbox = None;
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }

    fn post(&self, to: usize, body: Body) {
        if let Some(outbox) = &self.outbox {
            let _ = outbox.send((to, body));
        }
    }

    fn wait(
        &self,
        peer: usize,
        inbox: &Receiver<Parcel>,
        budget: &Budget,
    ) -> Result<Vec<u8>, Halt> {
        loop {
            let failure = match inbox.recv_timeout(PATIENCE) {
                Ok(parcel) => return Ok(parcel),
                Err(failure) => failure,
            };
            self.check()?;
            budget.poll()?;
            if failure == RecvTimeoutError::Disconnected {
                let fault = format!("{} left before the search was over", self.names[peer]);
                return Err(Error::environment(fault).into());
            }
        }
    }
}

/// Only a panic, in the puzzle most likely, drops a courier that has not left.
impl Drop for Courier {
    fn drop(&mut self) {
        self.say_goodbye(Some(&Error::environment("its search panicked").into()));
    }
}

impl Peers for Courier {
    fn count(&self) -> usize {
        self.names.len()
    }

    fn index(&self) -> usize {
        self.process
    }

    fn exchange(&self, mut parcels: Vec<Vec<u8>>, budget: &Budget) -> Result<Vec<Vec<u8>>, Halt> {
        let inboxes = lock(&self.inboxes);
        let others = (0..self.count()).filter(|&peer| peer != self.process);
        for peer in others.clone() {
            let parcel = std::mem::take(&mut parcels[peer]);
            let pieces = parcel.len() / PIECE + 1;
            for (index, start) in (0..=parcel.len()).step_by(PIECE).enumerate() {
                let bytes = parcel[start..parcel.len().min(start + PIECE)].to_vec();
                let is_last = index + 1 == pieces;
                self.post(peer, Body::Piece { bytes, is_last });
            }
        }
        self.thread
            .iter()
            .for_each(|thread| thread.thread().unpark());
        for peer in others {
            parcels[peer] = self.wait(peer, &inboxes[peer], budget)?;
        }
        Ok(parcels)
    }

    fn check(&self) -> Result<(), Halt> {
        self.verdict.get().cloned().map_or(Ok(()), Err)
    }
}

/// Runs the dataflow until the process has nothing more to say.
fn carry(
    process: usize,
    links: Vec<Option<Link>>,
    letters: &Receiver<(usize, Body)>,
    mut sorter: Sorter,
    pulse: Duration,
) -> io::Result<()> {
    let processes = links.len();
    let mut hooks = Hooks::default();
    // Timely would otherwise keep every buffer that it ever needed.
    hooks.refill.limit = Some(0);
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    // The guard is dropped after the worker, and waits for the last letters to go out.
    let (mut builders, _guard) =
        initialize_networking_from_sockets(local, links, process, 1, hooks)?;
    let config = WorkerConfig::default().idle_spin(Duration::ZERO);
    let allocator = Allocator::Tcp(builders.remove(0).build());
    // Without a clock, a worker spins instead of parking.
    let mut worker = Worker::new(config, allocator, Some(Instant::now()));

    let mut input = InputHandleVec::<u64, Letter>::new();
    worker.dataflow(|scope| {
        let route = Exchange::new(|letter: &Letter| letter.to as u64);
        input
            .to_stream(scope)
            .sink(route, "Deliver", move |(arrivals, _)| {
                arrivals.for_each(|_, letters| {
                    letters.drain(..).for_each(|letter| sorter.sort(letter))
                });
            });
    });
    let mut send = |to, body| {
        let from = process;
        input.send(Letter { from, to, body });
        // Ending the epoch is what sends a letter on its way.
        input.advance_to(input.time() + 1);
    };
    let mut last_pulse = Instant::now();
    loop {
        match letters.try_recv() {
            Ok((to, body)) => send(to, body),
            Err(TryRecvError::Empty) => _ = worker.step_or_park(Some(pulse)),
            Err(TryRecvError::Disconnected) => break,
        }
        if last_pulse.elapsed() >= pulse {
            last_pulse = Instant::now();
            (0..processes).for_each(|peer| send(peer, Body::Pulse));
        }
    }
    worker.step();
    Ok(())
}

/// Puts the letters that arrive back together as parcels.
struct Sorter {
    /// For each process, the pieces so far and where whole parcels go, until it says goodbye.
    senders: Vec<Option<(Parcel, Sender<Parcel>)>>,
    verdict: Verdict,
}

impl Sorter {
    fn new(inboxes: Vec<Sender<Parcel>>, verdict: Verdict) -> Self {
        let senders = inboxes.into_iter().map(|inbox| Some((Vec::new(), inbox)));
        let senders = senders.collect();
        Self { senders, verdict }
    }

    fn sort(&mut self, letter: Letter) {
        let Some(Some((parcel, inbox))) = self.senders.get_mut(letter.from) else {
            return;
        };
        match letter.body {
            Body::Pulse => {}
            Body::Piece { bytes, is_last } => {
                parcel.extend(bytes);
                if is_last {
                    let _ = inbox.send(std::mem::take(parcel));
                }
            }
            Body::Goodbye(reason) => {
                if let Some(reason) = reason {
                    let _ = self.verdict.set(reason.into());
                }
                self.senders[letter.from] = None;
            }
        }
    }
}

fn loss(name: &str, cause: &io::Error, timeout: Duration) -> Halt {
    let cause = match cause.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => format!("it was silent for {timeout:?}"),
        ErrorKind::UnexpectedEof => "its connection closed".to_owned(),
        _ => cause.to_string(),
    };
    Error::environment(format!("lost {name}: {cause}")).into()
}
