//! What a search has found and spent so far. A board keeps its tally when it changes searches.

use super::{
    Options,
    budget::{Interrupted, Stop},
    outcome::{Limit, Stats},
};

/// Why a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// Every branch was explored.
    Exhausted,
    /// The solution limit was reached.
    Enough,
    Limit(Limit),
}

/// Why a search on the call stack unwinds before it has explored every branch.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unwind {
    End(End),
    Interrupted,
}

impl From<End> for Unwind {
    fn from(end: End) -> Self {
        Self::End(end)
    }
}

impl From<Interrupted> for Unwind {
    fn from(Interrupted: Interrupted) -> Self {
        Self::Interrupted
    }
}

impl From<Stop> for Unwind {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Spent(limit) => Self::End(End::Limit(limit)),
            Stop::Interrupted => Self::Interrupted,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// The position of the board's list in a run, and of the board in that list.
    pub list: u32,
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
    pub fn reset(&mut self, list: u32, board: u32) {
        (self.list, self.board, self.found, self.kept) = (list, board, 0, 0);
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

    /// Enters a node for each guess from `depth` to `target`, as far as the budget has room.
    #[inline(always)]
    pub fn descend(&mut self, depth: &mut u32, target: u32, options: &Options) -> Result<(), End> {
        let room = options.max_recursions.saturating_sub(self.stats.recursion_count);
        let guesses = room.min((target - *depth).into());
        *depth += guesses as u32;
        self.stats.recursion_count += guesses;
        self.stats.guess_count += guesses;
        self.stats.max_depth = self.stats.max_depth.max(*depth);
        if *depth < target { Err(End::Limit(Limit::Recursions)) } else { Ok(()) }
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
