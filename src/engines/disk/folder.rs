//! The work folder, whose format `docs/scaling.md` describes.
//!
//! A layer's file gets its name only once it is whole and synced, so the files that are there
//! are the whole record of progress. Nothing is ever deleted but a draft.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};
use xxhash_rust::xxh3::xxh3_64;

use super::block::Frames;
use super::fingerprint::Fingerprint;
use super::job::State;
use super::peers::Peers;
use crate::run::{Error, Halt};

const FORMAT: u64 = 1;
const MANIFEST: &str = "puzzle-search.json";
const DRAFT: &str = "draft";
const LAYER_PREFIX: &str = "layer-";

/// Says whose folder it is.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    #[serde(default)]
    puzzle: String,
    #[serde(default)]
    processes: usize,
}

/// What a layer holds, written at its end.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Summary {
    /// Ties a file to its search, process and depth.
    pub label: u64,
    pub states: u64,
    /// The least few states.
    pub examples: Vec<State>,
    /// The least goal, if the search is for one.
    pub goal: Option<State>,
}

impl Summary {
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("numbers and lists are valid JSON")
    }
}

/// The place of one process in one search.
pub(crate) struct Folder {
    path: PathBuf,
    /// Unlike `path`, it stays the same when the work folder is moved.
    name: String,
    tenure: Tenure,
}

enum Tenure {
    Locked(File),
    /// Nothing in it will be read by another run, so nothing is synced.
    Temporary {
        _folder: TempDir,
    },
}

impl Drop for Tenure {
    fn drop(&mut self) {
        // Closing is not enough: a program that another thread is starting shares the open file,
        // and with it the lock, until it has loaded.
        if let Self::Locked(lock) = self {
            lock.unlock().ok();
        }
    }
}

impl Folder {
    /// Claims this process's part of the work folder `root`, making whatever is missing.
    pub fn open(root: &Path, search: Fingerprint, peers: &dyn Peers) -> Result<Self, Error> {
        let failed = |cause| unusable(root, &cause);
        let puzzle = format!("{:016x}", search.puzzle);
        let process = format!("process-{}", peers.index());
        let own = root.join(&process);
        fs::create_dir_all(root).map_err(failed)?;
        claim(root, &puzzle, peers.count(), own.exists())?;

        fs::create_dir_all(&own).map_err(failed)?;
        let mut options = File::options();
        let lock = options.create(true).append(true).open(own.join("lock"));
        let lock = lock.map_err(failed)?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => refusal(root, "is in use by another process"),
            TryLockError::Error(cause) => failed(cause),
        })?;

        let aim = if search.solves { "solve" } else { "explore" };
        let search = format!("{aim}-{:016x}", search.starts);
        let path = own.join(&search);
        fs::create_dir_all(&path).map_err(failed)?;
        sync_folder(&own).and(sync_folder(root)).map_err(failed)?;
        Ok(Self {
            path,
            name: format!("{puzzle}/{}/{process}/{search}", peers.count()),
            tenure: Tenure::Locked(lock),
        })
    }

    pub(super) fn temporary() -> Result<Self, Error> {
        let folder = TempDir::with_prefix("puzzle-search-");
        let folder = folder.map_err(|cause| unusable(&std::env::temp_dir(), &cause))?;
        Ok(Self {
            path: folder.path().to_owned(),
            name: String::new(),
            tenure: Tenure::Temporary { _folder: folder },
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_kept(&self) -> bool {
        matches!(self.tenure, Tenure::Locked(_))
    }

    fn layer_path(&self, depth: usize) -> PathBuf {
        self.path.join(format!("{LAYER_PREFIX}{depth:06}"))
    }

    fn label(&self, depth: usize) -> u64 {
        xxh3_64(format!("{}/{depth}", self.name).as_bytes())
    }

    /// Every layer that is there, each read to its end to be sure of it.
    pub(super) fn saved_layers(
        &self,
        width: usize,
        poll: &dyn Fn() -> Result<(), Halt>,
    ) -> Result<Vec<(PathBuf, Summary)>, Halt> {
        let unlisted = |cause| unusable(&self.path, &cause);
        let mut deepest = None;
        for entry in fs::read_dir(&self.path).map_err(unlisted)? {
            let name = entry.map_err(unlisted)?.file_name();
            let digits = name
                .to_str()
                .and_then(|name| name.strip_prefix(LAYER_PREFIX));
            deepest = deepest.max(digits.and_then(|digits| digits.parse::<usize>().ok()));
        }
        let depths = deepest.into_iter().flat_map(|deepest| 0..=deepest);
        depths
            .map(|depth| self.verify(depth, width, poll))
            .collect()
    }

    fn verify(
        &self,
        depth: usize,
        width: usize,
        poll: &dyn Fn() -> Result<(), Halt>,
    ) -> Result<(PathBuf, Summary), Halt> {
        let path = self.layer_path(depth);
        let failed = |cause| unreadable(&path, &cause);
        let file = BufReader::with_capacity(1 << 16, File::open(&path).map_err(failed)?);
        let mut frames = Frames::new(file, width);
        while !frames.read().map_err(failed)?.is_empty() {
            poll()?;
        }
        let summary = serde_json::from_slice::<Summary>(frames.read().map_err(failed)?);
        let ends_there = frames.source.read(&mut [0]).map_err(failed)? == 0;
        match summary {
            Ok(summary) if ends_there && summary.label == self.label(depth) => Ok((path, summary)),
            _ => Err(failed(ErrorKind::InvalidData.into()).into()),
        }
    }

    pub(super) fn scratch(&self) -> Result<File, Error> {
        tempfile::tempfile_in(&self.path).map_err(|cause| self.unwritable(&cause))
    }

    pub(super) fn draft(&self, depth: usize) -> Result<Draft<'_>, Error> {
        let file = File::create(self.path.join(DRAFT));
        Ok(Draft {
            file: file.map_err(|cause| self.unwritable(&cause))?,
            folder: self,
            depth,
        })
    }

    pub(super) fn unwritable(&self, cause: &io::Error) -> Error {
        let advice = if self.is_kept() {
            "once there is room, the same search goes on from its last finished layer"
        } else {
            "choose a work folder with more room"
        };
        let path = self.path.display();
        Error::environment(format!("cannot write in {path}: {cause}; {advice}"))
    }
}

/// A layer that is being written. Unless it is committed, it is removed.
pub(super) struct Draft<'a> {
    file: File,
    folder: &'a Folder,
    depth: usize,
}

