//! From the files that a command names to instances that are ready to build.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::arguments::Inputs;
use super::exit::{Failure, Quote};
use super::guard::{Activity, Guard};
use super::registry::{DynConfig, DynPuzzle, Entry, Registry};
use crate::config::{InputError, Instance, MOST_FILE_BYTES, Place, Text, spelling};

/// One run of the program.
pub struct Invocation<'a> {
    pub registry: &'a Registry,
    /// Those after the program's own path.
    pub arguments: &'a [OsString],
    /// The names of the commands, since a misspelt one is taken for a file.
    pub commands: &'a [&'a str],
    pub guard: Guard,
}

impl Invocation<'_> {
    /// The bytes of a file, or of standard input, up to just past the limit on them.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let most = MOST_FILE_BYTES as u64 + 1;
        let read = || match is_standard_input(path) {
            true => io::stdin().take(most).read_to_end(&mut bytes),
            false => File::open(path)?.take(most).read_to_end(&mut bytes),
        };
        let Err(error) = self.guard.waiting(Activity::Reading, read) else {
            return Ok(bytes);
        };
        let name = path.to_string_lossy();
        let mend = match (error.kind(), spelling::nearest(&name, self.commands)) {
            (io::ErrorKind::NotFound, Some(command)) => {
                format!("did you mean the command `{command}`? It comes before any option")
            }
            (io::ErrorKind::IsADirectory, _) => {
                let pattern = path.join("*.ron");
                format!("name the files in it, as in `{}`", pattern.display())
            }
            _ => "check the file's name, its folder and its permissions".to_owned(),
        };
        let cause = format!("cannot read `{name}`: {error}");
        Err(Failure::usage(cause, mend))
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
            let cause = format!("`{name}` goes on from another file");
            let mend = "name the puzzle's definition before it";
            let definition = definition.ok_or_else(|| Failure::usage(cause, mend))?;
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
                Some(it) => (registry.puzzle(Some(it.as_str()))).map_err(|e| e.at(it.place())),
                None => registry.puzzle_of_file(path),
            }),
        };
        Ok(Self {
            entry: entry.map_err(|error| blame(&name, &text, error, &Place::default()))?,
            name,
            text,
            definition: None,
        })
    }

    /// The instances, which are read as they are taken.
    pub fn instances(&self) -> impl Iterator<Item = Result<Instance<DynConfig>, Failure>> {
        let instances = (self.entry.read)(&self.text);
        instances.map(|it| it.map_err(|error| self.blame(error, &Place::default())))
    }

    /// Counts the instances, of which `only` may be the one that is wanted. A file that cannot be
    /// split into instances is refused whole, since none of them could be trusted.
    pub fn count(&self, only: Option<usize>, after_each: &dyn Fn()) -> Result<usize, Failure> {
        let mut held = 0;
        for instance in self.instances() {
            instance?;
            held += 1;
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
        let before = &text.as_str()[..at.bytes.start];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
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
