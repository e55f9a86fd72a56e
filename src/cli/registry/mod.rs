//! The puzzles and engines of a program, found by name and with their types erased.

pub mod engines;
mod played;
mod puzzle;

use std::path::Path;
use std::rc::Rc;

use super::exit::Failure;
use crate::config::{InputError, Instances, Names, Text, spelling};
use crate::plugin::{self, Plugin};
use engines::{EngineEntry, EngineList};
use puzzle::Builder;
pub use puzzle::{DynPuzzle, Listing};

/// What a program has to offer.
pub struct Registry {
    /// The program's name.
    pub name: &'static str,
    pub version: &'static str,
    pub puzzles: Vec<Entry>,
    pub engines: Vec<EngineEntry>,
}

/// A plug-in.
pub struct Entry {
    pub(crate) names: Names,
    pub summary: &'static str,
    pub example: &'static str,
    pub extensions: &'static [&'static str],
    pub notation_fields: &'static [&'static str],
    sequel_extensions: &'static [&'static str],
    pub(crate) read: Box<Read>,
}

type Read = dyn Fn(&Text) -> Instances<'_, DynConfig>;

/// A config that is waiting to be built.
pub type DynConfig = Box<dyn FnOnce() -> Result<Box<dyn DynPuzzle>, InputError>>;

/// The puzzles that a [`Program`](super::Program) has registered.
pub trait PuzzleList {
    /// An entry for each, in order.
    fn entries<E: EngineList>(engines: &Rc<E>) -> Vec<Entry>;
}

impl PuzzleList for () {
    fn entries<E: EngineList>(_: &Rc<E>) -> Vec<Entry> {
        Vec::new()
    }
}

impl<Rest: PuzzleList, C: Plugin> PuzzleList for (Rest, C) {
    fn entries<E: EngineList>(engines: &Rc<E>) -> Vec<Entry> {
        let mut entries = Rest::entries(engines);
        let engines = Rc::clone(engines);
        entries.push(Entry {
            names: Names::of::<C>(C::NAME),
            summary: C::SUMMARY,
            example: C::EXAMPLE,
            extensions: C::EXTENSIONS,
            notation_fields: C::NOTATION_FIELDS,
            sequel_extensions: C::SEQUEL_EXTENSIONS,
            read: Box::new(move |text| read::<C, E>(text, Rc::clone(&engines))),
        });
        entries
    }
}

fn read<C: Plugin, E: EngineList>(text: &Text, engines: Rc<E>) -> Instances<'_, DynConfig> {
    Box::new(plugin::instances::<C>(text).map(move |instance| {
        let builder = Builder(Rc::clone(&engines));
        Ok(instance?.map(|config| Box::new(move || config.build(builder)) as DynConfig))
    }))
}

impl Entry {
    pub fn name(&self) -> &'static str {
        self.names.puzzle
    }

    pub(crate) fn build_example(&self) -> Option<Box<dyn DynPuzzle>> {
        let text = Text::decode(self.example.as_bytes()).ok()?;
        ((self.read)(&text).next()?.ok()?.config)().ok()
    }
}

impl Registry {
    pub fn puzzle_names(&self) -> Vec<&'static str> {
        self.puzzles.iter().map(Entry::name).collect()
    }

    pub fn engine_names(&self) -> Vec<&str> {
        self.engines.iter().map(|it| &*it.info.name).collect()
    }

    /// The puzzle called `name`, or else the only puzzle that there is.
    pub fn puzzle(&self, name: Option<&str>) -> Result<&Entry, InputError> {
        let names = self.puzzle_names();
        match (name, &self.puzzles[..]) {
            (None, [only]) => Ok(only),
            (None, _) => {
                let mend = format!("add `--puzzle` and one of `{}`", names.join("`, `"));
                Err(InputError::new("no puzzle is named").help(mend))
            }
            (Some(name), all) => all.iter().find(|it| it.names.include(name)).ok_or_else(|| {
                InputError::new(format!("unknown puzzle {}", spelling::quoted(name)))
                    .help(spelling::suggest(name, &names))
            }),
        }
    }

    /// The puzzle that the extension of `path` names, or else the only puzzle that there is.
    pub fn puzzle_of_file(&self, path: &Path) -> Result<&Entry, InputError> {
        let names_it = |entry: &&Entry| has_extension(path, entry.extensions);
        let named = self.puzzles.iter().find(names_it);
        named.map_or_else(|| self.puzzle(None), Ok)
    }

    /// Whether the extension of `path` says that it goes on from the file before it.
    pub fn is_sequel(&self, path: &Path) -> bool {
        let mut puzzles = self.puzzles.iter();
        puzzles.any(|entry| has_extension(path, entry.sequel_extensions))
    }

    /// Refuses a program in which a name would reach only the first of its two bearers.
    pub fn check_names(&self) -> Result<(), Failure> {
        let (puzzles, engines) = (self.puzzle_names(), self.engine_names());
        for (names, kind) in [(puzzles, "puzzles"), (engines, "engines")] {
            for (at, name) in names.iter().enumerate() {
                if spelling::find(name, &names[..at]).is_some() {
                    let cause = format!("this program has two {kind} called `{name}`");
                    return Err(Failure::usage(cause, "rename one of them"));
                }
            }
        }
        Ok(())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}
