//! The answers to a list of boards, as columns. The searches write each board's row in place, and
//! responses and metrics read whole columns.

use std::{collections::BTreeMap, ops::Range};

use super::{
    outcome::{Limit, Outcome, Search, Stats},
    tally::{End, Tally},
};
use crate::board::{Board, Boards};

/// Each column has an entry for each board, in the order of the boards.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AnswerColumns {
    /// None for a row that has no answer. The rest of such a row is zero.
    pub outcomes: Vec<Option<Outcome>>,
    pub limits: Vec<Option<Limit>>,
    pub solution_counts: Vec<u32>,
    pub counts_are_exact: Vec<bool>,
    pub recursion_counts: Vec<u64>,
    pub guess_counts: Vec<u64>,
    pub backtrack_counts: Vec<u64>,
    pub max_depths: Vec<u32>,
    pub clue_counts: Vec<u32>,
    pub solve_nanos: Vec<u64>,
    pub searches: Vec<Option<Search>>,
    /// Each board's first solution, back to back, and blanks where it has none.
    pub solutions: Vec<u8>,
    /// Where each row starts in `solutions`.
    pub starts: Vec<usize>,
    /// For the rows that keep more than one solution, the others, back to back.
    pub extra_solutions: BTreeMap<usize, Vec<u8>>,
    /// The rows that the searches have answered, in the order in which they did.
    pub answered: Vec<u32>,
}

impl AnswerColumns {
    /// A row for each board, with no answer yet.
    pub fn for_boards(boards: &Boards) -> Self {
        Self::blank(boards.starts().collect(), boards.cell_count())
    }

    /// Rows with no answer yet, whose solutions will have these `starts` among so many `cells`.
    pub fn blank(starts: Vec<usize>, cells: usize) -> Self {
        let rows = starts.len();
        Self {
            outcomes: vec![None; rows],
            limits: vec![None; rows],
            solution_counts: vec![0; rows],
            counts_are_exact: vec![false; rows],
            recursion_counts: vec![0; rows],
            guess_counts: vec![0; rows],
            backtrack_counts: vec![0; rows],
            max_depths: vec![0; rows],
            clue_counts: vec![0; rows],
            solve_nanos: vec![0; rows],
            searches: vec![None; rows],
            solutions: vec![0; cells],
            starts,
            extra_solutions: BTreeMap::new(),
            answered: Vec::with_capacity(rows),
        }
    }

    /// Takes every answer back.
    pub fn clear(&mut self) {
        *self = Self::blank(std::mem::take(&mut self.starts), self.solutions.len());
    }

    pub fn len(&self) -> usize {
        self.outcomes.len()
    }

    /// Where some rows are in `solutions`.
    #[inline]
    pub fn cells_of(&self, rows: Range<usize>) -> Range<usize> {
        let start = |row: usize| self.starts.get(row).copied().unwrap_or(self.solutions.len());
        start(rows.start)..start(rows.end)
    }

    /// A row's first solution, or nothing.
    #[inline]
    pub fn solution(&self, row: usize) -> &[u8] {
        match self.solution_counts[row] {
            0 => &[],
            _ => &self.solutions[self.cells_of(row..row + 1)],
        }
    }

    #[inline]
    pub fn extra_solutions(&self, row: usize) -> &[u8] {
        self.extra_solutions.get(&row).map_or(&[], Vec::as_slice)
    }

    /// Every solution that a row keeps.
    pub fn kept_solutions(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let first = self.solution(row);
        let cells = first.len().max(1);
        first.chunks(cells).chain(self.extra_solutions(row).chunks(cells))
    }

    #[inline]
    pub fn stats(&self, row: usize) -> Stats {
        Stats {
            recursion_count: self.recursion_counts[row],
            guess_count: self.guess_counts[row],
            backtrack_count: self.backtrack_counts[row],
            max_depth: self.max_depths[row],
            clue_count: self.clue_counts[row],
            solve_nanos: self.solve_nanos[row],
            search: self.searches[row],
        }
    }

    #[inline(always)]
    pub fn set_stats(&mut self, row: usize, stats: Stats) {
        self.recursion_counts[row] = stats.recursion_count;
        self.guess_counts[row] = stats.guess_count;
        self.backtrack_counts[row] = stats.backtrack_count;
        self.max_depths[row] = stats.max_depth;
        self.clue_counts[row] = stats.clue_count;
        self.solve_nanos[row] = stats.solve_nanos;
        self.searches[row] = stats.search;
    }

    /// Keeps a row's solutions, which are back to back.
    #[inline(always)]
    pub fn keep_solutions(&mut self, row: usize, cells: usize, solutions: &[u8]) {
        let Some((first, extra)) = solutions.split_at_checked(cells) else { return };
        self.solutions[self.starts[row]..][..cells].copy_from_slice(first);
        if !extra.is_empty() {
            self.extra_solutions.insert(row, extra.to_vec());
        }
    }

    /// Adds to the time of each of these rows that took a search.
    #[inline]
    pub fn add_time(&mut self, rows: Range<usize>, nanos: u64) {
        for (total, search) in self.solve_nanos[rows.clone()].iter_mut().zip(&self.searches[rows]) {
            *total += search.map_or(0, |_| nanos);
        }
    }

    /// Replaces a row's time, if it took a search.
    pub(super) fn set_time(&mut self, row: usize, nanos: u64) {
        self.solve_nanos[row] = self.searches[row].map_or(0, |_| nanos);
    }

    /// Columns of just one of these rows.
    pub fn only(&self, row: usize) -> Self {
        let cells = self.cells_of(row..row + 1).len();
        let mut only = Self::blank(vec![0], cells);
        only.outcomes[0] = self.outcomes[row];
        only.limits[0] = self.limits[row];
        only.solution_counts[0] = self.solution_counts[row];
        only.counts_are_exact[0] = self.counts_are_exact[row];
        only.set_stats(0, self.stats(row));
        only.keep_solutions(0, cells, &[self.solution(row), self.extra_solutions(row)].concat());
        only
    }

    /// Gives the verdict on a search that has ended.
    #[inline(always)]
    pub(super) fn answer(&mut self, board: Board<'_>, tally: &Tally, search: Search, end: End) {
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
        let row = tally.board as usize;
        self.outcomes[row] = Some(outcome);
        if let End::Limit(limit) = end {
            self.limits[row] = Some(limit);
        }
        self.solution_counts[row] = tally.found;
        self.counts_are_exact[row] = end == End::Exhausted;
        self.set_stats(row, stats);
        self.keep_solutions(row, board.cells.len(), &tally.solutions);
        self.answered.push(tally.board);
    }
}
