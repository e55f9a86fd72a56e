//! Numbers as people read them.

use std::borrow::Borrow;
use std::time::Duration;

/// `1234567` as `1,234,567`.
pub(super) fn count(number: impl ToString) -> String {
    let mut digits = number.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    digits
}

pub(super) fn time(time: impl Borrow<Duration>) -> String {
    scaled(
        time.borrow().as_secs_f64() * 1e6,
        1e3,
        &[" µs", " ms", " s"],
    )
}

pub(super) fn bytes(bytes: impl Borrow<u64>) -> String {
    let units = [" B", " KiB", " MiB", " GiB", " TiB"];
    scaled(*bytes.borrow() as f64, 1024.0, &units)
}

pub(super) fn ratio(ratio: impl Borrow<f64>) -> String {
    scaled(*ratio.borrow(), 1.0, &["×"])
}

/// Three figures or so, in the largest of `units` that leaves at least 1.
pub(super) fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= step * (1.0 - 1e-9) && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    let rounded: f64 = format!("{value:.decimals$}").parse().unwrap_or(value);
    format!("{rounded}{}", units[unit])
}
