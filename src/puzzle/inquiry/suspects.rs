//! What may be at fault in a board that has no solution.

use super::Inquiry;
use crate::{board::Board, solver::Stop};

/// Each of these, taken away alone, leaves a board with a solution.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Suspects {
    /// Cells, in rising order.
    pub clues: Vec<u32>,
    /// Positions among the board's rules, in rising order.
    pub rules: Vec<u32>,
}

impl Suspects {
    pub const NONE: Self = Self { clues: Vec::new(), rules: Vec::new() };
}

impl Inquiry<'_, '_> {
    /// Adds each suspect as it is found, so that a spent budget leaves the first of them.
    pub fn find_suspects(&mut self, found: &mut Suspects) -> Result<(), Stop> {
        let (board, mut cells) = (self.board, self.board.cells.to_vec());
        let clues: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell] != 0).collect();
        for clues in clues.chunks(self.together(Self::WAVE)) {
            for &clue in clues {
                cells[clue] = 0;
                self.questions.push(Board { cells: &cells, ..board });
                cells[clue] = board.cells[clue];
            }
            let counts = self.answers()?.solution_counts;
            let suspects = clues.iter().zip(counts).filter(|&(_, count)| count > 0);
            found.clues.extend(suspects.map(|(&clue, _)| clue as u32));
        }
        let Some(rules) = board.rules else { return Ok(()) };
        for position in 0..rules.iter().len() {
            self.questions.push(Board { rules: Some(&rules.without(position)), ..board });
            if self.answers()?.solution_counts[0] > 0 {
                found.rules.push(position as u32);
            }
        }
        Ok(())
    }
}
