//! Random full grids, built without backtracking.
//!
//! First each box is dealt its digits so that no column repeats one. Then each band's columns are
//! reordered so that no row does. Both steps take perfect matchings from a regular bipartite
//! graph, which always has one. Every grid can come out, though not all are equally likely.

use crate::{board::Shape, puzzle::random::Random};

const MAX_SIDE: usize = Shape::MAX_SIDE;

pub(crate) fn random_solution(shape: Shape, random: &mut Random) -> Vec<u8> {
    let (side, rows, cols) = (shape.side(), shape.box_rows(), shape.box_cols());
    let mut solution = Vec::with_capacity(shape.cells());
    let mut lacking = [shape.all_digits(); MAX_SIDE];
    while solution.len() < shape.cells() {
        // The digits that each column has in this band.
        let mut dealt = [0; MAX_SIDE];
        for left in (0..side).step_by(cols) {
            let columns = || (left..left + cols).cycle().take(side);
            let mut allowed = [0; MAX_SIDE];
            allowed.iter_mut().zip(columns()).for_each(|(set, column)| *set = lacking[column]);
            for (column, digit) in columns().zip(Matching::of(&allowed[..side], random)) {
                lacking[column] &= !(1 << digit);
                dealt[column] |= 1 << digit;
            }
        }
        for _ in 0..rows {
            let row = Matching::of(&dealt[..side], random);
            for (set, digit) in dealt[..side].iter_mut().zip(row) {
                *set &= !(1 << digit);
                solution.push(digit + 1);
            }
        }
    }
    solution
}

/// Gives each slot a different digit from its own set. Digits count from 0 here.
struct Matching<'a> {
    allowed: &'a [u32],
    random: &'a mut Random,
    digits: [u8; MAX_SIDE],
    slots: [u8; MAX_SIDE],
    taken: u32,
}

impl<'a> Matching<'a> {
    fn of(allowed: &'a [u32], random: &'a mut Random) -> [u8; MAX_SIDE] {
        let mut matching = Self { allowed, random, digits: [0; _], slots: [0; _], taken: 0 };
        for slot in 0..allowed.len() {
            let is_filled = matching.fill(slot, &mut 0);
            debug_assert!(is_filled);
        }
        matching.digits
    }

    /// Takes a free digit, or else one whose slot can move on to a digit not yet `tried`.
    fn fill(&mut self, slot: usize, tried: &mut u32) -> bool {
        let digit = match self.allowed[slot] & !self.taken {
            0 => loop {
                let options = self.allowed[slot] & !*tried;
                if options == 0 {
                    return false;
                }
                let digit = self.random.member(options);
                *tried |= 1 << digit;
                if self.fill(self.slots[digit].into(), tried) {
                    break digit;
                }
            },
            free => self.random.member(free),
        };
        self.taken |= 1 << digit;
        (self.digits[slot], self.slots[digit]) = (digit as u8, slot as u8);
        true
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::board::Board;

    #[test]
    fn grids_of_every_shape_follow_the_rules() {
        for (shape, seed) in Shape::all().flat_map(|shape| (0..20).map(move |seed| (shape, seed))) {
            let cells = random_solution(shape, &mut Random::new(&[seed]));
            let board = Board::new(shape, &cells);
            assert!(board.is_complete() && !board.has_conflict(), "{shape} {seed}");
        }
    }

    #[test]
    fn all_288_grids_of_side_4_come_out() {
        let grid = |seed| random_solution(Shape::new(2, 2).unwrap(), &mut Random::new(&[seed]));
        assert_eq!((0..20_000).map(grid).collect::<HashSet<_>>().len(), 288);
    }
}
