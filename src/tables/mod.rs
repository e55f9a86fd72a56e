//! Pattern databases: building them, and the cache that keeps them.
//!
//! A puzzle describes its tables through [`abstraction`](crate::abstraction), and a
//! [`Search`](crate::Search) builds or loads them when its heuristic calls for it. Nothing here
//! knows any puzzle. [`Cache`] shows and clears what has been kept.

mod audit;
mod block_queue;
mod build;
mod cache;
mod database;
mod estimator;
mod file;
mod filter;
mod fingerprint;
mod loaded;
mod perimeter;
mod settings;
mod source;
mod sweep;

pub(crate) use audit::{SmallTables, smallest_plan};
pub use cache::{Cache, CachedTable};
pub(crate) use database::{Database, Tables, Unfit};
pub(crate) use settings::TableSettings;
pub(crate) use source::Source;
