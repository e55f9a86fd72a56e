//! The program, run as a process. Scripts depend on all that these tests pin.

mod commands;
mod engines;
mod exits;
mod experiments;
mod faulty;
mod files;
mod formats;
mod limits;
mod options;
mod output_files;
mod records;
mod starts;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Solved in 19.
const STONES: &str =
    r#"Corners(board: [".....s", "..s.r.", "r.....", ".srs..", "..r...", "......"])"#;
const WALLED_IN: &str =
    r#"Corners(board: ["......", "......", "....ss", "....ss", "...r..", "...r.."])"#;
/// Solved in 7, among 27 states.
const HANOI: &str = "Hanoi(pegs: 3, discs: 3)";
/// Too large for any engine to finish.
const ENDLESS: &str = "Tiles(board: [[14, 5, 9, 2, 18], [8, 23, 19, 12, 17], [15, 0, 10, 20, 4], [6, 11, 21, 1, 7], [24, 3, 16, 22, 13]])";

/// A folder to run the program in, which also holds its cache.
struct Sandbox(TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, content) in files {
            fs::write(folder.path().join(name), content).unwrap();
        }
        Self(folder)
    }

    /// A folder with the four boards above.
    fn usual() -> Self {
        Self::with(&[
            ("stones.ron", STONES),
            ("walled.ron", WALLED_IN),
            ("hanoi.ron", HANOI),
            ("endless.ron", ENDLESS),
        ])
    }

    fn start(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("HOME", self.0.path())
            .env("XDG_CACHE_HOME", self.0.path());
        for variable in ["NO_COLOR", "CLICOLOR_FORCE", "RUST_BACKTRACE"] {
            command.env_remove(variable);
        }
        command
    }

    /// The program with `arguments`, which are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = self.start(env!("CARGO_BIN_EXE_search"));
        command.args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    fn records(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("{arguments} --format json")).records()
    }

    fn record(&self, arguments: &str) -> Value {
        let [only] = self.records(arguments).try_into().unwrap();
        only
    }
}

/// Runs the program on one file, which comes from standard input.
fn piped(arguments: &str, file: impl Into<Vec<u8>>) -> Ran {
    let sandbox = Sandbox::with(&[]);
    let mut command = assert_cmd::Command::from_std(sandbox.command(&format!("{arguments} -")));
    command.write_stdin(file).output().unwrap().into()
}

/// Runs the program from a shell, after `setup`.
#[cfg(target_os = "linux")]
fn under(sandbox: &Sandbox, setup: &str, arguments: &str) -> Ran {
    let mut shell = sandbox.start("sh");
    shell
        .arg("-c")
        .arg(format!("{setup}; exec \"$0\" {arguments}"));
    shell
        .arg(env!("CARGO_BIN_EXE_search"))
        .output()
        .unwrap()
        .into()
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().expect("no signal ends the program"),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    fn records(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    fn is_refused_with(&self, words: &str) {
        assert_eq!((self.code, self.out.as_str()), (2, ""), "{}", self.err);
        assert!(self.err.contains(words), "no `{words}` in:\n{}", self.err);
    }
}

/// Asserts that `record` has each field of `expected`, where `null` is a field that is absent.
#[track_caller]
fn has(record: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        let wanted = Some(value).filter(|value| !value.is_null());
        assert_eq!(record.get(field), wanted, "`{field}` of {record}");
    }
}
