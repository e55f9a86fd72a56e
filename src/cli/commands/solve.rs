//! `search solve`: a solution for each instance, and if asked, every optimal one or the next-best.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::engine_choice::EngineChoice;
use crate::analysis::compare::{EngineToRun, Row, Status};
use crate::cli::arguments::{EngineSettings, Format, Inputs, Limits, heuristic, quantities};
use crate::cli::batch::{Batch, Invocation, Job};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{Page, SolveSection};
use crate::cli::output::file::{Kind, OutputFile};
use crate::cli::output::messages::note;
use crate::cli::output::{Printer, units};
use crate::cli::records::{ListedSolution, Path, SolveRecord};
use crate::cli::registry::Listing;
use crate::cli::registry::engines::Setting;
use crate::run::{Error, HeuristicChoice, StopReason, lock};
use crate::search::Search;

/// How many of the listed solutions go on a page.
const REPLAYS: usize = 20;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// A name from `list`, astar:WEIGHT or beam:WIDTH
    #[arg(long, value_name = "NAME", default_value = "auto")]
    engine: String,
    /// auto, none, basic, tables, or a name that `list` shows
    #[arg(long, value_name = "NAME", value_parser = heuristic())]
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
    limits: Limits,
    #[command(flatten)]
    settings: EngineSettings,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let choice = EngineChoice::new(invocation.registry, &[&options.engine], &options.settings)?;
    choice.note_idle_heuristics(options.heuristic.as_slice(), &options.limits);
    let page_file = OutputFile::new(options.html.as_deref(), Kind::Page, &options.inputs.files)?;
    let format = options.inputs.format;
    let has_steps = wants_steps(options.steps, format);
    let wants_more = options.count || options.all || options.solutions.is_some();
    if format == Format::Answer && wants_more {
        note("`--format answer` shows neither the count nor the solutions; `--format json` does");
    }
    let batch = Batch::new(invocation, &options.inputs, &options.limits, "bound")?
        .join(&options.settings.cluster, choice.takes(Setting::Processes))?;
    let tally = batch.gather(|tally: Tally, printer| {
        tally
            .summary()
            .map_or(Ok(()), |summary| printer.paragraph(summary))
    });
    let page = Page::new(&batch, page_file, "solve");
    Ok(batch.run(&mut |job, printer| {
        let heuristic = job.heuristic(options.heuristic.unwrap_or_default())?;
        let search = job.search.clone().heuristic(heuristic);
        let engines = choice.for_job(job);
        let (mut record, _) = job.run(&search, |it| {
            job.puzzle.solve(it, &engines, EngineToRun::Chosen(0))
        })?;
        record.result.label.clone_from(&engines[0].label);
        if record.result.stop_reason() == Some(StopReason::Memory) {
            choice.suggest_after_memory(job, &record.result.engine, Some(&record.result.stats));
        }
        // A count that would not be shown could only lose an answer that is already proved.
        let is_settled = format == Format::Answer && record.result.optimal;
        let wants_more = wants_more && !is_settled;
        if wants_more || has_steps || format == Format::Text {
            printer.keep(&job.heading, &record)?;
        }
        let start = job.puzzle.start();
        if let (Format::Text, Some(start)) = (format, &start) {
            record.board = start.texts(&job.drawing).next();
        }
        let mut listed = Vec::new();
        if wants_more && let Some(listing) = search_again(job, &search, options, &mut record)? {
            listed = list(job, listing, options, has_steps, &mut record, printer)?;
        }
        let paths = record
            .solutions
            .iter_mut()
            .flatten()
            .chain(&mut record.best);
        for path in paths.filter(|_| has_steps) {
            path.add_steps(&job.drawing);
        }
        lock(&tally).add(&record.result);
        let printed = printer.record(&job.heading, &record);
        let section = SolveSection {
            heading: &job.heading,
            verdict: record.verdict(),
            search: Some(&record.result),
            paths: if listed.is_empty() {
                record.paths_or_best()
            } else {
                &listed
            },
            start,
            limit: &job.drawing,
        };
        page.add(&job.heading, &section);
        printed
    }))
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
    search: &Search,
    options: &Options,
    record: &mut SolveRecord,
) -> Result<Option<Listing<'a>>, Error> {
    let is_shown = options.inputs.format != Format::Answer;
    let is_counted = options.count || options.all;
    let mut optimal = None;
    // Counting also finds the least cost, which the record must show above any list.
    if is_counted || !record.result.optimal {
        optimal = count(job, search, record)?;
        record.count.take_if(|_| !is_counted);
    }
    match options.solutions {
        Some(wanted) if is_shown && record.result.status == Status::Solved => {
            let search = left_after(&record.result, search);
            let ((stats, stages), listing) =
                job.run(&search, |search| job.puzzle.cheapest(search, wanted.get()))?;
            record.result.add_work(&stats, &stages);
            Ok(Some(listing))
        }
        _ => Ok(optimal.filter(|_| is_shown && options.all)),
    }
}

