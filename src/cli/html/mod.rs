//! Self-contained web pages: a solve to replay, a space by depth, and a comparison.
//!
//! Every word on a page goes through the template engine, which escapes it. The one script is
//! fixed and reads only numbers, so no name from a file can become markup or code.

pub mod board;
pub mod charts;

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use askama::Template;

use super::batch::{Batch, Job};
use super::exit::Failure;
use super::output::{Heading, OutputFile, Printer, printable_lines, units};
use super::path::Path;
use crate::analysis::compare::Row;
use crate::run::lock;
use board::Board;

/// The page that `--html` asks for, with a section for each instance. It is written when the batch
/// ends. If it was not asked for, adding to it does nothing.
pub struct Page(Option<Arc<Mutex<Frame>>>);

/// What stands around the sections.
#[derive(Template)]
#[template(path = "sections.html")]
struct Frame {
    file: OutputFile,
    command: &'static str,
    title: String,
}

impl Page {
    pub fn new(batch: &Batch<'_>, file: Option<OutputFile>, command: &'static str) -> Self {
        let frame = file.map(|file| Frame {
            file,
            command,
            title: String::new(),
        });
        Self(frame.map(|frame| batch.gather(frame, Frame::write)))
    }

    pub fn add(&self, heading: &Heading, section: &impl Display) {
        let Some(frame) = &self.0 else { return };
        let section = render(section);
        let mut frame = lock(frame);
        frame.file.add(&section);
        frame.title = page_title(heading, frame.file.sections);
    }
}

impl Frame {
    fn write(&mut self, _: &mut Printer) -> Result<(), Failure> {
        if self.file.sections == 0 {
            return Ok(());
        }
        let frame = render(self);
        let (head, tail) = frame.split_once("<!-- sections -->").unwrap_or_default();
        self.file.write(head, tail)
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
