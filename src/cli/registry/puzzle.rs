//! What the commands can ask of a puzzle, whatever its type: the one place where the program is
//! generic.
//!
//! [`Built`] is compiled again for each puzzle, so it only calls the library and hands on what that
//! reports.

use std::rc::Rc;

use super::engines::{ChosenEngine, EngineList};
use super::played::Played;
use super::{check, graph};
use crate::analysis::cheapest::CheapestSolutions;
use crate::analysis::check::Check;
use crate::analysis::compare::{EngineToRun, Lineup, Row};
use crate::analysis::count::{self, Count};
use crate::analysis::generate::{Generate, Generated};
use crate::cli::exit::{Exit, Failure};
use crate::cli::records::{
    CheckRecord, ExploreRecord, Path, Positions, Replayed, SolveRecord, StateGraph,
};
use crate::plugin::{Host, Presentation};
use crate::run::{Budget, DynEngine, Error, Halt, Report, Solution, Stage, Stats, StopReason};
use crate::search::{Search, Starts};

pub trait DynPuzzle {
    /// The optional capabilities that it has.
    fn offers(&self) -> Vec<&'static str>;

    /// The heuristics that it offers by name.
    fn heuristics(&self) -> Vec<&'static str>;

    /// Plays `moves`, and from now on starts where they lead. Of several starts, it keeps those from
    /// which they are legal.
    fn play(&mut self, moves: &str, budget: &Budget) -> Result<(), Failure>;

    /// The first start.
    fn start(&self) -> Option<Positions>;

    /// The record, and the result of each search behind it: one, or one for each start.
    fn solve(
        &self,
        search: &Search,
        engines: &[ChosenEngine],
        which: EngineToRun,
    ) -> Result<(SolveRecord, Vec<Row>), Error>;

    /// The record of a search that counts the optimal solutions, and a way to list them.
    fn count(&self, search: &Search) -> Result<(SolveRecord, Listing<'_>), Error>;

    /// The work of finding the `count` cheapest solutions from all the starts, and a way to list them.
    fn cheapest(&self, search: &Search, count: usize) -> Result<(Work, Listing<'_>), Error>;

    fn explore(&self, search: &Search, engine: &ChosenEngine) -> Result<ExploreRecord, Error>;

    /// Every state and move within the depth limit, unless there are more than `most` of either.
    fn graph(&self, search: &Search, most: [usize; 2]) -> Result<Option<StateGraph>, Halt>;

    fn generate(&self, wanted: &Generate) -> Result<Generated<String>, Error>;

    fn lineup(&self, engines: &[ChosenEngine]) -> Lineup;

    /// What becomes of the moves from each start.
    fn replay(&self, moves: &str, budget: &Budget) -> Result<Vec<Replayed>, StopReason>;

    fn check(&self, check: &Check) -> CheckRecord;
}

pub type Work = (Stats, Vec<Stage>);

/// Passes on each solution until it is told `false`, or reaches a limit and returns it.
pub type Listing<'a> =
    Box<dyn FnOnce(&mut dyn FnMut(Path) -> bool) -> Result<Option<StopReason>, Error> + 'a>;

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
    opening: Option<Opening<P>>,
}

/// The moves of `--after`.
struct Opening<P: Presentation> {
    text: String,
    /// From each start that allows them.
    played: Vec<Rc<Played<P>>>,
    ends: Vec<P::State>,
}

impl<P: Presentation + 'static, E: EngineList> DynPuzzle for Built<P, E> {
    fn offers(&self) -> Vec<&'static str> {
        let puzzle = &self.puzzle;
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
            ("generate", puzzle.configs().are_offered()),
        ])
    }

    fn heuristics(&self) -> Vec<&'static str> {
        self.puzzle
            .heuristics()
            .into_iter()
            .map(|it| it.name())
            .collect()
    }

    fn play(&mut self, text: &str, budget: &Budget) -> Result<(), Failure> {
        let mut opening = Opening {
            text: text.to_owned(),
            played: Vec::new(),
            ends: Vec::new(),
        };
        let mut replays = Vec::new();
        for start in self.starts().to_vec(&self.puzzle) {
            let (played, replayed) = Played::read(&self.puzzle, start, text, None, budget)?;
            if replayed.bad_move.is_none() {
                opening.ends.push(played.end.clone());
                opening.played.push(played);
            }
            replays.push(replayed);
        }
        check_legal(replays)?;
        match self.puzzle.after(text) {
            Some(moved) => self.puzzle = Rc::new(moved),
            None => self.opening = Some(opening),
        }
        Ok(())
    }

    fn start(&self) -> Option<Positions> {
        let start = self.first_start()?;
        let before = self.opening_to(&start);
        Some(Played::path(&self.puzzle, before, &[start], &[], 0).positions)
    }

    fn solve(
        &self,
        search: &Search,
        engines: &[ChosenEngine],
        which: EngineToRun,
    ) -> Result<(SolveRecord, Vec<Row>), Error> {
        let engine = which.among(&self.typed(engines));
        Ok(self.record(&search.solve_from(&*self.puzzle, &self.starts(), engine)?))
    }

    fn count(&self, search: &Search) -> Result<(SolveRecord, Listing<'_>), Error> {
        let each = count::optimal_solutions_from(search, &*self.puzzle, &self.starts())?;
        let (mut reports, mut counts) = (Vec::new(), Vec::new());
        for solutions in &each {
            reports.push(solutions.report().clone());
            counts.push(solutions.count());
        }
        let (mut record, _) = self.record(&reports);
        record.count = total(counts);
        let listing: Listing<'_> = Box::new(move |take| {
            // An endless list is refused before any other is begun.
            each.iter().try_for_each(|it| it.list().map(drop))?;
            for solutions in &each {
                for solution in solutions.list()? {
                    match solution {
                        Ok(solution) if take(self.solution(&solution)) => {}
                        last => return Ok(last.err().map(|unlisted| unlisted.reason)),
                    }
                }
            }
            Ok(None)
        });
        Ok((record, listing))
    }

    fn cheapest(&self, search: &Search, count: usize) -> Result<(Work, Listing<'_>), Error> {
        let starts = self.starts().to_vec(&self.puzzle);
        let mut solutions = CheapestSolutions::new(search, &*self.puzzle, starts);
        let work = solutions.find_first(count)?;
        let listing: Listing<'_> = Box::new(move |take| {
            for solution in solutions.take(count) {
                match solution {
                    Ok(solution) if take(self.solution(&solution)) => {}
                    Ok(_) => break,
                    Err(Halt::Stopped(reason)) => return Ok(Some(reason)),
                    Err(Halt::Failed(error)) => return Err(error),
                }
            }
            Ok(None)
        });
        Ok((work, listing))
    }

    fn explore(&self, search: &Search, engine: &ChosenEngine) -> Result<ExploreRecord, Error> {
        let engine = engine.for_puzzle(&*self.engines);
        let found = search.explore_from(&*self.puzzle, &self.starts(), engine)?;
        let mut farthest = Vec::new();
        for state in &found.farthest {
            farthest.push(
                Played::path(&self.puzzle, None, std::slice::from_ref(state), &[], 0).positions,
            );
        }
        Ok(ExploreRecord::new(found, farthest))
    }

    fn graph(&self, search: &Search, most: [usize; 2]) -> Result<Option<StateGraph>, Halt> {
        graph::walk(
            &*self.puzzle,
            &self.starts().to_vec(&self.puzzle),
            search,
            most,
        )
    }

    fn generate(&self, wanted: &Generate) -> Result<Generated<String>, Error> {
        crate::plugin::generate(&*self.puzzle, wanted)
    }

    fn lineup(&self, engines: &[ChosenEngine]) -> Lineup {
        Lineup::of(&*self.puzzle, &self.typed(engines))
    }

    fn replay(&self, text: &str, budget: &Budget) -> Result<Vec<Replayed>, StopReason> {
        let opening = self.opening.as_ref();
        let whole = opening.map(|opening| format!("{} {text}", opening.text));
        let text = whole.as_deref().unwrap_or(text);
        let mut each = Vec::new();
        for (index, start) in self.starts().to_vec(&self.puzzle).into_iter().enumerate() {
            let before = opening.map(|opening| &*opening.played[index]);
            each.push(Played::read(&self.puzzle, start, text, before, budget)?.1);
        }
        Ok(each)
    }

    fn check(&self, check: &Check) -> CheckRecord {
        check::run(check, &*self.puzzle)
    }
}

