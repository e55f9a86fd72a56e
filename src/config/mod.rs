//! Reading puzzle files.
