//! What passes between a search and the thread of its timely worker.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::run::{Error, Halt, lock};

/// A timely timestamp: the number of a search, a step in it, and a round of that step. They are
/// packed into an integer of the same order, which timely already knows how to track.
pub(super) type Time = u128;

pub(super) const ROUND: Time = 1;
pub(super) const STEP: Time = 1 << 40;
pub(super) const SEARCH: Time = 1 << 88;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Message {
    Data(Vec<u8>),
    /// The sender gives up the search, and every process ends the same way.
    Halt(Halt),
    /// The sender gives up the session, since a process has left or is lost.
    Close(String),
}

#[derive(Debug, Default)]
pub(super) struct Mailbox {
    mail: Mutex<Mail>,
    pub changed: Condvar,
}

#[derive(Debug, Default)]
pub(super) struct Mail {
    /// This process has sent all that it will before this time.
    pub now: Time,
    /// Every process has sent and been handed all that it will before this time.
    pub frontier: Time,
    /// A message for each process, or none, and the time to advance to after them.
    pub outbox: Vec<(Vec<Message>, Time)>,
    /// The data of one round.
    pub inbox: Vec<(Time, Vec<u8>)>,
    pub halts: Vec<(Time, Halt)>,
    pub notes: Vec<String>,
    /// Asks the worker to close the session, and says why.
    pub closing: Option<String>,
    pub closed: Option<Halt>,
    /// How many links may still have something to send.
    pub unflushed: usize,
}

impl Mailbox {
    pub fn lock(&self) -> MutexGuard<'_, Mail> {
        lock(&self.mail)
    }

    /// Locks the mail once it is `ready`, or after `limit`.
    pub fn wait(&self, limit: Duration, ready: impl Fn(&Mail) -> bool) -> MutexGuard<'_, Mail> {
        let changed = &self.changed;
        let waited = changed.wait_timeout_while(self.lock(), limit, |mail| !ready(mail));
        waited.unwrap_or_else(|poisoned| poisoned.into_inner()).0
    }
}

impl Mail {
    /// When this process's next round, step or search begins.
    pub fn next(&self, unit: Time) -> Time {
        (self.now + 1).next_multiple_of(unit)
    }

    /// Takes a message, unless it is data that the search is not ready for.
    pub fn accept(&mut self, time: Time, message: &mut Message) -> bool {
        let has_room = self.inbox.iter().all(|&(round, _)| round == time);
        match message {
            Message::Close(cause) => self.close(cause),
            _ if time / SEARCH < self.now / SEARCH => {}
            Message::Halt(halt) => self.halts.push((time, halt.clone())),
            Message::Data(bytes) if time < self.now && has_room => {
                self.inbox.push((time, std::mem::take(bytes)));
            }
            Message::Data(_) => return false,
        }
        true
    }

    pub fn close(&mut self, cause: &str) {
        self.closing = Some(cause.to_owned());
        self.closed.get_or_insert(Error::environment(cause).into());
    }

    /// Fails if a process halted before `time`, or the session is closed.
    pub fn check(&self, time: Time) -> Result<(), Halt> {
        let halt = self.halts.iter().find(|&&(at, _)| at < time);
        let halt = halt.map(|(_, halt)| halt).or(self.closed.as_ref());
        halt.cloned().map_or(Ok(()), Err)
    }
}
