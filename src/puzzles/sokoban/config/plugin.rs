//! Sokoban as a plug-in: choosing among its formats, and reading the one that is XML.

use roxmltree::{Document, Node, ParsingOptions};

use super::super::level::{Level, XSB};
use super::super::{LARGE, SMALL, Sokoban};
use super::run_lengths::Rows;
use super::{SokobanConfig, sok};
use crate::config::{Excerpt, Grid, InputError, Instance, Instances, Setting, Text};
use crate::plugin::{Host, Plugin};

const PUSHES: &str = "The file does not say what to count, so pushes count and walking is free. \
    `--set metric=Moves` counts every step.";

impl Plugin for SokobanConfig {
    const NAME: &'static str = "sokoban";
    const SUMMARY: &'static str = "Push every box on to a target, in the fewest pushes or moves";
    const EXAMPLE: &'static str = include_str!("../../../../puzzles/sokoban/storeroom.ron");
    const EXTENSIONS: &'static [&'static str] = &["xsb", "sok", "slc"];

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        let is_quoted_row = |line: &str| {
            let row = line
                .trim_start_matches(['{', '[', ' ', '\t'])
                .strip_prefix('"');
            row.is_some_and(|row| row.trim_start().starts_with("##"))
        };
        let levels: Instances<'_, _> = if is_xml(text) {
            Box::new(read_xml(text)?.into_iter().map(Ok))
        } else if text.as_str().lines().any(is_quoted_row) {
            Box::new(text.grids(&XSB)?.into_iter().map(Ok))
        } else {
            sok::read(text)?
        };
        Ok(Box::new(levels.map(|level| {
            Ok(level?.map(Self::of).assuming("metric", PUSHES))
        })))
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "metric" => self.metric = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let level = Level::read(&self.board)?;
        Ok(if level.squares() <= 64 * SMALL {
            host.accept(Sokoban::<SMALL>::on(level, self.metric)?)
        } else {
            host.accept(Sokoban::<LARGE>::on(level, self.metric)?)
        })
    }
}

fn is_xml(text: &Text) -> bool {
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

/// Reads SLC, in which each `Level` holds an `L` for each row.
fn read_xml(text: &Text) -> Result<Vec<Instance<Grid>>, InputError> {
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
