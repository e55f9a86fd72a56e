//! Configs written in RON or JSON.
//!
//! The tokens of a config are read once, into a tree whose nodes know their place. Serde reads the
//! tree, settings change it, and an error found later follows its path through it.

mod deserializer;
mod parser;
mod tokens;

use std::ops::Range;

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::decode::tidy_character;
use super::error::{Result, Step, fault};
use super::spelling::{find, quoted, same_name};
use super::{InputError, Place};
use deserializer::{DataError, Role, Value};
use parser::{Node, Parser, never_closed};
use tokens::Token;
pub(super) use tokens::{opening, with_exact_literals};

/// The configs of a text, which stand one after another or in a list. Stop at the first error.
///
/// A config's `"puzzle"` names it, unless that is one of `fields`.
pub(super) fn configs<'a>(
    text: &'a str,
    start: usize,
    fields: &[&str],
) -> Result<impl Iterator<Item = Result<Config<'a>>> + use<'a>> {
    let mut parser = Parser::new(text, start)?;
    let mut list = parser.tokens.next_if(|token| token.text == "[");
    let may_name = find("puzzle", fields).is_none();
    Ok(std::iter::from_fn(move || {
        let mut is_gap = |text| matches!(text, "," | ";") || (text == "]" && list.take().is_some());
        match parser.tokens.find(|token| !is_gap(token.text)) {
            Some(first) => Some(Config::next(&mut parser, first, may_name)),
            None => list.take().map(|open| Err(never_closed(open))),
        }
    }))
}

/// A config that has not yet been given a type.
pub(super) struct Config<'a> {
    /// The puzzle that it names, before its bracket or as JSON's `"puzzle"`.
    pub name: Option<Node<'a>>,
    pub root: Node<'a>,
    pub bytes: Range<usize>,
    extensions: Extensions,
}

impl<'a> Config<'a> {
    fn new(root: Node<'a>, parser: &Parser<'_>) -> Self {
        Self {
            name: None,
            bytes: root.bytes(),
            root,
            extensions: parser.extensions,
        }
    }

    fn next(parser: &mut Parser<'a>, first: Token<'a>, may_name: bool) -> Result<Self> {
        let next = parser.tokens.peek().copied();
        let open = if first.is_name() { next } else { Some(first) };
        let Some(open) = open.filter(|open| open.text == "(" || first.text == "{") else {
            let cause = format!("{} stands outside any config", quoted(first.text));
            let mend = "write `Name(field: value, …)`, or start a comment with `//`";
            return Err(fault(cause, first.bytes(), mend));
        };
        let mut config = Self::new(parser.tree(first)?, parser);
        let root = &mut config.root;
        config.name = Some(Node::leaf(root.head, root.start)).filter(|_| first.is_name());
        root.text = &root.text[open.start - root.start..];
        (root.head, root.start) = ("", open.start);
        let is_key = |key: &Node<'_>| key.text.eq_ignore_ascii_case("\"puzzle\"");
        let is_name = |item: &Node<'_>| item.text.starts_with('"') && item.has_key(is_key);
        if let Some(at) = root.items.iter().position(is_name).filter(|_| may_name) {
            let Node { text, start, .. } = root.items.remove(at);
            config.name = Some(Node::leaf(&text[1..text.len() - 1], start + 1));
        }
        Ok(config)
    }

    /// The whole of `text`, whether or not it is written as a struct.
    pub fn whole(text: &'a str) -> Result<Self> {
        let mut parser = Parser::new(text, 0)?;
        Ok(Self::new(parser.only_value()?, &parser))
    }

    /// Gives `field` the `value` of a setting, in place of any that it has.
    pub fn set(&mut self, field: &'a str, value: &'a str, names: Names) -> Result<()> {
        let refuse = |error: InputError| error.in_setting(field);
        if self.root.bracket.is_none() {
            return Err(refuse(InputError::new("the config has no fields")));
        }
        let mut item = Self::whole(value).map_err(refuse)?.root;
        let mut key = Node::leaf(field, 0);
        let known = |written: &str| find(written, names.fields).unwrap_or(written).to_owned();
        let is_same = |other: &Node<'_>| known(&other.name()) == known(field);
        self.root.items.retain(|item| !item.has_key(is_same));
        (key.is_setting, item.is_setting) = (true, true);
        item.key = Some(Box::new(key));
        self.root.items.push(item);
        Ok(())
    }

