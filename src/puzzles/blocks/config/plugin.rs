//! Sliding blocks as a plug-in.

use super::{BlocksConfig, Moves, RedCar, rush_hour};
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{Host, Plugin};
use crate::puzzles::blocks::Blocks;

impl Plugin for BlocksConfig {
    const NAME: &'static str = "blocks";
    const SUMMARY: &'static str = "Sliding blocks, such as Klotski and Rush Hour";
    const EXAMPLE: &'static str = include_str!("../../../../puzzles/blocks/klotski.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        let config = |board| Self {
            board,
            goal: None,
            moves: Moves::Lengthwise,
        };
        Ok(Box::new(
            rush_hour::read(text)?.map(move |board| Ok(board?.map(config))),
        ))
    }

    fn assumptions(&self) -> Vec<String> {
        let RedCar { letter, rival } = RedCar::of(&self.board);
        let sentence = |rival| {
            format!(
                "`{letter}` is taken for the red car, and not `{rival}`. Swap their letters, or give a `goal`, to choose the other."
            )
        };
        let has_exit = self.goal.is_none() && self.moves == Moves::Lengthwise;
        rival
            .filter(|_| has_exit)
            .map(sentence)
            .into_iter()
            .collect()
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "goal" => self.goal = setting.read()?,
            "moves" => self.moves = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(Blocks::new(&self)?))
    }
}
