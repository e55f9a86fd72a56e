//! From a text to its instances, whichever format it is in.

use std::iter;

use serde::de::DeserializeOwned;

use super::error::Result;
use super::prose::{IF_TITLE, is_comment};
use super::spelling::{find, nearest};
use super::structured::{self, Config, Names};
use super::{InputError, Place, Setting, Text};

/// The instances of a file, read one at a time, so that a long file takes little memory.
pub type Instances<'a, C> = Box<dyn Iterator<Item = Result<Instance<C>>> + 'a>;

/// One config of a file, with what the file says about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance<C> {
    /// The config.
    pub config: C,
    /// Its name in the file, such as a level's title.
    pub title: Option<String>,
    /// Where it is. An error that has no better place points here.
    pub place: Place,
    /// Each sentence of [`assumed`](Self::assumed), after the field that it is about.
    assumptions: Vec<(&'static str, String)>,
}

impl<C> Instance<C> {
    /// An instance with no title.
    pub fn new(config: C) -> Self {
        Self {
            config,
            title: None,
            place: Place::default(),
            assumptions: Vec::new(),
        }
    }

    /// Gives it a title.
    #[must_use]
    pub fn titled(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Says where it is.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.place = place;
        self
    }

    /// Tells the user, in a whole sentence, what was chosen for a `field` that the file leaves open.
    /// The sentence is dropped if a [`Setting`] gives that field.
    #[must_use]
    pub fn assuming(mut self, field: &'static str, sentence: impl Into<String>) -> Self {
        self.assumptions.push((field, sentence.into()));
        self
    }

    /// What was chosen where the file did not say, and people mean different things.
    pub fn assumed(&self) -> Vec<String> {
        let assumptions = self.assumptions.iter();
        assumptions.map(|(_, sentence)| sentence.clone()).collect()
    }

    /// Converts the config, and keeps all else.
    pub fn map<D>(self, convert: impl FnOnce(C) -> D) -> Instance<D> {
        Instance {
            config: convert(self.config),
            title: self.title,
            place: self.place,
            assumptions: self.assumptions,
        }
    }
}

/// How a plug-in reads its plain text, and applies a setting to what it has read.
type Read<C> = fn(&Text) -> Result<Instances<'_, C>>;
type Set<C> = fn(&mut C, &Setting) -> Result<()>;

impl Text {
    /// The configs in the text, up to and including the first error.
    pub(crate) fn instances<C: DeserializeOwned + 'static>(
        &self,
        names: Names,
        read: Read<C>,
        set: Set<C>,
    ) -> Instances<'_, C> {
        let loader = Loader { text: self, names };
        let opened = match self.opening {
            Some(start) => loader.structured(start),
            None => loader.plain(read, set),
        };
        let mut all = opened.unwrap_or_else(|error| Box::new(iter::once(Err(error))));
        let first = all.next().unwrap_or_else(|| Err(holds_nothing()));
        let mut has_ended = first.is_err();
        let first = first.or_else(|error| loader.as_one_value(&error).ok_or(error));
        let later = iter::from_fn(move || {
            let next = if has_ended { None } else { all.next() }?;
            has_ended = next.is_err();
            Some(next)
        });
        Box::new(iter::once(first).chain(later).map(|read| {
            let mut instance = read.map_err(|error| self.locate(error, &Place::default()))?;
            let assumptions = &mut instance.assumptions;
            assumptions.retain(|(field, _)| !self.is_set(field));
            Ok(instance)
        }))
    }

    /// The puzzle that the text names, if it names one.
    #[cfg(feature = "cli")]
    pub(crate) fn puzzle_name(&self) -> Result<Option<super::Excerpt<'_>>> {
        let Some(start) = self.opening else {
            self.significant_lines().next().ok_or_else(holds_nothing)?;
            return Ok(None);
        };
        for config in structured::configs(self.as_str(), start, &[])? {
            if let Some(name) = config?.name {
                return Ok(self.get(name.bytes()));
            }
        }
        Ok(None)
    }

    /// What the text says, with its settings and without them, whatever its comments, its blank
    /// lines and the fields that are `left_out`.
    #[cfg(feature = "cli")]
    pub(crate) fn gists(&self, left_out: &[&str]) -> [String; 2] {
        let configs = self.opening.and_then(|start| {
            let configs = structured::configs(self.as_str(), start, &[]).ok()?;
            configs.map(|it| Some(it.ok()?.without(left_out))).collect()
        });
        let gist: String = configs.unwrap_or_else(|| {
            let lines = self.significant_lines().map(|line| line.text.trim_end());
            lines.flat_map(|line| [line, "\n"]).collect()
        });
        let settings = String::from_iter(self.settings.iter().map(|it| format!("\0{it}")));
        [gist.clone() + &settings, gist]
    }
}

fn holds_nothing() -> InputError {
    InputError::new("the file is empty, or holds only comments")
        .help("put a board or a config in it")
}