    /// The config as text with no spaces or comments, less some `fields`.
    #[cfg(feature = "cli")]
    pub fn without(mut self, fields: &[&str]) -> String {
        let is_listed = |key: &Node<'_>| find(&key.name(), fields).is_some();
        self.root.items.retain(|item| !item.has_key(is_listed));
        self.root.to_string()
    }

    pub fn read<C: DeserializeOwned>(&self, names: Names) -> Result<C> {
        if let Some(name) = self.name.as_ref().filter(|name| !names.include(name.text)) {
            let (written, puzzle) = (quoted(name.text), names.puzzle);
            let cause = format!("this config is for another puzzle: {written}, not `{puzzle}`");
            let mend = "choose its own puzzle, or correct the name; a file holds one kind";
            return Err(fault(cause, name.bytes(), mend));
        }
        self.value()
    }

    /// Either format may open with a brace, so the likelier goes first, and its error is shown.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        let read = |is_json, ignores_case| {
            T::deserialize(Value {
                node: &self.root,
                role: Role::Plain,
                is_json,
                extensions: self.extensions,
                ignores_case,
            })
        };
        let is_json = self.root.bracket == Some('{');
        read(is_json, false)
            .or_else(|_| read(is_json, true))
            .or_else(|error| read(!is_json, false).map_err(|_| error))
            .map_err(|error| error.about(self.name.as_ref().unwrap_or(&self.root)))
    }
}

/// A plug-in's name, and those that serde writes: before its config, and for the fields.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names {
    pub puzzle: &'static str,
    config: &'static str,
    pub fields: &'static [&'static str],
    /// The fields that its plain text gives under a heading.
    pub headings: &'static [&'static str],
}

impl Names {
    pub fn of<C: DeserializeOwned>(
        puzzle: &'static str,
        headings: &'static [&'static str],
    ) -> Self {
        let probe = Value {
            node: &Node::default(),
            role: Role::Probe,
            is_json: false,
            extensions: Extensions::empty(),
            ignores_case: false,
        };
        let (config, fields) = match C::deserialize(probe) {
            Err(DataError::Struct(config, fields)) => (config, fields),
            _ => (puzzle, &[][..]),
        };
        Self {
            puzzle,
            config,
            fields,
            headings,
        }
    }

    pub fn include(self, written: &str) -> bool {
        same_name(written, self.puzzle) || same_name(written, self.config)
    }
}

/// The bytes of `place` in the config at `config`, or of the nearest thing around it.
pub(super) fn locate(text: &str, config: Range<usize>, place: &Place) -> Option<Range<usize>> {
    let mut parser = Parser::new(text.get(..config.end)?, config.start).ok()?;
    let mut here = &parser.only_value().ok()?;
    for step in &place.path {
        here = match child(here, step) {
            Some(some) if same_name(some.head, "Some") => some.items.first().unwrap_or(some),
            Some(child) => child,
            None => return Some(here.bytes()),
        };
    }
    let offset = |byte| Some(here.start + written_offset(here.text, byte)?);
    let slice = |bytes: Range<usize>| Some(offset(bytes.start)?..offset(bytes.end)?);
    place.within.clone().and_then(slice).or(Some(here.bytes()))
}

fn child<'t, 'a>(parent: &'t Node<'a>, step: &Step) -> Option<&'t Node<'a>> {
    let name = match step {
        Step::Index(index) => return parent.items.get(*index),
        Step::Key(name) => name,
    };
    let exact = |item: &&Node<'_>| item.has_key(|key| key.name() == *name);
    let alike = |item: &&Node<'_>| item.has_key(|key| same_name(&key.name(), name));
    let items = || parent.items.iter();
    items().find(exact).or_else(|| items().find(alike))
}

/// Where, in a string's quoted form, byte `wanted` of its tidied value is written.
fn written_offset(quoted: &str, wanted: usize) -> Option<usize> {
    let is_raw = quoted.starts_with('r');
    let mut at = quoted.find('"').filter(|&at| is_raw || at == 0)? + 1;
    let mut read = 0;
    while read < wanted {
        let rest = quoted.get(at..)?;
        let first = rest.chars().next()?;
        let tidied = tidy_character(first).map_or(0, char::len_utf8);
        let (written, meant) = match rest.as_bytes() {
            _ if is_raw || first != '\\' => (first.len_utf8(), tidied),
            [_, b'n' | b'r' | b't' | b'\\' | b'"' | b'\'' | b'/', ..] => (2, 1),
            [_, b'\n', ..] => (rest.len() - rest[1..].trim_start().len(), 0),
            _ => return None,
        };
        (at, read) = (at + written, read + meant);
    }
    Some(at)
}
