//! Serde's view of a tree. `ron` and `serde_json` read the literals.
//!
//! Serde hands a deserializer the names that each type expects. So fields and variants match in any
//! letter case, and unknown fields are refused, in a config with no attributes on it. An error
//! learns its place on the way out of the tree.

use std::fmt::Display;

use ron::Deserializer as Ron;
use ron::extensions::Extensions;
use serde::Deserialize;
use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, Expected, IgnoredAny, IntoDeserializer,
    MapAccess, SeqAccess, Unexpected, VariantAccess, Visitor,
};

use super::parser::Node;
use crate::config::InputError;
use crate::config::error::fault;
use crate::config::spelling::{find, quoted, same_name, suggest};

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
    /// No value at all. A struct refuses it with its names, which is the only way to learn them.
    Probe,
}

impl<'t, 'de> Value<'t, 'de> {
    fn child(mut self, node: &'t Node<'de>, role: Role) -> Self {
        (self.node, self.role) = (node, role);
        self.is_json &= !node.is_setting;
        self
    }

    fn is_keyword(self, word: &str) -> bool {
        self.node.head == word || (self.ignores_case && self.node.head.eq_ignore_ascii_case(word))
    }

    /// The one value between its round brackets.
    fn inside(self) -> Result<Self> {
        match (self.node.bracket, &self.node.items[..]) {
            (Some('('), [only]) if only.key.is_none() => Ok(self.child(only, Role::Plain)),
            _ => Err(expected("one value; write it as `Name(value)`")),
        }
    }

    /// What a variant of one value holds, as `Some` does.
    fn content(self) -> Result<Self> {
        let unwraps = self.extensions & Extensions::UNWRAP_VARIANT_NEWTYPES;
        match self.node.bracket {
            Some('(') if !unwraps.is_empty() => Ok(self.child(self.node, Role::Unwrapped)),
            _ => self.inside(),
        }
    }

    /// Itself, for a type that has no round brackets to share with a variant.
    fn own(self) -> Result<Self> {
        match self.role {
            Role::Unwrapped => self.inside(),
            _ => Ok(self),
        }
    }

    /// Refuses the name of another type before its brackets.
    fn named(self, name: &str) -> Result<Self> {
        let is_unnamed = self.node.head.is_empty() || self.role == Role::Unwrapped;
        let fits = is_unnamed || same_name(&self.node.name(), name);
        let wrong = || DataError::Expected(format!("`{name}(…)`; put its parts in brackets"));
        fits.then_some(self).ok_or_else(wrong)
    }

    fn literal<T: Deserialize<'de>>(self) -> Option<T> {
        let text = self.own().ok()?.node.text;
        if !self.is_json {
            return ron::from_str(text).ok();
        }
        let json = |text| serde_json::from_str(text).ok();
        json(text).or_else(|| json(text.trim_matches('"')).filter(|_| self.role == Role::Key))
    }

    fn by_ron<T>(self, read: impl FnOnce(&mut Ron<'de>) -> ron::Result<T>) -> Result<T> {
        let mut ron = Ron::from_str(self.node.text).map_err(|error| error.code)?;
        let value = read(&mut ron)?;
        Ok(ron.end().map(|()| value)?)
    }

    fn json<T: Deserialize<'de>>(self) -> Option<T> {
        self.is_json.then(|| self.literal())?
    }

    fn integer<T: Deserialize<'de>>(self) -> Result<T> {
        let text = self.node.text;
        let digits = text.strip_prefix('-').unwrap_or(text);
        self.literal().ok_or_else(|| {
            if digits.starts_with('0') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return expected("a whole number; write digits alone, with no quotes");
            }
            let size = if digits == text { "smaller" } else { "larger" };
            let number = quoted(text);
            DataError::Other(format!("{number} is out of range; write a {size} number"))
        })
    }

    fn read<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self).map_err(|error| error.at(self.node))
    }

    fn list<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let has_key = self.node.items.iter().any(|item| item.key.is_some());
        if has_key || !matches!(self.node.bracket, Some('(' | '[')) {
            return Err(expected("a list; put the items in `[` and `]`"));
        }
        let mut items = self.items(None);
        let value = visitor.visit_seq(&mut items)?;
        let too_many = |extra| Err(expected("no more items; remove it").at(extra));
        items.rest.next().map_or(Ok(value), too_many)
    }

    /// Reads a struct that has these `fields`, or else a map.
    fn entries<V: Visitor<'de>>(self, fields: Option<Names>, visitor: V) -> Result<V::Value> {
        let mut items = match self.node.bracket {
            Some('(' | '{') => self.items(fields),
            Some(_) if self.is_json && fields.is_some() => return self.list(visitor),
            _ => return Err(expected("a map; write `{\"key\": value, …}`")),
        };
        match (visitor.visit_map(&mut items), &items.entry.key) {
            (Err(error @ DataError::Repeated(_)), Some(key)) => Err(error.at(key)),
            (result, _) => result,
        }
    }

    fn items(self, fields: Option<Names>) -> Items<'t, 'de> {
        Items {
            parent: self,
            rest: self.node.items.iter(),
            entry: self.node,
            fields,
        }
    }
}

