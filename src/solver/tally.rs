//! What a search has found and spent so far. A board keeps its tally when it changes searches.

use super::{Limit, Options, Stats};

/// Why a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// Every branch was explored.
    Exhausted,
    /// The solution limit was reached.
    Enough,
    Limit(Limit),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// The board's position in its list.
    pub board: u32,
    pub found: u32,
    /// How many of the solutions found are in `solutions`.
    pub kept: u32,
    pub solutions: Vec<u8>,
    pub stats: Stats,
}

impl Tally {
    /// Starts on another board, and keeps the memory.
    #[inline(always)]
    pub fn reset(&mut self, board: u32) {
        (self.board, self.found, self.kept) = (board, 0, 0);
        self.solutions.clear();
        self.stats = Stats::default();
    }

    /// Counts a search node, if the budget has room for it.
    #[inline(always)]
    pub fn enter(&mut self, options: &Options) -> Result<(), End> {
        if self.stats.recursion_count >= options.max_recursions.max(1) {
            return Err(End::Limit(Limit::Recursions));
        }
        self.stats.recursion_count += 1;
        Ok(())
    }

    /// Counts a guess that leaves `depth` choices open.
    #[inline(always)]
    pub fn guess(&mut self, depth: u32) {
        self.stats.guess_count += 1;
        self.stats.max_depth = self.stats.max_depth.max(depth);
    }

    /// Counts a solution. If it is to be kept, `write` appends its cells.
    #[inline(always)]
    pub fn solution(
        &mut self,
        options: &Options,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> Result<(), End> {
        if self.found <= options.extra_solution_limit {
            write(&mut self.solutions);
            self.kept += 1;
        }
        self.found += 1;
        if self.found >= options.solution_limit { Err(End::Enough) } else { Ok(()) }
    }
}
