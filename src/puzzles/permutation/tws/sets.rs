//! The sets of a `.tws` file, and the blocks that give a state or a move for each.

use super::super::drawing::Layout;
use super::super::label::Label;
use super::super::mapping::{MOST_POSITIONS, Wide, identity};
use crate::config::{Excerpt, InputError};

/// The words of a line, of which there is at least one.
pub(super) type Line<'a> = Vec<Excerpt<'a>>;
pub(super) type Lines<'a, 'b> = &'b mut dyn Iterator<Item = Line<'a>>;

/// Whether a block is in the newer of the format's two styles. That counts pieces from 0, and gives
/// a move's twists by where the pieces arrive. The older gives them by where they leave.
fn is_newer_style(opening: Excerpt) -> bool {
    matches!(
        opening.as_str(),
        "StartState" | "ScrambleState" | "MoveTransformation"
    )
}

const PIECES_A_ROW: usize = 12;

#[derive(Default)]
pub(super) struct Sets<'a>(Vec<Set<'a>>);

struct Set<'a> {
    name: &'a str,
    pieces: usize,
    orientations: usize,
    first_position: usize,
}

/// What a block says of one set.
struct Entry<'a, 's> {
    set: &'s Set<'a>,
    /// For each place, the piece there as it was written, and counted from 0.
    pieces: Vec<(Excerpt<'a>, usize)>,
    /// For each place, the orientation there, or `None` for `?`.
    twists: Vec<Option<usize>>,
}

pub(super) fn fault(word: Excerpt, cause: impl Into<String>) -> InputError {
    InputError::new(cause).at(word.place())
}

/// Fails unless the line has as many words as `form`.
pub(super) fn expect_words(line: &Line, form: &str) -> Result<(), InputError> {
    let (found, wanted) = (line.len(), form.split(' ').count());
    let cause = || format!("this line has {found} words, but needs {wanted}");
    match found == wanted {
        true => Ok(()),
        false => Err(fault(line[0], cause()).help(format!("write `{form}`"))),
    }
}

/// The lines between `opening` and its `End`.
pub(super) fn block<'a>(
    opening: Excerpt,
    lines: Lines<'a, '_>,
) -> Result<Vec<Line<'a>>, InputError> {
    let mut block = Vec::new();
    for line in lines {
        if line[0].as_str() == "End" {
            return expect_words(&line, "End").map(|()| block);
        }
        block.push(line);
    }
    let cause = format!("this `{}` has no `End`", opening.as_str());
    Err(fault(opening, cause))
}

fn number(word: Excerpt, least: usize, most: usize) -> Result<usize, InputError> {
    let written = word.as_str();
    let number = (written.parse().ok()).filter(|it| (least..=most).contains(it));
    let cause = || format!("`{written}` is not a number from {least} to {most}");
    number.ok_or_else(|| fault(word, cause()))
}

