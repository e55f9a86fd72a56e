//! The file that says whose work folder it is, and the errors that refuse a folder.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::run::Error;
use crate::store::TempPath;

const FORMAT: u64 = 1;
const MANIFEST: &str = "puzzle-search.json";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    #[serde(default)]
    puzzle: String,
    #[serde(default)]
    processes: usize,
}

/// Writes the manifest if the folder is new, and refuses a folder whose manifest differs.
#[cfg_attr(not(feature = "cli"), inline)]
pub(super) fn claim(
    root: &Path,
    puzzle: &str,
    processes: usize,
    was_used: bool,
) -> Result<(), Error> {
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
    let (mut file, draft) = TempPath::file(path.parent().unwrap_or(path), ".manifest-", "")?;
    writeln!(file, "{}", serde_json::to_string(manifest)?)?;
    file.sync_all()?;
    // A link never replaces a file, but not every file system has links.
    match fs::hard_link(draft.path(), path) {
        Err(_) if !path.exists() => fs::rename(draft.path(), path),
        _ => Ok(()),
    }
}

pub(super) fn refusal(root: &Path, fault: &str) -> Error {
    let root = root.display();
    Error::invalid(format!(
        "the work folder {root} {fault}; choose another folder"
    ))
}

/// A path that could never work is the caller's mistake, and anything else is the disk's.
pub(super) fn unusable(path: &Path, cause: &io::Error) -> Error {
    use ErrorKind::{AlreadyExists, NotADirectory, NotFound, PermissionDenied};
    let message = format!("cannot use {} as a work folder: {cause}", path.display());
    match cause.kind() {
        AlreadyExists | NotADirectory | NotFound | PermissionDenied => Error::invalid(message),
        _ => Error::environment(message),
    }
}
