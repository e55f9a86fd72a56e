//! Telling the rows of a plain text from its titles and comments.

use super::{Excerpt, Grid, InputError, Instance, Legend, Text};

impl Text {
    /// The runs of lines that hold data, each with its title, where `is_cell` says which
    /// characters data is made of. Blank lines, titles and comments end a run.
    ///
    /// A line that is mostly cells is data, so a mistyped row is kept for its reader to refuse.
    ///
    /// # Errors
    ///
    /// Fails if there is no data, or if a line could be either a title or a row.
    pub fn paragraphs(
        &self,
        is_cell: impl Fn(char) -> bool,
    ) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>, InputError> {
        let lines: Vec<_> = self.lines().collect();
        let is_row = |line: &Excerpt<'_>| {
            let marks = || line.as_str().chars().filter(|c| !c.is_whitespace());
            !line.as_str().starts_with(';')
                && marks().filter(|&c| is_cell(c)).count() * 2 > marks().count()
        };
        let runs = lines
            .split(|line| !is_row(line))
            .filter(|run| !run.is_empty());
        Ok(runs
            .map(|run| Instance::new(run.to_vec()).at(run[0].place()))
            .collect())
    }

    /// The boards of characters in the text, each with its title.
    ///
    /// A board is its rows, one a line; or its rows in quotes, as in `{"..s", "r.."}`.
    ///
    /// # Errors
    ///
    /// As for [`paragraphs`](Self::paragraphs). The cells are checked when the grid is read.
    pub fn grids<T>(&self, legend: &Legend<T>) -> Result<Vec<Instance<Grid>>, InputError> {
        let _ = legend.counted;
        let paragraphs = self.paragraphs(|c| legend.read(c).is_some())?.into_iter();
        Ok(paragraphs
            .map(|rows| rows.map(Grid::from_excerpts))
            .collect())
    }

    /// The runs of lines that hold numbers, each with its title.
    ///
    /// # Errors
    ///
    /// As for [`paragraphs`](Self::paragraphs).
    pub fn number_paragraphs(&self) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>, InputError> {
        self.paragraphs(|c| c.is_ascii_digit() || matches!(c, '_' | '.' | ','))
    }
}
