//! Self-contained web pages: a solve to replay, a space by depth, and a comparison.
//!
//! Every word on a page goes through the template engine, which escapes it. The one script is
//! fixed and reads only numbers, so no name from a file can become markup or code.

mod board;
mod charts;
mod sprite;

use std::fmt::Display;
use std::io::{self, Seek, Write};
use std::sync::{Arc, Mutex};

use askama::Template;
use tempfile::SpooledTempFile;

use crate::analysis::compare::{Comparison, DepthRow, Row, Status, Summary};
use crate::cli::batch::{Batch, Job};
use crate::cli::exit::Failure;
use crate::cli::output::file::OutputFile;
use crate::cli::output::style::printable_lines;
use crate::cli::output::{Heading, Printer, units};
use crate::cli::records::compare::{self, Measure};
use crate::cli::records::path::Path;
use crate::run::{Exploration, lock};
use board::Board;
use charts::Plot;

/// Sections wait in a temporary file once they take more memory than this.
const MOST_HELD: usize = 1 << 20;

/// The page that `--html` asks for, which is written when the batch ends. If it was not asked for,
/// adding to it does nothing.
pub struct Page(Option<Arc<Mutex<Sections>>>);

#[derive(Template)]
#[template(path = "sections.html")]
struct Sections {
    file: OutputFile,
    command: &'static str,
    title: String,
    count: usize,
    markup: io::Result<SpooledTempFile>,
}

impl Page {
    pub fn new(batch: &Batch<'_>, file: Option<OutputFile>, command: &'static str) -> Self {
        let sections = file.map(|file| Sections {
            file,
            command,
            title: String::new(),
            count: 0,
            markup: Ok(SpooledTempFile::new(MOST_HELD)),
        });
        Self(sections.map(|sections| batch.gather(sections, Sections::write)))
    }

    pub fn add(&self, heading: &Heading, section: &impl Display) {
        let Some(sections) = &self.0 else { return };
        let section = render(section);
        let mut sections = lock(sections);
        sections.count += 1;
        sections.title = page_title(heading, sections.count);
        if let Ok(markup) = &mut sections.markup
            && let Err(error) = writeln!(markup, "{section}")
        {
            sections.markup = Err(error);
        }
    }
}

impl Sections {
    fn write(&mut self, _: &mut Printer) -> Result<(), Failure> {
        if self.count == 0 {
            return Ok(());
        }
        let frame = render(self);
        let (head, tail) = frame.split_once("<!-- sections -->").unwrap_or_default();
        self.file.write(|out| {
            let markup = (self.markup.as_mut()).map_err(|it| io::Error::other(it.to_string()))?;
            markup.rewind()?;
            out.write_all(head.as_bytes())?;
            io::copy(markup, out)?;
            out.write_all(tail.as_bytes())
        })
    }
}

/// The title of a page about so many instances, of which one has `heading`.
fn page_title(heading: &Heading, instances: usize) -> String {
    match instances {
        1 => heading.title.as_ref().unwrap_or(&heading.file).clone(),
        _ => format!("{} instances", units::count(instances as u64)),
    }
}

/// A page may be written to a terminal, so it has no control characters.
pub fn render(template: &impl Display) -> String {
    printable_lines(&template.to_string())
}

/// One instance's space.
#[derive(Template)]
#[template(path = "explore.html")]
pub struct ExploreSection<'a> {
    pub job: &'a Job<'a>,
    pub space: &'a Exploration<Path>,
}

impl ExploreSection<'_> {
    pub fn deepest(&self) -> usize {
        self.space.depths.len().saturating_sub(1)
    }
}

/// One instance's result.
#[derive(Template)]
#[template(path = "solve.html")]
pub struct SolveSection<'a> {
    pub job: &'a Job<'a>,
    /// The outcome in a line.
    pub verdict: String,
    /// The search that found the paths, if one did.
    pub search: Option<&'a Row>,
    pub paths: &'a [Path],
    /// Shown if there are no paths.
    pub start: Option<Path>,
}

/// Up to this many instances get a table each. More get a line each.
const MOST_TABLES: usize = 20;

/// Past this many lines, CSV serves better than a page.
const MOST_LINES: usize = 1000;

/// A comparison: its terms, then what holds over all the instances, then the details.
#[derive(Template)]
#[template(path = "compare.html")]
pub struct ComparisonPage<'a> {
    pub command: &'a str,
    /// The limits, the machine and the version, each after its name.
    pub terms: &'a [(&'static str, String)],
    pub instances: Vec<(&'a Heading, &'a Comparison)>,
    pub summary: &'a Summary,
    /// Empty unless the instances were grouped by depth.
    pub depths: &'a [DepthRow],
}

impl ComparisonPage<'_> {
    fn title(&self) -> String {
        page_title(self.instances[0].0, self.instances.len())
    }

    fn labels(&self) -> Vec<&str> {
        compare::labels(self.summary)
    }

    fn baseline(&self) -> &str {
        self.summary.baseline.as_deref().unwrap_or_default()
    }

    /// The run of `label` on each instance, unless it could not run.
    fn runs(&self, label: &str) -> impl Iterator<Item = Option<&Row>> {
        let ran = |row: &&Row| !matches!(row.status, Status::Unsupported(_));
        (self.instances.iter()).map(move |(_, comparison)| comparison.row(label).filter(ran))
    }

    fn charts(&self) -> Vec<Plot> {
        let (labels, baseline) = (self.labels(), self.baseline());
        let series = |&label| (label, self.runs(label).flatten().collect());
        let all = Vec::from_iter(labels.iter().map(series));
        let mut plots = Vec::new();
        if self.instances.len() > 1 {
            plots.push(charts::solved_by_time(&all, self.instances.len()));
            for label in labels.iter().filter(|&&label| label != baseline) {
                let pairs = self.runs(baseline).zip(self.runs(label));
                let pairs = Vec::from_iter(pairs.filter_map(|(x, y)| x.zip(y)));
                plots.extend((!pairs.is_empty()).then(|| charts::against(baseline, label, &pairs)));
            }
        }
        plots.extend(charts::spreads(&all));
        plots
    }

    fn depth_chart(&self, measure: &Measure) -> Plot {
        let point = |row: &DepthRow| Some((row.depth as f64, (measure.mean)(row)?));
        let series = |label| {
            // A mean over only the easier instances would bend the line the wrong way.
            let is_drawn = |row: &&DepthRow| row.label == label && row.solved == row.instances;
            let points = self.depths.iter().filter(is_drawn).filter_map(point);
            (label, points.collect())
        };
        let all = Vec::from_iter(self.labels().into_iter().map(series));
        charts::means_by_depth(measure.title, measure.unit, &all)
    }
}
