//! Results, to standard output, in the format that was asked for.
//!
//! A command makes a [`Record`] for each instance, which knows its own text, columns and answer.
//! JSON comes from its `Serialize`.

pub mod csv;
pub mod messages;
pub mod page;
pub mod progress;
pub mod style;
pub mod units;

use std::fmt;
use std::io::{self, BufWriter, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use serde::{Serialize, Serializer};

use super::arguments::Format;
use super::exit::Exit;
use crate::run::Stats;
use csv::Row;
use style::{HEADING, printable};

/// What a command found out about one instance.
pub trait Record {
    fn exit(&self) -> Exit;

    /// What `--format answer` prints, if the work was finished.
    fn answer(&self) -> Option<String>;

    /// The lines that follow the heading in `--format text`.
    fn text(&self, out: &mut dyn Write) -> io::Result<()>;

    /// An object for each line of `--format json`.
    fn objects(&self) -> impl Iterator<Item = impl Serialize>;

    /// The rows of `--format csv`, which all have the same columns.
    fn rows(&self) -> Vec<Row>;
}

/// Which instance a record is about.
#[derive(Clone, Serialize)]
pub struct Heading {
    pub file: String,
    pub instance: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub puzzle: &'static str,
    #[serde(skip)]
    pub is_one_of_many: bool,
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if self.is_one_of_many {
            write!(f, ", instance {}", self.instance)?;
        }
        Ok(())
    }
}

/// Writes [`Stats`] as a record's `stats`.
pub fn serialize_stats<S: Serializer>(stats: &Stats, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields {
        expanded: u64,
        generated: u64,
        stored: u64,
        peak_bytes: u64,
        seconds: f64,
    }
    let fields = Fields {
        expanded: stats.expanded,
        generated: stats.generated,
        stored: stats.stored,
        peak_bytes: stats.peak_bytes,
        seconds: units::seconds(stats.elapsed),
    };
    fields.serialize(serializer)
}

pub struct Output {
    pub format: Format,
    out: BufWriter<Box<dyn Write>>,
    /// Whether anything has been printed, after which text needs a gap and CSV no header.
    has_begun: bool,
    /// Whether the current record was opened early, to stream a list.
    is_listing: bool,
}

impl Output {
    pub fn new(format: Format) -> Self {
        // Only text has styles to keep or strip.
        let choice = if format == Format::Text {
            ColorChoice::Auto
        } else {
            ColorChoice::AlwaysAnsi
        };
        let out: AutoStream<Stdout> = AutoStream::new(io::stdout(), choice);
        Self {
            format,
            out: BufWriter::new(Box::new(out)),
            has_begun: false,
            is_listing: false,
        }
    }

    /// For the processes of a cluster that leave the printing to another.
    pub fn silent() -> Self {
        Self {
            out: BufWriter::new(Box::new(io::sink())),
            ..Self::new(Format::Answer)
        }
    }

    pub fn record(&mut self, heading: &Heading, record: &impl Record) -> io::Result<()> {
        progress::clear();
        let is_listing = std::mem::take(&mut self.is_listing);
        match self.format {
            Format::Text => {
                if !is_listing {
                    self.heading(heading)?;
                }
                record.text(&mut self.out)?;
            }
            Format::Json => {
                for object in record.objects() {
                    let line = serde_json::to_string(&Headed { heading, object })?;
                    // After a streamed list, the other fields complete the same object.
                    let (opening, fields) = if is_listing {
                        ("],", &line[1..])
                    } else {
                        ("", &line[..])
                    };
                    writeln!(self.out, "{opening}{fields}")?;
                }
            }
            Format::Csv => self.rows(heading, record.rows())?,
            Format::Answer => writeln!(self.out, "{}", record.answer().as_deref().unwrap_or("?"))?,
        }
        self.out.flush()
    }

    /// Prints one item of a list that may be too long to hold, ahead of the rest of its record.
    /// In JSON the list is the field `field`.
    pub fn item(&mut self, heading: &Heading, field: &str, item: &impl Record) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.is_listing, true);
        if is_first {
            progress::clear();
        }
        match self.format {
            Format::Text => {
                if is_first {
                    self.heading(heading)?;
                }
                item.text(&mut self.out)
            }
            Format::Json => {
                if is_first {
                    write!(self.out, "{{\"{field}\":[")?
                } else {
                    write!(self.out, ",")?
                }
                item.objects()
                    .try_for_each(|object| Ok(serde_json::to_writer(&mut self.out, &object)?))
            }
            Format::Csv => self.rows(heading, item.rows()),
            Format::Answer => Ok(()),
        }
    }

    /// Keeps the lines in step where a file or an instance has no record.
    pub fn no_record(&mut self) -> io::Result<()> {
        let was_listing = std::mem::take(&mut self.is_listing);
        match self.format {
            Format::Answer => writeln!(self.out, "?")?,
            Format::Json if was_listing => writeln!(self.out, "]}}")?,
            _ => {}
        }
        self.out.flush()
    }

    /// Prints a paragraph that only text has, such as a summary.
    pub fn paragraph(&mut self, text: impl fmt::Display) -> io::Result<()> {
        if self.format == Format::Text {
            self.gap()?;
            writeln!(self.out, "{text}")?;
        }
        self.out.flush()
    }

    fn gap(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn heading(&mut self, heading: &Heading) -> io::Result<()> {
        self.gap()?;
        let title = heading.title.as_ref().map(|title| format!(": {title}"));
        let name = printable(&format!("{heading}{}", title.unwrap_or_default()));
        writeln!(self.out, "{HEADING}{name}{HEADING:#} ({})", heading.puzzle)
    }

    fn rows(&mut self, heading: &Heading, rows: Vec<Row>) -> io::Result<()> {
        for row in rows {
            let row = Row::new()
                .text("file", Some(&heading.file))
                .number("instance", Some(heading.instance))
                .text("title", heading.title.as_ref())
                .text("puzzle", Some(heading.puzzle))
                .followed_by(row);
            let with_header = !std::mem::replace(&mut self.has_begun, true);
            self.out.write_all(&row.encode(with_header)?)?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Headed<'a, T> {
    #[serde(flatten)]
    heading: &'a Heading,
    #[serde(flatten)]
    object: T,
}
