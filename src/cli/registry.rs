//! The puzzles of a program, found by name and with their types erased.
//!
//! [`Built`] is compiled again for each puzzle, so it only calls the library, and hands on what that
//! reports with text or a [`Path`] in place of each state.

use std::path::Path as FilePath;
use std::rc::Rc;

use super::dot;
use super::engines::{self, EngineEntry, EngineList};
use super::exit::{Exit, Failure};
use super::path::{Path, Played, Replayed};
use super::record::SolveRecord;
use crate::analysis::cheapest::CheapestSolutions;
use crate::analysis::check::{Check, CheckReport, Counterexample, Route};
use crate::analysis::compare::{EngineToRun, Lineup, Row};
use crate::analysis::count;
use crate::analysis::generate::{Generate, Generated};
use crate::analysis::space::space_of;
use crate::config::{InputError, Instances, Names, Text, spelling};
use crate::plugin::{self, Host, Plugin, Presentation};
use crate::puzzle::Cost;
use crate::run::{Budget, DynEngine, Error, Exploration, Halt, Report, Solution, View};
use crate::search::{Search, Solvable, Starts};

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
            names: Names::of::<C>(C::NAME, C::HEADINGS),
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

    /// The puzzle that the `text` of `file` names, or its extension, or else the only one there is.
    pub fn puzzle_of_file(&self, file: &FilePath, text: &Text) -> Result<&Entry, InputError> {
        if let Some(name) = text.puzzle_name()? {
            let named = self.puzzle(Some(name.as_str()));
            return named.map_err(|error| error.at(name.place()));
        }
        let names_it = |entry: &&Entry| has_extension(file, entry.extensions);
        let named = self.puzzles.iter().find(names_it);
        named.map_or_else(|| self.puzzle(None), Ok)
    }

    /// Whether the extension of `file` says that it goes on from the file before it.
    pub fn is_sequel(&self, file: &FilePath) -> bool {
        let mut puzzles = self.puzzles.iter();
        puzzles.any(|entry| has_extension(file, entry.sequel_extensions))
    }

    /// Refuses a program in which a name would reach only the first of its two bearers.
    pub fn check_names(&self) -> Result<(), Failure> {
        let (puzzles, engines) = (self.puzzle_names(), engines::labels(&self.engines));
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

fn has_extension(file: &FilePath, extensions: &[&str]) -> bool {
    let own = file.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}

/// What the commands can ask of a puzzle, whatever its type.
pub trait DynPuzzle {
    /// The optional capabilities that it has.
    fn offers(&self) -> Vec<&'static str>;

    /// The heuristics that it offers by name.
    fn heuristics(&self) -> Vec<&'static str>;

    /// Plays `moves`, and from now on starts where they lead. Of several starts, it keeps those from
    /// which they are legal.
    fn play(&mut self, moves: &str, budget: &Budget) -> Result<(), Failure>;

    /// What becomes of `moves` from the start that suits them best, if there is a start.
    fn replay(&self, moves: &str, budget: &Budget) -> Result<Option<Replayed>, Failure>;

    /// The first start, as a path of no moves.
    fn start(&self) -> Option<Path>;

    fn solve(&self, search: &Search, engines: &[EngineEntry], which: EngineToRun) -> Solved;

    /// The record of a search that counts the optimal solutions, and a way to list them.
    fn count(&self, search: &Search) -> Result<(SolveRecord, Listing<'_>), Error>;

    /// Finds the `count` cheapest solutions from all the starts, and adds that work to `row`.
    fn cheapest(&self, search: &Search, count: usize, row: &mut Row) -> Result<Listing<'_>, Error>;

    fn explore(&self, search: &Search, engine: &EngineEntry) -> Result<Exploration<Path>, Error>;

    /// The space in the language of Graphviz.
    fn graph(&self, title: &str, budget: &Budget) -> Result<String, Failure>;

    fn generate(&self, wanted: &Generate) -> Result<Generated<String>, Error>;

    fn lineup(&self, engines: &[EngineEntry]) -> Lineup;

    /// Its routes have only their moves.
    fn check(&self, check: &Check) -> CheckReport<String, String>;
}

type Solved = Result<SolveRecord, Error>;

/// Lends out solutions that are made as they are taken, up to any limit that cuts the list short.
pub type Listing<'a> = Box<dyn FnOnce(&mut Take<'_>) -> Result<(), Failure> + 'a>;
type Take<'a> = dyn FnMut(&mut dyn Iterator<Item = Result<Path, Halt>>) -> Result<(), Failure> + 'a;

/// Takes a puzzle from its config, and gives it the program's own engines.
struct Builder<E>(Rc<E>);

impl<E: EngineList> Host for Builder<E> {
    type Output = Box<dyn DynPuzzle>;

    fn accept<P: Presentation + 'static>(self, puzzle: P) -> Box<dyn DynPuzzle> {
        Box::new(Built {
            puzzle: Rc::new(puzzle),
            engines: self.0,
            opening: None,
        })
    }
}

