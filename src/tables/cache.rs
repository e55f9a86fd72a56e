//! The folder that tables are kept in.
//!
//! A table is written under a name of its own and then renamed, so a reader sees all of it or
//! none, and two processes that build the same table just write the same bytes twice.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::file::{Header, Image, NOT_A_TABLE, PORTION, UNREADABLE};
use crate::run::{Budget, Error, Halt};

const FINISHED: &str = ".table";
const UNFINISHED: &str = ".partial";
const KEY_DIGITS: usize = 32;

/// A folder of pattern databases.
///
/// ```no_run
/// if let Some(cache) = puzzle_search::tables::Cache::of_user() {
///     let bytes: u64 = cache.list()?.iter().map(|table| table.bytes).sum();
///     println!("{bytes} bytes in {}", cache.folder().display());
/// }
/// # Ok::<(), puzzle_search::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cache {
    folder: PathBuf,
}

/// One file of a [`Cache`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CachedTable {
    /// Where it is.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// The name of its pattern, or `None` if the file is unfinished or plainly damaged. Listing
    /// reads only headers, so other damage shows when the table is next used.
    pub name: Option<String>,
    /// How many distances it holds, or 0 if it has no name.
    pub entries: u64,
}

impl Cache {
    /// The cache in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { folder }
    }

    /// The default: `puzzle-search` in the user's cache folder, if the system has one.
    pub fn of_user() -> Option<Self> {
        dirs::cache_dir().map(|folder| Self::new(folder.join("puzzle-search")))
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its tables, by name. A file counts only if it has both the name and the first bytes of one.
    ///
    /// # Errors
    ///
    /// Fails if the folder exists but cannot be read.
    pub fn list(&self) -> Result<Vec<CachedTable>, Error> {
        let failed = |error| failure("read", &self.folder, &error);
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(failed)?,
        };
        let mut tables = Vec::new();
        for file in files {
            tables.extend(describe(file.map_err(failed)?.path()));
        }
        tables.sort_unstable_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        Ok(tables)
    }

    /// Removes what [`list`](Self::list) shows, and returns it. Running searches are unharmed.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be read, or a file cannot be removed.
    pub fn clear(&self) -> Result<Vec<CachedTable>, Error> {
        let tables = self.list()?;
        for CachedTable { path, .. } in &tables {
            if let Err(error) = fs::remove_file(path)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(failure("remove", path, &error));
            }
        }
        Ok(tables)
    }

    pub(super) fn path_of(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:0KEY_DIGITS$x}{FINISHED}"))
    }

    /// There is no need to wait for the disk, since a table torn by a power cut fails its checksum.
    pub(super) fn save(&self, key: u128, image: &Image, budget: &Budget) -> Result<(), Halt> {
        let failed = |error| failure("write to", &self.folder, &error);
        fs::create_dir_all(&self.folder).map_err(failed)?;
        let prefix = format!("{key:0KEY_DIGITS$x}-");
        // Making the file here gives it the usual permissions, so that a cache can be shared.
        let mut file = (tempfile::Builder::new().prefix(&prefix).suffix(UNFINISHED))
            .make_in(&self.folder, |path| File::create_new(path))
            .map_err(failed)?;
        for portion in image.map.chunks(PORTION) {
            budget.poll()?;
            file.as_file_mut().write_all(portion).map_err(failed)?;
        }
        let renamed = file.into_temp_path().persist(self.path_of(key));
        Ok(renamed.map_err(|refused| failed(refused.error))?)
    }
}

fn describe(path: PathBuf) -> Option<CachedTable> {
    let (key, rest) = path.file_name()?.to_str()?.split_at_checked(KEY_DIGITS)?;
    let key = u128::from_str_radix(key, 16).ok()?;
    let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
    if rest != FINISHED && !rest.ends_with(UNFINISHED) {
        return None;
    }
    let header = match Header::open(&path) {
        Ok((header, _)) if rest == FINISHED && header.key == key => Some(header),
        Err(NOT_A_TABLE | UNREADABLE) => return None,
        _ => None,
    };
    Some(CachedTable {
        bytes: metadata.len(),
        entries: header.as_ref().map_or(0, |header| header.entries),
        name: header.map(|header| header.name),
        path,
    })
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::environment(format!("cannot {verb} {}: {error}", path.display()))
}
