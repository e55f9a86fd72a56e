//! The `.tws` format of ksolve and twsearch.
//!
//! A set of `n` pieces with `m` orientations becomes `n` × `m` positions, one for each side of each
//! piece, so a file gives an ordinary config and its pieces are found again from the moves.

mod sets;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::chain::Chain;
use super::config::{MOST_MOVES, PermutationConfig, written_cycles};
use super::label::Label;
use super::mapping::{Alphabet, MOST_POSITIONS, Wide, compose, identity, inverse, rearranged};
use super::notation::is_one_word;
use crate::config::{Excerpt, InputError, Instance, Instances, Text};
use sets::{Block, Line, Lines, Sets, expect_words, fault};

/// Aliases and rotations have powers too, but cost no search anything.
const MOST_NAMES: usize = 4 * MOST_MOVES;

/// One instance for each scramble, or the solved state if there is none.
pub(super) fn read(text: &Text) -> Result<Instances<'_, PermutationConfig>, InputError> {
    let mut lines = lines_of(text);
    let Some((sets, labels)) = read_sets(&mut lines)? else {
        let last = text.lines().filter(|line| !line.as_str().is_empty()).last();
        return Err(InputError::new("the file has no solved state")
            .at(last.map(Excerpt::place).unwrap_or_default())
            .help("add a `Solved` block after the sets"));
    };
    let mut moves = Moves::default();
    let mut sequences = Vec::new();
    // Where each scramble begins. There may be very many, so each is read only when it is wanted.
    let mut scrambles = Vec::new();
    while let Some(line) = lines.next() {
        match line[0].as_str() {
            "Name" => {}
            "Move" | "MoveTransformation" => {
                expect_words(&line, "Move NAME")?;
                let sources = sets.read_move(&Block::read(line[0], &mut lines)?)?;
                moves.add(line[1], sources, true)?;
            }
            "MoveAlias" if line.len() != 3 => expect_words(&line, "MoveAlias NAME MOVE")?,
            "MoveSequence" if line.len() < 3 => expect_words(&line, "MoveSequence NAME MOVES")?,
            "MoveAlias" | "MoveSequence" => sequences.push(line),
            command @ ("Scramble" | "ScrambleState" | "StartState" | "ScrambleAlg") => {
                expect_words(&line, &format!("{command} NAME"))?;
                Block::read(line[0], &mut lines)?;
                scrambles.push(line[0].offset());
            }
            command @ ("Set" | "Solved") => {
                let cause = format!("`{command}` must not come after the solved state");
                return Err(fault(line[0], cause));
            }
            _ => return Err(unsupported(line[0])),
        }
    }
    moves.add_sequences(&sequences)?;
    let mut solved = PermutationConfig::new(labels.clone()).goal(labels);
    solved.layout = sets.layout();
    moves.add_to(&mut solved)?;
    if scrambles.is_empty() {
        return Ok(Box::new([Ok(Instance::new(solved))].into_iter()));
    }

    let mut lines = lines_of(text);
    Ok(Box::new(scrambles.into_iter().map_while(move |offset| {
        let line = lines.find(|line| line[0].offset() == offset)?;
        Some(Block::read(line[0], &mut lines).and_then(|block| {
            let mut config = solved.clone();
            config.start = match line[0].as_str() {
                "ScrambleAlg" => rearranged(&solved.start, &moves.product(&block.lines.concat())?),
                _ => sets.read_state(&block, Some(&solved.start))?,
            };
            let name = line[1];
            Ok(Instance::new(config).titled(name.as_str()).at(name.place()))
        }))
    })))
}

fn lines_of(text: &Text) -> impl Iterator<Item = Line<'_>> {
    let words = |line| Excerpt::words(line).take_while(|word| !word.as_str().starts_with('#'));
    let lines = text.lines().map(move |line| Vec::from_iter(words(line)));
    lines.filter(|line| !line.is_empty())
}

/// Reads the sets, and the solved state that ends them.
fn read_sets<'a>(lines: Lines<'a, '_>) -> Result<Option<(Sets<'a>, Vec<Label>)>, InputError> {
    let mut sets = Sets::default();
    while let Some(line) = lines.next() {
        match line[0].as_str() {
            "Name" => {}
            "Set" => sets.add(&line)?,
            "Solved" | "StartState" if sets.positions() > 0 => {
                expect_words(&line, "Solved")?;
                let solved = sets.read_state(&Block::read(line[0], lines)?, None)?;
                return Ok(Some((sets, solved)));
            }
            command @ ("Solved" | "StartState" | "Move" | "MoveTransformation" | "MoveAlias"
            | "MoveSequence" | "Scramble" | "ScrambleState" | "ScrambleAlg") => {
                let cause = format!("`{command}` comes before the sets or the solved state");
                let mend = "a file has its sets, its solved state, its moves and then any scrambles; \
                            give a `.scr` file of scrambles after its puzzle's file";
                return Err(fault(line[0], cause).help(mend));
            }
            _ if sets.positions() == 0 => {
                let cause = "`permutation` reads RON, JSON, a `.tws` definition or the 54 letters of a cube, and this is none of them";
                let mend = "write `permutation(field: value, …)`, or begin with `Set NAME PIECES ORIENTATIONS`";
                return Err(fault(line[0], cause).help(mend));
            }
            _ => return Err(unsupported(line[0])),
        }
    }
    Ok(None)
}

fn unsupported(command: Excerpt) -> InputError {
    let fault = |cause| fault(command, format!("`{}` {cause}", command.as_str()));
    match command.as_str() {
        "Illegal" => fault("is not supported").help("every move must be legal in every state"),
        _ => fault("is not a supported command of the `.tws` format"),
    }
}

