//! One of the things that a file holds.

use super::{InputError, Place};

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
}

impl<C> Instance<C> {
    /// An instance with no title.
    pub fn new(config: C) -> Self {
        Self {
            config,
            title: None,
            place: Place::default(),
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

    /// Converts the config, and keeps the title and the place.
    pub fn map<D>(self, convert: impl FnOnce(C) -> D) -> Instance<D> {
        Instance {
            config: convert(self.config),
            title: self.title,
            place: self.place,
        }
    }

    /// As [`map`](Self::map), for a conversion that can fail.
    ///
    /// # Errors
    ///
    /// Fails if `convert` does.
    pub fn try_map<D>(
        self,
        convert: impl FnOnce(C) -> Result<D, InputError>,
    ) -> Result<Instance<D>, InputError> {
        Ok(Instance {
            config: convert(self.config)?,
            title: self.title,
            place: self.place,
        })
    }
}
