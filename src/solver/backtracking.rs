//! The textbook search: cells row by row, digits in rising order.

use super::{
    Options,
    budget::Budget,
    tally::{Tally, Unwind},
};
use crate::board::{Board, Constraint, Shape, bit, digits};

/// A call takes nanoseconds, so the clock is read only once in this many.
const CALLS_PER_CHECK: u64 = 4096;

/// Searches a board whose clues do not conflict.
pub(super) fn search(
    board: Board<'_>,
    options: &Options,
    tally: &mut Tally,
    budget: &mut Budget<'_>,
) -> Result<(), Unwind> {
    // Pencilmarks that leave a cell nothing make the root a dead end.
    if (0..board.cells.len()).any(|cell| board.allowed(cell) == 0) {
        tally.stats.backtrack_count += 1;
        return Ok(tally.enter(options)?);
    }
    let (grid, checks) = (Grid::new(board), Checks::new(board));
    Backtracking { board, grid, checks, options, tally, budget }.fill(0, 0)
}

struct Backtracking<'a, 'w> {
    board: Board<'a>,
    grid: Grid,
    checks: Option<Checks>,
    options: &'a Options,
    tally: &'a mut Tally,
    budget: &'a mut Budget<'w>,
}

impl Backtracking<'_, '_> {
    /// Visits every way to fill the cells from `cell` on, while `depth` choices are open.
    fn fill(&mut self, cell: usize, depth: u32) -> Result<(), Unwind> {
        self.count_call()?;
        if cell == self.grid.cells.len() {
            return Ok(self.tally.solution(self.options, |kept| kept.extend(&self.grid.cells))?);
        }
        if self.board.cells[cell] != 0 {
            return self.fill(cell + 1, depth);
        }

        let mut allowed = self.board.allowed(cell) & !self.grid.seen_from(cell);
        if let Some(checks) = &mut self.checks {
            allowed = checks.narrow(&mut self.grid.cells, cell, allowed, self.budget)?;
        }
        if allowed == 0 {
            self.tally.stats.backtrack_count += 1;
        }
        for digit in digits(allowed) {
            let has_alternative = allowed >> digit != 0;
            if has_alternative {
                self.tally.guess(depth + 1);
            }
            self.grid.place(cell, digit);
            self.fill(cell + 1, depth + u32::from(has_alternative))?;
            self.grid.erase(cell, digit);
        }
        Ok(())
    }

    fn count_call(&mut self) -> Result<(), Unwind> {
        self.tally.enter(self.options)?;
        if self.tally.stats.recursion_count.is_multiple_of(CALLS_PER_CHECK) {
            self.budget.check()?;
        }
        Ok(())
    }
}

/// The constraints of a board's rules, each tried whenever one of its cells is filled.
struct Checks {
    side: usize,
    constraints: Vec<Constraint>,
    by_cell: Vec<Vec<usize>>,
    /// The cells read since the clock was.
    work: usize,
}

impl Checks {
    fn new(board: Board<'_>) -> Option<Self> {
        let (mut constraints, mut by_cell) =
            (Vec::new(), vec![Vec::new(); board.rules?.shape().cells()]);
        board.rules?.lower(|_, _, constraint| {
            for &cell in constraint.cells() {
                by_cell[usize::from(cell)].push(constraints.len());
            }
            constraints.push(constraint);
        });
        Some(Self { side: board.shape.side(), constraints, by_cell, work: 0 })
    }

    /// Those of the `allowed` digits that break no constraint in a blank cell.
    fn narrow(
        &mut self,
        cells: &mut [u8],
        cell: usize,
        mut allowed: u32,
        budget: &mut Budget<'_>,
    ) -> Result<u32, Unwind> {
        for constraint in self.by_cell[cell].iter().map(|&index| &self.constraints[index]) {
            for digit in digits(allowed) {
                cells[cell] = digit;
                if constraint.is_broken(cells, self.side) {
                    allowed ^= bit(digit);
                }
                self.work += constraint.cells().len();
            }
            if self.work as u64 >= CALLS_PER_CHECK {
                self.work = 0;
                budget.check()?;
            }
        }
        cells[cell] = 0;
        Ok(allowed)
    }
}

/// The cells, and the digits that each row, column, and box or region holds.
struct Grid {
    cells: Vec<u8>,
    units_of: Vec<[usize; 3]>,
    held: [[u32; Shape::MAX_SIDE]; 3],
}

impl Grid {
    fn new(board: Board<'_>) -> Self {
        let mut grid = Self {
            cells: vec![0; board.cells.len()],
            units_of: (0..board.cells.len()).map(|cell| board.units_of(cell)).collect(),
            held: Default::default(),
        };
        let clues = board.cells.iter().enumerate().filter(|(_, digit)| **digit != 0);
        clues.for_each(|(cell, &digit)| grid.place(cell, digit));
        grid
    }

    fn seen_from(&self, cell: usize) -> u32 {
        let [row, column, block] = self.units_of[cell];
        self.held[0][row] | self.held[1][column] | self.held[2][block]
    }

    fn place(&mut self, cell: usize, digit: u8) {
        self.cells[cell] = digit;
        for (held, unit) in self.held.iter_mut().zip(self.units_of[cell]) {
            held[unit] |= bit(digit);
        }
    }

    fn erase(&mut self, cell: usize, digit: u8) {
        self.cells[cell] = 0;
        for (held, unit) in self.held.iter_mut().zip(self.units_of[cell]) {
            held[unit] &= !bit(digit);
        }
    }
}