struct Built<P: Presentation, E> {
    puzzle: Rc<P>,
    engines: Rc<E>,
    /// The moves of `--after`.
    opening: Option<Opening<P>>,
}

struct Opening<P: Presentation> {
    text: String,
    /// From each start that allows the moves.
    played: Vec<Rc<Played<P>>>,
    ends: Vec<P::State>,
}

impl<P: Presentation + 'static, E: EngineList> DynPuzzle for Built<P, E> {
    fn offers(&self) -> Vec<&'static str> {
        let puzzle = &*self.puzzle;
        offered(&[
            ("heuristic", puzzle.heuristic().is_some()),
            ("tables", puzzle.abstraction().is_some()),
            ("costs", puzzle.costs().is_some()),
            ("reversible", puzzle.is_reversible()),
            ("predecessors", puzzle.backward().is_some()),
            ("ranking", puzzle.ranking().is_some()),
            ("packing", puzzle.packing().is_some()),
            ("compact", puzzle.compact().is_some()),
            ("symmetry", puzzle.symmetry().is_some()),
            ("features", puzzle.features().is_some()),
            ("stages", puzzle.stages().is_some()),
            ("one-way", puzzle.is_one_way()),
            ("generate", puzzle.configs().write.is_ok()),
        ])
    }

    fn heuristics(&self) -> Vec<&'static str> {
        Vec::from_iter(self.puzzle.heuristics().into_iter().map(|it| it.name()))
    }

    fn play(&mut self, moves: &str, budget: &Budget) -> Result<(), Failure> {
        let (opening, replays) = self.read(moves, budget)?;
        if let Some(fault) = Replayed::best(replays)?.and_then(|best| best.fault()) {
            return Err(Failure::new(Exit::BadInput, fault));
        }
        match self.puzzle.after(moves) {
            Some(moved) => self.puzzle = Rc::new(moved),
            None => self.opening = Some(opening),
        }
        Ok(())
    }

    fn replay(&self, moves: &str, budget: &Budget) -> Result<Option<Replayed>, Failure> {
        Replayed::best(self.read(moves, budget)?.1)
    }

    fn start(&self) -> Option<Path> {
        let starts = self.starts().to_vec(&self.puzzle);
        Some(self.path(starts.get(..1)?, &[], 0))
    }

    fn solve(&self, search: &Search, engines: &[EngineEntry], which: EngineToRun) -> Solved {
        let engine = which.among(&self.typed(engines));
        let reports = search.solve_from(&*self.puzzle, &self.starts(), engine)?;
        Ok(self.record(&mut reports.iter()))
    }

    fn count(&self, search: &Search) -> Result<(SolveRecord, Listing<'_>), Error> {
        let each = count::optimal_solutions_from(search, &*self.puzzle, &self.starts())?;
        let mut record = self.record(&mut each.iter().map(|it| it.report()));
        record.count = total(&mut each.iter().map(|it| it.count()));
        let listing: Listing<'_> = Box::new(move |take| {
            // An endless list is refused before any other is begun.
            each.iter().try_for_each(|it| it.list().map(drop))?;
            let all = each.iter().flat_map(|it| it.list()).flatten();
            take(&mut all.map(|it| Ok(self.solution(&it.map_err(|cut| cut.reason)?))))
        });
        Ok((record, listing))
    }

    fn cheapest(&self, search: &Search, count: usize, row: &mut Row) -> Result<Listing<'_>, Error> {
        let starts = self.starts().to_vec(&self.puzzle);
        let mut solutions = CheapestSolutions::new(search, &*self.puzzle, starts);
        let (stats, stages) = solutions.find_first(count)?;
        row.add_work(&stats, &stages);
        let mut paths = solutions.take(count).map(|it| Ok(self.solution(&it?)));
        Ok(Box::new(move |take| take(&mut paths)))
    }

    fn explore(&self, search: &Search, engine: &EngineEntry) -> Result<Exploration<Path>, Error> {
        let engine = engine.for_puzzle(&*self.engines);
        let found = search.explore_from(&*self.puzzle, &self.starts(), engine)?;
        let path = |state| Played::path(&self.puzzle, None, state, &[], 0);
        Ok(Exploration {
            farthest: found.farthest.chunks(1).map(path).collect(),
            depths: found.depths,
            classes: found.classes,
            stopped: found.stopped,
            engine: found.engine,
            stats: found.stats,
        })
    }

    fn graph(&self, title: &str, budget: &Budget) -> Result<String, Failure> {
        let puzzle = &*self.puzzle;
        let view = View::plain(puzzle);
        let space = &space_of(&view, puzzle.compact(), budget);
        let draw = &|state| puzzle.draw(&space.state(state));
        let write_move = &|from, it| puzzle.write_move(&space.state(from), &space.played(it));
        let starts = space.push_all(self.starts().to_vec(puzzle));
        let graph = dot::graph(title, space, &starts, draw, write_move, budget);
        budget.ask_for_fault(puzzle)?;
        graph
    }

    fn generate(&self, wanted: &Generate) -> Result<Generated<String>, Error> {
        plugin::generate(&*self.puzzle, wanted)
    }

    fn lineup(&self, engines: &[EngineEntry]) -> Lineup {
        Lineup::of(&*self.puzzle, &self.typed(engines))
    }

    fn check(&self, check: &Check) -> CheckReport<String, String> {
        let (puzzle, write) = (&*self.puzzle, &|example| written(&*self.puzzle, &example));
        puzzle.inspect(|searched, own| check.run_on(searched, &own, write))
    }
}

