//! `disk-bfs` and `cluster-bfs`, against a naive search and against what can go wrong.

#[cfg(feature = "cluster")]
mod cluster;
mod disk;
mod folder;
#[cfg(unix)]
mod former_defaults;
mod graph;
#[cfg(unix)]
mod kills;
#[cfg(all(feature = "cluster", unix))]
mod processes;
#[cfg(unix)]
mod program;
mod symmetry;
