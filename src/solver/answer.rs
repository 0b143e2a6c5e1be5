//! The answers as the library's callers have them: a row for each board.

use std::ops::Deref;

use super::{
    columns::AnswerColumns,
    outcome::{Limit, Outcome, Stats},
};
use crate::board::symbols;

/// The answer for one board. Its solutions are in the [`Answers`] that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// The verdict.
    pub outcome: Outcome,
    /// The budget that ended the search, if one did.
    pub limit: Option<Limit>,
    /// The number of solutions found.
    pub solution_count: u32,
    /// Whether no other solution exists.
    pub count_is_exact: bool,
    /// The work done.
    pub stats: Stats,
    row: usize,
}

/// A list of answers, with their solutions stored back to back.
#[derive(Debug, Default)]
pub struct Answers {
    rows: Vec<Answer>,
    columns: AnswerColumns,
}

impl Answers {
    pub(super) fn new(columns: AnswerColumns) -> Self {
        let answer = |row: usize| Answer {
            outcome: columns.outcomes[row].expect("every board is answered"),
            limit: columns.limits[row],
            solution_count: columns.solution_counts[row],
            count_is_exact: columns.counts_are_exact[row],
            stats: columns.stats(row),
            row,
        };
        Self { rows: (0..columns.len()).map(answer).collect(), columns }
    }

    /// The first solution of one of these answers, in the symbols `1-9A-P`.
    pub fn solution(&self, answer: &Answer) -> Option<String> {
        self.solutions(answer).next().map(symbols::to_string)
    }

    /// Appends the symbols of every solution kept for one of these answers, back to back.
    pub fn write_solutions(&self, answer: &Answer, text: &mut Vec<u8>) {
        symbols::write(self.columns.solution(answer.row), text);
        if answer.solution_count > 1 {
            symbols::write(self.columns.extra_solutions(answer.row), text);
        }
    }

    /// The cells of every solution kept for one of these answers.
    pub(crate) fn solutions(&self, answer: &Answer) -> impl Iterator<Item = &[u8]> {
        self.columns.kept_solutions(answer.row)
    }
}

impl Deref for Answers {
    type Target = [Answer];

    fn deref(&self) -> &[Answer] {
        &self.rows
    }
}
