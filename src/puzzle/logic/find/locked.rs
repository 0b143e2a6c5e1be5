//! Pointing and claiming.

use super::{Take, at_most};
use crate::{
    board::digits,
    puzzle::logic::{Grid, House, Pattern},
};

#[inline]
pub(super) fn offer(grid: &Grid, base: House, take: Take<'_>) -> bool {
    let mut patterns = digits(grid.missing(base)).filter_map(|digit| {
        let places = Some(grid.places_for(base, digit)).filter(|&places| !at_most(1, places))?;
        let first = grid.cells_at(base, places).next()?;
        let strays =
            |house, other| grid.places_for(house, digit) & grid.layout.outside(house, other);
        let mut covers = grid.layout.addresses[first].places().map(|(house, _)| house);
        let cover =
            covers.find(|&cover| (strays(base, cover) == 0) & (strays(cover, base) != 0))?;
        Some(Pattern::Locked { digit, base, cover })
    });
    patterns.any(take)
}
