//! The work folder, whose format `docs/scaling.md` describes.
//!
//! A layer's file gets its name only once it is whole and synced, so the files that are there
//! are the whole record of progress. Nothing is ever deleted but unfinished files.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::block::Frames;
use super::key::State;
use super::manifest::{claim, refusal, unusable};
use super::peers::Peers;
use crate::run::{Error, Halt};
use crate::store::TempPath;

const SCRATCH_PREFIX: &str = ".scratch-";

/// The files of one depth.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Layer,
    /// The states that a search for a goal left out of the layer.
    DeadEnds,
}

impl Part {
    /// How its file's name begins, and what sets its draft and its label apart.
    fn affixes(self) -> (&'static str, &'static str) {
        match self {
            Self::Layer => ("layer-", ""),
            Self::DeadEnds => ("dead-ends-", "-dead-ends"),
        }
    }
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
    /// How many dead ends are saved beside the layer, if they were recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dead_ends: Option<u64>,
}

impl Summary {
    pub fn labelled(label: u64) -> Self {
        Self {
            label,
            ..Self::default()
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("numbers and lists are valid JSON")
    }
}

/// The place of one process in one search.
pub(crate) struct Folder {
    path: PathBuf,
    /// Unlike `path`, it stays the same when the work folder is moved.
    name: String,
    claim: Claim,
}

enum Claim {
    Locked(File),
    /// Nothing in it will be read by another run, so nothing is synced.
    Temporary {
        _folder: TempPath,
    },
}

impl Drop for Claim {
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
    pub fn open(root: &Path, puzzle: u64, search: &str, peers: &dyn Peers) -> Result<Self, Error> {
        let failed = |cause| unusable(root, &cause);
        let puzzle = format!("{puzzle:016x}");
        let process = format!("process-{}", peers.index());
        let own = root.join(&process);
        fs::create_dir_all(root).map_err(failed)?;
        claim(root, &puzzle, peers.count(), own.exists())?;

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
            name: format!("{puzzle}/{}/{process}/{search}", peers.count()),
            claim: Claim::Locked(lock),
        })
    }

    pub(super) fn temporary() -> Result<Self, Error> {
        let folder = TempPath::folder(&std::env::temp_dir(), "puzzle-search-");
        let folder = folder.map_err(|cause| unusable(&std::env::temp_dir(), &cause))?;
        Ok(Self {
            path: folder.path().to_owned(),
            name: String::new(),
            claim: Claim::Temporary { _folder: folder },
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_kept(&self) -> bool {
        matches!(self.claim, Claim::Locked(_))
    }

    pub(super) fn refusal(&self, fault: &str) -> Error {
        refusal(&self.path, fault)
    }

    fn path_of(&self, part: Part, depth: usize) -> PathBuf {
        self.path.join(format!("{}{depth:06}", part.affixes().0))
    }

    fn label(&self, part: Part, depth: usize) -> u64 {
        xxh3_64(format!("{}/{depth}{}", self.name, part.affixes().1).as_bytes())
    }

    /// How many layers there are, going by the deepest.
    pub(super) fn depths(&self) -> Result<usize, Error> {
        let unlisted = |cause| unusable(&self.path, &cause);
        let mut depths = 0;
        for entry in fs::read_dir(&self.path).map_err(unlisted)? {
            let name = entry.map_err(unlisted)?.file_name();
            let name = name.to_str().unwrap_or_default();
            if let Some(digits) = name.strip_prefix(Part::Layer.affixes().0) {
                depths = depths.max(digits.parse().map_or(0, |depth: u32| depth as usize + 1));
            } else if name.starts_with(SCRATCH_PREFIX) {
                // Its process was killed in the moment that it had a name.
                let _ = fs::remove_file(self.path.join(name));
            }
        }
        Ok(depths)
    }

    /// Reads a file to its end, to be sure of it.
    #[cfg_attr(not(feature = "cli"), inline)]
    pub(super) fn verify(
        &self,
        part: Part,
        depth: usize,
        width: usize,
        poll: &dyn Fn() -> Result<(), Halt>,
    ) -> Result<(PathBuf, Summary), Halt> {
        let (path, label) = (self.path_of(part, depth), self.label(part, depth));
        let failed = |cause| unreadable(&path, &cause);
        let file = BufReader::with_capacity(1 << 16, File::open(&path).map_err(failed)?);
        let mut frames = Frames::new(file, width);
        while !frames.read().map_err(failed)?.is_empty() {
            poll()?;
        }
        let summary = serde_json::from_slice::<Summary>(frames.read().map_err(failed)?);
        let ends_there = frames.source.read(&mut [0]).map_err(failed)? == 0;
        match summary {
            Ok(summary) if ends_there && summary.label == label => Ok((path, summary)),
            _ => Err(failed(ErrorKind::InvalidData.into()).into()),
        }
    }

    /// A file that has lost its name, so that the system removes it however the process ends.
    pub(super) fn scratch(&self) -> Result<File, Error> {
        let made = TempPath::file(&self.path, SCRATCH_PREFIX, "");
        Ok(made.map_err(|cause| self.unwritable(&cause))?.0)
    }

    pub(super) fn draft(&self, part: Part, depth: usize) -> Result<Draft<'_>, Error> {
        let path = self.path.join(format!("draft{}", part.affixes().1));
        Ok(Draft {
            file: File::create(&path).map_err(|cause| self.unwritable(&cause))?,
            path,
            final_path: self.path_of(part, depth),
            label: self.label(part, depth),
            folder: self,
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

/// A file that is being written. Unless it is committed, it is removed.
pub(super) struct Draft<'a> {
    file: File,
    path: PathBuf,
    final_path: PathBuf,
    pub label: u64,
    folder: &'a Folder,
}

impl Draft<'_> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Halt> {
        let written = self.file.write_all(bytes);
        Ok(written.map_err(|cause| self.folder.unwritable(&cause))?)
    }

    pub fn commit(self) -> Result<PathBuf, Error> {
        let folder = self.folder;
        let failed = |cause| folder.unwritable(&cause);
        if folder.is_kept() {
            self.file.sync_all().map_err(failed)?;
        }
        fs::rename(&self.path, &self.final_path).map_err(failed)?;
        if folder.is_kept() {
            sync_folder(&folder.path).map_err(failed)?;
        }
        Ok(self.final_path.clone())
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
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
