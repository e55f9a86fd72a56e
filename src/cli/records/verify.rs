//! The record of a verified solution.

use std::io::{self, Write};

use serde::Serialize;

use super::path::Path;
use crate::cli::exit::{Exit, Failure};
use crate::cli::output::Printable;
use crate::cli::output::csv::Row;
use crate::cli::output::style::{self, BAD, GOOD, printable};
use crate::config::spelling::{counted, quoted};
use crate::plugin::BadMove;

#[derive(Serialize)]
pub struct VerifyRecord {
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub illegal_move: Option<IllegalMove>,
    /// The legal moves.
    #[serde(flatten)]
    pub played: Path,
    /// Where they lead.
    pub position: String,
}

#[derive(Serialize)]
pub struct IllegalMove {
    /// Counted from 1.
    pub number: usize,
    written: String,
}

/// Moves as played from one start.
pub struct Replayed {
    pub legal: Path,
    pub bad_move: Option<BadMove>,
    pub reaches_goal: bool,
}

impl Replayed {
    /// The start from which the moves go farthest. Among equals it is the first, unless they reach
    /// a goal from another. Moves that cannot be read are neither right nor wrong, and fail.
    pub fn best(replays: Vec<Self>) -> Result<Option<Self>, Failure> {
        let merit = |it: &Self| {
            let is_legal = it.bad_move.is_none();
            (is_legal && it.reaches_goal, is_legal, it.legal.length())
        };
        let best = replays.into_iter().rev().max_by_key(merit);
        if let Some(Self {
            bad_move: Some(bad),
            legal,
            ..
        }) = &best
            && bad.is_unreadable
        {
            let number = legal.length() + 1;
            let cause = match bad.written.as_str() {
                "" => format!("move {number} cannot be read"),
                written => format!("move {number}, {}, cannot be read", quoted(written)),
            };
            return Err(Failure::usage(cause, &bad.reason));
        }
        Ok(best)
    }

    /// What is wrong with the first illegal move, if there is one.
    pub fn fault(&self) -> Option<String> {
        let bad = self.bad_move.as_ref()?;
        let (number, written) = (self.legal.length() + 1, quoted(&bad.written));
        Some(format!(
            "move {number}, {written}, is illegal: {}",
            bad.reason
        ))
    }
}

impl VerifyRecord {
    /// The record of what the moves do from the best of the starts.
    pub fn new(replays: Vec<Replayed>) -> Result<Self, Failure> {
        let Some(best) = Replayed::best(replays)? else {
            return Ok(Self {
                status: "invalid",
                reason: Some("the puzzle has no start".to_owned()),
                illegal_move: None,
                played: Path::default(),
                position: String::new(),
            });
        };
        let legal = best.legal.length();
        let short = || {
            format!(
                "the goal is not reached after {}",
                counted(legal, "legal move")
            )
        };
        let reason = best.fault().or_else(|| (!best.reaches_goal).then(short));
        Ok(Self {
            status: if reason.is_none() { "valid" } else { "invalid" },
            reason,
            illegal_move: best.bad_move.map(|bad| IllegalMove {
                number: legal + 1,
                written: bad.written,
            }),
            position: best.legal.positions.last_text()?,
            played: best.legal,
        })
    }

    /// The outcome in a sentence.
    pub fn verdict(&self) -> String {
        let (moves, cost) = (counted(self.played.length(), "move"), self.played.cost);
        match &self.reason {
            Some(reason) => format!("Invalid: {reason}"),
            None => format!("Valid: {moves}, cost {cost}"),
        }
    }
}

impl Printable for VerifyRecord {
    fn exit(&self) -> Exit {
        self.reason
            .as_ref()
            .map_or(Exit::Success, |_| Exit::Negative)
    }

    fn answer(&self) -> Option<String> {
        Some(self.status.to_owned())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.played.steps {
            Some(_) => self.played.draw_steps(out)?,
            None => style::drawing(out, &self.position)?,
        }
        let style = if self.reason.is_none() { GOOD } else { BAD };
        writeln!(out, "{style}{}{style:#}", printable(&self.verdict()))
    }

    fn rows(&self) -> Vec<Row> {
        let row = Row::new()
            .text("status", Some(self.status))
            .text("reason", self.reason.as_ref())
            .number(
                "illegal_move",
                self.illegal_move.as_ref().map(|illegal| illegal.number),
            )
            .number("cost", Some(self.played.cost))
            .text("start", self.played.start.as_ref())
            .text("moves", Some(self.played.moves.spaced()));
        vec![row]
    }
}
