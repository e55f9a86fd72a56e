//! Plain text. SOK, of which XSB is the plain part, has levels among titles, notes and saved games.
//! SLC holds the same rows in XML.
//!
//! A doubtful line is called a row, since a title taken for a row gives an error, while a row
//! taken for a title could lose a level.

use std::ops::Range;

use roxmltree::{Document, Node, ParsingOptions};

use super::level::XSB;
use super::run_lengths::expand;
use crate::config::{Excerpt, Grid, InputError, Instance, Instances, Text};
use crate::puzzles::{instance, refuse};

/// What follows the first `<` of an SLC file.
const XML_TAGS: [&str; 5] = ["?xml", "!", "SokobanLevels", "LevelCollection", "Level "];

pub(super) fn read(text: &Text) -> Result<Instances<'_, Grid>, InputError> {
    let is_quoted_row = |line: &str| {
        let line = line.trim_start_matches(['{', '[', ' ', '\t']);
        let row = line.strip_prefix('"');
        row.is_some_and(|row| row.trim_start().starts_with("##"))
    };
    let opening = text.as_str().trim_start().strip_prefix('<').unwrap_or("");
    let levels = if XML_TAGS.iter().any(|tag| opening.starts_with(tag)) {
        read_xml(text)?
    } else if text.as_str().lines().any(is_quoted_row) {
        text.grids(&XSB)?
    } else {
        return read_sok(text);
    };
    Ok(Box::new(levels.into_iter().map(Ok)))
}

/// Reads SLC, in which each `Level` holds an `L` for each row.
fn read_xml(text: &Text) -> Result<Vec<Instance<Grid>>, InputError> {
    let xml = text.as_str().trim_start();
    let indent = text.as_str().len() - xml.len();
    let excerpt =
        |node: Node<'_, '_>| text.get(indent + node.range().start..indent + node.range().end);
    let refuse = |cause: &str, at: Option<Excerpt<'_>>| {
        let mend = "write each level as `<Level Id=\"name\">`, with its rows in `<L>…</L>`";
        refuse(at.map(Excerpt::place).unwrap_or_default(), cause, mend)
    };
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = match Document::parse_with_options(xml, options) {
        Ok(document) => document,
        Err(error) => {
            let line = text.as_str()[..indent].matches('\n').count() + error.pos().row as usize;
            let cause = format!("the XML is broken: {error}");
            return refuse(&cause, text.lines().take(line).last());
        }
    };
    let is = |node: &Node<'_, '_>, name: &str| node.tag_name().name().eq_ignore_ascii_case(name);
    let (mut levels, mut cells) = (Vec::new(), 0);
    for node in document.descendants() {
        let is_in_level = node.parent().is_some_and(|parent| is(&parent, "Level"));
        let is_loose_row =
            is_in_level && node.is_text() && node.text().is_some_and(|text| text.contains('#'));
        if is_loose_row || (is(&node, "L") && (!is_in_level || node.children().count() > 1)) {
            return refuse("this row is not one `<L>` of a `<Level>`", excerpt(node));
        }
        if !is(&node, "Level") {
            continue;
        }
        let lines = node.children().filter(|child| is(child, "L"));
        let lines = Vec::from_iter(lines.filter_map(|row| {
            let written = excerpt(row.first_child().unwrap_or(row))?;
            Some((written, row.text().unwrap_or("-")))
        }));
        let Some(&(first, _)) = lines.first() else {
            return refuse("this level has no rows", excerpt(node));
        };
        let level = expand(&lines, &mut cells)?;
        levels.push(instance(level, first, node.attribute("Id")));
    }
    if levels.is_empty() {
        return refuse("the XML holds no level", excerpt(document.root_element()));
    }
    Ok(levels)
}

fn read_sok(text: &Text) -> Result<Instances<'_, Grid>, InputError> {
    let lines = classify(text);
    let levels = levels(&lines);
    if levels.is_empty() {
        let first = lines.iter().find(|line| line.kind != Kind::Blank);
        let place = first.map(|line| line.excerpt.place()).unwrap_or_default();
        let mend = "draw the level with `#` for a wall, `@` for the player, `$` for a box and `.` for a target";
        return refuse(place, "no line is a row of this puzzle", mend);
    }
    check_game(&lines[..levels[0].start])?;
    let titles = titles(&lines, &levels);
    let mut cells = 0;
    Ok(Box::new((0..levels.len()).map(move |nth| {
        let level = &lines[levels[nth].clone()];
        let written = level.iter().filter(|line| line.kind != Kind::Blank);
        let written = Vec::from_iter(written.map(|line| (line.excerpt, line.excerpt.as_str())));
        let game = check_game(notes_of(&lines, &levels, nth));
        let grid = match game.and_then(|()| expand(&written, &mut cells)) {
            Err(fault) if levels.len() > 1 => Grid::unreadable(fault),
            grid => grid?,
        };
        Ok(instance(grid, level[0].excerpt, titles[nth]))
    })))
}

