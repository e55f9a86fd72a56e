//! The record of a comparison: a line for each engine and heuristic on one instance.

use std::io::{self, Write};

use serde::Serialize;

use super::solve::SolveRecord;
use crate::analysis::compare::{Comparison, Row, Status};
use crate::cli::exit::Exit;
use crate::cli::output::style::{self, BAD, FAINT};
use crate::cli::output::{Heading, Printable, csv, json_line, units};
use crate::run::{HeuristicChoice, StopReason};

#[derive(Serialize)]
pub struct CompareRecord {
    #[serde(skip)]
    pub comparison: Comparison,
    runs: Vec<CompareRun>,
}

#[derive(Serialize)]
struct CompareRun {
    #[serde(flatten)]
    solved: SolveRecord,
    runs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    fastest_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slowest_seconds: Option<f64>,
}

impl CompareRecord {
    /// `records` has the run behind each row of `comparison`, if it ran.
    pub fn new(comparison: Comparison, records: impl Iterator<Item = Option<SolveRecord>>) -> Self {
        let run = |(row, record): (&Row, Option<SolveRecord>)| CompareRun {
            solved: match record {
                Some(record) => SolveRecord {
                    result: row.clone(),
                    ..record
                },
                None => SolveRecord::bare(row.clone()),
            },
            runs: row.runs,
            fastest_seconds: (row.runs > 0).then(|| units::seconds(row.fastest)),
            slowest_seconds: (row.runs > 0).then(|| units::seconds(row.slowest)),
        };
        let runs = comparison.rows.iter().zip(records).map(run).collect();
        Self { comparison, runs }
    }
}

impl Printable for CompareRecord {
    fn exit(&self) -> Exit {
        if self.comparison.disagreements.is_empty() {
            Exit::Success
        } else {
            Exit::Negative
        }
    }

    /// The answer that was proved, if none disputes it.
    fn answer(&self) -> Option<String> {
        let mut records = self.runs.iter().map(|run| &run.solved);
        let proved = records.find(|record| {
            record.result.optimal || matches!(record.result.status, Status::Unsolvable(_))
        })?;
        proved
            .answer
            .clone()
            .filter(|_| self.comparison.disagreements.is_empty())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", table(&self.comparison))
    }

    fn json(&self, heading: &Heading, out: &mut dyn Write) -> io::Result<()> {
        self.runs
            .iter()
            .try_for_each(|run| json_line(heading, run, out))
    }

    fn rows(&self) -> Vec<csv::Row> {
        let row = |run: &CompareRun| {
            run.solved
                .row(run.solved.paths())
                .text("label", Some(&run.solved.result.label))
                .number("runs", Some(run.runs))
                .number("fastest_seconds", run.fastest_seconds)
                .number("slowest_seconds", run.slowest_seconds)
        };
        self.runs.iter().map(row).collect()
    }
}

/// A line for each run on one instance, and under them whatever is too long for a cell.
fn table(comparison: &Comparison) -> String {
    let mut header = vec![
        "engine",
        "outcome",
        "cost>",
        "expanded>",
        "generated>",
        "memory>",
        "time>",
    ];
    if comparison.rows.iter().any(|row| row.runs > 1) {
        header.push("spread>");
    }
    let mut lines = vec![style::narrow_table(
        &header,
        comparison.rows.iter().map(cells),
    )];
    for row in &comparison.rows {
        if let Status::Unsupported(reason) = &row.status {
            lines.push(style::wrapped(FAINT, &format!("{}: {reason}", row.label)));
        }
    }
    if !comparison.table_time.is_zero() {
        let time = units::time(comparison.table_time);
        let remark = format!("Pattern databases were made ready beforehand, in {time}");
        lines.push(style::wrapped(FAINT, &remark));
    }
    for dispute in &comparison.disagreements {
        lines.push(style::wrapped(BAD, &format!("DISAGREEMENT: {dispute}")));
    }
    lines.join("\n")
}

/// The label, with the engine and the heuristic that `auto` chose.
pub fn name(row: &Row) -> String {
    let heuristic = format!(" ({})", row.heuristic);
    let mut name = row.label.clone();
    if name == "auto" || name.starts_with("auto (") {
        name += &format!(": {}", row.engine);
    }
    if row.heuristic != HeuristicChoice::None && !name.contains(&heuristic) {
        name += &heuristic;
    }
    name
}

pub fn outcome(row: &Row) -> String {
    match &row.status {
        Status::Solved if row.optimal => "optimal".to_owned(),
        Status::Stopped(StopReason::Nodes) => "node limit".to_owned(),
        Status::Stopped(reason @ (StopReason::Interrupted | StopReason::Incomplete)) => {
            reason.to_string()
        }
        Status::Stopped(reason) => format!("{reason} limit"),
        status => status.to_string(),
    }
}

fn cells(row: &Row) -> Vec<String> {
    let mut cells = vec![name(row), outcome(row)];
    let cost = match (&row.status, row.cost) {
        (Status::Unsupported(_), _) => return cells,
        (Status::Stopped(_), _) => format!(">={}", row.lower_bound),
        (_, cost) => cost.map(|cost| cost.to_string()).unwrap_or_default(),
    };
    cells.extend([
        cost,
        units::count(row.stats.expanded),
        units::count(row.stats.generated),
        units::short_bytes(row.stats.peak_bytes),
        units::time(row.stats.elapsed),
    ]);
    if row.runs > 1 {
        let median = row.stats.elapsed.max(std::time::Duration::from_nanos(1));
        let spread = (row.slowest - row.fastest).div_duration_f64(median);
        cells.push(format!("{:.0}%", spread * 100.0));
    }
    cells
}
