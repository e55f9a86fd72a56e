//! What gives a puzzle files, pictures and a command line.
//!
//! A [`Puzzle`](crate::Puzzle) is only rules. Two more traits make it a plug-in: [`Plugin`], on
//! the config that a file holds, and [`Presentation`], on the puzzle that the config builds.

mod notation;
mod picture;
mod presentation;
mod shuffle;

use serde::de::DeserializeOwned;

use crate::config::{InputError, Instance, Instances, Names, Setting, Text};
pub use notation::BadMove;
pub use picture::{Cell, Colour, Ground, Picture, Piece, Shape};
pub use presentation::{Configs, Presentation, generate, read_by_trial};
pub use shuffle::Shuffles;

/// A puzzle's config: what its files hold, and how that becomes a puzzle.
///
/// Deriving `Deserialize` is enough for RON and JSON. [`load`] matches names in any letter case,
/// and refuses unknown fields and repeated keys.
///
/// ```
/// use puzzle_search::Puzzle;
/// use puzzle_search::config::{InputError, Place};
/// use puzzle_search::plugin::{self, Host, Plugin, Presentation};
///
/// #[derive(serde::Deserialize)]
/// struct Doubling {
///     target: u32,
/// }
/// # impl Puzzle for Doubling {
/// #     type State = u32;
/// #     type Move = char;
/// #     fn starts(&self) -> impl IntoIterator<Item = u32> { [1] }
/// #     fn successors(&self, &n: &u32, mut visit: impl FnMut(char, u32)) {
/// #         visit('+', n.saturating_add(1));
/// #         visit('*', n.saturating_mul(2));
/// #     }
/// #     fn is_goal(&self, &n: &u32) -> bool { n == self.target }
/// # }
///
/// impl Presentation for Doubling {}
///
/// impl Plugin for Doubling {
///     const NAME: &'static str = "doubling";
///
///     fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
///         if self.target == 0 {
///             return Err(InputError::new("the target is 0").at("target").help("count from 1"));
///         }
///         Ok(host.accept(self))
///     }
/// }
///
/// let instances = plugin::load::<Doubling>(b"Doubling(target: 100)")?;
/// assert_eq!(instances[0].config.target, 100);
/// # Ok::<(), InputError>(())
/// ```
pub trait Plugin: DeserializeOwned + 'static {
    /// The value of `--puzzle`, in lower case. A RON file may open with it in any case, and
    /// without its hyphens: `peg-solitaire` reads `PegSolitaire(…)`.
    const NAME: &'static str;

    /// One line for `search list`.
    const SUMMARY: &'static str = "";

    /// A commented config, which `search example` prints. `search list` builds it to see what the
    /// puzzle offers.
    const EXAMPLE: &'static str = "";

    /// The file extensions that name this puzzle, in lower case and without the dot.
    const EXTENSIONS: &'static [&'static str] = &[];

    /// The extensions of files that go on from the file named before them, as scrambles do from a
    /// puzzle's definition. The program reads each joined to the end of that file, and refuses one
    /// that holds no instance's [`place`](Instance::place).
    const SEQUEL_EXTENSIONS: &'static [&'static str] = &[];

    /// The fields that its plain text gives under a heading, such as `Goal:`. Any other line that
    /// seems to set a field is refused, since it would be taken for a title and lost.
    const HEADINGS: &'static [&'static str] = &[];

    /// The fields that only say how moves may be written. A work folder still belongs to a config
    /// after these have changed.
    const NOTATION_FIELDS: &'static [&'static str] = &[];

    /// Reads a file that is neither RON nor JSON. By default, there is no such format.
    /// [`Text::grids`] does the work for a board of characters.
    ///
    /// # Errors
    ///
    /// Fails if the text is not in the puzzle's format.
    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Err(text.is_not_a_config(Self::NAME))
    }

    /// As [`from_text`](Self::from_text), but one instance at a time. The loader calls this, so
    /// override it too if a file may hold a great many.
    ///
    /// # Errors
    ///
    /// Fails, at once or at an instance, if the text is not in the puzzle's format.
    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        Ok(Box::new(Self::from_text(text)?.into_iter().map(Ok)))
    }

    /// Applies `--set FIELD=VALUE` to a config that came from plain text. RON and JSON need no help.
    ///
    /// ```
    /// # use puzzle_search::config::{InputError, Setting};
    /// # struct Jugs { target: u32 }
    /// # impl Jugs {
    /// fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
    ///     match setting.field() {
    ///         "target" => self.target = setting.read()?,
    ///         _ => return Err(setting.refused()),
    ///     }
    ///     Ok(())
    /// }
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the value does not suit the field, and by default for every field.
    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        Err(setting.refused())
    }

    /// What [`build`](Self::build) will choose where the config does not say and people mean
    /// different things, as whole sentences. See also [`Instance::assuming`], for plain text.
    fn assumptions(&self) -> Vec<String> {
        Vec::new()
    }

    /// Checks the config, and passes the puzzle to `host`.
    ///
    /// The puzzle goes to a host, and is not returned, so that its type may depend on the config:
    /// a small board can have a smaller state.
    ///
    /// # Errors
    ///
    /// Fails if the config describes no valid puzzle.
    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError>;
}

/// Whatever wants a puzzle of a type that only [`Plugin::build`] knows.
pub trait Host {
    /// What becomes of the puzzle.
    type Output;

    /// Takes the puzzle.
    fn accept<P: Presentation + 'static>(self, puzzle: P) -> Self::Output;
}

/// Reads the instances in a file, which may be RON, JSON or the plug-in's plain text.
///
/// # Errors
///
/// Fails, with a line and column, if the file is wrong, ambiguous or past a limit. What only
/// [`Plugin::build`] checks is not checked here.
pub fn load<C: Plugin>(bytes: &[u8]) -> Result<Vec<Instance<C>>, InputError> {
    instances(&Text::decode(bytes)?).collect()
}

/// As [`load`], one instance at a time and with the text's
/// [settings](Text::with_settings). Nothing follows an error.
pub fn instances<C: Plugin>(text: &Text) -> Instances<'_, C> {
    let names = Names::of::<C>(C::NAME, C::HEADINGS);
    let read = text.instances(names, C::stream_text, C::set);
    Box::new(read.map(|instance| {
        let instance = instance?;
        let sentences = instance.config.assumptions().into_iter();
        Ok(sentences.fold(instance, |it, sentence| it.assuming("", sentence)))
    }))
}
