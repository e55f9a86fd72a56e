//! Results, to standard output, in the format that was asked for.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex};

use anstream::{AutoStream, ColorChoice};

use super::fields::{Fields, Json};
use super::messages;
use super::style::{HEADING, NOTE, printable};
use crate::cli::arguments::Format;
use crate::cli::exit::{Exit, Failure};
use crate::cli::guard::{Activity, Guard};
use crate::run::lock;

/// Which instance a record is about.
#[derive(Clone)]
pub struct Heading {
    pub file: String,
    pub instance: usize,
    pub title: Option<String>,
    pub puzzle: &'static str,
    /// What was chosen where the file did not say.
    pub assumed: Vec<String>,
    pub is_one_of_many: bool,
}

impl Heading {
    /// Says what was assumed, where the output has no place for it.
    pub fn note_assumptions(&self) {
        for sentence in &self.assumed {
            messages::note(&format!("{}: {sentence}", self.file));
        }
    }

    fn fields(&self) -> Fields<'_> {
        Fields::default()
            .both("file", &self.file)
            .both("instance", self.instance)
            .both("title", &self.title)
            .both("puzzle", self.puzzle)
            .json_if_some("assumed", Some(&self.assumed).filter(|it| !it.is_empty()))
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

/// What a command found out about one instance, in each format.
pub trait Record {
    fn exit(&self) -> Exit;

    /// What `--format answer` prints, if the work was finished.
    fn answer(&self) -> Option<String>;

    /// The lines that follow the heading in `--format text`.
    fn text(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The lines of JSON or CSV, which all have the same columns.
    fn lines(&self) -> Lines<'_>;
}

pub type Lines<'a> = Box<dyn Iterator<Item = Fields<'a>> + 'a>;

impl<'a> From<Fields<'a>> for Lines<'a> {
    fn from(only: Fields<'a>) -> Self {
        Box::new(std::iter::once(only))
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
            layout: Layout::new(format, false),
            out: BufWriter::new(Box::new(out)),
            unfinished,
        }
    }

    /// A way for another thread to end the record in hand and print on, when this one is stuck. It
    /// is told whether the output itself is what blocks.
    pub fn spare(&self) -> impl FnOnce(bool) -> Self + Send + use<> {
        let format = self.format();
        let unfinished = Arc::clone(&self.unfinished);
        move |is_blocked| {
            let unfinished = std::mem::take(&mut *lock(&unfinished));
            let mut out: Box<dyn Write> = match is_blocked || unfinished.is_silent {
                true => Box::new(io::sink()),
                false => Box::new(standard_output(format)),
            };
            let line_end = if unfinished.is_mid_line { "\n" } else { "" };
            let _ = out.write_all(&[line_end.as_bytes(), &unfinished.record].concat());
            Self {
                layout: Layout::new(format, unfinished.has_begun),
                out: BufWriter::new(out),
                unfinished: Arc::default(),
            }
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
    pub fn keep(&mut self, heading: &Heading, record: &dyn Record) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.layout.clone().record(heading, record, &mut bytes)?;
        lock(&self.unfinished).record = bytes;
        Ok(())
    }

    /// Prints a record, and returns the exit code that it calls for.
    pub fn record(&mut self, heading: &Heading, record: &dyn Record) -> Result<Exit, Failure> {
        messages::clear_progress();
        if matches!(self.format(), Format::Csv | Format::Answer) {
            heading.note_assumptions();
        }
        self.layout.record(heading, record, &mut self.out)?;
        self.end_record()?;
        Ok(record.exit())
    }

    /// Prints one of a record's `solutions`, which may be too many to hold, ahead of the rest.
    pub fn solution<'a>(
        &mut self,
        heading: &'a Heading,
        fields: Fields<'a>,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Self { layout, out, .. } = self;
        let is_first = !std::mem::replace(&mut layout.is_listing, true);
        if is_first {
            messages::clear_progress();
        }
        match layout.format {
            Format::Text if is_first => layout.heading(heading, out).and_then(|()| text(out)),
            Format::Text => text(out),
            Format::Json => {
                write!(out, "{}", if is_first { "{\"solutions\":[" } else { "," })?;
                fields.write(out)
            }
            Format::Csv => layout.line(&heading.fields().followed_by(fields), "{", out),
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
    pub fn overall(&mut self, fields: &Fields<'_>) -> io::Result<()> {
        self.layout.line(fields, "{", &mut self.out)?;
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
    fn new(format: Format, has_begun: bool) -> Self {
        Self {
            format,
            has_begun,
            is_listing: false,
        }
    }

    fn placeholder(&self) -> &'static str {
        match self.format {
            Format::Answer => "?\n",
            _ => "",
        }
    }

    fn record(
        &mut self,
        heading: &Heading,
        record: &dyn Record,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match (self.format, std::mem::take(&mut self.is_listing)) {
            (Format::Text, false) => self.heading(heading, out).and_then(|()| record.text(out)),
            (Format::Text, true) => record.text(out),
            // A list that was printed whole needs no last row; one that was cut short must say so.
            (Format::Csv, true) if record.exit() == Exit::Success => Ok(()),
            (Format::Json | Format::Csv, was_listing) => {
                // After a streamed list, the other fields complete the same object.
                let opening = if was_listing { "]," } else { "{" };
                let mut lines = record.lines();
                lines.try_for_each(|it| self.line(&heading.fields().followed_by(it), opening, out))
            }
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

    fn line(&mut self, fields: &Fields<'_>, opening: &str, out: &mut dyn Write) -> io::Result<()> {
        if self.format == Format::Csv {
            return fields.write_row(!std::mem::replace(&mut self.has_begun, true), out);
        }
        fields.write_object(opening, out)?;
        writeln!(out)
    }
}
