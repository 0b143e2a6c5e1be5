//! The memory that each search holds from its start.

use super::{Algorithm, Options, lanes::branches_ahead, learning::Learner};
use crate::board::{Boards, Rules, Shape};

/// The frames of a recursion as deep as the largest board has cells, and the checks of its rules.
pub(super) fn backtracking(rules: Option<&Rules>) -> usize {
    (256 << 10) + rules.map_or(0, |rules| variant(rules.bytes()) / 2)
}

/// The lanes with one board, and clause learning before it has learnt anything.
pub(super) fn relay(shape: Shape, options: &Options) -> usize {
    run(1, shape.cells(), options) + Learner::first_bytes(shape)
}

/// The widest planes, with the boards that they have handed over and the lanes have not taken yet.
const PLANES: usize = 768 << 10;

/// Fewer boards never start the planes.
const FEWEST_FOR_PLANES: usize = 100;

/// A run of `boards` of up to `cells` cells: a branch for each cell in each lane that it fills, and
/// the branches that idle lanes may explore ahead.
pub(crate) fn run(boards: usize, cells: usize, options: &Options) -> usize {
    const MOST_LANES: usize = 32;
    if options.algorithm == Algorithm::Backtracking {
        // Its quick attempts end within their turn, on the worker's own stack.
        return 0;
    }
    // The one lane of a larger board takes less than all the lanes at 16x16.
    let (boards, cells) = if cells > 256 { (MOST_LANES.max(boards), 256) } else { (boards, cells) };
    let branches = boards.min(MOST_LANES) * cells + branches_ahead(options);
    // A branch has two frames of 16-bit sets, and its links.
    let planes = if boards < FEWEST_FOR_PLANES { 0 } else { PLANES };
    branches * (4 * cells.next_multiple_of(8) + 24) + planes
}

/// The search of a board whose rules take this many bytes, checked or encoded: a grid for each of
/// 256 guesses, and the propagators of each cell of a rule.
pub(crate) fn variant(rule_bytes: usize) -> usize {
    (768 << 10) + 1024 * rule_bytes.min(Rules::MAX_TOTAL_CELLS)
}

/// A run of these boards, with the search of the one that has most rules.
pub(crate) fn of_boards(boards: &Boards, options: &Options) -> usize {
    let (mut most_cells, mut most_for_rules) = (0, 0);
    for (shape, alike) in boards.runs() {
        most_cells = most_cells.max(shape.cells());
        if let Some(rules) = boards.get(alike.start).rules {
            most_for_rules = most_for_rules.max(variant(rules.bytes()));
        }
    }
    run(boards.len(), most_cells, options) + most_for_rules
}
