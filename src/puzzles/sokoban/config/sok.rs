//! The SOK format, of which XSB is the plain part: levels among titles, notes and saved games.

use std::ops::Range;

use super::lines::{Kind, Line, classify};
use super::rows::Rows;
use crate::config::{Grid, InputError, Instance, Instances, Text};

#[cfg_attr(not(feature = "cli"), inline)]
pub(super) fn read(text: &Text) -> Result<Instances<'_, Grid>, InputError> {
    let lines = classify(text);
    let is_other_game = |line: &&Line<'_>| {
        let game = line.property("game").unwrap_or_default().to_lowercase();
        game.ends_with("ban") && game != "sokoban"
    };
    if let Some(line) = lines.iter().find(is_other_game) {
        return Err(InputError::new("these levels are for another game")
            .at(line.excerpt.place())
            .help("only Sokoban is solved, on squares and with one player"));
    }
    let levels = levels(&lines);
    if levels.is_empty() {
        let first = lines.iter().find(|line| line.kind != Kind::Blank);
        return Err(InputError::new("no line is a row of this puzzle")
            .at(first.map(|line| line.excerpt.place()).unwrap_or_default())
            .help("draw the level with `#` for a wall, `@` for the player, `$` for a box and `.` for a target"));
    }
    let (titles, mut rows) = (titles(&lines, &levels), Rows::default());
    Ok(Box::new(levels.into_iter().zip(titles).map(
        move |(level, title)| {
            let first = lines[level.start].excerpt;
            let written = lines[level].iter().filter(|line| line.kind != Kind::Blank);
            let grid = rows.expand(written.map(|line| (line.excerpt, line.excerpt.as_str())))?;
            let mut instance = Instance::new(grid).at(first.place());
            instance.title = title.map(str::to_owned);
            Ok(instance)
        },
    )))
}

const PLAYER: [char; 4] = ['@', '+', 'p', 'P'];
const PIECES: [char; 6] = ['@', '+', 'p', 'P', '$', 'b'];

/// The lines of each level.
fn levels(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    // No player can cross an empty row, so what lies beyond it is either ornament or another level.
    let (mut levels, mut was_played) = (Vec::<Range<usize>>::new(), false);
    for run in runs(lines) {
        let is_played = lines[run.clone()]
            .iter()
            .any(|line| line.text().contains(PIECES));
        let is_floor =
            |gap: &[Line<'_>]| !gap.is_empty() && gap.iter().all(|line| line.kind == Kind::Floor);
        match levels.last_mut() {
            Some(level) if !(is_played && was_played) && is_floor(&lines[level.end..run.start]) => {
                (level.end, was_played) = (run.end, is_played || was_played);
            }
            _ => {
                was_played = is_played;
                levels.push(run);
            }
        }
    }
    levels.retain(|level| level.len() > 1 || !is_rule(lines, level.start));
    levels
}

/// The rows that stand together.
fn runs(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let is_row = |line: &Line<'_>| line.kind == Kind::Row;
    let is_double_spaced = !lines.windows(2).any(|pair| pair.iter().all(is_row));
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in (0..lines.len()).filter(|&at| is_row(&lines[at])) {
        let goes_on = |end: usize| {
            let (upper, lower) = (lines[end - 1].text(), lines[at].text());
            match &lines[end..at] {
                [] => !are_two_levels(upper, lower),
                [gap] => {
                    is_double_spaced
                        && gap.kind == Kind::Blank
                        && !upper.contains('|')
                        && !lower.contains('|')
                }
                _ => false,
            }
        };
        match runs.last_mut() {
            Some(run) if goes_on(run.end) => run.end = at + 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// Levels of one line each need no gap between them.
fn are_two_levels(upper: &str, lower: &str) -> bool {
    let is_wall = |row: Option<&str>| {
        let is_floor = |c: char| c.is_ascii_digit() || "-_ ".contains(c);
        row.is_some_and(|row| row.trim_matches(is_floor).chars().all(|c| c == '#'))
    };
    let is_closed = |line: &str| {
        let rows = || line.split_terminator('|');
        line.contains(PIECES) && is_wall(rows().next()) && is_wall(rows().next_back())
    };
    let both_hold = |cells: &[char]| upper.contains(cells) && lower.contains(cells);
    both_hold(&['|']) && (both_hold(&PLAYER) || is_closed(upper) || is_closed(lower))
}

/// Whether a row that stands alone only sets off some words, as `#####` may.
fn is_rule(lines: &[Line<'_>], at: usize) -> bool {
    let is_words = |line: &Line<'_>| {
        let mut words = line.text().split([' ', ';', ':']);
        let has_word = words.any(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
        line.kind == Kind::Blank || (has_word && !line.text().contains(['@', '$']))
    };
    let beside = [at.wrapping_sub(1), at + 1].map(|at| lines.get(at));
    lines[at].text().chars().all(|c| "#*. ".contains(c))
        && beside.into_iter().flatten().all(is_words)
}

/// A title stands above its level, or else, as the last level shows, in the notes under it.
#[cfg_attr(not(feature = "cli"), inline)]
fn titles<'a>(lines: &[Line<'a>], levels: &[Range<usize>]) -> Vec<Option<&'a str>> {
    let gap = |before: usize| {
        let start = before.checked_sub(1).map_or(0, |level| levels[level].end);
        &lines[start..levels.get(before).map_or(lines.len(), |level| level.start)]
    };
    let words = |line: &Line<'a>| {
        let words = line.text().trim_start_matches([';', '#', '%', '/']).trim();
        let is_text = matches!(line.kind, Kind::Words | Kind::Comment);
        (is_text && words.contains(char::is_alphanumeric)).then_some(words)
    };
    let labelled = |lines: &[Line<'a>]| lines.iter().find_map(|line| line.property("title"));
    let attached = |gap: &[Line<'a>]| {
        gap.iter()
            .take_while(|line| line.kind != Kind::Blank)
            .count()
    };
    let under = |gap: &[Line<'a>]| {
        gap[..attached(gap)]
            .iter()
            .filter_map(words)
            .find(|words| !words.contains(':'))
    };
    let tail = gap(levels.len());
    let has_heading = gap(0).iter().any(|line| words(line).is_some());
    let labels_follow = labelled(tail).is_some();
    let is_commented = tail.first().is_some_and(|line| line.kind == Kind::Comment);
    let words_follow =
        under(tail).is_some() && (!has_heading || (is_commented && levels.len() > 1));
    // Notes that touch a level, and are parted from the next, are its own.
    let notes = |gap: &[Line<'a>]| {
        Some(attached(gap))
            .filter(|&notes| notes < gap.len())
            .unwrap_or(0)
    };
    let title = |level: usize| {
        let (above, below) = (gap(level), gap(level + 1));
        let above = &above[if level == 0 { 0 } else { notes(above) }..];
        let after_moves = above
            .rsplit(|line| line.kind == Kind::Moves)
            .next()
            .unwrap_or(above);
        let own_notes = if labels_follow {
            below
        } else {
            &below[..notes(below)]
        };
        labelled(own_notes).or_else(|| match (words_follow, labels_follow) {
            (true, _) => under(below),
            (_, true) => after_moves
                .iter()
                .rev()
                .find_map(words)
                .filter(|words| !words.contains(':')),
            _ => labelled(after_moves).or_else(|| after_moves.iter().rev().find_map(words)),
        })
    };
    (0..levels.len()).map(title).collect()
}
