//! The work folder, and the manifest that says whose it is.
//!
//! A layer's file gets its name only once it is whole and synced, so the files that are there
//! are the whole record of progress. Nothing is ever deleted but unfinished files.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use xxhash_rust::xxh3::xxh3_64;

use super::block::Frames;
use super::key::{State, Width};
use crate::run::{Error, Halt};

const FORMAT: u64 = 1;
const MANIFEST: &str = "puzzle-search.json";
const ANOTHER_PUZZLE: &str = "belongs to another puzzle, or to this one with other settings, such \
    as a goal that was then the default";

/// One of a depth's files: how its name begins, and what sets its draft and its label apart.
#[derive(Clone, Copy)]
pub(super) struct Part(&'static str, &'static str);

pub(super) const LAYER: Part = Part("layer-", "");
/// The states that a search for a goal left out of the layer.
pub(super) const DEAD_ENDS: Part = Part("dead-ends-", "-dead-ends");

/// What a layer holds, written at its end.
#[derive(Default)]
pub(super) struct Summary {
    pub states: u64,
    /// How many states those stand for, which under symmetry is more. It is not saved.
    pub members: u64,
    /// The least few states.
    pub examples: Vec<State>,
    /// The least goal, if the search is for one.
    pub goal: Option<State>,
    /// How many dead ends are saved beside the layer, if they were recorded.
    pub dead_ends: Option<u64>,
    /// The hashed `rules_id` of the puzzle that made it, if that had one.
    pub rules_id: Option<u64>,
    /// Otherwise, a digest of every successor of this process's layer before.
    pub successors: Option<u64>,
}

impl Summary {
    /// The `label` ties a file to its search, process and depth.
    pub fn to_bytes(&self, label: u64) -> Vec<u8> {
        let json = json!({
            "label": label,
            "states": self.states,
            "examples": self.examples,
            "goal": self.goal,
            "dead_ends": self.dead_ends,
            "rules_id": self.rules_id,
            "successors": self.successors,
        });
        json.to_string().into_bytes()
    }

    fn from_bytes(bytes: &[u8], label: u64) -> Option<Self> {
        let json: Value = serde_json::from_slice(bytes).ok()?;
        let states = json["states"].as_u64().filter(|_| json["label"] == label)?;
        Some(Self {
            states,
            members: states,
            examples: Deserialize::deserialize(&json["examples"]).ok()?,
            goal: Deserialize::deserialize(&json["goal"]).ok()?,
            dead_ends: json["dead_ends"].as_u64(),
            rules_id: json["rules_id"].as_u64(),
            successors: json["successors"].as_u64(),
        })
    }
}

/// The place of one process in one search.
pub(crate) struct Folder {
    pub(super) path: PathBuf,
    /// Unlike `path`, it stays the same when the work folder is moved.
    name: String,
    /// A kept folder has a lock. Nothing in any other will be read by another run, or is synced.
    lock: Option<File>,
    _temporary: Option<TempDir>,
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing is not enough: a program that another thread is starting shares the open file,
        // and with it the lock, until it has loaded.
        if let Some(lock) = &self.lock {
            lock.unlock().ok();
        }
    }
}