/// Fails unless the moves are legal from some start, and then tells how far they got.
fn check_legal(replays: Vec<Replayed>) -> Result<(), Failure> {
    match Replayed::best(replays)?.as_ref().and_then(Replayed::fault) {
        Some(fault) => Err(Failure::new(Exit::BadInput, fault)),
        None => Ok(()),
    }
}

fn total(counts: Vec<Option<Count>>) -> Option<String> {
    Some(counts.into_iter().sum::<Option<Count>>()?.to_string())
}

fn offered(capabilities: &[(&'static str, bool)]) -> Vec<&'static str> {
    let offered = capabilities.iter().filter(|(_, is_offered)| *is_offered);
    offered.map(|&(name, _)| name).collect()
}

impl<P: Presentation + 'static, E: EngineList> Built<P, E> {
    #[inline(never)]
    fn typed<'a>(&'a self, engines: &'a [ChosenEngine]) -> Vec<&'a dyn DynEngine<P>> {
        let mut typed = Vec::new();
        for engine in engines {
            typed.push(engine.for_puzzle(&*self.engines));
        }
        typed
    }

    fn first_start(&self) -> Option<P::State> {
        match &self.opening {
            Some(opening) => opening.ends.first().cloned(),
            None => self.puzzle.starts().into_iter().next(),
        }
    }

    fn starts(&self) -> Starts<'_, P> {
        Starts {
            others: self.opening.as_ref().map(|opening| &opening.ends[..]),
            // With no start at all, one search still has to say so.
            separately: self.puzzle.solves_each_start() && self.first_start().is_some(),
        }
    }

    /// The moves of `--after` that lead to `start`.
    fn opening_to(&self, start: &P::State) -> Option<&Played<P>> {
        let opening = self.opening.as_ref()?;
        let index = opening.ends.iter().position(|end| end == start)?;
        Some(&opening.played[index])
    }

    #[inline(never)]
    fn record(&self, reports: &[Report<P>]) -> (SolveRecord, Vec<Row>) {
        let mut parts = Vec::new();
        let mut paths = Vec::new();
        let mut solutions = Vec::new();
        for report in reports {
            let found = report.solution().or(report.best.as_ref());
            paths.push(found.map(|found| self.solution(found)));
            parts.push(Row::of(report));
            if let Some(solution) = report.solution() {
                solutions.push(solution.clone());
            }
        }
        let answer = self.puzzle.answer(&solutions);
        (SolveRecord::new(&parts, paths, answer), parts)
    }

    #[inline(never)]
    fn solution(&self, solution: &Solution<P>) -> Path {
        let states = solution.states();
        let before = self.opening_to(&states[0]);
        Played::path(
            &self.puzzle,
            before,
            states,
            solution.moves(),
            solution.cost(),
        )
        .written()
    }
}
