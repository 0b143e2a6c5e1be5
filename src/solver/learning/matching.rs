//! Narrows a board's candidates before any search, as far as each unit alone allows.
//!
//! A unit matches its cells to its digits, one to one. A candidate that is in no such matching can
//! go. That covers singles, and naked and hidden sets of every size, which clause learning would
//! take very long to prove.

use crate::{board::Shape, solver::bits::each};

/// A unit's cells cannot all have different digits.
pub(super) struct NoMatching;

/// Narrows each unit in turn, until none changes.
pub(super) fn simplify(shape: Shape, candidates: &mut [u32]) -> Result<(), NoMatching> {
    let cells: Vec<usize> =
        shape.units().flat_map(|(unit, index)| shape.unit_cells(unit, index)).collect();
    // Each unit's candidates when it was last narrowed. No cell has all 32.
    let mut narrowed = vec![u32::MAX; cells.len()];
    let mut is_settled = false;
    while !is_settled {
        is_settled = true;
        for (cells, sets) in cells.chunks(shape.side()).zip(narrowed.chunks_mut(shape.side())) {
            if cells.iter().zip(&*sets).all(|(&cell, &set)| candidates[cell] == set) {
                continue;
            }
            is_settled = false;
            sets.iter_mut().zip(cells).for_each(|(set, &cell)| *set = candidates[cell]);
            narrow_unit(sets)?;
            sets.iter().zip(cells).for_each(|(&set, &cell)| candidates[cell] = set);
        }
    }
    Ok(())
}

fn narrow_unit(sets: &mut [u32]) -> Result<(), NoMatching> {
    let mut matching = Matching { sets, cell_of: [0; _], taken: 0, tried: 0 };
    for cell in 0..sets.len() {
        matching.tried = 0;
        if !matching.find_digit(cell) {
            return Err(NoMatching);
        }
    }
    let cell_of = &{ matching.cell_of }[..sets.len()];

    // For each digit, the digits that a chain of cells leads to, if each takes the next one's.
    let mut leads_to = [0; Shape::MAX_SIDE];
    let leads_to = &mut leads_to[..sets.len()];
    leads_to.iter_mut().zip(cell_of).for_each(|(digits, &cell)| *digits = sets[cell]);
    for via in 0..sets.len() {
        let onward = leads_to[via];
        for digits in leads_to.iter_mut() {
            *digits |= if *digits >> via & 1 == 1 { onward } else { 0 };
        }
    }

    // A cell can take another digit only if such a chain leads from that one back to its own.
    for (own, &cell) in cell_of.iter().enumerate() {
        let possible = each(sets[cell]).filter(|&other| leads_to[other] >> own & 1 == 1);
        sets[cell] = possible.fold(0, |set, other| set | 1 << other);
    }
    Ok(())
}

/// Some cells of a unit, each with a digit of its own. Digits count from 0.
struct Matching<'a> {
    sets: &'a [u32],
    /// The cell of each digit that is `taken`.
    cell_of: [usize; Shape::MAX_SIDE],
    taken: u32,
    /// The digits that have been asked for on behalf of the newest cell.
    tried: u32,
}

impl Matching<'_> {
    /// Gives a cell a free digit, or else one whose cell can find another.
    fn find_digit(&mut self, cell: usize) -> bool {
        let untried = self.sets[cell] & !self.tried;
        self.tried |= untried;
        let free = each(untried & !self.taken).next();
        let freed = || each(untried).find(|&digit| self.find_digit(self.cell_of[digit]));
        let Some(digit) = free.or_else(freed) else { return false };
        self.cell_of[digit] = cell;
        self.taken |= 1 << digit;
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::solver::tests::seeded;

    /// Whether the cells can take different digits, none of which is `used`.
    fn has_matching(sets: &[u32], used: u32) -> bool {
        let Some((first, rest)) = sets.split_first() else { return true };
        each(first & !used).any(|digit| has_matching(rest, used | 1 << digit))
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_unit_keeps_just_the_candidates_of_its_matchings(sets in prop::array::uniform6(0..64_u32)) {
            let expected: [u32; 6] = std::array::from_fn(|cell| {
                let fits = |&digit: &usize| {
                    let mut sets = sets;
                    sets[cell] = 1 << digit;
                    has_matching(&sets, 0)
                };
                each(sets[cell]).filter(fits).map(|digit| 1 << digit).sum()
            });
            let mut narrowed = sets;
            match narrow_unit(&mut narrowed) {
                Ok(()) => prop_assert_eq!(narrowed, expected),
                Err(NoMatching) => prop_assert_eq!(expected, [0; 6]),
            }
        }
    }
}
