//! `search compare`: several engines and heuristics on the same instances.

use std::borrow::Cow;
use std::env::consts::{ARCH, OS};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::engine_choice::EngineChoice;
use crate::analysis::compare::{Compare, Comparison, DepthRow, Row, Status, Summary};
use crate::cli::arguments::{EngineSettings, Format, Inputs, Limits, heuristic, quantities};
use crate::cli::batch::{Batch, Invocation, Job};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{Compared, ComparisonPage};
use crate::cli::output::file::{Kind, OutputFile};
use crate::cli::output::{Printable, Printer, messages, units};
use crate::cli::records::compare::{CompareRecord, records_by_depth, summary_text, text_by_depth};
use crate::cli::registry::Registry;
use crate::cli::registry::engines::{ChosenEngine, Setting};
use crate::config::spelling::{quoted, same_name};
use crate::puzzle::Cost;
use crate::run::{Error, HeuristicChoice, StopReason, default_memory_limit, lock};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Such as bfs,astar [default: the main in-memory engines]
    #[arg(long, alias = "engine", value_name = "NAMES", value_delimiter = ',')]
    engines: Vec<String>,
    /// Any of auto, none, basic, tables and the names that `list` shows
    #[arg(long, alias = "heuristic", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = heuristic(), ignore_case = true, hide_possible_values = true)]
    heuristics: Vec<HeuristicChoice>,
    /// Run each N times, for the median and the spread
    #[arg(long, value_name = "N", default_value = "1", value_parser = quantities::positive)]
    repeat: NonZeroUsize,
    /// Group the instances by their least cost, and print the means of each group
    #[arg(long)]
    by_depth: bool,
    /// The engine that the summary measures the others against [default: the one that solved most]
    #[arg(long, value_name = "LABEL")]
    baseline: Option<String>,
    /// Write a page with the tables and charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    settings: EngineSettings,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let registry = invocation.registry;
    let choice = EngineChoice::new(registry, &labels(registry, options), &options.settings)?;
    choice.note_idle_heuristics(&options.heuristics, &options.limits);
    check_baseline(options, &choice.engines)?;
    let auto = EngineChoice::new(registry, &["auto"], &EngineSettings::default())?;
    let page = OutputFile::new(options.html.as_deref(), Kind::Page, &options.inputs.files)?;
    let batch = Batch::new(invocation, &options.inputs, &options.limits, "bound")?
        .join(&options.settings.cluster, choice.takes(Setting::Processes))?;
    let report = Report {
        baseline: options.baseline.clone(),
        page,
        command: command(invocation),
        version: format!("{} {}", registry.name, invocation.version),
        limits: options.limits.clone(),
        repeats: options.repeat.get(),
    };
    let finished = batch.gather(|finished, printer| report.write(&finished, printer));
    Ok(batch.run(&mut |job, printer| {
        let heuristics = options.heuristics.iter().map(|&it| job.heuristic(it));
        let terms = Compare::new(&job.search)
            .labels(choice.engines.iter().map(|engine| &engine.label))
            .heuristics(heuristics.collect::<Result<Vec<_>, _>>()?)
            .repeat(options.repeat.get());
        lock(&finished).default_limit = terms.default_limit();
        if let Some(seconds) = terms.default_limit().map(|limit| limit.as_secs()) {
            messages::note(&format!(
                "each run has the default time limit of {seconds} s; `--time-limit` sets another"
            ));
        }
        let record = compare(job, &terms, &choice.for_job(job))?;
        let printed = if options.by_depth && printer.format() != Format::Answer {
            job.heading.note_assumptions();
            messages::say_progress(&format!("compared {}", job.heading));
            Ok(record.exit())
        } else {
            printer.record(&job.heading, &record)
        };
        let comparison = record.comparison;
        for disagreement in &comparison.disagreements {
            let cause = format!("THE ENGINES DISAGREE: {disagreement}");
            let failure = Failure::new(Exit::Negative, cause)
                .help("an engine or the puzzle is wrong; the `check` command tests the puzzle");
            messages::error(&failure.about(&job.heading));
        }
        // An instance that was cut off would count against the engines.
        let is_cut_off = |row: &Row| row.stop_reason() == Some(StopReason::Interrupted);
        if !lock(&finished).instances.is_empty() && comparison.rows.iter().any(is_cut_off) {
            return printed;
        }
        let depth = options
            .by_depth
            .then(|| depth_of(job, &comparison, &auto.engines))
            .transpose()?;
        let heading = job.heading.clone();
        let mut finished = lock(&finished);
        finished.depths.extend(depth);
        finished.instances.push(Compared {
            heading,
            comparison,
        });
        printed
    }))
}

