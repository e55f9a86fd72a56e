//! `search explore`: the states that legal moves reach, counted by depth.

use std::io::{self, Write};

use serde::Serialize;

use super::setup::{Setup, suggest_after_memory};
use crate::cli::arguments::Explore;
use crate::cli::batch::Batch;
use crate::cli::engines::CLUSTER;
use crate::cli::exit::{Exit, Failure};
use crate::cli::html;
use crate::cli::output::csv::Row;
use crate::cli::output::messages::note;
use crate::cli::output::page::Page;
use crate::cli::output::style::{self, FAINT, GOOD, UNSURE};
use crate::cli::output::{Record, serialize_stats, units};
use crate::cli::registry::Registry;
use crate::run::{Stats, StopReason};

pub fn run(registry: &Registry, options: &Explore) -> Result<Exit, Failure> {
    let setup = Setup::new(registry, &[&options.engine], &options.tuning)?;
    if !setup.engines[0].explores {
        return Err(setup.engines[0].cannot_explore().into());
    }
    if options.heuristic.is_some() || options.limits.table_memory.is_some() {
        note("`explore` uses no heuristic, so `--heuristic` and `--table-memory` are ignored");
    }
    let mut page = Page::new(options.html.as_deref(), &options.inputs.files)?;
    let has_page = page.is_wanted();
    let mut batch = Batch::new(registry, &options.inputs, &options.limits, "depth")?
        .join(&options.tuning.cluster, setup.includes(CLUSTER))?;
    batch.run(
        |job, _| {
            let heading = has_page.then(|| (&job.heading).into());
            let record = job
                .subject
                .explore(&job.search, &setup.lineup(job), heading)?;
            if record.stopped == Some(StopReason::Memory) {
                suggest_after_memory(job, &record.engine, false);
            }
            Ok(record)
        },
        |_, record| page.add(|| record.section),
    );
    Ok(batch.finish(|_| page.write(html::explorations)))
}

#[derive(Serialize)]
pub struct Explored {
    engine: String,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    states: u64,
    depths: Vec<u64>,
    farthest: Vec<String>,
    #[serde(serialize_with = "serialize_stats")]
    stats: Stats,
    #[serde(skip)]
    stopped: Option<StopReason>,
    #[serde(skip)]
    section: Option<html::Explored>,
}

impl Explored {
    pub fn new(
        engine: String,
        stopped: Option<StopReason>,
        depths: Vec<u64>,
        farthest: Vec<String>,
        stats: Stats,
        section: Option<html::Explored>,
    ) -> Self {
        Self {
            engine,
            status: stopped.map_or("complete", |_| "stopped"),
            reason: stopped.map(|reason| reason.to_string()),
            states: depths.iter().sum(),
            depths,
            farthest,
            stats,
            stopped,
            section,
        }
    }
}

impl Record for Explored {
    fn exit(&self) -> Exit {
        self.stopped.map_or(Exit::Success, Exit::from)
    }

    fn answer(&self) -> Option<String> {
        self.stopped.is_none().then(|| self.states.to_string())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        const BAR: f64 = 40.0;
        let widest = self.depths.iter().copied().max().unwrap_or(1) as f64;
        let rows = self.depths.iter().enumerate().map(|(depth, &states)| {
            let bar = "#".repeat((states as f64 / widest * BAR).round() as usize);
            vec![depth.to_string(), units::count(states), bar]
        });
        writeln!(out, "{}", style::table(&["depth>", "states>", ""], rows))?;
        let deepest = self.depths.len().saturating_sub(1);
        for state in &self.farthest {
            writeln!(out, "At depth {deepest}:")?;
            style::drawing(out, state)?;
        }
        let found = format!("{} states, to depth {deepest}", units::count(self.states));
        match self.stopped {
            None => writeln!(out, "{GOOD}Complete: {found}{GOOD:#}")?,
            Some(reason) => writeln!(
                out,
                "{UNSURE}Stopped {}: at least {found}{UNSURE:#}",
                units::stop(reason)
            )?,
        }
        writeln!(
            out,
            "{FAINT}{}: {}{FAINT:#}",
            self.engine,
            units::work(&self.stats)
        )
    }

    fn objects(&self) -> impl Iterator<Item = impl Serialize> {
        std::iter::once(self)
    }

    fn rows(&self) -> Vec<Row> {
        let depths: Vec<_> = self.depths.iter().map(u64::to_string).collect();
        let row = Row::new()
            .text("engine", Some(&self.engine))
            .text("status", Some(self.status))
            .text("reason", self.reason.as_ref())
            .number("states", Some(self.states))
            .number("depths", Some(depths.join(" ")));
        vec![row.stats(&self.stats)]
    }
}
