//! A change to one field of every config in a file.

use std::fmt;
use std::str::FromStr;

use serde::de::DeserializeOwned;

use super::InputError;
use super::spelling::{find, quoted, suggest};
use super::structured::Config;

/// A field of a config and a value for it in RON, as `--set FIELD=VALUE` gives them.
///
/// ```
/// use puzzle_search::config::Text;
/// use puzzle_search::plugin;
/// use puzzle_search::puzzles::hanoi::HanoiConfig;
///
/// let text = Text::decode(b"Hanoi(pegs: 3, discs: 5)")?.with_settings(&["pegs=4".parse()?]);
/// for instance in plugin::instances::<HanoiConfig>(&text) {
///     assert_eq!(instance?.config.pegs, 4);
/// }
/// # Ok::<(), puzzle_search::config::InputError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    field: String,
    pub(super) value: String,
}

impl Setting {
    /// The name of the field. [`Plugin::set`](crate::plugin::Plugin::set) gets it as the config
    /// spells it.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// Reads the value, as it would be read in a config.
    ///
    /// # Errors
    ///
    /// Fails if it is no `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        Config::whole(&self.value)?.value()
    }

    /// The error for a field that plain text does not let be set.
    pub fn refused(&self) -> InputError {
        InputError::new("this puzzle's plain text does not take this setting")
            .help("write the file as RON, or handle the field in `Plugin::set`")
    }

    /// The same setting, with its field spelt as it is among `fields`, if those are known.
    pub(super) fn among(&self, fields: &[&str]) -> Result<Self, InputError> {
        let field = find(&self.field, fields).or(fields.is_empty().then_some(&self.field));
        let unknown = || {
            InputError::new(format!("unknown field {}", quoted(&self.field)))
                .help(suggest(&self.field, fields))
        };
        Ok(Self {
            field: field.ok_or_else(unknown)?.to_owned(),
            value: self.value.clone(),
        })
    }
}

/// Reads `FIELD=VALUE`. Both are checked when they meet a config.
impl FromStr for Setting {
    type Err = InputError;

    fn from_str(written: &str) -> Result<Self, InputError> {
        let (field, value) = written.split_once('=').unwrap_or_default();
        let [field, value] = [field, value].map(|part| part.trim().to_owned());
        if field.is_empty() || value.is_empty() {
            let error = InputError::new(format!("{} sets no field", quoted(written)));
            return Err(error.help("write the field, `=` and its value, as in `goal=BlankLast`"));
        }
        Ok(Self { field, value })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.field, self.value)
    }
}
