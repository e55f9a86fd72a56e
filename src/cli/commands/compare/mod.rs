//! `search compare`: several engines and heuristics on the same instances.

mod report;

use std::env::consts::{ARCH, OS};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use crate::analysis::compare::{Compare, INTERRUPTED, Row};
use crate::cli::arguments::{EngineSettings, Format, Inputs, heuristic, quantities};
use crate::cli::batch::{Batch, Job};
use crate::cli::engines::{EngineEntry, ON_DISK, choose, note_idle_heuristics};
use crate::cli::exit::{Exit, Failure};
use crate::cli::inputs::Invocation;
use crate::cli::output::{OutputFile, PAGE, messages, note, units};
use crate::cli::record::SolveRecord;
use crate::config::spelling::{counted, quoted};
use crate::puzzle::Cost;
use crate::run::{Error, HeuristicChoice, default_memory_limit, lock};
use crate::search::Search;
use report::{Compared, Finished, names};

/// The engines that run only when they are named, as do those that need a disk. `auto` repeats one
/// of the others, and the rest are slow by design, or may never end in an infinite space.
const ONLY_BY_NAME: &[&str] = &["auto", "dijkstra", "iddfs", "dfs", "greedy", "anytime"];

#[derive(Args)]
pub struct Options {
    /// Such as bfs,astar [default: the main in-memory engines]
    #[arg(long, alias = "engine", value_name = "NAMES", value_delimiter = ',')]
    engines: Vec<String>,
    /// Any of auto, none, basic, tables and the names that `list` shows
    #[arg(long, alias = "heuristic", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = heuristic)]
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
    inputs: Inputs,
    #[command(flatten)]
    settings: EngineSettings,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let all = &invocation.registry.engines;
    let mut labels = Vec::from_iter(options.engines.iter().map(String::as_str));
    if labels.is_empty() {
        let is_usual = |it: &&EngineEntry| !it.is_among(ONLY_BY_NAME) && !it.is_among(ON_DISK);
        labels.extend(all.iter().filter(is_usual).map(|it| &*it.label));
    }
    let mut batch = Batch::new(invocation, &options.inputs, "bound")?;
    batch.choose(&labels, &options.settings)?;
    note_idle_heuristics(&batch.engines, &options.heuristics, &batch.search);
    let auto = choose(all, &["auto"], &EngineSettings::default())?;
    check_baseline(options, &batch.engines)?;
    let finished = Finished {
        baseline: options.baseline.clone(),
        page: OutputFile::new(options.html.as_deref(), PAGE, &options.inputs.files)?,
        terms: terms(invocation, &batch.search, options.repeat.get()),
        command: command(invocation),
        ..Finished::default()
    };
    let finished = batch.gather(finished, Finished::conclude);
    batch.run(&mut |job, printer| {
        let heuristics = options.heuristics.iter().map(|&it| job.heuristic(it));
        let rules = Compare::new(&job.search)
            .labels(job.engines.iter().map(|engine| &engine.label))
            .heuristics(heuristics.collect::<Result<Vec<_>, _>>()?)
            .repeat(options.repeat.get());
        if let Some(seconds) = rules.default_limit().map(|limit| limit.as_secs()) {
            note(&format!(
                "each run has the default time limit of {seconds} s; `--time-limit` sets another"
            ));
        }
        let record = compare(job, &rules, &job.engines)?;
        let printed = if options.by_depth && printer.format != Format::Answer {
            job.heading.note_assumptions();
            messages::show_progress(&format!("compared {}", job.heading), None);
            Ok(())
        } else {
            printer.record(job.heading, &record)
        };
        let comparison = record.comparison;
        for disagreement in &comparison.disagreements {
            let cause = format!("THE ENGINES DISAGREE: {disagreement}");
            let failure = Failure::new(Exit::Negative, cause)
                .help("an engine or the puzzle is wrong; the `check` command tests the puzzle");
            printer.fail(&failure.about(job.heading));
        }
        // An instance that was cut off would count against the engines.
        let is_cut_off = |row: &Row| row.status == INTERRUPTED;
        if !lock(&finished).instances.is_empty() && comparison.rows.iter().any(is_cut_off) {
            return printed;
        }
        let is_unsolvable = comparison.rows.iter().any(Row::is_unsolvable);
        let is_open = !is_unsolvable && comparison.disagreements.is_empty();
        let depth = options.by_depth.then(|| match comparison.least_cost() {
            None if is_open => depth_by_auto(job, &auto),
            least => Ok(least),
        });
        let mut finished = lock(&finished);
        finished.depths.extend(depth.transpose()?);
        finished.instances.push((job.heading.clone(), comparison));
        printed
    })
}

