//! How the puzzle is shown, written as a config, and loaded from a file.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::config::PermutationConfig;
use super::group::{Definition, FEW_POSITIONS};
use super::label::Label;
use super::mapping::{MOST_POSITIONS, identity};
use super::notation::{Turns, is_one_word};
use super::{Arrangement, Move, Permutation, facelets, tws};
use crate::config::{InputError, Instance, Instances, Text};
use crate::plugin::{self, BadMove, Configs, Host, Picture, Plugin, Presentation};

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

    fn read_moves(
        &self,
        start: &Arrangement<N>,
        text: &str,
        moves: &mut Vec<Move>,
    ) -> Result<(), BadMove> {
        let mut turns = Turns::new([]);
        let read = match &self.notation {
            Some(notation) => notation.read(text, &mut turns),
            None => match look_up(&self.config, text) {
                Some(found) => {
                    turns.moves = found;
                    Ok(())
                }
                None => return plugin::read_by_trial(self, start, text, moves),
            },
        };
        let played = |index| Move { index, history: 0 };
        moves.extend(turns.moves.into_iter().map(played));
        read
    }

    /// After a rotation, the start and the goal are those of the puzzle as it is then held.
    fn after(&self, text: &str) -> Option<Self> {
        let mut turns = Turns::new([]);
        self.notation.as_ref()?.read(text, &mut turns).ok()?;
        if turns.rotation == identity() {
            return None;
        }
        let play = |state, &index| self.rules.moves.forward.apply(index, &state);
        let end = Arrangement(turns.moves.iter().fold(self.rules.start.0, play));
        let rotated = |labels: Vec<Label>| {
            let sources = turns.rotation[..labels.len()].iter();
            Vec::from_iter(sources.map(|&source| labels[usize::from(source)].clone()))
        };
        let mut config = PermutationConfig::clone(&self.config);
        config.goal = Some(rotated(self.config.checked_goal().ok()?));
        config.start = rotated(self.labels(&end).cloned().collect());
        Self::sized(&config).ok()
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

/// The moves of `text`, if it has nothing but their exact names and each of those is one word.
fn look_up(config: &PermutationConfig, text: &str) -> Option<Vec<u16>> {
    let names = config.moves.iter().map(|(name, _)| name.as_str());
    let numbers: HashMap<_, _, RandomState> = names.clone().zip(0..=u16::MAX).collect();
    let words = text.split(|it: char| it.is_whitespace() || it == ',');
    let moves = words.filter(|word| !word.is_empty());
    let moves = moves.map(|word| numbers.get(word).copied());
    names.clone().all(is_one_word).then(|| moves.collect())?
}

/// Entries as a config writes them between braces.
fn entries<T: std::fmt::Debug>(entries: &[(String, T)]) -> String {
    let entries = entries.iter().map(|(name, it)| format!("{name:?}: {it:?}"));
    Vec::from_iter(entries).join(", ")
}

fn write_config<const N: usize>(solved: &Permutation<N>, start: &Arrangement<N>) -> String {
    let PermutationConfig {
        moves,
        start: goal,
        layout,
        rotations,
        aliases,
        ..
    } = &*solved.config;
    let mut names = format!("moves: {{{}}}", entries(moves));
    if solved.notation.is_some() {
        let (rotations, aliases) = (entries(rotations), entries(aliases));
        names += &format!(", rotations: {{{rotations}}}, aliases: {{{aliases}}}");
    }
    let start = Vec::from_iter(solved.labels(start).map(Label::literal)).join(", ");
    let goal = Vec::from_iter(goal.iter().map(Label::literal)).join(", ");
    format!("Permutation({names}, start: [{start}], goal: [{goal}], layout: {layout:?})")
}

impl Plugin for PermutationConfig {
    const NAME: &'static str = "permutation";
    const SUMMARY: &'static str = "Moves given as cycles: pancakes, TopSpin, cubes, or your own";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/permutation/pancakes.ron");
    const EXTENSIONS: &'static [&'static str] = &["tws"];
    const SEQUEL_EXTENSIONS: &'static [&'static str] = &["scr"];
    const NOTATION_FIELDS: &'static [&'static str] = &["rotations", "aliases"];

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        match facelets::are_in(text) {
            true => facelets::read(text),
            false => tws::read(text),
        }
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
