//! What the process remembers between searches: the tables that it has in memory, their keys, and
//! the work that it has done for want of others.

use std::any::TypeId;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use super::Cache;
use super::file::Image;
use crate::run::{Halt, lock};

/// Tells one pattern from another within a process, where a type stands for its code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Label {
    pub cache: Option<Cache>,
    pub code: TypeId,
    pub glance: u128,
}

struct Shelved {
    label: Label,
    image: Arc<Image>,
    file: Option<(PathBuf, Stamp)>,
}

/// A file's length and time, or `None` if it is not there.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// The one that was used longest ago comes first.
static SHELF: Mutex<Vec<Shelved>> = Mutex::new(Vec::new());

static KEYS: LazyLock<Mutex<HashMap<Label, u128>>> = LazyLock::new(Mutex::default);

static WORK_WITHOUT: LazyLock<Mutex<HashMap<Vec<Label>, u64>>> = LazyLock::new(Mutex::default);

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()))
}

/// The table, unless its file has changed since it was put here: a mapping would change with it.
pub(super) fn get(label: &Label) -> Option<Arc<Image>> {
    let mut shelf = lock(&SHELF);
    let index = shelf.iter().position(|shelved| shelved.label == *label)?;
    let shelved = shelf.remove(index);
    if matches!(&shelved.file, Some((path, then)) if stamp(path) != *then) {
        return None;
    }
    let image = Arc::clone(&shelved.image);
    shelf.push(shelved);
    Some(image)
}

pub(super) fn put(label: &Label, image: Image) -> Arc<Image> {
    let path = label.cache.as_ref().map(|it| it.path_of(image.header.key));
    let image = Arc::new(image);
    let mut shelf = lock(&SHELF);
    shelf.retain(|shelved| shelved.label != *label);
    shelf.push(Shelved {
        label: label.clone(),
        image: Arc::clone(&image),
        file: path.map(|path| (path.clone(), stamp(&path))),
    });
    image
}

/// Lets go of tables that are not `wanted`, oldest first, until they take at most `bytes`.
pub(super) fn trim(wanted: &[Label], bytes: u64) {
    let mut shelf = lock(&SHELF);
    let surplus = |shelved: &Shelved| match wanted.contains(&shelved.label) {
        true => 0,
        false => shelved.image.header.file_bytes(),
    };
    let mut total: u64 = shelf.iter().map(surplus).sum();
    shelf.retain(|shelved| {
        let keep = total <= bytes || surplus(shelved) == 0;
        total -= if keep { 0 } else { surplus(shelved) };
        keep
    });
}

/// The pattern's key in the cache, which `find` is asked for only once.
pub(super) fn key(label: &Label, find: impl FnOnce() -> Result<u128, Halt>) -> Result<u128, Halt> {
    let known = lock(&KEYS).get(label).copied();
    let key = known.map_or_else(find, Ok)?;
    lock(&KEYS).insert(label.clone(), key);
    Ok(key)
}

/// Adds to the work that searches have done without these tables, and returns the total.
pub(super) fn add_work_without(labels: &[Label], work: u64) -> u64 {
    let mut totals = lock(&WORK_WITHOUT);
    let total = totals.entry(labels.to_vec()).or_default();
    *total = total.saturating_add(work);
    *total
}
