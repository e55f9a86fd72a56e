//! Pattern databases: building them, and the cache that keeps them.
//!
//! A puzzle describes its tables through [`abstraction`](crate::abstraction), and a
//! [`Search`](crate::Search) builds or loads them when its heuristic calls for it. Nothing here
//! knows any puzzle. [`Cache`] shows and clears what has been kept.

mod audit;
mod build;
mod cache;
mod database;
mod file;
mod fingerprint;
mod forgotten;
mod perimeter;
mod source;

pub(crate) use audit::{SmallTables, smallest_plan};
pub use cache::{Cache, CachedTable};
pub(crate) use database::Database;
pub(crate) use forgotten::{Fault, Forgotten, Rules};
pub(crate) use source::{DEFAULT_MEMORY, Source, TableSettings};
