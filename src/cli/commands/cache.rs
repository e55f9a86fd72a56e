//! `search cache`: listing and clearing the saved pattern databases.

use std::path::PathBuf;

use crate::cli::arguments::CacheAction;
use crate::cli::exit::Failure;
use crate::cli::output::{style, units};
use crate::config::spelling::counted;
use crate::tables::Cache;

/// Does `action`, and returns what to print.
pub fn run(action: CacheAction, folder: Option<PathBuf>) -> Result<String, Failure> {
    let cache = folder.map(Cache::new).or_else(Cache::of_user);
    let cache = cache.ok_or_else(|| {
        Failure::usage(
            "this user has no cache folder",
            "name one with `--cache-dir`",
        )
    })?;
    let tables = match action {
        CacheAction::List => cache.list()?,
        CacheAction::Clear => cache.clear()?,
    };
    let size = units::bytes(tables.iter().map(|table| table.bytes).sum());
    let (total, folder) = (
        format!("{}, {size}", counted(tables.len(), "table")),
        cache.folder().display(),
    );
    let rows = tables.iter().map(|table| {
        vec![
            table
                .name
                .clone()
                .unwrap_or_else(|| "(damaged or unfinished)".to_owned()),
            units::count(table.entries),
            units::bytes(table.bytes),
            table
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        ]
    });
    Ok(match action {
        CacheAction::Clear => format!("Removed {total}, from {folder}"),
        CacheAction::List if tables.is_empty() => format!("No tables in {folder}"),
        CacheAction::List => format!(
            "{}\n{total}, in {folder}",
            style::table(&["table", "entries>", "size>", "file"], rows)
        ),
    })
}
