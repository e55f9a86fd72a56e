//! The names by which a file may call its puzzle.

use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};

use crate::config::spelling::same_name;

/// A plug-in's name, and the one that serde writes before its config.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names {
    pub puzzle: &'static str,
    config: &'static str,
}

impl Names {
    pub fn of<C: DeserializeOwned>(puzzle: &'static str) -> Self {
        let mut config = puzzle;
        // The probe always fails, once it has heard the name.
        drop(C::deserialize(Probe(&mut config)));
        Self { puzzle, config }
    }

    pub fn include(self, written: &str) -> bool {
        same_name(written, self.puzzle) || same_name(written, self.config)
    }
}

struct Probe<'a>(&'a mut &'static str);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("only probing"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = name;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
