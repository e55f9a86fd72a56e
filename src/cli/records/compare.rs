//! What a comparison prints: a line for each engine and heuristic on each instance, a summary over
//! all the instances, and with `--by-depth` a table for each measure.

use std::io::{self, Write};
use std::time::Duration;

use super::solve::SolveRecord;
use crate::analysis::compare::{Comparison, DepthRow, Row, Standing, Status, Summary};
use crate::cli::exit::Exit;
use crate::cli::output::style::{self, BAD, FAINT, HEADING, WIDTH};
use crate::cli::output::units::{self, Unit};
use crate::cli::output::{Fields, Lines, Record};
use crate::run::{HeuristicChoice, StopReason};

pub struct CompareRecord {
    pub comparison: Comparison,
    /// The run behind each of its rows.
    pub runs: Vec<SolveRecord>,
}

impl Record for CompareRecord {
    fn exit(&self) -> Exit {
        match self.comparison.disagreements[..] {
            [] => Exit::Success,
            _ => Exit::Negative,
        }
    }

    /// The answer that was proved, if none disputes it.
    fn answer(&self) -> Option<String> {
        let is_proved = |row: &Row| row.optimal || row.is_unsolvable();
        let proved = self.runs.iter().find(|run| is_proved(&run.result))?;
        proved.answer().filter(|_| self.exit() == Exit::Success)
    }

    /// A line for each run, and under them whatever is too long for a cell.
    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = &self.comparison.rows;
        let mut header = vec!["engine", "outcome", "cost>"];
        header.extend(["expanded>", "generated>", "memory>", "time>"]);
        header.extend(rows.iter().any(|row| row.runs > 1).then_some("spread>"));
        let mut lines = vec![style::narrow_table(&header, rows.iter().map(cells))];
        for row in rows {
            if let Status::Unsupported(reason) = &row.status {
                lines.push(style::wrapped(FAINT, &format!("{}: {reason}", row.label)));
            }
        }
        if !self.comparison.table_time.is_zero() {
            let time = units::time(self.comparison.table_time);
            let remark = format!("Pattern databases were made ready beforehand, in {time}");
            lines.push(style::wrapped(FAINT, &remark));
        }
        for dispute in &self.comparison.disagreements {
            lines.push(style::wrapped(BAD, &format!("DISAGREEMENT: {dispute}")));
        }
        writeln!(out, "{}", lines.join("\n"))
    }

    fn lines(&self) -> Lines<'_> {
        Box::new(self.runs.iter().map(|run| {
            let row = &run.result;
            let seconds = |time| (row.runs > 0).then(|| units::seconds(time));
            run.fields(row.cost, run.paths())
                .csv("label", &row.label)
                .both("runs", row.runs)
                .both("fastest_seconds", seconds(row.fastest))
                .both("slowest_seconds", seconds(row.slowest))
        }))
    }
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
        units::bytes(row.stats.peak_bytes),
        units::time(row.stats.elapsed),
    ]);
    if row.runs > 1 {
        let median = row.stats.elapsed.max(Duration::from_nanos(1));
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

/// One of the means by depth.
pub struct Measure {
    pub title: &'static str,
    pub unit: Unit,
    pub mean: fn(&DepthRow) -> Option<f64>,
}

pub const MEASURES: [Measure; 4] = [
    Measure {
        title: "Mean states generated",
        unit: Unit::States,
        mean: |row| row.mean_generated,
    },
    Measure {
        title: "Mean effective branching factor",
        unit: Unit::Number,
        mean: |row| row.branching,
    },
    Measure {
        title: "Mean states expanded",
        unit: Unit::States,
        mean: |row| row.mean_expanded,
    },
    Measure {
        title: "Mean time",
        unit: Unit::Microseconds,
        mean: |row| Some(row.mean_seconds? * 1e6),
    },
];

pub const PARTLY_SOLVED: &str = "A mean marked * leaves out the instances that the engine did not \
    solve, so it is probably too low. A dash means that it solved none.";

/// The depth and the number of instances take this much of a line.
const LEFT_COLUMNS: usize = 18;

/// The widest cell, which is `*9,999,999`.
const WIDEST_CELL: usize = 10;

pub fn is_partly_solved(rows: &[DepthRow]) -> bool {
    rows.iter().any(|row| row.solved < row.instances)
}

impl Measure {
    /// For each depth: the depth, the number of instances, and a cell for each of `labels`.
    pub fn cells(&self, rows: &[DepthRow], labels: &[&str]) -> Vec<Vec<String>> {
        let line = |rows: &[DepthRow]| {
            let cell = |label: &&str| {
                let row = rows.iter().find(|row| row.label == *label)?;
                let mark = if row.solved < row.instances { "*" } else { "" };
                Some(format!("{mark}{}", self.unit.write((self.mean)(row)?)))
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
pub fn text_by_depth(rows: &[DepthRow], labels: &[&str]) -> String {
    let (mut groups, mut used) = (Vec::<Vec<&str>>::new(), LEFT_COLUMNS);
    for &label in labels {
        let width = 2 + label.chars().count().max(WIDEST_CELL);
        match groups.last_mut().filter(|_| used + width <= WIDTH) {
            Some(group) => group.push(label),
            None => {
                groups.push(vec![label]);
                used = LEFT_COLUMNS;
            }
        }
        used += width;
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

/// A mean over no instances is `null`, and not absent.
pub fn depth_fields(row: &DepthRow) -> Fields<'static> {
    let fields = Fields::default()
        .both("depth", row.depth)
        .both("label", &row.label)
        .both("engine", &row.engine)
        .both("heuristic", row.heuristic.to_string())
        .both("instances", row.instances)
        .both("solved", row.solved);
    let means = [
        ("mean_expanded", row.mean_expanded),
        ("mean_generated", row.mean_generated),
        ("mean_seconds", row.mean_seconds),
        ("branching", row.branching),
    ];
    let add = |fields: Fields<'static>, (name, mean)| fields.json(name, mean).csv(name, mean);
    means.into_iter().fold(fields, add)
}

pub fn labels(summary: &Summary) -> Vec<&str> {
    summary.standings.iter().map(|it| &*it.label).collect()
}
