//! The clues that a unique board can do without.
//!
//! A clue is spare when no solution of the others has another digit in its cell. One that is needed
//! stays needed as others go, so one pass over the spare ones leaves a minimal puzzle.

use super::Inquiry;
use crate::{
    board::{Board, bit},
    puzzle::random::Random,
    solver::Stop,
};

/// How many clues are tried together, each as if those before it will go.
const AHEAD: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Minimized {
    /// The cells of the clues that could each go alone.
    pub redundant: Vec<usize>,
    pub minimal: Vec<u8>,
}

impl Inquiry<'_, '_> {
    /// For a board with one solution.
    pub fn minimize(&mut self) -> Result<Minimized, Stop> {
        let mut allowed = self.allowed();
        let clues: Vec<_> =
            (0..allowed.len()).filter(|&cell| self.board.cells[cell] != 0).collect();
        let mut redundant = Vec::new();
        for clues in clues.chunks(Self::WAVE) {
            clues.iter().for_each(|&clue| self.ask_if_needed(&mut allowed, clue));
            let answers = self.answers()?;
            let spare =
                clues.iter().zip(&answers.solution_counts).filter(|(_, count)| **count == 0);
            redundant.extend(spare.map(|(&clue, _)| clue));
        }

        // Taking them row by row would leave the top of the board bare.
        let mut order = redundant.clone();
        Random::new(&[]).shuffle(&mut order);
        let (mut minimal, mut untried) = (self.board.cells.to_vec(), &order[..]);
        while !untried.is_empty() {
            let mut hoped = allowed.clone();
            for &clue in untried.iter().take(self.together(AHEAD)) {
                self.ask_if_needed(&mut hoped, clue);
                hoped[clue] = self.without_clue(clue);
            }
            let answers = self.answers()?;
            let spare = answers.solution_counts.iter().take_while(|&&count| count == 0).count();
            for &clue in &untried[..spare] {
                (minimal[clue], allowed[clue]) = (0, self.without_clue(clue));
            }
            untried = &untried[answers.len().min(spare + 1)..];
        }
        Ok(Minimized { redundant, minimal })
    }

    fn ask_if_needed(&mut self, allowed: &mut [u32], clue: usize) {
        self.ask(allowed, clue, self.without_clue(clue) & !bit(self.board.cells[clue]));
    }

    /// The digits that a cell allows when it is blank.
    fn without_clue(&self, cell: usize) -> u32 {
        let Board { shape, marks, .. } = self.board;
        marks.map_or(shape.all_digits(), |marks| marks[cell])
    }
}