impl Draft<'_> {
    pub fn label(&self) -> u64 {
        self.folder.label(self.depth)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Halt> {
        let written = self.file.write_all(bytes);
        Ok(written.map_err(|cause| self.folder.unwritable(&cause))?)
    }

    pub fn commit(self) -> Result<PathBuf, Error> {
        let folder = self.folder;
        let failed = |cause| folder.unwritable(&cause);
        let path = folder.layer_path(self.depth);
        if folder.is_kept() {
            self.file.sync_all().map_err(failed)?;
        }
        fs::rename(folder.path.join(DRAFT), &path).map_err(failed)?;
        if folder.is_kept() {
            sync_folder(&folder.path).map_err(failed)?;
        }
        Ok(path)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.path.join(DRAFT));
    }
}

/// Writes the manifest if the folder is new, and refuses a folder whose manifest differs.
fn claim(root: &Path, puzzle: &str, processes: usize, was_used: bool) -> Result<(), Error> {
    let path = root.join(MANIFEST);
    if !path.exists() && !was_used {
        let manifest = Manifest {
            format: FORMAT,
            puzzle: puzzle.to_owned(),
            processes,
        };
        write_once(&path, &manifest).map_err(|cause| unusable(root, &cause))?;
    }
    let found = match fs::read(&path) {
        Ok(bytes) => serde_json::from_slice::<Manifest>(&bytes).ok(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(unusable(&path, &cause)),
    };
    let fault = match found {
        None => format!("has lost its {MANIFEST}, or that file is damaged"),
        Some(Manifest { format, .. }) if format != FORMAT => {
            format!("is in format {format}, and this version reads format {FORMAT}")
        }
        Some(found) if found.puzzle != puzzle => "belongs to another puzzle".to_owned(),
        Some(found) if found.processes != processes => {
            let made_for = found.processes;
            format!("is split between {made_for} processes, not {processes}")
        }
        Some(_) => return Ok(()),
    };
    Err(refusal(root, &fault))
}

/// The processes of a cluster may race to write the same file, and the first wins.
fn write_once(path: &Path, manifest: &Manifest) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    writeln!(draft, "{}", serde_json::to_string(manifest)?)?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(failure) if !path.exists() => Err(failure.error),
        _ => Ok(()),
    }
}

/// Makes the names in a folder survive a power cut, on the systems that need telling.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(path.join("."))?.sync_all()?;
    }
    Ok(())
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
