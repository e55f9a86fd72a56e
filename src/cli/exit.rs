//! How the program ends: its exit codes, and the failures that lead to them.

use std::io;
use std::process::ExitCode;

use crate::run::{Error, StopReason};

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

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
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
    /// The line of a file that is to blame.
    pub quote: Option<Box<Quote>>,
    pub scope: Scope,
}

/// What a failure spoils.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One file or instance. The others can go on.
    Instance,
    /// All that is left to do.
    Command,
    /// As `Command`, but the reader has gone and wants no message.
    ClosedPipe,
}

/// A line of a file, and the part of it that is wrong.
#[derive(Debug)]
pub struct Quote {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub text: String,
    pub bytes: std::ops::Range<usize>,
}

impl Failure {
    pub fn new(exit: Exit, cause: impl Into<String>) -> Self {
        Self {
            exit,
            cause: cause.into(),
            mend: None,
            quote: None,
            scope: Scope::Instance,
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
        if self.quote.is_none() && self.scope == Scope::Instance {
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

/// A failure to write results.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let (exit, scope) = match error.kind() {
            io::ErrorKind::BrokenPipe => (Exit::Success, Scope::ClosedPipe),
            _ => (Exit::Broken, Scope::Command),
        };
        Self {
            scope,
            ..Self::new(exit, format!("cannot write the results: {error}"))
        }
    }
}
