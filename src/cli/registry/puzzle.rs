//! What the commands can ask of a puzzle, whatever its type: the one place where the program is
//! generic.
//!
//! [`Built`] is compiled again for each puzzle, so it only calls the library, and hands on what that
//! reports with text or a [`Path`] in place of each state.

use std::rc::Rc;

use super::engines::{ChosenEngine, EngineList};
use super::played::Played;
use crate::analysis::cheapest::CheapestSolutions;
use crate::analysis::check::{Check, CheckReport, Counterexample, Route};
use crate::analysis::compare::{EngineToRun, Lineup, Row};
use crate::analysis::count;
use crate::analysis::generate::{Generate, Generated};
use crate::analysis::space::space_of;
use crate::cli::dot;
use crate::cli::exit::{Exit, Failure};
use crate::cli::records::path::{Path, Replayed};
use crate::cli::records::solve::SolveRecord;
use crate::plugin::{Host, Presentation};
use crate::puzzle::Cost;
use crate::run::{Budget, DynEngine, Error, Exploration, Halt, Report, Solution, StopReason, View};
use crate::search::{Search, Solvable, Starts};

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

    fn solve(
        &self,
        search: &Search,
        engines: &[ChosenEngine],
        which: EngineToRun,
    ) -> Result<SolveRecord, Error>;

    /// The record of a search that counts the optimal solutions, and a way to list them.
    fn count(&self, search: &Search) -> Result<(SolveRecord, Listing<'_>), Error>;

    /// Finds the `count` cheapest solutions from all the starts, and adds that work to `result`.
    fn cheapest(
        &self,
        search: &Search,
        count: usize,
        result: &mut Row,
    ) -> Result<Listing<'_>, Error>;

    fn explore(&self, search: &Search, engine: &ChosenEngine) -> Result<Exploration<Path>, Error>;

    /// The space in the language of Graphviz.
    fn graph(&self, title: &str, budget: &Budget) -> Result<String, Failure>;

    fn generate(&self, wanted: &Generate) -> Result<Generated<String>, Error>;

    fn lineup(&self, engines: &[ChosenEngine]) -> Lineup;

    /// Its routes have only their moves.
    fn check(&self, check: &Check) -> CheckReport<String, String>;
}

/// Passes on each solution, and returns the limit that cut the list short, if one did.
pub type Listing<'a> = Box<dyn FnOnce(&mut Take<'_>) -> Result<Option<StopReason>, Failure> + 'a>;
type Take<'a> = dyn FnMut(Path) -> Result<(), Failure> + 'a;

/// Takes a puzzle from its config, and gives it the program's own engines.
pub struct Builder<E>(pub Rc<E>);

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
        let (opening, best) = self.read(moves, budget)?;
        if let Some(fault) = best.as_ref().and_then(Replayed::fault) {
            return Err(Failure::new(Exit::BadInput, fault));
        }
        match self.puzzle.after(moves) {
            Some(moved) => self.puzzle = Rc::new(moved),
            None => self.opening = Some(opening),
        }
        Ok(())
    }

    fn replay(&self, moves: &str, budget: &Budget) -> Result<Option<Replayed>, Failure> {
        Ok(self.read(moves, budget)?.1)
    }

    fn start(&self) -> Option<Path> {
        Some(self.path(&[self.first_start()?], &[], 0))
    }

    fn solve(
        &self,
        search: &Search,
        engines: &[ChosenEngine],
        which: EngineToRun,
    ) -> Result<SolveRecord, Error> {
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
            self.pass_on(&mut all.map(|it| Ok(it.map_err(|cut| cut.reason)?)), take)
        });
        Ok((record, listing))
    }

    fn cheapest(
        &self,
        search: &Search,
        count: usize,
        result: &mut Row,
    ) -> Result<Listing<'_>, Error> {
        let starts = self.starts().to_vec(&self.puzzle);
        let mut solutions = CheapestSolutions::new(search, &*self.puzzle, starts);
        let (stats, stages) = solutions.find_first(count)?;
        result.add_work(&stats, &stages);
        Ok(Box::new(move |take| {
            self.pass_on(&mut solutions.take(count), take)
        }))
    }

    fn explore(&self, search: &Search, engine: &ChosenEngine) -> Result<Exploration<Path>, Error> {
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
        crate::plugin::generate(&*self.puzzle, wanted)
    }

    fn lineup(&self, engines: &[ChosenEngine]) -> Lineup {
        Lineup::of(&*self.puzzle, &self.typed(engines))
    }

    fn check(&self, check: &Check) -> CheckReport<String, String> {
        let (puzzle, write) = (&*self.puzzle, &|example| written(&*self.puzzle, &example));
        puzzle.inspect(|searched, own| check.run_on(searched, &own, write))
    }
}

impl<P: Presentation + 'static, E: EngineList> Built<P, E> {
    #[inline(never)]
    fn typed<'a>(&'a self, engines: &'a [ChosenEngine]) -> Vec<&'a dyn DynEngine<P>> {
        Vec::from_iter(engines.iter().map(|it| it.for_puzzle(&*self.engines)))
    }

    fn first_start(&self) -> Option<P::State> {
        match &self.opening {
            Some(opening) => opening.ends.first().cloned(),
            None => self.puzzle.starts().into_iter().next(),
        }
    }

    #[inline(never)]
    fn starts(&self) -> Starts<'_, P> {
        Starts {
            others: self.opening.as_ref().map(|opening| &opening.ends[..]),
            // With no start at all, one search still has to say so.
            separately: self.puzzle.solves_each_start() && self.first_start().is_some(),
        }
    }

    /// Plays `moves` from each start, as the sequel of any opening.
    #[inline(never)]
    fn read(
        &self,
        moves: &str,
        budget: &Budget,
    ) -> Result<(Opening<P>, Option<Replayed>), Failure> {
        let opening = self.opening.as_ref();
        let text = opening.map_or_else(|| moves.to_owned(), |it| format!("{} {moves}", it.text));
        let (mut played, mut ends, mut replays) = (Vec::new(), Vec::new(), Vec::new());
        for start in self.starts().to_vec(&self.puzzle) {
            let before = opening.map(|opening| &*opening.played[replays.len()]);
            let (whole, replayed) = Played::read(&self.puzzle, start, &text, before, budget)?;
            if replayed.bad_move.is_none() {
                ends.push(whole.end.clone());
                played.push(whole);
            }
            replays.push(replayed);
        }
        Ok((Opening { text, played, ends }, Replayed::best(replays)?))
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

    fn pass_on(
        &self,
        solutions: &mut dyn Iterator<Item = Result<Solution<P>, Halt>>,
        take: &mut Take<'_>,
    ) -> Result<Option<StopReason>, Failure> {
        for solution in solutions {
            match solution {
                Ok(solution) => take(self.solution(&solution))?,
                Err(Halt::Stopped(reason)) => return Ok(Some(reason)),
                Err(Halt::Failed(error)) => return Err(error.into()),
            }
        }
        Ok(None)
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
