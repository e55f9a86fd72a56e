//! From the files that a command names to instances that are ready to build.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::arguments::Inputs;
use super::exit::{Failure, Quote};
use super::guard::{Activity, Guard};
use super::registry::{DynConfig, DynPuzzle, Entry, Registry};
use crate::config::{InputError, Instance, Place, Text, limits, spelling};

/// Where the bytes of the files come from: the files, or the parent of a local cluster.
pub struct Sources {
    guard: Guard,
    /// The names of the commands, since a misspelt one is taken for a file.
    commands: Vec<String>,
    /// The files that were read early, to be shared.
    ready: VecDeque<Result<Vec<u8>, Failure>>,
}

impl Sources {
    pub fn new(guard: &Guard, commands: &[String]) -> Self {
        Self {
            guard: guard.clone(),
            commands: commands.to_vec(),
            ready: VecDeque::new(),
        }
    }

    /// Reads `files` now, and packs them for other processes. One that cannot be read goes as an
    /// empty file, so that they skip it too.
    pub fn share(&mut self, files: &[PathBuf]) -> Vec<u8> {
        self.ready = files.iter().map(|file| self.read(file)).collect();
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

    /// Takes the files that [`share`](Self::share) packed.
    pub fn receive(&mut self, mut packed: &[u8]) {
        let files = std::iter::from_fn(|| {
            let (length, rest) = packed.split_first_chunk()?;
            let (file, rest) = rest.split_at_checked(usize::from_le_bytes(*length))?;
            packed = rest;
            Some(Ok(file.to_vec()))
        });
        self.ready = files.collect();
    }

    /// The next file, which is at `path`.
    pub fn next(&mut self, path: &Path) -> Result<Vec<u8>, Failure> {
        self.ready.pop_front().unwrap_or_else(|| self.read(path))
    }

    /// The bytes of a file, or of standard input, up to just past the limit on them.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let most = limits::FILE_BYTES as u64 + 1;
        let result = self.guard.waiting(Activity::Reading, || {
            if is_standard_input(path) {
                io::stdin().take(most).read_to_end(&mut bytes)
            } else {
                File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes))
            }
        });
        result
            .map(|_| bytes)
            .map_err(|error| self.unreadable(path, &error))
    }

    fn unreadable(&self, path: &Path, error: &io::Error) -> Failure {
        let name = path.to_string_lossy();
        let commands = Vec::from_iter(self.commands.iter().map(String::as_str));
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
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A file, decoded, whose puzzle is known.
pub struct Input<'a> {
    /// The file as it was typed.
    pub name: String,
    pub text: Text,
    pub entry: &'a Entry,
    /// The name of another file that the text begins with, and how many lines that takes.
    definition: Option<(String, usize)>,
}

impl<'a> Input<'a> {
    /// A sequel, such as a file of scrambles, is read as the rest of `definition`.
    pub fn decode(
        path: &Path,
        bytes: Vec<u8>,
        definition: Option<&Self>,
        options: &Inputs,
        registry: &'a Registry,
    ) -> Result<Self, Failure> {
        let name = path.to_string_lossy().into_owned();
        let decode =
            |bytes: &[u8]| Text::decode(bytes).map_err(|it| Failure::from(it).about(&name));
        let text = decode(&bytes)?;
        if registry.is_sequel(path) {
            let Some(definition) = definition else {
                let cause = format!("`{name}` goes on from another file");
                return Err(Failure::usage(
                    cause,
                    "name the puzzle's definition before it",
                ));
            };
            let opening = format!("{}\n", definition.text.as_str());
            let lines = opening.matches('\n').count();
            return Ok(Self {
                text: decode((opening + text.as_str()).as_bytes())?.with_settings(&options.set),
                name,
                entry: definition.entry,
                definition: Some((definition.name.clone(), lines)),
            });
        }
        let text = text.with_settings(&options.set);
        let entry = match options.puzzle.as_deref() {
            Some(chosen) => registry.puzzle(Some(chosen)),
            None => text.puzzle_name().and_then(|written| match written {
                Some(name) => registry
                    .puzzle(Some(name.as_str()))
                    .map_err(|error| error.at(name.place())),
                None => registry
                    .puzzle_of_file(path)
                    .map_or_else(|| registry.puzzle(None), Ok),
            }),
        };
        match entry {
            Ok(entry) => Ok(Self {
                name,
                text,
                entry,
                definition: None,
            }),
            Err(error) => Err(blame(&name, &text, error, &Place::default())),
        }
    }

    /// The instances, each after its number. They are read as they are taken.
    pub fn instances(&self) -> impl Iterator<Item = Result<(usize, Instance<DynConfig>), Failure>> {
        (1..)
            .zip(self.entry.read(&self.text))
            .map(|(number, instance)| match instance {
                Ok(instance) => Ok((number, instance)),
                Err(error) => Err(self.blame(error, &Place::default())),
            })
    }

    /// Counts the instances, of which `only` may be the one that is wanted. A file that cannot be
    /// split into instances is refused whole, since none of them could be trusted.
    pub fn count(&self, only: Option<usize>, after_each: &dyn Fn()) -> Result<usize, Failure> {
        let mut held = 0;
        for instance in self.instances() {
            (held, _) = instance?;
            after_each();
        }
        let Some(number) = only.filter(|&number| number > held) else {
            return Ok(held);
        };
        let cause = format!("there is no instance {number}: the file holds {held}");
        Err(Failure::usage(cause, format!("choose from 1 to {held}")).about(&self.name))
    }

    pub fn build(&self, instance: Instance<DynConfig>) -> Result<Box<dyn DynPuzzle>, Failure> {
        (instance.config)().map_err(|error| self.blame(error, &instance.place))
    }

    fn blame(&self, error: InputError, instance: &Place) -> Failure {
        let mut failure = blame(&self.name, &self.text, error, instance);
        if let (Some(quote), Some((file, lines))) = (&mut failure.quote, &self.definition) {
            match quote.line > *lines {
                true => quote.line -= lines,
                false => quote.file.clone_from(file),
            }
        }
        failure
    }
}

/// An error about the file `name`, with the line that it points at.
fn blame(name: &str, text: &Text, error: InputError, instance: &Place) -> Failure {
    let error = match error.location() {
        Some(_) => error,
        None => text.locate(error, instance),
    };
    let quote = error.location().map(|at| {
        let start = text.as_str()[..at.bytes.start]
            .rfind('\n')
            .map_or(0, |end| end + 1);
        let line = text.as_str()[start..].lines().next().unwrap_or_default();
        Box::new(Quote {
            file: name.to_owned(),
            line: at.line,
            column: at.column,
            text: line.to_owned(),
            bytes: at.bytes.start - start..(at.bytes.end - start).min(line.len()),
        })
    });
    Failure {
        quote,
        ..Failure::from(error)
    }
    .about(name)
}
