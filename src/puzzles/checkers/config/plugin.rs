//! Checkers as a plug-in.

use super::{CheckersConfig, LEGEND};
use crate::config::{InputError, Instance, Setting, Text};
use crate::plugin::{Host, Plugin};
use crate::puzzles::checkers::Checkers;

impl Plugin for CheckersConfig {
    const NAME: &'static str = "checkers";
    const SUMMARY: &'static str = "Checkers: find the kings that can capture every white piece";
    const EXAMPLE: &'static str = include_str!("../../../../puzzles/checkers/round-trip.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let grids = text.grids(&LEGEND)?.into_iter();
        Ok(grids.map(|grid| grid.map(|board| Self { board })).collect())
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(Checkers::new(&self)?))
    }
}
