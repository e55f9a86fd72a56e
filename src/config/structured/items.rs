//! The items between a node's brackets, as serde's sequences and maps.

use serde::de::{DeserializeSeed, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::error::{DataError, Result, expected};
use super::tree::Node;
use super::value::{Role, Value};
use crate::config::spelling::find;

pub(super) type Names = &'static [&'static str];

struct Items<'t, 'de> {
    parent: Value<'t, 'de>,
    rest: std::slice::Iter<'t, Node<'de>>,
    /// The entry whose key was read last.
    entry: &'t Node<'de>,
    fields: Option<Names>,
}

impl<'t, 'de> Value<'t, 'de> {
    pub fn read<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self).map_err(|error| error.at(self.node))
    }

    pub fn list<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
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
    pub fn entries<V: Visitor<'de>>(self, fields: Option<Names>, visitor: V) -> Result<V::Value> {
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
