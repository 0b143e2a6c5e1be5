//! What the solver says of each board.

use std::ops::Deref;

use super::tally::{End, Tally};
use crate::board::{Board, Boards, symbols};

/// The verdict on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The search finished and found one solution.
    Unique,
    /// At least two solutions were found.
    Multiple,
    /// One solution was asked for, and found.
    Solved,
    /// No clue repeats, yet no solution exists.
    Unsolvable,
    /// Clues repeat in a unit, or break a rule.
    Conflict,
    /// A budget ran out before any other outcome was certain.
    LimitReached,
}

/// A budget that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Options::max_recursions`](super::Options::max_recursions).
    Recursions,
    /// [`Options::timeout`](super::Options::timeout).
    Time,
    /// The memory that clause learning may use for one board.
    Clauses,
}

/// One of the searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// Propagation and depth-first search in vectors: the lanes, or the planes.
    Lanes,
    /// Clause learning.
    Learning,
    /// The textbook recursive search.
    Backtracking,
    /// Propagation and depth-first search for a board with regions or rules.
    Variant,
}

/// The work that a board took. All but `solve_nanos` follow from the board and the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Search nodes entered, the root included.
    pub recursion_count: u64,
    /// Choices made between alternatives.
    pub guess_count: u64,
    /// Dead ends.
    pub backtrack_count: u64,
    /// The most choices open at once.
    pub max_depth: u32,
    /// Filled cells in the puzzle.
    pub clue_count: u32,
    /// The board's share of the solver's time.
    pub solve_nanos: u64,
    /// The search that finished the board; none for a conflict.
    pub search: Option<Search>,
}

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
    /// The board's position in its list.
    pub(crate) board: u32,
    cells: u16,
    kept: u32,
    start: usize,
}

/// A list of answers, with their solutions stored back to back.
#[derive(Debug, Default)]
pub struct Answers {
    answers: Vec<Answer>,
    solutions: Vec<u8>,
}

impl Answers {
    /// An empty list with room for one solution to each board.
    pub(crate) fn for_boards(boards: &Boards) -> Self {
        Self {
            answers: Vec::with_capacity(boards.len()),
            solutions: Vec::with_capacity(boards.cell_count()),
        }
    }

    /// A list of just one of these answers.
    pub(crate) fn only(&self, index: usize) -> Self {
        let solutions = self.solutions(&self.answers[index]).flatten().copied().collect();
        Self { answers: vec![Answer { start: 0, ..self.answers[index] }], solutions }
    }

    /// The first solution of one of these answers, in the symbols `1-9A-P`.
    pub fn solution(&self, answer: &Answer) -> Option<String> {
        self.solutions(answer).next().map(symbols::to_string)
    }

    /// Appends the symbols of every solution kept for one of these answers, back to back.
    pub fn write_solutions(&self, answer: &Answer, text: &mut Vec<u8>) {
        self.solutions(answer).for_each(|cells| symbols::write(cells, text));
    }

    /// The cells of every solution kept for one of these answers.
    pub(crate) fn solutions(&self, answer: &Answer) -> impl ExactSizeIterator<Item = &[u8]> {
        let (start, cells) = (answer.start, usize::from(answer.cells));
        (0..answer.kept as usize).map(move |i| &self.solutions[start + i * cells..][..cells])
    }

    /// Gives the verdict on a search that has ended.
    #[inline(always)]
    pub(super) fn push(&mut self, board: Board<'_>, tally: &Tally, search: Search, end: End) {
        let outcome = match (tally.found, end) {
            (2.., _) => Outcome::Multiple,
            (1, End::Exhausted) => Outcome::Unique,
            (1, End::Enough) => Outcome::Solved,
            // Repeated clues end the lanes at once, so only boards without a solution pay for this.
            (0, _) if board.has_conflict() => Outcome::Conflict,
            (0, End::Exhausted) => Outcome::Unsolvable,
            _ => Outcome::LimitReached,
        };
        let (stats, end) = match outcome {
            Outcome::Conflict => {
                (Stats { clue_count: tally.stats.clue_count, ..Stats::default() }, End::Exhausted)
            }
            _ => (Stats { search: Some(search), ..tally.stats }, end),
        };
        self.answers.push(Answer {
            outcome,
            limit: if let End::Limit(limit) = end { Some(limit) } else { None },
            solution_count: tally.found,
            count_is_exact: end == End::Exhausted,
            stats,
            board: tally.board,
            cells: board.cells.len() as u16,
            kept: tally.kept,
            start: self.solutions.len(),
        });
        self.solutions.extend_from_slice(&tally.solutions);
    }

    /// Adds a solution that the last answer's tally counts as kept, but does not hold.
    #[inline(always)]
    pub(super) fn push_solution(&mut self, cells: &[u8]) {
        self.solutions.extend_from_slice(cells);
    }

    /// Adds to the time of an answer that took a search.
    pub(super) fn add_time(&mut self, answer: usize, nanos: u64) {
        let stats = &mut self.answers[answer].stats;
        stats.solve_nanos += stats.search.map_or(0, |_| nanos);
    }

    /// Sorts a list that has one answer for each board.
    pub(super) fn put_in_board_order(&mut self) {
        let mut sorted = self.answers.clone();
        for answer in &self.answers {
            sorted[answer.board as usize] = *answer;
        }
        self.answers = sorted;
    }
}

impl Deref for Answers {
    type Target = [Answer];

    fn deref(&self) -> &[Answer] {
        &self.answers
    }
}
