//! Where the bytes of the input files come from: the files, or the parent of a local cluster.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::arguments::Command;
use super::exit::Failure;
use super::interrupt;
use crate::config::{limits, spelling};

/// The files of a command, to be taken in order.
#[derive(Default)]
pub struct Sources {
    /// Those that were read early, to be shared.
    ready: VecDeque<Result<Vec<u8>, Failure>>,
}

impl Sources {
    /// Reads `files` now, and packs them for other processes. One that cannot be read goes as an
    /// empty file, so that they skip it too.
    pub fn share(&mut self, files: &[PathBuf]) -> Vec<u8> {
        self.ready = files.iter().map(|file| read(file)).collect();
        let mut packed = Vec::new();
        for bytes in self
            .ready
            .iter()
            .map(|file| file.as_deref().unwrap_or_default())
        {
            packed.extend(bytes.len().to_le_bytes().iter().chain(bytes));
        }
        packed
    }

    /// The files that [`share`](Self::share) packed.
    pub fn shared(mut packed: &[u8]) -> Self {
        let files = std::iter::from_fn(|| {
            let (length, rest) = packed.split_first_chunk()?;
            let (file, rest) = rest.split_at_checked(usize::from_le_bytes(*length))?;
            packed = rest;
            Some(Ok(file.to_vec()))
        });
        Self {
            ready: files.collect(),
        }
    }

    /// The next file, which is at `path`.
    pub fn next(&mut self, path: &Path) -> Result<Vec<u8>, Failure> {
        self.ready.pop_front().unwrap_or_else(|| read(path))
    }
}

/// The bytes of a file, or of standard input, up to just past the limit on them.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let most = limits::FILE_BYTES as u64 + 1;
    let result = interrupt::while_waiting(|| {
        if is_standard_input(path) {
            io::stdin().take(most).read_to_end(&mut bytes)
        } else {
            File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes))
        }
    });
    result
        .map(|_| bytes)
        .map_err(|error| unreadable(path, &error))
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let name = path.to_string_lossy();
    let commands = Command::augment_subcommands(clap::Command::new(""));
    let commands: Vec<_> = commands
        .get_subcommands()
        .map(clap::Command::get_name)
        .collect();
    let mend = match (error.kind(), spelling::nearest(&name, &commands)) {
        (io::ErrorKind::NotFound, Some(command)) => {
            format!("did you mean the command `{command}`? It comes before any option")
        }
        (io::ErrorKind::IsADirectory, _) => format!(
            "name the files in it, as in `{}`",
            path.join("*.ron").display()
        ),
        _ => "check the file's name, its folder and its permissions".to_owned(),
    };
    Failure::usage(format!("cannot read `{name}`: {error}"), mend)
}
