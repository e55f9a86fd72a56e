//! The record of a solve: its result, and the solutions as its puzzle writes them.

use std::io::{self, Write};
use std::rc::Rc;

use super::exit::Exit;
use super::output::{FAINT, Fields, List, Record, style, units};
use super::path::{DrawingLimit, Path};
use crate::analysis::compare::{Row, Status};
use crate::puzzle::Cost;
use crate::run::Stage;

#[derive(Clone)]
pub struct SolveRecord {
    pub result: Row,
    pub answer: Option<String>,
    pub count: Option<String>,
    pub solutions: Vec<Path>,
    /// The first few of those that were printed one by one, in place of `solutions`.
    pub listed: Vec<Path>,
    /// The cheapest solution that was in hand at a stop.
    pub best: Option<Path>,
    /// The start, drawn, if text is still to show it.
    pub board: Option<String>,
    /// When drawing must end, if each position is to be drawn.
    pub steps: Option<Rc<DrawingLimit>>,
}

impl SolveRecord {
    /// Each of `parts` has a place in `paths` for its solution, or its best so far. `answer` is what
    /// the puzzle makes of the solutions.
    pub fn new(parts: Vec<Row>, paths: Vec<Option<Path>>, answer: String) -> Self {
        let cheapest = paths.iter().flatten().min_by_key(|path| path.cost).cloned();
        let if_solved =
            |(part, path): (&Row, Option<Path>)| path.filter(|_| part.status == Status::Solved);
        let solutions = parts.iter().zip(paths).filter_map(if_solved).collect();
        let result = Row::merge(parts);
        let is_stopped = result.stop_reason().is_some();
        Self {
            solutions,
            answer: (!is_stopped).then_some(answer),
            best: cheapest.filter(|_| is_stopped),
            ..Self::bare(result)
        }
    }

    /// A result with no solution or answer to show.
    pub fn bare(result: Row) -> Self {
        Self {
            result,
            answer: None,
            count: None,
            solutions: Vec::new(),
            listed: Vec::new(),
            best: None,
            board: None,
            steps: None,
        }
    }

    /// The stages, unless the other fields say it all.
    fn notable_stages(&self) -> &[Stage] {
        match &self.result.stages[..] {
            [only] if !only.symmetry => &[],
            stages => stages,
        }
    }

    /// The paths that are still to be shown.
    pub fn paths(&self) -> &[Path] {
        match self.solutions.is_empty() && self.listed.is_empty() {
            true => self.best.as_slice(),
            false => &self.solutions,
        }
    }

    /// The outcome in a sentence.
    pub fn verdict(&self) -> String {
        let answer = self.answer.as_deref().unwrap_or_default();
        let bound = self.result.lower_bound;
        if let Some(cost) = self.result.cost {
            let what = match answer == cost.to_string() {
                true => format!("Solved: cost {cost}"),
                false => format!("Solved: {answer}, cost {cost}"),
            };
            if self.result.optimal {
                return format!("{what}, optimal");
            }
            let gap = gap(cost, bound);
            return format!("{what}, not proved optimal; the least cost is at least {bound}{gap}");
        }
        let Some(how) = self.result.stop_reason().map(units::stop) else {
            let why = self.result.status.reason().unwrap_or_default();
            return format!("Unsolvable ({answer}): {why}");
        };
        let stopped = format!("Stopped {how}; no solution costs less than {bound}");
        let Some(Path { cost, .. }) = self.best else {
            return stopped;
        };
        let gap = gap(cost, bound);
        match cost == bound {
            true => format!("The least cost is {bound}, but the rest of the work stopped {how}"),
            false => format!("{stopped}, and the best found costs {cost}{gap}"),
        }
    }

    /// Draws each position of `paths` if that was asked for, and otherwise the board.
    pub fn draw(&self, paths: &[Path], out: &mut dyn Write) -> io::Result<()> {
        match self.steps.as_ref().filter(|_| !paths.is_empty()) {
            Some(limit) => paths.iter().try_for_each(|it| it.draw_steps(limit, out)),
            None => style::drawing(out, self.board.as_deref().unwrap_or_default()),
        }
    }

