//! `search check`: testing a plug-in against its promises.

use std::num::NonZeroUsize;

use clap::Args;

use crate::analysis::check::Check;
use crate::cli::arguments::{Inputs, Limits, quantities};
use crate::cli::batch::{Batch, Invocation};
use crate::cli::exit::{Exit, Failure};
use crate::cli::output::messages::note;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Walk a space whole up to N states, and sample a larger one
    #[arg(long, value_name = "N", value_parser = quantities::positive)]
    sample: Option<NonZeroUsize>,
    /// Choose another sample
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    if options.limits.table_memory.is_some() {
        note("`check` builds no pattern database, so `--table-memory` is ignored");
    }
    if options.inputs.after.is_some() || options.limits.depth_limit.is_some() {
        note(
            "`check` walks from the puzzle's own starts, so `--after` and `--depth-limit` are ignored",
        );
    }
    let mut check = Check::new().seed(options.seed);
    if let Some(states) = options.sample {
        check = check.sample_size(states.get());
    }
    let batch = Batch::new(invocation, &options.inputs, &options.limits, "depth")?;
    Ok(batch.run(&mut |job, printer| {
        let record = job.run(&job.search, |it| {
            job.puzzle.check(&check.clone().within(it))
        });
        printer.record(&job.heading, &record)
    }))
}
