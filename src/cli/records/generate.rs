//! Generated instances: as a file that the program reads, or as a record for each.

use std::fmt;
use std::io::{self, Write};

use serde::Serialize;

use crate::analysis::generate::Generated;
use crate::cli::exit::Exit;
use crate::cli::output::{Heading, Printable, csv, json_line, units};
use crate::puzzle::Cost;

#[derive(Serialize)]
pub struct GenerateRecord {
    #[serde(skip)]
    pub generated: Generated<String>,
    /// How many starts were asked for at each depth.
    pub wanted: usize,
}

#[derive(Serialize)]
struct GeneratedStart<'a> {
    depth: Cost,
    /// Whether every start of its depth was equally likely.
    uniform: bool,
    config: &'a str,
}

impl GenerateRecord {
    /// The configs of each depth, under a comment that says how they were chosen.
    pub fn paragraphs(&self) -> impl Iterator<Item = impl fmt::Display> {
        let samples = self.generated.samples.iter();
        samples.filter(|it| !it.starts.is_empty()).map(|sample| {
            fmt::from_fn(move |f| {
                let chosen = units::count(sample.starts.len() as u64);
                write!(
                    f,
                    "// Starts whose least cost is {}: {chosen}",
                    sample.depth
                )?;
                match sample.population {
                    Some(all) => write!(f, " of {}", units::count(all))?,
                    None => write!(f, ", from random walks")?,
                }
                sample
                    .starts
                    .iter()
                    .try_for_each(|config| write!(f, "\n{}", escape_controls(config)))
            })
        })
    }

    fn starts(&self) -> impl Iterator<Item = GeneratedStart<'_>> {
        self.generated.samples.iter().flat_map(|sample| {
            sample.starts.iter().map(|config| GeneratedStart {
                depth: sample.depth,
                uniform: sample.population.is_some(),
                config,
            })
        })
    }
}

/// A control character can only stand in a string of a config, where its escape means the same.
fn escape_controls(config: &str) -> String {
    let mut escaped = String::with_capacity(config.len());
    for character in config.chars() {
        match character.is_control() && !matches!(character, '\n' | '\t') {
            true => escaped.extend(character.escape_unicode()),
            false => escaped.push(character),
        }
    }
    escaped
}

impl Printable for GenerateRecord {
    fn exit(&self) -> Exit {
        let samples = &self.generated.samples;
        let is_short = samples.is_empty() || samples.iter().any(|it| it.starts.len() < self.wanted);
        match self.generated.stopped {
            Some(reason) => reason.into(),
            None if is_short => Exit::Negative,
            None => Exit::Success,
        }
    }

    /// The greatest depth that has a start.
    fn answer(&self) -> Option<String> {
        let deepest = self.starts().last().map(|start| start.depth.to_string());
        let answer = deepest.unwrap_or_else(|| "-1".to_owned());
        self.generated.stopped.is_none().then_some(answer)
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.paragraphs()
            .try_for_each(|paragraph| writeln!(out, "{paragraph}"))
    }

    fn json(&self, heading: &Heading, out: &mut dyn Write) -> io::Result<()> {
        self.starts()
            .try_for_each(|start| json_line(heading, &start, out))
    }

    fn rows(&self) -> Vec<csv::Row> {
        let row = |start: GeneratedStart<'_>| {
            csv::Row::new()
                .number("depth", Some(start.depth))
                .number("uniform", Some(start.uniform))
                .text("config", Some(start.config))
        };
        self.starts().map(row).collect()
    }
}
