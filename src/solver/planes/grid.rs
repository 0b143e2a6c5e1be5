//! The candidates of every board, and the sweep that narrows them.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read both ways")]

use super::plane::Plane;
use crate::solver::{
    bits::{any, at_least_two, three},
    classic::{self, CELLS, Columns, SIDE, Triad, Triads},
};

pub(super) struct Grid<P> {
    /// By digit, and then by cell.
    pub candidates: [[P; CELLS]; SIDE],
    pub settled: [P; CELLS],
    /// For each digit, the columns in which it is settled.
    columns: [Columns<P>; SIDE],
    /// What the stack in hand tells of each digit.
    triads: [Triads<Triad<P>>; SIDE],
}

/// The boards of which a sweep has found these things.
pub(super) struct Swept<P> {
    pub dead: P,
    /// It has settled a cell.
    pub moved: P,
    /// No cell is open.
    pub full: P,
}

impl<P: Plane> Grid<P> {
    pub fn new(none: P) -> Self {
        Self {
            candidates: [[none; CELLS]; SIDE],
            settled: [none; CELLS],
            columns: [[[none; 3]; 3]; SIDE],
            triads: [[[Triad { support: none, hidden: none }; 3]; 3]; SIDE],
        }
    }

    /// A cell's candidates, in threes.
    #[inline(always)]
    pub fn cell(&self, cell: usize) -> [[P; 3]; 3] {
        three!(|high| three!(|low| self.candidates[high * 3 + low][cell]))
    }

    #[inline(always)]
    pub fn sweep(&mut self, none: P) -> Swept<P> {
        let mut swept = Swept { dead: none, moved: none, full: !none };
        for (digit, columns) in self.candidates.iter_mut().zip(&mut self.columns) {
            let bands = classic::narrow_bands(digit, &self.settled, none);
            *columns = bands.columns;
            swept.dead = swept.dead | !bands.alive;
        }
        for stack in 0..3 {
            for digit in 0..SIDE {
                let (cells, triads) = (&self.candidates[digit], &mut self.triads[digit]);
                let alive = classic::survey_stack(cells, &self.columns[digit], stack, triads);
                swept.dead = swept.dead | !alive;
            }
            for column in 0..3 {
                for band in 0..3 {
                    let first = band * 3 * SIDE + stack * 3 + column;
                    three!(|line| self.narrow_cell(first + line * SIDE, column, band, &mut swept));
                }
            }
        }
        swept
    }

    #[inline(always)]
    fn narrow_cell(&mut self, cell: usize, column: usize, band: usize, swept: &mut Swept<P>) {
        let (mut digits, triads) = (self.cell(cell), &self.triads);
        let hidden = any(three!(|high| {
            any(three!(|low| digits[high][low] & triads[high * 3 + low][column][band].hidden))
        }));
        classic::reload_all();
        for (digit, candidate) in digits.as_flattened_mut().iter_mut().enumerate() {
            let triad = self.triads[digit][column][band];
            *candidate = *candidate & (triad.hidden | (triad.support & !hidden));
            self.candidates[digit][cell] = *candidate;
        }

        let in_three = three!(|high| any(digits[high]));
        let open = at_least_two(in_three) | any(three!(|high| at_least_two(digits[high])));
        swept.dead = swept.dead | !any(in_three) | (hidden & open);
        swept.moved = swept.moved | !(open | self.settled[cell]);
        swept.full = swept.full & !open;
        self.settled[cell] = !open;
    }
}
