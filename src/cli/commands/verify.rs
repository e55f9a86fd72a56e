//! `search verify`: replaying anyone's solution.

use std::io::{self, Write};

use serde::Serialize;

use super::solve::{Detail, Path};
use crate::cli::arguments::Verify;
use crate::cli::batch::Batch;
use crate::cli::exit::{Exit, Failure};
use crate::cli::output::Record;
use crate::cli::output::csv::Row;
use crate::cli::output::messages::note;
use crate::cli::output::page::Page;
use crate::cli::output::style::{self, BAD, GOOD, printable};
use crate::cli::registry::Registry;
use crate::cli::{html, sources};
use crate::config::Text;
use crate::config::spelling::{counted, quoted};
use crate::plugin::BadMove;
use crate::run::{HeuristicChoice, Stats};

pub fn run(registry: &Registry, options: &Verify) -> Result<Exit, Failure> {
    let written = match &options.moves_file {
        Some(file) => sources::read(file)?,
        None => options.moves.clone().unwrap_or_default().into_bytes(),
    };
    let moves = Text::decode(&written).map_err(|error| Failure::from(error).about("the moves"))?;
    let limits = &options.limits;
    if limits.time_limit.is_some()
        || limits
            .memory_limit
            .or(limits.node_limit)
            .or(limits.table_memory)
            .is_some()
    {
        note("`verify` does not search, so limits are ignored");
    }
    let mut page = Page::new(options.html.as_deref(), &options.inputs.files)?;
    let detail = Detail::for_format(options.steps, page.is_wanted(), options.inputs.format);
    let mut batch = Batch::new(registry, &options.inputs, limits, "move")?;
    batch.run(
        |job, _| {
            // Of the starts that get equally far, the first is shown.
            let each = job.subject.verify(moves.as_str(), detail).into_iter().rev();
            let best =
                each.max_by_key(|replay| (replay.reason.is_none(), replay.played.moves.len()));
            Ok(best.unwrap_or_else(Verified::without_a_start))
        },
        |job, record| {
            page.add(|| {
                Some(html::Solved {
                    heading: (&job.heading).into(),
                    verdict: record.verdict(),
                    engine: "verify".to_owned(),
                    heuristic: HeuristicChoice::None,
                    stats: Stats::default(),
                    start: job.subject.board(),
                    replays: record.played.replay.into_iter().collect(),
                })
            });
        },
    );
    Ok(batch.finish(|_| page.write(html::solutions)))
}

#[derive(Serialize)]
pub struct Verified {
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    illegal_move: Option<IllegalMove>,
    /// The legal moves.
    #[serde(flatten)]
    played: Path,
    /// Where they lead.
    position: String,
}

#[derive(Serialize)]
struct IllegalMove {
    /// Counted from 1.
    number: usize,
    written: String,
}

impl Verified {
    pub fn new(
        played: Path,
        bad_move: Option<BadMove>,
        reaches_goal: bool,
        position: String,
    ) -> Self {
        let number = played.moves.len() + 1;
        let reason = match &bad_move {
            Some(bad) => Some(format!(
                "move {number}, {}, is illegal: {}",
                quoted(&bad.written),
                bad.reason
            )),
            None if reaches_goal => None,
            None => Some(format!(
                "the goal is not reached after {}",
                counted(number - 1, "legal move")
            )),
        };
        Self {
            status: if reason.is_none() { "valid" } else { "invalid" },
            reason,
            illegal_move: bad_move.map(|bad| IllegalMove {
                number,
                written: bad.written,
            }),
            played,
            position,
        }
    }

    fn without_a_start() -> Self {
        let played = Path {
            start: None,
            cost: 0,
            moves: Vec::new(),
            steps: None,
            replay: None,
        };
        Self {
            reason: Some("the puzzle has no start".to_owned()),
            ..Self::new(played, None, false, String::new())
        }
    }

    fn verdict(&self) -> String {
        let (moves, cost) = (counted(self.played.moves.len(), "move"), self.played.cost);
        match &self.reason {
            Some(reason) => format!("Invalid: {reason}"),
            None => format!("Valid: {moves}, cost {cost}"),
        }
    }
}

impl Record for Verified {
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

    fn objects(&self) -> impl Iterator<Item = impl Serialize> {
        std::iter::once(self)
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
            .text("moves", Some(self.played.moves.join(" ")));
        vec![row]
    }
}
