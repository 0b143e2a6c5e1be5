//! True candidates. Each solution vouches for a digit in every cell, so few are needed.

use super::Inquiry;
use crate::{board::bit, puzzle::random::Random, solver::Stop};

/// The questions that go to the lanes together.
const TOGETHER: usize = 32;

impl Inquiry<'_, '_> {
    /// For each cell, the digits that some solution has there, given any that are known.
    pub fn true_candidates<'s>(
        &mut self,
        solutions: impl Iterator<Item = &'s [u8]>,
    ) -> Result<Vec<u32>, Stop> {
        let mut possible = self.unseen_by_clues();
        let mut proven = vec![0; possible.len()];
        solutions.for_each(|solution| vouch(&mut proven, solution));
        let mut random = Random::new(&[]);
        loop {
            let is_open = |&cell: &usize| possible[cell] & !proven[cell] != 0;
            let mut cells: Vec<_> = (0..possible.len()).filter(is_open).collect();
            if cells.is_empty() {
                return Ok(proven);
            }
            // Questions that differ more have solutions that differ more.
            random.shuffle(&mut cells);
            cells.truncate(self.together(TOGETHER));
            let asked: Vec<_> = cells.iter().map(|&cell| possible[cell] & !proven[cell]).collect();
            for (&cell, &open) in cells.iter().zip(&asked) {
                self.ask(&mut possible, cell, open);
            }
            let answers = self.answers()?;
            for (row, (cell, open)) in cells.into_iter().zip(asked).enumerate() {
                match answers.kept_solutions(row).next() {
                    Some(solution) => vouch(&mut proven, solution),
                    None => possible[cell] &= !open,
                }
            }
        }
    }

    /// The allowed digits of each cell that no other clue in its units has.
    fn unseen_by_clues(&self) -> Vec<u32> {
        let (board, mut allowed) = (self.board, self.allowed());
        let mut clues = vec![[0; 3]; board.shape.side()];
        for (cell, &digit) in board.cells.iter().enumerate().filter(|&(_, &digit)| digit != 0) {
            for (kind, unit) in board.units_of(cell).into_iter().enumerate() {
                clues[unit][kind] |= bit(digit);
            }
        }
        for (cell, set) in
            allowed.iter_mut().enumerate().filter(|&(cell, _)| board.cells[cell] == 0)
        {
            for (kind, unit) in board.units_of(cell).into_iter().enumerate() {
                *set &= !clues[unit][kind];
            }
        }
        allowed
    }
}

fn vouch(proven: &mut [u32], solution: &[u8]) {
    proven.iter_mut().zip(solution).for_each(|(set, &digit)| *set |= bit(digit));
}