impl Folder {
    /// Claims the part of process `index` in the work folder `root`, making whatever is missing.
    pub fn open(
        root: &Path,
        puzzle: u64,
        search: &str,
        index: usize,
        processes: usize,
    ) -> Result<Self, Error> {
        let failed = |cause| unusable(root, &cause);
        let puzzle = format!("{puzzle:016x}");
        let process = format!("process-{index}");
        let own = root.join(&process);
        fs::create_dir_all(root).map_err(failed)?;
        claim(root, &puzzle, processes, own.exists())?;

        fs::create_dir_all(&own).map_err(failed)?;
        // It is always empty. Windows would not lock it if it were open only for appending.
        let lock = File::create(own.join("lock")).map_err(failed)?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => refusal(root, "is in use by another process"),
            TryLockError::Error(cause) => failed(cause),
        })?;

        let path = own.join(search);
        fs::create_dir_all(&path).map_err(failed)?;
        sync_folder(&own).and(sync_folder(root)).map_err(failed)?;
        Ok(Self {
            path,
            name: format!("{puzzle}/{processes}/{process}/{search}"),
            lock: Some(lock),
            _temporary: None,
        })
    }

    pub(super) fn belongs_to(root: &Path, puzzle: u64) -> bool {
        manifest(root).is_ok_and(|found| found["puzzle"] == format!("{puzzle:016x}"))
    }

    /// A folder that only this user can read, and that is removed when it is dropped.
    pub(super) fn temporary() -> Result<Self, Error> {
        // `/tmp` is often memory, so Unix has another folder for large files.
        let on_disk = Path::new("/var/tmp");
        let parent = match std::env::var_os("TMPDIR") {
            None if cfg!(unix) && on_disk.is_dir() => on_disk.to_owned(),
            _ => std::env::temp_dir(),
        };
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("puzzle-search-").tempdir_in(&parent);
        let folder = folder.map_err(|cause| unusable(&parent, &cause))?;
        Ok(Self {
            path: folder.path().to_owned(),
            name: String::new(),
            lock: None,
            _temporary: Some(folder),
        })
    }

    pub(super) fn is_kept(&self) -> bool {
        self.lock.is_some()
    }

    /// Refuses a layer that this puzzle would not have made.
    pub(super) fn outdated(&self, depth: usize, what_differs: &str) -> Error {
        Error::invalid(format!(
            "the work folder {} belongs to a puzzle with other {what_differs}; choose another \
             folder, or delete layer-{depth:06} and the deeper layers to search them again",
            self.path.display()
        ))
    }

    fn path_of(&self, part: Part, depth: usize) -> PathBuf {
        self.path.join(format!("{}{depth:06}", part.0))
    }

    fn label(&self, part: Part, depth: usize) -> u64 {
        xxh3_64(format!("{}/{depth}{}", self.name, part.1).as_bytes())
    }

    /// How many layers there are, going by the deepest.
    pub(super) fn depths(&self) -> Result<u64, Error> {
        let unlisted = |cause| unusable(&self.path, &cause);
        let mut depths = 0;
        for entry in fs::read_dir(&self.path).map_err(unlisted)? {
            let name = entry.map_err(unlisted)?.file_name();
            let name = name.to_str().unwrap_or_default();
            if let Some(digits) = name.strip_prefix(LAYER.0) {
                depths = depths.max(digits.parse().map_or(0, |depth: u32| u64::from(depth) + 1));
            }
        }
        Ok(depths)
    }

    /// Reads a file to its end, to be sure of it.
    pub(super) fn verify(
        &self,
        part: Part,
        depth: usize,
        width: Width,
        poll: &dyn Fn() -> Result<(), Halt>,
    ) -> Result<(PathBuf, Summary), Halt> {
        let (path, label) = (self.path_of(part, depth), self.label(part, depth));
        let failed = |cause| unreadable(&path, &cause);
        let file = BufReader::with_capacity(1 << 16, File::open(&path).map_err(failed)?);
        let mut frames = Frames::new(file, width);
        while !frames.read().map_err(failed)?.is_empty() {
            poll()?;
        }
        let summary = Summary::from_bytes(frames.read().map_err(failed)?, label);
        let ends_there = frames.source.read(&mut [0]).map_err(failed)? == 0;
        let damaged = || failed(ErrorKind::InvalidData.into());
        let summary = summary.filter(|_| ends_there).ok_or_else(damaged)?;
        Ok((path, summary))
    }

    /// A file without a name, so that the system removes it however the process ends.
    pub(super) fn scratch(&self) -> Result<File, Error> {
        tempfile::tempfile_in(&self.path).map_err(|cause| self.unwritable(&cause))
    }

    pub(super) fn draft(&self, part: Part, depth: usize) -> Result<Draft<'_>, Error> {
        let name = format!("draft{}", part.1);
        // Its name is fixed, so that it replaces whatever a killed search left behind.
        let mut builder = tempfile::Builder::new();
        builder.prefix(&name).rand_bytes(0);
        let file = builder.make_in(&self.path, |it| File::create(it));
        Ok(Draft {
            file: file.map_err(|cause| self.unwritable(&cause))?,
            final_path: self.path_of(part, depth),
            label: self.label(part, depth),
            folder: self,
        })
    }

    pub(super) fn write(&self, mut file: &File, bytes: &[u8]) -> Result<(), Error> {
        file.write_all(bytes).map_err(|it| self.unwritable(&it))
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        let advice = if self.is_kept() {
            "once there is room, the same search goes on from its last finished layer"
        } else {
            "choose a work folder with more room"
        };
        let path = self.path.display();
        Error::environment(format!("cannot write in {path}: {cause}; {advice}"))
    }
}

