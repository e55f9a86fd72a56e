//! Running races fairly on a noisy machine.
//!
//! Every run is a process of its own, so that its peak memory is its own too. With `--warm` they
//! all share this one instead, whose allocator then has memory at hand. The entrants of a
//! race take turns, so that noise falls on all alike, and each figure is a median over the rounds.

use std::process::Command;
use std::time::Instant;

/// Entrants that do the same job. The first is the yardstick.
pub struct Race {
    pub name: &'static str,
    pub scoring: Scoring,
    pub entrants: Vec<Entrant>,
}

pub enum Scoring {
    /// By the time to finish.
    Time,
    /// By nodes a second, where entrants visit different numbers of them.
    Rate,
    /// The jobs differ in size, so their answers differ too.
    Growth,
    /// By the time to finish. An answer of 0 means that an entrant did not, and its speed is 0.
    Choice,
}

pub struct Entrant {
    name: &'static str,
    run: Box<dyn Fn() -> Work>,
}

impl Entrant {
    pub fn new(name: &'static str, run: impl Fn() -> Work + 'static) -> Self {
        Self {
            name,
            run: Box::new(run),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Work {
    /// What all entrants must agree on: a number of states, or a sum of costs.
    pub answer: u64,
    /// States visited or nodes generated.
    pub nodes: u64,
}

impl std::iter::Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            answer: sum.answer + part.answer,
            nodes: sum.nodes + part.nodes,
        })
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Measure {
    answer: u64,
    nodes: u64,
    seconds: f64,
    peak_bytes: f64,
}

pub fn main(races: &[Race]) {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["--entrant", race, entrant] = arguments[..] {
        let race = races.iter().find(|it| it.name == race);
        let entrant = race.and_then(|race| race.entrants.iter().find(|it| it.name == entrant));
        let figures = serde_json::to_string(&measure(entrant)).expect("plain numbers");
        return println!("{figures}");
    }
    // `cargo test --all-targets` runs this too, without the flag, and should not wait for it.
    if !arguments.contains(&"--bench") {
        return;
    }
    let is_warm = arguments.contains(&"--warm");
    let (mut rounds, mut names) = (5, Vec::new());
    let mut arguments = arguments
        .into_iter()
        .filter(|&argument| argument != "--bench" && argument != "--warm");
    while let Some(argument) = arguments.next() {
        match argument {
            "--rounds" => {
                rounds = arguments
                    .next()
                    .and_then(|n| n.parse().ok())
                    .expect("a number of rounds")
            }
            name => names.push(name),
        }
    }
    let idle_bytes = median((0..3).map(|_| measure_child("", "").peak_bytes));
    println!("| Race | Entrant | Nodes | Seconds | Speed | Peak MiB | Bytes a node |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for race in races {
        if names.is_empty() || names.iter().any(|name| race.name.contains(name)) {
            report(race, rounds, is_warm, idle_bytes);
        }
    }
}

fn report(race: &Race, rounds: usize, is_warm: bool, idle_bytes: f64) {
    let run = |entrant: &Entrant| match is_warm {
        true => measure(Some(entrant)),
        false => measure_child(race.name, entrant.name),
    };
    let round = |_| Vec::from_iter(race.entrants.iter().map(run));
    if is_warm {
        round(0);
    }
    let rounds: Vec<Vec<Measure>> = (0..rounds).map(round).collect();
    for (index, entrant) in race.entrants.iter().enumerate() {
        let runs = || rounds.iter().map(|round| (&round[index], &round[0]));
        let speed = median(runs().map(|(run, yardstick)| {
            let agrees = run.answer == yardstick.answer
                || matches!(race.scoring, Scoring::Growth | Scoring::Choice);
            assert!(
                agrees,
                "{} gives another answer in {}",
                entrant.name, race.name
            );
            match race.scoring {
                Scoring::Choice if run.answer == 0 => 0.0,
                Scoring::Time | Scoring::Choice => yardstick.seconds / run.seconds,
                _ => yardstick.seconds / run.seconds * run.nodes as f64 / yardstick.nodes as f64,
            }
        }));
        let nodes = median(runs().map(|(run, _)| run.nodes as f64));
        let seconds = median(runs().map(|(run, _)| run.seconds));
        let bytes = (median(runs().map(|(run, _)| run.peak_bytes)) - idle_bytes).max(0.0);
        println!(
            "| {} | {} | {nodes} | {seconds:.3} | {speed:.2}x | {:.1} | {:.2} |",
            race.name,
            entrant.name,
            bytes / f64::from(1 << 20),
            bytes / nodes,
        );
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn measure_child(race: &str, entrant: &str) -> Measure {
    let program = std::env::current_exe().expect("this program's path");
    let output = Command::new(program)
        .args(["--entrant", race, entrant])
        .output()
        .expect("a child process");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).expect("the child's figures")
}

/// With no entrant, this measures an idle process.
fn measure(entrant: Option<&Entrant>) -> Measure {
    let began = Instant::now();
    let Work { answer, nodes } = entrant.map_or_else(Work::default, |entrant| (entrant.run)());
    let seconds = began.elapsed().as_secs_f64();
    Measure {
        answer,
        nodes,
        seconds,
        peak_bytes: peak_resident_bytes(),
    }
}

/// Zero where there is no `/proc`.
fn peak_resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok());
    kibibytes.unwrap_or(0.0) * 1024.0
}
