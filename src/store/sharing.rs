//! One search's states, divided among shards so that each thread can work on its own.
//!
//! A state's *address* is its number in its shard, followed by the bits of the shard's own
//! number. Parents are given by their addresses, and successors go to their shards by mail.

use super::{Id, State, hash_of};
use crate::puzzle::{Cost, Dominance};

#[derive(Clone, Copy)]
pub(crate) struct Sharing {
    pub shards: u32,
    bits: u32,
}

impl Sharing {
    pub fn among(shards: usize) -> Self {
        Self {
            shards: shards as u32,
            bits: shards.next_power_of_two().ilog2(),
        }
    }

    /// It stirs the hash, whose plain bits place the state within its shard.
    #[inline(always)]
    pub fn shard_for(self, hash: u64) -> usize {
        let stirred = ((hash >> 32) as u32).wrapping_mul(0x85eb_ca6b);
        ((u64::from(stirred) * u64::from(self.shards)) >> 32) as usize
    }

    #[inline(always)]
    pub fn address(self, shard: usize, id: Id) -> Id {
        id << self.bits | shard as Id
    }

    #[inline(always)]
    pub fn locate(self, address: Id) -> (usize, Id) {
        let shard = address & ((1 << self.bits) - 1);
        (shard as usize, address >> self.bits)
    }

    /// How many states one shard can give an address.
    pub fn most_states(self) -> usize {
        (Id::MAX >> self.bits) as usize
    }
}

/// A state in the mail.
pub(crate) struct Successor<S> {
    pub state: S,
    /// Under a dominance, that of its key.
    pub hash: u64,
    pub cost: Cost,
    pub parent: Id,
}

impl<S: State> Successor<S> {
    #[inline(always)]
    pub fn new(dominance: Option<&impl Dominance<S>>, state: S, cost: Cost, parent: Id) -> Self {
        Self {
            hash: dominance.map_or_else(|| hash_of(&state), |it| it.key_hash(&state)),
            state,
            cost,
            parent,
        }
    }
}

/// Turns each shard's mail *for* the others into its mail *from* them.
pub(crate) fn exchange_mail<T, M>(shards: &mut [T], mail_of: fn(&mut T) -> &mut [M]) {
    for sender in 1..shards.len() {
        let (earlier, later) = shards.split_at_mut(sender);
        for (bag, receiver) in mail_of(&mut later[0]).iter_mut().zip(earlier) {
            std::mem::swap(bag, &mut mail_of(receiver)[sender]);
        }
    }
}
