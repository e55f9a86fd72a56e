//! The one rule for what a reader may skip: comments and plain words, and nothing else.
//!
//! A reader knows only its own characters, so a board in any others would pass for a few lines of
//! title and vanish. Such a drawing is told from words by its shape, whatever it is drawn with.

/// What stands between the columns of a table.
pub(super) const BARS: [char; 3] = ['|', '│', '║'];

pub(super) const IF_TITLE: &str = "if this line is a title, start it with `;`";

/// Whether a line, less its indent, is a comment.
pub(super) fn is_comment(line: &str) -> bool {
    // Text copied from Markdown brings its fences along.
    line.starts_with([';', '#', '%']) || line.starts_with("//") || line.starts_with("```")
}

/// Whether a line only underlines, separates or frames others.
pub(super) fn is_rule(line: &str) -> bool {
    line.chars()
        .all(|c| "-=~*_+|: \t".contains(c) || ('─'..='╿').contains(&c))
}

/// The positions of the lines that are skipped, and yet are neither comments nor plain words.
pub(super) fn drawings(lines: &mut dyn Iterator<Item = (&str, bool)>) -> Vec<usize> {
    let mut drawn = Vec::new();
    let mut skipped = Vec::new();
    for (at, (line, is_skipped)) in lines.chain([("end", false)]).enumerate() {
        match line.trim() {
            "" => {}
            _ if !is_skipped => drawn.extend(drawings_in(&std::mem::take(&mut skipped))),
            line if is_comment(line) => {}
            line => skipped.push((at, line)),
        }
    }
    drawn
}

/// A drawing is one long line with no word in it, or several lines running that could be rows.
fn drawings_in(lines: &[(usize, &str)]) -> Vec<usize> {
    let line = |nth: usize| lines[nth].1;
    let alike = |nth: usize| {
        let beside = [nth.wrapping_sub(1), nth + 1].into_iter();
        let beside = beside.filter(|&other| other < lines.len()).map(line);
        beside.filter(move |other| other.chars().count() == line(nth).chars().count())
    };
    let could_be_row =
        |nth: usize| !has_word(line(nth)) || (is_jumble(line(nth)) && alike(nth).any(is_jumble));
    let mut drawn = Vec::new();
    let all = Vec::from_iter(0..lines.len());
    for run in all.split(|&nth| !could_be_row(nth)) {
        // Three rows are enough. A rule counts for half, since it may as well set off a title.
        let weight = |&nth: &usize| if is_rule(line(nth)) { 1 } else { 2 };
        let halves: usize = run.iter().map(weight).sum();
        // Where rows are equally long, a line that is not is their title.
        let is_even = |&nth: &usize| alike(nth).next().is_some();
        let is_ragged = !run.iter().any(is_even);
        let is_board = halves >= if run.iter().all(is_even) { 5 } else { 6 };
        let is_drawn = |nth: &&usize| {
            (is_board && (is_ragged || is_even(nth))) || is_board_on_one_line(line(**nth))
        };
        drawn.extend(run.iter().filter(is_drawn).map(|&nth| lines[nth].0));
    }
    drawn
}

/// How many different ones there are.
pub(super) fn kinds(characters: impl Iterator<Item = char>) -> usize {
    let mut characters = Vec::from_iter(characters);
    characters.sort_unstable();
    characters.dedup();
    characters.len()
}

/// A word has several kinds of letter, where a row such as `ooxooo` repeats one or two.
fn has_word(line: &str) -> bool {
    line.split(|c: char| !c.is_alphabetic()).any(|letters| {
        let least = if letters.len() <= 3 { 2 } else { 3 };
        !letters.is_ascii() || kinds(letters.chars()) >= least
    })
}

/// Whether a line is unbroken, as `aabbc.` is, and not one capitalised word.
fn is_jumble(line: &str) -> bool {
    let rest = line.strip_prefix(|c: char| c.is_ascii_uppercase());
    let is_word = rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_unbroken = line.bytes().all(|it| it.is_ascii_graphic() && it != b':');
    is_unbroken && !is_word && !is_rule(line)
}

/// A time has a colon, and an ornament repeats one or two marks.
fn is_board_on_one_line(line: &str) -> bool {
    let marks = || line.chars().filter(|c| !c.is_whitespace());
    marks().count() >= 16
        && kinds(marks()) >= 3
        && !(has_word(line) || is_rule(line) || line.contains(':'))
}
