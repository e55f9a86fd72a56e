//! Getting a table from wherever is quickest: memory, the cache, or building it.
//!
//! Between searches the process remembers the tables that it has in memory, and the work that it
//! has done for want of others.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use super::cache::Cache;
use super::file::Image;
use crate::run::{Budget, Halt, Lease, lock};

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

/// A table that a search has in hand, and that counts towards its memory limit.
pub(super) struct Held<'a> {
    pub image: Arc<Image>,
    _lease: Lease<'a>,
}

/// Builds a table, whose memory the lease claims.
pub(super) type Recipe<'r> = &'r dyn Fn(&mut Lease) -> Result<Image, Halt>;

impl<'a> Held<'a> {
    /// Builds a table that is kept nowhere else.
    pub fn build(recipe: Recipe<'_>, budget: &'a Budget) -> Result<Self, Halt> {
        let mut _lease = budget.lease_mapped();
        let image = recipe(&mut _lease);
        budget.show_task(None);
        let image = Arc::new(image?);
        Ok(Self { image, _lease })
    }
}

/// Where one search gets its tables.
pub(crate) struct Source<'a> {
    pub(super) budget: &'a Budget,
    cache: Option<Cache>,
    /// Whether the memory limit made the tables smaller than the settings allow.
    pub(super) are_shrunk: AtomicBool,
    has_announced: AtomicBool,
    has_warned: AtomicBool,
}

impl<'a> Source<'a> {
    /// With no settings, it keeps nothing in a folder, and does not remark on it.
    pub fn new(settings: Option<&TableSettings>, budget: &'a Budget) -> Self {
        let chosen = |it: &TableSettings| it.cache_dir.as_ref().map(Cache::new);
        Self {
            budget,
            cache: settings.and_then(|it| chosen(it).or_else(Cache::of_user)),
            are_shrunk: false.into(),
            has_announced: settings.is_none().into(),
            has_warned: settings.is_none().into(),
        }
    }

    fn id(&self, key: u128) -> TableId {
        (key, self.cache.clone())
    }

    pub(super) fn locate(&self, key: u128) -> Location {
        match &self.cache {
            _ if self.recall(key).is_some() => Location::InMemory,
            Some(cache) if cache.path_of(key).is_file() => Location::InCache,
            _ => Location::Missing,
        }
    }

    /// Adds to the work that this process has done for want of what has this key, and returns the
    /// total.
    pub fn add_work_without(&self, key: u128, work: u64) -> u64 {
        let mut totals = lock(&WORK_WITHOUT);
        let total = totals.entry(self.id(key)).or_default();
        *total = total.saturating_add(work);
        *total
    }

    /// Starts the count afresh for tables that every search has to pay for again.
    pub(super) fn forget_work_without(&self, key: u128) {
        lock(&WORK_WITHOUT).remove(&self.id(key));
    }

    /// Gets a table. Unless its key `is_conclusive`, the moves may have changed since it was
    /// stored, so it is built all the same, and stored again if it differs.
    pub(super) fn fetch(
        &self,
        key: u128,
        is_conclusive: bool,
        recipe: Recipe<'_>,
    ) -> Result<Held<'a>, Halt> {
        let stored = match self.reuse(key)? {
            Some(stored) if is_conclusive => return Ok(stored),
            stored => stored.and_then(|it| it.image.checksum()),
        };
        // The new table needs the memory of the old.
        lock(&TABLES).retain(|table| table.id != self.id(key));
        if stored.is_none() {
            self.announce();
        }
        let built = Held::build(recipe, self.budget)?;
        if built.image.checksum() != stored {
            self.announce();
            self.save(&built.image)?;
        }
        self.remember(&built.image);
        Ok(built)
    }

    fn reuse(&self, key: u128) -> Result<Option<Held<'a>>, Halt> {
        let mut _lease = self.budget.lease_mapped();
        let mut image = self.recall(key);
        if let Some(image) = &image {
            _lease.resize(image.header.file_bytes())?;
        } else {
            trim(MOST_KEPT_ASIDE.min(self.budget.memory_limit() / 16));
            if let Some(cache) = &self.cache {
                image = cache.load(key, self.budget, &mut _lease)?.map(Arc::new);
                image.iter().for_each(|image| self.remember(image));
            }
        }
        Ok(image.map(|image| Held { image, _lease }))
    }

    fn announce(&self) {
        if self.has_announced.swap(true, Relaxed) {
            return;
        }
        let mut note = "building pattern databases".to_owned();
        if self.are_shrunk.load(Relaxed) {
            note += ", small enough for the memory limit";
        }
        if let Some(cache) = &self.cache {
            note += &format!(", to be kept in {}", cache.folder().display());
        }
        self.budget.note(&note);
    }

    fn save(&self, image: &Image) -> Result<(), Halt> {
        let cause = match &self.cache {
            None => "there is no cache folder".to_owned(),
            Some(cache) => match cache.save(image, self.budget) {
                Err(Halt::Failed(error)) => error.to_string(),
                saved_or_stopped => return saved_or_stopped,
            },
        };
        if !self.has_warned.swap(true, Relaxed) {
            (self.budget).note(&format!("{cause}; the tables will last only for this run"));
        }
        Ok(())
    }

    fn stamp(&self, key: u128) -> Stamp {
        let metadata = self.cache.as_ref()?.path_of(key).metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()))
    }

    /// The table if it is in memory, unless its file has changed since, as when the cache has been
    /// cleared. Holding it keeps it there while others are fetched.
    pub(super) fn recall(&self, key: u128) -> Option<Arc<Image>> {
        let id = self.id(key);
        let mut tables = lock(&TABLES);
        let index = tables.iter().position(|table| table.id == id)?;
        let table = Some(tables.remove(index)).filter(|it| it.stamp == self.stamp(key))?;
        let image = Arc::clone(&table.image);
        tables.push(table);
        Some(image)
    }

    fn remember(&self, image: &Arc<Image>) {
        let id = self.id(image.header.key);
        let mut tables = lock(&TABLES);
        tables.retain(|table| table.id != id);
        tables.push(LoadedTable {
            id,
            image: Arc::clone(image),
            stamp: self.stamp(image.header.key),
        });
    }
}

/// A table's key, and the cache that it belongs to.
type TableId = (u128, Option<Cache>);

struct LoadedTable {
    id: TableId,
    image: Arc<Image>,
    stamp: Stamp,
}

/// The length and time of a table's file, or `None` if it has none.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// The one that was used longest ago comes first.
static TABLES: Mutex<Vec<LoadedTable>> = Mutex::new(Vec::new());

static WORK_WITHOUT: LazyLock<Mutex<HashMap<TableId, u64>>> = LazyLock::new(Mutex::default);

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
