//! Following a [`Place`] through the text of a config.

use std::ops::Range;

use super::tokens::{Kind, Token, Tokens, unquote};
use crate::config::place::Step;
use crate::config::{Place, spelling};

/// An item of a list, or an entry of a struct or a map.
pub(super) struct Item {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
}

impl Item {
    pub fn bytes(&self) -> Range<usize> {
        self.key.as_ref().unwrap_or(&self.value).start..self.value.end
    }
}

/// The items between the brackets of the value at `bytes`, or none if it has no brackets.
pub(super) fn items(text: &str, bytes: Range<usize>) -> impl Iterator<Item = Item> {
    let mut tokens = Tokens::new(&text[..bytes.end], bytes.start);
    tokens.next_if(Token::is_name);
    let has_items = tokens.next_if(|token| token.kind == Kind::Open).is_some();
    std::iter::from_fn(move || {
        let first = tokens.value().filter(|_| has_items)?;
        let item = match tokens.next_if(|token| token.kind == Kind::Colon) {
            Some(_) => Item {
                key: Some(first),
                value: tokens.value()?,
            },
            None => Item {
                key: None,
                value: first,
            },
        };
        tokens.next_if(|token| token.kind == Kind::Comma);
        Some(item)
    })
}

/// The bytes of `place` in the config at `config`, or of the nearest thing around it.
pub(in crate::config) fn find(text: &str, config: Range<usize>, place: &Place) -> Range<usize> {
    let mut here = config;
    for step in &place.path {
        let Some(item) = child(text, here.clone(), step) else {
            return here;
        };
        here = without_some(text, item.value);
    }
    let within = place.within.as_ref().and_then(|bytes| {
        let offset = |byte| Some(here.start + written_offset(&text[here.clone()], byte)?);
        Some(offset(bytes.start)?..offset(bytes.end)?)
    });
    within.unwrap_or(here)
}

fn child(text: &str, parent: Range<usize>, step: &Step) -> Option<Item> {
    let name = match step {
        Step::Index(index) => return items(text, parent).nth(*index),
        Step::Key(name) => name,
    };
    let with_key = |matches: fn(&str, &str) -> bool| {
        items(text, parent.clone()).find(|item| {
            item.key.clone().is_some_and(|key| {
                let key = &text[key];
                matches(unquote(key).as_deref().unwrap_or(key), name)
            })
        })
    };
    with_key(|key, name| key == name).or_else(|| with_key(spelling::same_name))
}

fn without_some(text: &str, value: Range<usize>) -> Range<usize> {
    let first = Tokens::new(text, value.start).peek();
    let is_some = first.is_some_and(|first| first.text.eq_ignore_ascii_case("Some"));
    let inside = items(text, value.clone()).next().filter(|_| is_some);
    inside.map_or(value, |item| item.value)
}

/// Where, in a string's quoted form, byte `wanted` of its value is written.
fn written_offset(quoted: &str, wanted: usize) -> Option<usize> {
    let mut at = quoted
        .find('"')
        .filter(|_| quoted.starts_with(['"', 'r']))?
        + 1;
    if quoted.starts_with('r') {
        return Some(at + wanted);
    }
    let mut read = 0;
    while read < wanted {
        let rest = quoted.get(at..)?;
        let (written, meant) = match rest.as_bytes() {
            [b'\\', b'n' | b'r' | b't' | b'\\' | b'"' | b'\'' | b'/', ..] => (2, 1),
            [b'\\', b'\n', ..] => (rest.len() - rest[1..].trim_start().len(), 0),
            [b'\\', ..] => return None,
            _ => rest.chars().next().map(|c| (c.len_utf8(), c.len_utf8()))?,
        };
        (at, read) = (at + written, read + meant);
    }
    Some(at)
}
