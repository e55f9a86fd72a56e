//! Reading files as people save and type them.
//!
//! Bytes become a [`Text`], and the text becomes [`Instance`]s of a config: through serde if it is
//! RON or JSON, and through the plug-in if it is plain text. A board stays a [`Grid`], as written,
//! until the puzzle says what its characters mean. Every piece remembers its [`Place`], so that an
//! [`InputError`] raised long after parsing still points at a line and column.
//!
//! Start at [`plugin::load`](crate::plugin::load).

mod decode;
mod error;
mod grid;
mod load;
mod plain;
mod prose;
mod setting;
pub(crate) mod spelling;
mod square;
mod structured;
mod text;

pub use error::{InputError, Place};
pub use grid::{Cells, Grid, Legend};
pub use load::{Instance, Instances};
pub use setting::Setting;
pub use square::Square;
pub(crate) use structured::Names;
pub use text::{Excerpt, Text};
#[cfg(feature = "cli")]
pub(crate) use {decode::MOST_FILE_BYTES, error::Location};
