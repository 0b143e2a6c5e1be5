//! Naked and hidden subsets, and the tuples that they share with fish and deadly patterns.

use super::{Take, at_most, select};
use crate::puzzle::logic::{Grid, House, Pattern};

#[inline]
pub(super) fn naked(grid: &Grid, house: House, size: u32, take: Take<'_>) -> bool {
    has_room(grid.missing(house), size)
        && closed(&grid.candidates_in(house)[..grid.shape().side()], size, |positions, digits| {
            take(Pattern::Naked { house, positions, digits })
        })
}

#[inline]
pub(super) fn hidden(grid: &Grid, house: House, size: u32, take: Take<'_>) -> bool {
    has_room(grid.missing(house), size) && hidden_in_few(grid, house, size, take)
}

/// Hidden subsets, also where the house has so few blanks that a naked one says the same.
#[inline]
pub(in crate::puzzle) fn hidden_in_few(
    grid: &Grid,
    house: House,
    size: u32,
    take: Take<'_>,
) -> bool {
    !at_most(size, grid.missing(house))
        && closed(grid.places(house), size, |digits, positions| {
            take(Pattern::Hidden { house, positions, digits })
        })
}

/// With fewer `open` sets, the others form a smaller pattern that removes the same candidates.
#[inline]
pub(super) fn has_room(open: u32, size: u32) -> bool {
    !at_most(2 * size - 1, open)
}

/// Offers each `size` of the sets that have only `size` members between them, one of which is in
/// some other set too, as their indices and their union.
///
/// Naked subsets, hidden subsets and fish are all this pattern: in the candidates of a house's
/// cells, in the places of a house's digits, and in the places of one digit on parallel lines.
#[inline]
pub(super) fn closed(sets: &[u32], size: u32, mut take: impl FnMut(u32, u32) -> bool) -> bool {
    let options = select(sets, |set| !at_most(1, set) & at_most(size, set));
    let mut if_useful =
        |chosen, union| select(sets, |set| set & union != 0) != chosen && take(chosen, union);
    !at_most(size - 1, options) && Tuples { sets, size }.extend(options, size, 0, 0, &mut if_useful)
}

/// Ways to choose among `sets` so that their union has `size` members.
#[derive(Clone, Copy)]
pub(in crate::puzzle::logic) struct Tuples<'a> {
    pub sets: &'a [u32],
    pub size: u32,
}

impl Tuples<'_> {
    /// The choice of `count` sets from `options`, with `given` in the union too, that is lowest as
    /// a number among those that `suits` accepts. Gives their indices and the union.
    pub fn lowest(
        self,
        options: u32,
        count: u32,
        given: u32,
        suits: impl Fn(u32, u32) -> bool,
    ) -> Option<(u32, u32)> {
        let mut lowest = None;
        self.extend(options, count, 0, given, &mut |chosen, union| {
            if lowest.is_none_or(|(known, _)| chosen < known) && suits(chosen, union) {
                lowest = Some((chosen, union));
            }
            false
        });
        lowest
    }

    /// Completes the sets `chosen` so far with `count` more from `options`.
    fn extend(
        self,
        mut options: u32,
        count: u32,
        chosen: u32,
        union: u32,
        take: &mut impl FnMut(u32, u32) -> bool,
    ) -> bool {
        if count == 0 {
            return union.count_ones() == self.size && take(chosen, union);
        }
        while !at_most(count - 1, options) {
            let index = options.trailing_zeros();
            options &= options - 1;
            let union = union | self.sets[index as usize];
            if at_most(self.size, union)
                && self.extend(options, count - 1, chosen | 1 << index, union, take)
            {
                return true;
            }
        }
        false
    }
}
