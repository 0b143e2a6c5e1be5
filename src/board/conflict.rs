//! Clues that repeat in a unit, or break a rule.

use std::fmt;

use super::{Board, Shape, Unit, digits, symbols};

/// A digit that repeats in a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Conflict {
    pub unit: Unit,
    pub index: usize,
    pub digit: u8,
    pub cells: Vec<usize>,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = char::from(symbols::symbol(self.digit));
        write!(f, "{symbol} repeats in {} {}", self.unit, self.index + 1)
    }
}

impl Board<'_> {
    /// Whether clues repeat in a unit, or break a rule.
    pub fn has_conflict(self) -> bool {
        self.repeats().iter().flatten().any(|&set| set != 0) || !self.broken_rules().is_empty()
    }

    /// Every conflict: rows first, then columns, then boxes or regions.
    pub fn conflicts(self) -> Vec<Conflict> {
        let repeats = self.repeats();
        let in_unit = |(unit, index): (Unit, usize)| {
            digits(repeats[unit as usize][index]).map(move |digit| {
                let cells = (0..self.cells.len()).filter(|&cell| {
                    self.cells[cell] == digit && self.units_of(cell)[unit as usize] == index
                });
                let cells = cells.collect();
                Conflict { unit, index, digit, cells }
            })
        };
        self.shape.units().flat_map(in_unit).collect()
    }

    /// A sentence about this board's `conflicts`, which names any box shape that would fit.
    pub fn describe_conflicts(self, conflicts: &[Conflict]) -> String {
        if self.rules.is_some() {
            return self.describe_with_rules(conflicts);
        }
        let Some(first) = conflicts.first() else { return String::new() };
        let mut text = and_more(first, conflicts.len(), "conflict");
        let fitting: Vec<String> = Shape::all()
            .filter(|&shape| shape != self.shape && shape.side() == self.shape.side())
            .filter(|&shape| !Board { shape, ..self }.has_conflict())
            .map(|shape| shape.to_string())
            .collect();
        if !fitting.is_empty() {
            let fitting = fitting.join(" or ");
            text += &format!("; the clues fit {fitting} boxes rather than {}", self.shape);
        }
        text
    }

    /// The first conflict and the first broken rule, and how many more there are of each.
    fn describe_with_rules(self, conflicts: &[Conflict]) -> String {
        let repeat = conflicts.first().map(|first| match first.unit {
            Unit::Box if !self.shape.has_boxes() => {
                let symbol = symbols::to_string(&[first.digit]);
                let [row, column, _] = self.units_of(first.cells[0]).map(|index| index + 1);
                format!("{symbol} repeats in the region of r{row}c{column}")
            }
            _ => first.to_string(),
        });
        let broken = self.broken_rules();
        let repeat = repeat.map(|first| and_more(first, conflicts.len(), "conflict"));
        let rule = broken.first().map(|first| and_more(first, broken.len(), "broken rule"));
        repeat.into_iter().chain(rule).collect::<Vec<_>>().join("; ")
    }

    /// The digits that repeat, by kind of unit and index.
    fn repeats(self) -> [[u32; Shape::MAX_SIDE]; 3] {
        let Self { shape, cells, .. } = self;
        let mut seen = [[0; Shape::MAX_SIDE]; 3];
        let mut repeats = seen;
        // Every board without a solution comes here, so this counts its way along and never divides
        // for a cell.
        for (row, cells) in cells.chunks_exact(shape.side()).enumerate() {
            let first_box = row / shape.box_rows() * shape.box_rows();
            for (stack, triad) in cells.chunks_exact(shape.box_cols()).enumerate() {
                for (column, &digit) in (stack * shape.box_cols()..).zip(triad) {
                    let set = (1 << digit) >> 1;
                    for (unit, index) in [row, column, first_box + stack].into_iter().enumerate() {
                        repeats[unit][index] |= seen[unit][index] & set;
                        seen[unit][index] |= set;
                    }
                }
            }
        }
        if let Some(rules) = self.rules {
            let mut seen = [0; Shape::MAX_SIDE];
            repeats[Unit::Box as usize] = seen;
            for (&region, &digit) in rules.regions().iter().zip(cells) {
                let (region, set) = (usize::from(region), (1 << digit) >> 1);
                repeats[Unit::Box as usize][region] |= seen[region] & set;
                seen[region] |= set;
            }
        }
        repeats
    }
}

fn and_more(first: impl fmt::Display, count: usize, noun: &str) -> String {
    match count - 1 {
        0 => first.to_string(),
        1 => format!("{first}, and there is 1 more {noun}"),
        more => format!("{first}, and there are {more} more {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use crate::board::Boards;

    #[test]
    fn every_conflict_is_listed_with_its_cells() {
        let mut boards = Boards::new();
        boards.push_text("11.1 .... ..2. ..2.", None).unwrap();
        let conflicts = boards.get(0).conflicts();
        let listed: Vec<_> = conflicts.iter().map(|c| format!("{c} {:?}", c.cells)).collect();
        assert_eq!(
            listed,
            [
                "1 repeats in row 1 [0, 1, 3]",
                "2 repeats in column 3 [10, 14]",
                "1 repeats in box 1 [0, 1]",
                "2 repeats in box 4 [10, 14]",
            ]
        );
    }

    #[test]
    fn a_board_that_fits_another_box_is_told_which() {
        let mut boards = Boards::new();
        boards.push_text(&format!("1.......1{}", ".".repeat(27)), None).unwrap();
        let board = boards.get(0);
        assert_eq!(
            board.describe_conflicts(&board.conflicts()),
            "1 repeats in box 1; the clues fit 3x2 boxes rather than 2x3"
        );
    }
}
