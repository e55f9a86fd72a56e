//! What a comparison prints: a line for each engine and heuristic on each instance, a summary over
//! all the instances, and with `--by-depth` a table for each measure.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::solve::SolveRecord;
use crate::analysis::compare::{Comparison, DepthRow, Row, Standing, Status, Summary};
use crate::cli::exit::Exit;
use crate::cli::output::style::{self, BAD, FAINT, HEADING, WIDTH};
use crate::cli::output::{Heading, Printable, Printer, csv, json_line, units};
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

/// What `expanded` and `generated` count, in every engine.
pub const COUNTS: &str = "A state is expanded each time that an engine asks for its successors \
    or predecessors, and every state that comes back is generated, repeats included.";

pub fn summary_text(summary: &Summary) -> String {
    let has_unsolvable = summary.standings.iter().any(|it| it.unsolvable > 0);
    let mut header = vec!["engine", "solved>", "optimal>"];
    header.extend(has_unsolvable.then_some("unsolvable>"));
    header.extend(["cost>", "both>", "time>", "expanded>", "memory>"]);
    let rows = summary.standings.iter().map(|standing| {
        let mut counts = vec![standing.solved, standing.optimal];
        counts.extend(has_unsolvable.then_some(standing.unsolvable));
        let mut cells = vec![standing.label.clone()];
        cells.extend(counts.iter().map(|&count| units::count(count as u64)));
        cells.push(ratio(standing.mean_cost));
        cells.extend(versus(standing));
        cells
    });
    let key = format!(
        "`cost` is divided by the least that any engine found. `time`, `expanded` and \
         `memory` are divided by those of `{}`, and are geometric means on the instances that \
         `both` solved. {COUNTS}",
        summary.baseline.as_deref().unwrap_or_default(),
    );
    let plural = if summary.instances == 1 { "" } else { "s" };
    format!(
        "{HEADING}Summary of {} instance{plural}{HEADING:#}\n{}\n{}",
        units::count(summary.instances as u64),
        style::narrow_table(&header, rows),
        style::wrapped(FAINT, &key),
    )
}

/// How many instances it and the baseline both solved, and its time, expansions and memory there.
pub fn versus(standing: &Standing) -> [String; 4] {
    [
        units::count(standing.both as u64),
        ratio(standing.time),
        ratio(standing.expanded),
        ratio(standing.memory),
    ]
}

pub fn ratio(ratio: Option<f64>) -> String {
    ratio.map_or("-".to_owned(), units::ratio)
}

/// One of the means.
pub struct Measure {
    pub title: &'static str,
    pub quantity: Quantity,
    mean: fn(&DepthRow) -> Option<f64>,
}

pub enum Quantity {
    States,
    Factor,
    Seconds,
}

pub const MEASURES: [Measure; 4] = [
    Measure {
        title: "Mean states generated",
        quantity: Quantity::States,
        mean: |row| row.mean_generated,
    },
    Measure {
        title: "Mean effective branching factor",
        quantity: Quantity::Factor,
        mean: |row| row.branching,
    },
    Measure {
        title: "Mean states expanded",
        quantity: Quantity::States,
        mean: |row| row.mean_expanded,
    },
    Measure {
        title: "Mean time",
        quantity: Quantity::Seconds,
        mean: |row| row.mean_seconds,
    },
];

pub const PARTLY_SOLVED: &str = "A mean marked * leaves out the instances that the engine did not \
    solve, so it is probably too low. A dash means that it solved none.";

/// The depth and the number of instances take this much of a line.
const LEFT_COLUMNS: usize = 18;

/// The widest cell, which is `*9,999,999`.
const WIDEST_CELL: usize = 10;

/// Each label once, in the order of the rows.
pub fn labels(rows: &[DepthRow]) -> Vec<&str> {
    let mut labels = Vec::new();
    for row in rows {
        if !labels.contains(&&*row.label) {
            labels.push(&row.label);
        }
    }
    labels
}

pub fn is_partly_solved(rows: &[DepthRow]) -> bool {
    rows.iter().any(|row| row.solved < row.instances)
}

impl Measure {
    pub fn of(&self, row: &DepthRow) -> Option<f64> {
        (self.mean)(row)
    }

    fn write(&self, mean: f64) -> String {
        match self.quantity {
            Quantity::States => units::short_count(mean.round() as u64),
            Quantity::Factor => format!("{mean:.2}"),
            Quantity::Seconds => units::time(Duration::from_secs_f64(mean)),
        }
    }

    /// For each depth: the depth, the number of instances, and a cell for each of `labels`.
    pub fn cells(&self, rows: &[DepthRow], labels: &[&str]) -> Vec<Vec<String>> {
        let line = |rows: &[DepthRow]| {
            let cell = |label: &&str| {
                let row = rows.iter().find(|row| row.label == *label)?;
                let mark = if row.solved < row.instances { "*" } else { "" };
                Some(format!("{mark}{}", self.write(self.of(row)?)))
            };
            let instances = units::count(rows[0].instances as u64);
            let mut cells = vec![rows[0].depth.to_string(), instances];
            cells.extend(labels.iter().map(|it| cell(it).unwrap_or("-".to_owned())));
            cells
        };
        rows.chunk_by(|a, b| a.depth == b.depth).map(line).collect()
    }
}

/// Engines that do not fit beside each other go into further tables.
pub fn text_by_depth(rows: &[DepthRow]) -> String {
    let (labels, mut used) = (labels(rows), LEFT_COLUMNS);
    let mut groups = vec![Vec::new()];
    for label in labels {
        let width = 2 + label.chars().count().max(WIDEST_CELL);
        if used + width > WIDTH && used > LEFT_COLUMNS {
            groups.push(Vec::new());
            used = LEFT_COLUMNS;
        }
        used += width;
        groups.last_mut().into_iter().for_each(|it| it.push(label));
    }
    let mut tables = Vec::new();
    for measure in &MEASURES {
        for labels in &groups {
            let columns = Vec::from_iter(labels.iter().map(|label| format!("{label}>")));
            let mut header = vec!["depth", "instances>"];
            header.extend(columns.iter().map(String::as_str));
            let table = style::narrow_table(&header, measure.cells(rows, labels));
            tables.push(format!("{HEADING}{}{HEADING:#}\n{table}", measure.title));
        }
    }
    tables.extend(is_partly_solved(rows).then(|| style::wrapped(FAINT, PARTLY_SOLVED)));
    tables.join("\n\n")
}

/// Prints each row as JSON or CSV.
pub fn records_by_depth(rows: &[DepthRow], printer: &mut Printer) -> io::Result<()> {
    rows.iter().try_for_each(|record| {
        let row = csv::Row::new()
            .number("depth", Some(record.depth))
            .text("label", Some(&record.label))
            .text("engine", Some(&record.engine))
            .text("heuristic", Some(&record.heuristic))
            .number("instances", Some(record.instances))
            .number("solved", Some(record.solved))
            .number("mean_expanded", record.mean_expanded)
            .number("mean_generated", record.mean_generated)
            .number("mean_seconds", record.mean_seconds)
            .number("branching", record.branching);
        let object = json!({
            "depth": record.depth,
            "label": record.label,
            "engine": record.engine,
            "heuristic": record.heuristic.to_string(),
            "instances": record.instances,
            "solved": record.solved,
            "mean_expanded": record.mean_expanded,
            "mean_generated": record.mean_generated,
            "mean_seconds": record.mean_seconds,
            "branching": record.branching,
        });
        printer.overall(&object, &row)
    })
}
