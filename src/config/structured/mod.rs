//! Configs written in RON or JSON.
//!
//! `ron` and `serde_json` do the parsing. Around them, one small tokenizer serves both formats: it
//! recognises them, splits a file into configs, and finds the text that an error is about.

mod careful;
mod find;
mod names;
mod opening;
mod outline;
mod source;
mod tokens;

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::{InputError, Instance, Place, spelling};
pub(super) use find::find;
pub(crate) use names::Names;
pub(super) use opening::opening;
use outline::{Outline, Scanner};
use source::Source;

/// A file of configs whose brackets match, not yet parsed.
pub(super) struct Document<'a> {
    text: &'a str,
    extensions: Extensions,
    configs: Vec<Outline>,
}

impl<'a> Document<'a> {
    /// Finds the configs of `text` from `start` on.
    pub fn scan(text: &'a str, start: usize) -> Result<Self, InputError> {
        let mut scanner = Scanner::new(text, start);
        let attributes = start..scanner.attributes()?.unwrap_or(start);
        let extensions = ron::Deserializer::from_str(&text[attributes.clone()])
            .map_err(|error| {
                InputError::new(error.code.to_string()).at(Place::in_text(attributes))
            })?
            .extensions();
        Ok(Self {
            text,
            extensions,
            configs: scanner.configs()?,
        })
    }

    pub fn instances<C: DeserializeOwned>(
        &self,
        names: Names,
    ) -> Result<Vec<Instance<C>>, InputError> {
        let instance = |outline: &Outline| {
            self.check_name(outline, names)?;
            let config = Source::new(self.text, outline).parse(self.extensions)?;
            Ok(Instance::new(config).at(Place::in_text(outline.bytes.clone())))
        };
        self.configs.iter().map(instance).collect()
    }

    /// The first puzzle that a config names.
    #[cfg(feature = "cli")]
    pub fn name(&self) -> Option<super::Excerpt<'a>> {
        let bytes = self
            .configs
            .iter()
            .find_map(|outline| outline.name.clone())?;
        Some(super::Excerpt {
            start: bytes.start,
            text: &self.text[bytes],
        })
    }

    /// The configs without their names, comments and spaces.
    #[cfg(feature = "cli")]
    pub fn gist(&self) -> String {
        let sources = self
            .configs
            .iter()
            .map(|outline| Source::new(self.text, outline));
        sources.map(|source| source.gist()).collect()
    }

    fn check_name(&self, outline: &Outline, names: Names) -> Result<(), InputError> {
        let Some(bytes) = outline
            .name
            .clone()
            .filter(|bytes| !names.include(&self.text[bytes.clone()]))
        else {
            return Ok(());
        };
        let (written, puzzle) = (spelling::quoted(&self.text[bytes.clone()]), names.puzzle);
        Err(InputError::new(format!(
            "this config is for another puzzle: {written}, not `{puzzle}`"
        ))
        .at(Place::in_text(bytes))
        .help("choose its own puzzle, or correct the name; a file holds one kind of puzzle"))
    }
}
