//! The sets of a `.tws` file, and the blocks that give a state or a move for each.

use super::super::label::Label;
use super::super::mapping::{MOST_POSITIONS, Wide, identity};
use super::super::presentation::Layout;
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

fn fault(word: Excerpt, cause: String) -> InputError {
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
    Err(fault(
        opening,
        format!("this `{}` has no `End`", opening.as_str()),
    ))
}

fn number(word: Excerpt, least: usize, most: usize) -> Result<usize, InputError> {
    let number = word
        .as_str()
        .parse()
        .ok()
        .filter(|it| (least..=most).contains(it));
    number.ok_or_else(|| {
        fault(
            word,
            format!("`{}` is not a number from {least} to {most}", word.as_str()),
        )
    })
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
        match self.positions() {
            ..=MOST_POSITIONS => Ok(()),
            _ => Err(fault(line[1], format!("with `{name}` the puzzle has more than {MOST_POSITIONS} positions, which is not supported"))
                .help("each piece takes a position for each of its orientations")),
        }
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
        for Entry {
            set,
            pieces,
            twists,
        } in self.entries(opening, lines)?
        {
            let own = &mut labels[set.first_position..][..set.positions()];
            let mut unused = own.to_vec();
            for (place, (&(word, piece), twist)) in pieces.iter().zip(&twists).enumerate() {
                let mut alike = pieces
                    .iter()
                    .zip(&twists)
                    .filter(|((_, other), _)| *other == piece);
                if set.orientations > 1
                    && alike.any(|(_, other)| other.is_some() != twist.is_some())
                {
                    return Err(fault(
                        word,
                        format!(
                            "only some of the pieces `{}` have the orientation `?`",
                            word.as_str()
                        ),
                    ));
                }
                for side in 0..set.orientations {
                    let label = set.label(piece, twist.map(|twist| twist + side));
                    match unused.iter().position(|it| *it == label) {
                        Some(index) => drop(unused.swap_remove(index)),
                        None if solved.is_some() => {
                            let cause = format!(
                                "the solved state of `{}` has no piece `{}` left for this place",
                                set.name,
                                word.as_str()
                            );
                            return Err(fault(word, cause).help(
                                "use the solved state's pieces, with `?` for the same ones",
                            ));
                        }
                        None => {}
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
        for Entry {
            set,
            pieces,
            twists,
        } in self.entries(opening, lines)?
        {
            let mut is_used = vec![false; set.pieces];
            for (place, &(word, from)) in pieces.iter().enumerate() {
                if is_used
                    .get_mut(from)
                    .is_none_or(|it| std::mem::replace(it, true))
                {
                    let cause = format!(
                        "a move lists each of the {} pieces of `{}` once, which leaves no room for this `{}`",
                        set.pieces,
                        set.name,
                        word.as_str()
                    );
                    return Err(fault(word, cause));
                }
                let twist = twists[if is_newer_style(opening) { place } else { from }];
                let twist = twist.ok_or_else(|| {
                    fault(word, "a move cannot have `?` for an orientation".into())
                })?;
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
        let is_row = |line: &Line| {
            line[0]
                .as_str()
                .starts_with(|it: char| it == '?' || it.is_ascii_digit())
        };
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
                return Err(fault(
                    word,
                    format!("`{name}` needs a row of pieces, and may have a row of orientations"),
                ));
            }
            if let Some(row) = lines[1..].iter().find(|row| row.len() != set.pieces) {
                return Err(fault(
                    row[0],
                    format!(
                        "this row has {} numbers, but `{name}` has {} pieces",
                        row.len(),
                        set.pieces
                    ),
                ));
            }
            let piece = |&word| Ok((word, number(word, first, MOST_POSITIONS)? - first));
            let twist = |&word: &Excerpt| match word.as_str() {
                "?" => Ok(None),
                _ => number(word, 0, set.orientations - 1).map(Some),
            };
            entries.push(Entry {
                set,
                pieces: lines[1]
                    .iter()
                    .map(piece)
                    .collect::<Result<_, InputError>>()?,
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
