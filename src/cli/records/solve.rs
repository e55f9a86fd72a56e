//! The record of a solve: its result, and the solutions as its puzzle writes them.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::path::Path;
use crate::analysis::compare::{Row, Status};
use crate::cli::exit::Exit;
use crate::cli::output::style::{self, BAD, FAINT, GOOD, UNSURE, printable};
use crate::cli::output::{Printable, csv, units};
use crate::puzzle::Cost;
use crate::run::{Stage, Stats, StopReason};

#[derive(Clone)]
pub struct SolveRecord {
    pub result: Row,
    pub answer: Option<String>,
    pub count: Option<String>,
    /// `None` once they have been printed one by one.
    pub solutions: Option<Vec<Path>>,
    /// The cheapest solution that was in hand at a stop.
    pub best: Option<Path>,
    /// The start, drawn, if text is still to show it.
    pub board: Option<String>,
}

impl SolveRecord {
    /// The record of one search, or of one from each start. Each has a place in `paths` for its
    /// solution, or its best so far. `answer` is what the puzzle makes of the solutions.
    pub fn new(parts: &[Row], paths: Vec<Option<Path>>, answer: String) -> Self {
        let result = Row::merge(parts);
        let is_stopped = result.stop_reason().is_some();
        let cheapest = paths.iter().flatten().min_by_key(|path| path.cost);
        let best = cheapest.filter(|_| is_stopped).cloned();
        let solved = parts
            .iter()
            .zip(paths)
            .filter(|(part, _)| part.status == Status::Solved);
        Self {
            solutions: Some(solved.filter_map(|(_, path)| path).collect()),
            answer: (!is_stopped).then_some(answer),
            best,
            ..Self::bare(result)
        }
    }

    /// A result with no solution or answer to show.
    pub fn bare(result: Row) -> Self {
        Self {
            result,
            answer: None,
            count: None,
            solutions: Some(Vec::new()),
            best: None,
            board: None,
        }
    }

    /// Says that later work stopped, so that a solution is only the best in hand.
    pub fn stop(&mut self, reason: StopReason) {
        self.best = self.paths().iter().min_by_key(|path| path.cost).cloned();
        self.answer = None;
        self.result.status = Status::Stopped(reason);
        self.result.cost = None;
        self.result.optimal = false;
    }

    /// The stages, unless the other fields say it all.
    fn notable_stages(&self) -> &[Stage] {
        match &self.result.stages[..] {
            [only] if !only.symmetry => &[],
            stages => stages,
        }
    }

    pub fn paths(&self) -> &[Path] {
        self.solutions.as_deref().unwrap_or_default()
    }

    pub fn paths_or_best(&self) -> &[Path] {
        match self.solutions.as_deref() {
            Some([]) => self.best.as_slice(),
            _ => self.paths(),
        }
    }

    fn has_steps(&self) -> bool {
        self.paths_or_best().iter().any(|path| path.steps.is_some())
    }

    /// The outcome in a sentence.
    pub fn verdict(&self) -> String {
        let (answer, bound) = (
            self.answer.as_deref().unwrap_or_default(),
            self.result.lower_bound,
        );
        match (&self.result.status, self.result.cost) {
            (Status::Solved, Some(cost)) => {
                let what = if answer == cost.to_string() {
                    format!("cost {cost}")
                } else {
                    format!("{answer}, cost {cost}")
                };
                if self.result.optimal {
                    format!("Solved: {what}, optimal")
                } else {
                    format!(
                        "Solved: {what}, not proved optimal; the least cost is at least {bound}{}",
                        gap(cost, bound)
                    )
                }
            }
            (Status::Stopped(reason), _)
                if self.best.as_ref().is_some_and(|it| it.cost == bound) =>
            {
                let how = units::stop(*reason);
                format!("The least cost is {bound}, but the rest of the work stopped {how}")
            }
            (Status::Stopped(reason), _) => {
                let best = self.best.as_ref().map(|&Path { cost, .. }| {
                    format!(", and the best found costs {cost}{}", gap(cost, bound))
                });
                let (how, best) = (units::stop(*reason), best.unwrap_or_default());
                format!("Stopped {how}; no solution costs less than {bound}{best}")
            }
            (status, _) => format!(
                "Unsolvable ({answer}): {}",
                status.reason().unwrap_or_default()
            ),
        }
    }

    /// Several solutions share a cell, separated by `;`.
    pub fn row(&self, paths: &[Path]) -> csv::Row {
        self.row_costing(self.result.cost, paths)
    }

    fn row_costing(&self, cost: Option<Cost>, paths: &[Path]) -> csv::Row {
        let is_optimal = self.result.optimal && cost == self.result.cost;
        let joined = |cells: Vec<String>| (!cells.is_empty()).then(|| cells.join("; "));
        csv::Row::new()
            .text("engine", Some(&self.result.engine))
            .text("heuristic", Some(self.result.heuristic))
            .text("status", Some(&self.result.status))
            .text("reason", self.result.status.reason())
            .text("answer", self.answer.as_ref())
            .number("cost", cost)
            .number("optimal", Some(is_optimal))
            .number("lower_bound", Some(self.result.lower_bound))
            .number("count", self.count.as_ref())
            .stats(&self.result.stats)
            .text(
                "start",
                joined(paths.iter().filter_map(|path| path.start.clone()).collect()),
            )
            .text(
                "moves",
                joined(
                    paths
                        .iter()
                        .map(|path| path.moves.spaced().to_owned())
                        .collect(),
                ),
            )
    }
}

