//! `search solve`: a solution for each instance, and if asked, every optimal one or the next-best.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::analysis::compare::{EngineToRun, Status};
use crate::cli::arguments::{EngineSettings, Format, Inputs, heuristic, quantities};
use crate::cli::batch::{Batch, Job};
use crate::cli::engines::{note_idle_heuristics, suggest_after_memory};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{Page, SolveSection};
use crate::cli::inputs::Invocation;
use crate::cli::output::{OutputFile, PAGE, Printer, Record, note, units};
use crate::cli::{path::Path, record::SolveRecord, registry::Listing};
use crate::run::{Error, Halt, HeuristicChoice, StopReason, lock};
use crate::search::Search;

/// How many of the listed solutions go on a page.
const REPLAYS: usize = 20;

#[derive(Args)]
pub struct Options {
    /// A name from `list`, astar:WEIGHT or beam:WIDTH
    #[arg(long, value_name = "NAME", default_value = "auto")]
    engine: String,
    /// auto, none, basic, tables, or a name that `list` shows
    #[arg(long, value_name = "NAME", value_parser = heuristic)]
    heuristic: Option<HeuristicChoice>,
    /// Count the optimal solutions
    #[arg(long)]
    count: bool,
    /// List the optimal solutions
    #[arg(long)]
    all: bool,
    /// List the K cheapest solutions that visit no state twice
    #[arg(long, value_name = "K", value_parser = quantities::positive, conflicts_with = "all")]
    solutions: Option<NonZeroUsize>,
    /// Draw each position of the solution
    #[arg(long)]
    steps: bool,
    /// Write a page that plays the solution
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: EngineSettings,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let mut batch = Batch::new(invocation, &options.inputs, "bound")?;
    batch.choose(&[&options.engine], &options.settings)?;
    note_idle_heuristics(&batch.engines, options.heuristic.as_slice(), &batch.search);
    let page_file = OutputFile::new(options.html.as_deref(), PAGE, &options.inputs.files)?;
    let format = options.inputs.format;
    let has_steps = wants_steps(options.steps, format);
    let wants_more = options.count || options.all || options.solutions.is_some();
    if format == Format::Answer && wants_more {
        note("`--format answer` shows neither the count nor the solutions; `--format json` does");
    }
    let tally = batch.gather(Vec::new(), |all, printer| print_tally(all, printer));
    let page = Page::new(&batch, page_file, "solve");
    batch.run(&mut |job, printer| {
        let heuristic = job.heuristic(options.heuristic.unwrap_or_default())?;
        let search = job.search.clone().heuristic(heuristic);
        let solve = |it: &Search| job.puzzle.solve(it, &job.engines, EngineToRun::Chosen(0));
        let mut record = job.run(&search, solve)?;
        let result = &mut record.result;
        result.label.clone_from(&job.engines[0].label);
        if result.stop_reason() == Some(StopReason::Memory) {
            suggest_after_memory(&job.puzzle.offers(), &result.engine, Some(&result.stats));
        }
        // A count that would not be shown could only lose an answer that is already proved.
        let wants_more = wants_more && !(format == Format::Answer && result.optimal);
        if wants_more || has_steps || format == Format::Text {
            printer.keep(job.heading, &record)?;
        }
        if format == Format::Text {
            let start = job.puzzle.start();
            record.board = start.and_then(|start| start.texts(job.drawing).next());
        }
        record.steps = has_steps.then(|| job.drawing.clone());
        if wants_more && let Some(listing) = search_again(job, options, &search, &mut record)? {
            listing(&mut |solutions| list(job, options, solutions, &mut record, printer))?;
        }
        lock(&tally).push((record.outcome().0, record.result.stats.elapsed));
        let printed = printer.record(job.heading, &record);
        let section = SolveSection {
            job,
            verdict: record.verdict(),
            search: Some(&record.result),
            paths: match &record.listed[..] {
                [] => record.paths(),
                listed => listed,
            },
        };
        page.add(job.heading, &section);
        printed
    })
}

/// Whether to draw each position, with a note if the format has no room for that.
pub fn wants_steps(steps: bool, format: Format) -> bool {
    let can_draw = matches!(format, Format::Text | Format::Json);
    if steps && !can_draw {
        note("`--steps` is ignored: only `--format text` and `--format json` draw positions");
    }
    steps && can_draw
}

