//! Reading files as people save and type them.
//!
//! Bytes become a [`Text`], and the text becomes [`Instance`]s of a config: through serde if it is
//! RON or JSON, and through the plug-in if it is plain text. A board stays a [`Grid`], as written,
//! until the puzzle says what its characters mean. Every piece remembers its [`Place`], so that an
//! [`InputError`] raised long after parsing still points at a line and column.
//!
//! Start at [`plugin::load`](crate::plugin::load).

mod cells;
mod decode;
mod error;
mod excerpt;
mod grid;
mod instance;
mod legend;
pub(crate) mod limits;
mod place;
mod plain;
pub(crate) mod spelling;
mod square;
mod structured;
mod text;

pub use cells::Cells;
pub use error::InputError;
pub use excerpt::Excerpt;
pub use grid::Grid;
pub use instance::Instance;
pub use legend::Legend;
pub use place::Place;
pub use square::Square;
#[cfg(feature = "cli")]
pub(crate) use structured::Names;
pub use text::Text;
