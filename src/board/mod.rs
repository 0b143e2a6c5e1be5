//! Shapes, symbols, rules and checked boards.
//!
//! A cell is a byte: 0 for a blank, or a digit from 1 to the board's side. A set of digits is a
//! `u32` in which bit 0 stands for the digit 1.

mod boards;
mod conflict;
mod error;
mod rules;
mod shape;
pub(crate) mod symbols;

pub use boards::Boards;
pub(crate) use conflict::Conflict;
pub use error::BoardError;
pub(crate) use rules::{Constraint, Relation, Rule, RuleError, RuleKind, Rules, Stated};
pub use shape::Shape;
pub(crate) use shape::Unit;

/// A view of one board whose size and digits fit its shape. Its clues may still conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Board<'a> {
    pub shape: Shape,
    pub cells: &'a [u8],
    /// Pencilmarks: the digits allowed in each cell.
    pub marks: Option<&'a [u32]>,
    /// Regions and rules, which are for this shape.
    pub rules: Option<&'a Rules>,
}

impl<'a> Board<'a> {
    /// A board without pencilmarks or rules, from cells that are known to fit `shape`.
    #[inline(always)]
    pub fn new(shape: Shape, cells: &'a [u8]) -> Self {
        debug_assert_eq!(cells.len(), shape.cells());
        Self { shape, cells, marks: None, rules: None }
    }

    #[inline(always)]
    pub fn clue_count(self) -> u32 {
        // Byte-wide sums vectorise best, and a run this long cannot overflow one.
        let (runs, rest) = self.cells.as_chunks::<224>();
        let count = |cells: &[u8]| u32::from(cells.iter().map(|&cell| cell.min(1)).sum::<u8>());
        runs.iter().map(|run| count(run)).sum::<u32>() + count(rest)
    }

    pub fn is_complete(self) -> bool {
        !self.cells.contains(&0)
    }

    /// The digits that the cell's own clue and pencilmarks allow, whatever its peers hold.
    pub fn allowed(self, cell: usize) -> u32 {
        let by_clue = match self.cells[cell] {
            0 => self.shape.all_digits(),
            digit => bit(digit),
        };
        self.marks.map_or(by_clue, |marks| by_clue & marks[cell])
    }

    /// The row, the column, and the region or box of a cell.
    pub fn units_of(self, cell: usize) -> [usize; 3] {
        let [row, column, block] = self.shape.units_of(cell);
        [row, column, self.rules.map_or(block, |rules| rules.regions()[cell].into())]
    }

    /// The cells where `answer` changes or blanks one of this board's clues.
    pub fn changed_clues(self, answer: Board<'_>) -> Vec<u32> {
        (0..self.cells.len())
            .filter(|&cell| self.cells[cell] != 0 && self.cells[cell] != answer.cells[cell])
            .map(|cell| cell as u32)
            .collect()
    }
}

/// The set that holds only `digit`.
pub(crate) const fn bit(digit: u8) -> u32 {
    1 << (digit - 1)
}

/// The digits of a set, in rising order.
pub(crate) fn digits(mut set: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let digit = (set != 0).then(|| set.trailing_zeros() as u8 + 1)?;
        set &= set - 1;
        Some(digit)
    })
}
