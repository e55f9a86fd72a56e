//! The tokens of RON and JSON: enough to tell them from plain text and see their shape, and no more.

use std::ops::Range;

use crate::config::prose::is_comment;
use crate::config::spelling::same_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Open,
    Close,
    Comma,
    Colon,
    /// A name or a number.
    Word,
    /// A string or a character, with its quotes.
    Quoted,
    /// A string or a comment that runs to the end of the file.
    Unclosed,
    Comment,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn bytes(self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_name(self) -> bool {
        self.kind == Kind::Word && self.text.starts_with(char::is_alphabetic)
    }
}

/// The tokens of a text from some offset on, without spaces and comments.
#[derive(Clone, Debug)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = self.text.get(self.at..)?.trim_ascii_start();
            let start = self.text.len() - rest.len();
            let (kind, length) = measure(rest, &self.text[..start])?;
            let (kind, length) = length.map_or((Kind::Unclosed, rest.len()), |all| (kind, all));
            self.at = start + length;
            if kind != Kind::Comment {
                let text = &rest[..length];
                return Some(Token { kind, text, start });
            }
        }
    }
}

/// The kind of what opens `text`, and its length unless it is never closed.
fn measure(text: &str, before: &str) -> Option<(Kind, Option<usize>)> {
    let is_word = |c: char| c.is_alphanumeric() || "_.+-#=".contains(c);
    let until = |end: &dyn Fn(char) -> bool| text.find(end).or(Some(text.len()));
    // RON has only `//`, but people bring the other comments from plain text.
    let is_line_comment = is_comment(text) && {
        let before = before.trim_end_matches([' ', '\t']);
        let opens_line = before.is_empty() || before.ends_with('\n');
        opens_line || text.starts_with("# ") || text.starts_with("//")
    };
    // A `b` makes bytes of the string or the character after it.
    let literal = text.strip_prefix('b').unwrap_or(text);
    let prefix = text.len() - literal.len();
    let quoted = |length: Option<usize>| (Kind::Quoted, length.map(|length| prefix + length));
    let is_raw = literal.starts_with('r') && literal[1..].trim_start_matches('#').starts_with('"');
    Some(match text.chars().next()? {
        '(' | '[' | '{' => (Kind::Open, Some(1)),
        ')' | ']' | '}' => (Kind::Close, Some(1)),
        ',' => (Kind::Comma, Some(1)),
        ':' => (Kind::Colon, Some(1)),
        '#' if text.starts_with("#![") => (Kind::Other, Some(2)),
        '/' if text.starts_with("/*") => (Kind::Comment, block_comment_length(text)),
        _ if is_line_comment => (Kind::Comment, until(&|c| c == '\n')),
        _ if is_raw => quoted(raw_string_length(literal)),
        _ if literal.starts_with('"') => quoted(string_length(literal)),
        _ if let Some(length) = character_length(literal) => quoted(Some(length)),
        first if is_word(first) => (Kind::Word, until(&|c| !is_word(c))),
        first => (Kind::Other, Some(first.len_utf8())),
    })
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

fn raw_string_length(text: &str) -> Option<usize> {
    let quote = text.find('"')?;
    let closing = format!("\"{}", &text[1..quote]);
    Some(quote + 1 + text[quote + 1..].find(&closing)? + closing.len())
}

fn character_length(text: &str) -> Option<usize> {
    const LONGEST: usize = r"u{10FFFF}".len();
    let is_escape = text.strip_prefix('\'')?.starts_with('\\');
    let (skip, take) = if is_escape { (3, LONGEST) } else { (2, 1) };
    let mut ends = text.char_indices().skip(skip).take(take);
    let end = ends.find(|&(_, c)| c == '\'').map(|(at, _)| at + 1);
    // Tidying leaves nothing of a character that has no width.
    end.or(text.starts_with("''").then_some(2))
}

fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1_usize, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// `tidied`, with the strings and characters after `start` as they were `typed`.
///
/// Tidying touches no quote, so the quotes of the two texts pair up in order.
pub(in crate::config) fn with_exact_literals(tidied: &str, start: usize, typed: &str) -> String {
    let quotes = ['"', '\''];
    let [in_tidied, in_typed] = [tidied, typed].map(|text| text.match_indices(quotes));
    let mut pairs = in_tidied.zip(in_typed).map(|(one, other)| (one.0, other.0));
    let (mut exact, mut copied) = (String::with_capacity(typed.len()), 0);
    for token in Tokens::new(tidied, start).filter(|token| token.kind == Kind::Quoted) {
        let mut pair = |offset: usize| pairs.find(|&(at, _)| at == token.start + offset);
        if let Some(open) = token.text.find(quotes).and_then(&mut pair)
            && let Some(close) = token.text.rfind(quotes).and_then(&mut pair)
        {
            exact.extend([&tidied[copied..open.0], &typed[open.1..close.1]]);
            copied = close.0;
        }
    }
    exact + &tidied[copied..]
}

/// How many lines of title may stand above a config, comments aside.
const TITLE_LINES: usize = 3;

/// Where the RON or JSON of `text` begins, or `None` if it is plain text.
pub(in crate::config) fn opening(text: &str) -> Option<usize> {
    let (mut start, mut titles) = (0, 0);
    loop {
        let first = Tokens::new(text, start).next()?;
        if text[start..first.start].lines().any(is_walled_row) {
            return None;
        }
        if first.text == "#!" || opens_config(text, first.start) {
            return Some(first.start);
        }
        let line = text[first.start..].lines().next()?;
        (start, titles) = (first.start + line.len(), titles + 1);
        if titles > TITLE_LINES || !is_title(line) {
            return None;
        }
    }
}

/// Whether a line that opens as a comment does is rather a row between two walls.
fn is_walled_row(line: &str) -> bool {
    let (line, has_words) = (line.trim(), line.contains(char::is_alphanumeric));
    line.starts_with('#') && line.ends_with('#') && line.contains(['@', '$']) && !has_words
}

/// Whether a line is words, and not a row or a stray piece of the config below it.
fn is_title(line: &str) -> bool {
    let is_rule = line.trim_end().chars().all(|c| matches!(c, '=' | '-'));
    let label = line.split_once(':').map(|(label, _)| label);
    let is_field = label.is_some_and(|label| label.chars().all(char::is_lowercase));
    let runs = line.split(|c: char| !c.is_alphabetic());
    let longest_word = runs.map(str::len).max().unwrap_or(0);
    let opens_as_words = line.starts_with(char::is_alphanumeric) && !line.contains("..");
    let is_words = longest_word > 3 || (longest_word > 0 && opens_as_words);
    let is_unbalanced = line.matches('(').count() != line.matches(')').count();
    let is_broken_config = label.is_some() && (is_unbalanced || line.contains(['[', '{']));
    let is_data = is_field || is_broken_config || line.starts_with(['"', '[', '{', '<']);
    is_rule || (is_words && !is_data)
}

fn opens_config(text: &str, start: usize) -> bool {
    let mut tokens = Tokens::new(text, start).peekable();
    tokens.next_if(|token| token.text == "[");
    let name = tokens.next_if(|token| token.is_name());
    let Some(open) = tokens.next() else {
        return false;
    };
    // A key may be in the wrong quotes, which takes up to three tokens. TopCoder's
    // `{"…", "…"}` has none.
    let is_mark = |kind: &Kind| !matches!(kind, Kind::Word | Kind::Quoted | Kind::Other);
    let has_field = tokens.take(4).map(|token| token.kind).find(is_mark) == Some(Kind::Colon);
    let is_glued = name.is_some_and(|name| name.end() == open.start);
    let rest = &text[open.start..];
    let rest_of_line = rest.lines().next().unwrap_or(rest);
    match open.text {
        "{" => has_field && name.is_none_or(|name| !text[name.end()..open.start].contains('\n')),
        "(" if has_field && (is_glued || name.is_none()) => true,
        // `Level (author: me)` and `Level(1)` are titles if something else follows them.
        "(" if has_field || is_glued => {
            let next = Tokens::new(text, open.start + rest_of_line.len()).next();
            let is_more = |next: Token<'_>| {
                next.text == "]" || name.is_some_and(|name| same_name(name.text, next.text))
            };
            !rest_of_line.contains(')') || next.is_none_or(is_more)
        }
        "(" => name.is_none() && rest.trim_end() == "()",
        _ => false,
    }
}
