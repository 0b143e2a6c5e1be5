//! Solving as a player does: by named techniques, each of which can be told.

mod aligned;
pub(super) mod chains;
pub(super) mod deadly;
mod deduction;
pub(super) mod find;
mod grid;
mod harder;
mod pattern;
mod player;
pub(super) mod rules;
mod technique;
mod trial;

pub(super) use deduction::{Deduction, Finding};
pub(crate) use grid::Candidate;
pub(super) use grid::Grid;
pub(super) use harder::harder;
pub(super) use pattern::Pattern;
pub(super) use player::{Player, Setting};
pub(crate) use technique::Technique;
pub(super) use trial::trial;

use super::layout::House;

/// The positions of the bits of a set, in rising order.
pub(super) fn members(set: u32) -> impl Iterator<Item = usize> {
    crate::board::digits(set).map(|digit| usize::from(digit) - 1)
}
