//! Matching a text against the names that a puzzle prints for its moves.

use std::collections::BTreeSet;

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

pub(super) const AMBIGUOUS: &str = "the moves from here can be read in several ways; put commas \
    between them, and quotes around a name that has a space";

pub(super) fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

pub(super) fn first_word(text: &str) -> &str {
    text.split(is_separator).next().unwrap_or(text)
}

/// Which of `names` open `text`, each with the bytes that are left after it.
pub(super) fn matches(text: &str, names: &[String]) -> Vec<(usize, usize)> {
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
    Some(matching(true))
        .filter(|found| found.len() == 1)
        .unwrap_or_default()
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
pub(super) fn no_such_move(text: &str, legal: &[String], elsewhere: &[Vec<String>]) -> BadMove {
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
