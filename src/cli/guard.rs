//! The guard around every command, which makes the limits and the signals hold in any code.
//!
//! A search stops by itself, with a record. For code that never looks up, such as a reader or a
//! plug-in's drawing, one watchdog thread looks at the clock, the memory and the signals. When the
//! command is overdue it says so, saves the finished results, and ends the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once, Weak, mpsc};
use std::time::{Duration, Instant};
use std::{io, process, thread};

use super::exit::{Exit, Failure};
use super::output::messages;
use crate::run::{self, Cancel, StopReason, lock};

/// How often the watchdog looks.
const TICK: Duration = Duration::from_millis(10);

/// How long work may go on after the time limit or a signal, to reach an orderly stop.
const GRACE: Duration = Duration::from_millis(400);

/// The same, where ending the process would lose a record or later instances.
const LONG_GRACE: Duration = Duration::from_secs(3);

/// A search that stops has to free its states, and gets time for that at this rate.
const BYTES_FREED_A_SECOND: f64 = (256 << 20) as f64;

/// However low the memory limit, the program's own code and buffers may take this much more.
const WORKING_BYTES: u64 = 16 << 20;

/// How long saving the finished results may take, since it can block on a pipe.
const TIME_TO_SAVE: Duration = Duration::from_secs(5);

/// `timeout` and some shells deliver one interrupt twice, within this time.
const ECHO: Duration = Duration::from_millis(500);

/// The commands that are running. A test may run several in one process.
static WATCHED: Mutex<Vec<Weak<Mutex<Watch>>>> = Mutex::new(Vec::new());

/// A command's side of the watchdog, which watches until the last clone is dropped.
#[derive(Clone)]
pub struct Guard {
    /// Turned on by the first signal.
    pub cancel: Cancel,
    watch: Arc<Mutex<Watch>>,
}

/// What a command is doing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Working,
    Searching,
    /// Waiting for input, which takes none of the time, and has no record to give at a signal.
    Reading,
    /// Waiting for output to be read, which takes none of the time.
    Writing,
}

/// Saves the finished results from another thread, given whether the output is what blocks.
pub type Rescue = Box<dyn FnOnce(bool) + Send>;

#[derive(Default)]
struct Watch {
    cancel: Cancel,
    activity: Activity,
    /// The file or the instance in hand.
    subject: Option<String>,
    deadline: Option<Instant>,
    grace: Duration,
    /// Counted in ticks, so that a process that was suspended still gets its grace.
    overdue: Duration,
    memory_limit: Option<u64>,
    bytes_at_start: u64,
    /// The most seen during a search. The allocator may keep that afterwards.
    bytes_searched: u64,
    rescue: Option<Rescue>,
}

impl Guard {
    /// Starts to watch for signals, and for the default memory limit.
    pub fn start() -> Self {
        let cancel = Cancel::new();
        let watch = Arc::new(Mutex::new(Watch {
            cancel: cancel.clone(),
            grace: GRACE,
            bytes_at_start: run::resident_bytes(),
            ..Watch::default()
        }));
        lock(&WATCHED).push(Arc::downgrade(&watch));
        static STARTED: Once = Once::new();
        STARTED.call_once(|| {
            if let Err(error) = start_watchdog() {
                messages::note(&format!("limits and signals are not watched: {error}"));
            }
        });
        Self { cancel, watch }
    }

    /// Sets the memory limit, and what to do before ending the process.
    pub fn protect(&self, memory_limit: Option<u64>, rescue: Rescue) {
        let mut watch = lock(&self.watch);
        watch.memory_limit = memory_limit;
        watch.rescue = Some(rescue);
    }

    /// Gives the work on `subject` so much `time` from now. It gets a longer grace if ending the
    /// process would lose something that is `at_stake`.
    pub fn begin(&self, subject: Option<String>, time: Option<Duration>, at_stake: bool) {
        let mut watch = lock(&self.watch);
        watch.subject = subject;
        watch.activity = Activity::Working;
        watch.allow(time, at_stake);
    }

    /// Runs a search that will stop by itself within `time`, with a record.
    pub fn searching<T>(&self, time: Option<Duration>, search: impl FnOnce() -> T) -> T {
        lock(&self.watch).allow(time, true);
        self.during(Activity::Searching, search)
    }

    /// Runs `work`, with the clock stopped if it is [`Activity::Reading`] or [`Activity::Writing`].
    pub fn during<T>(&self, activity: Activity, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        lock(&self.watch).activity = activity;
        let result = work();
        let mut watch = lock(&self.watch);
        if matches!(activity, Activity::Reading | Activity::Writing) {
            let waited = began.elapsed();
            watch.deadline = watch.deadline.and_then(|it| it.checked_add(waited));
        }
        watch.activity = Activity::Working;
        result
    }
}

