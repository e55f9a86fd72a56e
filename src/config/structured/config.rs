//! One config, and the settings that change it.

use std::ops::Range;

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::error::{Result, fault};
use super::parser::Parser;
use super::tree::Node;
use super::value::{Role, Value};
use crate::config::InputError;
use crate::config::names::Names;
use crate::config::spelling::{find, quoted};

/// A config that has not yet been given a type.
pub(in crate::config) struct Config<'a> {
    /// The puzzle that it names, before its bracket or as JSON's `"puzzle"`.
    pub name: Option<Node<'a>>,
    pub root: Node<'a>,
    pub bytes: Range<usize>,
    extensions: Extensions,
}

impl<'a> Config<'a> {
    pub(super) fn new(root: Node<'a>, extensions: Extensions) -> Self {
        Self {
            name: None,
            bytes: root.bytes(),
            root,
            extensions,
        }
    }

    /// The whole of `text`, whether or not it is written as a struct.
    pub fn whole(text: &'a str) -> Result<Self, InputError> {
        let mut parser = Parser::new(text, 0);
        let extensions = parser.extensions()?;
        Ok(Self::new(parser.only_value()?, extensions))
    }

    /// Gives `field` the `value` of a setting, in place of any that it has.
    pub fn set(&mut self, field: &'a str, value: &'a str, names: Names) -> Result<(), InputError> {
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

    pub fn read<C: DeserializeOwned>(&self, names: Names) -> Result<C, InputError> {
        if let Some(name) = self.name.as_ref().filter(|name| !names.include(name.text)) {
            let (written, puzzle) = (quoted(name.text), names.puzzle);
            let cause = format!("this config is for another puzzle: {written}, not `{puzzle}`");
            let mend = "choose its own puzzle, or correct the name; a file holds one kind";
            return Err(fault(cause, name.bytes(), mend));
        }
        self.value()
    }

    /// Either format may open with a brace, so the likelier goes first, and its error is shown.
    pub fn value<T: DeserializeOwned>(&self) -> Result<T, InputError> {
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
