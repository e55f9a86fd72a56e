//! A built puzzle behind a `dyn` trait: the one place where the program is generic.
//!
//! Everything here is compiled again for each puzzle, so it only calls the library and turns
//! states and moves into text.

use std::rc::Rc;

use super::commands::check::{Checked, Evidence, Finding};
use super::commands::compare::Raced;
use super::commands::explore::Explored;
use super::commands::solve::{Counted, Detail, Ending, Listing, Part, Path, Solved};
use super::commands::verify::Verified;
use super::engines::{EngineList, Lineup};
use super::html;
use crate::analysis::check::{Check, Counterexample, Route, Verdict};
use crate::analysis::compare::Compare;
use crate::analysis::count::{self, Count, OptimalSolutions};
use crate::analysis::verify::{Validity, verify_from};
use crate::plugin::{BadMove, Presentation};
use crate::puzzle::Cost;
use crate::run::{Error, Outcome, Report, StopReason};
use crate::search::Search;

/// What the commands ask of a puzzle.
pub trait Subject {
    /// Each optional capability, and whether the puzzle has it.
    fn offers(&self) -> [(&'static str, bool); 7];

    /// The first start, drawn.
    fn draw(&self) -> Option<String>;

    /// The first start, for a page.
    fn board(&self) -> Option<html::Board>;

    fn solve(&self, search: &Search, engine: &Lineup, detail: Detail) -> Result<Solved, Error>;

    fn count(&self, search: &Search, detail: Detail) -> Result<Counted<'_>, Error>;

    /// With a heading, the result has what a page shows of it.
    fn explore(
        &self,
        search: &Search,
        engine: &Lineup,
        page: Option<html::Heading>,
    ) -> Result<Explored, Error>;

    fn compare(&self, terms: &Compare, engines: &Lineup) -> Result<Raced, Error>;

    /// What becomes of the moves from each start.
    fn verify(&self, moves: &str, detail: Detail) -> Vec<Verified>;

    fn check(&self, check: &Check) -> Checked;
}

pub struct Built<P, E> {
    pub puzzle: P,
    pub registered: Rc<E>,
}

impl<P: Presentation, E: EngineList> Built<P, E> {
    fn first_start(&self) -> Option<P::State> {
        self.puzzle.starts().into_iter().next()
    }

    /// With no start at all, one search still has to say so.
    fn solves_each_start(&self) -> bool {
        self.puzzle.solves_each_start() && self.first_start().is_some()
    }
}

impl<P: Presentation, E: EngineList> Subject for Built<P, E> {
    fn offers(&self) -> [(&'static str, bool); 7] {
        let puzzle = &self.puzzle;
        [
            ("heuristic", puzzle.heuristic().is_some()),
            ("tables", puzzle.abstraction().is_some()),
            ("costs", puzzle.costs().is_some()),
            ("reversible", puzzle.is_reversible()),
            ("predecessors", puzzle.backward().is_some()),
            ("ranking", puzzle.ranking().is_some()),
            ("packing", puzzle.packing().is_some()),
        ]
    }

    fn draw(&self) -> Option<String> {
        self.first_start().map(|start| self.puzzle.draw(&start))
    }

    fn board(&self) -> Option<html::Board> {
        self.first_start()
            .map(|start| html::Board::of(&self.puzzle, &start))
    }

    fn solve(&self, search: &Search, engine: &Lineup, detail: Detail) -> Result<Solved, Error> {
        let engine = engine.erased(&*self.registered)[0];
        let reports = if self.solves_each_start() {
            search.solve_each(&self.puzzle, engine)?
        } else {
            vec![search.solve(&self.puzzle, engine)?]
        };
        Ok(solved(&self.puzzle, &reports, detail))
    }

    fn count(&self, search: &Search, detail: Detail) -> Result<Counted<'_>, Error> {
        let puzzle = &self.puzzle;
        let each = if self.solves_each_start() {
            count::optimal_solutions_each(search, puzzle)?
        } else {
            vec![count::optimal_solutions(search, puzzle)?]
        };
        let reports: Vec<_> = each
            .iter()
            .map(|optimal| optimal.report().clone())
            .collect();
        Ok(Counted {
            count: each
                .iter()
                .map(OptimalSolutions::count)
                .sum::<Option<Count>>(),
            solved: solved(puzzle, &reports, detail),
            listing: Box::new((puzzle, each)),
        })
    }

    fn explore(
        &self,
        search: &Search,
        engine: &Lineup,
        page: Option<html::Heading>,
    ) -> Result<Explored, Error> {
        let found = search.explore(&self.puzzle, engine.erased(&*self.registered)[0])?;
        let farthest = found
            .farthest
            .iter()
            .map(|state| self.puzzle.draw(state))
            .collect();
        let page = page.map(|heading| html::Explored::of(heading, &self.puzzle, &found));
        Ok(Explored::new(
            found.engine,
            found.stopped,
            found.depths,
            farthest,
            found.stats,
            page,
        ))
    }

    fn compare(&self, terms: &Compare, engines: &Lineup) -> Result<Raced, Error> {
        let terms = terms.clone().each_start(self.solves_each_start());
        let mut records = Vec::new();
        let comparison = terms.run_with(
            &self.puzzle,
            &engines.erased(&*self.registered),
            |_, reports| {
                records.push(solved(&self.puzzle, reports, Detail::default()));
            },
        )?;
        Ok(Raced::new(comparison, records))
    }

    fn verify(&self, text: &str, detail: Detail) -> Vec<Verified> {
        let puzzle = &self.puzzle;
        let from = |start| {
            let mut moves = Vec::new();
            let mut bad_move = puzzle.read_moves(&start, text, &mut moves).err();
            let replay = verify_from(puzzle, start, &moves);
            if let Validity::IllegalMove(index) = replay.validity {
                let written = puzzle.write_move(&replay.states[index], &moves[index]);
                bad_move = Some(BadMove::new(written, "the rules do not allow it here"));
                moves.truncate(index);
            }
            let position = puzzle
                .draw_path(&replay.states, &moves)
                .pop()
                .unwrap_or_default();
            let played = path(puzzle, &replay.states, &moves, replay.cost, detail);
            Verified::new(played, bad_move, replay.is_valid(), position)
        };
        puzzle.starts().into_iter().map(from).collect()
    }

    fn check(&self, check: &Check) -> Checked {
        let report = check.run(&self.puzzle);
        let findings = report.verdicts.iter().map(|(contract, verdict)| {
            let finding = match verdict {
                Verdict::Passed(states) => Finding::Passed { states: *states },
                Verdict::Failed(example) => Finding::Failed(evidence(&self.puzzle, example)),
                Verdict::NotOffered => Finding::NotOffered,
                Verdict::Untested(reason) => Finding::Untested {
                    reason: reason.clone(),
                },
            };
            (*contract, finding)
        });
        Checked::new(report.coverage, findings.collect(), report.stopped)
    }
}

impl<P: Presentation> Listing for (&P, Vec<OptimalSolutions<'_, P>>) {
    fn list(
        &self,
        detail: Detail,
        take: &mut dyn FnMut(Path) -> bool,
    ) -> Result<Option<StopReason>, Error> {
        let (puzzle, each) = self;
        let listings: Result<Vec<_>, _> = each.iter().map(OptimalSolutions::list).collect();
        for (listing, optimal) in listings?.into_iter().zip(each) {
            let cost = optimal.report().cost().unwrap_or_default();
            for item in listing {
                match item {
                    Ok(next) if take(path(*puzzle, next.states(), next.moves(), cost, detail)) => {}
                    Ok(_) => return Ok(None),
                    Err(unlisted) => return Ok(Some(unlisted.reason)),
                }
            }
        }
        Ok(None)
    }
}

fn solved<P: Presentation>(puzzle: &P, reports: &[Report<P>], detail: Detail) -> Solved {
    let solutions: Vec<_> = reports
        .iter()
        .filter_map(Report::solution)
        .cloned()
        .collect();
    let part = |report: &Report<P>| Part {
        ending: match &report.outcome {
            Outcome::Solved(found) => Ending::Solved(path(
                puzzle,
                found.states(),
                found.moves(),
                found.cost(),
                detail,
            )),
            Outcome::Unsolvable(reason) => Ending::Unsolvable(reason.clone()),
            Outcome::Stopped(reason) => Ending::Stopped(*reason),
        },
        lower_bound: report.lower_bound,
        engine: report.engine.clone(),
        chosen_because: report.chosen_because.clone(),
        heuristic: report.heuristic,
        stats: report.stats,
    };
    Solved::of(
        reports.iter().map(part).collect(),
        puzzle.answer(&solutions),
    )
}

fn path<P: Presentation>(
    puzzle: &P,
    states: &[P::State],
    moves: &[P::Move],
    cost: Cost,
    detail: Detail,
) -> Path {
    Path {
        start: puzzle.start_name(&states[0]),
        cost,
        moves: puzzle.write_moves(states, moves),
        steps: detail.steps.then(|| puzzle.draw_path(states, moves)),
        replay: detail
            .replay
            .then(|| html::Replay::of(puzzle, states, moves, cost)),
    }
}

fn evidence<P: Presentation>(puzzle: &P, example: &Counterexample<P::State, P::Move>) -> Evidence {
    let write = |route: &Route<P::State, P::Move>| puzzle.write_moves(&route.states, &route.moves);
    let reached = example.reached_by.as_ref();
    let as_reached = reached.filter(|route| route.states.last() == Some(&example.state));
    Evidence {
        message: example.message.clone(),
        state: as_reached
            .and_then(|route| puzzle.draw_path(&route.states, &route.moves).pop())
            .unwrap_or_else(|| puzzle.draw(&example.state)),
        other: example.other.as_ref().map(|other| puzzle.draw(other)),
        reached_by: reached.map(write),
        solved_by: example.solved_by.as_ref().map(write),
    }
}
