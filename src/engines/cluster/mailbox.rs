//! What passes between a search and the thread of its timely worker.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::run::{Cause, Error, Halt, StopReason, lock};

/// A timely timestamp: the number of a search, a depth in it, and a round at that depth. They are
/// packed into an integer of the same order, which timely already knows how to track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time(pub u128);

impl Time {
    const DEPTH: u128 = 1 << 40;
    const SEARCH: u128 = 1 << 88;

    fn search(self) -> u128 {
        self.0 / Self::SEARCH
    }

    pub fn next_round(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn next_depth(self) -> Self {
        Self((self.0 + 1).next_multiple_of(Self::DEPTH))
    }

    pub fn next_search(self) -> Self {
        Self((self.0 + 1).next_multiple_of(Self::SEARCH))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Message {
    Data(Vec<u8>),
    /// The sender gives up the search.
    Halt(Reason),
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
        let waited = (self.changed).wait_timeout_while(self.lock(), limit, |mail| !ready(mail));
        waited.unwrap_or_else(|poisoned| poisoned.into_inner()).0
    }
}

impl Mail {
    /// Takes a message, unless it is data that the search is not ready for.
    pub fn accept(&mut self, time: Time, message: &mut Message) -> bool {
        let has_room = self.inbox.iter().all(|&(round, _)| round == time);
        match message {
            Message::Close(cause) => {
                self.closing = Some(cause.clone());
                self.closed
                    .get_or_insert(Error::environment(cause.clone()).into());
            }
            _ if time.search() < self.now.search() => {}
            Message::Halt(reason) => self.halts.push((time, reason.clone().into())),
            Message::Data(bytes) if time < self.now && has_room => {
                self.inbox.push((time, std::mem::take(bytes)));
            }
            Message::Data(_) => return false,
        }
        true
    }

    /// Fails if a process halted before `time`, or the session is closed.
    pub fn check(&self, time: Time) -> Result<(), Halt> {
        let halt = self.halts.iter().find(|&&(at, _)| at < time);
        let halt = halt.map(|(_, halt)| halt).or(self.closed.as_ref());
        halt.cloned().map_or(Ok(()), Err)
    }
}

/// A [`Halt`] as it travels, so that every process ends the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Reason {
    Time,
    Memory,
    Nodes,
    Depth,
    Interrupted,
    Invalid(String),
    BrokenContract(String),
    Environment(String),
}

impl Reason {
    /// An error gains the name of the process where it began, if that is given.
    pub fn new(halt: &Halt, origin: Option<&str>) -> Self {
        let signed = |fault: &Cause| match origin {
            Some(name) => format!("{name}: {fault}"),
            None => fault.to_string(),
        };
        match halt {
            Halt::Stopped(StopReason::Time) => Self::Time,
            Halt::Stopped(StopReason::Memory) => Self::Memory,
            Halt::Stopped(StopReason::Nodes) => Self::Nodes,
            Halt::Stopped(StopReason::Depth) => Self::Depth,
            Halt::Stopped(_) => Self::Interrupted,
            Halt::Failed(Error::Invalid(fault) | Error::Unsupported(fault)) => {
                Self::Invalid(signed(fault))
            }
            Halt::Failed(Error::BrokenContract(fault)) => Self::BrokenContract(signed(fault)),
            Halt::Failed(Error::Environment(fault)) => Self::Environment(signed(fault)),
        }
    }
}

impl From<Reason> for Halt {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Time => StopReason::Time.into(),
            Reason::Memory => StopReason::Memory.into(),
            Reason::Nodes => StopReason::Nodes.into(),
            Reason::Depth => StopReason::Depth.into(),
            Reason::Interrupted => StopReason::Interrupted.into(),
            Reason::Invalid(fault) => Error::invalid(fault).into(),
            Reason::BrokenContract(fault) => Error::broken_contract(fault).into(),
            Reason::Environment(fault) => Error::environment(fault).into(),
        }
    }
}
