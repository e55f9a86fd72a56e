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

pub fn error(failure: &Failure) {
    if failure.exit == Exit::Success {
        return;
    }
    let mut group = Group::with_title(Level::ERROR.primary_title(printable_lines(&failure.cause)));
    let mut mend = failure.mend.as_ref().map(|mend| printable_lines(mend));
    if let Some((file, at)) = &failure.quote {
        let file = printable(file);
        group = match &at.text {
            Some(text) => {
                // What stands in for a control character has another length.
                let shifted = |end| printable(text.get(..end).unwrap_or(text)).len();
                let bytes = shifted(at.bytes.start)..shifted(at.bytes.end);
                let mark = AnnotationKind::Primary.span(bytes).label(mend.take());
                let line = Snippet::source(printable(text)).line_start(at.line);
                group.element(line.path(file).annotation(mark))
            }
            None => group.element(Origin::path(file).line(at.line).char_column(at.column)),
        };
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
            let [expanded, rate] = [stats.expanded, rate as u64].map(units::count);
            let memory = units::bytes(progress.bytes);
            let work = format!("{expanded} expanded, {rate} a second, {memory}, {time}");
            let best = progress.best.map(|cost| format!("best {cost}, "));
            let (best, least) = (best.unwrap_or_default(), progress.lower_bound);
            show_progress(&format!("{best}{bound} {least}: {work}"), None);
        }
    }
}
