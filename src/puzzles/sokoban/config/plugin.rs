//! Sokoban as a plug-in.

use super::{SokobanConfig, slc, sok};
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{Host, Plugin};
use crate::puzzles::sokoban::board::{LARGE, SMALL, Sokoban};
use crate::puzzles::sokoban::level::{Level, XSB};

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
        let levels: Instances<'_, _> = if slc::is_xml(text) {
            Box::new(slc::read(text)?.into_iter().map(Ok))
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