impl<'a> Sets<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn positions(&self) -> usize {
        self.0.last().map_or(0, |set| set.position(set.pieces, 0))
    }

    pub fn add(&mut self, line: &Line<'a>) -> Result<(), InputError> {
        expect_words(line, "Set NAME PIECES ORIENTATIONS")?;
        let name = line[1].as_str();
        if self.0.iter().any(|set| set.name == name) {
            return Err(fault(line[1], format!("there are two sets named `{name}`")));
        }
        self.0.push(Set {
            name,
            pieces: number(line[2], 1, MOST_POSITIONS)?,
            orientations: number(line[3], 1, MOST_POSITIONS)?,
            first_position: self.positions(),
        });
        if self.positions() > MOST_POSITIONS {
            let cause =
                format!("with `{name}` the puzzle has more than {MOST_POSITIONS} positions");
            let mend = "each piece takes a position for each of its orientations";
            return Err(fault(line[1], cause).help(mend));
        }
        Ok(())
    }

    /// Shows one side of each piece, which tells its orientation too.
    pub fn layout(&self) -> Layout {
        let rows = |set: &Set| {
            let places = Vec::from_iter((0..set.pieces).map(|it| set.position(it, 0).to_string()));
            Vec::from_iter(places.chunks(PIECES_A_ROW).map(|row| row.join(" ")))
        };
        Layout::Rows(self.0.iter().flat_map(rows).collect())
    }

    /// Reads the solved state, or a scramble of `solved`. A set that is left out is solved.
    pub fn read_state(
        &self,
        opening: Excerpt,
        lines: Lines<'a, '_>,
        solved: Option<&[Label]>,
    ) -> Result<Vec<Label>, InputError> {
        let in_order = |set| {
            (0..Set::positions(set)).map(move |at| set.label(at / set.orientations, Some(at)))
        };
        let mut labels =
            solved.map_or_else(|| self.0.iter().flat_map(in_order).collect(), <[_]>::to_vec);
        for entry in self.entries(opening, lines)? {
            let set = entry.set;
            let own = &mut labels[set.first_position..][..set.positions()];
            let mut unused = own.to_vec();
            let places = entry.pieces.iter().zip(&entry.twists);
            for (place, (&(word, piece), twist)) in places.clone().enumerate() {
                let (name, written) = (set.name, word.as_str());
                let mut alike = places.clone().filter(|((_, other), _)| *other == piece);
                if set.orientations > 1 && alike.any(|(_, it)| it.is_some() != twist.is_some()) {
                    let cause =
                        format!("only some of the pieces `{written}` have the orientation `?`");
                    return Err(fault(word, cause));
                }
                for side in 0..set.orientations {
                    let label = set.label(piece, twist.map(|twist| twist + side));
                    if let Some(index) = unused.iter().position(|it| *it == label) {
                        unused.swap_remove(index);
                    } else if solved.is_some() {
                        let cause =
                            format!("the solved state of `{name}` has no piece `{written}` left");
                        let mend = "use the solved state's pieces, with `?` for the same ones";
                        return Err(fault(word, cause).help(mend));
                    }
                    own[place * set.orientations + side] = label;
                }
            }
        }
        Ok(labels)
    }

    /// Reads a move, as the position that each position takes its label from.
    pub fn read_move(&self, opening: Excerpt, lines: Lines<'a, '_>) -> Result<Wide, InputError> {
        let mut sources = identity();
        for entry in self.entries(opening, lines)? {
            let set = entry.set;
            let mut is_used = vec![false; set.pieces];
            for (place, &(word, from)) in entry.pieces.iter().enumerate() {
                if from >= set.pieces || std::mem::replace(&mut is_used[from], true) {
                    let (count, name) = (set.pieces, set.name);
                    let cause =
                        format!("a move must list each of the {count} pieces of `{name}` once");
                    return Err(fault(word, cause));
                }
                let turned = if is_newer_style(opening) { place } else { from };
                let Some(twist) = entry.twists[turned] else {
                    return Err(fault(word, "a move cannot have `?` for an orientation"));
                };
                for side in 0..set.orientations {
                    sources[set.position(place, side)] = set.position(from, side + twist) as u8;
                }
            }
        }
        Ok(sources)
    }

    fn entries(
        &self,
        opening: Excerpt,
        lines: Lines<'a, '_>,
    ) -> Result<Vec<Entry<'a, '_>>, InputError> {
        let first = usize::from(!is_newer_style(opening));
        let opens_row = |it: char| it == '?' || it.is_ascii_digit();
        let is_row = |line: &Line| line[0].as_str().starts_with(opens_row);
        let mut entries: Vec<Entry> = Vec::new();
        for lines in block(opening, lines)?.chunk_by(|_, next| is_row(next)) {
            let (word, name) = (lines[0][0], lines[0][0].as_str());
            let Some(set) = self.0.iter().find(|set| set.name == name) else {
                return Err(fault(word, format!("there is no set named `{name}`"))
                    .help("name a set, or close the block with `End`"));
            };
            expect_words(&lines[0], name)?;
            if entries.iter().any(|entry| entry.set.name == name) {
                return Err(fault(word, format!("this block gives `{name}` twice")));
            }
            if !(2..=3).contains(&lines.len()) {
                let cause =
                    format!("`{name}` needs a row of pieces, and may have one of orientations");
                return Err(fault(word, cause));
            }
            if let Some(row) = lines[1..].iter().find(|row| row.len() != set.pieces) {
                let (found, pieces) = (row.len(), set.pieces);
                let cause =
                    format!("this row has {found} numbers, but `{name}` has {pieces} pieces");
                return Err(fault(row[0], cause));
            }
            let piece = |&word| Ok((word, number(word, first, MOST_POSITIONS)? - first));
            let twist = |&word: &Excerpt| match word.as_str() {
                "?" => Ok(None),
                _ => number(word, 0, set.orientations - 1).map(Some),
            };
            let pieces: Result<_, InputError> = lines[1].iter().map(piece).collect();
            entries.push(Entry {
                set,
                pieces: pieces?,
                twists: match lines.get(2) {
                    Some(row) => row.iter().map(twist).collect::<Result<_, _>>()?,
                    None => vec![Some(0); set.pieces],
                },
            });
        }
        Ok(entries)
    }
}

impl Set<'_> {
    fn positions(&self) -> usize {
        self.pieces * self.orientations
    }

    fn position(&self, place: usize, side: usize) -> usize {
        self.first_position + place * self.orientations + side % self.orientations
    }

    /// The label on one side of a piece: `3`, `3+1`, or `3?` where the sides are alike.
    fn label(&self, piece: usize, side: Option<usize>) -> Label {
        let number = piece + 1;
        match side.map(|side| side % self.orientations) {
            None if self.orientations > 1 => format!("{number}?").into(),
            None | Some(0) => number.into(),
            Some(side) => format!("{number}+{side}").into(),
        }
    }
}
