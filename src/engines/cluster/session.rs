//! A process's connections to its peers, and the searches that run over them.
//!
//! A session outlasts a search. A process that is busy between two searches is then still heard,
//! and is never mistaken for one that failed to join.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::channel::Token;
use super::mailbox::{Mailbox, Message, ROUND, SEARCH, STEP, Time};
use super::members::{Members, join};
use super::worker;
use crate::engines::disk::job::{Peers, Receive};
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
    pub fn start(members: &Members) -> Result<Self, Error> {
        let failed = |cause| Error::environment(format!("cannot start the cluster: {cause}"));
        let mut members = members.clone();
        if members.token.0.is_empty() {
            members.token = Token::of_user()?;
        }
        let mailbox = Arc::<Mailbox>::default();
        let for_worker = (members.clone(), Arc::clone(&mailbox));
        let thread = thread::Builder::new().spawn(move || {
            let (members, mailbox) = for_worker;
            let ended = join(&members, &mailbox)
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
        peers.ending = peers.finish_step(&mut |_| Ok(())).and_then(|()| {
            peers.has_begun = true;
            search(&peers)
        });
        peers.ending.clone()
    }

    /// Sends messages, and advances this process to the next `unit` of time, which it returns.
    fn post(&self, messages: Vec<Message>, unit: Time) -> Time {
        let mut mail = self.mailbox.lock();
        let next = mail.next(unit);
        mail.now = next;
        mail.outbox.push((messages, next));
        self.worker.unpark();
        next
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
            let is_early = !self.has_begun && self.session.members.process > 0;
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
    fn send(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt> {
        let messages = messages.into_iter().map(Message::Data).collect();
        self.wait(self.session.post(messages, ROUND) - ROUND, receive)
    }

    fn finish_step(&self, receive: Receive<'_>) -> Result<(), Halt> {
        self.wait(self.session.post(Vec::new(), STEP), receive)
    }

    fn check(&self) -> Result<(), Halt> {
        let mail = self.session.mailbox.lock();
        mail.check(mail.next(SEARCH))
    }
}

impl Drop for SearchPeers<'_> {
    fn drop(&mut self) {
        let (members, mailbox) = (&self.session.members, &self.session.mailbox);
        let mut halt = self.ending.clone().err();
        // What came from another process is passed on as it came.
        if let Some(Halt::Failed(error)) = &mut halt
            && self.ending != self.check()
        {
            sign(error, &members.name(members.process));
        }
        let to_all = |halt| vec![Message::Halt(halt); members.hosts.len()];
        let messages = halt.map(to_all).unwrap_or_default();
        let now = self.session.post(messages, SEARCH);

        let mut mail = mailbox.lock();
        mail.inbox.clear();
        mail.halts.retain(|&(time, _)| time >= now);
        drop(mail);
        // A process that left before the others had their results would take them down.
        if self.has_begun {
            drop(mailbox.wait(members.timeout(), |mail| {
                mail.frontier >= mail.now || mail.closed.is_some()
            }));
        }
    }
}

/// Adds the name of the process where the error began.
fn sign(error: &mut Error, name: &str) {
    use Error::{BrokenContract, Environment, Invalid, Unsupported};
    let (Unsupported(fault) | Invalid(fault) | BrokenContract(fault) | Environment(fault)) = error;
    *fault = format!("{name}: {fault}");
}
