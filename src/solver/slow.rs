//! A board that a run does not finish, and that may take as long as its limits allow.

use std::time::Duration;

use super::{
    InstructionSet, Options, backtracking,
    branches::Branches,
    budget::{Budget, Interrupted},
    columns::AnswerColumns,
    kernel::{Stalled, Ticket},
    learning, memory,
    outcome::Search,
    tally::{End, Tally, Unwind},
    variant,
};
use crate::board::Boards;

pub(crate) struct SlowBoard {
    tally: Tally,
    /// The time that counts against its timeout already.
    spent: Duration,
    search: SlowSearch,
}

enum SlowSearch {
    Backtracking,
    Learning(Option<Branches>),
    Variant(InstructionSet),
}

impl SlowBoard {
    pub(super) fn to_backtrack(Ticket { list, board }: Ticket) -> Self {
        let tally = Tally { list, board, ..Tally::default() };
        Self { tally, spent: Duration::ZERO, search: SlowSearch::Backtracking }
    }

    pub(super) fn to_learn(Stalled { tally, spent, unexplored }: Stalled) -> Self {
        Self { tally, spent, search: SlowSearch::Learning(unexplored) }
    }

    pub(super) fn with_rules(Stalled { tally, spent, .. }: Stalled, set: InstructionSet) -> Self {
        Self { tally, spent, search: SlowSearch::Variant(set) }
    }

    /// The position of its list in the run.
    pub fn list(&self) -> usize {
        self.tally.list as usize
    }

    /// The board's position in its list.
    pub fn row(&self) -> usize {
        self.tally.board as usize
    }

    /// The same board, in a list of its own.
    pub fn alone(mut self) -> Self {
        (self.tally.list, self.tally.board) = (0, 0);
        self
    }

    /// Its share of the solver's time so far.
    pub fn solve_nanos(&self) -> u64 {
        self.tally.stats.solve_nanos
    }

    /// The memory that it holds while it waits.
    pub fn bytes(&self) -> usize {
        match &self.search {
            SlowSearch::Learning(Some(branches)) => branches.bytes(),
            _ => 0,
        }
    }

    /// Searches to the end, and answers the board. If it is interrupted, nothing has changed.
    pub fn finish(
        &self,
        boards: &Boards,
        options: &Options,
        budget: &mut Budget<'_>,
        answers: &mut AnswerColumns,
    ) -> Result<(), Interrupted> {
        let (board, mut tally) = (boards.get(self.row()), self.tally.clone());
        tally.stats.clue_count = board.clue_count();
        let (name, bytes) = match self.search {
            SlowSearch::Backtracking => (Search::Backtracking, memory::backtracking(board.rules)),
            SlowSearch::Learning(_) => (Search::Learning, memory::learning(board.shape)),
            SlowSearch::Variant(_) => {
                (Search::Variant, memory::variant(board.rules.map_or(0, |rules| rules.bytes())))
            }
        };
        let search = |budget: &mut Budget<'_>| match &self.search {
            _ if board.has_conflict() => Ok(()),
            SlowSearch::Backtracking => backtracking::search(board, options, &mut tally, budget),
            SlowSearch::Variant(set) => variant::search(*set, board, options, &mut tally, budget),
            SlowSearch::Learning(branches) => {
                learning::search(board, branches.clone(), options, &mut tally, budget)
            }
        };
        let allowed = options.timeout.saturating_sub(self.spent);
        let mut left = allowed;
        let end = match budget.within(&mut left, |budget| budget.holding(bytes, search)) {
            Ok(()) => End::Exhausted,
            Err(Unwind::End(end)) => end,
            Err(Unwind::Interrupted) => return Err(Interrupted),
        };
        tally.stats.solve_nanos += (allowed - left).as_nanos() as u64;
        answers.answer(board, &tally, name, end);
        Ok(())
    }
}
