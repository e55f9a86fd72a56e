//! Standard error: errors, notes, and the line of progress that a long search shows on a terminal.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indicatif::{ProgressBar, ProgressStyle};

use super::style::{NOTE, printable, printable_lines};
use super::units;
use crate::cli::exit::{Exit, Failure};
use crate::run::{Progress, lock};
use crate::search::Search;

/// A longer line, such as a whole file of JSON, is pointed at but not shown.
const LONGEST_QUOTE: usize = 4000;

pub fn error(failure: &Failure) {
    if failure.exit == Exit::Success {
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
    clear_progress();
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// The line of progress, while it is on the screen.
static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A search that ends sooner would only make the line flicker.
const DELAY: Duration = Duration::from_millis(300);

/// Makes `search` print its notes, and its progress if standard error is a terminal. `bound` is what
/// the line calls the search's lower bound.
pub fn reporting(search: Search, bound: &'static str) -> Search {
    let search = search.on_note(note);
    match io::stderr().is_terminal() {
        true => search.on_progress(move |progress| report(progress, bound)),
        false => search,
    }
}

/// Shows `message` on the line, after a bar if so much is done of a total.
pub fn show_progress(message: &str, done_of_total: Option<(u64, u64)>) {
    let mut line = lock(&LINE);
    let line = line.get_or_insert_with(ProgressBar::no_length);
    let template = done_of_total.map_or("{wide_msg}", |_| "[{bar:24}] {percent:>3}% {wide_msg}");
    if let Ok(style) = ProgressStyle::with_template(template) {
        line.set_style(style.progress_chars("=> "));
    }
    if let Some((done, total)) = done_of_total {
        line.update(|bar| {
            bar.set_len(total);
            bar.set_pos(done);
        });
    }
    line.set_message(printable(message));
}

/// Takes the line off the screen, before anything else is printed.
pub fn clear_progress() {
    if let Some(line) = lock(&LINE).take() {
        line.finish_and_clear();
    }
}

fn report(progress: &Progress, bound: &str) {
    let stats = &progress.stats;
    let time = units::time(stats.elapsed);
    match &progress.task {
        _ if stats.elapsed < DELAY => {}
        Some(task) => show_progress(&task.label, Some((task.done, task.total))),
        None if stats.expanded == 0 => show_progress(&format!("preparing, {time}"), None),
        None => {
            let rate = stats.expanded as f64 / stats.elapsed.as_secs_f64();
            let best = progress.best.map(|cost| format!("best {cost}, "));
            let message = format!(
                "{}{bound} {}: {} expanded, {} a second, {}, {time}",
                best.unwrap_or_default(),
                progress.lower_bound,
                units::count(stats.expanded),
                units::count(rate as u64),
                units::bytes(progress.bytes),
            );
            show_progress(&message, None);
        }
    }
}
