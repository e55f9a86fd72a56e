//! The puzzles and engines of a program, found by name and with their types erased.

mod check;
pub mod engines;
mod graph;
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
    pub puzzles: Vec<Entry>,
    pub engines: Vec<EngineEntry>,
}

/// A plug-in.
pub struct Entry {
    pub names: Names,
    pub summary: &'static str,
    pub example: &'static str,
    pub extensions: &'static [&'static str],
    pub notation_fields: &'static [&'static str],
    sequel_extensions: &'static [&'static str],
    read: Box<Read>,
}

type Read = dyn Fn(&Text) -> Instances<'_, DynConfig>;

/// A config that is waiting to be built.
pub type DynConfig = Box<dyn FnOnce() -> Result<Box<dyn DynPuzzle>, InputError>>;

/// The puzzles that a [`Program`](super::Program) has registered.
pub trait PuzzleList {
    /// An entry for each, in order.
    fn entries<E: EngineList>(engines: &Rc<E>) -> Entries;
}

/// Keeps what an entry is made of out of the public interface.
pub struct Entries(Vec<Entry>);

impl PuzzleList for () {
    fn entries<E: EngineList>(_: &Rc<E>) -> Entries {
        Entries(Vec::new())
    }
}

impl<Rest: PuzzleList, Last: Plugin> PuzzleList for (Rest, Last) {
    fn entries<E: EngineList>(engines: &Rc<E>) -> Entries {
        let mut entries = Rest::entries(engines);
        entries.0.push(Entry::of::<Last, E>(Rc::clone(engines)));
        entries
    }
}

impl Entry {
    fn of<C: Plugin, E: EngineList>(engines: Rc<E>) -> Self {
        Self {
            names: Names::of::<C>(C::NAME),
            summary: C::SUMMARY,
            example: C::EXAMPLE,
            extensions: C::EXTENSIONS,
            notation_fields: C::NOTATION_FIELDS,
            sequel_extensions: C::SEQUEL_EXTENSIONS,
            read: Box::new(move |text| {
                let engines = Rc::clone(&engines);
                Box::new(plugin::instances::<C>(text).map(move |instance| {
                    let builder = Builder(Rc::clone(&engines));
                    Ok(
                        instance?
                            .map(|config| Box::new(move || config.build(builder)) as DynConfig),
                    )
                }))
            }),
        }
    }

    pub fn name(&self) -> &'static str {
        self.names.puzzle
    }

    pub fn read<'a>(&self, text: &'a Text) -> Instances<'a, DynConfig> {
        (self.read)(text)
    }

    pub fn build_example(&self) -> Option<Box<dyn DynPuzzle>> {
        let text = Text::decode(self.example.as_bytes()).ok()?;
        (self.read(&text).next()?.ok()?.config)().ok()
    }
}

impl Registry {
    pub fn new<Puzzles: PuzzleList, E: EngineList>(name: &'static str, engines: Rc<E>) -> Self {
        Self {
            name,
            puzzles: Puzzles::entries(&engines).0,
            engines: engines::describe_all(&*engines),
        }
    }

    pub fn puzzle_names(&self) -> Vec<&'static str> {
        self.puzzles.iter().map(Entry::name).collect()
    }

    pub fn engine_names(&self) -> Vec<&str> {
        self.engines
            .iter()
            .map(|engine| engine.info.name.as_str())
            .collect()
    }

    /// The puzzle called `name`, or else the only puzzle that there is.
    pub fn puzzle(&self, name: Option<&str>) -> Result<&Entry, InputError> {
        let names = self.puzzle_names();
        match (name, &self.puzzles[..]) {
            (None, [only]) => Ok(only),
            (None, _) => Err(InputError::new("no puzzle is named").help(format!(
                "add `--puzzle` and one of `{}`",
                names.join("`, `")
            ))),
            (Some(name), all) => all
                .iter()
                .find(|entry| entry.names.include(name))
                .ok_or_else(|| {
                    InputError::new(format!("unknown puzzle {}", spelling::quoted(name)))
                        .help(spelling::suggest(name, &names))
                }),
        }
    }

    /// The puzzle that the extension of `path` names.
    pub fn puzzle_of_file(&self, path: &Path) -> Option<&Entry> {
        self.puzzles
            .iter()
            .find(|entry| has_extension(path, entry.extensions))
    }

    /// Whether the extension of `path` says that it goes on from the file before it.
    pub fn is_sequel(&self, path: &Path) -> bool {
        self.puzzles
            .iter()
            .any(|entry| has_extension(path, entry.sequel_extensions))
    }

    /// Refuses a program in which a name would reach only the first of its two bearers.
    pub fn check_names(&self) -> Result<(), Failure> {
        for (names, kind) in [
            (self.puzzle_names(), "puzzles"),
            (self.engine_names(), "engines"),
        ] {
            let is_taken = |&(at, name): &(usize, &&str)| {
                names[..at]
                    .iter()
                    .any(|earlier| spelling::same_name(earlier, name))
            };
            if let Some((_, name)) = names.iter().enumerate().find(is_taken) {
                return Err(Failure::usage(
                    format!("this program has two {kind} called `{name}`"),
                    "rename one of them",
                ));
            }
        }
        Ok(())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}
