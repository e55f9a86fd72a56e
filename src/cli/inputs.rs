//! From the files that a command names to instances that are ready to build.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use super::arguments::Inputs;
use super::exit::Failure;
use super::guard::{Activity, Guard};
use super::registry::{DynConfig, Entry, Registry};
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
        let read = || match path.as_os_str() == "-" {
            true => io::stdin().take(most).read_to_end(&mut bytes),
            false => File::open(path)?.take(most).read_to_end(&mut bytes),
        };
        let Err(error) = self.guard.during(Activity::Reading, read) else {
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

/// A file, decoded, whose puzzle is known.
pub struct Input<'a> {
    /// The file as it was typed.
    pub name: String,
    text: Text,
    pub entry: &'a Entry,
    /// The name of another file that the text begins with, and how many lines that takes.
    definition: Option<(String, usize)>,
    /// How many instances it holds, once they have been counted.
    pub held: usize,
    hashes: OnceCell<[u128; 2]>,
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
        let mut text = decode(&bytes)?;
        if let Some(definition) = definition {
            text = decode(format!("{}\n{}", definition.text.as_str(), text.as_str()).as_bytes())?;
        } else if registry.is_sequel(path) {
            let cause = format!("`{name}` goes on from another file");
            let mend = "name the puzzle's definition before it";
            return Err(Failure::usage(cause, mend));
        }
        let entry = match (definition, options.puzzle.as_deref()) {
            (Some(definition), _) => Ok(definition.entry),
            (None, Some(chosen)) => registry.puzzle(Some(chosen)),
            (None, None) => registry.puzzle_of_file(path, &text),
        };
        let lines = |input: &Self| input.text.as_str().split('\n').count();
        Ok(Self {
            entry: entry.map_err(|error| blame(&name, &text, error, &Place::default()))?,
            name,
            text: text.with_settings(&options.set),
            definition: definition.map(|it| (it.name.clone(), lines(it))),
            held: 0,
            hashes: OnceCell::new(),
        })
    }

    /// The instances, which are read as they are taken.
    pub fn instances(&self) -> impl Iterator<Item = Result<Instance<DynConfig>, Failure>> {
        let instances = (self.entry.read)(&self.text);
        instances.map(|it| it.map_err(|error| self.blame(error, &Place::default())))
    }

    /// Counts the instances, of which `only` may be the one that is wanted. A file that cannot be
    /// split into instances is refused whole, since none of them could be trusted.
    pub fn count(&mut self, only: Option<usize>, after_each: &dyn Fn()) -> Result<usize, Failure> {
        let (mut held, mut last) = (0, Place::default());
        for instance in self.instances().inspect(|_| after_each()) {
            (held, last) = (held + 1, instance?.place);
        }
        self.held = held;
        if let Some((file, lines)) = &self.definition {
            // The definition's own answer would pass for the sequel's.
            let cause = format!("`{}` adds no instance to `{file}`", self.name);
            let error = self.text.locate(InputError::new(cause), &last);
            if error.location().is_none_or(|last| last.line <= *lines) {
                return Err(Failure::from(error).help("put one in it, or leave the file out"));
            }
        }
        let Some(number) = only.filter(|&number| number > held) else {
            return Ok(held);
        };
        let cause = format!("there is no instance {number}: the file holds {held}");
        Err(Failure::usage(cause, format!("choose from 1 to {held}")).about(&self.name))
    }

    /// What a work folder knows an instance by, with the settings and without them. It covers all
    /// that the file says, and the moves that are played first.
    pub fn identity(&self, number: usize, after: &str) -> [String; 2] {
        let gists = || self.text.gists(self.entry.notation_fields);
        let hash = |gist: String| xxh3_128((gist + after).as_bytes());
        let hashes = self.hashes.get_or_init(|| gists().map(hash));
        hashes.map(|hash| format!("{} {hash:032x} {number}", self.entry.name()))
    }

    pub fn blame(&self, error: InputError, instance: &Place) -> Failure {
        let mut failure = blame(&self.name, &self.text, error, instance);
        if let (Some((blamed, at)), Some((file, lines))) = (&mut failure.quote, &self.definition) {
            match at.line > *lines {
                true => at.line -= lines,
                false => blamed.clone_from(file),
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
    let mut failure = Failure::from(error.clone());
    let location = error.location().cloned();
    failure.quote = location.map(|at| (name.to_owned(), Box::new(at)));
    failure.about(name)
}
