//! Results, to standard output, in the format that was asked for.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::mem::{replace, take};
use std::sync::{Arc, Mutex};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use super::fields::Fields;
use super::messages;
use super::style::{BAD, GOOD, HEADING, NOTE, UNSURE, printable};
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

    pub fn fields(&self) -> Fields<'_> {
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
        match self.is_one_of_many {
            true => write!(f, "{}, instance {}", self.file, self.instance),
            false => f.write_str(&self.file),
        }
    }
}

/// What a command found out about one instance, in each format.
pub trait Record {
    /// The exit code that it calls for, and what `--format answer` prints if the work was finished.
    fn outcome(&self) -> (Exit, Option<String>);

    /// The style of its verdict.
    fn style(&self) -> Style {
        match self.outcome().0 {
            Exit::Success => GOOD,
            Exit::Negative => BAD,
            _ => UNSURE,
        }
    }

    /// The lines that follow the heading in `--format text`.
    fn text(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The lines of JSON or CSV, which all have the same columns.
    fn lines(&self) -> Vec<Fields<'_>>;
}

pub struct Printer<W = BufWriter<Box<dyn Write>>> {
    pub format: Format,
    /// The highest code that the records and the failures so far call for.
    pub exit: Exit,
    out: W,
    /// Whether anything has been printed, after which text needs a gap and CSV no header.
    has_begun: bool,
    /// Whether the current record was opened early, to stream its solutions.
    is_listing: bool,
    unfinished: Arc<Mutex<Unfinished>>,
}

/// What the guard needs to finish the output, if it ends the process.
#[derive(Default)]
struct Unfinished {
    /// What to print for the instance in hand.
    record: Vec<u8>,
    last_byte: Option<u8>,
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
        self.guard.during(Activity::Writing, || {
            self.out.write_all(bytes)?;
            lock(&self.unfinished).last_byte = bytes.last().copied();
            Ok(bytes.len())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.guard.during(Activity::Writing, || self.out.flush())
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
        let mut printer = Self::to(BufWriter::new(Box::new(io::sink())), format, false);
        *printer.out.get_mut() = Box::new(GuardedOutput {
            out: standard_output(format),
            guard: guard.clone(),
            unfinished: Arc::clone(&printer.unfinished),
        });
        printer
    }

    /// A way for another thread to end the record in hand and print on, when this one is stuck. It
    /// is told whether the output itself is what blocks.
    pub fn spare(&self) -> impl FnOnce(bool) -> Self + Send + use<> {
        let format = self.format;
        let unfinished = Arc::clone(&self.unfinished);
        move |is_blocked| {
            let unfinished = take(&mut *lock(&unfinished));
            let mut out: Box<dyn Write> = match is_blocked || unfinished.is_silent {
                true => Box::new(io::sink()),
                false => Box::new(standard_output(format)),
            };
            let unended = unfinished.last_byte.filter(|&byte| byte != b'\n');
            let line_end = unended.and(Some(b'\n'));
            let _ = out.write_all(&[line_end.as_slice(), &unfinished.record].concat());
            Self::to(BufWriter::new(out), format, unfinished.last_byte.is_some())
        }
    }

    pub fn fail(&mut self, failure: &Failure) {
        messages::error(failure);
        if failure.is_fatal {
            self.silence();
        }
        self.exit = self.exit.max(failure.exit);
    }

    /// Prints nothing from now on: after a write has failed, or where another process prints.
    pub fn silence(&mut self) {
        *self.out.get_mut() = Box::new(io::sink());
        lock(&self.unfinished).is_silent = true;
    }
}

impl<W: Write> Printer<W> {
    fn to(out: W, format: Format, has_begun: bool) -> Self {
        Self {
            format,
            exit: Exit::Success,
            out,
            has_begun,
            is_listing: false,
            unfinished: Arc::default(),
        }
    }

    /// Says that a record is due, and has not been found yet.
    pub fn await_record(&mut self) {
        lock(&self.unfinished).record = self.answer_line(None).into();
    }

    /// Keeps a record as it stands, to be printed if the work of adding to it never ends.
    pub fn keep(&mut self, heading: &Heading, record: &dyn Record) -> Result<(), Failure> {
        let mut draft = Printer::to(Vec::new(), self.format, self.has_begun);
        draft.record(heading, record)?;
        lock(&self.unfinished).record = draft.out;
        Ok(())
    }

