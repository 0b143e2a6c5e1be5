//! The last resort on a board with rules: try a candidate, and show where it fails.

mod proof;

use super::{Candidate, Deduction, Grid, House, Player, Technique};
use crate::{
    board::digits,
    solver::{Budget, Stop},
};

/// The hardest technique within a trial, for each round of trials.
const ROUNDS: [Technique; 2] = [Technique::UnitSum, Technique::Jellyfish];

/// Candidates of which one must hold: those of a cell, or the places of a digit in a house.
#[derive(Clone, Copy)]
enum Group {
    Cell(usize),
    Digit(House, u8),
}

impl Group {
    /// The first that has no candidate left.
    fn emptied(grid: &Grid) -> Option<Self> {
        let cell = (0..grid.shape().cells()).find(|&cell| grid.options(cell) == 0);
        cell.map(Self::Cell).or_else(|| {
            grid.layout.houses().find_map(|house| {
                let digit = digits(grid.missing(house)).find(|&it| grid.places_for(house, it) == 0);
                Some(Self::Digit(house, digit?))
            })
        })
    }

    fn members(self, grid: &Grid) -> Vec<Candidate> {
        match self {
            Self::Cell(cell) => grid.within(cell, u32::MAX).collect(),
            Self::Digit(house, digit) => {
                grid.cells_for(house, digit).map(|cell| Candidate { cell, digit }).collect()
            }
        }
    }
}

/// The trial that fails in the fewest steps. Knowing the `solution` spares those that cannot fail.
pub(in crate::puzzle) fn trial(
    player: &Player,
    solution: &[u8],
    budget: &mut Budget<'_>,
) -> Result<Option<Deduction>, Stop> {
    let grid = player.grid();
    let mut wrong: Vec<_> =
        (0..solution.len()).flat_map(|cell| grid.within(cell, u32::MAX)).collect();
    wrong.retain(|candidate| candidate.digit != solution[candidate.cell]);
    // Of equally short trials, one in a cell with few candidates brings a digit nearer.
    wrong.sort_by_key(|candidate| grid.candidates(candidate.cell).count_ones());
    for hardest in ROUNDS {
        let (mut best, mut fewest) = (None, usize::MAX);
        for &candidate in &wrong {
            if let Some(steps) = steps_to_fail(player, candidate, hardest, fewest, budget)? {
                (best, fewest) = (Some(candidate), steps);
            }
        }
        if let Some(candidate) = best {
            return proof::of(player, candidate, hardest, budget);
        }
    }
    Ok(None)
}

/// None, unless it fails in fewer than `most`.
fn steps_to_fail(
    player: &Player,
    candidate: Candidate,
    hardest: Technique,
    most: usize,
    budget: &mut Budget<'_>,
) -> Result<Option<usize>, Stop> {
    let mut player = player.clone();
    player.place(candidate);
    for steps in 0..most {
        budget.check()?;
        if Group::emptied(player.grid()).is_some() {
            return Ok(Some(steps));
        }
        let Some((_, found)) = player.find_warily(hardest, budget)? else { break };
        player.apply(&found);
    }
    Ok(None)
}
