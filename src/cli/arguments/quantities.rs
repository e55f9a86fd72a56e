//! Durations, sizes and counts, as people type them.
//!
//! The usual crates read `2M` as two months and `2G` as 2×10⁹ bytes, and one refuses a bare number.

use std::num::NonZeroUsize;
use std::time::Duration;

/// A number and its unit, in lower case, and the text after them.
fn split(text: &str) -> Option<(f64, String, &str)> {
    let is_unit = char::is_alphabetic;
    // The `e` of `1e3` belongs to the number.
    let unit = text.find(|c| is_unit(c) && !matches!(c, 'e' | 'E'));
    let (number, rest) = text.split_at(unit.unwrap_or(text.len()));
    let (unit, rest) = rest.split_at(rest.find(|c| !is_unit(c)).unwrap_or(rest.len()));
    let number: f64 = number.trim().replace('_', "").parse().ok()?;
    (number.is_finite() && number >= 0.0).then(|| (number, unit.to_lowercase(), rest.trim()))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = |mut rest: &str| {
        let mut total = None;
        while total.is_none() || !rest.is_empty() {
            let (number, unit, after) = split(rest)?;
            let scale = match unit.as_str() {
                "" if total.is_none() => 1.0,
                "us" | "µs" => 1e-6,
                "ms" => 1e-3,
                "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
                "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
                "h" | "hr" | "hour" | "hours" => 3600.0,
                "d" | "day" | "days" => 86_400.0,
                _ => return None,
            };
            total = Some(total.unwrap_or(0.0) + number * scale);
            rest = after;
        }
        total
    };
    let time = seconds(text).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| "write a time such as `10`, `0.5s`, `250ms`, `2m` or `1h30m`".to_owned())
}

pub fn size(text: &str) -> Result<u64, String> {
    let bytes = || {
        let (number, unit, _) = split(text).filter(|(_, _, rest)| rest.is_empty())?;
        let prefix = unit.chars().next().unwrap_or('b');
        let power = "bkmgt".find(prefix)?;
        let base: f64 = match unit.get(1..).unwrap_or_default() {
            "" => 1024.0,
            "i" | "ib" if power > 0 => 1024.0,
            "b" if power > 0 => 1000.0,
            _ => return None,
        };
        Some((number * base.powi(power as i32)) as u64)
    };
    bytes().ok_or_else(|| "write a size such as `512MiB`, `2G` (2 GiB) or `1.5GB`".to_owned())
}

pub fn count(text: &str) -> Result<u64, String> {
    let scaled = || {
        let (number, unit, _) = split(text).filter(|(_, _, rest)| rest.is_empty())?;
        let power = ["", "k", "m", "g"].iter().position(|it| *it == unit)?;
        let number = number * 1000_f64.powi(power as i32);
        ((number - number.round()).abs() < 1e-6).then_some(number.round() as u64)
    };
    let number = text.trim().parse().ok().or_else(scaled);
    number.ok_or_else(|| "write a whole number such as `5000`, `1e9` or `20M`".to_owned())
}

pub fn positive(text: &str) -> Result<NonZeroUsize, String> {
    let number = usize::try_from(count(text)?).unwrap_or(usize::MAX);
    NonZeroUsize::new(number).ok_or_else(|| "it counts from 1".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_number_is_seconds_and_an_m_is_never_months() {
        for (text, millis) in [
            ("10", 10_000),
            ("0.5", 500),
            ("250ms", 250),
            ("2M", 120_000),
            ("1m 30s", 90_000),
            ("1e1 sec", 10_000),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in [
            "", "s", "-1", "1m30", "2 months", "inf", "NaN", "1e99", "1,5",
        ] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_bare_prefix_is_binary() {
        for (text, bytes) in [
            ("2G", 2 << 30),
            ("512MiB", 512 << 20),
            ("64 mib", 64 << 20),
            ("1.5GB", 1_500_000_000),
            ("4096", 4096),
            ("7B", 7),
        ] {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
        for text in ["", "G", "-1G", "1X", "1GiBs", "1G1", "1bb", "1é"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_count_is_whole() {
        for (text, number) in [
            ("0", 0),
            ("1e6", 1_000_000),
            ("1_000", 1000),
            ("2.5k", 2500),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(count(text), Ok(number), "{text}");
        }
        assert!(count("1.5").is_err() && count("-1").is_err() && positive("0").is_err());
    }
}