fn check_game(notes: &[Line<'_>]) -> Result<(), InputError> {
    let is_other_game = |line: &&Line<'_>| {
        let game = line.property("game").unwrap_or_default().to_lowercase();
        game.ends_with("ban") && game != "sokoban"
    };
    notes.iter().find(is_other_game).map_or(Ok(()), |line| {
        let mend = "only Sokoban is solved, on squares and with one player";
        refuse(line.excerpt.place(), "this is for another game", mend)
    })
}

/// A level with its notes. They follow it, but for those that touch the next level and not this.
fn notes_of<'l, 'a>(lines: &'l [Line<'a>], levels: &[Range<usize>], nth: usize) -> &'l [Line<'a>] {
    let start = |nth: usize| {
        let Some(level) = levels.get(nth) else {
            return lines.len();
        };
        let mut gap = nth.checked_sub(1).map_or(0, |before| levels[before].end)..level.start;
        gap.rfind(|&at| lines[at].kind == Kind::Blank)
            .unwrap_or(level.start)
    };
    &lines[start(nth)..start(nth + 1)]
}

const PLAYER: [char; 4] = ['@', '+', 'p', 'P'];
const PIECES: [char; 6] = ['@', '+', 'p', 'P', '$', 'b'];

/// The lines of each level.
fn levels(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    // No player can cross an empty row, so what lies beyond it is either ornament or another level.
    let (mut levels, mut was_played) = (Vec::<Range<usize>>::new(), false);
    for run in runs(lines) {
        let rows = &lines[run.clone()];
        let is_played = rows.iter().any(|line| line.text().contains(PIECES));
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
                [gap] if is_double_spaced && gap.kind == Kind::Blank => {
                    !upper.contains('|') && !lower.contains('|')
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
fn titles<'a>(lines: &[Line<'a>], levels: &[Range<usize>]) -> Vec<Option<&'a str>> {
    let gap = |before: usize| {
        let start = before.checked_sub(1).map_or(0, |level| levels[level].end);
        &lines[start..levels.get(before).map_or(lines.len(), |level| level.start)]
    };
    let labelled = |lines: &[Line<'a>]| lines.iter().find_map(|line| line.property("title"));
    let blank = |gap: &[Line<'a>]| gap.iter().position(|line| line.kind == Kind::Blank);
    let under = |gap: &[Line<'a>]| {
        let attached = &gap[..blank(gap).unwrap_or(gap.len())];
        let mut lines = attached.iter().filter_map(Line::words);
        lines.find(|words| !words.contains(':'))
    };
    let tail = gap(levels.len());
    let has_heading = gap(0).iter().any(|line| line.words().is_some());
    let labels_follow = labelled(tail).is_some();
    let is_commented = tail.first().is_some_and(|line| line.kind == Kind::Comment);
    let words_follow =
        under(tail).is_some() && (!has_heading || (is_commented && levels.len() > 1));
    // Notes that touch a level, and are parted from the next, are its own.
    let notes = |gap: &[Line<'a>]| blank(gap).unwrap_or(0);
    let title = |level: usize| {
        let (above, below) = (gap(level), gap(level + 1));
        let own_notes = match labels_follow {
            true => below,
            false => &below[..notes(below)],
        };
        // A `Title:` that only the first level has, and that does not touch it, is the file's.
        let is_header = level == 0
            && levels.len() > 1
            && labelled(below).is_none()
            && above.last().is_some_and(|line| line.kind == Kind::Blank);
        let heading = &above[if level == 0 { 0 } else { notes(above) }..];
        let labelled_above = labelled(heading).filter(|_| !labels_follow && !is_header);
        labelled(own_notes).or_else(|| match words_follow {
            true => under(below),
            false => labelled_above.or_else(|| title_line(above)),
        })
    };
    (0..levels.len()).map(title).collect()
}

/// The specification's rule: the last line of text before a board is its title, if it follows a
/// blank line or is the only text there. A note such as `Author: me` is never one.
fn title_line<'a>(above: &[Line<'a>]) -> Option<&'a str> {
    const NOTES: &str = "author collection comment copyright date e-mail email game title";
    let above = above.rsplit(|line| line.kind == Kind::Moves).next()?;
    let last = above.iter().rposition(|line| line.words().is_some())?;
    let stands_alone = last == 0 || above[last - 1].words().is_none();
    let title = above[last].words()?;
    let key = title.split_once(':').map(|(key, _)| key.to_lowercase());
    let is_note = key.is_some_and(|key| NOTES.split(' ').any(|note| key.starts_with(note)));
    (stands_alone && !is_note).then_some(title)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    /// Never a title: a `::` line, or the inside of a `Comment:` block.
    Hidden,
    Comment,
    Words,
    /// A saved game or a solution.
    Moves,
    /// Nothing but floor, which is an empty row inside a level or a rule between two.
    Floor,
    Row,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    excerpt: Excerpt<'a>,
    kind: Kind,
}

