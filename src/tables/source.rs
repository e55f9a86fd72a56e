//! Getting a table from wherever is quickest: memory, the cache, or building it.
//!
//! Between searches the process remembers the tables that it has in memory, and the work that it
//! has done for want of others.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use super::cache::Cache;
use super::file::Image;
use crate::run::{Budget, Halt, Lease, StopReason, lock};

/// The bytes that one puzzle's tables may take, unless
/// [`Search::table_memory`](crate::Search::table_memory) says otherwise.
pub(super) const DEFAULT_MEMORY: u64 = 64 << 20;

/// What the user asks of the tables.
#[derive(Clone, Debug, Default)]
pub(crate) struct TableSettings {
    pub cache_dir: Option<PathBuf>,
    pub memory: Option<u64>,
    /// Whether a report leaves out the time that tables take to check, fetch and deepen.
    pub are_untimed: bool,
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

/// Other puzzles' tables stay in memory up to this size, and a sixteenth of the memory limit.
const MOST_KEPT_ASIDE: u64 = 256 << 20;

/// Where a table can be had from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    InMemory,
    InCache,
    Missing,
}

/// Where one search gets its tables.
pub(crate) struct Source<'a> {
    pub(super) budget: &'a Budget,
    cache: Option<Cache>,
    /// Whether the memory limit made the tables smaller than the settings allow.
    pub(super) are_shrunk: Cell<bool>,
    has_announced: Cell<bool>,
    has_warned: Cell<bool>,
}

impl<'a> Source<'a> {
    pub fn new(cache: Option<Cache>, budget: &'a Budget) -> Self {
        Self {
            budget,
            cache,
            are_shrunk: Cell::new(false),
            has_announced: Cell::new(false),
            has_warned: Cell::new(false),
        }
    }

    /// A source that keeps nothing in a folder, and does not remark on it.
    pub(super) fn silent(budget: &'a Budget) -> Self {
        let source = Self::new(None, budget);
        source.has_announced.set(true);
        source.has_warned.set(true);
        source
    }

    fn id(&self, key: u128) -> TableId {
        (key, self.cache.clone())
    }

    fn ids(&self, keys: &[u128]) -> Vec<TableId> {
        keys.iter().map(|&key| self.id(key)).collect()
    }

    pub(super) fn locate(&self, key: u128) -> Location {
        match &self.cache {
            _ if recall(&self.id(key)).is_some() => Location::InMemory,
            Some(cache) if cache.path_of(key).is_file() => Location::InCache,
            _ => Location::Missing,
        }
    }

    /// Adds to the work that this process has done without these tables, and returns the total.
    pub(super) fn add_work_without(&self, keys: &[u128], work: u64) -> u64 {
        let mut totals = lock(&WORK_WITHOUT);
        let total = totals.entry(self.ids(keys)).or_default();
        *total = total.saturating_add(work);
        *total
    }

    /// Starts the count afresh for tables that every search has to pay for again.
    pub(super) fn forget_work_without(&self, keys: &[u128]) {
        lock(&WORK_WITHOUT).remove(&self.ids(keys));
    }

    /// The table, if it is in memory. Holding it keeps it there while others are fetched.
    pub(super) fn hold(&self, key: u128) -> Option<Arc<Image>> {
        recall(&self.id(key))
    }

    /// Gets the table, and adds its size to `lease`. A stored one is used only if it `is_current`.
    pub(super) fn fetch(
        &self,
        key: u128,
        lease: &mut Lease,
        is_current: &dyn Fn(&Image) -> Result<bool, Halt>,
        build: &dyn Fn(&mut Lease) -> Result<Image, Halt>,
    ) -> Result<Arc<Image>, Halt> {
        let held = lease.bytes();
        if let Some(stored) = self.reuse(key, lease)? {
            match is_current(&stored) {
                Ok(true) => return Ok(stored),
                // Building may still fit, once the stored table has made room.
                Ok(false) | Err(Halt::Stopped(StopReason::Memory)) => {}
                Err(halt) => return Err(halt),
            }
            lock(&TABLES).retain(|table| !Arc::ptr_eq(&table.image, &stored));
            lease.resize(held)?;
        }
        self.announce();
        self.keep(build(lease)?)
    }

