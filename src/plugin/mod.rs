//! What the program needs from a puzzle beyond its rules.
