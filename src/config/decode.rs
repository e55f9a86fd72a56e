//! From the bytes that an editor saved to the text that its user saw.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::InputError;

// Each limit on input is checked before the work that it bounds.
pub(crate) const MOST_FILE_BYTES: usize = 16 << 20;
pub(super) const MOST_LINES: usize = 500_000;

/// The text as it was typed, and as it is tidied.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, String), InputError> {
    let too_large = |cause| InputError::new(cause).help("split it into several files");
    if bytes.len() > MOST_FILE_BYTES {
        let limit = MOST_FILE_BYTES >> 20;
        let cause = format!("the file is larger than the limit of {limit} MiB");
        return Err(too_large(cause));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') {
        return Err(InputError::new("the file is not text").help("save it as plain text in UTF-8"));
    }
    // Converting line ends twice doubles the `\r`.
    let mut typed = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    if !typed.contains('\n') {
        typed = typed.replace('\r', "\n");
    }
    let tidied = tidy(&typed);
    if tidied.matches('\n').count() > MOST_LINES {
        let cause = format!("the file has more than the limit of {MOST_LINES} lines");
        return Err(too_large(cause));
    }
    Ok((typed, tidied))
}

/// Drops the colour codes that come with text copied from a terminal.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_parameter = |c: char| c.is_ascii_digit() || c == ';';
        let code = piece.strip_prefix('[');
        match code.and_then(|code| code.trim_start_matches(is_parameter).strip_prefix('m')) {
            Some(after) => plain.push_str(after),
            None => plain.extend(["\u{1b}", piece]),
        }
    }
    plain
}

/// Leaves one kind of line end and of space, and drops what has no width.
pub(super) fn tidy(text: &str) -> String {
    // DOS ended a file with Ctrl-Z.
    let text = without_colours(text.trim_end_matches('\u{1a}'));
    text.chars().filter_map(tidy_character).collect()
}

pub(super) fn tidy_character(character: char) -> Option<char> {
    match character {
        '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '\n' | '\t' => Some(character),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    }
}
