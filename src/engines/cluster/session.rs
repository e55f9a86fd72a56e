//! A process's connections to its peers, and the searches that run over them.
//!
//! A session outlasts a search. A process that is busy between two searches is then still heard,
//! and is never mistaken for one that failed to join.

use std::ops::Range;
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::channel::Token;
use super::mailbox::{Mailbox, Message, Time};
use super::members::{Members, join};
use super::worker;
use crate::engines::disk::shard::{Peers, Receive};
use crate::run::{Budget, Error, Halt, StopReason};

/// How often a process that waits for its peers looks at its own limits.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a process that leaves waits for its last messages to go out.
const LINGER: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Session {
    members: Members,
    mailbox: Arc<Mailbox>,
    worker: Thread,
}

impl Session {
    /// Begins to join the others, on the worker's thread, so that a search can stop meanwhile.
    pub fn start(members: &Members, threads: usize) -> Result<Self, Error> {
        let failed = |cause| Error::environment(format!("cannot start the cluster: {cause}"));
        let mut members = members.clone();
        if members.token.0.is_empty() {
            members.token = Token::of_user()?;
        }
        let mailbox = Arc::<Mailbox>::default();
        let for_worker = (members.clone(), Arc::clone(&mailbox));
        let thread = thread::Builder::new().spawn(move || {
            let (members, mailbox) = for_worker;
            let ended = join(&members, threads, &mailbox)
                .and_then(|channels| worker::run(&members, channels, &mailbox).map_err(failed));
            if let Err(error) = ended {
                mailbox.lock().closed = Some(error.into());
            }
        });
        Ok(Self {
            worker: thread.map_err(failed)?.thread().clone(),
            members,
            mailbox,
        })
    }

    pub fn was_closed_by(&self, halt: &Halt) -> bool {
        self.mailbox.lock().closed.as_ref() == Some(halt)
    }

    /// Runs `search` once every process has come to it, and tells the others how it ended.
    pub fn search(
        &self,
        budget: &Budget,
        search: &mut dyn FnMut(&dyn Peers) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut peers = SearchPeers {
            session: self,
            budget,
            has_begun: false,
            ending: Err(Error::environment("its search panicked").into()),
        };
        let round = self.post(Vec::new(), Time::next_round);
        peers.ending = peers.wait(round.end, &mut |_| Ok(())).and_then(|()| {
            peers.has_begun = true;
            search(&peers)
        });
        peers.ending.clone()
    }

    /// Sends messages and advances this process's time. Returns the times before and after.
    fn post(&self, messages: Vec<Message>, advance: fn(Time) -> Time) -> Range<Time> {
        let mut mail = self.mailbox.lock();
        let step = mail.now..advance(mail.now);
        mail.now = step.end;
        mail.outbox.push((messages, step.end));
        self.worker.unpark();
        step
    }

    fn post_round(&self, messages: Vec<Vec<u8>>) -> Range<Time> {
        let messages = messages.into_iter().map(Message::Data).collect();
        self.post(messages, Time::next_round)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let name = self.members.name(self.members.process);
        let cause = format!("{name} left before the search was over");
        self.mailbox.lock().closing.get_or_insert(cause);
        self.worker.unpark();
        drop(self.mailbox.wait(LINGER, |mail| mail.unflushed == 0));
    }
}

/// The peers as one search sees them. Dropping it ends the search, even after a panic.
struct SearchPeers<'a> {
    session: &'a Session,
    budget: &'a Budget,
    has_begun: bool,
    ending: Result<(), Halt>,
}

impl SearchPeers<'_> {
    /// Receives until the frontier has reached `until`.
    fn wait(&self, until: Time, receive: Receive<'_>) -> Result<(), Halt> {
        loop {
            let since = Instant::now();
            let mut mail = self.session.mailbox.wait(POLL_INTERVAL, |mail| {
                mail.frontier >= until || !mail.inbox.is_empty()
            });
            // A process that halted later has done its part in this step.
            let has_passed = mail.check(mail.now).map(|()| mail.frontier >= until);
            let inbox = std::mem::take(&mut mail.inbox);
            let notes = std::mem::take(&mut mail.notes);
            drop(mail);
            notes.iter().for_each(|note| self.budget.note(note));
            let has_passed = has_passed?;
            for (_, bytes) in inbox {
                self.session.worker.unpark();
                receive(bytes)?;
            }
            // The limits of the others bind from when the first process is ready.
            let is_early = !self.has_begun && self.index() > 0;
            if is_early {
                self.budget.extend_time_limit(since.elapsed());
            }
            if has_passed {
                return Ok(());
            }
            match self.budget.poll() {
                Err(reason) if is_early && reason != StopReason::Interrupted => {}
                polled => polled?,
            }
        }
    }
}

impl Peers for SearchPeers<'_> {
    fn count(&self) -> usize {
        self.session.members.hosts.len()
    }

    fn index(&self) -> usize {
        self.session.members.process
    }

    fn exchange(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt> {
        self.wait(self.session.post_round(messages).end, receive)
    }

    fn send_ahead(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt> {
        self.wait(self.session.post_round(messages).start, receive)
    }

    fn finish_depth(&self, receive: Receive<'_>) -> Result<(), Halt> {
        let depth = self.session.post(Vec::new(), Time::next_depth);
        self.wait(depth.end, receive)
    }

    fn check(&self) -> Result<(), Halt> {
        let mail = self.session.mailbox.lock();
        mail.check(mail.now.next_search())
    }
}

impl Drop for SearchPeers<'_> {
    fn drop(&mut self) {
        let (members, mailbox) = (&self.session.members, &self.session.mailbox);
        let messages = match self.ending.clone() {
            Ok(()) => Vec::new(),
            // What came from another process is passed on as it came.
            Err(Halt::Failed(error)) if self.ending != self.check() => {
                let error = signed(error, &members.name(self.index()));
                vec![Message::Halt(error.into()); self.count()]
            }
            Err(halt) => vec![Message::Halt(halt); self.count()],
        };
        self.session.post(messages, Time::next_search);

        let mut mail = mailbox.lock();
        let now = mail.now;
        mail.inbox.clear();
        mail.halts.retain(|&(time, _)| time >= now);
        drop(mail);
        // A process that left before the others had their results would take them down.
        if self.has_begun {
            drop(mailbox.wait(members.timeout, |mail| {
                mail.frontier >= mail.now || mail.closed.is_some()
            }));
        }
    }
}

/// The same error, with the name of the process where it began.
fn signed(error: Error, name: &str) -> Error {
    match error {
        Error::Unsupported(fault) => Error::unsupported(format!("{name}: {fault}")),
        Error::Invalid(fault) => Error::invalid(format!("{name}: {fault}")),
        Error::BrokenContract(fault) => Error::broken_contract(format!("{name}: {fault}")),
        Error::Environment(fault) => Error::environment(format!("{name}: {fault}")),
    }
}