/// A file that is being written. Unless it is committed, it is removed.
pub(super) struct Draft<'a> {
    file: NamedTempFile,
    final_path: PathBuf,
    pub label: u64,
    folder: &'a Folder,
}

impl Draft<'_> {
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.folder.write(self.file.as_file(), bytes)
    }

    pub fn commit(self) -> Result<PathBuf, Error> {
        let failed = |cause| self.folder.unwritable(&cause);
        if self.folder.is_kept() {
            self.file.as_file().sync_all().map_err(failed)?;
        }
        let renamed = self.file.persist(&self.final_path);
        renamed.map_err(|refused| failed(refused.error))?;
        if self.folder.is_kept() {
            sync_folder(&self.folder.path).map_err(failed)?;
        }
        Ok(self.final_path)
    }
}

/// Makes the names in a folder survive a power cut, on the systems that need telling.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(path.join("."))?.sync_all()?;
    }
    Ok(())
}

pub(super) fn unreadable(path: &Path, cause: &io::Error) -> Error {
    let path = path.display();
    let fault = match cause.kind() {
        ErrorKind::InvalidData | ErrorKind::UnexpectedEof => "is damaged",
        ErrorKind::NotFound => "is missing",
        _ => return Error::environment(format!("cannot read {path}: {cause}")),
    };
    Error::invalid(format!(
        "{path} {fault}; delete that layer and the deeper ones to search them again"
    ))
}

/// It is null if it is missing or damaged.
fn manifest(root: &Path) -> Result<Value, Error> {
    let path = root.join(MANIFEST);
    match fs::read(&path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(unusable(&path, &cause)),
        read => Ok(serde_json::from_slice(&read.unwrap_or_default()).unwrap_or_default()),
    }
}

/// Writes the manifest if the folder is new, and refuses a folder whose manifest differs.
fn claim(root: &Path, puzzle: &str, processes: usize, was_used: bool) -> Result<(), Error> {
    if !root.join(MANIFEST).exists() && !was_used {
        let manifest = json!({ "format": FORMAT, "puzzle": puzzle, "processes": processes });
        write_manifest(root, &manifest).map_err(|cause| unusable(root, &cause))?;
    }
    let found = manifest(root)?;
    let made_for = &found["processes"];
    let fault = match found["format"].as_u64() {
        None => format!("has lost its {MANIFEST}, or that file is damaged"),
        Some(format) if format != FORMAT => {
            format!("is in format {format}, and this version reads format {FORMAT}")
        }
        _ if found["puzzle"] != puzzle => ANOTHER_PUZZLE.to_owned(),
        _ if *made_for != processes => {
            format!("is split between {made_for} processes, not {processes}")
        }
        _ => return Ok(()),
    };
    Err(refusal(root, &fault))
}

/// The processes of a cluster may race to write it, and the first wins.
fn write_manifest(root: &Path, manifest: &Value) -> io::Result<()> {
    // Making the file here gives it the usual permissions.
    let mut draft = tempfile::Builder::new().make_in(root, |path| File::create_new(path))?;
    writeln!(draft, "{manifest}")?;
    draft.as_file().sync_all()?;
    let (draft, path) = (draft.into_temp_path(), root.join(MANIFEST));
    // A link never replaces a file, but not every file system has links.
    match fs::hard_link(&draft, &path) {
        Err(_) if !path.exists() => Ok(draft.persist(path)?),
        _ => Ok(()),
    }
}

fn refusal(root: &Path, fault: &str) -> Error {
    let root = root.display();
    Error::invalid(format!(
        "the work folder {root} {fault}; choose another folder"
    ))
}

/// A path that could never work is the caller's mistake, and anything else is the disk's.
fn unusable(path: &Path, cause: &io::Error) -> Error {
    use ErrorKind::{AlreadyExists, NotADirectory, NotFound, PermissionDenied};
    let message = format!("cannot use {} as a work folder: {cause}", path.display());
    match cause.kind() {
        AlreadyExists | NotADirectory | NotFound | PermissionDenied => Error::invalid(message),
        _ => Error::environment(message),
    }
}