/// Counts the solutions or finds the next-best, as `options` ask, and returns any that are to be listed.
fn search_again<'a>(
    job: &Job<'a>,
    options: &Options,
    search: &Search,
    record: &mut SolveRecord,
) -> Result<Option<Listing<'a>>, Error> {
    // The same search, within what the record leaves of its limits.
    let left_after = |record: &SolveRecord| {
        let mut search = search.clone();
        let (limits, spent) = (&mut search.limits, &record.result.stats);
        limits.time = limits.time.map(|it| it.saturating_sub(spent.elapsed));
        limits.nodes = limits.nodes.map(|it| it.saturating_sub(spent.expanded));
        search
    };
    let is_counted = options.count || options.all;
    let mut optimal = None;
    // Counting also finds the least cost, which the record must show above any list.
    if record.result.status == Status::Solved && (is_counted || !record.result.optimal) {
        let (counted, listing) = job.run(&left_after(record), |it| job.puzzle.count(it))?;
        add_count(record, counted);
        optimal = options.all.then_some(listing);
    } else if record.result.is_unsolvable() {
        record.count = Some("0".to_owned());
    }
    record.count.take_if(|_| !is_counted);
    if record.result.status != Status::Solved || options.inputs.format == Format::Answer {
        return Ok(None);
    }
    let Some(wanted) = options.solutions else {
        return Ok(optimal);
    };
    let search = left_after(record);
    let cheapest = |it: &Search| job.puzzle.cheapest(it, wanted.get(), &mut record.result);
    job.run(&search, cheapest).map(Some)
}

fn add_count(record: &mut SolveRecord, counted: SolveRecord) {
    let result = &mut record.result;
    result.add_work(&counted.result.stats, &counted.result.stages);
    result.lower_bound = result.lower_bound.max(counted.result.lower_bound);
    if let Some(reason) = counted.result.stop_reason() {
        let work = "a solution was found, but counting them all";
        return stop(record, work, reason);
    }
    if !result.optimal {
        // The count is of the cheapest solutions, so the record must show one of those.
        result.cost = counted.result.cost;
        result.optimal = counted.result.optimal;
        record.answer = counted.answer;
        record.solutions = counted.solutions;
    }
    record.count = counted.count;
}

/// Says that later `work` stopped, so that a solution is only the best in hand.
fn stop(record: &mut SolveRecord, work: &str, reason: StopReason) {
    note(&format!("{work} stopped {}", units::stop(reason)));
    record.best = record.solutions.iter().min_by_key(|it| it.cost).cloned();
    record.answer = None;
    record.result.status = Status::Stopped(reason);
    record.result.cost = None;
    record.result.optimal = false;
}

/// Prints the solutions as they come, since there may be more than memory holds.
fn list(
    job: &Job<'_>,
    options: &Options,
    solutions: &mut dyn Iterator<Item = Result<Path, Halt>>,
    record: &mut SolveRecord,
    printer: &mut Printer,
) -> Result<(), Failure> {
    for path in solutions {
        let path = match path {
            Ok(path) => path,
            Err(Halt::Failed(error)) => return Err(error.into()),
            Err(Halt::Stopped(reason)) => {
                stop(record, "the list of solutions is not whole: it", reason);
                break;
            }
        };
        let alone = std::slice::from_ref(&path);
        let own_cost = options.solutions.and(Some(path.cost));
        let fields = match printer.format {
            Format::Csv => record.fields(own_cost.or(record.result.cost), alone),
            _ => path.fields(record.steps.as_deref()),
        };
        printer.solution(job.heading, fields, |out| {
            record.draw(alone, out)?;
            own_cost.map_or(Ok(()), |cost| write!(out, "Cost {cost}: "))?;
            path.print_moves(out)
        })?;
        record.board = None;
        if record.listed.len() < REPLAYS {
            record.listed.push(path);
        }
    }
    record.solutions.retain(|_| record.listed.is_empty());
    Ok(())
}

/// Sums up how several instances ended, and how long they took.
fn print_tally(all: &[(Exit, Duration)], printer: &mut Printer) -> Result<(), Failure> {
    let count = |wanted| all.iter().filter(|(exit, _)| *exit == wanted).count();
    let (solved, unsolvable) = (count(Exit::Success), count(Exit::Negative));
    let stopped = all.len() - solved - unsolvable;
    let time = units::time(all.iter().map(|(_, elapsed)| elapsed).sum());
    let shares = format!("{solved} solved, {unsolvable} unsolvable, {stopped} stopped");
    match all.len() {
        ..2 => Ok(()),
        all => printer.paragraph(format!("{all} instances in {time}: {shares}")),
    }
}
