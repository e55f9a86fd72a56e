//! From tokens to a tree in which every value knows where it was written. RON and JSON share this
//! grammar, and differ in what the tree means.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::iter::Peekable;
use std::ops::Range;

use ron::extensions::Extensions;

use super::tokens::{Kind, Token, Tokens};
use crate::config::InputError;
use crate::config::error::{Result, fault};
use crate::config::prose::is_comment;
use crate::config::spelling::{character, quoted};

/// The limits on one config: its names, numbers, strings and lists, and how its brackets nest.
const MOST_VALUES: usize = 1_000_000;
const DEEPEST: usize = 32;

/// A word, a string, or brackets with items between them.
#[derive(Clone, Debug, Default)]
pub(in crate::config) struct Node<'a> {
    /// All of it but its key.
    pub text: &'a str,
    pub start: usize,
    /// The word or string itself, or the name before the brackets, which may be empty.
    pub head: &'a str,
    /// The opening bracket.
    pub bracket: Option<char>,
    pub items: Vec<Self>,
    /// What stands before its colon, in a struct or a map.
    pub key: Option<Box<Self>>,
    /// Whether it comes from a setting, and so has no place in the file.
    pub is_setting: bool,
}

impl<'a> Node<'a> {
    pub fn leaf(text: &'a str, start: usize) -> Self {
        Self {
            text,
            start,
            head: text,
            ..Self::default()
        }
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn has_key(&self, fits: impl FnOnce(&Self) -> bool) -> bool {
        self.key.as_deref().is_some_and(fits)
    }

    /// What it says, if it is a string.
    pub fn string(&self) -> Option<String> {
        let text = Some(self.head).filter(|head| head.ends_with(['"', '#']))?;
        let json = || serde_json::from_str(text).ok();
        ron::from_str(text).ok().or_else(json)
    }

    /// The field or variant that it names, with or without quotes.
    pub fn name(&self) -> String {
        let word = || self.head.trim_start_matches("r#").to_owned();
        self.string().unwrap_or_else(word)
    }
}

fn closer(bracket: char) -> char {
    match bracket {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

/// Its tokens alone, with no space, comment or trailing comma. Work folders store a hash of this.
impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(key) = &self.key {
            write!(f, "{key}:")?;
        }
        f.write_str(self.head)?;
        self.bracket.map_or(Ok(()), |bracket| {
            let items: Vec<_> = self.items.iter().map(Self::to_string).collect();
            write!(f, "{bracket}{}{}", items.join(","), closer(bracket))
        })
    }
}

pub(super) struct Parser<'a> {
    text: &'a str,
    pub tokens: Peekable<Tokens<'a>>,
    pub extensions: Extensions,
    values: usize,
}

impl<'a> Parser<'a> {
    /// Takes RON's `#![enable(…)]` attributes.
    pub fn new(text: &'a str, start: usize) -> Result<Self> {
        let mut tokens = Tokens::new(text, start).peekable();
        let mut extensions = Extensions::IMPLICIT_SOME;
        while let Some(first) = tokens.next_if(|token| token.text == "#!") {
            let last = tokens.find(|token| token.text == "]").unwrap_or(first);
            let bytes = first.start..last.end();
            extensions |= ron::Deserializer::from_str(&text[bytes.clone()])
                .map_err(|error| fault(error.code.to_string(), bytes, "correct it, or remove it"))?
                .extensions();
        }
        Ok(Self {
            text,
            tokens,
            extensions,
            values: 0,
        })
    }

