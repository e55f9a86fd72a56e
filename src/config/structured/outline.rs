//! One pass over a file's tokens, which finds its configs and the faults that parsers miss or
//! explain badly: unmatched brackets, curly quotes, repeated keys and sheer size.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::{Kind, Token, Tokens, unquote};
use crate::config::spelling::{character, quoted};
use crate::config::{InputError, Place, limits};

/// One config of a file.
#[derive(Clone, Debug)]
pub(super) struct Outline {
    /// The puzzle that it names, before its bracket or as JSON's `"puzzle"`.
    pub name: Option<Range<usize>>,
    /// JSON's `"puzzle": "name"`, which is not a field.
    pub name_entry: Range<usize>,
    /// All of it.
    pub bytes: Range<usize>,
    /// From its opening bracket to its closing one.
    pub body: Range<usize>,
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    values: usize,
}

fn fault(cause: impl Into<String>, bytes: Range<usize>, mend: impl Into<String>) -> InputError {
    InputError::new(cause).at(Place::in_text(bytes)).help(mend)
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        Self {
            text,
            tokens: Tokens::new(text, start),
            values: 0,
        }
    }

    /// Takes RON's `#![enable(…)]` attributes, and returns where they end.
    pub fn attributes(&mut self) -> Result<Option<usize>, InputError> {
        let mut end = None;
        while self.tokens.next_if(|token| token.text == "#!").is_some() {
            if let Some(open) = self.tokens.next() {
                end = Some(self.group(open, 1)?);
            }
        }
        Ok(end)
    }

    /// Takes the configs, which stand one after another or in a list.
    pub fn configs(mut self) -> Result<Vec<Outline>, InputError> {
        let mut list = self.tokens.next_if(|token| token.text == "[");
        let mut configs = Vec::new();
        while let Some(first) = self.next()? {
            let open = if first.is_name() {
                self.tokens.next_if(|token| token.kind == Kind::Open)
            } else {
                None
            };
            match (first.text, open) {
                (_, Some(open)) if open.text == "(" => {
                    configs.push(self.config(Some(first), open)?)
                }
                (_, Some(open)) => {
                    let mend = format!("put the fields in round brackets: `{}(…)`", first.text);
                    return Err(fault(
                        format!("unexpected `{}`", open.text),
                        open.bytes(),
                        mend,
                    ));
                }
                ("(" | "{", _) => configs.push(self.config(None, first)?),
                ("]", _) if list.is_some() => list = None,
                ("," | ";", _) if !configs.is_empty() => {}
                _ => {
                    let cause = format!("{} stands outside any config", quoted(first.text));
                    return Err(fault(
                        cause,
                        first.bytes(),
                        "remove it, or start a comment with `//`",
                    ));
                }
            }
        }
        list.map_or(Ok(configs), |open| Err(never_closed(open)))
    }

    fn config(&mut self, name: Option<Token<'a>>, open: Token<'a>) -> Result<Outline, InputError> {
        let body = open.start..self.group(open, 1)?;
        let mut outline = Outline {
            name: name.map(Token::bytes),
            name_entry: 0..0,
            bytes: name.unwrap_or(open).start..body.end,
            body: body.clone(),
        };
        if open.text == "{" {
            let names_puzzle =
                |bytes: &Range<usize>| self.text[bytes.clone()].eq_ignore_ascii_case("\"puzzle\"");
            let entry = super::find::items(self.text, body)
                .find(|item| item.key.as_ref().is_some_and(names_puzzle));
            if let Some(entry) = entry.filter(|entry| {
                self.text[entry.value.clone()].starts_with('"')
                    && self.text[entry.value.clone()].ends_with('"')
            }) {
                outline.name = Some(entry.value.start + 1..entry.value.end - 1);
                outline.name_entry = entry.bytes();
            }
        }
        Ok(outline)
    }

    /// Takes the tokens up to the bracket that closes `open`, and returns where that ends.
    fn group(&mut self, open: Token<'a>, depth: usize) -> Result<usize, InputError> {
        if depth > limits::NESTING {
            let cause = format!("brackets nest deeper than the limit of {}", limits::NESTING);
            return Err(fault(cause, open.bytes(), "close some before opening more"));
        }
        let mut keys = HashMap::new();
        let mut item: Option<Range<usize>> = None;
        loop {
            let token = self.next()?.ok_or_else(|| never_closed(open))?;
            match token.kind {
                Kind::Close if token.text == closer(open) => return Ok(token.end()),
                Kind::Close => {
                    let cause = format!("`{}` does not close `{}`", token.text, open.text);
                    return Err(fault(
                        cause,
                        token.bytes(),
                        format!("add the missing `{}`", closer(open)),
                    ));
                }
                Kind::Comma | Kind::Colon if item.is_none() => {
                    let cause = format!("nothing comes before this `{}`", token.text);
                    return Err(fault(cause, token.bytes(), "remove it, or fill the gap"));
                }
                Kind::Comma => item = None,
                Kind::Colon => {
                    if let Some(key) = item.take() {
                        self.refuse_repeat(&mut keys, key)?;
                    }
                }
                Kind::Open => {
                    item.get_or_insert(token.bytes()).end = self.group(token, depth + 1)?
                }
                _ => item.get_or_insert(token.bytes()).end = token.end(),
            }
        }
    }

    /// Left alone, a map would keep the last of a repeated key and say nothing.
    fn refuse_repeat(
        &self,
        keys: &mut HashMap<String, usize>,
        key: Range<usize>,
    ) -> Result<(), InputError> {
        let written = &self.text[key.clone()];
        let meaning = Tokens::new(written, 0).map(|token| match token.kind {
            Kind::Quoted if token.text.contains('\\') || token.text.starts_with('r') => {
                unquote(token.text)
                    .map_or_else(|| token.text.to_owned(), |text| format!("\"{text}\""))
            }
            Kind::Word => token
                .text
                .parse::<i128>()
                .map_or_else(|_| token.text.to_owned(), |number| number.to_string()),
            _ => token.text.to_owned(),
        });
        let Some(earlier) = keys.insert(meaning.collect(), key.start) else {
            return Ok(());
        };
        let line = self.text[..earlier].matches('\n').count() + 1;
        let cause = format!("the key {} is repeated", quoted(written.trim_matches('"')));
        Err(fault(
            cause,
            key,
            format!("it is also on line {line}: remove or rename one"),
        ))
    }

    fn next(&mut self) -> Result<Option<Token<'a>>, InputError> {
        let Some(token) = self.tokens.next() else {
            return Ok(None);
        };
        self.values += usize::from(!matches!(
            token.kind,
            Kind::Comma | Kind::Colon | Kind::Close
        ));
        let first = token.text.chars().next().unwrap_or_default();
        let at = token.start..token.start + first.len_utf8();
        match token.kind {
            _ if self.values > limits::VALUES => {
                let cause = format!(
                    "the file has more than the limit of {} values",
                    limits::VALUES
                );
                Err(fault(cause, at, "split it into several files"))
            }
            Kind::Unclosed if first == '/' => {
                Err(fault("the comment is never closed", at, "end it with `*/`"))
            }
            Kind::Unclosed => Err(self.unpaired_quote(at)),
            Kind::Other if is_curly(first) => Err(curly(first, at)),
            _ => Ok(Some(token)),
        }
    }

    /// One quote too few turns every later string inside out, so the last is seldom to blame.
    fn unpaired_quote(&self, last: Range<usize>) -> InputError {
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            let is_odd = line.matches('"').count() % 2 == 1
                && !crate::config::plain::is_comment(line.trim_start());
            if let Some((at, quote)) = line.char_indices().find(|&(_, c)| is_odd && is_curly(c)) {
                return curly(quote, start + at..start + at + quote.len_utf8());
            }
            // A string of many lines opens at the end of its first.
            if is_odd && line.matches('"').count() + line.matches(',').count() > 1 {
                let bytes =
                    start + line.len() - line.trim_start().len()..start + line.trim_end().len();
                return fault(
                    "a string on this line is never closed",
                    bytes,
                    "add the missing `\"`",
                );
            }
            start += line.len();
        }
        fault("the string is never closed", last, "add the missing `\"`")
    }
}

fn is_curly(character: char) -> bool {
    matches!(character, '“' | '”' | '„' | '‘' | '’')
}

fn curly(quote: char, bytes: Range<usize>) -> InputError {
    fault(
        format!("{} cannot enclose a string", character(quote)),
        bytes,
        "write straight quotes, `\"`",
    )
}

fn closer(open: Token<'_>) -> &'static str {
    match open.text {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn never_closed(open: Token<'_>) -> InputError {
    let mend = format!("add the missing `{}`", closer(open));
    fault(
        format!("this `{}` is never closed", open.text),
        open.bytes(),
        mend,
    )
}