/// How far a cost is from the bound, where that says something.
fn gap(cost: Cost, bound: Cost) -> String {
    match cost.saturating_sub(bound) {
        over if over == 0 || bound == 0 => String::new(),
        over => format!(
            " (a gap of {over}, or {}%)",
            (u128::from(over) * 100).div_ceil(bound.into())
        ),
    }
}

impl Serialize for SolveRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Work<'a>(#[serde(serialize_with = "units::serialize_stats")] &'a Stats);

        /// A field that does not apply is absent.
        fn field<M: SerializeMap>(
            map: &mut M,
            name: &str,
            value: Option<impl Serialize>,
        ) -> Result<(), M::Error> {
            value.map_or(Ok(()), |value| map.serialize_entry(name, &value))
        }

        let stages = Vec::from_iter(self.notable_stages().iter().map(|stage| {
            json!({
                "engine": stage.engine,
                "heuristic": stage.heuristic.to_string(),
                "symmetry": stage.symmetry,
                "expanded": stage.expanded,
                "generated": stage.generated,
                "seconds": units::seconds(stage.elapsed),
            })
        }));
        let result = &self.result;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("engine", &result.engine)?;
        map.serialize_entry("label", &result.label)?;
        field(&mut map, "chosen_because", result.chosen_because.as_ref())?;
        map.serialize_entry("heuristic", &result.heuristic.to_string())?;
        map.serialize_entry("status", &result.status.to_string())?;
        field(&mut map, "reason", result.status.reason())?;
        field(&mut map, "answer", self.answer.as_ref())?;
        field(&mut map, "cost", result.cost)?;
        map.serialize_entry("optimal", &result.optimal)?;
        map.serialize_entry("lower_bound", &result.lower_bound)?;
        field(&mut map, "count", self.count.as_ref())?;
        field(&mut map, "solutions", self.solutions.as_ref())?;
        field(&mut map, "best", self.best.as_ref())?;
        map.serialize_entry("stats", &Work(&result.stats))?;
        field(&mut map, "stages", (!stages.is_empty()).then_some(stages))?;
        map.end()
    }
}

impl Printable for SolveRecord {
    fn exit(&self) -> Exit {
        match self.result.status {
            Status::Solved => Exit::Success,
            Status::Unsolvable(_) => Exit::Negative,
            Status::Unsupported(_) => Exit::BadInput,
            Status::Stopped(reason) => reason.into(),
        }
    }

    fn answer(&self) -> Option<String> {
        self.answer.clone()
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(board) = self.board.as_ref().filter(|_| !self.has_steps()) {
            style::drawing(out, board)?;
        }
        self.paths_or_best()
            .iter()
            .try_for_each(|path| path.draw_steps(out))?;
        let style = match self.result.status {
            Status::Solved => GOOD,
            Status::Unsolvable(_) => BAD,
            Status::Stopped(_) | Status::Unsupported(_) => UNSURE,
        };
        writeln!(out, "{style}{}{style:#}", printable(&self.verdict()))?;
        self.paths_or_best()
            .iter()
            .try_for_each(|path| path.print_moves(out))?;
        if let Some(count) = &self.count {
            writeln!(out, "Optimal solutions: {count}")?;
        }
        let Row {
            engine, heuristic, ..
        } = &self.result;
        let work = units::work(&self.result.stats);
        writeln!(
            out,
            "{FAINT}{engine}, heuristic {heuristic}: {work}{FAINT:#}"
        )?;
        for stage in self.notable_stages() {
            let Stage {
                engine, heuristic, ..
            } = stage;
            let symmetry = if stage.symmetry {
                ", up to symmetry"
            } else {
                ""
            };
            let (expanded, time) = (units::count(stage.expanded), units::time(stage.elapsed));
            writeln!(
                out,
                "{FAINT}  {engine}, heuristic {heuristic}{symmetry}: {expanded} expanded, {time}{FAINT:#}"
            )?;
        }
        match &self.result.chosen_because {
            Some(because) => writeln!(
                out,
                "{FAINT}auto chose {engine}, because {because}{FAINT:#}"
            ),
            None => Ok(()),
        }
    }

    fn rows(&self) -> Vec<csv::Row> {
        // A list that was printed whole needs no last row; one that was cut short must say so.
        let is_listed = self.solutions.is_none() && self.result.status == Status::Solved;
        if is_listed {
            Vec::new()
        } else {
            vec![self.row(self.paths())]
        }
    }
}

/// One of the solutions that `--all` or `--solutions` lists.
#[derive(Serialize)]
pub struct ListedSolution<'a> {
    #[serde(flatten)]
    pub path: &'a Path,
    #[serde(skip)]
    pub record: &'a SolveRecord,
    /// The board to draw above it, if it is the first.
    #[serde(skip)]
    pub board: Option<String>,
    /// Whether it may cost more than the least.
    #[serde(skip)]
    pub has_own_cost: bool,
}

impl Printable for ListedSolution<'_> {
    fn exit(&self) -> Exit {
        self.record.exit()
    }

    fn answer(&self) -> Option<String> {
        self.record.answer()
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(board) = self.board.as_ref().filter(|_| self.path.steps.is_none()) {
            style::drawing(out, board)?;
        }
        self.path.draw_steps(out)?;
        if self.has_own_cost {
            write!(out, "Cost {}: ", self.path.cost)?;
        }
        self.path.print_moves(out)
    }

    fn rows(&self) -> Vec<csv::Row> {
        let cost = match self.has_own_cost {
            true => Some(self.path.cost),
            false => self.record.result.cost,
        };
        vec![
            self.record
                .row_costing(cost, std::slice::from_ref(self.path)),
        ]
    }
}
