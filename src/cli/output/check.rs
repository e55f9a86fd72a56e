//! A check as text and as CSV.

use std::io::{self, Write};

use super::csv::Row;
use super::printer::Printable;
use super::style::{self, BAD, FAINT, GOOD, UNSURE, printable};
use super::units;
use crate::cli::exit::Exit;
use crate::cli::records::{CheckRecord, ContractResult, Evidence, Finding};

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
