//! What the characters of a board mean.

/// What the characters of a board mean, and how large the board may be.
///
/// By default, cells may be separated by spaces or tabs, a letter may be in the other case, and every
/// row must have the same length.
///
/// ```
/// use puzzle_search::config::{Grid, Legend};
///
/// const LIGHTS: Legend<bool> = Legend::new("`.` for off or `x` for on", |cell| match cell {
///     '.' => Some(false),
///     'x' => Some(true),
///     _ => None,
/// })
/// .max_side(8);
///
/// let cells = Grid::new(["x . .", ". X ."]).characters("board", &LIGHTS)?;
/// assert_eq!((cells.width(), cells.height()), (3, 2));
/// assert_eq!(cells.as_slice(), [true, false, false, false, true, false]);
/// # Ok::<(), puzzle_search::config::InputError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Legend<T> {
    pub(super) expected: &'static str,
    meaning: fn(char) -> Option<T>,
    pub(super) max_side: usize,
    pub(super) counted: bool,
    exact_case: bool,
}

impl<T> Legend<T> {
    /// `meaning` reads one character, and `expected` lists the characters for error messages.
    ///
    /// If `meaning` accepts a space, then spaces are cells, as in Sokoban. Rows may then differ in
    /// length, and the short ones are filled with spaces.
    pub const fn new(expected: &'static str, meaning: fn(char) -> Option<T>) -> Self {
        Self {
            expected,
            meaning,
            max_side: super::limits::BOARD_SIDE,
            counted: false,
            exact_case: false,
        }
    }

    /// Refuses a board with more than `cells` rows or columns. The default is 1024.
    #[must_use]
    pub const fn max_side(mut self, cells: usize) -> Self {
        self.max_side = cells;
        self
    }

    /// Refuses a letter in the other case, for boards where case has a meaning.
    #[must_use]
    pub const fn exact_case(mut self) -> Self {
        self.exact_case = true;
        self
    }

    /// In plain text, takes a lone number above a board for its number of rows, and checks it.
    #[must_use]
    pub const fn counted(mut self) -> Self {
        self.counted = true;
        self
    }

    pub(super) fn read(&self, character: char) -> Option<T> {
        (self.meaning)(character).or_else(|| match character {
            _ if self.exact_case => None,
            'a'..='z' => (self.meaning)(character.to_ascii_uppercase()),
            'A'..='Z' => (self.meaning)(character.to_ascii_lowercase()),
            _ => None,
        })
    }

    pub(super) fn spaces_are_cells(&self) -> bool {
        (self.meaning)(' ').is_some()
    }
}
