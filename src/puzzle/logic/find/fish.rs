//! X-wing, swordfish and jellyfish.

use super::{
    Take, select,
    subsets::{closed, has_room},
};
use crate::{
    board::{Shape, Unit, digits},
    puzzle::logic::{Grid, House, Pattern},
};

#[inline]
pub(super) fn offer(grid: &Grid, size: u32, take: Take<'_>) -> bool {
    let mut lines = [0; Shape::MAX_SIDE];
    let lines = &mut lines[..grid.shape().side()];
    digits(grid.shape().all_digits()).any(|digit| {
        [Unit::Row, Unit::Column].into_iter().any(|unit| {
            for (line, places) in lines.iter_mut().enumerate() {
                *places = grid.places_for(House::new(unit, line), digit);
            }
            has_room(select(lines, |places| places != 0), size)
                && closed(lines, size, |bases, covers| {
                    take(Pattern::Fish { digit, unit, bases, covers })
                })
        })
    })
}
