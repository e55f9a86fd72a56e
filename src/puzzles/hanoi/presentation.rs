//! Drawing the pegs. Discs are numbered from 1, the smallest.

use super::{Hanoi, Towers};
use crate::plugin::{Cell, Colour, Configs, Ground, Picture, Piece, Presentation, Shape};

/// Past this many columns, a picture draws each disc as one numbered square.
const WIDEST_PICTURE: usize = 80;

impl<const WORDS: usize> Hanoi<WORDS> {
    /// The discs on each peg, from the bottom up.
    fn stacks(&self, towers: &Towers<WORDS>) -> Vec<Vec<usize>> {
        let mut stacks = vec![Vec::new(); self.layout.pegs];
        for (disc, peg) in self.pegs(towers).into_iter().enumerate().rev() {
            stacks[peg - 1].push(disc + 1);
        }
        stacks
    }
}

impl<const WORDS: usize> Presentation for Hanoi<WORDS> {
    fn draw(&self, towers: &Towers<WORDS>) -> String {
        let digits = self.layout.pegs.to_string().len();
        let line = |(stack, peg): (Vec<usize>, usize)| {
            let post = format!("{peg:>digits$} |");
            stack
                .iter()
                .fold(post, |line, disc| format!("{line} {disc}"))
        };
        let lines: Vec<_> = self.stacks(towers).into_iter().zip(1..).map(line).collect();
        lines.join("\n")
    }

    fn configs(&self) -> Configs<'_, Self> {
        let (pegs, discs) = (self.layout.pegs, self.layout.discs);
        Configs::new(move |start| {
            let (start, goal) = (self.pegs(start), self.pegs(&self.goal));
            format!("Hanoi(pegs: {pegs}, discs: {discs}, start: {start:?}, goal: {goal:?})")
        })
    }

    fn picture(&self, towers: &Towers<WORDS>) -> Option<Picture> {
        let (pegs, discs) = (self.layout.pegs, self.layout.discs);
        let to_scale = pegs * 2 * discs <= WIDEST_PICTURE;
        let reach = |disc: usize| if to_scale { disc - 1 } else { 0 };
        let pitch = 2 * reach(discs) + 2;
        let stacks = self.stacks(towers);
        Some(Picture::from_fn(
            pegs * pitch - 1,
            discs + 2,
            |row, column| {
                let Some(level) = discs.checked_sub(row) else {
                    return Cell::new(Ground::Wall);
                };
                let off_centre = (column % pitch).abs_diff(reach(discs));
                let disc = stacks[column / pitch].get(level);
                let piece = disc
                    .filter(|&&disc| off_centre <= reach(disc))
                    .map(|&disc| {
                        let colour = Colour::Series(disc as u32 - 1);
                        let piece = Piece::new(Shape::Tile).group(disc as u32).colour(colour);
                        if off_centre == 0 {
                            piece.label(disc)
                        } else {
                            piece
                        }
                    });
                let ground = if off_centre == 0 {
                    Ground::Post
                } else {
                    Ground::Outside
                };
                Cell::new(ground).with(piece)
            },
        ))
    }
}
