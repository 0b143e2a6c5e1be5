//! Techniques that rest on the puzzle's having one solution.
//!
//! Without some *extra* candidates, a deadly pattern could be filled in two ways, so one of the
//! extras holds. Both ways must be among the grid's own candidates. That keeps these techniques
//! sound under any pencilmarks that leave the solution in, since the grid then has just that one.

mod grave;
mod loops;

pub(super) use self::grave::grave;
pub(in crate::puzzle) use self::loops::unique_loop;
use super::{Candidate, Grid, House, find::Tuples, members};

pub(in crate::puzzle) struct Deadly {
    /// The two digits of a loop. A grave is the whole grid.
    pub pair: Option<u32>,
    pub extras: Vec<Candidate>,
    pub escape: Escape,
}

/// What follows from one of the extras holding.
#[derive(Clone, Copy)]
pub(in crate::puzzle) enum Escape {
    /// They are in one cell.
    OneCell,
    /// They are one digit.
    OneDigit,
    /// With the cells at `positions`, they use up `digits`.
    Naked { house: House, positions: u32, digits: u32 },
    /// `digits` are left only one of their two cells, and `positions`.
    Hidden { house: House, positions: u32, digits: u32 },
    /// The other of their two cells must be `digit`, which has no third place in `house`.
    Locked { house: House, digit: u8 },
}

/// The first naked subset of `size` digits that the `extras`, in the cells at `own` positions, make
/// with other cells of `house`. Those cells and `shown` must have all of its digits.
fn naked_escape(
    grid: &Grid,
    (house, own): (House, u32),
    extras: u32,
    shown: u32,
    size: u32,
) -> Option<(Escape, Vec<Candidate>)> {
    let (sets, others) = (grid.candidates_in(house), grid.shape().all_digits() & !own);
    let options =
        members(others).filter(|&at| sets[at].count_ones() > 1).fold(0, |all, at| all | 1 << at);
    let removals = |positions: u32, digits| grid.among(house, others & !positions, digits);
    let suits = |positions, digits| {
        members(positions).fold(shown, |all, at| all | sets[at]) == digits
            && removals(positions, digits).next().is_some()
    };
    let (positions, digits) =
        Tuples { sets: &sets, size }.lowest(options, size - 1, extras, suits)?;
    Some((Escape::Naked { house, positions, digits }, removals(positions, digits).collect()))
}
