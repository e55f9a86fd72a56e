//! The named moves of a `.tws` file, with their powers.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};
use std::sync::Arc;

use super::super::alphabet::Alphabet;
use super::super::chain::Chain;
use super::super::config::{MOST_MOVES, PermutationConfig, written_cycles};
use super::super::mapping::{MOST_POSITIONS, Wide, compose, identity, inverse};
use super::super::notation::is_one_word;
use super::sets::fault;
use crate::config::{Excerpt, InputError};

/// Aliases and rotations have powers too, but cost no search anything.
const MOST_NAMES: usize = 4 * MOST_MOVES;

#[derive(Default)]
pub(super) struct Moves<'a> {
    /// Every power of every definition, as the position that each takes its label from.
    powers: Vec<Wide>,
    /// Everything that a scramble may name, with its place in `powers`.
    named: HashMap<String, usize>,
    /// The names that a solution may use, in order.
    legal: Vec<String>,
    /// The moves that are named like a turn of the whole puzzle.
    rotations: Vec<(Excerpt<'a>, Wide)>,
    sequences: Vec<Sequence<'a>>,
}

/// A line that defines a move by others.
struct Sequence<'a> {
    name: Excerpt<'a>,
    parts: Vec<Excerpt<'a>>,
    /// How many of the first parts are known to be defined.
    known: usize,
    is_legal: bool,
}

impl<'a> Moves<'a> {
    /// Adds a move and its powers, and returns their names. For a move of order 5 those are `U`,
    /// `U2`, `U2'` and `U'`.
    pub fn add(
        &mut self,
        name: Excerpt<'a>,
        sources: Wide,
        mut is_legal: bool,
    ) -> Result<Vec<String>, InputError> {
        let base = name.as_str();
        if is_legal && is_named_like_a_rotation(base) {
            self.rotations.push((name, sources));
            is_legal = false;
        }
        let (most, what, used) = match is_legal {
            true => (MOST_MOVES, "moves", self.legal.len()),
            false => (MOST_NAMES, "names", self.powers.len()),
        };
        let room = most.saturating_sub(used);
        let next = |power: &Wide| Some(then(power, &sources)).filter(|it| *it != identity());
        let powers = Vec::from_iter(std::iter::successors(Some(sources), next).take(room + 1));
        if powers.len() > room {
            let cause = format!("with the powers of `{base}` there are more than {most} {what}");
            return Err(fault(name, cause));
        }
        let power_name = |turns: usize| match (turns, powers.len() + 1 - turns) {
            (1, _) => base.to_owned(),
            (_, 1) => format!("{base}'"),
            (_, back) if back < turns => format!("{base}{back}'"),
            _ => format!("{base}{turns}"),
        };
        let names = Vec::from_iter((1..=powers.len()).map(power_name));
        for (written, power) in names.iter().zip(powers) {
            let earlier = self.named.insert(written.clone(), self.powers.len());
            if earlier.is_some_and(|earlier| self.powers[earlier] != power) {
                let cause = format!("two different moves are named `{written}`");
                let mend = "the powers of a move are added by themselves, so rename one";
                return Err(fault(name, cause).help(mend));
            }
            self.powers.push(power);
            if is_legal {
                self.legal.push(written.clone());
            }
        }
        Ok(names)
    }

