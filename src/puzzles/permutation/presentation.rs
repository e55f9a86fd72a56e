//! How the puzzle is shown, written as a config, and loaded from a file.

use super::config::PermutationConfig;
use super::group::{Definition, FEW_POSITIONS};
use super::label::Label;
use super::mapping::MOST_POSITIONS;
use super::{Arrangement, Move, Permutation, tws};
use crate::config::{InputError, Instance, Instances, Text};
use crate::plugin::{Configs, Host, Picture, Plugin, Presentation};

impl<const N: usize> Presentation for Permutation<N> {
    fn draw(&self, state: &Arrangement<N>) -> String {
        self.drawing.text(&self.labels(state).collect::<Vec<_>>())
    }

    fn picture(&self, state: &Arrangement<N>) -> Option<Picture> {
        let labels: Vec<_> = self.labels(state).collect();
        Some(self.drawing.picture(&labels))
    }

    fn write_move(&self, _: &Arrangement<N>, played: &Move) -> String {
        self.move_name(*played).to_owned()
    }

    fn configs(&self) -> Configs<'_, Self> {
        // The states that are written belong to this puzzle, which may number its labels otherwise.
        let solved = self.config.checked_goal().and_then(|goal| {
            let mut config = PermutationConfig::clone(&self.config).goal(goal.clone());
            config.start = goal;
            Self::sized(&config)
        });
        match solved {
            Ok(solved) => {
                let copy = solved.clone();
                Configs::new(move |start| write_config(&copy, start)).solved(|| solved)
            }
            Err(error) => Configs::none(error.to_string()),
        }
    }
}

fn write_config<const N: usize>(solved: &Permutation<N>, start: &Arrangement<N>) -> String {
    let PermutationConfig {
        moves,
        start: goal,
        layout,
        ..
    } = &*solved.config;
    let moves = moves
        .iter()
        .map(|(name, cycles)| format!("{name:?}: {cycles:?}"));
    let moves = Vec::from_iter(moves).join(", ");
    let start = Vec::from_iter(solved.labels(start).map(Label::literal)).join(", ");
    let goal = Vec::from_iter(goal.iter().map(Label::literal)).join(", ");
    format!("Permutation(moves: {{{moves}}}, start: [{start}], goal: [{goal}], layout: {layout:?})")
}

impl Plugin for PermutationConfig {
    const NAME: &'static str = "permutation";
    const SUMMARY: &'static str = "Moves given as cycles: pancakes, TopSpin, cubes, or your own";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/permutation/pancakes.ron");
    const EXTENSIONS: &'static [&'static str] = &["tws"];
    const SEQUEL_EXTENSIONS: &'static [&'static str] = &["scr"];

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        tws::read(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        tws::read(text)
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let definition = Definition::new(&self)?;
        Ok(if definition.fits(FEW_POSITIONS) {
            host.accept(Permutation::<FEW_POSITIONS>::defined(definition)?)
        } else {
            host.accept(Permutation::<MOST_POSITIONS>::defined(definition)?)
        })
    }
}
