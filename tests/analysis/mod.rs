//! Checking rules, verifying solutions, counting them, and comparing engines.

mod check;
mod compare;
mod count;
mod drawing;
mod faulty;
mod generate;
mod graphs;
mod verify;
