//! A deduction in a player's words.

mod chain;
mod deadly;
mod pattern;
mod rules;

use super::{
    layout::House,
    logic::{Candidate, Deduction, Finding, Grid, Technique, rules::Rulebook},
};
use crate::board::{bit, digits};

/// Puts deductions into words.
#[derive(Clone, Copy)]
pub(super) struct Teller<'a> {
    /// The grid before the step.
    pub grid: &'a Grid,
    /// What the player calls each digit, from 1.
    pub symbols: &'a [String],
    pub rulebook: Option<&'a Rulebook>,
}

impl Teller<'_> {
    pub fn sentence(self, deduction: &Deduction) -> String {
        let Deduction { finding, cells, removals, placement, .. } = deduction;
        let reason = match finding {
            Finding::Pattern(pattern) if placement.is_some() => {
                return self.pattern(*pattern, cells);
            }
            Finding::Pattern(pattern) => self.pattern(*pattern, cells),
            Finding::Deadly(deadly) => self.deadly(deadly, cells),
            Finding::Aligned { size } => self.aligned(cells.split_at(*size), removals),
            Finding::Chain(chain) if deduction.technique == Technique::Trial => {
                self.trial(&chain.branches[0])
            }
            Finding::Chain(chain) => self.chain(chain),
            Finding::Rules { source, before, is_whole } => {
                return self.of_rules(deduction, source, before, *is_whole);
            }
        };
        match placement {
            Some(Candidate { cell, digit }) => {
                format!("{reason}, so {} must be {}.", self.name(*cell), self.symbol(*digit))
            }
            None => format!("{reason}, so remove {}.", self.all_of(removals)),
        }
    }

    fn aligned(self, (base, excluders): (&[usize], &[usize]), removals: &[Candidate]) -> String {
        let with_digits = |&cell: &usize| {
            format!("{} ({})", self.name(cell), self.set(self.grid.candidates(cell), "or"))
        };
        format!(
            "Every way to fill {} with {} repeats a digit or leaves nothing for {}",
            self.names(base.iter().copied()),
            self.any_of(removals),
            list(excluders.iter().map(with_digits), "or"),
        )
    }

    /// What is removed: "5 from r1c2 and r1c3; 7 from r2c2".
    fn all_of(self, candidates: &[Candidate]) -> String {
        self.grouped(candidates, "from", "and").join("; ")
    }

    /// What may hold: "5 in r1c2 or r1c3, or 7 in r2c2".
    fn any_of(self, candidates: &[Candidate]) -> String {
        self.grouped(candidates, "in", "or").join(", or ")
    }

    /// A phrase for each set of cells that have the same digits.
    fn grouped(
        self,
        candidates: &[Candidate],
        preposition: &str,
        conjunction: &str,
    ) -> Vec<String> {
        let mut groups: Vec<(u32, Vec<usize>)> = Vec::new();
        for of_cell in candidates.chunk_by(|a, b| a.cell == b.cell) {
            let own = of_cell.iter().fold(0, |own, candidate| own | bit(candidate.digit));
            match groups.iter_mut().find(|(digits, _)| *digits == own) {
                Some((_, cells)) => cells.push(of_cell[0].cell),
                None => groups.push((own, vec![of_cell[0].cell])),
            }
        }
        let phrase = |(digits, cells): (u32, Vec<usize>)| {
            let cells = list(cells.into_iter().map(|cell| self.name(cell)), conjunction);
            format!("{} {preposition} {cells}", self.set(digits, conjunction))
        };
        groups.into_iter().map(phrase).collect()
    }

    fn house(self, house: House) -> String {
        self.grid.layout.name(house)
    }

    fn names(self, cells: impl Iterator<Item = usize>) -> String {
        list(cells.map(|cell| self.name(cell)), "and")
    }

    /// The short form that players use among many cells.
    fn name(self, cell: usize) -> String {
        let [row, column, _] = self.grid.shape().units_of(cell);
        format!("r{}c{}", row + 1, column + 1)
    }

    fn symbol(&self, digit: u8) -> &str {
        &self.symbols[usize::from(digit) - 1]
    }

    fn set(self, set: u32, conjunction: &str) -> String {
        list(digits(set).map(|digit| self.symbol(digit).to_owned()), conjunction)
    }
}

/// "a", "a and b", "a, b and c".
fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
