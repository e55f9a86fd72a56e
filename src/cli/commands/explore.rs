//! `search explore`: the states that legal moves reach, counted by depth.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use crate::cli::arguments::{EngineSettings, Inputs, Limits, heuristic, hide};
use crate::cli::batch::Batch;
use crate::cli::engine_choice::{choose, suggest_after_memory};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{ExploreSection, Page};
use crate::cli::inputs::Invocation;
use crate::cli::output::file::{GRAPH, OutputFile, PAGE};
use crate::cli::output::messages::note;
use crate::cli::output::style::{self, FAINT, GOOD, UNSURE};
use crate::cli::output::{Fields, Lines, List, Record, units};
use crate::run::{HeuristicChoice, StopReason, lock};

/// The length of the longest bar in text.
const BAR: f64 = 40.0;

#[derive(Args)]
#[command(mut_args(hide(&["table_memory", "cache_dir", "weight", "width"])))]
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
    let engines = choose(invocation.registry, &[&options.engine], &options.settings)?;
    let info = &engines[0].entry.info;
    if !info.explores {
        return Err(info.cannot_explore().into());
    }
    if options.heuristic.is_some() || options.limits.table_memory.is_some() {
        note("`explore` uses no heuristic, so `--heuristic` and `--table-memory` are ignored");
    }
    let files = &options.inputs.files;
    let page_file = OutputFile::new(options.html.as_deref(), PAGE, files)?;
    let dot_file = OutputFile::new(options.dot.as_deref(), GRAPH, files)?;
    if let (Some(page_file), Some(dot_file)) = (&page_file, &dot_file) {
        page_file.check_apart(dot_file)?;
    }
    let batch = Batch::new(invocation, &options.inputs, &options.limits, "depth")?
        .with(engines, &options.settings)?;
    let page = Page::new(&batch, page_file, "explore");
    let graphs = dot_file.map(|file| {
        batch.gather((file, String::new()), |(file, graphs), _| {
            match graphs.is_empty() {
                true => Ok(()),
                false => file.write(|out| out.write_all(graphs.as_bytes())),
            }
        })
    });
    Ok(batch.run(&mut |job, printer| {
        let mut search = job.search.clone();
        if let Some(graphs) = &graphs {
            let began = Instant::now();
            let graph = (job.puzzle).graph(&job.heading.to_string(), &search.budget())?;
            lock(graphs).1 += &graph;
            search.limits.time = (search.limits.time).map(|it| it.saturating_sub(began.elapsed()));
        }
        let space = &job.run(&search, |it| job.puzzle.explore(it, &job.engines[0]))?;
        if space.stopped == Some(StopReason::Memory) {
            suggest_after_memory(&job.puzzle.offers(), &space.engine, None);
        }
        let explored = ExploreSection { job, space };
        let printed = printer.record(job.heading, &explored);
        page.add(job.heading, &explored);
        printed
    }))
}

impl ExploreSection<'_> {
    fn farthest_texts(&self) -> impl Iterator<Item = String> {
        let farthest = self.space.farthest.iter();
        farthest.flat_map(|state| state.texts(self.job.drawing))
    }
}

impl Record for ExploreSection<'_> {
    fn exit(&self) -> Exit {
        self.space.stopped.map_or(Exit::Success, Exit::from)
    }

    fn answer(&self) -> Option<String> {
        let space = self.space;
        space.stopped.is_none().then(|| space.states().to_string())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (space, deepest) = (self.space, self.deepest());
        let widest = space.depths.iter().copied().max().unwrap_or(1) as f64;
        let rows = space.depths.iter().enumerate().map(|(depth, &states)| {
            let bar = "#".repeat((states as f64 / widest * BAR).round() as usize);
            vec![depth.to_string(), units::count(states), bar]
        });
        writeln!(out, "{}", style::table(&["depth>", "states>", ""], rows))?;
        for state in self.farthest_texts() {
            writeln!(out, "At depth {deepest}:")?;
            style::drawing(out, &state)?;
        }
        let mut found = format!("{} states", units::count(space.states()));
        if let Some(classes) = space.classes {
            found += &format!(" ({} up to symmetry)", units::count(classes));
        }
        found += &format!(", to depth {deepest}");
        match space.stopped.map(units::stop) {
            None => style::line(out, GOOD, format!("Complete: {found}"))?,
            Some(how) => style::line(out, UNSURE, format!("Stopped {how}: at least {found}"))?,
        }
        let work = units::work(&space.stats);
        style::line(out, FAINT, format!("{}: {work}", space.engine))
    }

    fn lines(&self) -> Lines<'_> {
        let space = self.space;
        let fields = Fields::default()
            .both("engine", &space.engine)
            .both("status", space.stopped.map_or("complete", |_| "stopped"))
            .both("reason", space.stopped.map(|reason| reason.to_string()))
            .both("states", space.states())
            .both("depths", &space.depths)
            .json("farthest", List(|| self.farthest_texts()))
            .stats(&space.stats);
        match space.classes {
            Some(classes) => fields.both("classes", classes).into(),
            None => fields.into(),
        }
    }
}
