//! Signals: Ctrl-C ends a search with its record, and a file too large is an error like any other.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::exit::Exit;
use super::output::{messages, progress};
use crate::run::{self, Cancel};

/// Set while the program waits for input, when Ctrl-C has no record to wait for.
static IS_WAITING: AtomicBool = AtomicBool::new(false);

/// `timeout` and some shells deliver one interrupt twice, within this time.
const ECHO: Duration = Duration::from_millis(500);

/// A switch that the first Ctrl-C turns on. A second ends a plug-in that is stuck.
pub fn install() -> Cancel {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code. A write past `ulimit -f` then fails as on a full disk.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    run::make_room_for_threads();
    let cancel = Cancel::new();
    let (switch, mut first) = (cancel.clone(), None);
    let handler = ctrlc::set_handler(move || {
        if IS_WAITING.load(Relaxed) || first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            progress::clear();
            std::process::exit(Exit::Interrupted as i32);
        }
        switch.cancel();
    });
    if let Err(error) = handler {
        messages::note(&format!("Ctrl-C will print no record: {error}"));
    }
    cancel
}

/// Runs `read`, during which Ctrl-C ends the program at once.
pub fn while_waiting<T>(read: impl FnOnce() -> T) -> T {
    IS_WAITING.store(true, Relaxed);
    let result = read();
    IS_WAITING.store(false, Relaxed);
    result
}
