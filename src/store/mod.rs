//! The containers that engines keep states in. Each claims its memory before it grows, so a limit
//! stops the search instead of the system.

mod bucket_queue;
mod fronts;
mod index;
mod leased_vec;
mod pages;
mod radix_heap;
mod rank_set;
mod sharing;
mod state_list;
mod state_set;
mod tree;

pub(crate) use bucket_queue::BucketQueue;
pub(crate) use fronts::{Depth, Fronts};
pub(crate) use index::Id;
pub(crate) use leased_vec::LeasedVec;
pub(crate) use pages::prefetch;
pub(crate) use radix_heap::RadixHeap;
pub(crate) use rank_set::RankSet;
pub(crate) use sharing::{Sharing, Successor, exchange_mail};
pub(crate) use state_list::{Form, State, StateList, hash_of, is_bulky};
pub(crate) use state_set::{StateSet, shard_of};
pub(crate) use tree::{NO_PARENT, Tree, path_from_root};
