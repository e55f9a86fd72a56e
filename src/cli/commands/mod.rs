//! The commands, and the command line as clap presents it. Each command has a file with its options
//! and its work, and the comments on those options are the text of `--help`.

mod check;
mod compare;
mod explore;
mod generate;
mod list;
mod solve;
mod verify;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, FromArgMatches, Subcommand};

use super::arguments::HEURISTICS;
use super::exit::{Exit, Failure, contain_panic};
use super::guard::Guard;
use super::inputs::Invocation;
use super::output::{HEADING, messages, printable_lines};
use super::registry::{Entry, Registry};

#[derive(Subcommand)]
enum Command {
    /// Solve each instance (the default command)
    Solve(solve::Options),
    /// Count the states that legal moves reach, by depth
    Explore(explore::Options),
    /// Make instances at an exact depth, or the hardest ones
    Generate(generate::Options),
    /// Run several engines on the same instances, under the same limits
    Compare(compare::Options),
    /// Replay a solution, and name the first illegal move
    Verify(verify::Options),
    /// Test a plug-in against the promises that it makes
    Check(check::Options),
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
        #[arg(default_value = "list", value_parser = ["list", "clear"])]
        action: String,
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

/// Runs the command that `arguments` ask for, under a guard.
pub fn run(registry: &Registry, arguments: &[OsString]) -> Exit {
    messages::forget_notes();
    let line = command_line(registry);
    let invocation = Invocation {
        registry,
        arguments: arguments.get(1..).unwrap_or_default(),
        commands: &Vec::from_iter(line.get_subcommands().map(clap::Command::get_name)),
        guard: Guard::start(),
    };
    let exit = contain_panic(|| dispatch(&invocation, line.clone())).unwrap_or_else(|failure| {
        messages::error(&failure);
        failure.exit
    });
    match invocation.guard.cancel.is_cancelled() {
        true => Exit::Interrupted,
        false => exit,
    }
}

fn dispatch(invocation: &Invocation<'_>, line: clap::Command) -> Result<Exit, Failure> {
    let registry = invocation.registry;
    registry.check_names()?;
    let command = match parse(invocation, line) {
        Ok(command) => command,
        Err(error) if error.use_stderr() => {
            // Clap repeats the arguments, and a pattern such as `*` may have chosen those.
            let has_controls = |it: &OsString| it.to_string_lossy().contains(char::is_control);
            // If standard error is closed, there is nowhere left to say so.
            let _ = match invocation.arguments.iter().any(has_controls) {
                true => write!(io::stderr(), "{}", printable_lines(&error.to_string())),
                false => error.print(),
            };
            return Ok(Exit::BadInput);
        }
        Err(help) => return Ok(help.print().map(|()| Exit::Success)?),
    };
    match command {
        Command::Solve(options) => solve::run(invocation, &options),
        Command::Explore(options) => explore::run(invocation, &options),
        Command::Generate(options) => generate::run(invocation, &options),
        Command::Compare(options) => compare::run(invocation, &options),
        Command::Verify(options) => verify::run(invocation, &options),
        Command::Check(options) => check::run(invocation, &options),
        Command::List { format } => print(list::describe(registry, format == "json")?),
        Command::Example { puzzle } => print(example(registry, puzzle.as_deref())?),
        Command::Cache { action, cache_dir } => print(list::cache(action == "clear", cache_dir)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            let mut line = for_completions(registry);
            clap_complete::generate(shell, &mut line, registry.name, &mut script);
            print(String::from_utf8_lossy(&script))
        }
    }
}

fn example(registry: &Registry, puzzle: Option<&str>) -> Result<&'static str, Failure> {
    let names = registry.puzzle_names().join("`, `");
    let entry = registry.puzzle(puzzle).map_err(|error| match puzzle {
        Some(_) => error,
        None => error.help(format!("add one of `{names}`")),
    })?;
    if entry.example.is_empty() {
        let cause = format!("`{}` has no example", entry.name());
        let mend = "its plug-in can set `Plugin::EXAMPLE`";
        return Err(Failure::usage(cause, mend));
    }
    Ok(entry.example)
}

fn print(text: impl AsRef<str>) -> Result<Exit, Failure> {
    let mut out = anstream::AutoStream::auto(io::stdout());
    writeln!(out, "{}", text.as_ref().trim_end())?;
    out.flush()?;
    Ok(Exit::Success)
}

/// Arguments that name no command are `solve`'s.
fn parse(invocation: &Invocation<'_>, line: clap::Command) -> Result<Command, clap::Error> {
    let general = ["help", "-h", "--help", "-V", "--version"];
    let is_understood = |first| invocation.commands.contains(&first) || general.contains(&first);
    let mut arguments = vec![OsString::from(invocation.registry.name)];
    let first = invocation.arguments.first();
    if first.is_some_and(|first| !first.to_str().is_some_and(is_understood)) {
        arguments.push("solve".into());
    }
    arguments.extend_from_slice(invocation.arguments);
    Command::from_arg_matches(&line.try_get_matches_from(arguments)?)
}

fn command_line(registry: &Registry) -> clap::Command {
    let name = registry.name;
    let puzzle = registry.puzzles.first().map_or("PUZZLE", Entry::name);
    let template = format!(
        "{HEADING}Examples:{HEADING:#}
  {name} example {puzzle} > board.ron
  {name} board.ron
  {name} --puzzle {puzzle} board.ron --engine astar --time-limit 10s
  {name} compare board.ron --html report.html

{HEADING}Commands:{HEADING:#}
{{subcommands}}

{HEADING}Options{HEADING:#} (`{name} COMMAND --help` explains these and the rest):
  --puzzle NAME  --instance N  --engine NAME  --heuristic NAME  --steps
  --time-limit 10s  --memory-limit 512MiB  --node-limit N  --threads N
  --format text|json|csv|answer  --count  --all  --solutions K  --html FILE
  --set FIELD=VALUE  --after MOVES  --depth-limit N  --symmetry auto|on|off
"
    );
    Command::augment_subcommands(clap::Command::new(name))
        .bin_name(name)
        .version(registry.version)
        .help_template(template)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(100)
        .mut_subcommands(|command| command.args_override_self(true))
}

/// The command line with `solve`'s options at the top too, and this program's names as values.
fn for_completions(registry: &Registry) -> clap::Command {
    // Clap wants names that last for ever, and the program is about to end.
    let engines = registry.engines.iter();
    let engines: Vec<&'static str> = engines.map(|it| &*it.label.clone().leak()).collect();
    let examples = registry.puzzles.iter().filter_map(Entry::build_example);
    let mut heuristics = Vec::from(HEURISTICS.map(|(name, _)| name));
    heuristics.extend(examples.flat_map(|puzzle| puzzle.heuristics()));
    let offer = |option: clap::Arg| match option.get_id().as_str() {
        "puzzle" => option.value_parser(PossibleValuesParser::new(registry.puzzle_names())),
        "engine" | "engines" => option.value_parser(PossibleValuesParser::new(&engines)),
        "heuristic" | "heuristics" => option.value_parser(PossibleValuesParser::new(&heuristics)),
        _ => option,
    };
    solve::Options::augment_args(command_line(registry))
        .subcommand_negates_reqs(true)
        .mut_args(offer)
        .mut_subcommands(|command| command.mut_args(offer))
}
