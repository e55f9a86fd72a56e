//! Getting a table from wherever is quickest: memory, the cache, or building it.
//!
//! Between searches the process remembers the tables that it has in memory, and the work that it
//! has done for want of others.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, Once};
use std::time::SystemTime;

use super::cache::Cache;
use super::file::{Fresh, Image};
use crate::run::{Budget, Halt, Lease, lock};

/// The bytes that one puzzle's tables may take, unless
/// [`Search::table_memory`](crate::Search::table_memory) says otherwise.
pub(crate) const DEFAULT_MEMORY: u64 = 64 << 20;

/// What the user asks of the tables.
#[derive(Clone, Debug, Default)]
pub(crate) struct TableSettings {
    pub cache_dir: Option<PathBuf>,
    pub memory: Option<u64>,
    /// Whether a report leaves out the time that tables take to check, fetch and deepen.
    pub are_untimed: bool,
}

/// Other puzzles' tables stay in memory up to this size, and a sixteenth of the memory limit.
const MOST_KEPT_ASIDE: u64 = 256 << 20;

/// A table that a search has in hand, and that counts towards its memory limit.
pub(super) struct Held<'a> {
    pub image: Arc<Image>,
    _lease: Lease<'a>,
}

impl<'a> Held<'a> {
    /// Seals a table that was just built.
    pub fn new(key: u128, built: Fresh<'a>, budget: &Budget) -> Result<Self, Halt> {
        let (mut image, _lease) = built?;
        image.seal(key, budget)?;
        let image = Arc::new(image);
        Ok(Self { image, _lease })
    }
}

/// Where one search gets its tables.
pub(crate) struct Source<'a> {
    pub(super) budget: &'a Budget,
    cache: Option<Cache>,
    /// Whether the memory limit made the tables smaller than the settings allow.
    pub(super) are_shrunk: AtomicBool,
    announcement: Once,
    warning: Once,
}

impl<'a> Source<'a> {
    pub fn new(settings: &TableSettings, budget: &'a Budget) -> Self {
        let chosen = settings.cache_dir.as_ref().map(Cache::new);
        Self {
            budget,
            cache: chosen.or_else(Cache::of_user),
            are_shrunk: false.into(),
            announcement: Once::new(),
            warning: Once::new(),
        }
    }

    fn id(&self, key: u128) -> TableId {
        (key, self.cache.clone())
    }

    pub(super) fn has(&self, key: u128) -> bool {
        self.recall(key).is_some() || self.file_of(key).is_some()
    }

    /// Opening anything but a plain file, such as a pipe, might never return.
    fn file_of(&self, key: u128) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.path_of(key)).filter(|path| path.is_file())
    }

    /// Adds to the work that this process has done for want of what has this key, and returns the
    /// total.
    pub fn add_work_without(&self, key: u128, work: u64) -> u64 {
        let mut totals = lock(&WORK_WITHOUT);
        let total = totals.entry(self.id(key)).or_default();
        *total = total.saturating_add(work);
        *total
    }

    /// Gets a table. Unless its key `is_conclusive`, the moves may have changed since it was
    /// stored, so it is built all the same, and stored again if it differs.
    pub(super) fn fetch(
        &self,
        key: u128,
        is_conclusive: bool,
        recipe: &dyn Fn() -> Fresh<'a>,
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
        let built = Held::new(key, recipe(), self.budget)?;
        if built.image.checksum() != stored {
            self.announce();
            self.save(key, &built.image)?;
        }
        self.remember(key, &built.image);
        // If it has to be built again, that must be earned again.
        lock(&WORK_WITHOUT).remove(&self.id(key));
        Ok(built)
    }

    fn reuse(&self, key: u128) -> Result<Option<Held<'a>>, Halt> {
        if let Some(image) = self.recall(key) {
            let mut _lease = self.budget.lease_mapped();
            _lease.resize(image.map.len() as u64)?;
            return Ok(Some(Held { image, _lease }));
        }
        trim(MOST_KEPT_ASIDE.min(self.budget.memory_limit() / 16));
        let Some(path) = self.file_of(key) else {
            return Ok(None);
        };
        let (image, _lease) = match Image::read(&path, key, self.budget) {
            Err(Halt::Failed(fault)) => {
                let path = path.display();
                let note = format!("the cached table {path} {fault}, so it is being rebuilt");
                self.budget.note(&note);
                return Ok(None);
            }
            read => read?,
        };
        let image = Arc::new(image);
        self.remember(key, &image);
        Ok(Some(Held { image, _lease }))
    }

    fn announce(&self) {
        let mut note = "building pattern databases".to_owned();
        if self.are_shrunk.load(Relaxed) {
            note += ", small enough for the memory limit";
        }
        if let Some(cache) = &self.cache {
            note += &format!(", to be kept in {}", cache.folder().display());
        }
        self.announcement.call_once(|| self.budget.note(&note));
    }

    fn save(&self, key: u128, image: &Image) -> Result<(), Halt> {
        let cause = match &self.cache {
            None => "there is no cache folder".to_owned(),
            Some(cache) => match cache.save(key, image, self.budget) {
                Err(Halt::Failed(error)) => error.to_string(),
                saved_or_stopped => return saved_or_stopped,
            },
        };
        let note = format!("{cause}; the tables will last only for this run");
        self.warning.call_once(|| self.budget.note(&note));
        Ok(())
    }

    fn stamp(&self, key: u128) -> Stamp {
        let metadata = self.file_of(key)?.metadata().ok()?;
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
        tables.insert(0, table);
        Some(image)
    }

    fn remember(&self, key: u128, image: &Arc<Image>) {
        let table = LoadedTable {
            id: self.id(key),
            image: Arc::clone(image),
            stamp: self.stamp(key),
        };
        let mut tables = lock(&TABLES);
        tables.retain(|other| other.id != table.id);
        tables.insert(0, table);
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

/// The one that was used last comes first.
static TABLES: Mutex<Vec<LoadedTable>> = Mutex::new(Vec::new());

static WORK_WITHOUT: LazyLock<Mutex<HashMap<TableId, u64>>> = LazyLock::new(Mutex::default);

/// Lets go of tables that no search is using, oldest first, until they take at most `bytes`.
fn trim(bytes: u64) {
    let mut kept = 0;
    lock(&TABLES).retain(|LoadedTable { image, .. }| {
        let is_in_use = Arc::strong_count(image) > 1;
        if !is_in_use {
            kept += image.map.len() as u64;
        }
        is_in_use || kept <= bytes
    });
}
