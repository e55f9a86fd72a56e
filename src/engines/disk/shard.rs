//! One process's part in a search: what every step of the sweep needs at hand.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folder::Folder;
use super::key::Key;
use super::peers::Peers;
use super::rules::{Batch, Rules};
use crate::run::{Budget, Error, Halt, Lease};

pub(super) struct Shard<'a> {
    pub rules: &'a dyn Rules,
    pub budget: &'a Budget,
    pub peers: &'a dyn Peers,
    /// Without one, everything is kept in memory.
    pub folder: Option<&'a Folder>,
    /// The length of a packed state.
    pub width: usize,
}

impl<'a> Shard<'a> {
    pub fn new(
        rules: &'a dyn Rules,
        budget: &'a Budget,
        peers: &'a dyn Peers,
        folder: Option<&'a Folder>,
    ) -> Self {
        Self {
            rules,
            budget,
            peers,
            folder,
            width: rules.width(),
        }
    }

    /// Fails if the search must end, for a reason here or in another process.
    pub fn poll(&self) -> Result<(), Halt> {
        self.peers.check()?;
        Ok(self.budget.poll()?)
    }

    pub fn lease(&self, bytes: usize) -> Result<Lease<'a>, Halt> {
        let mut lease = self.budget.lease();
        lease.resize(bytes as u64)?;
        Ok(lease)
    }

    /// Tells every process `value`, and returns what each of them told.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>, Halt> {
        let garbled = |cause| Error::environment(format!("a peer's message is garbled: {cause}"));
        let parcel = serde_json::to_vec(value).map_err(garbled)?;
        let parcels = vec![parcel; self.peers.count()];
        let mut values = Vec::new();
        for parcel in self.peers.exchange(parcels, self.budget)? {
            values.push(serde_json::from_slice(&parcel).map_err(garbled)?);
        }
        Ok(values)
    }

    pub fn batch<K: Key>(&self) -> Batch {
        Batch::new(K::slot(self.width))
    }
}

/// Which of `processes` holds a key. Work folders depend on it, so it can never change.
#[inline(always)]
pub(super) fn owner(key: &impl Key, processes: usize) -> usize {
    (((key.spread() >> 32) * processes as u64) >> 32) as usize
}

/// Makes `batch` hold just `keys`.
pub(super) fn fill<K: Key>(batch: &mut Batch, keys: &[K]) {
    batch.clear();
    keys.iter().for_each(|key| key.store(batch.push()));
}
