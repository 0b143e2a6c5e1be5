//! A board that a run does not finish, and that may take as long as its limits allow.

use std::time::Duration;

use super::{
    InstructionSet, Options, backtracking,
    branches::Branches,
    budget::{Budget, Interrupted},
    columns::AnswerColumns,
    kernel::{Kind, List, Patience, Stalled, Ticket},
    memory,
    outcome::Search,
    relay::Relay,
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
    Relay { unexplored: Branches, instruction_set: InstructionSet, patience: Patience },
    Variant(InstructionSet),
}

impl SlowBoard {
    pub(super) fn to_backtrack(Ticket { list, board }: Ticket) -> Self {
        let tally = Tally { list, board, ..Tally::default() };
        Self { tally, spent: Duration::ZERO, search: SlowSearch::Backtracking }
    }

    pub(super) fn to_relay(
        stalled: Stalled,
        instruction_set: InstructionSet,
        patience: Patience,
    ) -> Self {
        let Stalled { tally, spent, unexplored } = stalled;
        Self { tally, spent, search: SlowSearch::Relay { unexplored, instruction_set, patience } }
    }

    /// A board with rules, which begins again after it has `spent` some time in vain.
    pub(super) fn with_rules(
        Ticket { list, board }: Ticket,
        spent: Duration,
        set: InstructionSet,
    ) -> Self {
        let mut tally = Tally { list, board, ..Tally::default() };
        tally.stats.solve_nanos = spent.as_nanos() as u64;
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
            SlowSearch::Relay { unexplored, .. } => unexplored.bytes(),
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
        let (row, board) = (self.row(), boards.get(self.row()));
        let bytes = match self.search {
            SlowSearch::Backtracking => memory::backtracking(board.rules),
            SlowSearch::Relay { .. } => memory::relay(board.shape, options),
            SlowSearch::Variant(_) => memory::variant(board.rules.map_or(0, |rules| rules.bytes())),
        };
        let allowed = options.timeout.saturating_sub(self.spent);
        let mut left = allowed;
        budget.within(&mut left, |budget| {
            budget.holding(bytes, |budget| self.answer(List { boards, answers }, options, budget))
        })?;
        answers.set_time(row, self.solve_nanos() + (allowed - left).as_nanos() as u64);
        Ok(())
    }

    fn answer(
        &self,
        list: List<'_>,
        options: &Options,
        budget: &mut Budget<'_>,
    ) -> Result<(), Interrupted> {
        let (board, mut tally) = (list.boards.get(self.row()), self.tally.clone());
        tally.stats.clue_count = board.clue_count();
        let (search, result) = match self.search {
            // A conflict's answer names no search.
            _ if board.has_conflict() => (Search::Backtracking, Ok(())),
            SlowSearch::Backtracking => {
                (Search::Backtracking, backtracking::search(board, options, &mut tally, budget))
            }
            SlowSearch::Variant(set) => {
                (Search::Variant, variant::search(set, board, options, &mut tally, budget))
            }
            SlowSearch::Relay { ref unexplored, instruction_set, patience } => {
                let stalled = Stalled { tally, spent: self.spent, unexplored: unexplored.clone() };
                let relay = Relay::new(instruction_set, list, Kind::of(board), options, patience);
                return relay.finish(stalled, budget);
            }
        };
        let end = match result {
            Ok(()) => End::Exhausted,
            Err(Unwind::End(end)) => end,
            Err(Unwind::Interrupted) => return Err(Interrupted),
        };
        list.answers.answer(board, &tally, search, end);
        Ok(())
    }
}
