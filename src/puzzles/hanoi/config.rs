//! What a file says, and the checks on it.

use serde::Deserialize;

use super::towers::Layout;
use crate::config::{InputError, Place};

const MAX_PEGS: usize = 255;
const MAX_DISCS: usize = 64;

/// Some discs on some pegs. Pegs count from 1.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Hanoi", deny_unknown_fields)]
#[non_exhaustive]
pub struct HanoiConfig {
    /// How many pegs there are, from 3 to 255.
    pub pegs: usize,
    /// How many discs there are, from 1 to 64.
    pub discs: usize,
    /// Each disc's peg at the start, smallest disc first. The default is the first peg.
    #[serde(default)]
    pub start: Option<Vec<usize>>,
    /// Each disc's peg in the goal, smallest disc first. The default is the last peg.
    #[serde(default)]
    pub goal: Option<Vec<usize>>,
}

impl HanoiConfig {
    /// Takes every disc from the first peg to the last.
    pub fn new(pegs: usize, discs: usize) -> Self {
        Self {
            pegs,
            discs,
            start: None,
            goal: None,
        }
    }

    /// Sets each disc's peg at the start, smallest disc first.
    #[must_use]
    pub fn start(mut self, pegs: impl IntoIterator<Item = usize>) -> Self {
        self.start = Some(pegs.into_iter().collect());
        self
    }

    /// Sets each disc's peg in the goal, smallest disc first.
    #[must_use]
    pub fn goal(mut self, pegs: impl IntoIterator<Item = usize>) -> Self {
        self.goal = Some(pegs.into_iter().collect());
        self
    }

    /// The layout, the start and the goal.
    pub(super) fn read(&self) -> Result<(Layout, Vec<u8>, Vec<u8>), InputError> {
        let counts = [
            ("pegs", self.pegs, 3, MAX_PEGS),
            ("discs", self.discs, 1, MAX_DISCS),
        ];
        for (field, count, least, most) in counts {
            if !(least..=most).contains(&count) {
                let error = InputError::new(format!("the number of {field} is {count}"));
                return Err(error
                    .at(field)
                    .help(format!("use from {least} to {most} {field}")));
            }
        }
        Ok((
            Layout::new(self.pegs, self.discs),
            self.placing("start", self.start.as_deref(), 1)?,
            self.placing("goal", self.goal.as_deref(), self.pegs)?,
        ))
    }

    fn placing(
        &self,
        field: &str,
        listed: Option<&[usize]>,
        default: usize,
    ) -> Result<Vec<u8>, InputError> {
        let stacked = vec![default; self.discs];
        let listed = listed.unwrap_or(&stacked);
        if listed.len() != self.discs {
            let (count, discs) = (listed.len(), self.discs);
            let cause = format!("`{field}` has length {count}, but `discs` is {discs}");
            let mend = "list each disc's peg, smallest disc first";
            return Err(InputError::new(cause).at(field).help(mend));
        }
        let check = |(disc, &peg): (usize, &usize)| {
            if (1..=self.pegs).contains(&peg) {
                return Ok((peg - 1) as u8);
            }
            Err(InputError::new(format!("there is no peg {peg}"))
                .at(Place::field(field).index(disc))
                .help(format!("pegs count from 1 to {}", self.pegs)))
        };
        listed.iter().enumerate().map(check).collect()
    }
}
