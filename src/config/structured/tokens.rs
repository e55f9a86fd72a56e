//! The tokens of RON and JSON: enough to see a file's shape, and no more.

use std::ops::Range;

use crate::config::plain::is_comment;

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

    pub fn peek(&self) -> Option<Token<'a>> {
        self.clone().next()
    }

    pub fn next_if(&mut self, wanted: impl FnOnce(Token<'a>) -> bool) -> Option<Token<'a>> {
        let mut ahead = self.clone();
        let token = ahead.next().filter(|&token| wanted(token))?;
        *self = ahead;
        Some(token)
    }

    /// Takes the tokens up to the next comma, colon or closing bracket that they do not enclose.
    pub fn value(&mut self) -> Option<Range<usize>> {
        let mut depth = 0_usize;
        let mut bytes: Option<Range<usize>> = None;
        let is_end = |kind| matches!(kind, Kind::Comma | Kind::Colon | Kind::Close);
        while let Some(token) = self.next_if(|token| depth > 0 || !is_end(token.kind)) {
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close => depth -= 1,
                _ => {}
            }
            bytes.get_or_insert(token.bytes()).end = token.end();
        }
        bytes
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = self.text.get(self.at..)?.trim_ascii_start();
            let start = self.text.len() - rest.len();
            // RON has no such comments, but people bring them from plain text.
            let is_borrowed_comment = is_comment(rest) && !rest.starts_with("#![") && {
                let before = self.text[..start].trim_end_matches([' ', '\t']);
                before.is_empty() || before.ends_with('\n') || rest.starts_with("# ")
            };
            let (kind, length) = if is_borrowed_comment {
                (None, line_length(rest))
            } else {
                measure(rest)?
            };
            self.at = start + length;
            if let Some(kind) = kind {
                let text = &rest[..length];
                return Some(Token { kind, text, start });
            }
        }
    }
}

/// The kind and length of what opens `text`. A comment has no kind.
fn measure(text: &str) -> Option<(Option<Kind>, usize)> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '+' | '-' | '#');
    let closed = |kind, length: Option<usize>| match length {
        Some(length) => (kind, length),
        None => (Some(Kind::Unclosed), text.len()),
    };
    let first = text.chars().next()?;
    Some(match first {
        '(' | '[' | '{' => (Some(Kind::Open), 1),
        ')' | ']' | '}' => (Some(Kind::Close), 1),
        ',' => (Some(Kind::Comma), 1),
        ':' => (Some(Kind::Colon), 1),
        '"' => closed(Some(Kind::Quoted), string_length(text)),
        '\'' => character_length(text).map_or((Some(Kind::Other), 1), |length| {
            (Some(Kind::Quoted), length)
        }),
        '/' if text.starts_with("/*") => closed(None, block_comment_length(text)),
        '/' if text.starts_with("//") => (None, line_length(text)),
        '#' if text.starts_with("#![") => (Some(Kind::Other), 2),

        'r' if text[1..].trim_start_matches('#').starts_with('"') => {
            closed(Some(Kind::Quoted), raw_string_length(text))
        }
        _ if is_word(first) => (
            Some(Kind::Word),
            text.find(|c| !is_word(c)).unwrap_or(text.len()),
        ),
        _ => (Some(Kind::Other), first.len_utf8()),
    })
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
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
    const LONGEST_ESCAPE: usize = r"u{10FFFF}".len();
    let (skip, take) = if text.starts_with(r"'\") {
        (3, LONGEST_ESCAPE)
    } else {
        (2, 1)
    };
    let mut ends = text.char_indices().skip(skip).take(take);
    ends.find(|&(_, c)| c == '\'').map(|(at, _)| at + 1)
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

/// What a quoted token says, or `None` if it is not a valid string.
pub(super) fn unquote(token: &str) -> Option<String> {
    ron::from_str(token)
        .ok()
        .or_else(|| serde_json::from_str(token).ok())
}
