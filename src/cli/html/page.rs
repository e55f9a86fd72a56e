//! A page with a section for each instance: its solutions to play, step and scrub, or its states
//! by depth.

use std::io::{self, Seek, Write};
use std::sync::{Arc, Mutex};

use askama::Template;
use tempfile::SpooledTempFile;

use super::board::Board;
use super::charts;
use super::figures::{self, page_title, render};
use crate::analysis::compare::Row;
use crate::cli::batch::Batch;
use crate::cli::exit::Failure;
use crate::cli::output::Heading;
use crate::cli::output::file::OutputFile;
use crate::cli::records::{DrawingLimit, ExploreRecord, Path, Positions};
use crate::puzzle::Cost;
use crate::run::lock;

/// Sections wait in a temporary file once they take more memory than this.
const MOST_HELD: usize = 1 << 20;

/// The page that `--html` asks for, which is written when the batch ends. If it was not asked for,
/// adding to it does nothing.
pub struct Page(Option<Arc<Mutex<Option<Sections>>>>);

struct Sections {
    markup: io::Result<SpooledTempFile>,
    first: Heading,
    count: usize,
}

#[derive(Template)]
#[template(path = "sections.html")]
struct Frame {
    title: String,
    command: &'static str,
    has_replays: bool,
}

impl Page {
    pub fn new(batch: &Batch<'_>, file: Option<OutputFile>, command: &'static str) -> Self {
        Self(file.map(|file| {
            batch.gather(move |sections: Option<Sections>, _| {
                sections.map_or(Ok(()), |sections| sections.write(&file, command))
            })
        }))
    }

    pub fn add(&self, heading: &Heading, section: &impl Template) {
        let Some(gathered) = &self.0 else { return };
        let section = render(section);
        let mut gathered = lock(gathered);
        let sections = gathered.get_or_insert_with(|| Sections {
            markup: Ok(SpooledTempFile::new(MOST_HELD)),
            first: heading.clone(),
            count: 0,
        });
        sections.count += 1;
        if let Ok(markup) = &mut sections.markup
            && let Err(error) = writeln!(markup, "{section}")
        {
            sections.markup = Err(error);
        }
    }
}

impl Sections {
    fn write(self, file: &OutputFile, command: &'static str) -> Result<(), Failure> {
        let frame = render(&Frame {
            title: page_title(Some(&self.first), self.count),
            command,
            has_replays: command == "solve",
        });
        let (head, tail) = frame.split_once("<!-- sections -->").unwrap_or_default();
        file.write(|out| {
            let mut markup = self.markup?;
            markup.rewind()?;
            out.write_all(head.as_bytes())?;
            io::copy(&mut markup, out)?;
            out.write_all(tail.as_bytes())
        })
    }
}

/// One instance's space.
#[derive(Template)]
#[template(path = "explore.html")]
pub struct ExploreSection<'a> {
    pub heading: &'a Heading,
    pub space: &'a ExploreRecord,
    pub limit: &'a DrawingLimit,
}

/// One instance's result.
#[derive(Template)]
#[template(path = "solve.html")]
pub struct SolveSection<'a> {
    pub heading: &'a Heading,
    /// The outcome in a line.
    pub verdict: String,
    /// The search that found the paths, if one did.
    pub search: Option<&'a Row>,
    pub paths: &'a [Path],
    /// Shown if there are no paths.
    pub start: Option<Positions>,
    pub limit: &'a DrawingLimit,
}

/// A solution to step through.
struct Replay<'a> {
    markup: String,
    start: Option<&'a str>,
    cost: Cost,
    /// The moves that are drawn.
    moves: Vec<&'a str>,
    undrawn: u64,
}

impl SolveSection<'_> {
    fn replays(&self) -> impl Iterator<Item = Replay<'_>> {
        self.paths.iter().map(|path| {
            let Board { markup, moves } = Board::of(&path.positions, self.limit);
            let moves = Vec::from_iter(path.moves.iter().take(moves));
            Replay {
                markup,
                start: path.start.as_deref(),
                cost: path.cost,
                undrawn: (path.length() - moves.len()) as u64,
                moves,
            }
        })
    }

    fn start_board(&self) -> Option<Board> {
        Some(Board::of(self.start.as_ref()?, self.limit))
    }
}
