//! How text looks: its styles, tables and paragraphs, for a terminal of 80 columns.
//!
//! Styles are always written, and stripped where they are not wanted. What came from a file passes
//! through [`printable`], or a kin of it, so that it cannot steer the terminal.

use std::io::{self, Write};
use std::mem::take;

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, Table, presets};

pub const WIDTH: usize = 80;

pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

/// One line that cannot steer the terminal, whatever file it came from.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

/// As [`printable`], for any number of lines.
pub fn printable_lines(text: &str) -> String {
    let is_harmful = |c: char| c.is_control() && c != '\t' && c != '\n';
    text.replace(is_harmful, "\u{fffd}")
}

/// Prints one line of any text, in `style`.
pub fn line(out: &mut dyn Write, style: Style, text: impl AsRef<str>) -> io::Result<()> {
    writeln!(out, "{style}{}{style:#}", printable(text.as_ref()))
}

/// Prints a drawing, indented.
pub fn drawing(out: &mut dyn Write, lines: &str) -> io::Result<()> {
    let mut indented = lines.lines().map(|line| format!("  {}", printable(line)));
    indented.try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

/// Aligned columns under a header. A header that ends in `>` has its column set to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    columns(header, &Vec::from_iter(rows), 2).join("\n")
}

/// A [`table`] of figures, each row after its name. A name that leaves the figures no room takes a
/// line of its own.
pub fn narrow_table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut rows = Vec::from_iter(rows);
    let widths = Vec::from_iter(unaligned(header, &rows).column_max_content_widths());
    let room =
        |gap| WIDTH.saturating_sub(widths[1..].iter().map(|&it| usize::from(it + gap)).sum());
    let has_room = usize::from(widths[0]) <= room(2);
    let gap = if has_room { 2 } else { 1 };
    let long_names = Vec::from_iter(rows.iter_mut().map(|row| {
        (row[0].chars().count() > room(gap)).then(|| printable(&take(&mut row[0])) + "\n")
    }));
    let mut lines = columns(header, &rows, gap);
    for (line, name) in lines[1..].iter_mut().zip(long_names) {
        line.insert_str(0, &name.unwrap_or_default());
    }
    lines.join("\n")
}

fn unaligned(header: &[&str], rows: &[Vec<String>]) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(header.iter().map(|it| printable(it.trim_end_matches('>'))));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    table
}

fn columns(header: &[&str], rows: &[Vec<String>], gap: u16) -> Vec<String> {
    let mut table = unaligned(header, rows);
    for (column, name) in table.column_iter_mut().zip(header) {
        column.set_padding((0, gap));
        if name.ends_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let mut lines = Vec::from_iter(table.lines().map(|line| line.trim_end().to_owned()));
    lines[0] = format!("{HEADING}{}{HEADING:#}", lines[0]);
    lines
}

/// `text` in `style`, in lines that fit.
pub fn wrapped(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", lines(text, WIDTH).join("\n"))
}

/// `text` broken between its words into lines of up to `width` characters.
pub fn lines(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(text).split_whitespace() {
        let has_room = |line: &&mut String| line.chars().count() + word.chars().count() < width;
        match lines.last_mut().filter(has_room) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
