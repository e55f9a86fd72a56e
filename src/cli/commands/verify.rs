//! `search verify`: replaying anyone's solution.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::solve::wants_steps;
use crate::cli::arguments::{Format, Inputs, hide};
use crate::cli::batch::Batch;
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{Page, SolveSection};
use crate::cli::inputs::Invocation;
use crate::cli::output::{Fields, OutputFile, PAGE, Record, note, style};
use crate::cli::path::{DrawingLimit, Path};
use crate::config::{Text, spelling::counted};

#[derive(Args)]
#[command(mut_args(hide(&["table_memory", "cache_dir", "symmetry"])))]
#[command(mut_args(hide(&["node_limit", "depth_limit", "threads"])))]
pub struct Options {
    /// The solution, in the puzzle's notation
    #[arg(long, allow_hyphen_values = true)]
    #[arg(required_unless_present = "moves_file")]
    moves: Option<String>,
    /// A file that holds the solution
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    moves_file: Option<PathBuf>,
    /// Draw each position
    #[arg(long)]
    steps: bool,
    /// Write a page that plays the legal moves
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let (inputs, limits) = (&options.inputs, &options.inputs.limits);
    let idle = [limits.node_limit, limits.depth_limit, limits.table_memory];
    if idle.iter().any(Option::is_some) {
        note("`verify` does not search, so limits on nodes, depth and tables are ignored");
    }
    let files = inputs.files.iter().chain(&options.moves_file);
    let page_file = OutputFile::new(options.html.as_deref(), PAGE, files)?;
    let has_steps = wants_steps(options.steps, inputs.format);
    let shows_moves =
        has_steps || page_file.is_some() || matches!(inputs.format, Format::Json | Format::Csv);
    let batch = Batch::new(invocation, inputs, "move")?;
    let moves = match &options.moves_file {
        Some(file) => Text::decode(&invocation.read(file)?),
        None => Text::decode(options.moves.as_deref().unwrap_or_default().as_bytes()),
    };
    let moves = moves.map_err(|error| Failure::from(error).about("the moves"))?;
    let page = Page::new(&batch, page_file, "solve");
    batch.run(&mut |job, printer| {
        let budget = job.search.budget();
        let mut record = Verified::default();
        match job.puzzle.replay(moves.as_str(), &budget)? {
            None => record.reason = Some("the puzzle has no start".to_owned()),
            Some(mut best) => {
                record.position = best.legal.last_text()?;
                if shows_moves {
                    best.legal.write_moves(Some(&budget))?;
                }
                let moves = counted(best.legal.length(), "legal move");
                let short = format!("the goal is not reached after {moves}");
                record.reason = best.fault().or((!best.reaches_goal).then_some(short));
                record.illegal = best.bad_move.map(|bad| bad.written);
                record.legal = Some(best.legal);
            }
        }
        if has_steps {
            printer.keep(job.heading, &record)?;
            record.steps = Some(job.drawing);
        }
        let printed = printer.record(job.heading, &record);
        let section = SolveSection {
            job,
            verdict: record.verdict(),
            search: None,
            paths: record.legal.as_slice(),
        };
        page.add(job.heading, &section);
        printed
    })
}

#[derive(Default)]
struct Verified<'a> {
    /// Why the moves are no solution.
    reason: Option<String>,
    /// The legal moves from the best of the starts, if there is a start.
    legal: Option<Path>,
    /// The move after those, as it was written.
    illegal: Option<String>,
    /// Where the legal moves lead.
    position: String,
    /// When drawing must end, if each position is to be drawn.
    steps: Option<&'a DrawingLimit>,
}

impl Verified<'_> {
    /// The outcome in a sentence.
    fn verdict(&self) -> String {
        match (&self.reason, &self.legal) {
            (None, Some(it)) => {
                format!("Valid: {}, cost {}", counted(it.length(), "move"), it.cost)
            }
            (reason, _) => format!("Invalid: {}", reason.as_deref().unwrap_or_default()),
        }
    }
}

impl Record for Verified<'_> {
    fn outcome(&self) -> (Exit, Option<String>) {
        match self.reason {
            None => (Exit::Success, Some("valid".to_owned())),
            Some(_) => (Exit::Negative, Some("invalid".to_owned())),
        }
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.legal.as_ref().zip(self.steps) {
            Some((path, limit)) => path.draw_steps(limit, out)?,
            None => style::drawing(out, &self.position)?,
        }
        style::line(out, self.style(), self.verdict())
    }

    fn lines(&self) -> Vec<Fields<'_>> {
        let (path, written) = (self.legal.as_ref(), self.illegal.as_ref());
        let number = written.and(path).map(|path| path.length() + 1);
        let illegal = written.map(|written| json!({"number": number, "written": written}));
        let fields = Fields::default()
            .both("status", self.outcome().1)
            .both("reason", &self.reason)
            .json_if_some("illegal_move", illegal)
            .followed_by(path.map(|it| it.fields(self.steps)).unwrap_or_default())
            .json("position", &self.position)
            .csv("illegal_move", number)
            .csv("cost", path.map(|path| path.cost))
            .csv("start", path.map(|path| &path.start))
            .csv("moves", path.map(|path| &path.spaced));
        vec![fields]
    }
}
