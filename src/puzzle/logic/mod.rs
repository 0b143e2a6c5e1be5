//! Solving as a player does: by named techniques, and never by a guess.

mod aligned;
pub(super) mod chains;
pub(super) mod deadly;
mod deduction;
pub(super) mod find;
mod grid;
mod harder;
mod pattern;
mod technique;

pub(super) use deduction::{Deduction, Finding};
pub(crate) use grid::Candidate;
pub(super) use grid::Grid;
pub(super) use harder::harder;
pub(super) use pattern::Pattern;
pub(crate) use technique::Technique;

use super::layout::House;
use crate::board::Board;

/// Works through a board one deduction at a time.
pub(super) struct Player {
    grid: Grid,
    /// For each technique, the houses that have changed since it last found nothing in them.
    unchecked: [u128; Technique::PATTERNS.len()],
    removals: Vec<Candidate>,
}

impl Player {
    pub fn new(board: Board<'_>) -> Self {
        Self { grid: Grid::new(board), unchecked: Default::default(), removals: Vec::new() }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The first use of the easiest technique that helps. It depends on the candidates alone, not
    /// on the steps that led to them.
    #[inline]
    pub fn find(&mut self) -> Option<(Technique, Pattern)> {
        // Most steps are naked singles, which need none of the bookkeeping below.
        if let Some(pattern) = find::naked_single(&self.grid) {
            return Some((Technique::NakedSingle, pattern));
        }
        if self.grid.is_solved() {
            return None;
        }
        let changed = self.grid.take_changed();
        self.unchecked.iter_mut().for_each(|houses| *houses |= changed);
        Technique::PATTERNS.into_iter().zip(&mut self.unchecked).find_map(
            |(technique, unchecked)| {
                let mut first = None;
                find::offer(&self.grid, technique, unchecked, &mut |pattern| {
                    first = Some(pattern);
                    true
                });
                Some((technique, first?))
            },
        )
    }

    /// Makes the deduction, and returns the candidates that it removes. A single removes none of
    /// its own: it places a digit.
    #[inline]
    pub fn apply(&mut self, pattern: Pattern) -> &[Candidate] {
        self.removals.clear();
        match pattern.placement() {
            Some(candidate) => self.grid.place(candidate),
            None => {
                pattern.removals(&self.grid, &mut self.removals);
                self.removals.iter().for_each(|&candidate| self.grid.remove(candidate));
            }
        }
        &self.removals
    }

    pub fn follow(&mut self, deduction: &Deduction) {
        deduction.apply(&mut self.grid);
    }
}

/// The positions of the bits of a set, in rising order.
pub(super) fn members(set: u32) -> impl Iterator<Item = usize> {
    crate::board::digits(set).map(|digit| usize::from(digit) - 1)
}
