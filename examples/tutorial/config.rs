//! The files and drawings of the puzzle that `docs/writing-a-puzzle.md` builds.

use puzzle_search::config::InputError;
use puzzle_search::plugin::{Host, Plugin, Presentation};

use crate::shelf::{PLACES, Shelf};

#[derive(serde::Deserialize)]
pub struct ShelfConfig {
    /// The books, from left to right.
    books: Vec<u8>,
}

impl Plugin for ShelfConfig {
    const NAME: &'static str = "shelf";
    const SUMMARY: &'static str = "Sort ten books by reversing four at a time";
    const EXAMPLE: &'static str = "Shelf(books: [3, 7, 5, 9, 1, 6, 8, 2, 4, 0])\n";

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let mut books = self.books.clone();
        books.sort_unstable();
        if !books.into_iter().eq(0..PLACES) {
            let error = InputError::new("a book is missing or repeated");
            return Err(error.at("books").help("list each of 0 to 9 once"));
        }
        let mut start = [0; PLACES as usize];
        for (place, book) in (0..).zip(self.books) {
            start[usize::from(book)] = place;
        }
        Ok(host.accept(Shelf { start }))
    }
}

impl Presentation for Shelf {
    fn draw(&self, places: &[u8; 10]) -> String {
        let book_in = |place| places.iter().position(|&at| at == place);
        let books = (0..PLACES).filter_map(book_in);
        books.map(|book| format!("[{book}]")).collect()
    }
}
