//! What an operation makes of a chunk's boards.

use std::ops::Range;

use super::form::{Form, Framed};
use crate::{
    metrics::{Counts, Work},
    pool::Effort,
    solver::{Interrupted, List},
};

/// Checked boards, each with a row for its result. A row may go through the solver, and is then
/// concluded: the operation does whatever else it has to do for that board.
pub(crate) trait Sheet: Send + Sized + 'static {
    const WORK: Work;

    fn rows(&self) -> usize;

    /// The rows that go through the solver, as runs in rising order.
    fn to_solve(&self) -> Vec<Range<usize>>;

    /// The boards and the solver's answers. There are no answers if no row is to be solved.
    fn list(&mut self) -> List<'_>;

    /// Concludes a row if that takes only nanoseconds, and says whether it did.
    fn conclude_at_once(&mut self, row: usize) -> bool;

    /// Concludes any row, and gives the work in which a limit of its board ran out. If it is
    /// interrupted, it is called again later.
    fn conclude(&mut self, row: usize, effort: &mut dyn Effort) -> Result<Vec<Work>, Interrupted>;

    /// Whether concluding any board without rules takes only a few microseconds.
    fn concludes_quickly(&self) -> bool;

    /// The caller's name for a board.
    fn id(&self, row: usize) -> &str;

    /// What most of a board's time went to.
    fn main_work(&self, _row: usize) -> Work {
        Self::WORK
    }

    /// A sheet of just one of these rows.
    fn only(&self, row: usize) -> Self;

    /// See [`Form::frame`]. What the response counts for goes in `counts`, the solver's answers
    /// aside.
    fn respond(
        &mut self,
        form: Form,
        rows: Range<usize>,
        index: u64,
        counts: &mut Counts,
    ) -> Framed;
}