    fn reuse(&self, key: u128, lease: &mut Lease) -> Result<Option<Arc<Image>>, Halt> {
        if let Some(image) = self.hold(key) {
            lease.resize(lease.bytes() + image.header.file_bytes())?;
            return Ok(Some(image));
        }
        trim(MOST_KEPT_ASIDE.min(self.budget.memory_limit() / 16));
        let Some(cache) = &self.cache else {
            return Ok(None);
        };
        let image = cache.load(key, self.budget, lease)?;
        Ok(image.map(|image| remember(self.id(key), image)))
    }

    fn announce(&self) {
        if self.has_announced.replace(true) {
            return;
        }
        let mut note = "building pattern databases".to_owned();
        if self.are_shrunk.get() {
            note += ", small enough for the memory limit";
        }
        if let Some(cache) = &self.cache {
            note += &format!(", to be kept in {}", cache.folder().display());
        }
        self.budget.note(&note);
    }

    fn keep(&self, image: Image) -> Result<Arc<Image>, Halt> {
        let unsaved = match &self.cache {
            None => Some("there is no cache folder".to_owned()),
            Some(cache) => (cache.save(&image, self.budget)?.err())
                .map(|error| format!("cannot write to {}: {error}", cache.folder().display())),
        };
        if let Some(cause) = unsaved.filter(|_| !self.has_warned.replace(true)) {
            (self.budget).note(&format!("{cause}; the tables will last only for this run"));
        }
        Ok(remember(self.id(image.header.key), image))
    }
}

/// A table's key, and the cache that it belongs to.
type TableId = (u128, Option<Cache>);

struct LoadedTable {
    id: TableId,
    image: Arc<Image>,
    file: Option<(PathBuf, Stamp)>,
}

/// A file's length and time, or `None` if it is not there.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// The one that was used longest ago comes first.
static TABLES: Mutex<Vec<LoadedTable>> = Mutex::new(Vec::new());

static WORK_WITHOUT: LazyLock<Mutex<HashMap<Vec<TableId>, u64>>> = LazyLock::new(Mutex::default);

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()))
}

/// The table, unless its file has changed since, as when the cache has been cleared.
fn recall(id: &TableId) -> Option<Arc<Image>> {
    let mut tables = lock(&TABLES);
    let index = tables.iter().position(|table| table.id == *id)?;
    let table = tables.remove(index);
    if matches!(&table.file, Some((path, then)) if stamp(path) != *then) {
        return None;
    }
    let image = Arc::clone(&table.image);
    tables.push(table);
    Some(image)
}

fn remember(id: TableId, image: Image) -> Arc<Image> {
    let path = id.1.as_ref().map(|cache| cache.path_of(id.0));
    let image = Arc::new(image);
    let mut tables = lock(&TABLES);
    tables.retain(|table| table.id != id);
    tables.push(LoadedTable {
        id,
        image: Arc::clone(&image),
        file: path.map(|path| (path.clone(), stamp(&path))),
    });
    image
}

/// Lets go of tables that no search is using, oldest first, until they take at most `bytes`.
fn trim(bytes: u64) {
    let mut tables = lock(&TABLES);
    let surplus = |table: &LoadedTable| match Arc::strong_count(&table.image) {
        1 => table.image.header.file_bytes(),
        _ => 0,
    };
    let mut total: u64 = tables.iter().map(surplus).sum();
    tables.retain(|table| {
        let freed = if total > bytes { surplus(table) } else { 0 };
        total = total.saturating_sub(freed);
        freed == 0
    });
}
