//! Plain text: choosing among its formats, and reading the one that is XML.

pub(super) mod run_lengths;
mod sok;

use roxmltree::{Document, Node, ParsingOptions};

use super::level::XSB;
use crate::config::{Excerpt, Grid, InputError, Instance, Instances, Text};
use crate::puzzles::refuse;
use run_lengths::Rows;

const XML_TAGS: [&str; 5] = [
    "<?xml",
    "<!",
    "<SokobanLevels",
    "<LevelCollection",
    "<Level ",
];

pub(super) fn read(text: &Text) -> Result<Instances<'_, Grid>, InputError> {
    let is_quoted_row = |line: &str| {
        let line = line.trim_start_matches(['{', '[', ' ', '\t']);
        let row = line.strip_prefix('"');
        row.is_some_and(|row| row.trim_start().starts_with("##"))
    };
    let opening = text.as_str().trim_start();
    let levels = if XML_TAGS.iter().any(|tag| opening.starts_with(tag)) {
        read_xml(text)?
    } else if text.as_str().lines().any(is_quoted_row) {
        text.grids(&XSB)?
    } else {
        return sok::read(text);
    };
    Ok(Box::new(levels.into_iter().map(Ok)))
}

/// Reads SLC, in which each `Level` holds an `L` for each row.
fn read_xml(text: &Text) -> Result<Vec<Instance<Grid>>, InputError> {
    let xml = text.as_str().trim_start();
    let indent = text.as_str().len() - xml.len();
    let excerpt =
        |node: Node<'_, '_>| text.get(indent + node.range().start..indent + node.range().end);
    let refuse = |cause: &str, at: Option<Excerpt<'_>>| {
        let mend = "write each level as `<Level Id=\"name\">`, with its rows in `<L>…</L>`";
        refuse(at.map(Excerpt::place).unwrap_or_default(), cause, mend)
    };
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = match Document::parse_with_options(xml, options) {
        Ok(document) => document,
        Err(error) => {
            let line = text.as_str()[..indent].matches('\n').count() + error.pos().row as usize;
            let cause = format!("the XML is broken: {error}");
            return refuse(&cause, text.lines().take(line).last());
        }
    };
    let is = |node: &Node<'_, '_>, name: &str| node.tag_name().name().eq_ignore_ascii_case(name);
    let (mut levels, mut rows) = (Vec::new(), Rows::default());
    for node in document.descendants() {
        let is_in_level = node.parent().is_some_and(|parent| is(&parent, "Level"));
        let is_loose_row =
            is_in_level && node.is_text() && node.text().is_some_and(|text| text.contains('#'));
        if is_loose_row || (is(&node, "L") && (!is_in_level || node.children().count() > 1)) {
            return refuse("this row is not one `<L>` of a `<Level>`", excerpt(node));
        }
        if !is(&node, "Level") {
            continue;
        }
        let lines = node.children().filter(|child| is(child, "L"));
        let lines = Vec::from_iter(lines.filter_map(|row| {
            let written = excerpt(row.first_child().unwrap_or(row))?;
            Some((written, row.text().unwrap_or("-")))
        }));
        let Some(&(first, _)) = lines.first() else {
            return refuse("this level has no rows", excerpt(node));
        };
        let mut level = Instance::new(rows.expand(lines.into_iter())?).at(first.place());
        level.title = node.attribute("Id").map(str::to_owned);
        levels.push(level);
    }
    if levels.is_empty() {
        return refuse("the XML holds no level", excerpt(document.root_element()));
    }
    Ok(levels)
}
