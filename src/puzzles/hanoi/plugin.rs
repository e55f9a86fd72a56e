//! The plug-in, which picks the width of the state for a file's puzzle.

use super::{Hanoi, HanoiConfig};
use crate::config::InputError;
use crate::plugin::{Host, Plugin};

impl Plugin for HanoiConfig {
    const NAME: &'static str = "hanoi";
    const SUMMARY: &'static str = "The Towers of Hanoi, on three pegs or more";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/hanoi/reve.ron");

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let (layout, ..) = self.read()?;
        Ok(match layout.words() {
            1 => host.accept(Hanoi::<1>::sized(&self)?),
            _ => host.accept(Hanoi::<8>::sized(&self)?),
        })
    }
}
