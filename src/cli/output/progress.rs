//! The line that a long search shows on a terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::style::printable;
use super::units;
use crate::run::{Progress, lock};
use crate::search::Search;

/// The line, while it is on the screen.
static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A search that ends sooner would only make the line flicker.
const DELAY: Duration = Duration::from_millis(300);

/// Makes `search` show its progress, if standard error is a terminal.
pub fn watch(search: Search, bound: &'static str) -> Search {
    if io::stderr().is_terminal() {
        search.on_progress(move |progress| show(progress, bound))
    } else {
        search
    }
}

/// Shows `message` on the line, between searches that print nothing.
pub fn say(message: &str) {
    let mut line = lock(&LINE);
    let line = line.get_or_insert_with(ProgressBar::no_length);
    line.set_style(style("{wide_msg}"));
    line.set_message(printable(message));
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// Takes the line off the screen, before anything else is printed.
pub fn clear() {
    if let Some(line) = lock(&LINE).take() {
        line.finish_and_clear();
    }
}

fn show(progress: &Progress, bound: &str) {
    let stats = &progress.stats;
    if stats.elapsed < DELAY {
        return;
    }
    let mut line = lock(&LINE);
    let line = line.get_or_insert_with(ProgressBar::no_length);
    if let Some(chore) = &progress.chore {
        line.set_style(style("[{bar:24}] {percent:>3}% {wide_msg}").progress_chars("=> "));
        line.update(|bar| {
            bar.set_len(chore.total);
            bar.set_pos(chore.done);
        });
        line.set_message(printable(&chore.label));
    } else if stats.expanded == 0 {
        line.set_style(style("{wide_msg}"));
        line.set_message(format!("preparing, {}", units::time(stats.elapsed)));
    } else {
        let rate = stats.expanded as f64 / stats.elapsed.as_secs_f64();
        line.set_style(style("{wide_msg}"));
        let best = progress.best.map(|cost| format!("best {cost}, "));
        line.set_message(format!(
            "{}{bound} {}: {} expanded, {} a second, {}, {}",
            best.unwrap_or_default(),
            progress.lower_bound,
            units::count(stats.expanded),
            units::count(rate as u64),
            units::bytes(progress.bytes),
            units::time(stats.elapsed),
        ));
    }
}