/// A text, and the names of the config that it is read as.
#[derive(Clone, Copy)]
struct Loader<'a> {
    text: &'a Text,
    names: Names,
}

impl<'a> Loader<'a> {
    fn structured<C: DeserializeOwned + 'a>(self, start: usize) -> Result<Instances<'a, C>> {
        self.check_sets_no_field(start, None)?;
        let configs = structured::configs(self.text.as_str(), start, self.names.fields)?;
        Ok(Box::new(configs.map(move |config| self.read(config?))))
    }

    fn read<C: DeserializeOwned>(self, mut config: Config<'a>) -> Result<Instance<C>> {
        for setting in &self.text.settings {
            config.set(setting.field(), &setting.value, self.names)?;
        }
        Ok(Instance::new(config.read(self.names)?).at(Place::in_text(config.bytes)))
    }

    fn plain<C: 'a>(self, read: Read<C>, set: Set<C>) -> Result<Instances<'a, C>> {
        let text = self.text;
        text.significant_lines().next().ok_or_else(holds_nothing)?;
        let instances = read(text)?;
        self.check_sets_no_field(usize::MAX, Some(self.names.headings))?;
        Ok(Box::new(instances.map(move |instance| {
            let mut instance = instance?;
            for typed in &text.settings {
                let setting = typed.among(self.names.fields);
                let applied = setting.and_then(|setting| set(&mut instance.config, &setting));
                applied.map_err(|error| error.in_setting(typed.field()))?;
            }
            Ok(instance)
        })))
    }

    /// Serde can write a config in more ways than as a struct: as an enum, a list or a number.
    fn as_one_value<C: DeserializeOwned>(self, error: &InputError) -> Option<Instance<C>> {
        let Self { text, names } = self;
        // JSON may give a struct as a list of its fields, but here that is more likely a bad board.
        let could_be_board = text.opening.is_none()
            && !names.fields.is_empty()
            && text.as_str().trim_start().starts_with('[')
            && *error != text.is_not_a_config(names.puzzle);
        let restore = |typed| structured::with_exact_literals(text.as_str(), 0, typed);
        let exact = text.typed.as_deref().map(restore);
        let config = Config::whole(exact.as_deref().unwrap_or(text.as_str()));
        self.read(config.ok().filter(|_| !could_be_board)?).ok()
    }

    /// Refuses a line such as `heavy: true`, which would otherwise pass for a title and be lost.
    ///
    /// Checks up to byte `end`: the titles above a config, or plain text that may have `headings`.
    fn check_sets_no_field(self, end: usize, headings: Option<&[&str]>) -> Result<()> {
        let names = self.names;
        let mut is_in_comment = false;
        for line in self.text.lines().take_while(|it| it.bytes().end <= end) {
            let written = line.text.trim();
            is_in_comment |= headings.is_none() && written.starts_with("/*");
            let is_skipped = is_in_comment || is_comment(written);
            is_in_comment &= !written.contains("*/");
            let Some(field) = field_set_by(written, names, headings).filter(|_| !is_skipped) else {
                continue;
            };
            let config = format!("`{}(…)`; or {IF_TITLE}", names.puzzle);
            let error = match headings {
                Some(_) => InputError::new(format!("plain text cannot set `{field}`")).help(
                    format!("use `--set {field}=…`, or write the whole file as {config}"),
                ),
                None => InputError::new(format!("`{field}` is set outside any config"))
                    .help(format!("put it inside {config}")),
            };
            return Err(error.at(line.place()));
        }
        Ok(())
    }
}

fn field_set_by(line: &str, names: Names, headings: Option<&[&str]>) -> Option<&'static str> {
    line.match_indices([':', '=']).take(8).find_map(|(at, _)| {
        let (before, value) = (&line[..at], line[at + 1..].trim());
        let name = before.rsplit(['(', '{', ',']).next()?;
        let name = name.trim().trim_matches('"');
        let is_boolean = find(value.trim_end_matches([',', ')']), &["true", "false"]).is_some();
        let misspelt = || nearest(name, names.fields).filter(|_| is_boolean);
        let field = find(name, names.fields).or_else(misspelt)?;
        let is_ron = is_boolean || value.starts_with(['[', '"', '{']);
        let opens_line = name == before.trim() && name.starts_with(char::is_alphabetic);
        // The first field is taken to be the board, which a line may well announce.
        let is_board = names.fields.first() == Some(&field);
        let is_set = match headings {
            None => !is_board || !opens_line || !value.contains(char::is_alphabetic),
            Some(_) if !opens_line => is_ron,
            Some(headings) if headings.contains(&field) => {
                value.contains(|c: char| c.is_alphabetic() && !c.eq_ignore_ascii_case(&'x'))
            }
            Some(_) => !is_board,
        };
        is_set.then_some(field)
    })
}
