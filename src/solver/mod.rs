//! Four searches behind one interface, which takes many boards and gives an answer for each.
//!
//! ```
//! use sudokud::{board::Boards, solver::{Options, Outcome, Solver}};
//!
//! let mut boards = Boards::new();
//! boards.push_text("1... ..2. .3.. ...4", None)?;
//! let answers = Solver::default().solve(&boards, &Options::default());
//! assert_eq!(answers[0].outcome, Outcome::Unique);
//! assert_eq!(answers.solution(&answers[0]).as_deref(), Some("1243342143122134"));
//! # Ok::<(), sudokud::board::BoardError>(())
//! ```

mod answer;
mod backtracking;
mod bits;
mod branches;
mod budget;
mod classic;
mod columns;
mod instruction_set;
mod kernel;
mod lanes;
mod learning;
pub(crate) mod memory;
mod options;
mod outcome;
mod planes;
mod relay;
mod run;
mod slow;
mod tally;
#[cfg(test)]
mod tests;
mod variant;

pub use answer::{Answer, Answers};
pub(crate) use budget::{Budget, Host, Interrupted, Stop};
pub(crate) use columns::AnswerColumns;
pub use instruction_set::{InstructionSet, UnavailableInstructionSet};
pub(crate) use kernel::List;
pub use options::{Algorithm, Options};
pub use outcome::{Limit, Outcome, Search, Stats};
pub(crate) use run::Run;
pub(crate) use slow::SlowBoard;
#[cfg(test)]
pub(crate) use variant::any_board;
pub(crate) use variant::{Dead, Demand, Equation, Reasoner, Set, Slate};

use crate::board::Boards;

/// Solves boards on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Solver {
    instruction_set: InstructionSet,
    /// Replaces each shape's own patience, so that tests can make the turns tiny.
    patience: Option<kernel::Patience>,
}

impl Solver {
    /// A solver whose lanes use this instruction set. The default uses the best one.
    pub fn new(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, patience: None }
    }

    /// Answers every board, in order. Give it thousands at a time to keep the kernel full.
    pub fn solve(&self, boards: &Boards, options: &Options) -> Answers {
        // The default budget stops no search.
        Answers::new(self.solve_within(boards, options, &mut Budget::default()).unwrap_or_default())
    }

    /// Like [`Self::solve`], as a part of a search that has a budget of its own.
    pub(crate) fn solve_within(
        &self,
        boards: &Boards,
        options: &Options,
        budget: &mut Budget<'_>,
    ) -> Result<AnswerColumns, Stop> {
        budget.holding(memory::of_boards(boards, options), |budget| {
            let mut run = Run::new(self, options);
            run.add(0, boards, 0..boards.len());
            let mut answers = AnswerColumns::for_boards(boards);
            let mut slow = Vec::new();
            while !run.is_done() {
                budget.check()?;
                run.advance(&mut [List { boards, answers: &mut answers }], &mut slow);
                for board in slow.drain(..) {
                    board.finish(boards, options, budget, &mut answers)?;
                }
            }
            Ok(answers)
        })
    }
}
