//! Singles, subsets, fish and wings.

use super::{Teller, list};
use crate::{
    board::{Unit, bit},
    puzzle::logic::{Candidate, Pattern, members},
};

impl Teller<'_> {
    /// The reason for a pattern's removals, or a single's whole sentence.
    pub(super) fn pattern(self, pattern: Pattern, cells: &[usize]) -> String {
        let cells = self.names(cells.iter().copied());
        match pattern {
            Pattern::NakedSingle(Candidate { cell, digit }) => {
                let (place, digit) = (self.place(cell), self.symbol(digit));
                format!("The cell at {place} must be {digit}, its only remaining candidate.")
            }
            Pattern::HiddenSingle(Candidate { cell, digit }, house) => {
                let (place, digit) = (self.place(cell), self.symbol(digit));
                format!("The only place left for {digit} in {} is {place}.", self.house(house))
            }
            Pattern::Locked { digit, base, cover } => {
                let (base, cover) = (self.house(base), self.house(cover));
                format!(
                    "Every place for {} in {base} ({cells}) lies in {cover}",
                    self.symbol(digit)
                )
            }
            Pattern::Naked { house, digits, .. } => {
                let house = self.house(house);
                format!(
                    "Cells {cells} of {house} must hold {} between them",
                    self.set(digits, "and")
                )
            }
            Pattern::Hidden { house, digits, .. } => format!(
                "The only places for {} in {} are {cells}, which have no room for more",
                self.set(digits, "and"),
                self.house(house)
            ),
            Pattern::Fish { digit, unit, bases, covers } => {
                let across = if unit == Unit::Row { Unit::Column } else { Unit::Row };
                let (digit, bases, covers) = (self.symbol(digit), lines(bases), lines(covers));
                format!(
                    "Every place for {digit} in {unit}s {bases} lies in {across}s {covers}, \
                     which then have no {digit} left for another {unit}"
                )
            }
            Pattern::Wing { digit, pivot, pincers } => self.wing(digit, pivot, pincers),
        }
    }

    /// Goes through the pivot's candidates.
    fn wing(self, digit: u8, pivot: usize, pincers: [usize; 2]) -> String {
        let [first, second] = pincers.map(|cell| {
            let shared = self.set(self.grid.candidates(cell) & !bit(digit), "or");
            format!("if it is {shared} then {} is {}", self.name(cell), self.symbol(digit))
        });
        let own = self.grid.candidates(pivot);
        let holders = if own & bit(digit) == 0 { "those two" } else { "the three" };
        format!(
            "Cell {} can only be {}; {first}, and {second}; one of {holders} is always {}",
            self.name(pivot),
            self.set(own, "or"),
            self.symbol(digit)
        )
    }

    /// The long form of a cell's name, for the steps that a beginner meets.
    fn place(self, cell: usize) -> String {
        let [row, column, _] = self.grid.shape().units_of(cell);
        format!("row {}, column {}", row + 1, column + 1)
    }
}

fn lines(set: u32) -> String {
    list(members(set).map(|line| (line + 1).to_string()), "and")
}
