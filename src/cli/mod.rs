//! The `search` program.
