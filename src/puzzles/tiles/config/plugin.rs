//! Sliding tiles as a plug-in.

use super::TilesConfig;
use super::goal::Goal;
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{Host, Plugin};
use crate::puzzles::tiles::{Position, Tiles, text};

impl Plugin for TilesConfig {
    const NAME: &'static str = "tiles";
    const SUMMARY: &'static str = "Sliding tiles: the 15-puzzle, on any rectangle up to 8x8";
    const EXAMPLE: &'static str = include_str!("../../../../puzzles/tiles/eight.ron");
    const HEADINGS: &'static [&'static str] = &["goal"];

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        let config = |(board, goal)| Self {
            goal,
            ..Self::of(board)
        };
        Ok(Box::new(
            text::read(text)?.map(move |boards| Ok(boards?.map(config))),
        ))
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "goal" => self.goal = setting.read::<Option<Goal>>()?.map(Goal::into_grid),
            "heavy" => self.heavy = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let boards = self.read()?;
        Ok(if boards.frame.squares() <= Position::<1>::CAPACITY {
            host.accept(Tiles::<1>::of(&boards)?)
        } else {
            host.accept(Tiles::<8>::of(&boards)?)
        })
    }
}
