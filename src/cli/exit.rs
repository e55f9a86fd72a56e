//! How the program ends: its exit codes, and the failures that lead to them. A plug-in's panic is
//! one of those, and spoils only its instance.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, Once};

use super::output::units;
use crate::config::{InputError, Location};
use crate::run::{Error, StopReason, lock};

/// With several instances, the highest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    /// Unsolvable, invalid, failed or in dispute: an answer, and the answer is no.
    Negative = 1,
    BadInput = 2,
    Stopped = 3,
    /// The environment failed, or a plug-in did.
    Broken = 4,
    Interrupted = 130,
}

impl From<StopReason> for Exit {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::Interrupted => Self::Interrupted,
            _ => Self::Stopped,
        }
    }
}

/// Why a command, a file or an instance has no record.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub cause: String,
    pub mend: Option<String>,
    /// The file that is to blame, and where.
    pub quote: Option<(String, Box<Location>)>,
    /// Whether it spoils all that is left to do, and not only one file or instance.
    pub is_fatal: bool,
}

impl Failure {
    pub fn new(exit: Exit, cause: impl Into<String>) -> Self {
        Self {
            exit,
            cause: cause.into(),
            mend: None,
            quote: None,
            is_fatal: false,
        }
    }

    /// The arguments or the input are wrong.
    pub fn usage(cause: impl Into<String>, mend: impl Into<String>) -> Self {
        Self::new(Exit::BadInput, cause).help(mend)
    }

    pub fn help(mut self, mend: impl Into<String>) -> Self {
        self.mend = Some(mend.into());
        self
    }

    /// Says which file or instance it is about, unless a quote does.
    pub fn about(mut self, subject: impl std::fmt::Display) -> Self {
        if self.quote.is_none() && !self.is_fatal {
            self.cause = format!("{subject}: {}", self.cause);
        }
        self
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let cause = error.to_string();
        match error {
            Error::Unsupported(_) | Error::Invalid(_) => Self::new(Exit::BadInput, cause),
            Error::BrokenContract(_) => {
                Self::new(Exit::Broken, cause).help("the `check` command finds the broken promise")
            }
            Error::Environment(_) => Self::new(Exit::Broken, cause),
        }
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        match error.help_text() {
            Some(mend) => Self::usage(error.message(), mend),
            None => Self::new(Exit::BadInput, error.message()),
        }
    }
}

/// A stop in work that has no record of its own.
impl From<StopReason> for Failure {
    fn from(reason: StopReason) -> Self {
        Self::new(reason.into(), format!("stopped {}", units::stop(reason)))
    }
}

/// A failure to write results. If the reader has gone, it is a success and has no message.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let exit = match error.kind() {
            io::ErrorKind::BrokenPipe => Exit::Success,
            _ => Exit::Broken,
        };
        Self {
            is_fatal: true,
            ..Self::new(exit, format!("cannot write the results: {error}"))
        }
    }
}

/// The first panic that is not yet reported. Any others are threads that fell after it.
static FIRST_PANIC: Mutex<Option<(String, Backtrace)>> = Mutex::new(None);

/// How many calls of [`contain_panic`] are running, in the process and in this thread.
static EVERYWHERE: AtomicUsize = AtomicUsize::new(0);
thread_local!(static HERE: Cell<usize> = const { Cell::new(0) });

/// Keeps quiet the panics that [`contain_panic`] will report. Others, such as a failed test's, go to the
/// hook that was there before.
fn install_panic_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let is_worker = rayon_core::current_thread_index().is_some();
        if HERE.get() == 0 && !(is_worker && EVERYWHERE.load(Relaxed) > 0) {
            return earlier(panic);
        }
        let message = panic.payload_as_str().unwrap_or("no message");
        let place = panic.location().map(|place| format!(" at {place}"));
        let what = format!("panicked{}: {message}", place.unwrap_or_default());
        lock(&FIRST_PANIC).get_or_insert_with(|| (what, Backtrace::capture()));
    }));
}

/// Runs `work`, and fails if it panics.
pub fn contain_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(install_panic_hook);
    EVERYWHERE.fetch_add(1, Relaxed);
    HERE.set(HERE.get() + 1);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    HERE.set(HERE.get() - 1);
    EVERYWHERE.fetch_sub(1, Relaxed);
    result.unwrap_or_else(|_| Err(panic_failure()))
}

fn panic_failure() -> Failure {
    let first = lock(&FIRST_PANIC).take();
    let (what, trace) = first.unwrap_or(("panicked".to_owned(), Backtrace::disabled()));
    let mend = match trace.status() {
        BacktraceStatus::Captured => format!("this is a bug in that code, reached by:\n{trace}"),
        _ => "this is a bug in that code; RUST_BACKTRACE=1 shows how it was reached".to_owned(),
    };
    Failure::new(Exit::Broken, format!("the plug-in or the engine {what}")).help(mend)
}
