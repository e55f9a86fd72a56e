//! Rows of CSV whose text stays text in a spreadsheet.

use std::fmt::Display;
use std::io;

use super::style::printable_lines;
use super::units::seconds;
use crate::run::Stats;

/// Cells, each with the name of its column. `None` is an empty cell.
#[derive(Clone)]
pub struct Row(Vec<(&'static str, String)>);

impl Row {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// A cell that the program computed.
    pub fn number(mut self, column: &'static str, value: Option<impl Display>) -> Self {
        self.0.push((
            column,
            value.map(|value| value.to_string()).unwrap_or_default(),
        ));
        self
    }

    /// A cell that a file or a plug-in could have chosen.
    pub fn text(self, column: &'static str, value: Option<impl Display>) -> Self {
        self.number(
            column,
            value.map(|value| defused(printable_lines(&value.to_string()))),
        )
    }

    pub fn stats(self, stats: &Stats) -> Self {
        self.number("expanded", Some(stats.expanded))
            .number("generated", Some(stats.generated))
            .number("stored", Some(stats.stored))
            .number("peak_bytes", Some(stats.peak_bytes))
            .number("seconds", Some(seconds(stats.elapsed)))
    }

    pub fn followed_by(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn encode(&self, with_header: bool) -> io::Result<Vec<u8>> {
        let mut writer = csv::WriterBuilder::new()
            .buffer_capacity(512)
            .from_writer(Vec::new());
        if with_header {
            writer.write_record(self.0.iter().map(|(column, _)| column))?;
        }
        writer.write_record(self.0.iter().map(|(_, cell)| cell))?;
        writer.into_inner().map_err(|error| error.into_error())
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula, or turn into a date.
fn defused(text: String) -> String {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = text.contains(['-', '/']) && text.split(['-', '/']).all(is_digits);
    // A lone `-` is standard input, and `-1` is an answer.
    if ["-", "-1"].contains(&text.as_str()) {
        return text;
    }
    let mut safe = String::from(if is_date || text.starts_with('\t') {
        "'"
    } else {
        ""
    });
    // A spreadsheet that splits at semicolons or tabs sees a new cell after each, and after a line.
    for part in text.split_inclusive([';', '\t', '\n']) {
        let opening = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if opening.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    safe
}
