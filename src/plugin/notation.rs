//! Reading moves by the names that a puzzle prints for them.

use std::collections::BTreeSet;
use std::slice;

use crate::puzzle::{Puzzle, Transitions, transitions};

/// A move that cannot be read, or cannot be played where it stands.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{written}`: {reason}")]
#[non_exhaustive]
pub struct BadMove {
    /// The move as it was written.
    pub written: String,
    /// What is wrong with it.
    pub reason: String,
    /// Whether it is no move at all, which is a fault of the input and not of the solution.
    pub is_unreadable: bool,
}

impl BadMove {
    /// Says that the move `written` cannot be played where it stands, and why.
    pub fn new(written: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            written: written.into(),
            reason: reason.into(),
            is_unreadable: false,
        }
    }

    /// Says that `written` is not a move in the puzzle's notation, and why.
    pub fn unreadable(written: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            is_unreadable: true,
            ..Self::new(written, reason)
        }
    }
}

/// Names each move of a path, given its states and its moves.
type Write<P> = fn(&P, &[<P as Puzzle>::State], &[<P as Puzzle>::Move]) -> Vec<String>;

/// One way to read a text up to some word.
struct Reading<S> {
    state: S,
    /// How many bytes of the text it has left.
    left: usize,
    length: usize,
    /// Its last move, among those of all readings.
    last: Option<usize>,
}

const MOST_READINGS: usize = 256;

pub(super) fn read<P: Puzzle>(
    puzzle: &P,
    write: Write<P>,
    start: &P::State,
    text: &str,
    moves: &mut Vec<P::Move>,
) -> Result<(), BadMove> {
    let text = text.trim_start_matches(is_separator);
    let mut readings = vec![Reading {
        state: start.clone(),
        left: text.len(),
        length: 0,
        last: None,
    }];
    // The moves of all readings, each with the one before it.
    let mut played = Vec::new();
    let mut stuck = (None, text, Vec::new());
    let (last, result) = loop {
        let Some(left) = readings.iter().map(|it| it.left).max() else {
            let (last, rest, legal) = stuck;
            let elsewhere = names_on_a_walk(puzzle, write, start);
            break (last, Err(no_such_move(rest, &legal, &elsewhere)));
        };
        let here = Vec::from_iter(readings.extract_if(.., |it| it.left == left));
        if left == 0 || here.len() > MOST_READINGS {
            let solves = |reading: &&Reading<_>| left == 0 && puzzle.is_goal(&reading.state);
            let best = here.iter().filter(solves).min_by_key(|it| it.length);
            break match (best, &here[..]) {
                (Some(meant), _) | (None, [meant]) => (meant.last, Ok(())),
                _ => (None, Err(BadMove::unreadable(first_word(text), AMBIGUOUS))),
            };
        }
        let rest = &text[text.len() - left..];
        for reading in here {
            let (steps, names) = named_steps(puzzle, write, &reading.state);
            for (index, left) in matches(rest, &names) {
                let next = Reading {
                    state: steps[index].next.clone(),
                    left,
                    length: reading.length + 1,
                    last: Some(played.len()),
                };
                played.push((reading.last, steps[index].played.clone()));
                let mut others = readings.iter_mut();
                match others.find(|it| it.left == left && it.state == next.state) {
                    Some(other) if next.length < other.length => *other = next,
                    Some(_) => {}
                    None => readings.push(next),
                }
            }
            stuck = (reading.last, rest, names);
        }
    };
    let before = moves.len();
    let backwards = std::iter::successors(last, |&at| played[at].0);
    moves.extend(backwards.map(|at| played[at].1.clone()));
    moves[before..].reverse();
    result
}

/// The legal moves, each with the state that it leads to, and their names.
type Steps<P> = (Transitions<P>, Vec<String>);

#[inline(never)]
fn named_steps<P: Puzzle>(puzzle: &P, write: Write<P>, state: &P::State) -> Steps<P> {
    let steps = transitions(puzzle, state);
    let name = |next, it| write(puzzle, &[state.clone(), next], slice::from_ref(it)).concat();
    let names = Vec::from_iter(steps.iter().map(|it| name(it.next.clone(), &it.played)));
    (steps, names)
}