    pub fn record(&mut self, heading: &Heading, record: &dyn Record) -> Result<(), Failure> {
        messages::clear_progress();
        if matches!(self.format, Format::Csv | Format::Answer) {
            heading.note_assumptions();
        }
        let (exit, answer) = record.outcome();
        let was_listing = take(&mut self.is_listing);
        if self.format == Format::Text && !was_listing {
            self.heading(heading)?;
        }
        match self.format {
            Format::Text => record.text(&mut self.out)?,
            // A list that was printed whole needs no last row; one that was cut short must say so.
            Format::Csv if was_listing && exit == Exit::Success => {}
            Format::Json | Format::Csv => {
                // After a streamed list, the other fields complete the same object.
                let opening = if was_listing { "]," } else { "{" };
                for fields in record.lines() {
                    self.line(&heading.fields().followed_by(fields), opening)?;
                }
            }
            Format::Answer => {}
        }
        Ok(self.end_record(exit, answer)?)
    }

    /// Prints one of a record's `solutions`, which may be too many to hold, ahead of the rest.
    pub fn solution<'a>(
        &mut self,
        heading: &'a Heading,
        fields: Fields<'a>,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let is_first = !replace(&mut self.is_listing, true);
        if is_first {
            messages::clear_progress();
        }
        match self.format {
            Format::Text if is_first => self.heading(heading).and_then(|()| text(&mut self.out)),
            Format::Text => text(&mut self.out),
            Format::Json => {
                let opening = if is_first { "{\"solutions\":[{" } else { ",{" };
                fields.write_object(opening, &mut self.out)
            }
            Format::Csv | Format::Answer => self.row(&heading.fields().followed_by(fields)),
        }
    }

    /// Keeps the lines in step where a file or an instance has no record.
    pub fn no_record(&mut self) -> io::Result<()> {
        if take(&mut self.is_listing) && self.format == Format::Json {
            writeln!(self.out, "]}}")?;
        }
        self.end_record(Exit::Success, None)
    }

    /// Prints a line that only JSON and CSV have.
    pub fn row(&mut self, fields: &Fields<'_>) -> io::Result<()> {
        self.line(fields, "{")
    }

    /// Prints lines that only text has, such as a summary.
    pub fn paragraph(&mut self, text: impl Display) -> Result<(), Failure> {
        if self.format == Format::Text {
            let gap = self.gap();
            writeln!(self.out, "{gap}{text}")?;
        }
        Ok(self.out.flush()?)
    }

    /// Ends what is printed for an instance, with the line that only `--format answer` has.
    pub fn end_record(&mut self, exit: Exit, answer: Option<String>) -> io::Result<()> {
        self.out.write_all(self.answer_line(answer).as_bytes())?;
        self.out.flush()?;
        lock(&self.unfinished).record.clear();
        self.exit = self.exit.max(exit);
        Ok(())
    }

    fn answer_line(&self, answer: Option<String>) -> String {
        match self.format {
            Format::Answer => printable(answer.as_deref().unwrap_or("?")) + "\n",
            _ => String::new(),
        }
    }

    fn gap(&mut self) -> &'static str {
        let has_begun = replace(&mut self.has_begun, true);
        if has_begun { "\n" } else { "" }
    }

    fn heading(&mut self, heading: &Heading) -> io::Result<()> {
        let title = heading.title.as_ref().map(|title| format!(": {title}"));
        let name = printable(&format!("{heading}{}", title.unwrap_or_default()));
        let (gap, out) = (self.gap(), &mut self.out);
        writeln!(out, "{gap}{HEADING}{name}{HEADING:#} ({})", heading.puzzle)?;
        let mut assumed = heading.assumed.iter().map(|sentence| printable(sentence));
        assumed.try_for_each(|sentence| writeln!(out, "{NOTE}Assumed:{NOTE:#} {sentence}"))
    }

    fn line(&mut self, fields: &Fields<'_>, opening: &str) -> io::Result<()> {
        match self.format {
            Format::Csv => fields.write_row(!replace(&mut self.has_begun, true), &mut self.out),
            Format::Json => {
                fields.write_object(opening, &mut self.out)?;
                writeln!(self.out)
            }
            Format::Text | Format::Answer => Ok(()),
        }
    }
}