fn compare(job: &Job<'_>, rules: &Compare, engines: &[EngineEntry]) -> Result<Compared, Error> {
    let lineup = job.puzzle.lineup(engines);
    let mut records = Vec::new();
    let comparison = rules.run_all(&lineup, &mut |search, which| {
        let mut record = job.run(search, |search| job.puzzle.solve(search, engines, which))?;
        record.result.record = Some(records.len());
        Ok(records.push_mut(record).result.clone())
    })?;
    let run = |result: Row| match result.record.map(|it| records[it].clone()) {
        Some(record) => SolveRecord { result, ..record },
        None => SolveRecord::bare(result),
    };
    let runs = comparison.rows.iter().cloned().map(run).collect();
    Ok(Compared { comparison, runs })
}

/// The least cost of an instance that the engines left open, for which `auto` gets a turn of its own.
fn depth_by_auto(job: &Job<'_>, auto: &[EngineEntry]) -> Result<Option<Cost>, Error> {
    let mut search = job.search.clone();
    search.limits.depth = None;
    let record = compare(job, &Compare::new(&search), auto)?;
    Ok(record.comparison.least_cost())
}

/// Refuses, before anything runs, a baseline that will name no row.
fn check_baseline(options: &Options, engines: &[EngineEntry]) -> Result<(), Failure> {
    let mut labels = Vec::new();
    for EngineEntry { label, info, .. } in engines {
        match &options.heuristics[..] {
            several @ [_, _, ..] if info.uses_heuristic => {
                labels.extend(several.iter().map(|it| format!("{label} ({it})")));
            }
            _ => labels.push(label.clone()),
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

/// The limits of each run, the machine and the version, each after its name.
fn terms(invocation: &Invocation<'_>, search: &Search, runs: usize) -> Vec<(&'static str, String)> {
    let (registry, limits) = (invocation.registry, &search.limits);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let time = limits.time.or(Compare::new(search).default_limit());
    let memory = limits.memory.unwrap_or_else(default_memory_limit);
    let machine = format!("{}, {}, {OS}", processor(), counted(cores, "core"));
    let version = format!("{} {}", registry.name, registry.version);
    let terms = [
        ("Time limit", time.map(units::time).or(Some("none".into()))),
        ("Memory limit", Some(units::bytes(memory))),
        ("Node limit", limits.nodes.map(units::count)),
        ("Depth limit", limits.depth.map(|it| it.to_string())),
        ("Table memory", search.tables.memory.map(units::bytes)),
        ("Threads", Some(limits.threads.unwrap_or(cores).to_string())),
        ("Runs", (runs > 1).then(|| format!("median of {runs}"))),
        ("Machine", Some(machine)),
        ("Version", Some(version)),
    ];
    Vec::from_iter(terms.into_iter().filter_map(|(name, it)| Some((name, it?))))
}

/// The command, as a shell would read it.
fn command(invocation: &Invocation<'_>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,:=+@%".contains(c);
    let mut command = invocation.registry.name.to_owned();
    for word in invocation.arguments.iter().map(|it| it.to_string_lossy()) {
        command += &match !word.is_empty() && word.chars().all(is_plain) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        };
    }
    command
}

/// Its model, where the system lists that as Linux does, and otherwise its architecture.
fn processor() -> String {
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = listing.lines().find(|line| line.starts_with("model name"));
    let model = model.and_then(|line| line.split_once(':'));
    model.map_or(ARCH, |(_, name)| name.trim()).to_owned()
}
