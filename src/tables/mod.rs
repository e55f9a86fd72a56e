//! Pattern databases.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct TableSettings {
    pub cache_dir: Option<PathBuf>,
    pub memory: Option<u64>,
}
