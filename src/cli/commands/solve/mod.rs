//! `search solve`: a solution for each instance, and with `--count` or `--all`, every optimal one.

mod record;
mod show;

use std::cell::RefCell;

use super::setup::{Setup, suggest_after_memory};
use crate::analysis::compare::Status;
use crate::analysis::count::Count;
use crate::cli::arguments::{Format, Solve};
use crate::cli::batch::{Batch, Job};
use crate::cli::engines::CLUSTER;
use crate::cli::exit::{Exit, Failure};
use crate::cli::html;
use crate::cli::output::messages::note;
use crate::cli::output::page::Page;
use crate::cli::output::{Output, units};
use crate::cli::registry::Registry;
use crate::run::{Error, StopReason};
use crate::search::Search;
pub use record::{Detail, Ending, Part, Path, Solved};
use show::Listed;

/// The optimal solutions of an instance.
pub struct Counted<'a> {
    /// `None` if counting stopped at a limit.
    pub count: Option<Count>,
    /// The search that counted them.
    pub solved: Solved,
    pub listing: Box<dyn Listing + 'a>,
}

pub trait Listing {
    /// Passes each solution to `take` until it returns `false`, or a limit is reached and returned.
    fn list(
        &self,
        detail: Detail,
        take: &mut dyn FnMut(Path) -> bool,
    ) -> Result<Option<StopReason>, Error>;
}

/// How many of the solutions that `--all` lists go on a page.
const REPLAYS: usize = 20;

pub fn run(registry: &Registry, options: &Solve) -> Result<Exit, Failure> {
    let setup = Setup::new(registry, &[&options.engine], &options.tuning)?;
    setup.note_idle_heuristics(options.heuristic.as_slice(), &options.limits);
    let mut page = Page::new(options.html.as_deref(), &options.inputs.files)?;
    let detail = Detail::for_format(options.steps, page.is_wanted(), options.inputs.format);
    if options.inputs.format == Format::Answer && (options.count || options.all) {
        note("`--format answer` shows neither the count nor the solutions; `--format json` does");
    }
    let mut batch = Batch::new(registry, &options.inputs, &options.limits, "bound")?
        .join(&options.tuning.cluster, setup.includes(CLUSTER))?;
    let mut tally = Tally::default();
    let listed = RefCell::new(Vec::new());
    batch.run(
        |job, output| {
            let search = job
                .search
                .clone()
                .heuristic(options.heuristic.unwrap_or_default());
            let mut record = job.subject.solve(&search, &setup.lineup(job), detail)?;
            if record.status == Status::Stopped(StopReason::Memory) {
                suggest_after_memory(job, &record.engine, true);
            }
            record.board = (output.format == Format::Text)
                .then(|| job.subject.draw())
                .flatten();
            if (options.count || options.all)
                && let Some(listing) = count(job, search, detail, &mut record)?
                && options.all
                && output.format != Format::Answer
            {
                listed.replace(list(job, &*listing, detail, &mut record, output)?);
            }
            Ok(record)
        },
        |job, record| {
            tally.add(&record);
            page.add(|| Some(section(job, record, listed.take())));
        },
    );
    Ok(batch.finish(|output| {
        page.write(html::solutions)?;
        Ok(tally
            .summary()
            .map_or(Ok(()), |summary| output.paragraph(summary))?)
    }))
}

impl Detail {
    /// What to make of each solution, with a note if the format has no room for it.
    pub fn for_format(steps: bool, replay: bool, format: Format) -> Self {
        let can_draw = matches!(format, Format::Text | Format::Json);
        if steps && !can_draw {
            note("`--steps` is ignored: only `--format text` and `--format json` draw positions");
        }
        Self {
            steps: steps && can_draw,
            replay,
        }
    }
}

/// Adds the count to `record`, within what its search left of the limits.
fn count<'a>(
    job: &Job<'a>,
    mut search: Search,
    detail: Detail,
    record: &mut Solved,
) -> Result<Option<Box<dyn Listing + 'a>>, Error> {
    if record.status != Status::Solved {
        record.count = matches!(record.status, Status::Unsolvable(_)).then(|| "0".to_owned());
        return Ok(None);
    }
    let limits = &mut search.limits;
    limits.time = limits
        .time
        .map(|time| time.saturating_sub(record.stats.elapsed));
    limits.nodes = limits
        .nodes
        .map(|nodes| nodes.saturating_sub(record.stats.expanded));
    let Counted {
        count,
        solved,
        listing,
    } = job.subject.count(&search, detail)?;
    record.add_work(&solved.stats);
    record.lower_bound = record.lower_bound.max(solved.lower_bound);
    if let Status::Stopped(reason) = solved.status {
        note(&format!(
            "a solution was found, but counting them all stopped {}",
            units::stop(reason)
        ));
        record.stop(reason);
        return Ok(None);
    }
    if !record.optimal {
        // The count is of the cheapest solutions, so the record must show one of those.
        (record.answer, record.cost, record.optimal) = (solved.answer, solved.cost, solved.optimal);
        record.solutions = solved.solutions;
    }
    record.count = count.map(|count| count.to_string());
    Ok(Some(listing))
}

/// Prints the solutions as they come, since there may be more than memory holds. Returns the
/// first few replays.
fn list(
    job: &Job<'_>,
    listing: &dyn Listing,
    detail: Detail,
    record: &mut Solved,
    output: &mut Output,
) -> Result<Vec<html::Replay>, Failure> {
    let mut replays = Vec::new();
    if detail.replay {
        listing.list(detail, &mut |path| {
            replays.extend(path.replay);
            replays.len() < REPLAYS
        })?;
    }
    let mut board = record.board.take();
    let (mut printed, mut has_listed) = (Ok(()), false);
    let stop = listing.list(
        Detail {
            replay: false,
            ..detail
        },
        &mut |path| {
            let board = board.take();
            printed = output.item(
                &job.heading,
                "solutions",
                &Listed {
                    path,
                    record,
                    board,
                },
            );
            has_listed = true;
            printed.is_ok()
        },
    )?;
    printed?;
    if has_listed {
        record.solutions = None;
    }
    if let Some(reason) = stop {
        note(&format!(
            "the list of solutions is not whole: it stopped {}",
            units::stop(reason)
        ));
        record.stop(reason);
    }
    Ok(replays)
}

fn section(job: &Job<'_>, record: Solved, mut replays: Vec<html::Replay>) -> html::Solved {
    let verdict = record.verdict();
    if replays.is_empty() {
        replays.extend(
            record
                .solutions
                .into_iter()
                .flatten()
                .filter_map(|path| path.replay),
        );
    }
    html::Solved {
        heading: (&job.heading).into(),
        verdict,
        engine: record.engine,
        heuristic: record.heuristic,
        stats: record.stats,
        start: job.subject.board(),
        replays,
    }
}

#[derive(Default)]
struct Tally {
    solved: u64,
    unsolvable: u64,
    stopped: u64,
    elapsed: std::time::Duration,
}

impl Tally {
    fn add(&mut self, record: &Solved) {
        self.elapsed += record.stats.elapsed;
        match record.status {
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
