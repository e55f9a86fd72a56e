//! An outside puzzle: take a knight from one square to another.

use puzzle_search::config::{InputError, Square};
use puzzle_search::plugin::{Host, Plugin, Presentation};
use puzzle_search::{Backward, Heuristic, Puzzle, Reversed, offer};

#[derive(serde::Deserialize)]
pub struct Knight {
    side: usize,
    from: Square,
    to: Square,
    /// Makes the heuristic forget that a leap covers three squares, for `check` to find.
    #[serde(default)]
    careless: bool,
}

impl Puzzle for Knight {
    type State = Square;
    type Move = Square;

    fn starts(&self) -> impl IntoIterator<Item = Square> {
        [self.from]
    }

    fn successors(&self, at: &Square, mut visit: impl FnMut(Square, Square)) {
        let near = |line: usize| line.saturating_sub(2)..self.side.min(line + 3);
        for column in near(at.column()) {
            for rank in near(at.rank()) {
                if column.abs_diff(at.column()) * rank.abs_diff(at.rank()) == 2 {
                    let next = Square::new(column, rank);
                    visit(next, next);
                }
            }
        }
    }

    fn is_goal(&self, at: &Square) -> bool {
        *at == self.to
    }

    fn heuristic(&self) -> Option<impl Heuristic<Square>> {
        offer::consistent_heuristic(self, |at| {
            let apart = at.column().abs_diff(self.to.column()) + at.rank().abs_diff(self.to.rank());
            apart.div_ceil(if self.careless { 1 } else { 3 })
        })
    }

    fn backward(&self) -> Option<impl Backward<Square>> {
        Some(Reversed::new(self, [self.to]))
    }
}

impl Presentation for Knight {
    fn draw(&self, at: &Square) -> String {
        format!("knight on {at}")
    }

    fn write_move(&self, _: &Square, to: &Square) -> String {
        format!("N{to}")
    }
}

impl Plugin for Knight {
    const NAME: &'static str = "knight";
    const SUMMARY: &'static str = "The fewest leaps between two squares";
    const EXAMPLE: &'static str = r#"Knight(side: 8, from: "a1", to: "h8")"#;

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        for (field, square) in [("from", self.from), ("to", self.to)] {
            if square.column().max(square.rank()) >= self.side {
                return Err(InputError::new(format!("{square} is off the board")).at(field));
            }
        }
        Ok(host.accept(self))
    }
}
