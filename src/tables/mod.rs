//! Pattern databases: building them, and the cache that keeps them.
//!
//! A puzzle describes its tables through [`abstraction`](crate::abstraction), and a
//! [`Search`](crate::Search) builds or loads them when its heuristic calls for it. Nothing here
//! knows any puzzle. [`Cache`] shows and clears what has been kept.

mod agenda;
mod audit;
mod build;
mod cache;
mod database;
mod file;
mod probe;
mod shelf;
mod sweep;

use std::path::PathBuf;

pub(crate) use audit::audit;
pub use cache::{Cache, CachedTable};
pub(crate) use database::{Database, Unfit};

/// The bytes that one puzzle's tables may take, unless
/// [`Search::table_memory`](crate::Search::table_memory) says otherwise.
const DEFAULT_MEMORY: u64 = 64 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct TableSettings {
    pub cache_dir: Option<PathBuf>,
    pub memory: Option<u64>,
}

impl TableSettings {
    pub fn cache(&self) -> Option<Cache> {
        let chosen = self.cache_dir.as_ref().map(Cache::new);
        chosen.or_else(Cache::of_user)
    }

    pub fn memory(&self) -> u64 {
        self.memory.unwrap_or(DEFAULT_MEMORY)
    }
}
