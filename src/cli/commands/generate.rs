//! `search generate`: other starts for the rules and the goal of each instance.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clap::Args;

use crate::analysis::generate::{Generate, Generated, Sample};
use crate::cli::arguments::{Format, Inputs, hide, quantities};
use crate::cli::batch::Batch;
use crate::cli::exit::{Exit, Failure};
use crate::cli::inputs::Invocation;
use crate::cli::output::{Heading, Printer, messages, note, units};
use crate::puzzle::Cost;
use crate::run::StopReason;

/// Each depth of a range takes memory, and a line of output.
const LONGEST_RANGE: Cost = 100_000;

#[derive(Args)]
#[command(mut_args(hide(&["depth_limit", "after"])))]
pub struct Options {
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
    inputs: Inputs,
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
    if options.inputs.after.is_some() || options.inputs.limits.depth_limit.is_some() {
        let cause = "`generate` takes neither `--after` nor `--depth-limit`";
        let mend = "it makes its own starts, at the depths that `--depth` gives";
        return Err(Failure::usage(cause, mend));
    }
    Batch::new(invocation, &options.inputs, "depth")?.run(&mut |job, printer| {
        let starts = match options.hardest {
            true => Generate::hardest(&job.search),
            false => Generate::at_depths(&job.search, options.depth.iter().cloned().flatten()),
        };
        let starts = starts.instances(options.instances.get()).seed(options.seed);
        let starts = starts.unique(options.unique);
        let generated = job.run(&job.search, |_| job.puzzle.generate(&starts))?;
        let shortages = shortages(&generated, options);
        print(&generated, job.heading, printer)?;
        // The answer is the greatest depth that has a start.
        let deepest = found(&generated).last().map(|it| it.depth.to_string());
        let answer = deepest.or(Some("-1".to_owned()));
        match generated.stopped {
            Some(reason) => printer.end_record(reason.into(), None)?,
            None if shortages.is_empty() => printer.end_record(Exit::Success, answer)?,
            None => printer.end_record(Exit::Negative, answer)?,
        }
        let is_one_of_many = options.inputs.files.len() > 1 || job.heading.is_one_of_many;
        for remark in remarks(&generated, options, shortages) {
            match is_one_of_many {
                true => note(&format!("{}: {remark}", job.heading)),
                false => note(&remark),
            }
        }
        Ok(())
    })
}

type Starts = Generated<String>;

fn found(generated: &Starts) -> impl Iterator<Item = &Sample<String>> {
    generated.samples.iter().filter(|it| !it.starts.is_empty())
}

/// The text is a file that the program reads, so it has no heading.
fn print(generated: &Starts, heading: &Heading, printer: &mut Printer) -> Result<(), Failure> {
    messages::clear_progress();
    if printer.format != Format::Json {
        heading.note_assumptions();
    }
    for sample in found(generated) {
        printer.paragraph(configs(sample))?;
        for config in &sample.starts {
            let fields = heading.fields().both("depth", sample.depth);
            let fields = fields.both("uniform", sample.population.is_some());
            printer.row(&fields.both("config", config))?;
        }
    }
    Ok(())
}

/// How the starts differ from what was asked for, with any `shortages` among that.
fn remarks(generated: &Starts, options: &Options, shortages: Vec<String>) -> Vec<String> {
    let mut remarks = shortages;
    if found(generated).any(|sample| sample.population.is_none()) {
        let uneven = "the states are too many to count, so random walks found starts: \
            each depth is proved, but some starts are likelier than others";
        remarks.insert(0, uneven.to_owned());
    }
    if let Some(reason) = generated.stopped {
        let found: usize = found(generated).map(|sample| sample.starts.len()).sum();
        let why = match reason {
            StopReason::Incomplete => "; the walks find no more, and there may be none",
            StopReason::Memory | StopReason::Time if options.hardest => {
                "; `--hardest` must visit every state, but `--depth` need not"
            }
            _ => "",
        };
        let how = units::stop(reason);
        remarks.push(format!("stopped {how}, having found {found}{why}"));
    }
    remarks
}

/// A sentence for each depth at which too few starts exist.
fn shortages(generated: &Starts, options: &Options) -> Vec<String> {
    let whole = match (generated.stopped, &generated.samples[..]) {
        (None, []) => return vec!["no start can reach a goal".to_owned()],
        // The last one may have been cut short.
        (Some(_), [whole @ .., _]) | (_, whole) => whole,
    };
    let wanted = options.instances.get();
    let shortage = |sample: &Sample<String>| {
        let depth = sample.depth;
        if let Some(deepest) = generated.deepest.filter(|&deepest| deepest < depth) {
            return format!("no start is deeper than {deepest}");
        }
        let starts = match sample.starts.len() {
            0 => "no start has".to_owned(),
            1 => "only 1 start has".to_owned(),
            found => format!("only {found} starts have"),
        };
        let what = match (options.hardest, options.unique) {
            (false, false) => format!("depth {depth}"),
            (false, true) => format!("depth {depth} and one optimal solution"),
            (true, false) => format!("the greatest depth, {depth}"),
            (true, true) => format!("the greatest depth, {depth}, and one optimal solution"),
        };
        format!("{starts} {what}; you asked for {wanted}")
    };
    let short = whole.iter().filter(|sample| sample.starts.len() < wanted);
    short.map(shortage).collect()
}

/// The configs of one depth, under a comment that says how they were chosen.
fn configs(sample: &Sample<String>) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let (depth, chosen) = (sample.depth, units::count(sample.starts.len() as u64));
        write!(f, "// Starts whose least cost is {depth}: {chosen}")?;
        match sample.population {
            Some(all) => write!(f, " of {}", units::count(all))?,
            None => write!(f, ", from random walks")?,
        }
        let lines = sample.starts.iter().flat_map(|config| ["\n", config]);
        for character in lines.flat_map(str::chars) {
            // A control character can only stand in a string, where its escape means the same.
            match character.is_control() && !matches!(character, '\n' | '\t') {
                true => write!(f, "{}", character.escape_unicode())?,
                false => write!(f, "{character}")?,
            }
        }
        Ok(())
    })
}
