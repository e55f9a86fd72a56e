//! The record of an exploration.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::path::Positions;
use crate::cli::exit::Exit;
use crate::cli::output::csv::Row;
use crate::cli::output::style::{self, FAINT, GOOD, UNSURE};
use crate::cli::output::{Printable, units};
use crate::run::{Exploration, Stats, StopReason};

#[derive(Serialize)]
pub struct ExploreRecord {
    pub engine: String,
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub states: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<u64>,
    pub depths: Vec<u64>,
    #[serde(serialize_with = "drawn")]
    pub farthest: Vec<Positions>,
    #[serde(serialize_with = "units::serialize_stats")]
    pub stats: Stats,
    #[serde(skip)]
    pub stopped: Option<StopReason>,
}

/// A small space, whole.
#[derive(Default)]
pub struct StateGraph {
    pub states: Vec<DrawnState>,
    /// Each move, between the numbers of its two states.
    pub moves: Vec<(usize, String, usize)>,
}

pub struct DrawnState {
    pub drawing: String,
    pub depth: usize,
    pub is_goal: bool,
}

fn drawn<S: Serializer>(states: &[Positions], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(states.iter().map(Positions::first_text))
}

impl ExploreRecord {
    pub fn new<S>(found: Exploration<S>, farthest: Vec<Positions>) -> Self {
        Self {
            status: found.stopped.map_or("complete", |_| "stopped"),
            reason: found.stopped.map(|reason| reason.to_string()),
            states: found.states(),
            engine: found.engine,
            classes: found.classes,
            depths: found.depths,
            farthest,
            stats: found.stats,
            stopped: found.stopped,
        }
    }

    pub fn deepest(&self) -> usize {
        self.depths.len().saturating_sub(1)
    }
}

impl Printable for ExploreRecord {
    fn exit(&self) -> Exit {
        self.stopped.map_or(Exit::Success, Exit::from)
    }

    fn answer(&self) -> Option<String> {
        self.stopped.is_none().then(|| self.states.to_string())
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        const BAR: f64 = 40.0;
        let widest = self.depths.iter().copied().max().unwrap_or(1) as f64;
        let rows = self.depths.iter().enumerate().map(|(depth, &states)| {
            let bar = "#".repeat((states as f64 / widest * BAR).round() as usize);
            vec![depth.to_string(), units::count(states), bar]
        });
        writeln!(out, "{}", style::table(&["depth>", "states>", ""], rows))?;
        let deepest = self.deepest();
        for state in &self.farthest {
            writeln!(out, "At depth {deepest}:")?;
            style::drawing(out, &state.first_text())?;
        }
        let classes = self
            .classes
            .map(|classes| format!(" ({} up to symmetry)", units::count(classes)));
        let (states, classes) = (units::count(self.states), classes.unwrap_or_default());
        let found = format!("{states} states{classes}, to depth {deepest}");
        match self.stopped {
            None => writeln!(out, "{GOOD}Complete: {found}{GOOD:#}")?,
            Some(reason) => writeln!(
                out,
                "{UNSURE}Stopped {}: at least {found}{UNSURE:#}",
                units::stop(reason)
            )?,
        }
        writeln!(
            out,
            "{FAINT}{}: {}{FAINT:#}",
            self.engine,
            units::work(&self.stats)
        )
    }

    fn rows(&self) -> Vec<Row> {
        let depths: Vec<_> = self.depths.iter().map(u64::to_string).collect();
        let row = Row::new()
            .text("engine", Some(&self.engine))
            .text("status", Some(self.status))
            .text("reason", self.reason.as_ref())
            .number("states", Some(self.states))
            .number("depths", Some(depths.join(" ")));
        match self.classes {
            Some(_) => vec![row.stats(&self.stats).number("classes", self.classes)],
            None => vec![row.stats(&self.stats)],
        }
    }
}
