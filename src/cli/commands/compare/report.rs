//! What a comparison prints: a line for each engine and heuristic on each instance, a summary over
//! all the instances, and with `--by-depth` a table for each measure. A page shows the same.

use std::io::{self, Write};
use std::time::Duration;

use askama::Template;

use crate::analysis::compare::{Comparison, DepthRow, Row, Standing, Status, Summary};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::charts::{self, Plot};
use crate::cli::html::{page_title, render};
use crate::cli::output::style::{self, BAD, FAINT, HEADING, WIDTH};
use crate::cli::output::units::{self, Unit, ratio};
use crate::cli::output::{Fields, Heading, OutputFile, Printer, Record, messages, note};
use crate::cli::record::SolveRecord;
use crate::config::spelling::same_name;
use crate::puzzle::Cost;
use crate::run::{HeuristicChoice, StopReason};

pub struct Compared {
    pub comparison: Comparison,
    /// The run behind each of its rows.
    pub runs: Vec<SolveRecord>,
}

impl Record for Compared {
    /// The answer is one that was proved, if none disputes it.
    fn outcome(&self) -> (Exit, Option<String>) {
        let is_proved = |run: &&SolveRecord| run.result.optimal || run.result.is_unsolvable();
        let proved = self.runs.iter().find(is_proved);
        match self.comparison.disagreements[..] {
            [] => (Exit::Success, proved.and_then(|run| run.answer.clone())),
            _ => (Exit::Negative, None),
        }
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

    fn lines(&self) -> Vec<Fields<'_>> {
        Vec::from_iter(self.runs.iter().map(|run| {
            let row = &run.result;
            let seconds = |time| (row.runs > 0).then(|| units::seconds(time));
            run.fields(row.cost, &run.solutions)
                .csv("label", &row.label)
                .both("runs", row.runs)
                .both("fastest_seconds", seconds(row.fastest))
                .both("slowest_seconds", seconds(row.slowest))
        }))
    }
}

