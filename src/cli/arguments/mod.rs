//! The options that several commands take. The comments on them are the text of `--help`.

pub mod quantities;

use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum};

use crate::config::{Setting, spelling::same_name};
use crate::run::{HeuristicChoice, SymmetryChoice};
use crate::search::Search;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
    Answer,
}

// What every command that reads files takes. It goes last, since its headings run on.
#[derive(Args)]
pub struct Inputs {
    /// RON, JSON or the puzzle's plain text; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The puzzle, unless the file names it
    #[arg(long, value_name = "NAME")]
    pub puzzle: Option<String>,
    /// Take only this instance of each file, counting from 1
    #[arg(long, value_name = "N", value_parser = quantities::positive)]
    pub instance: Option<NonZeroUsize>,
    /// Set a field of every instance, such as goal=BlankFirst
    #[arg(long, value_name = "FIELD=VALUE")]
    pub set: Vec<Setting>,
    /// Play these moves first, and start from where they lead
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    pub after: Option<String>,
    /// How to print results: text, json, csv or answer
    #[arg(long, default_value = "text", ignore_case = true)]
    #[arg(hide_possible_values = true)]
    pub format: Format,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Limits, for each instance")]
pub struct Limits {
    /// Such as 10s, 250ms or 2m; a bare number is seconds
    #[arg(long, value_name = "TIME", value_parser = quantities::duration, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
    /// Such as 512MiB [default: most of what there is]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size, allow_hyphen_values = true)]
    pub memory_limit: Option<u64>,
    /// The most states to expand
    #[arg(long, value_name = "N", value_parser = quantities::count, allow_hyphen_values = true)]
    pub node_limit: Option<u64>,
    /// The most moves to look ahead
    #[arg(long, value_name = "N", value_parser = quantities::count, allow_hyphen_values = true)]
    pub depth_limit: Option<u64>,
    /// [default: every core]
    #[arg(long, value_name = "N", value_parser = quantities::positive, allow_hyphen_values = true)]
    pub threads: Option<NonZeroUsize>,
    /// Room for pattern databases [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size)]
    pub table_memory: Option<u64>,
    /// Where they are kept [default: your cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// Whether mirror images are searched once: auto, on or off
    #[arg(long, value_name = "WHEN", help_heading = "Engine settings")]
    #[arg(value_parser = symmetry(), ignore_case = true, hide_possible_values = true)]
    pub symmetry: Option<SymmetryChoice>,
}

impl Limits {
    pub fn search(&self) -> Search {
        let mut search = Search::new().threads(self.threads.map_or(0, usize::from));
        search.limits.time = self.time_limit;
        search.limits.memory = self.memory_limit;
        search.limits.nodes = self.node_limit;
        let narrowed = |depth: u64| depth.try_into().unwrap_or(usize::MAX);
        search.limits.depth = self.depth_limit.map(narrowed);
        search.tables.cache_dir = self.cache_dir.clone();
        search.tables.memory = self.table_memory;
        search.symmetry(self.symmetry.unwrap_or_default())
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Engine settings")]
pub struct EngineSettings {
    /// Let astar's cost be up to W times the least
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    pub weight: Option<f64>,
    /// How many states beam keeps at each depth
    #[arg(long, value_name = "N", value_parser = quantities::positive)]
    pub width: Option<NonZeroUsize>,
    /// Where disk-bfs and cluster-bfs save layers, and resume
    #[arg(long, value_name = "DIR")]
    pub work_dir: Option<PathBuf>,
    /// Run cluster-bfs in N processes on this machine
    #[arg(long, value_name = "N", conflicts_with = "hosts")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=64))]
    pub processes: Option<u8>,
    /// Machines for cluster-bfs, as host:port lines; set SEARCH_CLUSTER_TOKEN
    #[arg(long, value_name = "FILE", requires = "process")]
    pub hosts: Option<PathBuf>,
    /// Which of the hosts this process is, from 0
    #[arg(long, value_name = "I", requires = "hosts")]
    pub process: Option<usize>,
    /// How long a peer may take to join, or stay silent [default: 20s]
    #[arg(long, value_name = "TIME", value_parser = quantities::duration)]
    pub peer_timeout: Option<Duration>,
}

/// The heuristics that go by the same name in every puzzle.
pub const HEURISTICS: [(&str, HeuristicChoice); 4] = [
    ("auto", HeuristicChoice::Auto),
    ("none", HeuristicChoice::None),
    ("basic", HeuristicChoice::Basic),
    ("tables", HeuristicChoice::Tables),
];

/// Any other name is looked up once the puzzle is known.
pub fn heuristic(typed: &str) -> Result<HeuristicChoice, Infallible> {
    let known = HEURISTICS.iter().find(|(name, _)| same_name(name, typed));
    let named = || HeuristicChoice::Named(typed.to_owned().leak());
    Ok(known.map_or_else(named, |&(_, choice)| choice))
}

/// Hides from a command's help the options that a script may pass to every command, but that this
/// one has no use for.
pub fn hide(idle: &'static [&str]) -> impl Fn(Arg) -> Arg {
    |option| match idle.contains(&option.get_id().as_str()) {
        true => option.hide(true),
        false => option,
    }
}

fn symmetry() -> impl TypedValueParser<Value = SymmetryChoice> {
    PossibleValuesParser::new(["auto", "on", "off"]).map(|name| match &*name.to_lowercase() {
        "on" => SymmetryChoice::On,
        "off" => SymmetryChoice::Off,
        _ => SymmetryChoice::Auto,
    })
}
