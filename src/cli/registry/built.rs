//! A puzzle of a known type as a [`DynPuzzle`]: the one place where the program is generic.
//!
//! Everything here is compiled again for each puzzle, so it only calls the library and turns what
//! that reports into records.

use std::rc::Rc;

use super::engines::{ChosenEngine, EngineList};
use super::played::Played;
use super::puzzle::{DynPuzzle, Listing};
use super::{check, graph};
use crate::analysis::check::Check;
use crate::analysis::compare::{Compare, Status};
use crate::analysis::count::{self, Count};
use crate::analysis::generate::{Generate, Generated};
use crate::cli::exit::{Exit, Failure};
use crate::cli::records::{
    CheckRecord, CompareRecord, ExploreRecord, Path, Positions, Replayed, SolveRecord, StateGraph,
};
use crate::plugin::{Host, Presentation};
use crate::puzzle::Cost;
use crate::run::{Error, Report, Solution, StopReason};
use crate::search::{Search, Starts};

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
    played: Vec<Played<P>>,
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
            ("symmetry", puzzle.symmetry().is_some()),
            ("features", puzzle.features().is_some()),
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

    fn play(&mut self, text: &str) -> Result<(), Failure> {
        check_legal(&self.replay(text))?;
        if let Some(moved) = self.puzzle.after(text) {
            self.puzzle = Rc::new(moved);
            return Ok(());
        }
        let mut opening = Opening {
            text: text.to_owned(),
            played: Vec::new(),
            ends: Vec::new(),
        };
        for start in self.puzzle.starts() {
            if let (played, None) = Played::read(&self.puzzle, start, text) {
                opening.ends.push(played.end().clone());
                opening.played.push(played);
            }
        }
        self.opening = Some(opening);
        Ok(())
    }

    fn start(&self) -> Option<Positions> {
        let start = self.first_start()?;
        Some(self.path(&[start], &[], 0).positions)
    }

    fn solve(&self, search: &Search, engine: &ChosenEngine) -> Result<SolveRecord, Error> {
        let engine = engine.for_puzzle(&*self.engines);
        Ok(self.record(&search.solve_from(&*self.puzzle, &self.starts(), engine)?))
    }

    fn count(&self, search: &Search) -> Result<(SolveRecord, Listing<'_>), Error> {
        let each = count::optimal_solutions_from(search, &*self.puzzle, &self.starts())?;
        let (mut reports, mut counts) = (Vec::new(), Vec::new());
        for solutions in &each {
            reports.push(solutions.report().clone());
            counts.push(solutions.count());
        }
        let mut record = self.record(&reports);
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

    fn explore(&self, search: &Search, engine: &ChosenEngine) -> Result<ExploreRecord, Error> {
        let engine = engine.for_puzzle(&*self.engines);
        let found = search.explore_from(&*self.puzzle, &self.starts(), engine)?;
        let mut farthest = Vec::new();
        for state in &found.farthest {
            farthest.push(Played::at(&self.puzzle, state).position());
        }
        Ok(ExploreRecord::new(found, farthest))
    }

    fn graph(&self, search: &Search, most: [usize; 2]) -> Result<Option<StateGraph>, StopReason> {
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

    fn compare(&self, terms: &Compare, engines: &[ChosenEngine]) -> Result<CompareRecord, Error> {
        let engines: Vec<_> = engines
            .iter()
            .map(|engine| engine.for_puzzle(&*self.engines))
            .collect();
        let mut records = Vec::new();
        let keep = |_: &_, reports: &[_]| records.push(self.record(reports));
        let comparison = terms.run_from(&*self.puzzle, self.starts(), &engines, keep)?;
        Ok(CompareRecord::new(comparison, records))
    }

    fn replay(&self, text: &str) -> Vec<Replayed> {
        let (mut each, opening) = (Vec::new(), self.opening.as_ref());
        let text = opening.map_or_else(|| text.to_owned(), |it| format!("{} {text}", it.text));
        for (index, start) in self.starts().to_vec(&self.puzzle).iter().enumerate() {
            let unmoved = Played::at(&self.puzzle, start);
            let before = opening.map_or(&unmoved, |opening| &opening.played[index]);
            let (all, bad_move) = Played::read(&self.puzzle, before.states[0].clone(), &text);
            let (done, cost) = (
                before.moves.len().min(all.moves.len()),
                all.cost.saturating_sub(before.cost),
            );
            each.push(Replayed {
                legal: before.sequel(&all.states[done + 1..], &all.moves[done..], cost),
                bad_move,
                reaches_goal: self.puzzle.is_goal(all.end()),
            });
        }
        each
    }

    fn check(&self, check: &Check) -> CheckRecord {
        check::run(check, &*self.puzzle)
    }
}

/// Fails unless the moves are legal from some start, and then tells how far they got.
fn check_legal(replays: &[Replayed]) -> Result<(), Failure> {
    let farthest = replays
        .iter()
        .rev()
        .max_by_key(|it| (it.bad_move.is_none(), it.legal.moves.len()));
    farthest
        .and_then(Replayed::fault)
        .map_or(Ok(()), |fault| Err(Failure::new(Exit::BadInput, fault)))
}

fn total(counts: Vec<Option<Count>>) -> Option<String> {
    Some(counts.into_iter().sum::<Option<Count>>()?.to_string())
}

fn offered(capabilities: &[(&'static str, bool)]) -> Vec<&'static str> {
    let offered = capabilities.iter().filter(|(_, is_offered)| *is_offered);
    offered.map(|&(name, _)| name).collect()
}

impl<P: Presentation + 'static, E> Built<P, E> {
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

    /// The record of one search, or of one from each start. It names the engine of the longest.
    fn record(&self, reports: &[Report<P>]) -> SolveRecord {
        let mut solutions = Vec::new();
        for report in reports {
            if let Some(solution) = report.solution() {
                solutions.push(solution.clone());
            }
        }
        let mut record = SolveRecord::new(self.puzzle.answer(&solutions));
        let mut most_expanded = 0;
        for report in reports {
            let solution = report
                .solution()
                .or(report.best.as_ref())
                .map(|found| self.solution(found));
            record.add(Status::of(&report.outcome), report.lower_bound, solution);
            record.add_work(&report.stats, &report.stages);
            if report.stats.expanded >= most_expanded {
                most_expanded = report.stats.expanded;
                record.name_engine(
                    &report.engine,
                    report.chosen_because.as_deref(),
                    report.heuristic,
                );
            }
        }
        record
    }

    fn solution(&self, solution: &Solution<P>) -> Path {
        self.path(solution.states(), solution.moves(), solution.cost())
    }

    /// The path through `states`, of which the first is a start.
    fn path(&self, states: &[P::State], moves: &[P::Move], cost: Cost) -> Path {
        let openings = self.opening.as_ref().map_or(&[][..], |it| &it.played);
        let unmoved = Played::at(&self.puzzle, &states[0]);
        let before = openings
            .iter()
            .find(|played| *played.end() == states[0])
            .unwrap_or(&unmoved);
        before.sequel(&states[1..], moves, cost)
    }
}
