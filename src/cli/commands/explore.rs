//! `search explore`: the states that legal moves reach, counted by depth.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::engine_choice::EngineChoice;
use crate::cli::arguments::{EngineSettings, Inputs, Limits, heuristic};
use crate::cli::batch::{Batch, Invocation, Job};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{ExploreSection, Page};
use crate::cli::output::file::{Kind, OutputFile};
use crate::cli::output::messages::note;
use crate::cli::output::{dot::dot, units};
use crate::cli::registry::engines::Setting;
use crate::run::{Halt, HeuristicChoice, StopReason, lock};

/// The most states, and moves, that `--dot` draws. Graphviz could not lay out more.
const MOST_DRAWN: [usize; 2] = [10_000, 100_000];

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// One of those that `list` says can explore
    #[arg(long, value_name = "NAME", default_value = "auto")]
    engine: String,
    #[arg(long, value_parser = heuristic(), hide = true)]
    heuristic: Option<HeuristicChoice>,
    /// Write a small space as a Graphviz graph
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Write a page with a chart and the farthest positions
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    settings: EngineSettings,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let choice = EngineChoice::new(invocation.registry, &[&options.engine], &options.settings)?;
    let info = &choice.engines[0].entry.info;
    if !info.explores {
        return Err(info.cannot_explore().into());
    }
    if options.heuristic.is_some() || options.limits.table_memory.is_some() {
        note("`explore` uses no heuristic, so `--heuristic` and `--table-memory` are ignored");
    }
    let files = &options.inputs.files;
    let page_file = OutputFile::new(options.html.as_deref(), Kind::Page, files)?;
    let dot_file = OutputFile::new(options.dot.as_deref(), Kind::Graph, files)?;
    if let (Some(page_file), Some(dot_file)) = (&page_file, &dot_file) {
        page_file.check_apart(dot_file)?;
    }
    let batch = Batch::new(invocation, &options.inputs, &options.limits, "depth")?
        .join(&options.settings.cluster, choice.takes(Setting::Processes))?;
    let page = Page::new(&batch, page_file, "explore");
    let graphs = dot_file.map(|file| {
        batch.gather(move |graphs: Vec<String>, _| match graphs.is_empty() {
            true => Ok(()),
            false => file.write(|out| {
                graphs
                    .iter()
                    .try_for_each(|it| out.write_all(it.as_bytes()))
            }),
        })
    });
    Ok(batch.run(&mut |job, printer| {
        let mut search = job.search.clone();
        if let Some(graphs) = &graphs {
            let began = Instant::now();
            let graph = draw_graph(job)?;
            lock(graphs).push(graph);
            search.limits.time = search
                .limits
                .time
                .map(|it| it.saturating_sub(began.elapsed()));
        }
        let engine = &choice.for_job(job)[0];
        let space = &job.run(&search, |search| job.puzzle.explore(search, engine))?;
        if space.stopped == Some(StopReason::Memory) {
            choice.suggest_after_memory(job, &space.engine, None);
        }
        let (heading, limit) = (&job.heading, &*job.drawing);
        let printed = printer.record(heading, space);
        page.add(
            heading,
            &ExploreSection {
                heading,
                space,
                limit,
            },
        );
        printed
    }))
}

fn draw_graph(job: &Job<'_>) -> Result<String, Failure> {
    let graph = job
        .puzzle
        .graph(&job.search, MOST_DRAWN)
        .map_err(|halt| match halt {
            Halt::Stopped(reason) => {
                let cause = format!("drawing the graph stopped {}", units::stop(reason));
                Failure::new(reason.into(), cause)
            }
            Halt::Failed(error) => error.into(),
        })?;
    Ok(dot(&job.heading, &graph.ok_or_else(too_large_to_draw)?))
}

fn too_large_to_draw() -> Failure {
    let [states, moves] = MOST_DRAWN.map(|most| units::count(most as u64));
    Failure::usage(
        format!(
            "the space is too large for `--dot`, which draws up to {states} states and {moves} moves"
        ),
        "add `--depth-limit N` to draw the states nearest the start",
    )
}
