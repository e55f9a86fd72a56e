//! Quantities, written to be read at a glance.

use std::borrow::Borrow;
use std::time::Duration;

use crate::run::{Stats, StopReason};

/// As in `7,624,512`. Templates pass the number by reference.
pub fn count(number: impl Borrow<u64>) -> String {
    indicatif::HumanCount(*number.borrow()).to_string()
}

/// As in `12.3 MiB`.
pub fn bytes(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        _ => scaled(bytes as f64 / 1024.0, 1024.0, &[" KiB", " MiB", " GiB"]),
    }
}

/// As in `4.21 ms`.
pub fn time(time: Duration) -> String {
    scaled(time.as_secs_f64() * 1e3, 1000.0, &[" ms", " s"])
}

/// The work of a search, in one line.
pub fn work(stats: &Stats) -> String {
    let (expanded, generated) = (count(stats.expanded), count(stats.generated));
    let (memory, time) = (bytes(stats.peak_bytes), time(stats.elapsed));
    format!("{expanded} expanded, {generated} generated, {memory}, {time}")
}

/// The words that follow "stopped".
pub fn stop(reason: StopReason) -> &'static str {
    match reason {
        StopReason::Time => "at the time limit",
        StopReason::Memory => "at the memory limit",
        StopReason::Nodes => "at the node limit",
        StopReason::Depth => "at the depth limit",
        StopReason::Interrupted => "when interrupted",
        StopReason::Incomplete => "with the search incomplete",
    }
}

/// As in `0.0042x`, `1.25x` or `1,250x`, or a dash for none.
pub fn ratio(ratio: Option<f64>) -> String {
    match ratio {
        None => "-".into(),
        Some(ratio @ (1e7.. | ..1e-4)) => format!("{ratio:.0e}x"),
        Some(ratio @ 999.5..) => format!("{}x", count(ratio.round() as u64)),
        Some(ratio @ ..0.01) => format!("{ratio:.4}x"),
        Some(ratio @ ..0.1) => format!("{ratio:.3}x"),
        Some(ratio) => format!("{}x", three_digits(ratio)),
    }
}

fn scaled(value: f64, step: f64, units: &[&str]) -> String {
    match units {
        [_, _, ..] if value >= 999.5 => scaled(value / step, step, &units[1..]),
        _ => format!("{}{}", three_digits(value), units[0]),
    }
}

fn three_digits(value: f64) -> String {
    let decimals = 2 - usize::from(value >= 9.995) - usize::from(value >= 99.95);
    format!("{value:.decimals$}")
}

/// A time, with no digits of noise from the conversion.
pub fn seconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e9
}

/// What a table of means or the axis of a chart measures.
#[derive(Clone, Copy)]
pub enum Unit {
    Number,
    States,
    Microseconds,
    Bytes,
}

impl Unit {
    /// A mean, for a table.
    pub fn write(self, value: f64) -> String {
        match self {
            Self::Number => format!("{value:.2}"),
            Self::States if value < 9_999_999.5 => count(value.round() as u64),
            Self::States => scaled(value / 1e6, 1000.0, &["M", "G", "T"]),
            Self::Microseconds => time(Duration::from_secs_f64(value / 1e6)),
            Self::Bytes => bytes(value as u64),
        }
    }

    /// A round number, for an axis.
    pub fn tick(self, value: f64) -> String {
        let suffixes: &[_] = match self {
            Self::Number if value >= 1000.0 => return count(value as u64),
            Self::Number => &[""],
            Self::States => &["", "k", "M", "G", "T"],
            Self::Microseconds => &[" µs", " ms", " s"],
            Self::Bytes => &[" B", " kB", " MB", " GB", " TB"],
        };
        let thousands = ((value.log10() + 1e-9) as usize / 3).min(suffixes.len() - 1);
        // A tick is a round number, and this removes what floating point adds to it.
        let scaled = (value / 1e3f64.powi(thousands as i32) * 100.0).round() / 100.0;
        format!("{scaled}{}", suffixes[thousands])
    }
}
