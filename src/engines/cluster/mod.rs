//! Breadth-first search on a cluster.
