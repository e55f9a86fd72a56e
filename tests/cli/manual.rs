//! The shell commands of the README and `docs/` work, and give the results that the pages show.
//!
//! A page's `sh` and `console` blocks run in order, in a folder of their own with a copy of the
//! shipped boards. A block whose paragraph says "Save ... `name.ext`" becomes that file. Output is
//! shown below a `$` line, or in a `text` block that comes straight after the commands.
//!
//! | A command that | Is |
//! |---|---|
//! | Calls none of `search`, `echo` and `printf` | Left out, since it needs another program |
//! | Ends in `# needs ...`, or names `--hosts` | Only checked for its flags |
//! | Ends in `# takes ...` | Likewise, but run by the long test |
//! | Ends in `# exits with N` | Expected to, where any other must exit with 0 |
//! | Has a `--time-limit`, and shows no output | Given a moment, and allowed to stop |
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const STOPPED: i32 = 3;
const VERDICTS: [&str; 9] = [
    "solved",
    "optimal",
    "proved",
    "unsolvable",
    "stopped",
    "valid",
    "invalid",
    "passed",
    "failed",
];

#[test]
fn the_commands_of_the_manual_give_what_it_shows() {
    check_manual(false);
}

#[test]
#[ignore = "takes minutes"]
fn long_the_slow_commands_of_the_manual_do_too() {
    check_manual(true);
}

#[test]
fn a_command_that_errs_or_gives_another_result_is_caught() {
    let board = "Save this as `two.ron`:\n\n```ron\nHanoi(pegs: 3, discs: 2)\n```\n\n";
    for (blocks, is_right) in [
        ("```console\n$ search two.ron --format answer\n3\n```", true),
        (
            "```console\n$ search two.ron --format answer\n4\n```",
            false,
        ),
        (
            "```sh\nsearch two.ron\n```\n\n```text\nSolved: cost 3, optimal\n7 expanded, 9 s\n```",
            true,
        ),
        (
            "```sh\nsearch two.ron\n```\n\n```text\nSolved: cost 4, optimal\n```",
            false,
        ),
        (
            "```sh\nsearch two.ron\n```\n\n```text\nUnsolvable\n```",
            false,
        ),
        (
            "```sh\nsearch compare two.ron --engines bfs\n```\n```text\nbfs optimal 3 99\n```",
            true,
        ),
        (
            "```sh\nsearch compare two.ron --engines bfs\n```\n```text\nbfs optimal 4 99\n```",
            false,
        ),
        ("```sh\nsearch two.ron \\\n  --no-such-flag\n```", false),
        ("```sh\nsearch absent.ron | cat\n```", false),
        ("```sh\nsearch absent.ron # exits with 2\n```", true),
        ("```sh\nsearch two.ron # exits with 2\n```", false),
        ("```sh\nsearch absent.ron # needs your own file\n```", true),
        (
            "```sh\nsearch absent.ron --no-such-flag # needs your own file\n```",
            false,
        ),
        (
            "```sh\nsearch two.ron\ncargo test\n```\n```text\ncost 4\n```",
            false,
        ),
        ("```sh\ncargo run --release -- absent.ron\n```", false),
        (
            "```sh\nsearch two.ron --set discs=30 --engine bfs --time-limit 1h\n```",
            true,
        ),
    ] {
        let faults = check_page(&format!("{board}{blocks}"), false);
        assert_eq!(faults.is_empty(), is_right, "{blocks}\n{faults:?}");
    }
}

fn check_manual(runs_slow_commands: bool) {
    let mut pages = files_in(&Path::new(ROOT).join("docs"));
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    pages.push(Path::new(ROOT).join("README.md"));
    let mut report = String::new();
    for page in pages {
        for fault in check_page(&fs::read_to_string(&page).unwrap(), runs_slow_commands) {
            report += &format!("{}: {fault}\n", page.strip_prefix(ROOT).unwrap().display());
        }
    }
    assert!(report.is_empty(), "{report}");
}

fn check_page(page: &str, runs_slow_commands: bool) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for board in files_in(&Path::new(ROOT).join("puzzles")) {
        let copy = folder.path().join(board.strip_prefix(ROOT).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(board, copy).unwrap();
    }
    let mut faults = Vec::new();
    for step in steps(page) {
        match step {
            Step::Save { name, text } => fs::write(folder.path().join(name), text).unwrap(),
            Step::Run { command, shown } => {
                let fault =
                    check_command(&command, &shown, folder.path(), runs_slow_commands).err();
                faults.extend(fault.map(|fault| format!("`{command}` {fault}")));
            }
        }
    }
    faults
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = |path: PathBuf| {
        if path.is_dir() {
            files_in(&path)
        } else {
            vec![path]
        }
    };
    paths.flat_map(files).collect()
}

/// Something that a page asks its reader to do.
enum Step {
    Save { name: String, text: String },
    Run { command: String, shown: String },
}

impl Step {
    fn run(command: &str) -> Self {
        Self::Run {
            command: command.to_owned(),
            shown: String::new(),
        }
    }
}

