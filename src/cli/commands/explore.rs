//! `search explore`: the states that legal moves reach, counted by depth.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use askama::Template;
use clap::Args;

use crate::cli::arguments::{EngineSettings, Inputs, heuristic, hide};
use crate::cli::batch::{Batch, Job};
use crate::cli::engines::suggest_after_memory;
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{Page, board::Board, charts};
use crate::cli::inputs::Invocation;
use crate::cli::output::{Fields, GRAPH, List, OutputFile, PAGE, Record, note, style, units};
use crate::cli::path::Path;
use crate::run::{Exploration, HeuristicChoice, StopReason, lock};

/// The length of the longest bar in text.
const BAR: f64 = 40.0;

#[derive(Args)]
#[command(mut_args(hide(&["table_memory", "cache_dir", "weight", "width"])))]
pub struct Options {
    /// One of those that `list` says can explore
    #[arg(long, value_name = "NAME", default_value = "auto")]
    engine: String,
    #[arg(long, value_parser = heuristic, hide = true)]
    heuristic: Option<HeuristicChoice>,
    /// Write a small space as a Graphviz graph
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Write a page with a chart and the farthest positions
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: EngineSettings,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let mut batch = Batch::new(invocation, &options.inputs, "depth")?;
    batch.choose(&[&options.engine], &options.settings)?;
    if !batch.engines[0].info.explores {
        return Err(batch.engines[0].info.cannot_explore().into());
    }
    if options.heuristic.is_some() || options.inputs.limits.table_memory.is_some() {
        note("`explore` uses no heuristic, so `--heuristic` and `--table-memory` are ignored");
    }
    let files = &options.inputs.files;
    let page_file = OutputFile::new(options.html.as_deref(), PAGE, files)?;
    let dot_file = OutputFile::new(options.dot.as_deref(), GRAPH, files)?;
    if let (Some(page_file), Some(dot_file)) = (&page_file, &dot_file) {
        page_file.check_apart(dot_file)?;
    }
    let page = Page::new(&batch, page_file, "explore");
    let graphs = dot_file.map(|file| batch.gather(file, |file, _| file.write("", "")));
    batch.run(&mut |job, printer| {
        let mut search = job.search.clone();
        if let Some(graphs) = &graphs {
            let began = Instant::now();
            let title = job.heading.to_string();
            let graph = job.puzzle.graph(&title, &search.budget())?;
            lock(graphs).add(&graph);
            let time = &mut search.limits.time;
            *time = time.map(|it| it.saturating_sub(began.elapsed()));
        }
        let space = &job.run(&search, |it| job.puzzle.explore(it, &job.engines[0]))?;
        if space.stopped == Some(StopReason::Memory) {
            suggest_after_memory(&job.puzzle.offers(), &space.engine, None);
        }
        let explored = Explored { job, space };
        let printed = printer.record(job.heading, &explored);
        page.add(job.heading, &explored);
        printed
    })
}

/// One instance's space, which is also its section of a page.
#[derive(Template)]
#[template(path = "explore.html")]
struct Explored<'a> {
    job: &'a Job<'a>,
    space: &'a Exploration<Path>,
}

impl Explored<'_> {
    fn deepest(&self) -> usize {
        self.space.depths.len().saturating_sub(1)
    }

    fn farthest_texts(&self) -> impl Iterator<Item = String> {
        let farthest = self.space.farthest.iter();
        farthest.flat_map(|state| state.texts(self.job.drawing))
    }
}

impl Record for Explored<'_> {
    fn outcome(&self) -> (Exit, Option<String>) {
        match self.space.stopped {
            None => (Exit::Success, Some(self.space.states().to_string())),
            Some(reason) => (reason.into(), None),
        }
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
        let how = space.stopped.map(units::stop);
        let opening = how.map_or("Complete:".into(), |how| format!("Stopped {how}: at least"));
        style::line(out, self.style(), format!("{opening} {found}"))?;
        let work = units::work(&space.stats);
        style::line(out, style::FAINT, format!("{}: {work}", space.engine))
    }

    fn lines(&self) -> Vec<Fields<'_>> {
        let space = self.space;
        let fields = Fields::default()
            .both("engine", &space.engine)
            .both("status", space.stopped.map_or("complete", |_| "stopped"))
            .both("reason", space.stopped.map(|reason| reason.to_string()))
            .both("states", space.states())
            .both("depths", &space.depths)
            .json("farthest", List(|| self.farthest_texts()))
            .stats(&space.stats);
        let field = |classes| Fields::default().both("classes", classes);
        vec![fields.followed_by(space.classes.map(field).unwrap_or_default())]
    }
}
