//! A config as its parser is given it, and the way back from the parser's errors to the file.

use std::ops::Range;

use ron::Error as Ron;
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::careful::Careful;
use super::outline::Outline;
use super::tokens::{Kind, Token, Tokens};
use crate::config::spelling::quoted;
use crate::config::{InputError, Place};

/// The tokens of one config, respelt where people's habits differ from the grammar.
pub(super) struct Source<'a> {
    respelt: String,
    /// Each token, after its offset in `respelt`.
    tokens: Vec<(usize, Token<'a>)>,
    is_json: bool,
    /// The puzzle's name, or else the opening bracket.
    head: Range<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, outline: &Outline) -> Self {
        let mut source = Self {
            respelt: String::new(),
            tokens: Vec::new(),
            is_json: text[outline.body.clone()].starts_with('{'),
            head: outline
                .name
                .clone()
                .unwrap_or(outline.body.start..outline.body.start + 1),
        };
        let mut tokens = Tokens::new(&text[..outline.body.end], outline.body.start);
        while let Some(token) = tokens.next() {
            let is_trailing_comma = token.kind == Kind::Comma
                && tokens
                    .clone()
                    .find(|next| !outline.name_entry.contains(&next.start))
                    .is_some_and(|next| next.kind == Kind::Close);
            if token.end() == outline.name_entry.end {
                tokens.next_if(|next| next.kind == Kind::Comma);
            } else if !is_trailing_comma && !outline.name_entry.contains(&token.start) {
                source.push(token);
            }
        }
        source
    }

    fn push(&mut self, token: Token<'a>) {
        const KEYWORDS: [&str; 4] = ["true", "false", "None", "Some"];
        if self
            .tokens
            .last()
            .is_some_and(|(_, last)| last.end() < token.start)
        {
            self.respelt.push(' ');
        }
        self.tokens.push((self.respelt.len(), token));
        let keyword = KEYWORDS
            .into_iter()
            .find(|word| word.eq_ignore_ascii_case(token.text));
        self.respelt.push_str(match token.text {
            // The blank of a grid of numbers, which any other type refuses as a string.
            "_" | "." => "\"_\"",
            _ => keyword.unwrap_or(token.text),
        });
    }

    #[cfg(feature = "cli")]
    pub fn gist(&self) -> String {
        self.tokens.iter().map(|(_, token)| token.text).collect()
    }

    pub fn parse<C: DeserializeOwned>(&self, extensions: Extensions) -> Result<C, InputError> {
        if self.is_json {
            let mut json = serde_json::Deserializer::from_str(&self.respelt);
            return C::deserialize(Careful::new(&mut json))
                .map_err(|error| self.json_error(&error));
        }
        let options =
            ron::Options::default().with_default_extension(extensions | Extensions::IMPLICIT_SOME);
        let mut ron = ron::Deserializer::from_str_with_options(&self.respelt, &options)
            .map_err(|error| self.ron_error(&error.code, 0))?;
        let config =
            C::deserialize(Careful::new(&mut ron)).and_then(|config| ron.end().map(|()| config));
        config.map_err(|error| self.ron_error(&error, self.respelt.len() - ron.remainder().len()))
    }

    /// The token that a parser has just read, when it stands at `offset`.
    fn behind(&self, offset: usize) -> Token<'a> {
        let count = self.tokens.partition_point(|&(start, _)| start < offset);
        self.tokens[count.saturating_sub(1)].1
    }

    /// The token that a parser is in, or is about to read, when it stands at `offset`.
    fn ahead(&self, offset: usize) -> Token<'a> {
        let skipped = self.respelt.as_bytes().get(offset) == Some(&b' ');
        self.behind(offset + 1 + usize::from(skipped))
    }

    fn ron_error(&self, error: &Ron, offset: usize) -> InputError {
        let (behind, ahead) = (self.behind(offset), self.ahead(offset));
        let (expected, mend) = match error {
            Ron::Message(message) => return self.explain(message, behind),
            Ron::MissingStructField { field, .. } => {
                return self.explain(&format!("missing field `{field}`"), ahead);
            }
            Ron::DuplicateStructField { field, .. } => {
                return self.explain(&format!("duplicate field `{field}`"), behind);
            }
            Ron::InvalidValueForType { expected, .. } => {
                return mismatch(expected, behind).help(format!("write {expected}"));
            }
            Ron::IntegerOutOfBounds => {
                let number = if ahead.kind == Kind::Word {
                    ahead
                } else {
                    behind
                };
                let mend = if number.text.starts_with('-') {
                    "write a number that is not negative"
                } else {
                    "write a smaller number"
                };
                return fault(format!("{} is out of range", quoted(number.text)), number)
                    .help(mend);
            }
            Ron::ExpectedDifferentLength { .. } => return self.explain(&error.to_string(), behind),
            Ron::ExpectedComma
            | Ron::ExpectedStructLikeEnd
            | Ron::ExpectedArrayEnd
            | Ron::ExpectedMapEnd => {
                let is_inside_word = ahead.start == behind.start;
                if is_inside_word {
                    WHOLE_NUMBER
                } else {
                    ("a comma", "put a comma between items")
                }
            }
            Ron::ExpectedInteger | Ron::InvalidIntegerDigit { .. } | Ron::UnderscoreAtBeginning => {
                WHOLE_NUMBER
            }
            Ron::ExpectedMapColon => ("a colon", "write `name: value`"),
            Ron::ExpectedArray => ("a list", "put the items in `[` and `]`"),
            Ron::ExpectedMap => ("a map", "write `{\"key\": value, …}`"),
            Ron::ExpectedString => ("a string", "put it in straight double quotes"),
            Ron::ExpectedBoolean => ("`true` or `false`", "write one of them, with no quotes"),
            Ron::SuggestRawIdentifier(_) => {
                ("the name of a field", "write each field as `name: value`")
            }
            Ron::ExpectedIdentifier => (
                "a name",
                "write the name of a field or a choice, with no quotes",
            ),
            Ron::UnexpectedChar(_) | Ron::ExpectedChar | Ron::ExpectedFloat
                if ahead.kind == Kind::Other || ahead.kind == Kind::Word =>
            {
                ("a value", "put text in straight double quotes")
            }
            _ => return self.explain(&error.to_string(), ahead),
        };
        mismatch(expected, ahead).help(mend)
    }

    fn json_error(&self, error: &serde_json::Error) -> InputError {
        let lines = self
            .respelt
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column();
        let message = error.to_string();
        let message = message
            .rsplit_once(" at line ")
            .map_or(message.as_str(), |(cause, _)| cause);
        let explained = self.explain(message, self.behind(offset));
        if error.is_data() {
            explained
        } else {
            explained.help(
                "in JSON, put names and text in straight double quotes, and commas between items",
            )
        }
    }

    /// Turns a message of serde's, or one of the form `cause; mend`, into an error at `token`.
    fn explain(&self, message: &str, token: Token<'_>) -> InputError {
        if let Some(field) = message.strip_prefix("missing field ") {
            let is_outermost = self
                .tokens
                .last()
                .is_some_and(|(_, last)| last.start == token.start);
            return InputError::new(format!("the field {field} is missing"))
                .at(Place::in_text(if is_outermost {
                    self.head.clone()
                } else {
                    token.bytes()
                }))
                .help(format!("add {field}"));
        }
        if let Some(field) = message.strip_prefix("duplicate field ") {
            return fault(format!("the field {field} is repeated"), token)
                .help("remove one of them");
        }
        if let Some((_, expected)) = message
            .strip_prefix("invalid ")
            .and_then(|rest| rest.rsplit_once(", expected "))
        {
            let expected = if expected == "a boolean" {
                "`true` or `false`"
            } else {
                expected
            };
            return mismatch(expected, token).help(format!("write {expected}"));
        }
        let mut message = message.to_owned();
        if let Some(first) = message.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        match message.split_once("; ") {
            Some((cause, mend)) => fault(cause, token).help(mend),
            None => fault(message, token),
        }
    }
}

const WHOLE_NUMBER: (&str, &str) = (
    "a whole number",
    "write digits alone, with no quotes or sign",
);

fn fault(cause: impl Into<String>, token: Token<'_>) -> InputError {
    InputError::new(cause).at(Place::in_text(token.bytes()))
}

fn mismatch(expected: &str, found: Token<'_>) -> InputError {
    fault(
        format!("expected {expected}, but found {}", quoted(found.text)),
        found,
    )
}
