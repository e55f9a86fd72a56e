//! The commands that read no file: `list` for the puzzles and the engines, and `cache` for the
//! saved pattern databases. Each returns what to print.

use std::path::PathBuf;

use crate::cli::engines::{EngineEntry, NO_CLUSTER};
use crate::cli::exit::Failure;
use crate::cli::output::{FAINT, Fields, Json, style, units};
use crate::cli::registry::{Entry, Registry};
use crate::config::spelling::counted;
use crate::tables::Cache;

struct Listed<'a> {
    name: &'a str,
    summary: &'a str,
    /// The lines of text under the summary.
    details: Vec<String>,
    /// The same in JSON.
    fields: Fields<'a>,
}

pub fn describe(registry: &Registry, as_json: bool) -> std::io::Result<String> {
    let puzzles = Vec::from_iter(registry.puzzles.iter().map(puzzle));
    let engines = Vec::from_iter(registry.engines.iter().map(engine));
    if !as_json {
        let puzzles = table("puzzle", "what it is, and what its example offers", puzzles);
        let about = "what it finds, and what it needs and does";
        let engines = table("engine", about, engines);
        let lack = format!("{FAINT}cluster-bfs {NO_CLUSTER}{FAINT:#}");
        let lack = if cfg!(feature = "cluster") { "" } else { &lack };
        return Ok(format!("{puzzles}\n\n{engines}\n{lack}"));
    }
    let mut lines = Vec::new();
    for (kind, all) in [("puzzle", puzzles), ("engine", engines)] {
        for listed in all {
            let fields = Fields::default()
                .json("kind", kind)
                .json("name", listed.name)
                .json("summary", listed.summary);
            fields.followed_by(listed.fields).write(&mut lines)?;
            lines.push(b'\n');
        }
    }
    Ok(String::from_utf8_lossy(&lines).into_owned())
}

fn puzzle(entry: &Entry) -> Listed<'_> {
    // Capabilities may depend on the board, so they are read from the example's.
    let example = entry.build_example();
    let offers = example.as_ref().map(|puzzle| puzzle.offers());
    let heuristics = example.map(|it| it.heuristics()).unwrap_or_default();
    let lists = [
        ("", offers.as_deref().unwrap_or_default()),
        ("heuristics: ", &heuristics),
        ("extensions: ", entry.extensions),
    ];
    let lists = lists.iter().filter(|(_, list)| !list.is_empty());
    Listed {
        name: entry.name(),
        summary: entry.summary,
        details: Vec::from_iter(lists.map(|(what, list)| format!("{what}{}", list.join(", ")))),
        fields: Fields::default()
            .json("offers", offers)
            .json("heuristics", heuristics)
            .json("extensions", entry.extensions),
    }
}

fn engine(EngineEntry { info, .. }: &EngineEntry) -> Listed<'_> {
    let needs = Vec::from_iter(info.needs.iter().map(ToString::to_string));
    let mut details = Vec::from_iter(needs.iter().map(|it| format!("needs {it}")));
    details.extend(info.uses_heuristic.then(|| "uses a heuristic".to_owned()));
    details.extend(info.explores.then(|| "explores".to_owned()));
    Listed {
        name: &info.name,
        summary: &info.summary,
        details: vec![details.join(", ")],
        fields: Fields::default()
            .json("needs", needs)
            .json("uses_heuristic", info.uses_heuristic)
            .json("explores", info.explores),
    }
}

/// Each name beside its summary, and its details indented under that.
fn table(kind: &str, about: &str, all: Vec<Listed<'_>>) -> String {
    let longest = all.iter().map(|it| it.name.chars().count()).max();
    let room = style::WIDTH.saturating_sub(longest.unwrap_or(0).max(kind.len()) + 2);
    let mut rows = Vec::new();
    for listed in all {
        let mut summary = style::lines(listed.summary, room).into_iter();
        rows.push(vec![listed.name.into(), summary.next().unwrap_or_default()]);
        let wrap = |detail: &String| style::lines(detail, room.saturating_sub(2));
        let details = listed.details.iter().flat_map(wrap);
        let rest = summary.chain(details.map(|line| format!("  {line}")));
        rows.extend(rest.map(|line| vec![String::new(), line]));
    }
    style::table(&[kind, about], rows)
}

pub fn cache(clears: bool, folder: Option<PathBuf>) -> Result<String, Failure> {
    let Some(cache) = folder.map(Cache::new).or_else(Cache::of_user) else {
        let cause = "this user has no cache folder";
        return Err(Failure::usage(cause, "name one with `--cache-dir`"));
    };
    let tables = if clears { cache.clear() } else { cache.list() }?;
    let size = units::bytes(tables.iter().map(|table| table.bytes).sum());
    let total = format!("{}, {size}", counted(tables.len(), "table"));
    let folder = cache.folder().display();
    if clears {
        return Ok(format!("Removed {total}, from {folder}"));
    } else if tables.is_empty() {
        return Ok(format!("No tables in {folder}"));
    }
    let rows = tables.iter().map(|table| {
        let name = table.name.as_deref().unwrap_or("(damaged or unfinished)");
        let (entries, size) = (units::count(table.entries), units::bytes(table.bytes));
        let file = table.path.file_name().unwrap_or_default().display();
        vec![name.to_owned(), entries, size, file.to_string()]
    });
    let table = style::table(&["table", "entries>", "size>", "file"], rows);
    Ok(format!("{table}\n{total}, in {folder}"))
}
