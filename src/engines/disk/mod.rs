//! Breadth-first search on disk.
