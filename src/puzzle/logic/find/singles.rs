//! A cell with one candidate, and a digit with one place.

use super::{Take, select};
use crate::{
    board::digits,
    puzzle::logic::{Candidate, Grid, House, Pattern},
};

#[inline]
pub(in crate::puzzle) fn naked_single(grid: &Grid) -> Option<Pattern> {
    let cell = grid.first_single()?;
    let digit = digits(grid.candidates(cell)).next()?;
    Some(Pattern::NakedSingle(Candidate { cell, digit }))
}

#[inline]
pub(super) fn hidden(grid: &Grid, house: House, take: Take<'_>) -> bool {
    digits(select(grid.places(house), u32::is_power_of_two)).any(|digit| {
        let mut cells = grid.cells_for(house, digit);
        cells.any(|cell| take(Pattern::HiddenSingle(Candidate { cell, digit }, house)))
    })
}
