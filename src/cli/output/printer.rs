//! Results, to standard output, in the format that was asked for.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use super::csv::Row;
use super::messages;
use super::style::{HEADING, NOTE, printable};
use crate::cli::arguments::Format;
use crate::cli::exit::{Exit, Failure};
use crate::cli::guard::{Activity, Guard};
use crate::run::lock;

/// Which instance a record is about.
#[derive(Clone, Serialize)]
pub struct Heading {
    pub file: String,
    pub instance: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub puzzle: &'static str,
    /// What was chosen where the file did not say.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
    #[serde(skip)]
    pub is_one_of_many: bool,
}

impl Heading {
    /// Says what was assumed, where the output has no place for it.
    pub fn note_assumptions(&self) {
        for sentence in &self.assumed {
            messages::note(&format!("{}: {sentence}", self.file));
        }
    }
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

/// A record in each format.
pub trait Printable: Serialize + Sized {
    fn exit(&self) -> Exit;

    /// What `--format answer` prints, if the work was finished.
    fn answer(&self) -> Option<String>;

    /// The lines that follow the heading in `--format text`.
    fn text(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The lines of `--format json`.
    fn json(&self, heading: &Heading, out: &mut dyn Write) -> io::Result<()> {
        json_line(heading, self, out)
    }

    /// The rows of `--format csv`, which all have the same columns.
    fn rows(&self) -> Vec<Row>;
}

/// Writes one object with the fields of both.
pub fn json_line(
    heading: &Heading,
    record: &impl Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a, T> {
        #[serde(flatten)]
        heading: &'a Heading,
        #[serde(flatten)]
        record: T,
    }
    json(&Line { heading, record }, out)?;
    writeln!(out)
}

fn json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(
        out,
        EscapeControls,
    ))?)
}

/// JSON lets the control characters from U+007F on stand bare, but a terminal obeys some of them.
struct EscapeControls;

impl serde_json::ser::Formatter for EscapeControls {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        while let Some((at, control)) = text.char_indices().find(|(_, it)| it.is_control()) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(control))?;
            text = &text[at + control.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

pub struct Printer {
    layout: Layout,
    out: BufWriter<Box<dyn Write>>,
    unfinished: Arc<Mutex<Unfinished>>,
}

/// What the guard needs to finish the output, if it ends the process.
#[derive(Default)]
struct Unfinished {
    /// What to print for the instance in hand.
    record: Vec<u8>,
    is_mid_line: bool,
    has_begun: bool,
    is_silent: bool,
}

/// Standard output, with the clock stopped while a reader keeps it waiting.
struct GuardedOutput {
    out: AutoStream<io::Stdout>,
    guard: Guard,
    unfinished: Arc<Mutex<Unfinished>>,
}

impl Write for GuardedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.guard.waiting(Activity::Writing, || {
            self.out.write_all(bytes)?;
            let mut unfinished = lock(&self.unfinished);
            unfinished.has_begun = true;
            unfinished.is_mid_line = !bytes.ends_with(b"\n");
            Ok(bytes.len())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.guard.waiting(Activity::Writing, || self.out.flush())
    }
}

fn standard_output(format: Format) -> AutoStream<io::Stdout> {
    // Only text has styles to keep or strip.
    let choice = match format {
        Format::Text => ColorChoice::Auto,
        _ => ColorChoice::AlwaysAnsi,
    };
    AutoStream::new(io::stdout(), choice)
}

impl Printer {
    pub fn new(format: Format, guard: &Guard) -> Self {
        let unfinished = Arc::default();
        let out = GuardedOutput {
            out: standard_output(format),
            guard: guard.clone(),
            unfinished: Arc::clone(&unfinished),
        };
        Self {
            unfinished,
            ..Self::to(Box::new(out), format)
        }
    }

    fn to(out: Box<dyn Write>, format: Format) -> Self {
        Self {
            layout: Layout {
                format,
                has_begun: false,
                is_listing: false,
            },
            out: BufWriter::new(out),
            unfinished: Arc::default(),
        }
    }

    /// A way for another thread to end the record in hand and print on, when this one is stuck. It
    /// is told whether the output itself is what blocks.
    pub fn spare(&self) -> impl FnOnce(bool) -> Self + Send + use<> {
        let format = self.format();
        let unfinished = Arc::clone(&self.unfinished);
        move |is_blocked| {
            let unfinished = std::mem::take(&mut *lock(&unfinished));
            if is_blocked || unfinished.is_silent {
                return Self::to(Box::new(io::sink()), format);
            }
            let mut out = standard_output(format);
            let line_end = if unfinished.is_mid_line { "\n" } else { "" };
            let _ = out.write_all(&[line_end.as_bytes(), &unfinished.record].concat());
            let mut printer = Self::to(Box::new(out), format);
            printer.layout.has_begun = unfinished.has_begun;
            printer
        }
    }

    pub fn format(&self) -> Format {
        self.layout.format
    }

    /// Prints nothing from now on: after a write has failed, or where another process prints.
    pub fn silence(&mut self) {
        *self.out.get_mut() = Box::new(io::sink());
        lock(&self.unfinished).is_silent = true;
    }

    /// Says that a record is due, and has not been found yet.
    pub fn await_record(&mut self) {
        lock(&self.unfinished).record = self.layout.placeholder().into();
    }

    /// Keeps a record as it stands, to be printed if the work of adding to it never ends.
    pub fn keep(&mut self, heading: &Heading, record: &impl Printable) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.layout.clone().record(heading, record, &mut bytes)?;
        lock(&self.unfinished).record = bytes;
        Ok(())
    }

    /// Prints a record, and returns the exit code that it calls for.
    pub fn record(&mut self, heading: &Heading, record: &impl Printable) -> Result<Exit, Failure> {
        messages::clear_progress();
        if matches!(self.format(), Format::Csv | Format::Answer) {
            heading.note_assumptions();
        }
        self.layout.record(heading, record, &mut self.out)?;
        self.end_record()?;
        Ok(record.exit())
    }

    /// Prints one of a record's `solutions`, which may be too many to hold, ahead of the rest.
    pub fn solution(&mut self, heading: &Heading, solution: &impl Printable) -> io::Result<()> {
        let Self { layout, out, .. } = self;
        let is_first = !std::mem::replace(&mut layout.is_listing, true);
        if is_first {
            messages::clear_progress();
        }
        match layout.format {
            Format::Text if is_first => layout
                .heading(heading, out)
                .and_then(|()| solution.text(out)),
            Format::Text => solution.text(out),
            Format::Json => {
                write!(out, "{}", if is_first { "{\"solutions\":[" } else { "," })?;
                json(solution, out)
            }
            Format::Csv => layout.rows(heading, solution.rows(), out),
            Format::Answer => Ok(()),
        }
    }

    /// Keeps the lines in step where a file or an instance has no record.
    pub fn no_record(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.layout.is_listing) && self.format() == Format::Json {
            writeln!(self.out, "]}}")?;
        }
        self.out.write_all(self.layout.placeholder().as_bytes())?;
        self.end_record()
    }

    fn end_record(&mut self) -> io::Result<()> {
        self.out.flush()?;
        lock(&self.unfinished).record.clear();
        Ok(())
    }

    /// Prints a line of JSON or CSV that is about no one instance.
    pub fn overall(&mut self, record: &impl Serialize, row: &Row) -> io::Result<()> {
        if self.format() == Format::Csv {
            self.layout.row(row, &mut self.out)?;
        } else {
            json(record, &mut self.out)?;
            writeln!(self.out)?;
        }
        self.out.flush()
    }

    /// Prints lines that only text has, such as a summary.
    pub fn paragraph(&mut self, text: impl Display) -> Result<(), Failure> {
        if self.format() == Format::Text {
            self.layout.gap(&mut self.out)?;
            writeln!(self.out, "{text}")?;
        }
        Ok(self.out.flush()?)
    }
}

