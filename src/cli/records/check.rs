//! The record of a check.

use std::io::{self, Write};

use serde::Serialize;

use crate::analysis::check::{Contract, Coverage};
use crate::cli::exit::Exit;
use crate::cli::output::csv::Row;
use crate::cli::output::style::{self, BAD, FAINT, GOOD, UNSURE, printable};
use crate::cli::output::{Printable, units};
use crate::run::StopReason;

#[derive(Serialize)]
pub struct CheckRecord {
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub states: u64,
    pub whole: bool,
    pub seed: u64,
    pub checks: Vec<ContractResult>,
    #[serde(skip)]
    pub coverage: Coverage,
    #[serde(skip)]
    pub stopped: Option<StopReason>,
}

#[derive(Serialize)]
pub struct ContractResult {
    pub contract: String,
    pub promise: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Finding {
    Passed { states: u64 },
    Failed(Evidence),
    NotOffered,
    Untested { reason: String },
}

/// A counterexample, with its states drawn and its moves written.
#[derive(Serialize)]
pub struct Evidence {
    pub message: String,
    pub state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reached_by: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solved_by: Option<Vec<String>>,
}

impl CheckRecord {
    pub fn new(
        coverage: Coverage,
        findings: Vec<(Contract, Finding)>,
        stopped: Option<StopReason>,
    ) -> Self {
        let has_failed = findings
            .iter()
            .any(|(_, finding)| matches!(finding, Finding::Failed(_)));
        let tested = |(contract, finding): (Contract, _)| ContractResult {
            contract: contract.to_string(),
            promise: contract.promise(),
            finding,
        };
        let stopped = stopped.filter(|_| !has_failed);
        Self {
            status: if has_failed {
                "failed"
            } else {
                stopped.map_or("passed", |_| "stopped")
            },
            reason: stopped.map(|reason| reason.to_string()),
            states: coverage.states,
            whole: coverage.whole,
            seed: coverage.seed,
            checks: findings.into_iter().map(tested).collect(),
            coverage,
            stopped,
        }
    }

    /// The contracts that failed.
    pub fn broken(&self) -> Vec<&str> {
        let failed = self
            .checks
            .iter()
            .filter(|tested| matches!(tested.finding, Finding::Failed(_)));
        failed.map(|tested| tested.contract.as_str()).collect()
    }
}

impl Evidence {
    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n{}\nThis state:", printable(&self.message))?;
        style::drawing(out, &self.state)?;
        if let Some(other) = &self.other {
            writeln!(out, "The other state:")?;
            style::drawing(out, other)?;
        }
        for (label, moves) in [
            ("This state is reached by", &self.reached_by),
            ("This state is solved by", &self.solved_by),
        ] {
            match moves.as_deref() {
                Some([]) => writeln!(out, "{label}: (no moves)")?,
                Some(moves) => writeln!(out, "{label}: {}", printable(&moves.join(" ")))?,
                None => {}
            }
        }
        writeln!(out)
    }
}

impl Printable for CheckRecord {
    fn exit(&self) -> Exit {
        if self.broken().is_empty() {
            self.stopped.map_or(Exit::Success, Exit::from)
        } else {
            Exit::Negative
        }
    }

    fn answer(&self) -> Option<String> {
        self.stopped.is_none().then(|| self.status.to_owned())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut not_offered = Vec::new();
        for ContractResult {
            contract,
            promise,
            finding,
        } in &self.checks
        {
            match finding {
                Finding::Passed { .. } => writeln!(out, "{GOOD}ok{GOOD:#}        {promise}")?,
                Finding::Untested { reason } => {
                    let reason = printable(reason);
                    writeln!(out, "{UNSURE}untested{UNSURE:#}  {promise} ({reason})")?
                }
                Finding::NotOffered => not_offered.push(contract.as_str()),
                Finding::Failed(evidence) => {
                    writeln!(out, "{BAD}FAILED{BAD:#}    {promise}")?;
                    evidence.text(out)?;
                }
            }
        }
        if !not_offered.is_empty() {
            writeln!(
                out,
                "{FAINT}Not promised: {}{FAINT:#}",
                not_offered.join(", ")
            )?;
        }
        let coverage = self.coverage;
        let extent = if coverage.whole {
            ", the whole space"
        } else {
            ""
        };
        match (&self.broken()[..], self.stopped) {
            ([], None) => writeln!(out, "{GOOD}Passed on {coverage}{extent}{GOOD:#}"),
            ([], Some(reason)) => writeln!(
                out,
                "{UNSURE}Stopped {}, after {coverage}{UNSURE:#}",
                units::stop(reason)
            ),
            (broken, _) => writeln!(
                out,
                "{BAD}Failed: {}, on {coverage}{extent}{BAD:#}",
                broken.join(", ")
            ),
        }
    }

    fn rows(&self) -> Vec<Row> {
        let row = Row::new()
            .text("status", Some(self.status))
            .text("reason", self.reason.as_ref())
            .number("states", Some(self.states))
            .number("whole", Some(self.whole))
            .number("seed", Some(self.seed))
            .text("broken", Some(self.broken().join(" ")));
        vec![row]
    }
}