impl<P: Presentation + 'static, E: EngineList> Built<P, E> {
    #[inline(never)]
    fn typed<'a>(&'a self, engines: &'a [EngineEntry]) -> Vec<&'a dyn DynEngine<P>> {
        Vec::from_iter(engines.iter().map(|it| it.for_puzzle(&*self.engines)))
    }

    #[inline(never)]
    fn starts(&self) -> Starts<'_, P> {
        let has_start = || self.puzzle.starts().into_iter().next().is_some();
        Starts {
            others: self.opening.as_ref().map(|opening| &opening.ends[..]),
            // With no start at all, one search still has to say so.
            separately: self.puzzle.solves_each_start() && has_start(),
        }
    }

    /// Plays `moves` from each start, as the sequel of any opening.
    #[inline(never)]
    fn read(&self, moves: &str, budget: &Budget) -> Result<(Opening<P>, Vec<Replayed>), Failure> {
        let opening = self.opening.as_ref();
        let text = opening.map_or_else(|| moves.to_owned(), |it| format!("{} {moves}", it.text));
        let (mut played, mut ends, mut replays) = (Vec::new(), Vec::new(), Vec::new());
        for start in self.starts().to_vec(&self.puzzle) {
            let before = opening.map(|opening| &*opening.played[replays.len()]);
            let (whole, end, replayed) = Played::read(&self.puzzle, start, &text, before, budget)?;
            if replayed.bad_move.is_none() {
                ends.push(end);
                played.push(whole);
            }
            replays.push(replayed);
        }
        Ok((Opening { text, played, ends }, replays))
    }

    #[inline(never)]
    fn record(&self, reports: &mut dyn Iterator<Item = &Report<P>>) -> SolveRecord {
        let (mut parts, mut paths, mut solutions) = (Vec::new(), Vec::new(), Vec::new());
        for report in reports {
            let found = report.solution().or(report.best.as_ref());
            paths.push(found.map(|found| self.solution(found)));
            parts.push(Row::of(report));
            solutions.extend(report.solution().cloned());
        }
        SolveRecord::new(parts, paths, self.puzzle.answer(&solutions))
    }

    fn solution(&self, solution: &Solution<P>) -> Path {
        self.path(solution.states(), solution.moves(), solution.cost())
    }

    /// A path from a start, as the sequel of the moves of `--after` that lead there.
    #[inline(never)]
    fn path(&self, states: &[P::State], moves: &[P::Move], cost: Cost) -> Path {
        let before = self.opening.as_ref().and_then(|opening| {
            let index = opening.ends.iter().position(|end| *end == states[0])?;
            Some(&*opening.played[index])
        });
        Played::path(&self.puzzle, before, states, moves, cost)
    }
}

fn written<P: Presentation>(
    puzzle: &P,
    example: &Counterexample<P::State, P::Move>,
) -> Counterexample<String, String> {
    let write = |route: &Route<P::State, P::Move>| Route {
        states: Vec::new(),
        moves: puzzle.write_moves(&route.states, &route.moves),
    };
    let reached = example.reached_by.as_ref();
    let as_reached = reached.filter(|route| route.states.last() == Some(&example.state));
    Counterexample {
        message: example.message.clone(),
        state: as_reached
            .and_then(|route| puzzle.draw_path(&route.states, &route.moves).pop())
            .unwrap_or_else(|| puzzle.draw(&example.state)),
        other: example.other.as_ref().map(|other| puzzle.draw(other)),
        reached_by: reached.map(write),
        solved_by: example.solved_by.as_ref().map(write),
    }
}

fn total(counts: &mut dyn Iterator<Item = Option<count::Count>>) -> Option<String> {
    Some(counts.sum::<Option<count::Count>>()?.to_string())
}

fn offered(capabilities: &[(&'static str, bool)]) -> Vec<&'static str> {
    let offered = capabilities.iter().filter(|(_, is_offered)| *is_offered);
    offered.map(|&(name, _)| name).collect()
}