/// How records follow each other in a format.
#[derive(Clone)]
struct Layout {
    format: Format,
    /// Whether anything has been printed, after which text needs a gap and CSV no header.
    has_begun: bool,
    /// Whether the current record was opened early, to stream its solutions.
    is_listing: bool,
}

impl Layout {
    fn placeholder(&self) -> &'static str {
        if self.format == Format::Answer {
            "?\n"
        } else {
            ""
        }
    }

    fn record(
        &mut self,
        heading: &Heading,
        record: &impl Printable,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match (self.format, std::mem::take(&mut self.is_listing)) {
            (Format::Text, false) => self.heading(heading, out).and_then(|()| record.text(out)),
            (Format::Text, true) => record.text(out),
            (Format::Json, false) => record.json(heading, out),
            (Format::Json, true) => {
                // After a streamed list, the other fields complete the same object.
                let mut line = Vec::new();
                record.json(heading, &mut line)?;
                out.write_all(&[b"],", &line[1..]].concat())
            }
            (Format::Csv, _) => self.rows(heading, record.rows(), out),
            (Format::Answer, _) => match record.answer() {
                Some(answer) => writeln!(out, "{}", printable(&answer)),
                None => out.write_all(self.placeholder().as_bytes()),
            },
        }
    }

    fn gap(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            writeln!(out)?;
        }
        Ok(())
    }

    fn heading(&mut self, heading: &Heading, out: &mut dyn Write) -> io::Result<()> {
        self.gap(out)?;
        let title = heading.title.as_ref().map(|title| format!(": {title}"));
        let name = printable(&format!("{heading}{}", title.unwrap_or_default()));
        writeln!(out, "{HEADING}{name}{HEADING:#} ({})", heading.puzzle)?;
        let mut assumed = heading.assumed.iter().map(|sentence| printable(sentence));
        assumed.try_for_each(|sentence| writeln!(out, "{NOTE}Assumed:{NOTE:#} {sentence}"))
    }

    fn rows(&mut self, heading: &Heading, rows: Vec<Row>, out: &mut dyn Write) -> io::Result<()> {
        for row in rows {
            let row = Row::new()
                .text("file", Some(&heading.file))
                .number("instance", Some(heading.instance))
                .text("title", heading.title.as_ref())
                .text("puzzle", Some(heading.puzzle))
                .followed_by(row);
            self.row(&row, out)?;
        }
        Ok(())
    }

    fn row(&mut self, row: &Row, out: &mut dyn Write) -> io::Result<()> {
        let with_header = !std::mem::replace(&mut self.has_begun, true);
        out.write_all(&row.encode(with_header)?)
    }
}