fn compare(
    job: &Job<'_>,
    terms: &Compare,
    engines: &[ChosenEngine],
) -> Result<CompareRecord, Error> {
    let mut records = Vec::new();
    let (comparison, medians) =
        terms.run_all(&job.puzzle.lineup(engines), &mut |search, which| {
            let solved = job.run(search, |search| job.puzzle.solve(search, engines, which));
            records.push(solved.as_ref().ok().map(|(record, _)| record.clone()));
            Ok(solved?.1)
        })?;
    let medians = medians.into_iter().map(|run| records[run?].clone());
    Ok(CompareRecord::new(comparison, medians))
}

/// The engines that were asked for, or else the usual ones.
fn labels<'a>(registry: &'a Registry, options: &'a Options) -> Vec<&'a str> {
    if !options.engines.is_empty() {
        return options.engines.iter().map(String::as_str).collect();
    }
    let engines = registry.engines.iter();
    let usual = engines.filter(|it| it.is_compared_by_default);
    usual.map(|it| it.info.name.as_str()).collect()
}

/// The least cost of an instance. Where the engines left it open, `auto` gets a turn of its own.
fn depth_of(
    job: &Job<'_>,
    comparison: &Comparison,
    auto: &[ChosenEngine],
) -> Result<Option<Cost>, Failure> {
    let mut statuses = comparison.rows.iter().map(|row| &row.status);
    if comparison.least_cost().is_some()
        || statuses.any(|status| matches!(status, Status::Unsolvable(_)))
        || !comparison.disagreements.is_empty()
    {
        return Ok(comparison.least_cost());
    }
    let mut search = job.search.clone();
    search.limits.depth = None;
    let record = compare(job, &Compare::new(&search), auto)?;
    Ok(record.comparison.least_cost())
}

/// Refuses, before anything runs, a baseline that will name no row.
fn check_baseline(options: &Options, engines: &[ChosenEngine]) -> Result<(), Failure> {
    let mut labels = Vec::new();
    for ChosenEngine { label, entry, .. } in engines {
        if entry.info.uses_heuristic && options.heuristics.len() > 1 {
            labels.extend(
                options
                    .heuristics
                    .iter()
                    .map(|it| format!("{label} ({it})")),
            );
        } else {
            labels.push(label.clone());
        }
    }
    match &options.baseline {
        Some(typed) if !labels.iter().any(|label| names(typed, label)) => Err(Failure::usage(
            format!("the baseline {} is not being compared", quoted(typed)),
            format!("use one of `{}`", labels.join("`, `")),
        )),
        _ => Ok(()),
    }
}

/// An engine's name alone stands for its row with the first heuristic.
fn names(typed: &str, label: &str) -> bool {
    let engine = label.split_once(" (").map_or(label, |(engine, _)| engine);
    same_name(&typed.replace(' ', ""), &label.replace(' ', "")) || same_name(typed, engine)
}

/// The instances that have been compared.
#[derive(Default)]
struct Finished {
    instances: Vec<Compared>,
    /// The least cost of each, if they are to be grouped.
    depths: Vec<Option<Cost>>,
    default_limit: Option<Duration>,
}

/// What is printed and written after the last instance, and what a reader needs to repeat it.
struct Report {
    baseline: Option<String>,
    page: Option<OutputFile>,
    command: String,
    version: String,
    limits: Limits,
    repeats: usize,
}