/// The label, with the engine and the heuristic that `auto` chose.
fn name(row: &Row) -> String {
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

fn outcome(row: &Row) -> String {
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
    let stats = &row.stats;
    cells.push(cost);
    cells.extend([stats.expanded, stats.generated].map(units::count));
    cells.extend([units::bytes(stats.peak_bytes), units::time(stats.elapsed)]);
    if row.runs > 1 {
        let median = stats.elapsed.max(Duration::from_nanos(1));
        let spread = (row.slowest - row.fastest).div_duration_f64(median);
        cells.push(format!("{:.0}%", spread * 100.0));
    }
    cells
}

/// What `expanded` and `generated` count, in every engine.
const COUNTS: &str = "A state is expanded each time that an engine asks for its successors \
    or predecessors, and every state that comes back is generated, repeats included.";

/// How many instances it and the baseline both solved, and its time, expansions and memory there.
fn versus(standing: &Standing) -> [String; 4] {
    let [time, expanded, memory] = [standing.time, standing.expanded, standing.memory].map(ratio);
    [units::count(standing.both as u64), time, expanded, memory]
}

/// One of the means by depth.
struct Measure {
    title: &'static str,
    unit: Unit,
    mean: fn(&DepthRow) -> Option<f64>,
}

const MEASURES: [Measure; 4] = [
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

const PARTLY_SOLVED: &str = "A mean marked * leaves out the instances that the engine did not \
    solve, so it is probably too low. A dash means that it solved none.";

/// The depth and the number of instances take this much of a line.
const LEFT_COLUMNS: usize = 18;

/// The widest cell, which is `*9,999,999`.
const WIDEST_CELL: usize = 10;

/// A mean over no instances is `null`, and not absent.
fn depth_fields(row: &DepthRow) -> Fields<'static> {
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

/// The instances that have been compared, and what a reader needs to repeat that.
#[derive(Default)]
pub struct Finished {
    pub instances: Vec<(Heading, Comparison)>,
    /// The least cost of each, if they are to be grouped.
    pub depths: Vec<Option<Cost>>,
    pub baseline: Option<String>,
    pub page: Option<OutputFile>,
    pub command: String,
    /// The limits, the machine and the version, each after its name.
    pub terms: Vec<(&'static str, String)>,
}

impl Finished {
    pub fn conclude(&mut self, printer: &mut Printer) -> Result<(), Failure> {
        let Some((heading, first)) = self.instances.first() else {
            return Ok(());
        };
        // Only the rows spell the heuristics as the puzzle does.
        let is_baseline = |row: &&Row| self.baseline.iter().any(|typed| names(typed, &row.label));
        let page = self.page.take();
        let comparisons = || self.instances.iter().map(|(_, comparison)| comparison);
        let with_depths = self.depths.iter().zip(comparisons());
        let report = Report {
            finished: self,
            title: page_title(heading, self.instances.len()),
            summary: match first.rows.iter().find(is_baseline) {
                Some(row) => Summary::against(&row.label, comparisons()),
                None => Summary::of(comparisons()),
            },
            depths: DepthRow::tabulate(with_depths.filter_map(|(&depth, it)| Some((depth?, it)))),
        };
        let printed = report.print(printer);
        if let Some(mut file) = page {
            file.write(&render(&report), "")?;
        }
        printed
    }
}

/// An engine's name alone stands for its row with the first heuristic.
pub fn names(typed: &str, label: &str) -> bool {
    let engine = label.split_once(" (").map_or(label, |(engine, _)| engine);
    same_name(&typed.replace(' ', ""), &label.replace(' ', "")) || same_name(typed, engine)
}

/// Up to this many instances get a table each. More get a line each.
const MOST_TABLES: usize = 20;

/// Past this many lines, CSV serves better than a page.
const MOST_LINES: usize = 1000;

/// What holds over all the instances. Its page also has the terms and the details.
#[derive(Template)]
#[template(path = "compare.html")]
struct Report<'a> {
    finished: &'a Finished,
    title: String,
    summary: Summary,
    /// Empty unless the instances were grouped by depth.
    depths: Vec<DepthRow>,
}

impl Report<'_> {
    fn print(&self, printer: &mut Printer) -> Result<(), Failure> {
        messages::clear_progress();
        for row in &self.depths {
            printer.row(&depth_fields(row))?;
        }
        if !self.depths.is_empty() {
            printer.paragraph(self.text_by_depth())?;
        }
        let grouped = &self.finished.depths;
        if self.summary.instances > 1 || !grouped.is_empty() {
            printer.paragraph(self.summary_text())?;
        }
        if let unknown @ 1.. = grouped.iter().filter(|depth| depth.is_none()).count() {
            note(&format!(
                "the table by depth leaves out {unknown} of {} instances, which have no solution or \
                 no least cost proved within the limits",
                grouped.len()
            ));
        }
        Ok(())
    }

    fn summary_text(&self) -> String {
        let summary = &self.summary;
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
            self.baseline(),
        );
        let plural = if summary.instances == 1 { "" } else { "s" };
        let count = units::count(summary.instances as u64);
        let table = style::narrow_table(&header, rows);
        let key = style::wrapped(FAINT, &key);
        format!("{HEADING}Summary of {count} instance{plural}{HEADING:#}\n{table}\n{key}")
    }

    /// Engines that do not fit beside each other go into further tables.
    fn text_by_depth(&self) -> String {
        let (mut groups, mut used) = (Vec::<Vec<&str>>::new(), LEFT_COLUMNS);
        for label in self.labels() {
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
                let table = style::narrow_table(&header, self.means(measure, labels));
                tables.push(format!("{HEADING}{}{HEADING:#}\n{table}", measure.title));
            }
        }
        if self.is_partly_solved() {
            tables.push(style::wrapped(FAINT, PARTLY_SOLVED));
        }
        tables.join("\n\n")
    }

    /// For each depth: the depth, the number of instances, and a cell for each of `labels`.
    fn means(&self, measure: &Measure, labels: &[&str]) -> Vec<Vec<String>> {
        let line = |rows: &[DepthRow]| {
            let cell = |label: &&str| {
                let row = rows.iter().find(|row| row.label == *label)?;
                let mark = if row.solved < row.instances { "*" } else { "" };
                (measure.mean)(row).map(|mean| format!("{mark}{}", measure.unit.write(mean)))
            };
            let instances = units::count(rows[0].instances as u64);
            let mut cells = vec![rows[0].depth.to_string(), instances];
            cells.extend(labels.iter().map(|it| cell(it).unwrap_or("-".to_owned())));
            cells
        };
        Vec::from_iter(self.depths.chunk_by(|a, b| a.depth == b.depth).map(line))
    }

    fn is_partly_solved(&self) -> bool {
        self.depths.iter().any(|row| row.solved < row.instances)
    }

    fn labels(&self) -> Vec<&str> {
        self.summary.standings.iter().map(|it| &*it.label).collect()
    }

    fn baseline(&self) -> &str {
        self.summary.baseline.as_deref().unwrap_or_default()
    }

    /// The run of `label` on each instance, unless it could not run.
    fn runs(&self, label: &str) -> impl Iterator<Item = Option<&Row>> {
        let ran = |row: &&Row| !matches!(row.status, Status::Unsupported(_));
        let instances = self.finished.instances.iter();
        instances.map(move |(_, comparison)| comparison.row(label).filter(ran))
    }

    fn charts(&self) -> Vec<Plot> {
        let (labels, baseline) = (self.labels(), self.baseline());
        let series = |&label| (label, self.runs(label).flatten().collect());
        let all = Vec::from_iter(labels.iter().map(series));
        let mut plots = Vec::new();
        if self.summary.instances > 1 {
            plots.push(charts::solved_by_time(&all, self.summary.instances));
            for label in labels.iter().filter(|&&label| label != baseline) {
                let pairs = self.runs(baseline).zip(self.runs(label));
                let pairs = Vec::from_iter(pairs.filter_map(|(x, y)| x.zip(y)));
                plots.extend((!pairs.is_empty()).then(|| charts::against(baseline, label, &pairs)));
            }
        }
        plots.extend(charts::spreads(&all));
        plots
    }

    fn depth_chart(&self, measure: &Measure) -> Plot {
        let point = |row: &DepthRow| Some((row.depth as f64, (measure.mean)(row)?));
        let series = |label| {
            // A mean over only the easier instances would bend the line the wrong way.
            let is_drawn = |row: &&DepthRow| row.label == label && row.solved == row.instances;
            let points = self.depths.iter().filter(is_drawn).filter_map(point);
            (label, points.collect())
        };
        let all = Vec::from_iter(self.labels().into_iter().map(series));
        charts::means_by_depth(measure.title, measure.unit, &all)
    }
}
