//! The commands and their options. The comments on them are the text of `--help`.

mod help;
pub mod quantities;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches, Subcommand, ValueEnum};

use super::processes::ClusterFlags;
use super::registry::Registry;
use crate::run::HeuristicChoice;
pub use help::{command_line, for_completions};

#[derive(Subcommand)]
pub enum Command {
    /// Solve each instance (the default command)
    Solve(Solve),
    /// Count the states that legal moves reach, by depth
    Explore(Explore),
    /// Run several engines on the same instances, under the same limits
    Compare(Compare),
    /// Replay a solution, and name the first illegal move
    Verify(Verify),
    /// Test a plug-in against the promises that it makes
    Check(Check),
    /// Show the puzzles and engines, and what each offers or needs
    List {
        /// How to print them
        #[arg(long, default_value = "text", value_parser = ["text", "json"])]
        format: String,
    },
    /// Print a commented config to start from
    Example {
        /// The puzzle's name
        puzzle: Option<String>,
    },
    /// List or clear the saved pattern databases
    Cache {
        /// What to do
        #[arg(value_enum, default_value = "list")]
        action: CacheAction,
        /// Where they are kept [default: your cache folder]
        #[arg(long, value_name = "DIR")]
        cache_dir: Option<PathBuf>,
    },
    /// Print shell completions
    Completions {
        /// The shell to write them for
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CacheAction {
    List,
    Clear,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
    Answer,
}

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
    /// How to print results: text, json, csv or answer
    #[arg(
        long,
        value_enum,
        default_value = "text",
        ignore_case = true,
        hide_possible_values = true
    )]
    pub format: Format,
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
    /// [default: every core]
    #[arg(long, value_name = "N", value_parser = quantities::positive, allow_hyphen_values = true)]
    pub threads: Option<NonZeroUsize>,
    /// Room for pattern databases [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size)]
    pub table_memory: Option<u64>,
    /// Where they are kept [default: your cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Engine settings")]
pub struct Tuning {
    /// Let astar's cost be up to W times the least
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    pub weight: Option<f64>,
    /// How many states beam keeps at each depth
    #[arg(long, value_name = "N", value_parser = quantities::positive)]
    pub width: Option<NonZeroUsize>,
    /// Where disk-bfs and cluster-bfs save layers, and resume
    #[arg(long, value_name = "DIR")]
    pub work_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(in crate::cli) cluster: ClusterFlags,
}

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    pub inputs: Inputs,
    /// One of those that `list` shows
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub engine: String,
    /// auto, none, basic or tables [default: auto]
    #[arg(long, value_name = "KIND", value_parser = heuristic(), ignore_case = true, hide_possible_values = true)]
    pub heuristic: Option<HeuristicChoice>,
    /// Count the optimal solutions
    #[arg(long)]
    pub count: bool,
    /// List the optimal solutions
    #[arg(long)]
    pub all: bool,
    /// Draw each position of the solution
    #[arg(long)]
    pub steps: bool,
    /// Write a page that plays the solution
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub inputs: Inputs,
    /// One of those that `list` says can explore
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub engine: String,
    #[arg(long, value_parser = heuristic(), ignore_case = true, hide = true)]
    pub heuristic: Option<HeuristicChoice>,
    /// Write a page with a chart and the farthest positions
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Such as bfs,astar [default: every in-memory engine]
    #[arg(long, alias = "engine", value_name = "NAMES", value_delimiter = ',')]
    pub engines: Vec<String>,
    /// Any of auto, none, basic and tables [default: auto]
    #[arg(long, alias = "heuristic", value_name = "KINDS", value_delimiter = ',')]
    #[arg(value_parser = heuristic(), ignore_case = true, hide_possible_values = true)]
    pub heuristics: Vec<HeuristicChoice>,
    /// Run each N times, for the median and the spread
    #[arg(long, value_name = "N", default_value = "1", value_parser = quantities::positive)]
    pub repeat: NonZeroUsize,
    /// Write a page with the table and charts
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The solution, in the puzzle's notation
    #[arg(
        long,
        allow_hyphen_values = true,
        required_unless_present = "moves_file"
    )]
    pub moves: Option<String>,
    /// A file that holds the solution
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    pub moves_file: Option<PathBuf>,
    /// Draw each position
    #[arg(long)]
    pub steps: bool,
    /// Write a page that plays the legal moves
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Walk a space whole up to N states, and sample a larger one
    #[arg(long, value_name = "N", value_parser = quantities::positive)]
    pub sample: Option<NonZeroUsize>,
    /// Choose another sample
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    #[command(flatten)]
    pub limits: Limits,
}

fn heuristic() -> impl TypedValueParser<Value = HeuristicChoice> {
    PossibleValuesParser::new(["auto", "none", "basic", "tables"]).map(|name| {
        match name.to_lowercase().as_str() {
            "none" => HeuristicChoice::None,
            "basic" => HeuristicChoice::Basic,
            "tables" => HeuristicChoice::Tables,
            _ => HeuristicChoice::Auto,
        }
    })
}

/// Reads arguments that begin with the program's name. Those that name no command are `solve`'s.
pub fn parse(
    registry: &Registry,
    version: &'static str,
    mut arguments: Vec<OsString>,
) -> Result<Command, clap::Error> {
    let is_understood = |first: &str| {
        Command::has_subcommand(first)
            || ["help", "-h", "--help", "-V", "--version"].contains(&first)
    };
    if arguments
        .get(1)
        .is_some_and(|first| !first.to_str().is_some_and(is_understood))
    {
        arguments.insert(1, "solve".into());
    }
    Command::from_arg_matches(&command_line(registry, version).try_get_matches_from(arguments)?)
}
