//! `search cache`: listing and clearing the saved pattern databases.

use std::path::PathBuf;

use crate::cli::exit::Failure;
use crate::cli::output::{style, units};
use crate::config::spelling::counted;
use crate::tables::Cache;

/// Returns what to print.
pub fn run(clears: bool, folder: Option<PathBuf>) -> Result<String, Failure> {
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
