//! What a caller asks of the solver.

use std::time::Duration;

/// The search that a caller asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Vector lanes, which take turns with clause learning on a board that stalls them.
    #[default]
    Auto,
    /// The textbook recursive search.
    Backtracking,
}

/// How to solve. Start from the default, which proves uniqueness within ten seconds a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Stop at this many solutions. Zero acts as one.
    pub solution_limit: u32,
    /// Keep up to this many of the solutions found after the first.
    pub extra_solution_limit: u32,
    /// The search to use.
    pub algorithm: Algorithm,
    /// The most search nodes to enter for one board. The root is always entered.
    pub max_recursions: u64,
    /// The most processor time to spend on one board.
    pub timeout: Duration,
}

impl Options {
    pub(crate) const DEFAULT: Self = Self {
        solution_limit: 2,
        extra_solution_limit: 0,
        algorithm: Algorithm::Auto,
        max_recursions: u64::MAX,
        timeout: Duration::from_secs(10),
    };
}

impl Default for Options {
    fn default() -> Self {
        Self::DEFAULT
    }
}
