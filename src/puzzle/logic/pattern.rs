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

    /// Where Sudoku Explainer's scan comes to it, among the patterns of its technique.
    pub fn explainer_rank(self, grid: &Grid) -> [usize; 4] {
        let is_row = |unit| usize::from(unit == Unit::Row);
        match self {
            Self::NakedSingle(Candidate { cell, .. }) => [cell, 0, 0, 0],
            Self::HiddenSingle(Candidate { digit, .. }, house) => {
                let has_other_blanks = !grid.missing(house).is_power_of_two();
                [has_other_blanks.into(), house.explainer_rank(), digit.into(), 0]
            }
            Self::Locked { digit, base, cover } => {
                let kinds = if base.unit() == Unit::Box {
                    is_row(cover.unit())
                } else {
                    2 + is_row(base.unit())
                };
                [kinds, base.index(), cover.index(), digit.into()]
            }
            Self::Naked { house, positions: set, .. } | Self::Hidden { house, digits: set, .. } => {
                [house.explainer_rank(), set as usize, 0, 0]
            }
            Self::Fish { digit, unit, bases, .. } => {
                [is_row(unit), bases as usize, digit.into(), 0]
            }
            Self::Wing { pivot, pincers, .. } => {
                let [a, b] = pincers
                    .map(|cell| grid.layout.peers(pivot).take_while(|&peer| peer != cell).count());
                [pivot, a.min(b), a.max(b), 0]
            }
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
    pub fn removals(self, grid: &Grid, removals: &mut Vec<Candidate>) {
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

    /// Appends the candidates of `grid` that must be gone for the pattern to be there. Singles and
    /// wings are never found in the course of a chain, and have none.
    pub(super) fn obstacles(self, grid: &Grid, obstacles: &mut Vec<Candidate>) {
        let all = grid.shape().all_digits();
        match self {
            Self::NakedSingle(_) | Self::HiddenSingle(..) | Self::Wing { .. } => {}
            Self::Locked { digit, base, cover } => {
                obstacles.extend(grid.among(base, grid.layout.outside(base, cover), bit(digit)));
            }
            Self::Naked { house, positions, digits } => {
                obstacles.extend(grid.among(house, positions, !digits))
            }
            Self::Hidden { house, positions, digits } => {
                obstacles.extend(grid.among(house, all & !positions, digits))
            }
            Self::Fish { digit, unit, bases, covers } => {
                for line in members(bases) {
                    obstacles.extend(grid.among(House::new(unit, line), all & !covers, bit(digit)));
                }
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
    let layout = &grid.layout;
    let pivot_counts = grid.candidates(pivot) & bit(digit) != 0;
    grid.peers_for(first, digit).filter(move |&cell| {
        layout.sees(cell, second) && (!pivot_counts || layout.sees(cell, pivot))
    })
}
