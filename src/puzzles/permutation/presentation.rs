//! How the puzzle is shown, written as a config, and loaded from a file.

use foldhash::HashMap;

use super::config::PermutationConfig;
use super::definition::Definition;
use super::label::Label;
use super::mapping::{MOST_POSITIONS, identity, rearranged};
use super::notation::{Turns, is_one_word};
use super::state::{Arrangement, FEW_POSITIONS, Move};
use super::{Permutation, facelets, tws};
use crate::config::{InputError, Instance, Instances, Text};
use crate::plugin::{self, BadMove, Configs, Host, Picture, Plugin, Presentation};

impl<const N: usize> Presentation for Permutation<N> {
    fn draw(&self, state: &Arrangement<N>) -> String {
        let labels = Vec::from_iter(self.labels(state));
        self.rules.definition.drawing.text(&labels)
    }

    fn picture(&self, state: &Arrangement<N>) -> Option<Picture> {
        let labels = Vec::from_iter(self.labels(state));
        Some(self.rules.definition.drawing.picture(&labels))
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
        let mut read = Ok(());
        if let Some(notation) = &self.rules.definition.notation {
            read = notation.read(text, &mut turns);
        } else if let Some(found) = look_up(&self.rules.definition.config, text) {
            turns.moves = found;
        } else {
            return plugin::read_by_trial(self, start, text, moves);
        }
        let played = |index| Move { index, history: 0 };
        moves.extend(turns.moves.into_iter().map(played));
        read
    }

    /// After a rotation, the start and the goal are those of the puzzle as it is then held.
    fn after(&self, text: &str) -> Option<Self> {
        Self::sized(&held_after(&self.rules.definition, text)?).ok()
    }

    fn configs(&self) -> Configs<'_, Self> {
        // The states that are written belong to this puzzle, which may number its labels otherwise.
        let Definition { config, goal, .. } = &self.rules.definition;
        let mut config = config.clone().goal(goal.clone());
        config.start.clone_from(goal);
        match Self::sized(&config) {
            Ok(solved) => {
                let copy = solved.clone();
                let write =
                    move |start: &_| write_config(&config, &Vec::from_iter(copy.labels(start)));
                Configs::new(write).solved(|| solved)
            }
            Err(error) => Configs::none(error.to_string()),
        }
    }
}

/// The config of the puzzle as it is held after `text`, if that ends with it rotated.
fn held_after(puzzle: &Definition, text: &str) -> Option<PermutationConfig> {
    let mut turns = Turns::new([]);
    puzzle.notation.as_ref()?.read(text, &mut turns).ok()?;
    let rotation = Some(&turns.rotation).filter(|&&it| it != identity())?;
    let mut config = puzzle.config.clone();
    let end = rearranged(&config.start, &puzzle.moves.product(&turns.moves));
    config.start = rearranged(&end, rotation);
    Some(config.goal(rearranged(&puzzle.goal, rotation)))
}

/// The moves of `text`, if it has nothing but their exact names and each of those is one word.
fn look_up(config: &PermutationConfig, text: &str) -> Option<Vec<u16>> {
    let names = config.moves.iter().map(|(name, _)| name.as_str());
    let numbers: HashMap<_, _> = names.clone().zip(0..=u16::MAX).collect();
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

/// The text of a `solved` config with another start.
fn write_config(solved: &PermutationConfig, start: &[&Label]) -> String {
    let mut names = format!("moves: {{{}}}", entries(&solved.moves));
    if solved.has_notation() {
        let (rotations, aliases) = (entries(&solved.rotations), entries(&solved.aliases));
        names += &format!(", rotations: {{{rotations}}}, aliases: {{{aliases}}}");
    }
    let (goal, layout) = (&solved.start, &solved.layout);
    format!("Permutation({names}, start: {start:?}, goal: {goal:?}, layout: {layout:?})")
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
        Ok(match definition.encoding(FEW_POSITIONS) {
            Some(_) => host.accept(Permutation::<FEW_POSITIONS>::defined(definition)?),
            None => host.accept(Permutation::<MOST_POSITIONS>::defined(definition)?),
        })
    }
}