    /// The fields, for a row of CSV that shows `paths` at `cost`. Several paths share a cell.
    pub fn fields(&self, cost: Option<Cost>, paths: &[Path]) -> Fields<'_> {
        let (result, steps) = (&self.result, self.steps.as_deref());
        let solutions = List(move || self.solutions.iter().map(move |path| path.fields(steps)));
        let stages = List(|| self.notable_stages().iter().map(stage_fields));
        let starts = Vec::from_iter(paths.iter().filter_map(|path| path.start.as_deref()));
        let moves = Vec::from_iter(paths.iter().map(|path| &*path.spaced));
        Fields::default()
            .both("engine", &result.engine)
            .json("label", &result.label)
            .json_if_some("chosen_because", result.chosen_because.as_ref())
            .both("heuristic", result.heuristic.to_string())
            .both("status", result.status.to_string())
            .both("reason", result.status.reason())
            .both("answer", &self.answer)
            .both("cost", cost)
            .both("optimal", result.optimal && cost == result.cost)
            .both("lower_bound", result.lower_bound)
            .both("count", &self.count)
            .json_if_some("solutions", self.listed.is_empty().then_some(solutions))
            .json_if_some("best", self.best.as_ref().map(|best| best.fields(steps)))
            .stats(&result.stats)
            .json_if_some("stages", self.notable_stages().first().and(Some(stages)))
            .csv("start", starts.join("; "))
            .csv("moves", moves.join("; "))
    }
}

fn stage_fields(stage: &Stage) -> Fields<'_> {
    Fields::default()
        .json("engine", &stage.engine)
        .json("heuristic", stage.heuristic.to_string())
        .json("symmetry", stage.symmetry)
        .json("expanded", stage.expanded)
        .json("generated", stage.generated)
        .json("seconds", units::seconds(stage.elapsed))
}

/// How far a cost is from the bound, where that says something.
fn gap(cost: Cost, bound: Cost) -> String {
    if cost <= bound || bound == 0 {
        return String::new();
    }
    let percent = (u128::from(cost - bound) * 100).div_ceil(bound.into());
    format!(" (a gap of {}, or {percent}%)", cost - bound)
}

impl Record for SolveRecord {
    fn outcome(&self) -> (Exit, Option<String>) {
        let exit = match self.result.status {
            Status::Solved => Exit::Success,
            Status::Unsolvable(_) => Exit::Negative,
            Status::Unsupported(_) => Exit::BadInput,
            Status::Stopped(reason) => reason.into(),
        };
        (exit, self.answer.clone())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.draw(self.paths(), out)?;
        style::line(out, self.style(), self.verdict())?;
        for path in self.paths() {
            path.print_moves(out)?;
        }
        if let Some(count) = &self.count {
            writeln!(out, "Optimal solutions: {count}")?;
        }
        let (engine, heuristic) = (&self.result.engine, self.result.heuristic);
        let work = units::work(&self.result.stats);
        let ran = format!("{engine}, heuristic {heuristic}: {work}");
        style::line(out, FAINT, ran)?;
        for stage in self.notable_stages() {
            let mut how = format!("{}, heuristic {}", stage.engine, stage.heuristic);
            how.extend(stage.symmetry.then_some(", up to symmetry"));
            let (expanded, time) = (units::count(stage.expanded), units::time(stage.elapsed));
            style::line(out, FAINT, format!("  {how}: {expanded} expanded, {time}"))?;
        }
        match &self.result.chosen_because {
            Some(why) => style::line(out, FAINT, format!("auto chose {engine}, because {why}")),
            None => Ok(()),
        }
    }

    fn lines(&self) -> Vec<Fields<'_>> {
        vec![self.fields(self.result.cost, &self.solutions)]
    }
}
