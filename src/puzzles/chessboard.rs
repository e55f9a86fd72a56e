//! Drawing a board whose squares are named as in chess.

use crate::config::Square;

/// A character for each square, counted row by row from the top left, with the ranks down the
/// left side and the columns' letters underneath.
pub(super) fn draw_squares(width: usize, height: usize, draw: impl Fn(usize) -> char) -> String {
    let letters = |column| Square::new(column, 0).to_string().replace('1', "");
    let (margin, cell) = (height.to_string().len(), letters(width - 1).len() + 1);
    let mut text = String::new();
    for row in 0..height {
        text += &format!("{:>margin$} ", height - row);
        text.extend((0..width).map(|column| format!("{:>cell$}", draw(row * width + column))));
        text.push('\n');
    }
    text += &" ".repeat(margin + 1);
    text.extend((0..width).map(|column| format!("{:>cell$}", letters(column))));
    text
}
