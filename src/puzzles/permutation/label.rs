//! The labels that stand on the positions, and how a file writes them.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// What stands on a position: a whole number or a name. Numbers sort by value, and before names.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(Kind);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Number(i128),
    Name(String),
}

macro_rules! label_from {
    ($($source:ty),*: $value:ident => $kind:expr) => {$(
        impl From<$source> for Label {
            fn from($value: $source) -> Self {
                Self($kind)
            }
        }
    )*};
}

label_from!(u8, u16, u32, u64, usize, i32, i64: number => Kind::Number(number as i128));
label_from!(char, &str: name => Kind::Name(name.into()));
label_from!(String: name => Kind::Name(name));

/// The label as a config writes it.
impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Number(number) => number.fmt(f),
            Kind::Name(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Number(number) => number.fmt(f),
            Kind::Name(name) => name.fmt(f),
        }
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LabelVisitor)
    }
}

struct LabelVisitor;

impl Visitor<'_> for LabelVisitor {
    type Value = Label;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number, or a name in quotes")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Label, E> {
        Ok(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Label, E> {
        Ok(number.into())
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Label, E> {
        Ok(name.into())
    }
}
