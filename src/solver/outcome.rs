//! How a search can end, and the work that it took.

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

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unique => "unique",
            Self::Multiple => "multiple",
            Self::Solved => "solved",
            Self::Unsolvable => "unsolvable",
            Self::Conflict => "conflict",
            Self::LimitReached => "limit_reached",
        }
    }
}

/// A budget that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Options::max_recursions`](super::Options::max_recursions).
    Recursions,
    /// [`Options::timeout`](super::Options::timeout).
    Time,
    /// The memory that one board may use for what its search has learnt.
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

impl Search {
    /// In the order of the variants.
    pub(crate) const ALL: [Self; 4] =
        [Self::Lanes, Self::Learning, Self::Backtracking, Self::Variant];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lanes => "lanes",
            Self::Learning => "learning",
            Self::Backtracking => "backtracking",
            Self::Variant => "variant",
        }
    }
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
