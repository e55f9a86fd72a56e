//! The fields of a record, listed once for both JSON and CSV. Text stays text in both: it can
//! steer no terminal, and be no formula in a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::style::printable_lines;
use super::units::seconds;
use crate::run::Stats;

/// What can be written as JSON.
pub trait Json {
    fn write(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl<T: Serialize> Json for T {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = &*serde_json::to_string(self)?;
        // JSON lets the control characters from U+007F on stand bare, but a terminal obeys some.
        while let Some((at, control)) = text.char_indices().find(|(_, it)| it.is_control()) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(control))?;
            text = &text[at + control.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

impl Json for Fields<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_object("{", out)
    }
}

/// A list whose items are made as they are written, since drawings may be too large to hold.
pub struct List<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Json>> Json for List<F> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "[")?;
        for (index, item) in self.0().enumerate() {
            out.write_all(if index == 0 { b"" } else { b"," })?;
            item.write(out)?;
        }
        write!(out, "]")
    }
}

/// The members of a JSON object and the cells of a CSV row, each after its name.
#[derive(Default)]
pub struct Fields<'a> {
    members: Vec<(&'static str, Box<dyn Json + 'a>)>,
    cells: Vec<(&'static str, String)>,
}

impl<'a> Fields<'a> {
    /// A field of both formats. `None` is absent from JSON, and an empty cell.
    pub fn both(self, name: &'static str, value: impl Serialize) -> Self {
        let value = Some(json!(value)).filter(|value| !value.is_null());
        self.csv(name, &value).json_if_some(name, value)
    }

    pub fn json(mut self, name: &'static str, value: impl Json + 'a) -> Self {
        self.members.push((name, Box::new(value)));
        self
    }

    pub fn json_if_some(self, name: &'static str, value: Option<impl Json + 'a>) -> Self {
        let Some(value) = value else { return self };
        self.json(name, value)
    }

    pub fn csv(mut self, name: &'static str, value: impl Serialize) -> Self {
        let text = printable_lines(&cell(json!(value)));
        self.cells.push((name, defused(text)));
        self
    }

    /// An object of its own in JSON, and five cells.
    pub fn stats(mut self, stats: &Stats) -> Self {
        let mut work = Self::default()
            .both("expanded", stats.expanded)
            .both("generated", stats.generated)
            .both("stored", stats.stored)
            .both("peak_bytes", stats.peak_bytes)
            .both("seconds", seconds(stats.elapsed));
        self.cells.append(&mut work.cells);
        self.json("stats", work)
    }

    pub fn followed_by(mut self, more: Self) -> Self {
        self.members.extend(more.members);
        self.cells.extend(more.cells);
        self
    }

    /// `opening` is a brace, or else what ends the members that were written earlier.
    pub fn write_object(&self, opening: &str, out: &mut dyn Write) -> io::Result<()> {
        for (index, (name, value)) in self.members.iter().enumerate() {
            write!(out, "{}\"{name}\":", if index == 0 { opening } else { "," })?;
            value.write(out)?;
        }
        write!(out, "}}")
    }

    pub fn write_row(&self, with_header: bool, out: &mut dyn Write) -> io::Result<()> {
        // The writer would flush `out` after each row, and hide the kind of its errors.
        let mut writer = csv::WriterBuilder::new()
            .buffer_capacity(512)
            .from_writer(Vec::new());
        if with_header {
            writer.write_record(self.cells.iter().map(|(column, _)| column))?;
        }
        writer.write_record(self.cells.iter().map(|(_, cell)| cell))?;
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }
}

fn cell(value: Value) -> String {
    match (value.as_f64().filter(|_| value.is_f64()), value) {
        // JSON would write a short time with an exponent.
        (Some(real), _) => real.to_string(),
        (_, Value::Null) => String::new(),
        (_, Value::String(text)) => text,
        (_, Value::Array(items)) => Vec::from_iter(items.into_iter().map(cell)).join(" "),
        (_, other) => other.to_string(),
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
    let mut safe = String::from_iter((is_date || text.starts_with('\t')).then_some('\''));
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
