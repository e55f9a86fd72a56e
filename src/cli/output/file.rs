//! A file that an option names, such as the page of `--html`.
//!
//! A slip such as `search --html *.ron` must lose nothing. So a file is replaced only by another of
//! its own kind, and only once that is whole. Devices, pipes and open descriptors are added to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::SpooledTempFile;

use crate::cli::exit::{Exit, Failure};

/// A kind of file: what it is called, and whether a text in lower case begins as one does.
pub type Kind = (&'static str, fn(&str) -> bool);

pub const PAGE: Kind = ("a web page", |text| {
    text.starts_with("<!doctype html") || text.starts_with("<html")
});
pub const GRAPH: Kind = ("a graph", |text| {
    text.starts_with("digraph ") && text.contains('{')
});

/// Sections wait in a temporary file once they take more memory than this.
const MOST_HELD: usize = 1 << 20;

/// A file that will be written when the work is done, whole or not at all.
pub struct OutputFile {
    path: PathBuf,
    kind: Kind,
    /// How many sections have been added.
    pub sections: usize,
    body: io::Result<SpooledTempFile>,
}

/// Opens a device, a pipe, or a file that the shell has opened, to add to it.
type Open = fn(&Path) -> io::Result<Box<dyn Write>>;

impl OutputFile {
    /// Fails now, and not after a long search, if the file could not or should not be written.
    pub fn new<'a>(
        path: Option<&Path>,
        kind: Kind,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Option<Self>, Failure> {
        let Some(path) = path else { return Ok(None) };
        let file = Self {
            path: path.to_owned(),
            kind,
            sections: 0,
            body: Ok(SpooledTempFile::new(MOST_HELD)),
        };
        let open = |input: &PathBuf| match input.as_os_str() == "-" {
            true => Handle::stdin().ok(),
            false => handle(input),
        };
        let mut inputs = inputs.into_iter().filter_map(open);
        if handle(&file.path).is_some_and(|own| inputs.any(|input| input == own)) {
            return Err(file.refusal("it is one of the input files", "name another file"));
        }
        file.stream()?;
        Ok(Some(file))
    }

    /// Fails if writing both would leave only one.
    pub fn check_apart(&self, other: &Self) -> Result<(), Failure> {
        if self.stream()?.is_none() && self.target().ok() == other.target().ok() {
            return Err(self.refusal("two options name it", "give each its own file"));
        }
        Ok(())
    }

    /// How to add to it, unless it is a plain file, which is replaced and need not exist.
    fn stream(&self) -> Result<Option<Open>, Failure> {
        let path = &self.path;
        let Ok(folder) = self.folder() else {
            return Err(self.refusal("its folder does not exist", "make the folder first"));
        };
        let own = handle(path);
        let is = |stream: io::Result<Handle>| own.is_some() && stream.ok() == own;
        let is_descriptor = folder.starts_with("/proc") || folder == Path::new("/dev/fd");
        let append: Open = |path| Ok(Box::new(File::options().append(true).open(path)?));
        match fs::metadata(path) {
            Err(_) => Ok(None),
            Ok(old) if old.is_dir() => Err(self.refusal("it is a folder", "name a file")),
            Ok(_) if is(Handle::stdout()) => Ok(Some(|_| Ok(Box::new(io::stdout())))),
            Ok(_) if is(Handle::stderr()) => Ok(Some(|_| Ok(Box::new(io::stderr())))),
            Ok(old) if !old.is_file() || is_descriptor => Ok(Some(append)),
            Ok(_) if self.may_be_replaced() => Ok(None),
            Ok(_) => Err(self.refusal(
                &format!("it exists, and is not {}", self.kind.0),
                "the option takes the name of the file to write; name a new one",
            )),
        }
    }

    /// Whether the old file is of the same kind, or holds nothing to lose.
    fn may_be_replaced(&self) -> bool {
        let mut bytes = Vec::new();
        let read = File::open(&self.path).and_then(|file| file.take(8192).read_to_end(&mut bytes));
        let opening = String::from_utf8_lossy(&bytes).trim_start().to_lowercase();
        self.kind.1(&opening) || matches!(read, Ok(0))
    }

    pub fn add(&mut self, section: &str) {
        self.sections += 1;
        if let Ok(body) = &mut self.body
            && let Err(error) = writeln!(body, "{section}")
        {
            self.body = Err(error);
        }
    }

    /// Writes the sections between `head` and `tail`. If there is nothing to write, or this fails,
    /// the file is as it was.
    pub fn write(&mut self, head: &str, tail: &str) -> Result<(), Failure> {
        if self.sections == 0 && head.is_empty() {
            return Ok(());
        }
        let body = std::mem::replace(&mut self.body, Ok(SpooledTempFile::new(MOST_HELD)));
        let fill = |out: &mut dyn Write| {
            let mut body = body?;
            body.rewind()?;
            let mut whole = head.as_bytes().chain(body).chain(tail.as_bytes());
            io::copy(&mut whole, out).and_then(|_| out.flush())
        };
        // The file may have changed during a long search.
        let written = match self.stream()? {
            Some(open) => open(&self.path).and_then(|mut stream| fill(&mut stream)),
            None => self.replace(fill),
        };
        written.map_err(|error| Failure::new(Exit::Broken, self.cannot_write(error)))
    }

    fn replace(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let target = self.target()?;
        let folder = target.parent().unwrap_or(&target);
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(&target) {
            // A rename would replace a file that is protected against writing.
            File::options().append(true).open(&target)?;
            draft.as_file().set_permissions(old.permissions())?;
        }
        fill(draft.as_file_mut())?;
        draft.persist(target)?;
        Ok(())
    }

    /// The path with no links in it.
    fn target(&self) -> io::Result<PathBuf> {
        let name = self.path.file_name().unwrap_or_default();
        let existing = self.path.canonicalize();
        existing.or_else(|_| Ok(self.folder()?.join(name)))
    }

    fn folder(&self) -> io::Result<PathBuf> {
        let path = std::path::absolute(&self.path)?;
        path.parent().unwrap_or(&path).join(".").canonicalize()
    }

    fn refusal(&self, why: &str, mend: &str) -> Failure {
        Failure::usage(self.cannot_write(why), mend)
    }

    fn cannot_write(&self, why: impl std::fmt::Display) -> String {
        format!("cannot write `{}`: {why}", self.path.display())
    }
}

/// What tells a plain file from all others, under any name. Opening a pipe would block.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
