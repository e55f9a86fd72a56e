//! One process's part in a search, and the processes that it shares the search with.
//!
//! They move in rounds. A process may work one round ahead of the others, so that it seldom waits
//! for the network, and no further, so that a fast process cannot flood a slow one.

use super::folder::Folder;
use super::job::{Batch, Job, Kind};
use super::key::{Key, Serialized};
use crate::run::{Error, Halt, Lease};

/// What every step of the sweep needs at hand.
pub(crate) struct Shard<'a> {
    pub job: &'a Job<'a>,
    pub peers: &'a dyn Peers,
    /// Without one, everything is kept in memory.
    pub folder: Option<&'a Folder>,
    /// The length of a packed state, or the usual one of a compact state.
    pub width: usize,
}

impl<'a> Shard<'a> {
    pub fn new(job: &'a Job<'a>, peers: &'a dyn Peers, folder: Option<&'a Folder>) -> Self {
        Self {
            job,
            peers,
            folder,
            width: job.width.unwrap_or(Serialized::USUAL_WIDTH),
        }
    }

    /// Fails if the search must end, for a reason here or in another process.
    pub fn poll(&self) -> Result<(), Halt> {
        self.peers.check()?;
        Ok(self.job.budget.poll()?)
    }

    pub fn lease(&self, bytes: usize) -> Result<Lease<'a>, Halt> {
        let mut lease = self.job.budget.lease();
        lease.resize(bytes as u64)?;
        Ok(lease)
    }

    /// Shows `keys` to the puzzle a few at a time, since it may think hard about each.
    pub(super) fn in_batches<K: Key>(
        &self,
        keys: &[K],
        ask: &mut dyn FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<(), Halt> {
        let mut batch = Batch::new::<K>(self.width);
        for few in keys.chunks(128) {
            self.poll()?;
            batch.fill(few);
            ask(&batch)?;
        }
        Ok(())
    }

    /// The kind of each key, or nothing if the search only explores.
    pub(super) fn classify<K: Key>(&self, keys: &[K]) -> Result<Vec<Kind>, Halt> {
        let mut kinds = Vec::new();
        if self.job.solves {
            self.in_batches(keys, &mut |batch| {
                self.job.rules.classify(batch).map(|few| kinds.extend(few))
            })?;
        }
        Ok(kinds)
    }
}

/// Takes a message that has come for this process.
pub(crate) type Receive<'a> = &'a mut dyn FnMut(Vec<u8>) -> Result<(), Halt>;

pub(crate) trait Peers: Sync {
    /// How many processes there are, this one included.
    fn count(&self) -> usize;

    /// Which of them this one is.
    fn index(&self) -> usize;

    /// One round: sends each process its message, and receives what they send.
    fn exchange(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt>;

    /// The same, but returns once the round before is over. What has not come by then is received
    /// by the next call, which must be this or [`finish_depth`](Self::finish_depth).
    fn send_ahead(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt> {
        self.exchange(messages, receive)
    }

    /// Sends no more at this depth, and receives until every process has done the same.
    fn finish_depth(&self, receive: Receive<'_>) -> Result<(), Halt>;

    /// Fails once another process has halted or is lost.
    fn check(&self) -> Result<(), Halt>;
}

impl dyn Peers + '_ {
    /// Tells every process `value`, and returns what they all told, in any order.
    pub fn gather<T>(&self, value: &T) -> Result<Vec<T>, Halt>
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        let garbled = |cause| Error::environment(format!("a peer's message is garbled: {cause}"));
        let message = serde_json::to_vec(value).map_err(garbled)?;
        let mut values = Vec::new();
        self.exchange(vec![message; self.count()], &mut |message| {
            values.push(serde_json::from_slice(&message).map_err(garbled)?);
            Ok(())
        })?;
        Ok(values)
    }
}

/// A process with no others.
pub(crate) struct Alone;

impl Peers for Alone {
    fn count(&self) -> usize {
        1
    }

    fn index(&self) -> usize {
        0
    }

    fn exchange(&self, messages: Vec<Vec<u8>>, receive: Receive<'_>) -> Result<(), Halt> {
        messages.into_iter().try_for_each(receive)
    }

    fn finish_depth(&self, _: Receive<'_>) -> Result<(), Halt> {
        Ok(())
    }

    fn check(&self) -> Result<(), Halt> {
        Ok(())
    }
}
