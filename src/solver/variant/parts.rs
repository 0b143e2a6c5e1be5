//! Takes each constraint apart, into the few things that narrow candidates.

use super::{
    model::Equation,
    propagator::Propagator,
    set::{Digits, Set, up_to},
};
use crate::board::{Constraint, Relation};

/// A stretch of a region sum is compared with this many of those that follow it.
const STRETCHES_COMPARED: usize = 4;

pub(super) enum Part {
    Among {
        cell: u8,
        digits: Digits,
    },
    /// What the first cell's digit allows in the second, and the other way round.
    Pair {
        cells: [u8; 2],
        forward: Relation,
        backward: Relation,
    },
    Distinct(Vec<u8>),
    /// Each cell of one set differs from each other cell of the second.
    Apart(Set, Set),
    Equation(Equation),
    Propagator(Propagator),
}

pub(super) fn split(constraint: Constraint, side: usize, mut take: impl FnMut(Part)) {
    let propagator = match constraint {
        Constraint::Among { cell, digits } => return take(Part::Among { cell, digits }),
        Constraint::Pair { cells, relation } => {
            return take(Part::Pair { cells, forward: relation, backward: relation });
        }
        Constraint::Distinct(cells) => return take(Part::Distinct(cells)),
        Constraint::Rising { cells, is_strict } => return rising(&cells, is_strict, side, take),
        Constraint::Sum { cells, total } => return take(equation(&cells, &[], total, side)),
        Constraint::EqualSums { cells, lengths } => {
            let parts: Vec<_> = Constraint::parts(&cells, &lengths).collect();
            for (index, part) in parts.iter().enumerate() {
                for other in parts[index + 1..].iter().take(STRETCHES_COMPARED) {
                    take(equation(other, part, 0, side));
                }
            }
            return;
        }
        Constraint::Run(cells) => {
            let starts = 0..(side + 1).saturating_sub(cells.len());
            let sets = starts.map(|start| up_to(cells.len() as i32) << start).collect();
            Propagator::OneOf { cells, sets, group: 0 }
        }
        Constraint::Between(cells) => {
            take(Part::Apart(Set::of(&[cells[0], cells[cells.len() - 1]]), Set::of(&cells)));
            Propagator::Between(cells)
        }
        Constraint::Sandwich { cells, total } => Propagator::Sandwich { cells, total },
        Constraint::Holds { cells, digits } => {
            let times = |bit| digits.iter().filter(|&&digit| usize::from(digit) == bit + 1).count();
            let wanted = (0..side).map(|bit| (bit, times(bit))).filter(|&(_, times)| times > 0);
            Propagator::Holds { cells, wanted: wanted.collect() }
        }
        Constraint::Number { cells, length } => Propagator::Number { cells, length },
        Constraint::Skyline { cells, count } => Propagator::Skyline { cells, count },
        Constraint::LeadingSum { cells, total } => Propagator::LeadingSum { cells, total },
        Constraint::Index { cells, at } => Propagator::Index { cells, at },
    };
    take(Part::Propagator(propagator));
}

fn rising(cells: &[u8], is_strict: bool, side: usize, mut take: impl FnMut(Part)) {
    if is_strict {
        take(Part::Distinct(cells.into()));
    }
    let step = u32::from(is_strict);
    let forward = Relation::new(side, |a, b| a + step <= b);
    let backward = Relation::new(side, |a, b| a >= b + step);
    for pair in cells.windows(2) {
        take(Part::Pair { cells: [pair[0], pair[1]], forward, backward });
    }
}

fn equation(added: &[u8], subtracted: &[u8], total: i32, side: usize) -> Part {
    if let (&[a], &[b], 0) = (added, subtracted, total) {
        let equal = Relation::new(side, |a, b| a == b);
        return Part::Pair { cells: [a, b], forward: equal, backward: equal };
    }
    Part::Equation(Equation { added: Set::of(added), subtracted: Set::of(subtracted), total })
}
