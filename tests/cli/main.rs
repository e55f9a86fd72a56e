//! The loader, and the program as a script or a person meets it.

mod loader;
