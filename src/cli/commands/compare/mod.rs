//! `search compare`: several engines and heuristics on the same instances.

mod tables;

use std::io::{self, Write};

use serde::Serialize;

use super::setup::Setup;
use super::solve::Solved;
use crate::analysis::compare::{Compare, Comparison, Status, Summary};
use crate::cli::batch::Batch;
use crate::cli::engines::{CLUSTER, DISK};
use crate::cli::exit::{Exit, Failure};
use crate::cli::output::csv::Row;
use crate::cli::output::page::Page;
use crate::cli::output::{Record, messages, units};
use crate::cli::registry::Registry;
use crate::cli::{arguments, html};

pub fn run(registry: &Registry, options: &arguments::Compare) -> Result<Exit, Failure> {
    let mut names: Vec<_> = options.engines.iter().map(String::as_str).collect();
    if names.is_empty() {
        names = registry.engine_names();
        names.retain(|name| !["auto", DISK, CLUSTER].contains(name));
    }
    let setup = Setup::new(registry, &names, &options.tuning)?;
    setup.note_idle_heuristics(&options.heuristics, &options.limits);
    let mut page = Page::new(options.html.as_deref(), &options.inputs.files)?;
    let mut batch = Batch::new(registry, &options.inputs, &options.limits, "bound")?
        .join(&options.tuning.cluster, setup.includes(CLUSTER))?;
    let mut comparisons = Vec::new();
    let mut default_limit = None;
    batch.run(
        |job, _| {
            let terms = Compare::new(&job.search)
                .heuristics(options.heuristics.iter().copied())
                .repeat(options.repeat.get());
            default_limit = terms.default_limit().map(|limit| {
                format!(
                    "each run has the default time limit of {} s; `--time-limit` sets another",
                    limit.as_secs()
                )
            });
            default_limit.iter().for_each(|limit| messages::note(limit));
            Ok(job.subject.compare(&terms, &setup.lineup(job))?)
        },
        |job, Raced { comparison, .. }| {
            for disagreement in &comparison.disagreements {
                let failure = Failure::new(
                    Exit::Negative,
                    format!("THE ENGINES DISAGREE: {disagreement}"),
                )
                .help("an engine or the puzzle is wrong; the `check` command tests the puzzle");
                messages::error(&failure.about(&job.heading));
            }
            page.add(|| {
                Some(html::Compared {
                    heading: (&job.heading).into(),
                    comparison: comparison.clone(),
                })
            });
            comparisons.push(comparison);
        },
    );
    Ok(batch.finish(|output| {
        page.write(|sections| html::comparisons(sections, default_limit.as_deref()))?;
        if comparisons.len() > 1 {
            output.paragraph(tables::summary(&Summary::of(&comparisons)))?;
        }
        Ok(())
    }))
}

/// How every engine and heuristic did on one instance.
pub struct Raced {
    comparison: Comparison,
    runs: Vec<Run>,
}

#[derive(Serialize)]
struct Run {
    #[serde(flatten)]
    solved: Solved,
    label: String,
    runs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    fastest_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slowest_seconds: Option<f64>,
}

impl Raced {
    /// `records` has one for each row of `comparison`.
    pub fn new(comparison: Comparison, records: Vec<Solved>) -> Self {
        let runs = comparison
            .rows
            .iter()
            .zip(records)
            .map(|(row, record)| Run {
                solved: Solved {
                    engine: row.engine.clone(),
                    heuristic: row.heuristic,
                    status: row.status.clone(),
                    answer: record
                        .answer
                        .filter(|_| !matches!(row.status, Status::Unsupported(_))),
                    stats: row.stats,
                    ..record
                },
                label: row.label.clone(),
                runs: row.runs,
                fastest_seconds: (row.runs > 0).then(|| units::seconds(row.fastest)),
                slowest_seconds: (row.runs > 0).then(|| units::seconds(row.slowest)),
            });
        Self {
            runs: runs.collect(),
            comparison,
        }
    }
}

impl Record for Raced {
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
        let proved = records
            .find(|record| record.optimal || matches!(record.status, Status::Unsolvable(_)))?;
        proved
            .answer
            .clone()
            .filter(|_| self.comparison.disagreements.is_empty())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", tables::rows(&self.comparison))
    }

    fn objects(&self) -> impl Iterator<Item = impl Serialize> {
        self.runs.iter()
    }

    fn rows(&self) -> Vec<Row> {
        let row = |run: &Run| {
            run.solved
                .row(run.solved.paths())
                .text("label", Some(&run.label))
                .number("runs", Some(run.runs))
                .number("fastest_seconds", run.fastest_seconds)
                .number("slowest_seconds", run.slowest_seconds)
        };
        self.runs.iter().map(row).collect()
    }
}
