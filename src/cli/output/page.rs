//! The file that `--html` names.

use std::fs;
use std::path::{Path, PathBuf};

use super::Heading;
use crate::cli::exit::{Exit, Failure};
use crate::cli::html;

/// A page that will be written when the work is done, and the sections gathered for it.
pub struct Page<T> {
    path: Option<PathBuf>,
    sections: Vec<T>,
}

impl<T> Page<T> {
    /// Fails now, and not after a long search, if the page could not or should not be written.
    pub fn new(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self, Failure> {
        if let Some(path) = path {
            let refuse = |why: &str, mend: &str| {
                Err(Failure::usage(
                    format!("cannot write the page `{}`: {why}", path.display()),
                    mend,
                ))
            };
            let real = path.canonicalize().ok();
            if path.is_dir() {
                return refuse("it is a folder", "name a file, such as `page.html`");
            }
            if path
                .parent()
                .is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
            {
                return refuse("its folder does not exist", "make the folder first");
            }
            if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
                return refuse("it is one of the input files", "name another file");
            }
        }
        Ok(Self {
            path: path.map(Path::to_owned),
            sections: Vec::new(),
        })
    }

    pub fn is_wanted(&self) -> bool {
        self.path.is_some()
    }

    pub fn add(&mut self, section: impl FnOnce() -> Option<T>) {
        if self.is_wanted() {
            self.sections.extend(section());
        }
    }

    /// Writes the page, unless there is nothing to put on it.
    pub fn write(&self, render: impl FnOnce(&[T]) -> String) -> Result<(), Failure> {
        let Some(path) = self.path.as_ref().filter(|_| !self.sections.is_empty()) else {
            return Ok(());
        };
        fs::write(path, render(&self.sections)).map_err(|error| {
            Failure::new(
                Exit::Broken,
                format!("cannot write the page `{}`: {error}", path.display()),
            )
        })
    }
}

impl From<&Heading> for html::Heading {
    fn from(heading: &Heading) -> Self {
        Self {
            file: heading.file.clone(),
            instance: heading.instance,
            title: heading.title.clone(),
            puzzle: heading.puzzle.to_owned(),
        }
    }
}