impl Report {
    fn write(self, finished: &Finished, printer: &mut Printer) -> Result<(), Failure> {
        let Finished {
            instances, depths, ..
        } = finished;
        let Some(first) = instances.first() else {
            return Ok(());
        };
        let comparisons = || instances.iter().map(|it| &it.comparison);
        let is_baseline = |row: &&Row| {
            self.baseline
                .as_ref()
                .is_some_and(|it| names(it, &row.label))
        };
        let summary = &match first.comparison.rows.iter().find(is_baseline) {
            Some(row) => Summary::against(&row.label, comparisons()),
            None => Summary::of(comparisons()),
        };
        let with_depths = depths.iter().zip(comparisons());
        let rows = DepthRow::tabulate(with_depths.filter_map(|(&depth, it)| Some((depth?, it))));
        let printed = print(printer, &rows, depths, summary);
        if let Some(file) = &self.page {
            let page = ComparisonPage {
                command: &self.command,
                terms: &self.terms(finished.default_limit),
                instances,
                summary,
                depths: &rows,
            };
            file.write(|out| out.write_all(page.markup().as_bytes()))?;
        }
        printed
    }

    /// The limits of each run, the machine and the version, each after its name.
    fn terms(&self, default_time: Option<Duration>) -> Vec<(&'static str, String)> {
        let limits = &self.limits;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let time = limits.time_limit.or(default_time).map(units::time);
        let memory = limits.memory_limit.unwrap_or_else(default_memory_limit);
        let threads = limits.threads.map_or(cores, usize::from);
        let repeats = Some(self.repeats).filter(|&runs| runs > 1);
        let plural = if cores == 1 { "" } else { "s" };
        let machine = format!("{}, {cores} core{plural}, {OS}", processor());
        let terms = [
            ("Time limit", time.or(Some("none".to_owned()))),
            ("Memory limit", Some(units::bytes(memory))),
            ("Node limit", limits.node_limit.map(units::count)),
            ("Depth limit", limits.depth_limit.map(units::count)),
            ("Table memory", limits.table_memory.map(units::bytes)),
            ("Threads", Some(threads.to_string())),
            ("Runs", repeats.map(|runs| format!("median of {runs}"))),
            ("Machine", Some(machine)),
            ("Version", Some(self.version.clone())),
        ];
        Vec::from_iter(terms.into_iter().filter_map(|(name, it)| Some((name, it?))))
    }
}

/// Prints what holds over all the instances. `depths` has one for each, if they are to be grouped.
fn print(
    printer: &mut Printer,
    rows: &[DepthRow],
    depths: &[Option<Cost>],
    summary: &Summary,
) -> Result<(), Failure> {
    messages::clear_progress();
    match printer.format() {
        Format::Json | Format::Csv => records_by_depth(rows, printer)?,
        _ if !rows.is_empty() => printer.paragraph(text_by_depth(rows))?,
        _ => {}
    }
    if summary.instances > 1 || !depths.is_empty() {
        printer.paragraph(summary_text(summary))?;
    }
    let unknown = depths.iter().filter(|depth| depth.is_none()).count();
    if unknown > 0 {
        messages::note(&format!(
            "the table by depth leaves out {unknown} of {} instances, which have no solution or \
             no least cost proved within the limits",
            depths.len()
        ));
    }
    Ok(())
}

/// The command, as a shell would read it.
fn command(invocation: &Invocation<'_>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,:=+@%".contains(c);
    let quote = |word: Cow<'_, str>| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let words = invocation
        .arguments
        .iter()
        .map(|it| quote(it.to_string_lossy()));
    format!(
        "{} {}",
        invocation.registry.name,
        Vec::from_iter(words).join(" ")
    )
}

/// Its model, where the system lists that as Linux does, and otherwise its architecture.
fn processor() -> String {
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = listing.lines().find(|line| line.starts_with("model name"));
    let model = model.and_then(|line| line.split_once(':'));
    model.map_or(ARCH, |(_, name)| name.trim()).to_owned()
}
