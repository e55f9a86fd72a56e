//! `search list`: the puzzles and the engines, and what each offers or needs.

use serde::Serialize;

use crate::cli::output::style::{self, FAINT};
use crate::cli::registry::Registry;
use crate::cli::registry::engines::{self, EngineEntry};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Listed<'a> {
    Puzzle {
        name: &'a str,
        summary: &'a str,
        offers: Option<Vec<&'a str>>,
        heuristics: Vec<&'a str>,
        extensions: &'a [&'a str],
    },
    Engine {
        name: &'a str,
        summary: &'a str,
        needs: Vec<String>,
        uses_heuristic: bool,
        explores: bool,
    },
}

pub fn describe(registry: &Registry, as_json: bool) -> String {
    let puzzles = registry.puzzles.iter().map(|entry| {
        // Capabilities may depend on the board, so they are read from the example's.
        let example = entry.build_example();
        Listed::Puzzle {
            name: entry.name(),
            summary: entry.summary,
            offers: example.as_ref().map(|puzzle| puzzle.offers()),
            heuristics: example
                .map(|puzzle| puzzle.heuristics())
                .unwrap_or_default(),
            extensions: entry.extensions,
        }
    });
    let engines = registry
        .engines
        .iter()
        .map(|EngineEntry { info: engine, .. }| Listed::Engine {
            name: &engine.name,
            summary: &engine.summary,
            needs: engine.needs.iter().map(ToString::to_string).collect(),
            uses_heuristic: engine.uses_heuristic,
            explores: engine.explores,
        });
    if as_json {
        let lines = puzzles
            .chain(engines)
            .filter_map(|listed| serde_json::to_string(&listed).ok());
        return lines.collect::<Vec<_>>().join("\n");
    }
    let mut text = format!(
        "{}\n\n{}",
        table(
            ["puzzle", "what it is, and what its example offers"],
            puzzles.collect()
        ),
        table(
            ["engine", "what it finds, and what it needs and does"],
            engines.collect()
        ),
    );
    for (name, needs) in engines::LEFT_OUT {
        text += &format!("\n{FAINT}{name} needs {needs}{FAINT:#}");
    }
    text
}

/// Each name beside its summary, and its details indented under that.
fn table(header: [&str; 2], entries: Vec<Listed<'_>>) -> String {
    let entries = Vec::from_iter(entries.into_iter().map(Listed::description));
    let longest = entries.iter().map(|(name, ..)| name.chars().count()).max();
    let room = style::WIDTH.saturating_sub(longest.unwrap_or(0).max(header[0].len()) + 2);
    let mut rows = Vec::new();
    for (mut name, summary, details) in entries {
        let mut lines = style::lines(summary, room);
        lines.resize(lines.len().max(1), String::new());
        let details = details
            .iter()
            .flat_map(|it| style::lines(it, room.saturating_sub(2)));
        lines.extend(details.map(|line| format!("  {line}")));
        rows.extend(
            lines
                .into_iter()
                .map(|line| vec![std::mem::take(&mut name).to_owned(), line]),
        );
    }
    style::table(&header, rows)
}

impl<'a> Listed<'a> {
    /// The name, the summary and the details.
    fn description(self) -> (&'a str, &'a str, Vec<String>) {
        match self {
            Self::Puzzle {
                name,
                summary,
                offers,
                heuristics,
                extensions,
            } => {
                let lists = [
                    ("", &offers.unwrap_or_default()[..]),
                    ("heuristics: ", &heuristics),
                    ("extensions: ", extensions),
                ];
                let lists = lists.iter().filter(|(_, list)| !list.is_empty());
                let details = lists.map(|(what, list)| format!("{what}{}", list.join(", ")));
                (name, summary, details.collect())
            }
            Self::Engine {
                name,
                summary,
                needs,
                uses_heuristic,
                explores,
            } => {
                let mut details = Vec::from_iter(needs.iter().map(|it| format!("needs {it}")));
                details.extend(uses_heuristic.then(|| "uses a heuristic".to_owned()));
                details.extend(explores.then(|| "explores".to_owned()));
                (name, summary, vec![details.join(", ")])
            }
        }
    }
}
