//! One of the things that a file holds.

use super::{InputError, Place};

/// The instances of a file, read one at a time, so that a long file takes little memory.
pub type Instances<'a, C> = Box<dyn Iterator<Item = Result<Instance<C>, InputError>> + 'a>;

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
    pub(super) assumptions: Vec<(&'static str, String)>,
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
    /// The sentence is dropped if a [`Setting`](super::Setting) gives that field.
    #[must_use]
    pub fn assuming(mut self, field: &'static str, sentence: impl Into<String>) -> Self {
        self.assumptions.push((field, sentence.into()));
        self
    }

    /// What was chosen where the file did not say, and people mean different things.
    pub fn assumed(&self) -> Vec<String> {
        self.assumptions
            .iter()
            .map(|(_, sentence)| sentence.clone())
            .collect()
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
