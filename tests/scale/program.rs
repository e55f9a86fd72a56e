//! Running the `search` program in a folder of its own.

use std::fs;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const SEARCH: &str = env!("CARGO_BIN_EXE_search");

/// Holds `small.ron` with 262,144 states, and `endless.ron` with too many to finish.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("small.ron", "Hanoi(pegs: 4, discs: 9)");
        sandbox.write("endless.ron", "Hanoi(pegs: 4, discs: 24)");
        sandbox
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.path());
        // A shell's background job ignores this signal, and its children would do the same.
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            });
        }
        command.env_remove("SEARCH_CLUSTER_TOKEN");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn search(&self, arguments: &str) -> Command {
        self.command(SEARCH, &format!("{arguments} --format json"))
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running::of(&mut self.search(arguments))
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).finish()
    }

    /// Waits until `process` has finished `depth` in the work folder `work`.
    pub fn await_layer(&self, process: usize, depth: usize) {
        let searches = self.path().join(format!("work/process-{process}"));
        eventually(|| {
            let mut searches = fs::read_dir(&searches).into_iter().flatten().flatten();
            searches.any(|search| search.path().join(format!("layer-{depth:06}")).exists())
        });
    }
}

/// The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never came");
        sleep(Duration::from_millis(2));
    }
}

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn of(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: `kill` touches no memory, and the id is that of a child not yet reaped.
        assert_eq!(unsafe { libc::kill(self.0.id() as i32, signal) }, 0);
    }

    pub fn finish(mut self) -> Ended {
        eventually(|| self.0.try_wait().unwrap().is_some());
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.0
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut stdout)
            .unwrap();
        self.0
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut stderr)
            .unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        let code = self.0.wait().unwrap().code();
        Ended {
            code,
            stdout,
            stderr,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    /// One field of each record of a run that succeeded.
    #[track_caller]
    pub fn field(&self, pointer: &str) -> Vec<Value> {
        assert_eq!(self.code, Some(0), "{self:?}");
        let record = |line| serde_json::from_str::<Value>(line).unwrap();
        let field = |line| record(line).pointer(pointer).unwrap().clone();
        self.stdout.lines().map(field).collect()
    }

    #[track_caller]
    pub fn assert_failed(&self, code: i32, words: &str) {
        assert_eq!((self.code, &*self.stdout), (Some(code), ""), "{self:?}");
        assert!(self.stderr.contains(words), "{self:?}");
    }
}
