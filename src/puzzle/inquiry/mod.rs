//! Answers what a setter asks about a board, by asking the solver about many boards like it.

mod candidates;
mod minimize;
mod suspects;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use minimize::Minimized;
pub(crate) use suspects::Suspects;

use crate::{
    board::{Board, Boards, Shape},
    solver::{AnswerColumns, Budget, Limit, Options, Solver, Stop},
};

/// The questions about one board, and what is left of their budget.
pub(crate) struct Inquiry<'a, 'h> {
    solver: &'a Solver,
    board: Board<'a>,
    recursions_left: &'a mut u64,
    budget: &'a mut Budget<'h>,
    /// Those that have not been put yet.
    questions: Boards,
}

impl<'a, 'h> Inquiry<'a, 'h> {
    /// The most questions that are put at once.
    const WAVE: usize = 64;

    /// More than a wave's boards, marks and solutions take, for each cell.
    const BYTES_PER_CELL: usize = 16 * Self::WAVE;

    pub fn new(
        solver: &'a Solver,
        board: Board<'a>,
        recursions_left: &'a mut u64,
        budget: &'a mut Budget<'h>,
    ) -> Self {
        Self { solver, board, recursions_left, budget, questions: Boards::new() }
    }

    /// How many questions to put together, when each answer might have spared some of the others.
    /// Only the lanes solve that many for about the price of one.
    fn together(&self, in_lanes: usize) -> usize {
        if self.board.rules.is_none() && self.board.shape.side() <= 16 { in_lanes } else { 1 }
    }

    /// For each cell, the digits that its own clue and pencilmarks allow.
    fn allowed(&self) -> Vec<u32> {
        (0..self.board.cells.len()).map(|cell| self.board.allowed(cell)).collect()
    }

    /// Adds the question whether some grid keeps to `allowed`, but has one of `digits` in `cell`.
    fn ask(&mut self, allowed: &mut [u32], cell: usize, digits: u32) {
        let own = std::mem::replace(&mut allowed[cell], digits);
        let cells = &[0; Shape::MAX_CELLS][..allowed.len()];
        self.questions.push(Board { cells, marks: Some(allowed), ..self.board });
        allowed[cell] = own;
    }

    /// Puts the questions. Each answer has one solution, or there is none.
    fn answers(&mut self) -> Result<AnswerColumns, Stop> {
        let (max_recursions, timeout) = (*self.recursions_left, Duration::MAX);
        let options = Options { solution_limit: 1, max_recursions, timeout, ..Options::DEFAULT };
        let answers =
            self.budget.holding(Self::BYTES_PER_CELL * self.board.cells.len(), |budget| {
                self.solver.solve_within(&self.questions, &options, budget)
            })?;
        self.questions.clear();
        for (&limit, &recursions) in answers.limits.iter().zip(&answers.recursion_counts) {
            if let Some(limit) = limit {
                return Err(Stop::Spent(limit));
            }
            let left = self.recursions_left.checked_sub(recursions);
            *self.recursions_left = left.ok_or(Stop::Spent(Limit::Recursions))?;
        }
        Ok(answers)
    }
}
