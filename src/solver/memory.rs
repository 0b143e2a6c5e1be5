//! The most memory that each search can hold, for those who must reserve it first.

use super::learning::MAX_CLAUSE_WORDS;
use crate::board::Shape;

/// The frames of a recursion as deep as the largest board has cells.
pub(crate) const BACKTRACKING: usize = 256 << 10;

/// The store of learnt clauses, with the copy that compacting it makes and its lists of watchers.
pub(crate) const LEARNT_CLAUSES: usize = 10 * MAX_CLAUSE_WORDS;

/// Clause learning, before it has learnt much: the rules, whose number goes as the square of the
/// cells.
pub(crate) fn learning(shape: Shape) -> usize {
    (1 << 20) + 40 * shape.cells().pow(2)
}

/// A run of `boards` of up to `cells` cells: a stack of frames for each lane that it fills.
pub(crate) fn run(boards: usize, cells: usize) -> usize {
    const MOST_LANES: usize = 32;
    match cells {
        ..=256 => boards.min(MOST_LANES) * 2 * cells * cells,
        _ => MOST_LANES * 2 * 256 * 256,
    }
}