fn steps(page: &str) -> Vec<Step> {
    let is_indented = page.contains(" ```sh\n") || page.contains(" ```console\n");
    assert!(!is_indented, "an indented block would not be run:\n{page}");
    // `cargo run` means our program, unless the page has made a crate of the reader's own.
    let page = match page.contains("cargo new") {
        true => format!("\n{page}"),
        false => format!("\n{page}").replace("cargo run --release -- ", "search "),
    };
    let parts = Vec::from_iter(page.split("\n```"));
    let mut steps = Vec::new();
    let mut first_of_block = 0;
    for [prose, block] in parts.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap_or_default();
        if let "sh" | "console" = language {
            first_of_block = steps.len();
            for line in text.replace("\\\n", "").lines() {
                match (language, line.strip_prefix("$ ")) {
                    (_, Some(command)) => steps.push(Step::run(command)),
                    ("console", None) => show(&mut steps, line),
                    _ if is_ours(line) => steps.push(Step::run(line)),
                    _ => {}
                }
            }
        } else if let Some(name) = file_to_save(prose) {
            steps.push(Step::Save {
                name: name.to_owned(),
                text: format!("{text}\n"),
            });
        } else if language == "text" && prose.trim().is_empty() {
            show(&mut steps[first_of_block..], text);
        }
    }
    steps
}

fn show(steps: &mut [Step], output: &str) {
    if let Some(Step::Run { shown, .. }) = steps.last_mut() {
        *shown += &format!("{output}\n");
    }
}

fn file_to_save(prose: &str) -> Option<&str> {
    let paragraph = prose.trim_end().rsplit("\n\n").next()?;
    let (_, request) = paragraph
        .split_once("Save")
        .or(paragraph.split_once("save"))?;
    let mut quoted = request.split('`').skip(1).step_by(2);
    quoted.find(|name| name.contains('.') && !name.contains(['/', ' ']))
}

fn is_ours(command: &str) -> bool {
    command.split('|').any(|part| {
        let program = part.split_whitespace().find(|word| !word.contains('='));
        matches!(program, Some("search" | "echo" | "printf"))
    })
}

fn check_command(
    line: &str,
    shown: &str,
    folder: &Path,
    runs_slow_commands: bool,
) -> Result<(), String> {
    let (command, mark) = line.rsplit_once(" # ").unwrap_or((line, ""));
    if !is_ours(command) {
        return Ok(());
    }
    let needs_more = mark.starts_with("needs") || command.contains("--hosts");
    let is_left_out = needs_more || (mark.starts_with("takes") && !runs_slow_commands);
    let mut command = command.to_owned();
    let limit = command
        .split_whitespace()
        .skip_while(|&word| word != "--time-limit")
        .nth(1);
    let may_stop = limit.is_some() && shown.is_empty();
    if let Some(limit) = limit.filter(|_| may_stop) {
        command = command.replace(&format!("--time-limit {limit}"), "--time-limit 200ms");
    }
    // The program refuses a wrong flag before it comes to `--help`.
    let flag = if is_left_out { "--help" } else { "" };
    let output = Command::new("bash")
        .args(["-o", "pipefail", "-c"])
        .arg(format!(
            "search() {{ \"$PROGRAM\" \"$@\" {flag}; }}; exec 2>&1; {command}"
        ))
        .current_dir(folder)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("PROGRAM", env!("CARGO_BIN_EXE_search"))
        .env("HOME", folder)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let lines = Vec::from_iter(printed.lines());
    let ending = lines[lines.len().saturating_sub(15)..].join("\n");
    let expected = mark.split_once("exits with ").filter(|_| !is_left_out);
    let expected = expected.map_or(0, |(_, code)| code[..1].parse().unwrap());
    let code = output.status.code();
    if code != Some(expected) && !(may_stop && code == Some(STOPPED)) {
        return Err(format!("ended with {}:\n{ending}", output.status));
    }
    let mut given = results(&printed).into_iter();
    match results(shown)
        .into_iter()
        .find(|result| !given.any(|other| other == *result))
    {
        Some(missing) if !is_left_out => Err(format!("does not give `{missing}`:\n{ending}")),
        _ => Ok(()),
    }
}

/// The answers, verdicts, costs and sizes of spaces in an output, but no times or counts of nodes.
fn results(output: &str) -> Vec<String> {
    let mut results = Vec::new();
    for line in output.to_lowercase().replace(',', "").lines() {
        let words = line.split(|c: char| !c.is_alphanumeric());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        if let [answer] = words[..] {
            results.push(answer.to_owned());
            continue;
        }
        let is_number = |word: &str| word.parse::<u128>().is_ok();
        for start in 0..words.len() {
            match words[start..] {
                [name @ ("cost" | "optimal"), number, ..] if is_number(number) => {
                    results.push(format!("{name} {number}"))
                }
                [number, name @ ("states" | "classes"), ..] if is_number(number) => {
                    results.push(format!("{number} {name}"))
                }
                [word, ..] if VERDICTS.contains(&word) => results.push(word.to_owned()),
                _ => {}
            }
        }
    }
    results
}
