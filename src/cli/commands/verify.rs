//! `search verify`: replaying anyone's solution.

use std::path::PathBuf;

use clap::Args;

use super::solve::wants_steps;
use crate::cli::arguments::{Format, Inputs, Limits};
use crate::cli::batch::{Batch, Invocation};
use crate::cli::exit::{Exit, Failure};
use crate::cli::html::{Page, SolveSection};
use crate::cli::output::file::{Kind, OutputFile};
use crate::cli::output::messages::note;
use crate::cli::records::VerifyRecord;
use crate::config::Text;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The solution, in the puzzle's notation
    #[arg(
        long,
        allow_hyphen_values = true,
        required_unless_present = "moves_file"
    )]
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
    limits: Limits,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    let Options { inputs, limits, .. } = options;
    if limits
        .node_limit
        .or(limits.depth_limit)
        .or(limits.table_memory)
        .is_some()
    {
        note("`verify` does not search, so limits on nodes, depth and tables are ignored");
    }
    let files = inputs.files.iter().chain(&options.moves_file);
    let page_file = OutputFile::new(options.html.as_deref(), Kind::Page, files)?;
    let has_steps = wants_steps(options.steps, inputs.format);
    let shows_moves =
        has_steps || page_file.is_some() || matches!(inputs.format, Format::Json | Format::Csv);
    let batch = Batch::new(invocation, inputs, limits, "move")?;
    let moves = match &options.moves_file {
        Some(file) => Text::decode(&batch.sources.read(file)?),
        None => Text::decode(options.moves.as_deref().unwrap_or_default().as_bytes()),
    };
    let moves = moves.map_err(|error| Failure::from(error).about("the moves"))?;
    let page = Page::new(&batch, page_file, "solve");
    Ok(batch.run(&mut |job, printer| {
        let budget = job.search.budget();
        let mut record = VerifyRecord::new(job.puzzle.replay(moves.as_str(), &budget)?)?;
        if shows_moves {
            record.played.write_moves(&|| budget.poll())?;
        }
        if has_steps {
            printer.keep(&job.heading, &record)?;
            record.played.add_steps(&job.drawing);
        }
        let printed = printer.record(&job.heading, &record);
        let section = SolveSection {
            heading: &job.heading,
            verdict: record.verdict(),
            search: None,
            paths: std::slice::from_ref(&record.played),
            start: None,
            limit: &job.drawing,
        };
        page.add(&job.heading, &section);
        printed
    }))
}
