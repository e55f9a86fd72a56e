//! Every file format and move notation.

#![no_main]

#[path = "../../../tests/cli/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // No text holds a 0xFF, so it can part the file from the moves.
    let mut parts = input.splitn(2, |&byte| byte == 0xff);
    let file = parts.next().unwrap_or_default();
    let moves = String::from_utf8_lossy(parts.next().unwrap_or_default());
    exercise::every_puzzle(file, &moves);
    if file.is_empty() {
        // It may have been a byte-order mark.
        exercise::every_puzzle(input, "");
    }
});
