//! Corners as a plug-in.

use super::{CornersConfig, LEGEND, WORDS_OF_LARGEST_BOARD};
use crate::config::{InputError, Instance, Setting, Text};
use crate::plugin::{Host, Plugin};
use crate::puzzles::corners::Corners;

impl Plugin for CornersConfig {
    const NAME: &'static str = "corners";
    const SUMMARY: &'static str = "CornersGame: step and jump draughts into the far corner";
    const EXAMPLE: &'static str = include_str!("../../../../puzzles/corners/stones.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let grids = text.grids(&LEGEND)?.into_iter();
        Ok(grids.map(|grid| grid.map(Self::from_grid)).collect())
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "start" => self.start = setting.read()?,
            "target" => self.target = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let setup = self.setup()?;
        Ok(if setup.board.terrain.len() <= 64 {
            host.accept(Corners::<1>::from_setup(setup)?)
        } else {
            host.accept(Corners::<WORDS_OF_LARGEST_BOARD>::from_setup(setup)?)
        })
    }
}
