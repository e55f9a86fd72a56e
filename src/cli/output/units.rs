//! Quantities, written to be read at a glance.

use std::time::Duration;

use serde::ser::{SerializeMap, Serializer};

use crate::run::{Stats, StopReason};

/// As in `7,624,512`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// As in `1.50 MiB`.
pub fn bytes(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

/// As in `4.21 ms`.
pub fn time(time: Duration) -> String {
    let (value, unit) = match time.as_secs_f64() {
        seconds if seconds < 1.0 => (seconds * 1e3, "ms"),
        seconds => (seconds, "s"),
    };
    let decimals = 2 - usize::from(value >= 10.0) - usize::from(value >= 100.0);
    format!("{value:.decimals$} {unit}")
}

/// The work of a search, in one line.
pub fn work(stats: &Stats) -> String {
    let (expanded, generated) = (count(stats.expanded), count(stats.generated));
    format!(
        "{expanded} expanded, {generated} generated, {}, {}",
        bytes(stats.peak_bytes),
        time(stats.elapsed)
    )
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

/// Exact below ten million, and then as in `12.3M`.
pub fn short_count(number: u64) -> String {
    match number {
        ..10_000_000 => count(number),
        _ => scaled(number as f64 / 1e6, 1000.0, &["M", "G", "T"]),
    }
}

/// As in `12.3 MiB`.
pub fn short_bytes(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        _ => scaled(bytes as f64 / 1024.0, 1024.0, &[" KiB", " MiB", " GiB"]),
    }
}

/// As in `0.0042x`, `1.25x` or `1,250x`.
pub fn ratio(ratio: f64) -> String {
    match ratio {
        1e7.. | ..1e-4 => format!("{ratio:.0e}x"),
        999.5.. => format!("{}x", count(ratio.round() as u64)),
        ..0.01 => format!("{ratio:.4}x"),
        ..0.1 => format!("{ratio:.3}x"),
        _ => format!("{}x", three_digits(ratio)),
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

/// The `stats` of a record in JSON.
pub fn serialize_stats<S: Serializer>(stats: &Stats, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("expanded", &stats.expanded)?;
    map.serialize_entry("generated", &stats.generated)?;
    map.serialize_entry("stored", &stats.stored)?;
    map.serialize_entry("peak_bytes", &stats.peak_bytes)?;
    map.serialize_entry("seconds", &seconds(stats.elapsed))?;
    map.end()
}
