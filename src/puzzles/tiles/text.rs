//! Plain text: a grid of numbers, or the literature's list of one square board a line.

use super::TilesConfig;
use super::frame::MAX_SIDE;
use crate::config::{Excerpt, Grid, InputError, Instance, Text};

pub(super) fn read(text: &Text) -> Result<Vec<Instance<TilesConfig>>, InputError> {
    let mut paragraphs = text.number_paragraphs()?;
    let lines: Vec<_> = paragraphs.iter().flat_map(|p| p.config.clone()).collect();
    if lines.iter().any(|line| line.words().count() > MAX_SIDE) || lines.iter().all(is_two_by_two) {
        return list(&lines);
    }
    // A board has one blank, so with only one the gaps are between the rows of a single grid.
    let has_blank = |line: &Excerpt<'_>| line.words().any(|word| word.number() == Ok(0));
    let boards = paragraphs.iter().filter(|p| p.config.iter().any(has_blank));
    if boards.count() <= 1 {
        paragraphs.truncate(1);
        paragraphs[0].config = lines;
    }
    let config = |rows| TilesConfig::of(Grid::from_excerpts(rows));
    Ok(paragraphs.into_iter().map(|p| p.map(config)).collect())
}

/// Whether a line short enough to be a row is a whole board, perhaps numbered.
fn is_two_by_two(line: &Excerpt<'_>) -> bool {
    let numbers: Vec<_> = line.words().map(|word| word.number().ok()).collect();
    let tiles = &numbers[usize::from(numbers.len() == 5)..];
    tiles.len() == 4 && (0..4).all(|tile| tiles.contains(&Some(tile)))
}

fn list(lines: &[Excerpt<'_>]) -> Result<Vec<Instance<TilesConfig>>, InputError> {
    let mut numbered = None;
    let board = |line: &Excerpt<'_>| {
        let words: Vec<_> = line.words().collect();
        let (count, side) = (words.len(), words.len().isqrt());
        let (label, tiles) = words.split_at(count - side * side);
        let refuse = |cause: String| {
            let mend = "write a whole square board on each line, with a number before all or none";
            Err(InputError::new(cause).at(line.place()).help(mend))
        };
        if label.len() > 1 || !(2..=MAX_SIDE).contains(&side) {
            return refuse(format!(
                "{count} numbers make no square board from 2x2 to 8x8"
            ));
        }
        // Otherwise a line that lost a tile could pass its own number off as that tile.
        if *numbered.get_or_insert(label.len()) != label.len() {
            return refuse(format!("this line has {count} numbers, unlike the first"));
        }
        let mut config = TilesConfig::of(Grid::from_words(tiles.chunks(side)));
        let goal = (0..side).map(|row| row * side..(row + 1) * side);
        config.goal = Some(Grid::from_cells(goal));
        let instance = Instance::new(config).at(line.place());
        Ok(match label {
            [label] => instance.titled(label.as_str().trim_end_matches(['.', ':', ')'])),
            _ => instance,
        })
    };
    lines.iter().map(board).collect()
}