type Name = &'static str;
type Names = &'static [Name];

macro_rules! literals {
    ($($method:ident $visit:ident)* ; $($other:ident $visit_other:ident $what:literal)*) => {
        $(fn $method<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
            v.$visit(self.integer()?)
        })*
        $(fn $other<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
            v.$visit_other(self.literal().ok_or_else(|| expected($what))?)
        })*
    };
}

impl<'de> Deserializer<'de> for Value<'_, 'de> {
    type Error = DataError;

    literals! {
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32
        deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u64 visit_u64 deserialize_u128 visit_u128;
        deserialize_f32 visit_f32 "a number; write digits, with no quotes"
        deserialize_f64 visit_f64 "a number; write digits, with no quotes"
        deserialize_char visit_char "one character; write `'x'` in RON, or `\"x\"` in JSON"
        deserialize_string visit_string "a string; put it in straight double quotes"
    }

    serde::forward_to_deserialize_any! { bytes byte_buf ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        let (node, is_unwrapped) = (self.node, self.role == Role::Unwrapped);
        let has_setting = node.items.iter().any(|item| item.is_setting);
        match node.bracket {
            _ if is_unwrapped && let Ok(only) = self.inside() => only.deserialize_any(v),
            _ if is_unwrapped && node.items.is_empty() => v.visit_unit(),
            _ if is_unwrapped && node.items[0].key.is_none() => self.list(v),
            Some('[') => self.list(v),
            Some(_) if self.is_json || is_unwrapped || has_setting => self.entries(None, v),
            // The blank of a grid of numbers.
            None if matches!(node.text, "_" | ".") => v.visit_str("_"),
            None if node.string().is_some() => self.deserialize_str(v),
            None if self.is_keyword("true") || self.is_keyword("false") => self.deserialize_bool(v),
            None if self.is_json && node.text == "null" => v.visit_unit(),
            None if let Some(number) = self.json() => v.visit_u64(number),
            None if let Some(number) = self.json() => v.visit_i64(number),
            None if let Some(number) = self.json() => v.visit_f64(number),
            // It holds something that only we read, such as a `#` comment.
            Some('(') if ron::from_str::<IgnoredAny>(node.text).is_err() => match &node.items[..] {
                _ if self.is_keyword("Some") => self.deserialize_option(v),
                [first, ..] if first.key.is_some() => self.entries(None, v),
                _ => self.list(v),
            },
            // With no type to go by, only `ron` knows what it makes of names and round brackets.
            _ => self.by_ron(|ron| ron.deserialize_any(v)),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        let any_case = || self.node.text.to_ascii_lowercase().parse().ok();
        let wrong = || expected("`true` or `false`; write one of them, with no quotes");
        v.visit_bool(self.literal().or_else(any_case).ok_or_else(wrong)?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        match self.literal() {
            Some(text) => v.visit_borrowed_str(text),
            None => self.deserialize_string(v),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        v.visit_string(self.own()?.node.name())
    }

    fn deserialize_option<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        let value = self.own().unwrap_or(self);
        match value.node.bracket {
            None if value.is_keyword(if self.is_json { "null" } else { "None" }) => v.visit_none(),
            Some(_) if value.is_keyword("Some") => {
                let inner = value.content()?;
                v.visit_some(inner).map_err(|error| error.at(inner.node))
            }
            _ => v.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        match (self.node.bracket, &self.node.items[..], self.node.text) {
            (Some('('), [], _) | (_, _, "null") => v.visit_unit(),
            _ => Err(expected("no value; write `()`, or `null` in JSON")),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: Name, v: V) -> Result<V::Value> {
        match self.node.bracket {
            None if self.named(name).is_ok() => v.visit_unit(),
            _ => self.deserialize_unit(v),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: Name, v: V) -> Result<V::Value> {
        if self.is_json || self.extensions.contains(Extensions::UNWRAP_NEWTYPES) {
            return v.visit_newtype_struct(self.own()?);
        }
        v.visit_newtype_struct(self.named(name)?.inside()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        match self.own()? {
            value if value.node.bracket == Some('[') => value.list(v),
            _ => Err(expected("a list; put the items in `[` and `]`")),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, v: V) -> Result<V::Value> {
        self.list(v)
    }

    fn deserialize_tuple_struct<V>(self, name: Name, _: usize, v: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        self.named(name)?.list(v)
    }

    fn deserialize_map<V: Visitor<'de>>(self, v: V) -> Result<V::Value> {
        self.own()?.entries(None, v)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, name: Name, all: Names, v: V) -> Result<V::Value> {
        match self.own() {
            _ if self.role == Role::Probe => Err(DataError::Struct(name, all)),
            // RON writes a range as `1..5`.
            Ok(value) if name.starts_with("Range") && value.node.bracket.is_none() => {
                value.by_ron(|ron| ron.deserialize_struct(name, all, v))
            }
            _ => self.named(name)?.entries(Some(all), v),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, all: Names, v: V) -> Result<V::Value> {
        let value = self.own()?;
        let (name, content) = match (value.node.bracket, &value.node.items[..]) {
            (None, _) => (value.node, None),
            (Some('('), _) if !value.node.head.is_empty() => (value.node, Some(value)),
            (Some('{'), [only]) if let Some(key) = only.key.as_deref() => {
                (key, Some(value.child(only, Role::Plain)))
            }
            _ => return Err(DataError::unknown_variant(value.node.text, all)),
        };
        let name = name.name();
        let content = content.ok_or_else(|| expected("more than a name; add it in brackets"));
        v.visit_enum(Variant(find(&name, all).unwrap_or(&name), content))
    }
}

/// A variant's name and what it holds, or the error to give if it should hold something.
struct Variant<'t, 'de>(&'t str, Result<Value<'t, 'de>>);

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let name = StrDeserializer::<DataError>::new(self.0);
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = DataError;

    fn unit_variant(self) -> Result<()> {
        self.1.map_or(Ok(()), Deserialize::deserialize)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        match self.1? {
            value if value.is_json => value.read(seed),
            value => value.content()?.read(seed),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, v: V) -> Result<V::Value> {
        self.1?.list(v)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, v: V) -> Result<V::Value> {
        self.1?.entries(Some(fields), v)
    }
}

struct Items<'t, 'de> {
    parent: Value<'t, 'de>,
    rest: std::slice::Iter<'t, Node<'de>>,
    /// The entry whose key was read last.
    entry: &'t Node<'de>,
    fields: Option<Names>,
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let read = |item| self.parent.child(item, Role::Plain).read(seed);
        self.rest.next().map(read).transpose()
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(entry) = self.rest.next() else {
            return Ok(None);
        };
        self.entry = entry;
        let Some(key) = &self.entry.key else {
            return Err(expected("a name and a colon; write `name: value`").at(self.entry));
        };
        let name = key.name();
        let is_name = key.is_setting || self.parent.node.bracket == Some('(');
        let read = match self.fields.map(|fields| (fields, find(&name, fields))) {
            Some((_, Some(field))) => seed.deserialize(field.into_deserializer()),
            Some((fields, None)) => Err(DataError::unknown_field(&name, fields)),
            None if is_name => seed.deserialize(name.into_deserializer()),
            None => seed.deserialize(self.parent.child(key, Role::Key)),
        };
        read.map(Some).map_err(|error| error.at(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.parent.child(self.entry, Role::Plain).read(seed)
    }
}

type Result<T, E = DataError> = std::result::Result<T, E>;

/// Each is displayed as `cause; mend`, as an [`InputError`] is.
#[derive(Debug, thiserror::Error)]
pub(super) enum DataError {
    /// What should stand in place of the value.
    #[error("expected {0}")]
    Expected(String),
    #[error("the field `{0}` is missing; add `{0}`")]
    Missing(&'static str),
    #[error("the field `{0}` is repeated; remove one of them")]
    Repeated(&'static str),
    #[error("expected `{0}(…)`")]
    Struct(Name, Names),
    #[error("{0}")]
    Other(String),
    #[error("{0}")]
    Placed(InputError),
}

fn expected(what_and_mend: &str) -> DataError {
    DataError::Expected(what_and_mend.to_owned())
}

impl DataError {
    /// Blames `node`, unless something inside it already has the blame.
    fn at(self, node: &Node<'_>) -> Self {
        let mut error = match self {
            Self::Missing(_) => self.about(&Node::leaf(")", node.bytes().end.saturating_sub(1))),
            _ => self.about(node),
        };
        if node.is_setting && error.place().is_some() {
            error = error.in_setting(node.key.as_deref().unwrap_or(node).text);
        }
        Self::Placed(error)
    }

    pub fn about(self, node: &Node<'_>) -> InputError {
        let message = self.to_string();
        // Its head, or else its bracket, is enough to show.
        let found = node.text.get(..node.head.len().max(1)).unwrap_or_default();
        let (cause, mend) = message.split_once("; ").unwrap_or((&message, "correct it"));
        let cause = match self {
            Self::Placed(error) => return error,
            Self::Expected(_) => &format!("{cause}, but found {}", quoted(found)),
            _ => cause,
        };
        fault(cause, node.start..node.start + found.len(), mend)
    }
}

impl Error for DataError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, what: &dyn Expected) -> Self {
        Self::invalid_value(found, what)
    }

    fn invalid_value(_: Unexpected<'_>, what: &dyn Expected) -> Self {
        Self::Expected(format!("{what}; write {what}"))
    }

    fn unknown_variant(name: &str, known: Names) -> Self {
        let (name, mend) = (quoted(name), suggest(name, known));
        Self::Other(format!("unknown value {name}; {mend}"))
    }

    fn unknown_field(name: &str, known: Names) -> Self {
        let (name, mend) = (quoted(name), suggest(name, known));
        Self::Other(format!("unknown field {name}; {mend}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Repeated(field)
    }
}

impl From<ron::Error> for DataError {
    fn from(error: ron::Error) -> Self {
        match error {
            ron::Error::InvalidValueForType { expected, .. } => Self::Expected(expected),
            other => Self::custom(other),
        }
    }
}
