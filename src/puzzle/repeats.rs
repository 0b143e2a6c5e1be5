//! Says whether a board repeats a digit, by comparing many pairs of peers at once.
//!
//! Cells lie row by row, so the peers that are one distance apart are a vector and the same vector
//! shifted. A mask picks the pairs that share a unit.

use std::sync::OnceLock;

use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::{
    board::{Board, Shape},
    solver::InstructionSet,
};

const LANES: usize = 64;

/// The pairs of peers whose first cells are in one vector, and which are one distance apart.
struct Pairs {
    first: usize,
    second: usize,
    /// All ones in each lane that has such a pair.
    are_peers: [u8; LANES],
}

pub(crate) struct Repeats {
    instruction_set: InstructionSet,
    /// A board's cells, with room for the last vector to hang over.
    cells: [u8; Shape::MAX_CELLS + LANES],
}

impl Repeats {
    pub fn new(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, cells: [0; _] }
    }

    /// Whether a row, a column or a box has a digit twice.
    pub fn any_in(&mut self, board: Board<'_>) -> bool {
        self.cells[..board.cells.len()].copy_from_slice(board.cells);
        let (cells, pairs) = (&self.cells, pairs_of(board.shape));
        dispatch!(self.instruction_set.level(), simd => any_equal(simd, cells, pairs))
    }
}

#[inline(always)]
fn any_equal<S: Simd>(simd: S, cells: &[u8], pairs: &[Pairs]) -> bool {
    let blank = u8x64::splat(simd, 0);
    let mut repeated = blank;
    for Pairs { first, second, are_peers } in pairs {
        let first = u8x64::from_slice(simd, &cells[*first..][..LANES]);
        let second = u8x64::from_slice(simd, &cells[*second..][..LANES]);
        repeated |= first.simd_eq(second).select(first & u8x64::from_slice(simd, are_peers), blank);
    }
    !repeated.simd_eq(blank).all_true()
}

fn pairs_of(shape: Shape) -> &'static [Pairs] {
    const BOX_SIDES: usize = Shape::MAX_SIDE / 2 + 1;
    static TABLES: [[OnceLock<Vec<Pairs>>; BOX_SIDES]; BOX_SIDES] =
        [const { [const { OnceLock::new() }; _] }; _];
    TABLES[shape.box_rows()][shape.box_cols()].get_or_init(|| find_pairs(shape))
}

fn find_pairs(shape: Shape) -> Vec<Pairs> {
    let units: Vec<_> = (0..shape.cells()).map(|cell| shape.units_of(cell)).collect();
    let mut table: Vec<Pairs> = Vec::new();
    for distance in 1..units.len() {
        for (cell, (own, other)) in units.iter().zip(&units[distance..]).enumerate() {
            if own.iter().zip(other).all(|(own, other)| own != other) {
                continue;
            }
            let has_room = |pairs: &Pairs| {
                pairs.second == pairs.first + distance && cell < pairs.first + LANES
            };
            if !table.last().is_some_and(has_room) {
                table.push(Pairs { first: cell, second: cell + distance, are_peers: [0; _] });
            }
            if let Some(pairs) = table.last_mut() {
                pairs.are_peers[cell - pairs.first] = u8::MAX;
            }
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_cells_of_every_shape_is_a_repeat_just_if_they_are_peers() {
        let sets = InstructionSet::available();
        for (shape, set) in Shape::all().zip(sets.iter().cycle()) {
            // What a larger board leaves behind must not count.
            let mut repeats = Repeats { instruction_set: *set, cells: [2; _] };
            let mut cells = vec![0; shape.cells()];
            let step = if shape.side() <= 9 { 1 } else { 131 };
            for pair in (0..cells.len().pow(2)).step_by(step) {
                let [a, b] = [pair / cells.len(), pair % cells.len()];
                (cells[a], cells[b]) = (2, 2);
                let board = Board::new(shape, &cells);
                assert_eq!(repeats.any_in(board), board.has_conflict(), "{shape} {a} {b} {set}");
                (cells[a], cells[b]) = (0, 0);
            }
        }
    }
}
