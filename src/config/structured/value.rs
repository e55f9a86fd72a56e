//! What a node means as a number, a string or a keyword. `ron` and `serde_json` read the literals.

use ron::extensions::Extensions;
use serde::Deserialize;

use super::error::{DataError, Result, expected};
use super::tree::Node;
use crate::config::spelling::{quoted, same_name};

/// A node, with what it takes to read it.
#[derive(Clone, Copy)]
pub(super) struct Value<'t, 'de> {
    pub node: &'t Node<'de>,
    pub role: Role,
    pub is_json: bool,
    pub extensions: Extensions,
    /// Whether `NONE` is `None`. It could as well be a variant, so this is only a second try.
    pub ignores_case: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// The key of a map, which JSON puts in quotes whatever its type.
    Key,
    /// The content of a variant, which RON's `unwrap_variant_newtypes` lets share its brackets.
    Unwrapped,
}

impl<'t, 'de> Value<'t, 'de> {
    pub fn child(mut self, node: &'t Node<'de>, role: Role) -> Self {
        (self.node, self.role) = (node, role);
        self.is_json &= !node.is_setting;
        self
    }

    pub fn is_keyword(self, word: &str) -> bool {
        self.node.head == word || (self.ignores_case && self.node.head.eq_ignore_ascii_case(word))
    }

    /// The one value between its round brackets.
    pub fn inside(self) -> Result<Self> {
        match (self.node.bracket, &self.node.items[..]) {
            (Some('('), [only]) if only.key.is_none() => Ok(self.child(only, Role::Plain)),
            _ => Err(expected("one value; write it as `Name(value)`")),
        }
    }

    /// What a variant of one value holds, as `Some` does.
    pub fn content(self) -> Result<Self> {
        let unwraps = self.extensions & Extensions::UNWRAP_VARIANT_NEWTYPES;
        match self.node.bracket {
            Some('(') if !unwraps.is_empty() => Ok(self.child(self.node, Role::Unwrapped)),
            _ => self.inside(),
        }
    }

    /// Itself, for a type that has no round brackets to share with a variant.
    pub fn own(self) -> Result<Self> {
        match self.role {
            Role::Unwrapped => self.inside(),
            _ => Ok(self),
        }
    }

    /// Refuses the name of another type before its brackets.
    pub fn named(self, name: &str) -> Result<Self> {
        let is_unnamed = self.node.head.is_empty() || self.role == Role::Unwrapped;
        let fits = is_unnamed || same_name(&self.node.name(), name);
        let wrong = || DataError::Expected(format!("`{name}(…)`; put its parts in brackets"));
        fits.then_some(self).ok_or_else(wrong)
    }

    pub fn literal<T: Deserialize<'de>>(self) -> Option<T> {
        let text = self.own().ok()?.node.text;
        if !self.is_json {
            return ron::from_str(text).ok();
        }
        let json = |text| serde_json::from_str(text).ok();
        json(text).or_else(|| json(text.trim_matches('"')).filter(|_| self.role == Role::Key))
    }

    pub fn integer<T: Deserialize<'de>>(self) -> Result<T> {
        let text = self.node.text;
        let digits = text.strip_prefix('-').unwrap_or(text);
        self.literal().ok_or_else(|| {
            if digits.starts_with('0') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return expected("a whole number; write digits alone, with no quotes");
            }
            let (number, size) = (
                quoted(text),
                if digits == text { "smaller" } else { "larger" },
            );
            DataError::Other(format!("{number} is out of range; write a {size} number"))
        })
    }
}
