//! Self-contained web pages: a solve to replay, a space by depth, and a comparison.
//!
//! Every word on a page goes through the template engine, which escapes it. The one script is
//! fixed and reads only numbers, so no name from a file can become markup or code.

pub mod board;
pub mod charts;

use std::fmt::Display;
use std::io::{self, Seek, Write};
use std::sync::{Arc, Mutex};

use askama::Template;
use tempfile::SpooledTempFile;

use super::batch::{Batch, Job};
use super::exit::Failure;
use super::output::{Heading, OutputFile, Printer, printable_lines, units};
use super::path::Path;
use crate::analysis::compare::Row;
use crate::run::lock;
use board::Board;

/// Sections wait in a temporary file once they take more memory than this.
const MOST_HELD: usize = 1 << 20;

/// The file that `--html` or `--dot` asks for, with a section for each instance. It is written when
/// the batch ends. If it was not asked for, adding to it does nothing.
pub struct Page(Option<Arc<Mutex<Sections>>>);

#[derive(Template)]
#[template(path = "sections.html")]
struct Sections {
    file: OutputFile,
    /// The command whose web page frames the sections. Graphs have no frame.
    command: Option<&'static str>,
    title: String,
    count: usize,
    markup: io::Result<SpooledTempFile>,
}

impl Page {
    pub fn new(batch: &Batch<'_>, file: Option<OutputFile>, command: Option<&'static str>) -> Self {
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
        let frame = self.command.map(|_| render(self)).unwrap_or_default();
        let (head, tail) = frame.split_once("<!-- sections -->").unwrap_or_default();
        self.file.write(|out| {
            let markup = self
                .markup
                .as_mut()
                .map_err(|it| io::Error::other(it.to_string()))?;
            markup.rewind()?;
            out.write_all(head.as_bytes())?;
            io::copy(markup, out)?;
            out.write_all(tail.as_bytes())
        })
    }
}

/// The title of a page about so many instances, of which one has `heading`.
pub fn page_title(heading: &Heading, instances: usize) -> String {
    match instances {
        1 => heading.title.as_ref().unwrap_or(&heading.file).clone(),
        _ => format!("{} instances", units::count(instances as u64)),
    }
}

/// A page may be written to a terminal, so it has no control characters.
pub fn render(template: &impl Display) -> String {
    printable_lines(&template.to_string())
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
    /// If there are none, the start is shown.
    pub paths: &'a [Path],
}
