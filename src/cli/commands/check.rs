//! `search check`: testing a plug-in against its promises.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use clap::Args;

use crate::analysis::check::{Check, CheckReport, Contract, Counterexample, Verdict, shortened};
use crate::cli::arguments::{Inputs, hide, quantities};
use crate::cli::batch::Batch;
use crate::cli::exit::{Exit, Failure};
use crate::cli::inputs::Invocation;
use crate::cli::output::style::{self, BAD, FAINT, GOOD, UNSURE, printable};
use crate::cli::output::{Fields, List, Record, note, units};

#[derive(Args)]
#[command(mut_args(hide(&["table_memory", "cache_dir", "depth_limit", "symmetry", "after"])))]
pub struct Options {
    /// Walk a space whole up to N states, and sample a larger one
    #[arg(long, value_name = "N", value_parser = quantities::positive)]
    sample: Option<NonZeroUsize>,
    /// Choose another sample
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(invocation: &Invocation<'_>, options: &Options) -> Result<Exit, Failure> {
    if options.inputs.limits.table_memory.is_some() {
        note("`check` builds no pattern database, so `--table-memory` is ignored");
    }
    if options.inputs.after.is_some() || options.inputs.limits.depth_limit.is_some() {
        note(
            "`check` walks from the puzzle's own starts, so `--after` and `--depth-limit` are ignored",
        );
    }
    let mut check = Check::new().seed(options.seed);
    if let Some(states) = options.sample {
        check = check.sample_size(states.get());
    }
    Batch::new(invocation, &options.inputs, "depth")?.run(&mut |job, printer| {
        let check = check.clone().within(&job.search);
        let report = job.run(&job.search, |_| job.puzzle.check(&check));
        printer.record(job.heading, &report)
    })
}

type Report = CheckReport<String, String>;

impl Record for Report {
    fn outcome(&self) -> (Exit, Option<String>) {
        match (&broken(self)[..], self.stopped) {
            ([], None) => (Exit::Success, Some("passed".to_owned())),
            ([], Some(reason)) => (reason.into(), None),
            _ => (Exit::Negative, Some("failed".to_owned())),
        }
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut not_offered = Vec::new();
        for (contract, verdict) in &self.verdicts {
            let promise = contract.promise();
            match verdict {
                Verdict::Passed(_) => writeln!(out, "{GOOD}ok{GOOD:#}        {promise}")?,
                Verdict::Untested(reason) => {
                    let reason = printable(reason);
                    writeln!(out, "{UNSURE}untested{UNSURE:#}  {promise} ({reason})")?
                }
                Verdict::NotOffered => not_offered.push(contract.to_string()),
                Verdict::Failed(example) => {
                    writeln!(out, "{BAD}FAILED{BAD:#}    {promise}")?;
                    print_example(example, out)?;
                }
            }
        }
        if !not_offered.is_empty() {
            let names = not_offered.join(", ");
            style::line(out, FAINT, format!("Not promised: {names}"))?;
        }
        let mut extent = self.coverage.to_string();
        extent.extend(self.coverage.whole.then_some(", the whole space"));
        let verdict = match (&*broken(self).join(", "), self.stopped.map(units::stop)) {
            ("", None) => format!("Passed on {extent}"),
            ("", Some(how)) => format!("Stopped {how}, after {}", self.coverage),
            (broken, _) => format!("Failed: {broken}, on {extent}"),
        };
        style::line(out, self.style(), verdict)
    }

    fn lines(&self) -> Vec<Fields<'_>> {
        let (_, answer) = self.outcome();
        let stopped = self.stopped.filter(|_| answer.is_none());
        let fields = Fields::default()
            .both("status", answer.as_deref().unwrap_or("stopped"))
            .both("reason", stopped.map(|reason| reason.to_string()))
            .both("states", self.coverage.states)
            .both("whole", self.coverage.whole)
            .both("seed", self.coverage.seed)
            .json("checks", List(|| self.verdicts.iter().map(verdict_fields)))
            .csv("broken", broken(self));
        vec![fields]
    }
}

fn broken(report: &Report) -> Vec<String> {
    Vec::from_iter(report.failures().map(|(contract, _)| contract.to_string()))
}

/// A long path is shortened here, and whole in JSON.
fn print_example(example: &Counterexample<String, String>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{}\nThis state:", printable(&example.message))?;
    style::drawing(out, &example.state)?;
    if let Some(other) = &example.other {
        writeln!(out, "The other state:")?;
        style::drawing(out, other)?;
    }
    let routes = [&example.reached_by, &example.solved_by];
    for (verb, route) in ["reached", "solved"].into_iter().zip(routes) {
        let moves = match route.as_ref().map(|route| &route.moves[..]) {
            Some([]) => "(no moves)".to_owned(),
            Some(moves) => shortened(moves, |name| printable(name), " "),
            None => continue,
        };
        writeln!(out, "This state is {verb} by: {moves}")?;
    }
    writeln!(out)
}

fn verdict_fields((contract, verdict): &(Contract, Verdict<String, String>)) -> Fields<'_> {
    let fields = Fields::default()
        .json("contract", contract.to_string())
        .json("promise", contract.promise());
    match verdict {
        Verdict::Passed(states) => fields.json("verdict", "passed").json("states", states),
        Verdict::Untested(reason) => fields.json("verdict", "untested").json("reason", reason),
        Verdict::NotOffered => fields.json("verdict", "not-offered"),
        Verdict::Failed(it) => fields
            .json("verdict", "failed")
            .json("message", &it.message)
            .json("state", &it.state)
            .json_if_some("other", it.other.as_ref())
            .json_if_some("reached_by", it.reached_by.as_ref().map(|it| &it.moves))
            .json_if_some("solved_by", it.solved_by.as_ref().map(|it| &it.moves)),
    }
}
