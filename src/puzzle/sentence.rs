//! A deduction in a player's words.

use super::logic::{Candidate, Grid, Pattern, members};
use crate::board::{Unit, bit, digits, symbols};

/// What a step rests on and what it did.
pub(super) struct Facts<'a> {
    /// The grid after the step.
    pub grid: &'a Grid,
    pub cells: &'a [usize],
    pub removals: &'a [Candidate],
}

impl Facts<'_> {
    pub fn sentence(&self, pattern: Pattern) -> String {
        let cells = self.names(self.cells.iter().copied());
        let reason = match pattern {
            Pattern::NakedSingle(Candidate { cell, digit }) => {
                let (place, digit) = (self.place(cell), symbol(digit));
                return format!(
                    "The cell at {place} must be {digit}, its only remaining candidate."
                );
            }
            Pattern::HiddenSingle(Candidate { cell, digit }, house) => {
                let (place, digit) = (self.place(cell), symbol(digit));
                return format!("The only place left for {digit} in {house} is {place}.");
            }
            Pattern::Locked { digit, base, cover } => {
                format!("Every place for {} in {base} ({cells}) lies in {cover}", symbol(digit))
            }
            Pattern::Naked { house, digits, .. } => {
                format!("Cells {cells} of {house} must hold {} between them", set(digits, "and"))
            }
            Pattern::Hidden { house, digits, .. } => format!(
                "The only places for {} in {house} are {cells}, which have no room for more",
                set(digits, "and")
            ),
            Pattern::Fish { digit, unit, bases, covers } => {
                let across = if unit == Unit::Row { Unit::Column } else { Unit::Row };
                let (digit, bases, covers) = (symbol(digit), lines(bases), lines(covers));
                format!(
                    "Every place for {digit} in {unit}s {bases} lies in {across}s {covers}, \
                     which then have no {digit} left for another {unit}"
                )
            }
            Pattern::Wing { digit, pivot, pincers } => self.wing(digit, pivot, pincers),
        };
        format!("{reason}, so remove {}.", self.removed())
    }

    /// Goes through the pivot's candidates. A wing removes nothing from its own cells.
    fn wing(&self, digit: u8, pivot: usize, pincers: [usize; 2]) -> String {
        let [first, second] = pincers.map(|cell| {
            let shared = set(self.grid.candidates(cell) & !bit(digit), "or");
            format!("if it is {shared} then {} is {}", self.name(cell), symbol(digit))
        });
        let own = self.grid.candidates(pivot);
        let holders = if own & bit(digit) == 0 { "those two" } else { "the three" };
        format!(
            "Cell {} can only be {}; {first}, and {second}; one of {holders} is always {}",
            self.name(pivot),
            set(own, "or"),
            symbol(digit)
        )
    }

    /// The removals, with the cells that lose the same digits named together.
    fn removed(&self) -> String {
        let mut groups: Vec<(u32, Vec<usize>)> = Vec::new();
        for of_cell in self.removals.chunk_by(|a, b| a.cell == b.cell) {
            let lost = of_cell.iter().fold(0, |lost, removal| lost | bit(removal.digit));
            match groups.iter_mut().find(|(digits, _)| *digits == lost) {
                Some((_, cells)) => cells.push(of_cell[0].cell),
                None => groups.push((lost, vec![of_cell[0].cell])),
            }
        }
        let phrase = |(lost, cells): (u32, Vec<usize>)| {
            format!("{} from {}", set(lost, "and"), self.names(cells.into_iter()))
        };
        groups.into_iter().map(phrase).collect::<Vec<_>>().join("; ")
    }

    fn names(&self, cells: impl Iterator<Item = usize>) -> String {
        list(cells.map(|cell| self.name(cell)), "and")
    }

    /// The short form that players use among many cells.
    fn name(&self, cell: usize) -> String {
        let [row, column, _] = self.grid.shape().units_of(cell);
        format!("r{}c{}", row + 1, column + 1)
    }

    /// The long form, for the steps that a beginner meets.
    fn place(&self, cell: usize) -> String {
        let [row, column, _] = self.grid.shape().units_of(cell);
        format!("row {}, column {}", row + 1, column + 1)
    }
}

fn symbol(digit: u8) -> char {
    symbols::symbol(digit).into()
}

fn set(set: u32, conjunction: &str) -> String {
    list(digits(set).map(|digit| symbol(digit).to_string()), conjunction)
}

fn lines(set: u32) -> String {
    list(members(set).map(|line| (line + 1).to_string()), "and")
}

/// "a", "a and b", "a, b and c".
fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
