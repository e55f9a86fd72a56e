//! Reading moves as cubers write them, with rotations, further names, powers and brackets.
//!
//! A rotation changes no state. It only changes which move each later name stands for, so whatever
//! is written comes down to some of the puzzle's own moves, and then one rotation.

use std::sync::Arc;

use foldhash::HashMap;

use super::config::PermutationConfig;
use super::mapping::{Alphabet, Wide, compose, identity, inverse};
use crate::config::{InputError, Place};
use crate::plugin::BadMove;

/// Brackets multiply moves, so a short text could otherwise fill the memory.
const MOST_READ: usize = 1 << 25;
const LONGEST_ALIAS: usize = 1 << 12;
const DEEPEST: usize = 64;

/// What keyboards and word processors make of an apostrophe.
const PRIMES: [char; 6] = ['\'', '’', '‘', '′', '´', '`'];

/// Moves, as they are named before any rotation, and then a rotation.
#[derive(Clone)]
pub(super) struct Turns {
    pub moves: Vec<u16>,
    /// The position that each position takes its label from.
    pub rotation: Wide,
}

impl Turns {
    pub fn new(moves: impl IntoIterator<Item = u16>) -> Self {
        Self {
            moves: Vec::from_iter(moves),
            rotation: identity(),
        }
    }
}

/// What a name stands for, or why it cannot be played. That is told only when it is used, so that
/// moves can be taken out of a file without also taking out the names that need them.
type Meaning = Result<Turns, String>;

pub(super) struct Notation {
    names: HashMap<String, Meaning>,
    moves: Arc<Alphabet>,
    /// The names for an error message, as far as they are few.
    listed: String,
}

/// Whether a name can stand among brackets with no doubt where it ends.
pub(super) fn is_one_word(name: &str) -> bool {
    !name.is_empty() && !name.contains(ends_word)
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || "()[]:,\"".contains(character)
}

impl Notation {
    pub fn new(config: &PermutationConfig, moves: &Arc<Alphabet>) -> Result<Self, InputError> {
        let mut notation = Self {
            names: HashMap::default(),
            moves: Arc::clone(moves),
            listed: String::new(),
        };
        for (index, (name, _)) in (0..).zip(&config.moves) {
            notation.define("moves", name, Ok(Turns::new([index])))?;
        }
        for entry @ (name, _) in config.rotations.iter() {
            let mut turns = Turns::new([]);
            turns.rotation = config.sources("rotations", entry)?;
            let meaning = moves.is_kept_by(&turns.rotation).then_some(turns);
            let reason = || "this rotation does not turn each move into another".to_owned();
            notation.define("rotations", name, meaning.ok_or_else(reason))?;
        }
        for (name, text) in config.aliases.iter() {
            let mut turns = Turns::new([]);
            let meaning = match notation.read(text, &mut turns) {
                Err(BadMove { written, .. }) => {
                    Err(format!("its alias has `{written}`, which cannot be played"))
                }
                _ if turns.moves.len() > LONGEST_ALIAS => {
                    Err(format!("its alias has more than {LONGEST_ALIAS} moves"))
                }
                _ => Ok(turns),
            };
            notation.define("aliases", name, meaning)?;
        }
        Ok(notation)
    }

    fn define(&mut self, field: &str, name: &str, meaning: Meaning) -> Result<(), InputError> {
        const LONGEST_LIST: usize = 200;
        let fault = if !is_one_word(name) {
            "is not one word, as it must be beside rotations and aliases"
        } else if self.names.insert(name.to_owned(), meaning).is_some() {
            "is used twice"
        } else {
            match self.listed.len() {
                0 => self.listed += name,
                1..LONGEST_LIST => self.listed += &format!(", {name}"),
                _ if self.listed.ends_with('…') => {}
                _ => self.listed += ", …",
            }
            return Ok(());
        };
        Err(InputError::new(format!("the name `{name}` {fault}"))
            .at(Place::field(field).key(name))
            .help("give each a name of its own, with no spaces, brackets, commas or colons"))
    }

    /// Adds all of `text` to `turns`, or what comes before its first fault.
    pub fn read(&self, mut text: &str, turns: &mut Turns) -> Result<(), BadMove> {
        self.read_series(&mut text, turns, "")?;
        match text.chars().next() {
            Some(stray) => Err(BadMove::unreadable(stray, "no open bracket goes with it")),
            None => Ok(()),
        }
    }

