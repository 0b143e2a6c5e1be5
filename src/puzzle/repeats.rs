//! Says whether a board repeats a digit, by comparing many pairs of peers at once.
//!
//! Cells lie row by row, so the peers that are one distance apart are a vector and the same vector
//! shifted. A mask picks the pairs that share a unit.

use std::sync::OnceLock;

use fearless_simd::{dispatch, prelude::*, u8x32};

use crate::{
    board::{Board, Shape},
    solver::InstructionSet,
};

const LANES: usize = 32;

/// More than any board has cells. As a power of two, it spares each load its bounds check.
const ROOM: usize = Shape::MAX_CELLS.next_power_of_two();

/// For each cell, what stands for a blank there. It is no digit, and comes again only after a prime
/// number of cells that is no distance between peers.
const BLANKS: [u8; ROOM] = {
    let (mut blanks, mut cell) = ([0; ROOM], 0);
    while cell < ROOM {
        blanks[cell] = (32 + cell % 223) as u8;
        cell += 1;
    }
    blanks
};

/// The pairs of peers whose first cells are in one vector, and which are one distance apart.
struct Pairs {
    first: usize,
    second: usize,
    /// Zero in each lane that has such a pair.
    are_strangers: [u8; LANES],
}

pub(crate) struct Repeats {
    instruction_set: InstructionSet,
    /// A board's cells, with room for the last vector to hang over.
    cells: [u8; ROOM + LANES],
}

impl Repeats {
    pub fn new(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, cells: [0; _] }
    }

    /// Whether a row, a column or a box has a digit twice.
    pub fn any_in(&mut self, board: Board<'_>) -> bool {
        dispatch!(self.instruction_set.level(), simd => any_equal(simd, board, &mut self.cells))
    }
}

#[inline(always)]
fn any_equal<S: Simd>(simd: S, board: Board<'_>, cells: &mut [u8; ROOM + LANES]) -> bool {
    for ((cell, &digit), &blank) in cells.iter_mut().zip(board.cells).zip(&BLANKS) {
        *cell = if digit == 0 { blank } else { digit };
    }
    let mut least_difference = u8x32::splat(simd, u8::MAX);
    for Pairs { first, second, are_strangers } in pairs_of(board.shape) {
        let first = u8x32::from_slice(simd, &cells[first % ROOM..][..LANES]);
        let second = u8x32::from_slice(simd, &cells[second % ROOM..][..LANES]);
        let differences = (first ^ second) | u8x32::from_slice(simd, are_strangers);
        least_difference = least_difference.min(differences);
    }
    least_difference.simd_eq(u8x32::splat(simd, 0)).any_true()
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
                table.push(Pairs { first: cell, second: cell + distance, are_strangers: [1; _] });
            }
            if let Some(pairs) = table.last_mut() {
                pairs.are_strangers[cell - pairs.first] = 0;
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
