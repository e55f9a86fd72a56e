//! Quantities for the templates, which pass their arguments by reference.

use std::time::Duration;

use crate::cli::output::units;

pub(super) fn count(number: &u64) -> String {
    units::count(*number)
}

pub(super) fn time(time: &Duration) -> String {
    units::time(*time)
}

pub(super) fn bytes(bytes: &u64) -> String {
    units::bytes(*bytes)
}

pub(super) fn ratio(ratio: &f64) -> String {
    format!("{ratio:.1}×")
}
