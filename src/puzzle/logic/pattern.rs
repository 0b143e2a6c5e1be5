//! What a technique has found, and what follows from it.

use super::{Candidate, Grid, House, members};
use crate::board::{Unit, bit, digits};

/// An arrangement of candidates from which something follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::puzzle) enum Pattern {
    /// The cell has no other candidate.
    NakedSingle(Candidate),
    /// The digit has no other place in the house.
    HiddenSingle(Candidate, House),
    /// Every place for `digit` in `base` also lies in `cover`.
    Locked { digit: u8, base: House, cover: House },
    /// The cells at `positions` have no candidates but `digits`, and are as many as those.
    Naked { house: House, positions: u32, digits: u32 },
    /// `digits` have no places but `positions`, and are as many as those.
    Hidden { house: House, positions: u32, digits: u32 },
    /// On the `bases`, which are all rows or all columns, `digit` has places only where as many
    /// `covers` cross them.
    Fish { digit: u8, unit: Unit, bases: u32, covers: u32 },
    /// Whatever `pivot` holds, `digit` is in it or in one of the `pincers`.
    Wing { digit: u8, pivot: usize, pincers: [usize; 2] },
}

impl Pattern {
    pub fn placement(self) -> Option<Candidate> {
        match self {
            Self::NakedSingle(candidate) | Self::HiddenSingle(candidate, _) => Some(candidate),
            _ => None,
        }
    }

    /// The cells that justify the deduction.
    pub fn cells(self, grid: &Grid) -> Vec<usize> {
        match self {
            Self::NakedSingle(Candidate { cell, .. }) => vec![cell],
            Self::HiddenSingle(_, house) => {
                grid.cells_at(house, grid.shape().all_digits()).collect()
            }
            Self::Locked { digit, base, .. } => grid.cells_for(base, digit).collect(),
            Self::Naked { house, positions, .. } | Self::Hidden { house, positions, .. } => {
                grid.cells_at(house, positions).collect()
            }
            Self::Fish { digit, unit, bases, .. } => members(bases)
                .flat_map(|line| grid.cells_for(House::new(unit, line), digit))
                .collect(),
            Self::Wing { pivot, pincers: [first, second], .. } => vec![pivot, first, second],
        }
    }

    /// Appends the candidates that the pattern rules out.
    pub(super) fn removals(self, grid: &Grid, removals: &mut Vec<Candidate>) {
        let mut remove = |cell, set| {
            removals
                .extend(digits(grid.candidates(cell) & set).map(|digit| Candidate { cell, digit }));
        };
        let all = grid.shape().all_digits();
        match self {
            Self::NakedSingle(_) | Self::HiddenSingle(..) => {}
            Self::Locked { digit, base, cover } => grid
                .cells_at(cover, grid.layout.outside(cover, base))
                .for_each(|cell| remove(cell, bit(digit))),
            Self::Naked { house, positions, digits } => {
                grid.cells_at(house, all & !positions).for_each(|cell| remove(cell, digits));
            }
            Self::Hidden { house, positions, digits } => {
                grid.cells_at(house, positions).for_each(|cell| remove(cell, !digits));
            }
            Self::Fish { digit, unit, bases, covers } => members(all & !bases)
                .flat_map(|line| grid.cells_at(House::new(unit, line), covers))
                .for_each(|cell| remove(cell, bit(digit))),
            Self::Wing { digit, pivot, pincers } => {
                in_sight(grid, digit, pivot, pincers).for_each(|cell| remove(cell, bit(digit)));
            }
        }
    }
}

/// The places for `digit` that see every cell of a wing that could hold it.
pub(super) fn in_sight(
    grid: &Grid,
    digit: u8,
    pivot: usize,
    [first, second]: [usize; 2],
) -> impl Iterator<Item = usize> {
    let layout = grid.layout;
    let pivot_counts = grid.candidates(pivot) & bit(digit) != 0;
    grid.peers_for(first, digit).filter(move |&cell| {
        layout.sees(cell, second) && (!pivot_counts || layout.sees(cell, pivot))
    })
}
