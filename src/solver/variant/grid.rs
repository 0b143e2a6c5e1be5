//! The candidates at one node of the search.

use std::{array, ops::Index};

use super::set::{Digits, Set, bits, is_single, up_to};

/// A dead end: no solution agrees with the candidates.
pub(crate) struct Dead;

/// The candidates, by cell and by digit. Only a dead end has a cell without one.
#[derive(Clone)]
pub(super) struct Grid {
    candidates: [Digits; 256],
    /// For each digit, from 0, the cells that may hold it.
    pub places: [Set; 16],
    /// The cells whose loss of candidates has not been followed up.
    pub changed: Set,
    /// For each group that the model numbers, digits that it is known to hold.
    pub held: [Digits; 256],
    /// For each digit, the houses in which it has one place.
    pub locked: [u64; 16],
}

impl Grid {
    pub fn new(side: usize) -> Self {
        let cells = Set::below(side * side);
        let candidates =
            array::from_fn(|cell| if cell < side * side { up_to(side as i32) } else { 0 });
        Self { candidates, places: [cells; _], changed: cells, held: [0; _], locked: [0; _] }
    }

    /// The candidates of each cell, and none for the numbers beyond the board.
    pub fn candidates(&self) -> &[Digits; 256] {
        &self.candidates
    }

    /// Leaves a cell only `digits`, which must be some of its candidates.
    #[inline(always)]
    pub fn set(&mut self, cell: u8, digits: Digits) {
        let only = Set::only(cell);
        for bit in bits(self[cell] & !digits) {
            self.places[bit] = self.places[bit] - only;
        }
        self.candidates[usize::from(cell)] = digits;
        self.changed = self.changed | only;
    }

    /// Leaves a cell only those of its candidates that are in `keep`.
    #[inline(always)]
    pub fn keep(&mut self, cell: u8, keep: Digits) -> Result<(), Dead> {
        match self[cell] & keep {
            kept if kept == self[cell] => {}
            0 => return Err(Dead),
            kept => self.set(cell, kept),
        }
        Ok(())
    }

    /// Takes a digit, counted from 0, out of `cells`.
    #[inline(always)]
    pub fn clear(&mut self, cells: Set, bit: usize) -> Result<(), Dead> {
        let cells = cells & self.places[bit];
        if !cells.is_empty() {
            self.places[bit] = self.places[bit] - cells;
            self.changed = self.changed | cells;
            let mut is_emptied = false;
            cells.for_each(|cell| {
                self.candidates[usize::from(cell)] &= !(1 << bit);
                is_emptied |= self[cell] == 0;
            });
            if is_emptied {
                return Err(Dead);
            }
        }
        Ok(())
    }

    /// The digits of those of `cells` that are filled.
    #[inline(always)]
    pub fn placed(&self, cells: &[u8]) -> Digits {
        let digit = |cell: u8| if is_single(self[cell]) { self[cell] } else { 0 };
        cells.iter().fold(0, |placed, &cell| placed | digit(cell))
    }

    /// The candidates of any of `cells`.
    pub fn union(&self, cells: &[u8]) -> Digits {
        cells.iter().fold(0, |union, &cell| union | self[cell])
    }
}

impl Index<u8> for Grid {
    type Output = Digits;

    fn index(&self, cell: u8) -> &Digits {
        &self.candidates[usize::from(cell)]
    }
}
