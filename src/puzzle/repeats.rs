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

/// A vector's worth of bytes, which no load has to fetch from two cache lines.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Mask([u8; LANES]);

/// The later peers of one vector of cells.
#[derive(Default)]
struct Peers {
    /// Where each vector that has some of them starts.
    starts: Vec<u16>,
    /// For each of those, zero in the lanes where the two cells are peers.
    masks: Vec<Mask>,
}

#[derive(Clone)]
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
    // The last vector overlaps the one before it, so that no cell is left for a scalar loop.
    let count = board.cells.len();
    if count < LANES {
        return board.has_conflict();
    }
    for start in (0..count).step_by(LANES).map(|start| start.min(count - LANES)) {
        let digits = u8x32::from_slice(simd, &board.cells[start..][..LANES]);
        let blanks = u8x32::from_slice(simd, &BLANKS[start..][..LANES]);
        digits
            .simd_eq(u8x32::splat(simd, 0))
            .select(blanks, digits)
            .store_slice(&mut cells[start..][..LANES]);
    }
    let mut least_difference = u8x32::splat(simd, u8::MAX);
    for (own, Peers { starts, masks }) in cells.chunks_exact(LANES).zip(peers_of(board.shape)) {
        let own = u8x32::from_slice(simd, own);
        for (&start, Mask(mask)) in starts.iter().zip(masks) {
            let other = u8x32::from_slice(simd, &cells[usize::from(start) % ROOM..][..LANES]);
            least_difference = least_difference.min((own ^ other) | u8x32::from_slice(simd, mask));
        }
    }
    least_difference.simd_eq(u8x32::splat(simd, 0)).any_true()
}

fn peers_of(shape: Shape) -> &'static [Peers] {
    const BOX_SIDES: usize = Shape::MAX_SIDE / 2 + 1;
    static TABLES: [[OnceLock<Vec<Peers>>; BOX_SIDES]; BOX_SIDES] =
        [const { [const { OnceLock::new() }; _] }; _];
    TABLES[shape.box_rows()][shape.box_cols()].get_or_init(|| find_peers(shape))
}

fn find_peers(shape: Shape) -> Vec<Peers> {
    let units: Vec<_> = (0..shape.cells()).map(|cell| shape.units_of(cell)).collect();
    let are_peers =
        |a: usize, b: usize| b < units.len() && units[a].iter().zip(units[b]).any(|(&a, b)| a == b);
    let of_vector = |first: usize| {
        let mut peers = Peers::default();
        for start in first + 1..units.len() {
            let mask = std::array::from_fn(|lane| u8::from(!are_peers(first + lane, start + lane)));
            if mask.contains(&0) {
                peers.starts.push(start as u16);
                peers.masks.push(Mask(mask));
            }
        }
        peers
    };
    (0..units.len()).step_by(LANES).map(of_vector).collect()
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
