//! Clues that repeat in a unit.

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
    pub fn has_conflict(self) -> bool {
        self.repeats().iter().flatten().any(|&set| set != 0)
    }

    /// Every conflict: rows first, then columns, then boxes.
    pub fn conflicts(self) -> Vec<Conflict> {
        let repeats = self.repeats();
        let in_unit = |(unit, index): (Unit, usize)| {
            digits(repeats[unit as usize][index]).map(move |digit| {
                let cells = self.shape.unit_cells(unit, index);
                let cells = cells.filter(|&cell| self.cells[cell] == digit).collect();
                Conflict { unit, index, digit, cells }
            })
        };
        self.shape.units().flat_map(in_unit).collect()
    }

    /// A sentence about this board's `conflicts`, which names any box shape that would fit.
    pub fn describe_conflicts(self, conflicts: &[Conflict]) -> String {
        let mut text = match conflicts {
            [] => return String::new(),
            [only] => only.to_string(),
            [first, _] => format!("{first}, and there is 1 more conflict"),
            [first, rest @ ..] => format!("{first}, and there are {} more conflicts", rest.len()),
        };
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
        repeats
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
