//! Turning a plug-in's panic into an error about one instance.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use super::exit::{Exit, Failure};
use crate::run::lock;

/// The first panic since [`contain`] began. Any others are threads that fell after it.
static FIRST: Mutex<Option<(String, Backtrace)>> = Mutex::new(None);

/// Keeps panics quiet until [`contain`] reports them.
pub fn install_hook() {
    panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("no message");
        let place = panic
            .location()
            .map(|place| format!(" at {place}"))
            .unwrap_or_default();
        lock(&FIRST)
            .get_or_insert_with(|| (format!("panicked{place}: {message}"), Backtrace::capture()));
    }));
}

/// Runs `work`, and fails if it panics.
pub fn contain<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    lock(&FIRST).take();
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let (what, trace) = lock(&FIRST)
            .take()
            .unwrap_or_else(|| ("panicked".to_owned(), Backtrace::disabled()));
        let mend = match trace.status() {
            BacktraceStatus::Captured => {
                format!("this is a bug in that code, reached by:\n{trace}")
            }
            _ => "this is a bug in that code; RUST_BACKTRACE=1 shows how it was reached".to_owned(),
        };
        Err(Failure::new(Exit::Broken, format!("the plug-in or the engine {what}")).help(mend))
    })
}
