//! The whole command line, for any puzzles and engines.
//!
//! Register them with a [`Program`], and call it from `main`.

// Data goes one way. `arguments` and `inputs` give a puzzle, whose type `registry` erases. A command
// asks it for a result of the library, and prints that as a `Record` or puts it on a page of `html`.
// `batch` takes a command through its instances, while `guard` holds it to the limits.

mod arguments;
mod batch;
mod commands;
mod dot;
mod engines;
mod exit;
mod guard;
mod html;
mod inputs;
mod output;
mod path;
#[cfg(feature = "cluster")]
mod processes;
mod record;
mod registry;

use std::ffi::OsString;
use std::marker::PhantomData;
use std::process::ExitCode;
use std::rc::Rc;

use crate::plugin::Plugin;
use crate::run::Engine;
use engines::{EngineList, describe_all};
use registry::{PuzzleList, Registry};

/// A program with every command, engine, format and limit of `search`, for the puzzles that you
/// register.
///
/// ```no_run
/// use puzzle_search::{CountingAllocator, cli::Program};
/// # use puzzle_search::puzzles::corners::CornersConfig as MyConfig;
///
/// // Optional: it lets memory limits and statistics cover everything that a search allocates.
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator;
///
/// fn main() -> std::process::ExitCode {
///     Program::new("my-solver").puzzle::<MyConfig>().run()
/// }
/// ```
///
/// The type parameters list what has been registered, and never need writing.
#[derive(Debug)]
#[must_use]
pub struct Program<Puzzles = (), Engines = ()> {
    name: &'static str,
    version: &'static str,
    puzzles: PhantomData<Puzzles>,
    engines: Engines,
}

impl Program {
    /// A program that calls itself `name` in help and completions, with no puzzle yet.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            version: env!("CARGO_PKG_VERSION"),
            puzzles: PhantomData,
            engines: (),
        }
    }
}

impl<Puzzles: PuzzleList, Engines: EngineList> Program<Puzzles, Engines> {
    /// Sets what `--version` prints. The default is this library's version.
    pub fn version(mut self, version: &'static str) -> Self {
        self.version = version;
        self
    }

    /// Adds the puzzle whose config is `C`. A program with one puzzle needs no `--puzzle`.
    pub fn puzzle<C: Plugin>(self) -> Program<(Puzzles, C), Engines> {
        Program {
            name: self.name,
            version: self.version,
            puzzles: PhantomData,
            engines: self.engines,
        }
    }

    /// Adds an engine, for every puzzle. It appears in `list`, `--engine` and `compare`, in place
    /// of any engine of the library that has its name.
    pub fn engine<E: Engine + 'static>(self, engine: E) -> Program<Puzzles, (Engines, E)> {
        Program {
            name: self.name,
            version: self.version,
            puzzles: PhantomData,
            engines: (self.engines, engine),
        }
    }

    /// Reads the process's arguments, runs their command, and returns the code to exit with.
    ///
    /// It takes over Ctrl-C, and while it runs it turns a panic in a puzzle into an error message.
    /// If a command does not stop soon after a limit or a signal, it ends the process.
    pub fn run(self) -> ExitCode {
        self.run_from(std::env::args_os())
    }

    /// As [`run`](Self::run), with other arguments, of which the first is the program's name.
    /// A test may call it any number of times.
    ///
    /// `--processes` still starts its children with the process's own.
    pub fn run_from(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
        let engines = Rc::new(self.engines);
        let registry = Registry {
            name: self.name,
            version: self.version,
            puzzles: Puzzles::entries(&engines),
            engines: describe_all(&*engines),
        };
        ExitCode::from(commands::run(&registry, &arguments) as u8)
    }
}
