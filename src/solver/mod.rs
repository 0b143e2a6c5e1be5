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
mod instruction_set;
mod kernel;
mod lanes;
mod learning;
pub(crate) mod memory;
mod options;
mod planes;
mod run;
mod tally;
#[cfg(test)]
mod tests;
mod variant;

pub use answer::{Answer, Answers, Limit, Outcome, Search, Stats};
pub(crate) use budget::{Cancelled, Clock, Watch};
pub use instruction_set::{InstructionSet, UnavailableInstructionSet};
pub(crate) use kernel::List;
pub use options::{Algorithm, Options};
pub(crate) use run::{Run, SlowBoard};

use crate::board::Boards;

/// Solves boards on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Solver {
    instruction_set: InstructionSet,
    /// Replaces each shape's own patience, so that tests can force the move to learning.
    patience: Option<kernel::Patience>,
}

impl Solver {
    /// A solver whose lanes use this instruction set. The default uses the best one.
    pub fn new(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, patience: None }
    }

    /// Answers every board, in order. Give it thousands at a time to keep the kernel full.
    pub fn solve(&self, boards: &Boards, options: &Options) -> Answers {
        self.solve_with(boards, options, &mut || Ok(())).unwrap_or_default()
    }

    /// Like [`Self::solve`], under a watch that may pause or cancel the work.
    pub(crate) fn solve_with(
        &self,
        boards: &Boards,
        options: &Options,
        watch: &mut Watch<'_>,
    ) -> Result<Answers, Cancelled> {
        let mut run = Run::new(self, options);
        run.add(0, boards);
        let mut answers = Answers::for_boards(boards);
        let mut slow = Vec::new();
        while !run.is_done() {
            watch()?;
            run.advance(&mut [List { boards, answers: &mut answers }], &mut slow);
            for board in slow.drain(..) {
                board.finish(boards, options, watch, &mut answers)?;
            }
        }
        answers.put_in_board_order();
        Ok(answers)
    }
}
