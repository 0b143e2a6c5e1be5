//! A game in progress: what a player has got wrong, or else where they stand.

use crate::board::{Board, bit};

/// What a player has done to a puzzle. Each list is empty, or has an entry for each cell.
#[derive(Clone, Default)]
pub(crate) struct Game {
    /// A blank where the puzzle has a clue leaves the clue.
    pub cells: Vec<u8>,
    /// Nothing in a cell means that it is not marked yet. A filled cell's marks are passed over.
    pub marks: Vec<u32>,
}

impl Game {
    /// The cells that have a wrong digit, or marks that lack the right one.
    pub fn mistakes(&self, puzzle: Board<'_>, solution: &[u8]) -> Vec<usize> {
        let is_wrong = |&cell: &usize| match self.digit(puzzle, cell) {
            0 => self.allowed(cell) & bit(solution[cell]) == 0,
            digit => digit != solution[cell],
        };
        (0..solution.len()).filter(is_wrong).collect()
    }

    /// The cells and the pencilmarks of the board as it stands.
    pub fn position(&self, puzzle: Board<'_>) -> (Vec<u8>, Vec<u32>) {
        let cells = 0..puzzle.cells.len();
        cells
            .map(|cell| (self.digit(puzzle, cell), puzzle.allowed(cell) & self.allowed(cell)))
            .unzip()
    }

    fn digit(&self, puzzle: Board<'_>, cell: usize) -> u8 {
        self.cells.get(cell).copied().filter(|&digit| digit != 0).unwrap_or(puzzle.cells[cell])
    }

    fn allowed(&self, cell: usize) -> u32 {
        self.marks.get(cell).copied().filter(|&marks| marks != 0).unwrap_or(u32::MAX)
    }
}
