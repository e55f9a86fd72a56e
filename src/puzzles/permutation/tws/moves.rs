//! The named moves of a `.tws` file, with their powers.

use std::collections::HashMap;

use super::super::config::{MOST_MOVES, PermutationConfig};
use super::super::mapping::{MOST_POSITIONS, Wide, compose, identity, inverse};
use crate::config::{Excerpt, InputError};

#[derive(Default)]
pub(super) struct Moves<'a> {
    /// Everything that a scramble may name, as the position that each takes its label from.
    named: HashMap<String, Wide>,
    /// The names that a solution may use, in order.
    legal: Vec<String>,
    /// Lines that define a move by others, and whether a solution may use it.
    sequences: Vec<(Vec<Excerpt<'a>>, bool)>,
}

impl<'a> Moves<'a> {
    /// Adds a move and its powers, named as `U`, `U2`, `U2'` and `U'` are for a move of order 5.
    pub fn add(&mut self, name: Excerpt, sources: Wide, is_legal: bool) -> Result<(), InputError> {
        let (base, room) = (name.as_str(), MOST_MOVES - self.named.len());
        let next = |power: &Wide| {
            Some(compose(power, &sources, MOST_POSITIONS)).filter(|it| *it != identity())
        };
        let powers = Vec::from_iter(std::iter::successors(Some(sources), next).take(room + 1));
        if powers.len() > room {
            let cause =
                format!("with the powers of `{base}` there are more than {MOST_MOVES} moves");
            return Err(InputError::new(cause).at(name.place()));
        }
        for (turns, &power) in (1..).zip(&powers) {
            let written = match (turns, powers.len() + 1 - turns) {
                (1, _) => base.to_owned(),
                (_, 1) => format!("{base}'"),
                (_, back) if back < turns => format!("{base}{back}'"),
                _ => format!("{base}{turns}"),
            };
            if self
                .named
                .insert(written.clone(), power)
                .is_some_and(|other| other != power)
            {
                return Err(
                    InputError::new(format!("two different moves are named `{written}`"))
                        .at(name.place())
                        .help("the powers of a move are added by themselves, so rename one"),
                );
            }
            if is_legal && !is_rotation(base) {
                self.legal.push(written);
            }
        }
        Ok(())
    }

    pub fn add_sequence(&mut self, line: &[Excerpt<'a>], is_legal: bool) {
        self.sequences.push((line[1..].to_vec(), is_legal));
    }

    /// Adds the moves that are defined by others, which may come later in the file.
    pub fn resolve_sequences(&mut self) -> Result<(), InputError> {
        while !self.sequences.is_empty() {
            let is_known = |word: &Excerpt| self.named.contains_key(word.as_str());
            let ready =
                (self.sequences.iter()).position(|(words, _)| words[1..].iter().all(is_known));
            let (words, is_legal) = self.sequences.remove(ready.unwrap_or(0));
            self.add(words[0], self.product(&words[1..])?, is_legal)?;
        }
        Ok(())
    }

    /// What playing `names` in turn does.
    pub fn product(&self, names: &[Excerpt]) -> Result<Wide, InputError> {
        names.iter().try_fold(identity(), |product, name| {
            match self.named.get(name.as_str()) {
                Some(sources) => Ok(compose(&product, sources, MOST_POSITIONS)),
                None => Err(
                    InputError::new(format!("there is no move named `{}`", name.as_str()))
                        .at(name.place()),
                ),
            }
        })
    }

    pub fn add_to(&self, mut config: PermutationConfig) -> Result<PermutationConfig, InputError> {
        if self.legal.is_empty() {
            return Err(InputError::new("the file has no moves")
                .help("add a `Move` block; `x`, `y`, `z` and names such as `Fv` are rotations, which no solution uses"));
        }
        let (positions, mut added) = (config.start.len(), std::collections::HashSet::new());
        for name in self.legal.iter().filter(|&name| added.insert(name)) {
            let images = inverse(&self.named[name], positions).map(usize::from);
            config = config.with_images(name, images.into_iter().take(positions));
        }
        Ok(config)
    }
}

/// Whether the name is that of a turn of the whole puzzle.
fn is_rotation(name: &str) -> bool {
    let is_grip = |grip: &str| {
        !grip.is_empty() && grip.chars().all(|it| it == '_' || it.is_ascii_uppercase())
    };
    let axis = name.strip_suffix(['2', '\'']).unwrap_or(name);
    matches!(axis, "x" | "y" | "z") || name.strip_suffix('v').is_some_and(is_grip)
}
