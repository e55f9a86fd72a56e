//! The durations, sizes and counts of the command line.

#![no_main]

#[path = "../../../src/cli/arguments/quantities.rs"]
mod quantities;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (quantities::duration(text), quantities::size(text));
    if let Ok(number) = quantities::positive(text) {
        assert_eq!(quantities::count(text), Ok(number.get() as u64));
    }
});
