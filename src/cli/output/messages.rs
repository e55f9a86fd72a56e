//! Errors and notes, to standard error.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::progress;
use super::style::{NOTE, printable, printable_lines};
use crate::cli::exit::{Failure, Scope};
use crate::run::lock;

/// A longer line, such as a whole file of JSON, is pointed at but not shown.
const LONGEST_QUOTE: usize = 4000;

pub fn error(failure: &Failure) {
    if failure.scope == Scope::ClosedPipe {
        return;
    }
    let mut group = Group::with_title(Level::ERROR.primary_title(printable_lines(&failure.cause)));
    let mut mend = failure.mend.as_ref().map(|mend| printable_lines(mend));
    match failure.quote.as_deref() {
        Some(quote) if quote.text.len() <= LONGEST_QUOTE => {
            // What stands in for a control character has another length.
            let shifted = |at| printable(quote.text.get(..at).unwrap_or(&quote.text)).len();
            let mark = AnnotationKind::Primary
                .span(shifted(quote.bytes.start)..shifted(quote.bytes.end))
                .label(mend.take());
            let line = Snippet::source(printable(&quote.text))
                .path(printable(&quote.file))
                .line_start(quote.line);
            group = group.element(line.annotation(mark));
        }
        Some(quote) => {
            let origin = Origin::path(printable(&quote.file))
                .line(quote.line)
                .char_column(quote.column);
            group = group.element(origin);
        }
        None => {}
    }
    let group = group.elements(mend.map(|mend| Level::HELP.message(mend)));
    print(&Renderer::styled().render(&[group]));
}

/// The notes that have been printed.
static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Lets a new command repeat what the last one said.
pub fn forget_notes() {
    lock(&SAID).clear();
}

/// Prints a remark, once however many instances give rise to it.
pub fn note(message: &str) {
    if lock(&SAID).insert(message.to_owned()) {
        print(&format!("{NOTE}note{NOTE:#}: {}", printable(message)));
    }
}

fn print(message: &str) {
    progress::clear();
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{message}");
}