/// The named moves of a file, with their powers.
#[derive(Default)]
struct Moves<'a> {
    /// Everything that a scramble may name, as the position that each takes its label from.
    named: HashMap<String, Wide>,
    /// How many names have been defined, counting repeats.
    defined: usize,
    /// The names that a solution may use, in order.
    legal: Vec<String>,
    /// The moves that are named like a turn of the whole puzzle.
    rotations: Vec<(Excerpt<'a>, Wide)>,
}

impl<'a> Moves<'a> {
    /// Adds a move and its powers, and returns their names. For a move of order 5 those are `U`,
    /// `U2`, `U2'` and `U'`.
    fn add(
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
            false => (MOST_NAMES, "names", self.defined),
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
            let earlier = self.named.insert(written.clone(), power);
            if earlier.is_some_and(|earlier| earlier != power) {
                let cause = format!("two different moves are named `{written}`");
                let mend = "the powers of a move are added by themselves, so rename one";
                return Err(fault(name, cause).help(mend));
            }
            self.defined += 1;
            if is_legal {
                self.legal.push(written.clone());
            }
        }
        Ok(names)
    }

    /// Adds the moves that `lines` define by others, which may come later in the file. The first
    /// that is ready always goes next, since stored tables depend on the order of the moves.
    fn add_sequences(&mut self, lines: &[Line<'a>]) -> Result<(), InputError> {
        let mut unknown = Vec::from_iter(lines.iter().map(|line| line[2..].iter().peekable()));
        let mut to_try = BinaryHeap::from_iter((0..lines.len()).map(Reverse));
        let mut waiting_for: HashMap<&str, Vec<_>> = HashMap::default();
        while let Some(Reverse(index)) = to_try.pop() {
            let is_known = |part: &&Excerpt| self.named.contains_key(part.as_str());
            while unknown[index].next_if(is_known).is_some() {}
            if let Some(missing) = unknown[index].peek() {
                waiting_for.entry(missing.as_str()).or_default().push(index);
                continue;
            }
            let line = &lines[index];
            let is_legal = line[0].as_str() == "MoveSequence";
            for defined in self.add(line[1], self.product(&line[2..])?, is_legal)? {
                let waiting = waiting_for.remove(defined.as_str()).unwrap_or_default();
                to_try.extend(waiting.into_iter().map(Reverse));
            }
        }
        let mut missing = unknown.into_iter().flatten();
        missing.try_for_each(|&name| self.find(name).map(drop))
    }

    /// What playing `names` in turn does.
    fn product(&self, names: &[Excerpt]) -> Result<Wide, InputError> {
        let play = |so_far, &name| Ok(then(&so_far, self.find(name)?));
        names.iter().try_fold(identity(), play)
    }

    fn find(&self, name: Excerpt) -> Result<&Wide, InputError> {
        let unknown = || fault(name, format!("there is no move named `{}`", name.as_str()));
        self.named.get(name.as_str()).ok_or_else(unknown)
    }

    /// Adds the moves, and the rotations and aliases so that `--after` and `verify` know them too.
    fn add_to(&self, config: &mut PermutationConfig) -> Result<(), InputError> {
        if self.legal.is_empty() {
            return Err(InputError::new("the file has no moves")
                .help("add a `Move` block; `x`, `y`, `z` and names such as `Fv` are rotations, which no solution uses"));
        }
        let positions = config.start.len();
        self.check_rotations(positions)?;
        let moves = self.legal.iter().map(|it| (&self.named[it], it.as_str()));
        let rotations = self.rotations.iter().map(|(name, it)| (it, name.as_str()));
        let mut taken = HashSet::default();
        let mut entry = |(sources, name): (&Wide, &str)| {
            let cycles = written_cycles(&inverse(sources, positions));
            let is_new = taken.insert(name.to_owned());
            is_new.then(|| (name.to_owned(), cycles))
        };
        config.moves.extend(moves.clone().filter_map(&mut entry));
        if self.named.keys().all(|name| is_one_word(name)) {
            config.rotations = Arc::new(rotations.clone().filter_map(entry).collect());
            let known: HashMap<_, _> = rotations.chain(moves).collect();
            let mut others = Vec::from_iter(self.named.keys().filter(|&it| !taken.contains(it)));
            others.sort_unstable();
            let alias = |it: &String| Some((it.clone(), known.get(&self.named[it])?.to_string()));
            config.aliases = Arc::new(others.into_iter().filter_map(alias).collect());
        }
        Ok(())
    }

    /// Leaving out a move that only has the name of a rotation would give a wrong answer.
    fn check_rotations(&self, positions: usize) -> Result<(), InputError> {
        let moves = self.legal.iter().map(|name| self.named[name]);
        let moves = Alphabet::new(moves.collect(), positions);
        // Real files with a rotation that their moves can make also have quarter or third turns.
        let is_half_turn = |(_, it): &(_, Wide)| then(it, it) == identity();
        let needs_group = !self.rotations.is_empty() && self.rotations.iter().all(is_half_turn);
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

fn is_named_like_a_rotation(name: &str) -> bool {
    let is_capital = |it: char| it == '_' || it.is_ascii_uppercase();
    let is_grip = |grip: &str| !grip.is_empty() && grip.chars().all(is_capital);
    let axis = name.strip_suffix(['2', '\'']).unwrap_or(name);
    matches!(axis, "x" | "y" | "z") || name.strip_suffix('v').is_some_and(is_grip)
}