/// The same search, within what `result` left of its limits.
fn left_after(result: &Row, search: &Search) -> Search {
    let mut search = search.clone();
    let limits = &mut search.limits;
    limits.time = limits
        .time
        .map(|it| it.saturating_sub(result.stats.elapsed));
    limits.nodes = limits
        .nodes
        .map(|it| it.saturating_sub(result.stats.expanded));
    search
}

/// Adds the count to `record`.
fn count<'a>(
    job: &Job<'a>,
    search: &Search,
    record: &mut SolveRecord,
) -> Result<Option<Listing<'a>>, Error> {
    let result = &mut record.result;
    if result.status != Status::Solved {
        record.count = matches!(result.status, Status::Unsolvable(_)).then(|| "0".to_owned());
        return Ok(None);
    }
    let search = left_after(result, search);
    let (counted, listing) = job.run(&search, |search| job.puzzle.count(search))?;
    result.add_work(&counted.result.stats, &counted.result.stages);
    result.lower_bound = result.lower_bound.max(counted.result.lower_bound);
    if let Some(reason) = counted.result.stop_reason() {
        let how = units::stop(reason);
        note(&format!(
            "a solution was found, but counting them all stopped {how}"
        ));
        record.stop(reason);
        return Ok(None);
    }
    if !result.optimal {
        // The count is of the cheapest solutions, so the record must show one of those.
        result.cost = counted.result.cost;
        result.optimal = counted.result.optimal;
        record.answer = counted.answer;
        record.solutions = counted.solutions;
    }
    record.count = counted.count;
    Ok(Some(listing))
}

/// Prints the solutions as they come, since there may be more than memory holds. Returns the
/// first few.
fn list(
    job: &Job<'_>,
    listing: Listing<'_>,
    options: &Options,
    has_steps: bool,
    record: &mut SolveRecord,
    printer: &mut Printer,
) -> Result<Vec<Path>, Failure> {
    let (mut board, mut first_few, mut printed) = (record.board.take(), Vec::new(), Ok(()));
    let stop = listing(&mut |mut path| {
        if has_steps {
            path.add_steps(&job.drawing);
        }
        let board = board.take();
        printed = printer.solution(
            &job.heading,
            &ListedSolution {
                path: &path,
                record,
                board,
                has_own_cost: options.solutions.is_some(),
            },
        );
        first_few.extend((first_few.len() < REPLAYS).then_some(path));
        printed.is_ok()
    })?;
    printed?;
    if let Some(reason) = stop {
        let how = units::stop(reason);
        note(&format!(
            "the list of solutions is not whole: it stopped {how}"
        ));
        record.stop(reason);
    }
    if !first_few.is_empty() {
        record.solutions = None;
    }
    Ok(first_few)
}

#[derive(Default)]
struct Tally {
    solved: u64,
    unsolvable: u64,
    stopped: u64,
    elapsed: Duration,
}

impl Tally {
    fn add(&mut self, result: &Row) {
        self.elapsed += result.stats.elapsed;
        match result.status {
            Status::Solved => self.solved += 1,
            Status::Unsolvable(_) => self.unsolvable += 1,
            Status::Stopped(_) | Status::Unsupported(_) => self.stopped += 1,
        }
    }

    fn summary(&self) -> Option<String> {
        let Self {
            solved,
            unsolvable,
            stopped,
            ..
        } = self;
        let (all, time) = (solved + unsolvable + stopped, units::time(self.elapsed));
        (all > 1).then(|| format!("{all} instances in {time}: {solved} solved, {unsolvable} unsolvable, {stopped} stopped"))
    }
}