impl<'a> Line<'a> {
    fn text(&self) -> &'a str {
        self.excerpt.as_str().trim()
    }

    /// What it says, if it could be a title.
    fn words(&self) -> Option<&'a str> {
        let words = self.text().trim_start_matches([';', '#', '%', '/']).trim();
        let is_text = matches!(self.kind, Kind::Words | Kind::Comment);
        (is_text && words.contains(char::is_alphanumeric)).then_some(words)
    }

    /// The value in a line such as `Title: First`.
    fn property(&self, key: &str) -> Option<&'a str> {
        let (written, value) = self.text().trim_start_matches([';', ' ']).split_once(':')?;
        (self.kind != Kind::Hidden && written.trim().eq_ignore_ascii_case(key))
            .then(|| value.trim())
    }
}

fn classify(text: &Text) -> Vec<Line<'_>> {
    let mut lines: Vec<_> = text.lines().map(alone).collect();
    // Where the last `Comment:` is, and whether it has words of its own and so may be all there is.
    let mut comment: Option<(usize, bool)> = None;
    for at in 0..lines.len() {
        let line = lines[at];
        let is_end = |end: &&str| line.text().trim_end_matches(':').eq_ignore_ascii_case(end);
        if let Some(words) = line.property("comment") {
            comment = Some((at, !words.is_empty()));
        } else if line.kind == Kind::Blank {
            comment.take_if(|(_, has_words)| *has_words);
        } else if ["comment-end", "comment_end"].iter().any(is_end) {
            let start = comment.take().map_or(at, |(start, _)| start);
            for line in &mut lines[start..=at] {
                line.kind = Kind::Hidden;
            }
        }
    }
    let is_skipped = |at: usize| matches!(lines[at].kind, Kind::Words | Kind::Floor);
    for at in text.drawn_lines(is_skipped) {
        lines[at].kind = Kind::Row;
    }
    lines
}

fn alone(line: Excerpt<'_>) -> Line<'_> {
    let whole = line.as_str();
    let remarks = [" ;", "\t;", " //"].map(|marker| whole.find(marker));
    let data = whole[..remarks.into_iter().flatten().min().unwrap_or(whole.len())].trim_end();
    let is_all = |allowed: &str| data.chars().all(|c| allowed.contains(c));
    let kind = match whole.trim() {
        "" => Kind::Blank,
        text if text.starts_with("::") || text.starts_with("```") => Kind::Hidden,
        text if text.starts_with([';', '%']) || text.starts_with("//") => Kind::Comment,
        _ if is_all("-_ ") => Kind::Floor,
        _ if is_all("lurdLURD0123456789()[]{}* ") && data.contains(char::is_alphabetic) => {
            Kind::Moves
        }
        _ if is_all("#@$*.+-_ ") || is_row(data.trim()) => Kind::Row,
        _ => Kind::Words,
    };
    let excerpt = match kind {
        Kind::Row | Kind::Floor => line.get(0..data.len()).unwrap_or(line),
        _ => line,
    };
    Line { excerpt, kind }
}

/// Whether a line with digits, letters or slips in it is meant as a row.
fn is_row(text: &str) -> bool {
    let count = |symbols: &str| text.matches(|c| symbols.contains(c)).count();
    let is_stray = |c: char| c.is_alphabetic() && !"pPbB".contains(c);
    let mut words = text.split(|c: char| !c.is_alphabetic());
    if !words.any(|word| word.matches(is_stray).count() > 1) {
        return count("#@$*") > 1
            || (text.trim_end_matches([')', '|']).ends_with('#') && !text.contains(is_stray));
    }
    let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    let is_ornamented = text.split_whitespace().any(is_word);
    text.contains("#|")
        || (text.starts_with('#') && text.ends_with('#') && !is_ornamented)
        || (text.starts_with('#')
            && count("@$") > 0
            && count("#@$*.") >= text.matches(is_stray).count())
}
