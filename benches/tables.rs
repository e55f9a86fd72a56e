//! Pattern databases on Korf's 100, with `ida` on one thread.
//!
//! ```text
//! PUZZLE_DATA=… cargo bench --bench tables             # tables alone, in seconds
//! PUZZLE_DATA=… cargo bench --bench tables -- basic    # against Manhattan distance, in minutes
//! ```
//!
//! Each run is a process of its own, so that a warm cache means files and not memory.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use puzzle_search::engines::Ida;
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::tables::Cache;
use puzzle_search::{CountingAllocator, HeuristicChoice, Search};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Figures {
    seconds: f64,
    mean_generated: u64,
}

fn main() -> Result<()> {
    let Some(data) = env::var_os("PUZZLE_DATA") else {
        println!("set PUZZLE_DATA to the folder that holds korf100.tsv");
        return Ok(());
    };
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.as_slice() {
        [run, heuristic, cache] if run == "run" => solve_all(data.as_ref(), heuristic, cache),
        _ => compare(arguments.iter().any(|argument| argument == "basic")),
    }
}

fn compare(with_basic: bool) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let cache = Cache::new(folder.path());
    let cases = [
        ("tables", "empty"),
        ("tables", "warm"),
        ("auto", "empty"),
        ("auto", "warm"),
    ];
    let mut rounds = cases.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((heuristic, warmth), rounds) in cases.iter().zip(&mut rounds) {
            if *warmth == "empty" {
                cache.clear()?;
            }
            rounds.push(run(heuristic, &cache)?);
        }
    }
    let basic = with_basic.then(|| run("basic", &cache)).transpose()?;
    println!("| Heuristic | Cache | Mean nodes generated | Seconds | Against `basic` |");
    println!("|---|---|---:|---:|---:|");
    let row = |heuristic: &str, warmth: &str, figures: Figures| {
        let (nodes, seconds) = (figures.mean_generated, figures.seconds);
        let gain = basic.map_or(String::new(), |it| format!("{:.1}x", it.seconds / seconds));
        println!("| `{heuristic}` | {warmth} | {nodes} | {seconds:.2} | {gain} |");
    };
    if let Some(basic) = basic {
        row("basic", "", basic);
    }
    for ((heuristic, warmth), mut rounds) in cases.into_iter().zip(rounds) {
        rounds.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        row(heuristic, warmth, rounds[ROUNDS / 2]);
    }
    let bytes: u64 = cache.list()?.iter().map(|table| table.bytes).sum();
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    println!("\nEvery run gave all the optimal lengths. The tables take {mebibytes:.1} MiB.");
    Ok(())
}

fn run(heuristic: &str, cache: &Cache) -> Result<Figures> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["run", heuristic]).arg(cache.folder());
    let began = Instant::now();
    let output = command.output()?;
    let seconds = began.elapsed().as_secs_f64();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(Figures {
        seconds,
        mean_generated: String::from_utf8(output.stdout)?.trim().parse()?,
    })
}

/// Prints the mean nodes generated, or fails if any length is not the published one.
fn solve_all(data: &Path, heuristic: &str, cache: &str) -> Result<()> {
    let choice = match heuristic {
        "basic" => HeuristicChoice::Basic,
        "tables" => HeuristicChoice::Tables,
        _ => HeuristicChoice::Auto,
    };
    let search = Search::new().threads(1).heuristic(choice).cache_dir(cache);
    let (mut generated, mut boards) = (0, 0);
    for line in fs::read_to_string(data.join("korf100.tsv"))?
        .lines()
        .skip(1)
    {
        let numbers = line.split_whitespace().map(str::parse);
        let numbers = numbers.collect::<std::result::Result<Vec<u8>, _>>()?;
        let [id, ref tiles @ .., length] = numbers[..] else {
            continue;
        };
        let config = TilesConfig::new(tiles.chunks(4).map(<[u8]>::to_vec))
            .goal((0..4).map(|row| 4 * row..4 * row + 4));
        let report = search.solve(&Tiles::new(&config)?, &Ida)?;
        if !report.is_optimal() || report.cost() != Some(length.into()) {
            return Err(format!("board {id} takes {length} moves, but got {report:?}").into());
        }
        generated += report.stats.generated;
        boards += 1;
    }
    println!("{}", generated / boards);
    Ok(())
}
