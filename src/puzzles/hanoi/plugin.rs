//! Hanoi as a plug-in, and its drawings. Discs are numbered from 1, the smallest.

use super::{Hanoi, HanoiConfig, Towers};
use crate::config::InputError;
use crate::plugin::{
    Cell, Colour, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};

impl Plugin for HanoiConfig {
    const NAME: &'static str = "hanoi";
    const SUMMARY: &'static str = "The Towers of Hanoi, on three pegs or more";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/hanoi/reve.ron");

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(match self.layout()?.words() {
            1 => host.accept(Hanoi::<1>::sized(&self)?),
            _ => host.accept(Hanoi::<8>::sized(&self)?),
        })
    }
}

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
            let discs = String::from_iter(stack.iter().map(|disc| format!(" {disc}")));
            format!("{peg:>digits$} |{discs}")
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
        let tile = |disc: usize| {
            let colour = Colour::Series(disc as u32 - 1);
            Piece::new(Shape::Tile).group(disc as u32).colour(colour)
        };
        let cell = |row, column: usize| {
            let Some(level) = discs.checked_sub(row) else {
                return Cell::new(Ground::Wall);
            };
            let off_centre = (column % pitch).abs_diff(reach(discs));
            let disc = stacks[column / pitch].get(level).copied();
            let disc = disc.filter(|&disc| off_centre <= reach(disc));
            match off_centre {
                0 => Cell::new(Ground::Post).with(disc.map(|disc| tile(disc).label(disc))),
                _ => Cell::new(Ground::Outside).with(disc.map(tile)),
            }
        };
        Some(Picture::from_fn(pegs * pitch - 1, discs + 2, cell))
    }
}
