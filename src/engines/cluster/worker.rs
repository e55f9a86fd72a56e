//! The timely worker, which has a thread of its own so that the puzzle need not be `'static`.
//!
//! Its dataflow routes each message to its process, and holds the message's timestamp open until
//! the search there has room for it. So once timely's frontier has passed a round or a step,
//! every process has both sent and been handed all of it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::{Allocator, Hooks};
use timely::container::NoopBuilder;
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Operator, Probe};
use timely::worker::{ProgressMode, Worker};

use super::channel::{Channel, LONGEST_FRAME};
use super::mailbox::{Mailbox, Message, ROUND, Time};
use super::members::Members;

const HEARTBEATS_A_TIMEOUT: u32 = 10;

/// Runs the dataflow until any process leaves or is lost.
pub(super) fn run(
    members: &Members,
    channels: Vec<Option<Channel>>,
    mailbox: &Arc<Mailbox>,
) -> io::Result<()> {
    mailbox.lock().unflushed = channels.len() - 1;
    let links = channels.into_iter().enumerate().map(|(peer, channel)| {
        Some(Link {
            channel: Arc::new(channel?),
            unread: VecDeque::new(),
            peer: members.name(peer),
            timeout: members.timeout(),
            mailbox: Arc::clone(mailbox),
            worker: thread::current(),
        })
    });
    let mut hooks = Hooks::default();
    // Timely would otherwise keep every buffer that it ever needed.
    hooks.refill.limit = Some(0);
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    // The guard is dropped after the worker, and waits for timely's own threads.
    let (mut builders, _guard) =
        initialize_networking_from_sockets(local, links.collect(), members.process, 1, hooks)?;
    let config = WorkerConfig::default().progress_mode(ProgressMode::Eager);
    let config = config.idle_spin(Duration::ZERO);
    let allocator = Allocator::Tcp(builders.remove(0).build());
    // Without a clock, a worker spins instead of parking.
    let mut worker = Worker::new(config, allocator, Some(Instant::now()));

    let mut input = InputHandleVec::<Time, (usize, Message)>::new();
    // Timely tells every peer when this advances, so silence always means trouble.
    let mut heartbeat = InputHandleVec::<Time, ()>::new();
    let held = Rc::new(RefCell::new(Vec::new()));
    let mut operator = None;
    let probe = worker.dataflow(|scope| {
        heartbeat.to_stream(scope);
        let route = Exchange::new(|&(to, _): &(usize, Message)| to as u64);
        let (held, messages) = (Rc::clone(&held), input.to_stream(scope));
        let received = messages.unary::<NoopBuilder<Vec<()>>, _, _, _>(route, "Hold", |_, info| {
            operator = Some(scope.activator_for(info.address));
            move |input, _| {
                input.for_each(|stamp, messages| {
                    for (_, message) in messages.drain(..) {
                        let capability = stamp.retain_least(0);
                        held.borrow_mut().extend(capability.zip(Some(message)));
                    }
                });
            }
        });
        received.probe().0
    });

    let (interval, mut last_beat) = (members.timeout() / HEARTBEATS_A_TIMEOUT, Instant::now());
    loop {
        // The step after a loss still brings what the peer said last.
        let closing = mailbox.lock().closing.clone();
        worker.step_or_park(Some(interval * u32::from(closing.is_none())));

        let (mut mail, mut held) = (mailbox.lock(), held.borrow_mut());
        let count = held.len();
        held.retain_mut(|(capability, message)| !mail.accept(*capability.time(), message));
        if held.len() < count {
            operator.iter().for_each(|operator| operator.activate());
        }
        mail.frontier = probe.with_frontier(|frontier| frontier[0]);
        let mut outbox = std::mem::take(&mut mail.outbox);
        if let Some(cause) = &closing {
            let farewell = vec![Message::Close(cause.clone()); members.hosts.len()];
            outbox.push((farewell, mail.next(ROUND)));
            mail.close(cause);
        }
        drop((mail, held));
        mailbox.changed.notify_all();

        for (messages, next) in outbox {
            for addressed in messages.into_iter().enumerate() {
                input.send(addressed);
            }
            input.advance_to(next);
        }
        if closing.is_some() {
            worker.step();
            return Ok(());
        }
        if last_beat.elapsed() >= interval {
            last_beat = Instant::now();
            heartbeat.advance_to(heartbeat.time() + 1);
        }
    }
}

/// A channel that never fails, as far as timely can tell.
///
/// Timely panics if a stream fails, or ends before its peer has finished. So a link ends with an
/// empty frame. Any other end is a loss, which goes to the mailbox while the read never returns.
#[derive(Clone)]
struct Link {
    channel: Arc<Channel>,
    /// What is left of the frame that is being read.
    unread: VecDeque<u8>,
    peer: String,
    timeout: Duration,
    mailbox: Arc<Mailbox>,
    worker: Thread,
}

impl Link {
    /// Whatever makes a write fail will make a read fail too, after the peer's last words.
    fn send(&self, frame: &[u8]) {
        if self.channel.send(frame).is_err() {
            self.channel.close(Shutdown::Write);
        }
    }

    fn report_loss(&self, cause: &io::Error) -> ! {
        let cause = match cause.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                format!("it was silent for {:?}", self.timeout)
            }
            ErrorKind::UnexpectedEof => "its connection closed".to_owned(),
            _ => cause.to_string(),
        };
        let loss = format!("lost {}: {cause}", self.peer);
        self.mailbox.lock().closing.get_or_insert(loss);
        self.worker.unpark();
        // This frees a writer that waits on a frozen peer.
        self.channel.close(Shutdown::Both);
        loop {
            thread::park();
        }
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.channel.receive() {
                Ok(frame) => self.unread = frame.into(),
                Err(cause) => self.report_loss(&cause),
            }
        }
        self.unread.read(buffer)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let frame = &bytes[..bytes.len().min(LONGEST_FRAME)];
        if !frame.is_empty() {
            self.send(frame);
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        self.send(&[]);
        self.mailbox.lock().unflushed -= 1;
        self.mailbox.changed.notify_all();
        Ok(())
    }
}