    pub fn add_sequence(&mut self, line: &[Excerpt<'a>], is_legal: bool) {
        self.sequences.push(Sequence {
            name: line[1],
            parts: line[2..].to_vec(),
            known: 0,
            is_legal,
        });
    }

    /// Adds the moves that are defined by others, which may come later in the file. The first that
    /// is ready always goes next, since stored tables depend on the order of the moves.
    pub fn resolve_sequences(&mut self) -> Result<(), InputError> {
        let mut sequences = std::mem::take(&mut self.sequences);
        let mut to_try = BinaryHeap::from_iter((0..sequences.len()).map(Reverse));
        let mut waiting_for: HashMap<&str, Vec<_>> = HashMap::new();
        while let Some(Reverse(index)) = to_try.pop() {
            let line = &mut sequences[index];
            let is_known = |part: &&Excerpt| self.named.contains_key(part.as_str());
            line.known += line.parts[line.known..].iter().take_while(is_known).count();
            if let Some(missing) = line.parts.get(line.known) {
                let waiting = waiting_for.entry(missing.as_str()).or_default();
                waiting.push(Reverse(index));
                continue;
            }
            for defined in self.add(line.name, self.product(&line.parts)?, line.is_legal)? {
                to_try.extend(waiting_for.remove(defined.as_str()).unwrap_or_default());
            }
        }
        let missing = sequences.iter().find_map(|it| it.parts.get(it.known));
        missing.map_or(Ok(()), |&name| Err(no_such_move(name)))
    }

    /// What playing `names` in turn does.
    pub fn product(&self, names: &[Excerpt]) -> Result<Wide, InputError> {
        names.iter().try_fold(identity(), |product, &name| {
            let index = self.named.get(name.as_str());
            Ok(then(
                &product,
                &self.powers[*index.ok_or_else(|| no_such_move(name))?],
            ))
        })
    }

    fn sources(&self, name: &str) -> &Wide {
        &self.powers[self.named[name]]
    }

    /// Adds the moves, and the rotations and aliases so that `--after` and `verify` know them too.
    pub fn add_to(&self, config: &mut PermutationConfig) -> Result<(), InputError> {
        if self.legal.is_empty() {
            return Err(InputError::new("the file has no moves")
                .help("add a `Move` block; `x`, `y`, `z` and names such as `Fv` are rotations, which no solution uses"));
        }
        let positions = config.start.len();
        self.check_rotations(positions)?;
        let moves = self.legal.iter().map(|it| (self.sources(it), it.as_str()));
        let rotations = self.rotations.iter().map(|(name, it)| (it, name.as_str()));
        let mut taken = HashSet::new();
        let mut entry = |(sources, name): (&Wide, &str)| {
            let cycles = written_cycles(&inverse(sources, positions));
            (taken.insert(name.to_owned())).then(|| (name.to_owned(), cycles))
        };
        config.moves.extend(moves.clone().filter_map(&mut entry));
        if self.named.keys().all(|name| is_one_word(name)) {
            config.rotations.extend(rotations.clone().filter_map(entry));
            let known: HashMap<_, _> = rotations.chain(moves).collect();
            let others = BTreeSet::from_iter(self.named.keys().filter(|&it| !taken.contains(it)));
            let alias = |it: &String| Some((it.clone(), known.get(self.sources(it))?.to_string()));
            config.aliases = Arc::new(others.into_iter().filter_map(alias).collect());
        }
        Ok(())
    }

    /// Leaving out a move that only has the name of a rotation would give a wrong answer.
    fn check_rotations(&self, positions: usize) -> Result<(), InputError> {
        let moves = self.legal.iter().map(|name| *self.sources(name));
        let moves = Alphabet::new(moves.collect(), positions);
        // Real files with a rotation that their moves can make also have quarter or third turns.
        let only_half_turns = (self.rotations.iter()).all(|(_, it)| then(it, it) == identity());
        let needs_group = only_half_turns && !self.rotations.is_empty();
        let group = needs_group.then(|| Chain::of(&moves)).flatten();
        for &(word, rotation) in &self.rotations {
            let doubt = if !moves.is_kept_by(&rotation) {
                "it does not turn each of the moves into another"
            } else if group.as_ref().is_some_and(|it| it.contains(&rotation)) {
                "it only swaps pieces as the other moves can"
            } else {
                continue;
            };
            let name = word.as_str();
            let cause =
                format!("`{name}` is named like a rotation of the whole puzzle, but {doubt}");
            let mend = "rename it if solutions may use it, and otherwise remove it";
            return Err(fault(word, cause).help(mend));
        }
        Ok(())
    }
}

/// What playing `first` and then `second` does.
fn then(first: &Wide, second: &Wide) -> Wide {
    compose(first, second, MOST_POSITIONS)
}

fn no_such_move(name: Excerpt) -> InputError {
    fault(name, format!("there is no move named `{}`", name.as_str()))
}

fn is_named_like_a_rotation(name: &str) -> bool {
    let is_grip = |grip: &str| {
        !grip.is_empty() && grip.chars().all(|it| it == '_' || it.is_ascii_uppercase())
    };
    let axis = name.strip_suffix(['2', '\'']).unwrap_or(name);
    matches!(axis, "x" | "y" | "z") || name.strip_suffix('v').is_some_and(is_grip)
}