/// The legal moves in each state of a short walk, since a puzzle does not list its moves.
fn names_on_a_walk<P: Puzzle>(puzzle: &P, write: Write<P>, start: &P::State) -> Vec<Vec<String>> {
    const STEPS: usize = 100;
    let mut random = fastrand::Rng::with_seed(0);
    let mut state = start.clone();
    Vec::from_iter((0..STEPS).map(|_| {
        let (steps, names) = named_steps(puzzle, write, &state);
        let step = random.choice(steps);
        state = step.map_or_else(|| start.clone(), |it| it.next);
        names
    }))
}

const AMBIGUOUS: &str = "the moves from here can be read in several ways; put commas \
    between them, and quotes around a name that has a space";

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

fn first_word(text: &str) -> &str {
    text.split(is_separator).next().unwrap_or(text)
}

/// Which of `names` open `text`, each with the bytes that are left after it.
fn matches(text: &str, names: &[String]) -> Vec<(usize, usize)> {
    let matching = |ignores_case| {
        let after = |(index, name): (usize, &String)| {
            let name = name.trim_matches(is_separator);
            let quoted = || strip(text.strip_prefix('"')?, name, ignores_case)?.strip_prefix('"');
            let rest = strip(text, name, ignores_case).or_else(quoted)?;
            let is_whole = rest.len() < text.len() && rest.chars().next().is_none_or(is_separator);
            is_whole.then(|| (index, rest.trim_start_matches(is_separator).len()))
        };
        Vec::from_iter(names.iter().enumerate().filter_map(after))
    };
    let exact = matching(false);
    if !exact.is_empty() || names.iter().any(|name| could_case_matter(name)) {
        return exact;
    }
    // Two names that differ only in case show that it has a meaning.
    let found = matching(true);
    if found.len() == 1 { found } else { Vec::new() }
}

/// What follows `name` in `text`. All kinds of space are alike, as they are in a file.
fn strip<'a>(text: &'a str, name: &str, ignores_case: bool) -> Option<&'a str> {
    name.chars().try_fold(text, |rest, wanted| {
        rest.strip_prefix(|found: char| {
            found == wanted
                || (found.is_whitespace() && wanted.is_whitespace())
                || (ignores_case && found.eq_ignore_ascii_case(&wanted))
        })
    })
}

/// Whether a letter is a symbol in `name`, as in `R2` or `Take(a)`, and not part of a word or a
/// square. On a cube `r` is another move than `R`, also where the puzzle lacks it.
fn could_case_matter(name: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let mut parts = name.split(|c: char| !c.is_ascii_alphanumeric());
    name.matches(is_letter).count() == 1
        || parts.any(|part| part.len() == 1 && part.starts_with(is_letter))
}

/// The error for a text that opens with none of the `legal` moves. It is unreadable if the same
/// moves are legal `elsewhere` too, or if it looks like none of them.
fn no_such_move(text: &str, legal: &[String], elsewhere: &[Vec<String>]) -> BadMove {
    const SHOWN: usize = 12;
    let shown = legal[..legal.len().min(SHOWN)].join(", ");
    let reason = match legal.len() {
        0 => "no move is legal here".to_owned(),
        1..=SHOWN => format!("the legal moves here are {shown}"),
        all => format!("the legal moves here are {shown} and {} more", all - SHOWN),
    };
    let kind = |c: char| match c {
        _ if c.is_alphabetic() => 'a',
        _ if c.is_numeric() => '0',
        _ => c,
    };
    let kinds = |name: &str| BTreeSet::from_iter(first_word(name).chars().map(kind));
    let written = kinds(text);
    let mut known = elsewhere.iter().flatten().chain(legal).peekable();
    let is_foreign = known.peek().is_some() && known.all(|name| kinds(name) != written);
    let are_fixed = !legal.is_empty() && elsewhere.iter().all(|names| names == legal);
    BadMove {
        is_unreadable: is_foreign || are_fixed,
        ..BadMove::new(first_word(text), reason)
    }
}
