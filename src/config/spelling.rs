//! Matching names as people type them, and quoting what they typed.

/// A name without its letter case, hyphens and underscores.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|c| !matches!(c, '-' | '_'));
    letters.flat_map(char::to_lowercase)
}

/// Whether two names differ only in letter case, hyphens and underscores.
pub fn same_name(one: &str, other: &str) -> bool {
    folded(one).eq(folded(other))
}

/// The one of `names` that `typed` spells: exactly, or else alone in being the [`same_name`].
pub fn find<'a>(typed: &str, names: &[&'a str]) -> Option<&'a str> {
    let exact = names.iter().find(|name| **name == typed);
    let mut alike = names.iter().filter(|name| same_name(name, typed));
    let only_alike = || alike.next().filter(|_| alike.next().is_none());
    exact.or_else(only_alike).copied()
}

/// The one of `names` that `typed` most nearly spells, if any is near.
pub fn nearest<'a>(typed: &str, names: &[&'a str]) -> Option<&'a str> {
    let typed: String = folded(typed).take(SHOWN).collect();
    let with_edits = |&name: &&'a str| {
        let plain: String = folded(name).collect();
        let edits = strsim::osa_distance(&typed, &plain);
        let is_shortened = typed.len() >= 2 && plain.starts_with(&typed);
        let is_near = edits <= plain.len().max(typed.len()).div_ceil(3);
        (is_near || is_shortened).then_some((edits, name))
    };
    let near = names.iter().filter_map(with_edits);
    near.min_by_key(|&(edits, _)| edits).map(|(_, name)| name)
}

/// What to write in place of `typed`, which is none of `names`.
pub fn suggest(typed: &str, names: &[&str]) -> String {
    match nearest(typed, names) {
        Some(name) => format!("did you mean `{name}`?"),
        None if names.is_empty() => "remove it".to_owned(),
        None => format!("write one of `{}`", names.join("`, `")),
    }
}

/// The most characters of an input that a message repeats.
const SHOWN: usize = 40;

/// `text` in backquotes, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((cut, _)) => format!("`{}…`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// A character, named so that it can be told from those that it looks like.
pub fn character(character: char) -> String {
    match character {
        '\t' => "a tab".to_owned(),
        '\n' => "a line break".to_owned(),
        '“' | '”' | '„' | '‘' | '’' => format!("the curly quote `{character}`"),
        _ if character.is_ascii_graphic() => format!("`{character}`"),
        _ if character.is_control() => format!("the character U+{:04X}", u32::from(character)),
        _ => format!("`{character}` (U+{:04X})", u32::from(character)),
    }
}

/// A count with its noun, as in `1 row` and `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