    /// Takes the one value that the rest of the text holds.
    pub fn only_value(&mut self) -> Result<Node<'a>> {
        let first = self.tokens.next();
        let node = self.tree(first.ok_or_else(|| InputError::new("there is no value"))?)?;
        let too_much = |more| Err(unexpected("nothing more", more, QUOTES));
        self.tokens.next().map_or(Ok(node), too_much)
    }

    /// Takes the value that opens with `first`.
    pub fn tree(&mut self, first: Token<'a>) -> Result<Node<'a>> {
        self.values = 0;
        // One quote too few turns every later string inside out, and is the cause of what follows.
        self.value(first, 1).map_err(|error| {
            let unclosed = self.tokens.find(|token| token.kind == Kind::Unclosed);
            unclosed.map_or(error, |token| self.unclosed(token))
        })
    }

    fn value(&mut self, first: Token<'a>, depth: usize) -> Result<Node<'a>> {
        self.values += 1;
        if self.values > MOST_VALUES {
            let cause = format!("the config has more than the limit of {MOST_VALUES} values");
            return Err(fault(cause, first.bytes(), "make it smaller"));
        }
        let (head, open) = match first.kind {
            Kind::Open => ("", Some(first)),
            Kind::Word => (first.text, self.tokens.next_if(|token| token.text == "(")),
            Kind::Quoted => (first.text, None),
            Kind::Unclosed => return Err(self.unclosed(first)),
            Kind::Comma | Kind::Colon | Kind::Close => {
                let cause = format!("nothing comes before this `{}`", first.text);
                return Err(fault(cause, first.bytes(), "remove it, or fill the gap"));
            }
            _ => return Err(unexpected("a value", first, QUOTES)),
        };
        let mut node = Node::leaf(head, first.start);
        if let Some(open) = open {
            let end = self.items(open, &mut node.items, depth)?;
            node.items.shrink_to_fit();
            (node.text, node.bracket) = (&self.text[first.start..end], open.text.chars().next());
        }
        Ok(node)
    }

    /// Takes the items up to the bracket that closes `open`, and returns where that ends.
    fn items(&mut self, open: Token<'a>, items: &mut Vec<Node<'a>>, depth: usize) -> Result<usize> {
        if depth > DEEPEST {
            let cause = format!("brackets nest deeper than the limit of {DEEPEST}");
            return Err(fault(cause, open.bytes(), "close some before opening more"));
        }
        let mut keys = HashMap::new();
        let next = |parser: &mut Self| parser.tokens.next().ok_or_else(|| never_closed(open));
        let mut token = next(self)?;
        while token.kind != Kind::Close {
            let mut item = self.value(token, depth + 1)?;
            token = next(self)?;
            if token.kind == Kind::Colon {
                self.refuse_repeat(&mut keys, &item)?;
                let (key, first) = (Some(Box::new(item)), next(self)?);
                item = self.value(first, depth + 1)?;
                item.key = key;
                token = next(self)?;
            }
            items.push(item);
            match token.kind {
                Kind::Comma => token = next(self)?,
                Kind::Close => {}
                Kind::Unclosed => return Err(self.unclosed(token)),
                _ => return Err(unexpected("a comma", token, SEPARATORS)),
            }
        }
        if !open.text.chars().map(closer).eq(token.text.chars()) {
            let cause = format!("`{}` does not close `{}`", token.text, open.text);
            return Err(fault(cause, token.bytes(), &add_closer(open)));
        }
        Ok(token.end())
    }

    /// Left alone, a map would keep the last of a repeated key and say nothing.
    fn refuse_repeat(&self, keys: &mut HashMap<String, usize>, key: &Node<'_>) -> Result<()> {
        let meaning = match (key.string(), key.text.parse::<i128>()) {
            (Some(string), _) => format!("{string:?}"),
            (_, Ok(number)) => number.to_string(),
            _ => key.to_string(),
        };
        keys.insert(meaning, key.start).map_or(Ok(()), |earlier| {
            let line = self.text[..earlier].matches('\n').count() + 1;
            let cause = format!("the key {} is repeated", quoted(key.text.trim_matches('"')));
            let mend = format!("it is also on line {line}: remove or rename one");
            Err(fault(cause, key.bytes(), &mend))
        })
    }

    /// Blames the first line with an odd number of quotes, since `last` is seldom the one at fault.
    fn unclosed(&self, last: Token<'_>) -> InputError {
        let opening = last.start..last.start + 1;
        if last.text.starts_with('/') {
            return fault("the comment is never closed", opening, "end it with `*/`");
        }
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            let quotes = line.matches('"').count();
            if quotes % 2 == 1 && !is_comment(line.trim_start()) {
                if let Some(error) = curly_quote(line, start) {
                    return error;
                }
                // A string of many lines opens at the end of its first.
                if quotes > 1 || line.contains(',') {
                    let indent = line.len() - line.trim_start().len();
                    let bytes = start + indent..start + line.trim_end().len();
                    return fault("a string on this line is never closed", bytes, ADD_QUOTE);
                }
            }
            start += line.len();
        }
        fault("the string is never closed", opening, ADD_QUOTE)
    }
}

const ADD_QUOTE: &str = "add the missing `\"`";
const QUOTES: &str = "put text in straight double quotes";
const SEPARATORS: &str = "put a comma between items, and a colon after the name of a field";

fn unexpected(expected: &str, found: Token<'_>, mend: &str) -> InputError {
    let curly = curly_quote(found.text, found.start).filter(|_| found.kind == Kind::Other);
    let cause = format!("expected {expected}, but found {}", quoted(found.text));
    curly.unwrap_or_else(|| fault(cause, found.bytes(), mend))
}

/// An error about the first curly quote in `text`, which is at `start`.
fn curly_quote(text: &str, start: usize) -> Option<InputError> {
    let (at, quote) = text.char_indices().find(|&(_, c)| "“”„‘’".contains(c))?;
    let bytes = start + at..start + at + quote.len_utf8();
    let cause = format!("{} cannot enclose a string", character(quote));
    Some(fault(cause, bytes, QUOTES))
}

fn add_closer(open: Token<'_>) -> String {
    let closer = String::from_iter(open.text.chars().map(closer));
    format!("add the missing `{closer}`")
}

pub(super) fn never_closed(open: Token<'_>) -> InputError {
    let cause = format!("this `{}` is never closed", open.text);
    fault(cause, open.bytes(), &add_closer(open))
}
