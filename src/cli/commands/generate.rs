//! `search generate`: other starts for the rules and the goal of each instance.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clap::Args;

use crate::analysis::generate::{Generate, Generated, Sample};
use crate::cli::arguments::{Format, Inputs, Limits, quantities};
use crate::cli::batch::{Batch, Invocation};
use crate::cli::exit::{Exit, Failure};
use crate::cli::output::{Printable, messages, units};
use crate::cli::records::GenerateRecord;
use crate::puzzle::Cost;
use crate::run::StopReason;

/// Each depth of a range takes memory, and a line of output.
const LONGEST_RANGE: Cost = 100_000;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The least cost of each start, such as 20, or 2,4,6, or 1-10
    #[arg(long, alias = "depths", value_name = "D", value_delimiter = ',', value_parser = depths)]
    #[arg(required_unless_present = "hardest", allow_negative_numbers = true)]
    depth: Vec<RangeInclusive<Cost>>,
    /// The starts that are farthest from the goal, in place of --depth
    #[arg(long, conflicts_with = "depth")]
    hardest: bool,
    /// Keep only the starts that have one optimal solution
    #[arg(long)]
    unique: bool,
    /// How many starts to print for each depth
    #[arg(long, value_name = "N", default_value = "1", value_parser = quantities::positive)]
    instances: NonZeroUsize,
    /// Choose other starts
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
}

fn depths(text: &str) -> Result<RangeInclusive<Cost>, String> {
    let ends = ["..=", "..", "-"].map(|sign| text.split_once(sign));
    let (first, last) = ends.into_iter().flatten().next().unwrap_or((text, text));
    let (Ok(first), Ok(last)) = (first.trim().parse::<Cost>(), last.trim().parse::<Cost>()) else {
        return Err("write a whole number such as 20, or a range such as 1-10".to_owned());
    };
    match last.checked_sub(first) {
        None => Err(format!("write the lower depth first, as in {last}-{first}")),
        Some(LONGEST_RANGE..) => Err(format!("a range holds at most {LONGEST_RANGE} depths")),
        Some(_) => Ok(first..=last),
    }
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    if options.inputs.after.is_some() || options.limits.depth_limit.is_some() {
        return Err(Failure::usage(
            "`generate` takes neither `--after` nor `--depth-limit`",
            "it makes its own starts, at the depths that `--depth` gives",
        ));
    }
    let batch = Batch::new(invocation, &options.inputs, &options.limits, "depth")?;
    let is_one_of_many = options.inputs.files.len() > 1;
    Ok(batch.run(&mut |job, printer| {
        let starts = match options.hardest {
            true => Generate::hardest(&job.search),
            false => Generate::at_depths(&job.search, options.depth.iter().cloned().flatten()),
        };
        let wanted = options.instances.get();
        let starts = starts.instances(wanted).seed(options.seed);
        let starts = starts.unique(options.unique);
        let generated = job.run(&job.search, |_| job.puzzle.generate(&starts))?;
        let record = GenerateRecord { generated, wanted };
        messages::clear_progress();
        if printer.format() == Format::Text {
            job.heading.note_assumptions();
            record
                .paragraphs()
                .try_for_each(|text| printer.paragraph(text))?;
        } else {
            printer.record(&job.heading, &record)?;
        }
        for remark in remarks(&record.generated, options) {
            match is_one_of_many || job.heading.is_one_of_many {
                true => messages::note(&format!("{}: {remark}", job.heading)),
                false => messages::note(&remark),
            }
        }
        Ok(record.exit())
    }))
}

/// How the starts differ from what was asked for.
fn remarks(generated: &Generated<String>, options: &Options) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut samples = &generated.samples[..];
    if samples
        .iter()
        .any(|it| it.population.is_none() && !it.starts.is_empty())
    {
        let remark = "the states are too many to count, so random walks found starts: \
                      each depth is proved, but some starts are likelier than others";
        remarks.push(remark.to_owned());
    }
    if generated.stopped.is_some() {
        // The last one may have been cut short.
        samples = samples.split_last().map_or(samples, |(_, whole)| whole);
    } else if samples.is_empty() {
        remarks.push("no start can reach a goal".to_owned());
    }
    let is_short = |sample: &&Sample<String>| sample.starts.len() < options.instances.get();
    remarks.extend(samples.iter().filter(is_short).map(|sample| {
        match generated.deepest.filter(|&deepest| deepest < sample.depth) {
            Some(deepest) => format!("no start is deeper than {deepest}"),
            None => shortage(sample, options),
        }
    }));
    remarks.extend(generated.stopped.map(|reason| {
        let found: usize = generated.samples.iter().map(|it| it.starts.len()).sum();
        let why = match reason {
            StopReason::Incomplete => "; the walks find no more, and there may be none",
            StopReason::Memory | StopReason::Time if options.hardest => {
                "; `--hardest` must visit every state, but `--depth` need not"
            }
            _ => "",
        };
        format!("stopped {}, having found {found}{why}", units::stop(reason))
    }));
    remarks
}

fn shortage(sample: &Sample<String>, options: &Options) -> String {
    let (starts, have) = match sample.starts.len() {
        0 => ("no start".to_owned(), "has"),
        1 => ("only 1 start".to_owned(), "has"),
        found => (format!("only {found} starts"), "have"),
    };
    let unique = match options.unique {
        true => " and one optimal solution",
        false => "",
    };
    let greatest = match options.hardest {
        true => "the greatest depth,",
        false => "depth",
    };
    let (depth, wanted) = (sample.depth, options.instances);
    let comma = if options.hardest && options.unique {
        ","
    } else {
        ""
    };
    format!("{starts} {have} {greatest} {depth}{comma}{unique}; you asked for {wanted}")
}
