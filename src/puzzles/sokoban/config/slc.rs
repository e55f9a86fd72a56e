//! The SLC format: XML in which each `Level` holds an `L` for each row.

use roxmltree::{Document, Node, ParsingOptions};

use super::rows::Rows;
use crate::config::{Excerpt, Grid, InputError, Instance, Text};

pub(super) fn is_xml(text: &Text) -> bool {
    let rest = text.as_str().trim_start();
    [
        "<?xml",
        "<!",
        "<SokobanLevels",
        "<LevelCollection",
        "<Level ",
    ]
    .iter()
    .any(|tag| rest.starts_with(tag))
}

#[cfg_attr(not(feature = "cli"), inline)]
pub(super) fn read(text: &Text) -> Result<Vec<Instance<Grid>>, InputError> {
    let xml = text.as_str().trim_start();
    let indent = text.as_str().len() - xml.len();
    let excerpt =
        |node: Node<'_, '_>| text.get(indent + node.range().start..indent + node.range().end);
    let refuse = |cause: &str, at: Option<Excerpt<'_>>| {
        let mend = "write each level as `<Level Id=\"name\">`, with its rows in `<L>…</L>`";
        InputError::new(cause)
            .at(at.map(Excerpt::place).unwrap_or_default())
            .help(mend)
    };
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(xml, options).map_err(|error| {
        let line = text.as_str()[..indent].matches('\n').count() + error.pos().row as usize;
        refuse(
            &format!("the XML is broken: {error}"),
            text.lines().take(line).last(),
        )
    })?;
    let is = |node: &Node<'_, '_>, name: &str| node.tag_name().name().eq_ignore_ascii_case(name);
    let (mut levels, mut rows) = (Vec::new(), Rows::default());
    for node in document.descendants() {
        let is_in_level = node.parent().is_some_and(|parent| is(&parent, "Level"));
        let is_loose_row =
            is_in_level && node.is_text() && node.text().is_some_and(|text| text.contains('#'));
        if is_loose_row || (is(&node, "L") && (!is_in_level || node.children().count() > 1)) {
            return Err(refuse(
                "this row is not one `<L>` of a `<Level>`",
                excerpt(node),
            ));
        }
        if !is(&node, "Level") {
            continue;
        }
        let lines = node.children().filter(|child| is(child, "L"));
        let lines = lines.filter_map(|row| {
            Some((
                excerpt(row.first_child().unwrap_or(row))?,
                row.text().unwrap_or("-"),
            ))
        });
        let lines: Vec<_> = lines.collect();
        let Some(&(first, _)) = lines.first() else {
            return Err(refuse("this level has no rows", excerpt(node)));
        };
        let mut level = Instance::new(rows.expand(lines.into_iter())?).at(first.place());
        level.title = node.attribute("Id").map(str::to_owned);
        levels.push(level);
    }
    if levels.is_empty() {
        return Err(refuse(
            "the XML holds no level",
            excerpt(document.root_element()),
        ));
    }
    Ok(levels)
}
