//! A deduction of any technique.

use super::{Candidate, Grid, Pattern, Technique, chains::Chain, deadly::Deadly, rules::Source};

pub(in crate::puzzle) struct Deduction {
    pub technique: Technique,
    /// Its rating on Sudoku Explainer's scale, in tenths. A pattern within a chain has none.
    pub tenths: u8,
    pub finding: Finding,
    /// The cells that justify it.
    pub cells: Vec<usize>,
    pub placement: Option<Candidate>,
    /// In reading order.
    pub removals: Vec<Candidate>,
}

pub(in crate::puzzle) enum Finding {
    Pattern(Pattern),
    Deadly(Deadly),
    /// The first `size` cells cannot be filled so as to use a removed candidate. They would repeat
    /// a digit, or empty one of the other cells.
    Aligned {
        size: usize,
    },
    Chain(Chain),
    /// What a rule or a sum allows, when each cell has the digit or the candidates of `before`.
    Rules {
        source: Source,
        before: Vec<u32>,
        /// Within a trial, it has only the removals that the trial needs.
        is_whole: bool,
    },
}

impl Deduction {
    /// A deduction that removes candidates, if it has any to remove.
    pub fn removing(
        technique: Technique,
        tenths: u8,
        finding: Finding,
        cells: Vec<usize>,
        mut removals: Vec<Candidate>,
    ) -> Option<Self> {
        removals.sort_unstable();
        (!removals.is_empty()).then_some(Self {
            technique,
            tenths,
            finding,
            cells,
            placement: None,
            removals,
        })
    }

    pub fn of_pattern(grid: &Grid, technique: Technique, pattern: Pattern) -> Self {
        let mut removals = Vec::new();
        pattern.removals(grid, &mut removals);
        removals.sort_unstable();
        let (cells, placement) = (pattern.cells(grid), pattern.placement());
        Self {
            technique,
            tenths: 0,
            finding: Finding::Pattern(pattern),
            cells,
            placement,
            removals,
        }
    }

    pub fn apply(&self, grid: &mut Grid) {
        self.removals.iter().for_each(|&candidate| grid.remove(candidate));
        if let Some(candidate) = self.placement {
            grid.place(candidate);
        }
    }
}
