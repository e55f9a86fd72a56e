//! The processes that share a search.
//!
//! They move in step: every process makes the same series of exchanges. That is all the control
//! there is, and it keeps a fast process from flooding a slow one.

use crate::run::{Budget, Halt};

pub(crate) trait Peers: Sync {
    /// How many processes there are, this one included.
    fn count(&self) -> usize;

    /// Which of them this one is.
    fn index(&self) -> usize;

    /// Sends each process its parcel, and waits for one from each.
    fn exchange(&self, parcels: Vec<Vec<u8>>, budget: &Budget) -> Result<Vec<Vec<u8>>, Halt>;

    /// Fails once another process has halted or is lost.
    fn check(&self) -> Result<(), Halt>;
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

    fn exchange(&self, parcels: Vec<Vec<u8>>, _: &Budget) -> Result<Vec<Vec<u8>>, Halt> {
        Ok(parcels)
    }

    fn check(&self) -> Result<(), Halt> {
        Ok(())
    }
}
