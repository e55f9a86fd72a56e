//! Anytime search, beams and features, against independent answers.

mod boards;
mod graphs;