impl Watch {
    fn allow(&mut self, time: Option<Duration>, at_stake: bool) {
        self.grace = if at_stake { LONG_GRACE } else { GRACE };
        self.deadline = time.and_then(|time| Instant::now().checked_add(time));
        if !self.cancel.is_cancelled() {
            self.overdue = Duration::ZERO;
        }
    }

    /// Lets a tick pass, and says why the process must end if it must.
    fn tick(&mut self, resident: u64) -> Option<StopReason> {
        if resident > self.most_bytes() {
            return Some(StopReason::Memory);
        }
        if self.activity == Activity::Searching {
            self.bytes_searched = self.bytes_searched.max(resident);
        }
        let reason = match (self.cancel.is_cancelled(), self.activity) {
            (true, Activity::Reading) => return Some(StopReason::Interrupted),
            (true, _) => StopReason::Interrupted,
            (false, Activity::Reading | Activity::Writing) => return None,
            (false, _) if Instant::now() >= self.deadline? => StopReason::Time,
            (false, _) => return None,
        };
        self.overdue += TICK;
        let freeing = Duration::from_secs_f64(self.bytes_searched as f64 / BYTES_FREED_A_SECOND);
        (self.overdue > self.grace + freeing).then_some(reason)
    }

    /// The limit, with a margin in which a search can notice it first.
    fn most_bytes(&self) -> u64 {
        let (held, margin) = match self.activity {
            Activity::Searching => (self.bytes_at_start, 2),
            _ => (self.bytes_at_start.max(self.bytes_searched), 16),
        };
        let limit = self.memory_limit.unwrap_or_else(run::default_memory_limit);
        let limit = limit.max(held + WORKING_BYTES);
        limit.saturating_add(limit / margin)
    }

    /// The caller holds the lock, so the command halts at its next write and adds nothing.
    fn end_process(&mut self, reason: StopReason) -> ! {
        let mut failure = Failure::from(reason);
        if let Some(subject) = &self.subject {
            let mend = "the program had to end itself, and ran no later instance";
            failure = failure.about(subject).help(mend);
        }
        let (rescue, is_blocked) = (self.rescue.take(), self.activity == Activity::Writing);
        let (is_saving, saved) = mpsc::channel::<()>();
        let _ = thread::Builder::new().spawn(move || {
            messages::error(&failure);
            if let Some(rescue) = rescue {
                rescue(is_blocked);
            }
            drop(is_saving);
        });
        let _ = saved.recv_timeout(TIME_TO_SAVE);
        process::exit(Exit::from(reason) as i32)
    }
}

fn start_watchdog() -> io::Result<()> {
    run::make_room_for_threads();
    let is_signalled = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_signalled);
    let builder = thread::Builder::new().stack_size(256 << 10);
    builder.spawn(move || watch_for_ever(&flag))?;
    for signal in signals() {
        signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
    }
    Ok(())
}

fn watch_for_ever(is_signalled: &AtomicBool) {
    let mut first_signal: Option<Instant> = None;
    loop {
        thread::sleep(TICK);
        lock(&WATCHED).retain(|watch| watch.strong_count() > 0);
        let watched = Vec::from_iter(lock(&WATCHED).iter().filter_map(Weak::upgrade));
        if is_signalled.swap(false, Relaxed) {
            if watched.iter().any(|it| !lock(it).cancel.is_cancelled()) {
                first_signal = Some(Instant::now());
            }
            if first_signal.is_none_or(|first| first.elapsed() > ECHO) {
                messages::clear_progress();
                process::exit(Exit::Interrupted as i32);
            }
            watched.iter().for_each(|it| lock(it).cancel.cancel());
        }
        for watch in &watched {
            let resident = run::resident_bytes();
            let mut watch = lock(watch);
            if let Some(reason) = watch.tick(resident) {
                watch.end_process(reason);
            }
        }
    }
}

/// The signals that ask for a stop, less those that the parent has us ignore, as `nohup` does.
#[cfg(unix)]
fn signals() -> Vec<libc::c_int> {
    // SAFETY: ignoring a signal runs no code. A write past `ulimit -f` then fails as on a full disk.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    // SAFETY: zero is a valid `sigaction`, which the call only fills in.
    let is_ignored = |signal| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    let all = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    all.into_iter().filter(|&it| !is_ignored(it)).collect()
}

#[cfg(not(unix))]
fn signals() -> Vec<libc::c_int> {
    vec![libc::SIGINT, libc::SIGTERM]
}
