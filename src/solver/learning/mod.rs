//! Clause learning, the way out for a board that stalls the lanes.

mod encoding;
mod meter;

use batsat::{Solver, SolverInterface, SolverOpts, lbool};

use self::{
    encoding::Encoding,
    meter::{Brake, Meter, Shared},
};
use super::{
    Options, branches::Branches, budget::Budget, lanes::propagate, tally::Tally, tally::Unwind,
};
use crate::board::{Board, Shape, bit};

/// Searches the branches, or else the whole board, and adds to what the lanes have found and counted.
pub(super) fn search(
    board: Board<'_>,
    branches: Option<Branches>,
    options: &Options,
    tally: &mut Tally,
    budget: &mut Budget<'_>,
) -> Result<(), Unwind> {
    let shape = board.shape;
    let Branches { mut root, forks } = branches.unwrap_or_else(|| Branches {
        root: (0..shape.cells()).map(|cell| board.allowed(cell)).collect(),
        forks: Vec::new(),
    });
    if !propagate(shape, &mut root) {
        tally.stats.backtrack_count += 1;
        return Ok(());
    }

    let shared = Shared::default();
    let mut sat = Solver::new(tuning(), Brake(&shared));
    let encoding = Encoding::new(&mut sat, shape, &root, budget)?;
    encoding.confine_to(&mut sat, &forks);

    loop {
        let conflicts = sat.num_conflicts();
        let mut meter = Meter::new(&shared, options, tally, budget);
        let verdict = sat.solve_limited_th(&mut meter, &[]);
        tally.stats.backtrack_count += sat.num_conflicts() - conflicts;
        shared.stopped()?;
        if verdict != lbool::TRUE {
            return Ok(());
        }
        let solution = encoding.solution(&sat);
        tally.solution(options, |kept| kept.extend(&solution))?;
        encoding.forbid(&mut sat, &defining_cells(shape, &root, &solution, budget)?, &solution);
    }
}

/// A long memory for conflicts, early restarts and a small store of learnt clauses. On nearly
/// minimal 25x25 boards these take about half the time of the defaults.
fn tuning() -> SolverOpts {
    SolverOpts {
        var_decay: 0.99,
        restart_first: 50,
        learntsize_factor: 0.1,
        ..SolverOpts::default()
    }
}

/// A few cells whose digits force the whole solution, which make a short clause against it.
fn defining_cells(
    shape: Shape,
    root: &[u32],
    solution: &[u8],
    budget: &mut Budget<'_>,
) -> Result<Vec<usize>, Unwind> {
    let mut candidates = root.to_vec();
    let mut cells = Vec::new();
    for (cell, &digit) in solution.iter().enumerate() {
        if candidates[cell] != bit(digit) {
            budget.check()?;
            candidates[cell] = bit(digit);
            propagate(shape, &mut candidates);
            cells.push(cell);
        }
    }
    Ok(cells)
}