    /// Reads up to a colon, a closing bracket or the end, inside the brackets that are `open`.
    /// A comma also ends it in a square one.
    fn read_series(&self, text: &mut &str, turns: &mut Turns, open: &str) -> Result<(), BadMove> {
        let gaps = if open.ends_with('[') { "\"" } else { "\"," };
        loop {
            *text = text.trim_start_matches(|it: char| it.is_whitespace() || gaps.contains(it));
            let from = *text;
            let added = match text.chars().next() {
                None | Some(')' | ']' | ':' | ',') => return Ok(()),
                Some(bracket @ ('(' | '[')) => {
                    *text = &text[1..];
                    let inside = self.read_brackets(text, &format!("{open}{bracket}"))?;
                    let power = self.power(&inside, take_word(text));
                    power.and_then(|power| self.append(turns, &power))
                }
                Some(_) => self.append_word(turns, take_word(text)),
            };
            let written = &from[..from.len() - text.len()];
            added.map_err(|reason| BadMove::unreadable(written, reason))?;
        }
    }

    /// Reads what follows the last `open` bracket. `[A: B]` is `A B A'`, and `[A, B]` is `A B A' B'`.
    fn read_brackets(&self, text: &mut &str, open: &str) -> Result<Turns, BadMove> {
        let is_square = open.ends_with('[');
        let fault = |reason: &str| BadMove::unreadable(&open[open.len() - 1..], reason);
        if open.len() > DEEPEST {
            return Err(fault("it is inside too many other brackets"));
        }
        let mut first = Turns::new([]);
        self.read_series(text, &mut first, open)?;
        let mut whole = first.clone();
        if is_square && let Some(rest) = text.strip_prefix([',', ':']) {
            let undone = if text.starts_with(',') { 2 } else { 1 };
            *text = rest;
            let mut second = Turns::new([]);
            self.read_series(text, &mut second, open)?;
            let mut join = || {
                self.append(&mut whole, &second)?;
                let mut parts = [&first, &second].into_iter().take(undone);
                parts.try_for_each(|part| self.append(&mut whole, &self.inverse(part)?))
            };
            join().map_err(|reason| fault(&reason))?;
        }
        let close = if is_square { ']' } else { ')' };
        *text = text.strip_prefix(close).ok_or_else(|| match is_square {
            true => fault("it needs a `]`, with at most one comma or colon before that"),
            false => fault("it is never closed"),
        })?;
        Ok(whole)
    }

    /// Adds a name, which may have a digit after it, and then a prime.
    fn append_word(&self, turns: &mut Turns, word: &str) -> Result<(), String> {
        if let Some(named) = self.names.get(word) {
            return self.append(turns, named.as_ref()?);
        }
        let unprimed = word.strip_suffix(PRIMES).unwrap_or(word);
        let is_digit = |character: char| character.is_ascii_digit();
        // `flip23` is no power of `flip2`.
        let stem = unprimed.strip_suffix(is_digit);
        let stem = stem.filter(|stem| !stem.ends_with(is_digit));
        let find = |name: &str| Some((self.names.get(name)?, &word[name.len()..]));
        let Some((named, suffix)) = find(unprimed).or_else(|| find(stem?)) else {
            return Err(format!("the moves are {}", self.listed));
        };
        let mut power = self.power(named.as_ref()?, suffix)?;
        power.moves = self.moves.merged(&power.moves);
        self.append(turns, &power)
    }

    /// `turns` as often as `suffix` says, and backwards if that ends in a prime.
    fn power(&self, turns: &Turns, suffix: &str) -> Result<Turns, String> {
        let (digits, once) = match suffix.strip_suffix(PRIMES) {
            Some(digits) => (digits, self.inverse(turns)?),
            None => (suffix, turns.clone()),
        };
        if digits.is_empty() {
            return Ok(once);
        }
        let Ok(times @ 1..=MOST_READ) = digits.parse() else {
            let reason = format!("only a count from 1 to {MOST_READ} or `'` may follow");
            return Err(reason);
        };
        let mut power = Turns::new([]);
        (0..times).try_for_each(|_| self.append(&mut power, &once))?;
        Ok(power)
    }

    fn append(&self, turns: &mut Turns, more: &Turns) -> Result<(), String> {
        if turns.moves.len() + more.moves.len() > MOST_READ {
            return Err(format!("that makes more than {MOST_READ} moves"));
        }
        let is_rotated = turns.rotation != identity();
        for &index in &more.moves {
            let renamed = is_rotated.then(|| self.moves.before(&turns.rotation, index));
            turns.moves.push(renamed.flatten().unwrap_or(index));
        }
        turns.rotation = compose(&turns.rotation, &more.rotation, self.moves.positions);
        Ok(())
    }

    fn inverse(&self, turns: &Turns) -> Result<Turns, String> {
        let moves = self.moves.undo(&turns.moves);
        let moves = moves.ok_or("the puzzle has no move that undoes it")?;
        let mut undone = Turns::new([]);
        undone.rotation = inverse(&turns.rotation, self.moves.positions);
        self.append(&mut undone, &Turns::new(moves))?;
        Ok(undone)
    }
}

fn take_word<'a>(text: &mut &'a str) -> &'a str {
    let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
    *text = rest;
    word
}
