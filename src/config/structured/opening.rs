//! Recognising RON and JSON by content.

use super::tokens::{Kind, Token, Tokens};
use crate::config::{Text, plain};

/// How many lines of title may stand above a config, comments aside.
const TITLE_LINES: usize = 3;

/// Where the text's RON or JSON begins, or `None` if it is plain text.
pub(in crate::config) fn opening(text: &Text) -> Option<usize> {
    let mut titles = 0;
    let mut looked_to = 0;
    for line in text.lines() {
        let written = line.text.trim_start();
        let is_attribute = written.starts_with("#![enable");
        if line.start < looked_to
            || written.is_empty()
            || (plain::is_comment(written) && !is_attribute)
        {
            continue;
        }
        let tokens = Tokens::new(text.as_str(), line.start);
        let first = tokens.peek()?;
        if first.start > line.bytes().end {
            // A block comment opens here.
            looked_to = text.as_str()[..first.start].rfind('\n').unwrap_or(0);
            if !text.as_str()[looked_to..first.start].trim().is_empty() {
                return opens_config(text.as_str(), tokens).then_some(first.start);
            }
            continue;
        }
        if is_attribute || opens_config(text.as_str(), tokens) {
            return Some(first.start);
        }
        titles += 1;
        if titles > TITLE_LINES || !is_title(written) {
            break;
        }
    }
    None
}

/// Whether a line is words, and not a row or a stray piece of the config below it.
fn is_title(line: &str) -> bool {
    let is_rule = line.trim_end().chars().all(|c| matches!(c, '=' | '-'));
    let is_field = line
        .split_once(':')
        .is_some_and(|(name, _)| name.chars().all(char::is_lowercase));
    let has_word = line
        .split(|c: char| !c.is_alphabetic())
        .any(|word| word.len() > 3);
    let is_words =
        has_word || (line.starts_with(char::is_alphanumeric) && line.contains(char::is_alphabetic));
    let is_unbalanced = line.matches('(').count() != line.matches(')').count();
    let is_broken_config = line.contains(':') && (is_unbalanced || line.contains(['[', '{']));
    is_rule || (is_words && !is_field && !is_broken_config && !line.starts_with(['"', '[', '{']))
}

fn opens_config(text: &str, mut tokens: Tokens<'_>) -> bool {
    tokens.next_if(|token| token.text == "[");
    let name = tokens.next_if(Token::is_name);
    let Some(open) = tokens.next() else {
        return false;
    };
    // A key may be in the wrong quotes, which takes up to three tokens. TopCoder's
    // `{"…", "…"}` has none.
    let after_key = tokens.take(4).find(|token| {
        matches!(
            token.kind,
            Kind::Colon | Kind::Comma | Kind::Open | Kind::Close
        )
    });
    let has_field = after_key.is_some_and(|token| token.kind == Kind::Colon);
    let is_glued = name.is_some_and(|name| name.end() == open.start);
    let rest = &text[open.start..];
    let rest_of_line = rest.lines().next().unwrap_or(rest);
    match open.text {
        "{" => has_field && name.is_none_or(|name| !text[name.end()..open.start].contains('\n')),
        "(" if has_field && (is_glued || name.is_none()) => true,
        // `Level (author: me)` and `Level(1)` are titles if something else follows them.
        "(" if has_field || is_glued => {
            let next = Tokens::new(text, open.start + rest_of_line.len()).peek();
            let is_more = |next: Token<'_>| {
                next.text == "]" || name.is_some_and(|name| name.text == next.text)
            };
            !rest_of_line.contains(')') || next.is_none_or(is_more)
        }
        "(" => name.is_none() && rest.trim_end() == "()",
        _ => false,
    }
}
