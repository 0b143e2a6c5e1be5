//! Between planes, which hold one bit of every board, and records, which hold every bit of one.

use super::plane::Plane;
use crate::solver::{
    bits::{any, select},
    classic::{CELLS, SIDE},
};

/// The words of a record that has four bits for each cell. The last has room for other things.
pub(super) const GRID_WORDS: usize = 6;

const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;

/// `WORDS` words for each board. [`Self::transpose`] turns planes into records, and back.
#[derive(Clone)]
pub(super) struct Records<P, const WORDS: usize>([[P; 64]; WORDS]);

impl<P: Plane, const WORDS: usize> Records<P, WORDS> {
    pub fn new(none: P) -> Self {
        Self([[none; 64]; WORDS])
    }

    /// The plane of each bit of a record.
    #[inline(always)]
    pub fn planes(&mut self) -> &mut [P] {
        self.0.as_flattened_mut()
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> [u64; WORDS] {
        let mut record = [0; WORDS];
        for (word, matrix) in record.iter_mut().zip(&self.0) {
            *word = matrix[slot % 64].words()[slot / 64];
        }
        record
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, record: [u64; WORDS]) {
        for (word, matrix) in record.into_iter().zip(&mut self.0) {
            matrix[slot % 64].words_mut()[slot / 64] = word;
        }
    }

    /// Transposes each 64x64 matrix of bits, as an 8x8 matrix of bytes and then within those.
    #[inline(always)]
    pub fn transpose(&self, into: &mut Self) {
        for (from, into) in self.0.iter().zip(&mut into.0) {
            for first in 0..8 {
                let mut rows = [from[first]; 8];
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = from[first + index * 8];
                }
                for (index, row) in transpose_eight(rows, 8).into_iter().enumerate() {
                    into[first + index * 8] = row;
                }
            }
            for rows in into.as_chunks_mut().0 {
                *rows = transpose_eight(*rows, 1);
            }
        }
    }
}

/// Transposes the 8x8 matrices in eight rows, whose elements have `bits` bits.
#[inline(always)]
fn transpose_eight<P: Plane>(mut rows: [P; 8], bits: u32) -> [P; 8] {
    swap_corners(&mut rows, [0, 1, 2, 3], 4, bits);
    swap_corners(&mut rows, [0, 1, 4, 5], 2, bits);
    swap_corners(&mut rows, [0, 2, 4, 6], 1, bits);
    rows
}

/// Swaps the high corner of each square's `upper` rows with the low corner of the rows `size` below.
#[inline(always)]
fn swap_corners<P: Plane>(rows: &mut [P; 8], upper: [usize; 4], size: usize, bits: u32) {
    let shift = size as u32 * bits;
    let low_corners = rows[0].constant(u64::MAX / ((1 << shift) + 1));
    for row in upper {
        let difference = (rows[row].shift_right(shift) ^ rows[row + size]) & low_corners;
        rows[row] = rows[row] ^ difference.shift_left(shift);
        rows[row + size] = rows[row + size] ^ difference;
    }
}

/// Where a cell's four bits start. A word has eight cells in its low nibbles, and eight in its high.
#[inline(always)]
pub(super) fn nibble(cell: usize) -> usize {
    cell / 16 * 64 + cell % 8 * 8 + cell % 16 / 8 * 4
}

#[inline(always)]
pub(super) fn pack(cells: &[u8]) -> [u64; GRID_WORDS] {
    let mut record = [cells[CELLS - 1].into(); GRID_WORDS];
    for (word, [low, high]) in record.iter_mut().zip(cells[..CELLS].as_chunks().0.as_chunks().0) {
        *word = u64::from_le_bytes(*low) | u64::from_le_bytes(*high) << 4;
    }
    record
}

#[inline(always)]
pub(super) fn unpack(record: [u64; GRID_WORDS]) -> [u8; CELLS] {
    let mut cells = [record[GRID_WORDS - 1] as u8 & 0xf; CELLS];
    for (word, [low, high]) in record.into_iter().zip(cells.as_chunks_mut().0.as_chunks_mut().0) {
        *low = (word & LOW_NIBBLES).to_le_bytes();
        *high = (word >> 4 & LOW_NIBBLES).to_le_bytes();
    }
    cells
}

/// The four bits of a settled cell's digit.
#[inline(always)]
pub(super) fn encode<P: Plane>([[d1, d2, d3], [d4, d5, d6], [d7, d8, d9]]: [[P; 3]; 3]) -> [P; 4] {
    [any([d1, d5, d9]) | (d3 | d7), (d2 | d6) | (d3 | d7), (d4 | d5) | (d6 | d7), d8 | d9]
}

/// The candidates of a cell that holds these bits, and whether it has a clue.
#[inline(always)]
pub(super) fn decode<P: Plane>([one, two, four, eight]: [P; 4]) -> ([P; SIDE], P) {
    let low = [!(one | two), one & !two, two & !one, one & two];
    let high = [!(four | eight), four, eight];
    let blank = low[0] & high[0];
    let mut candidates = [blank; SIDE];
    for (digit, candidate) in (1..).zip(&mut candidates) {
        *candidate = blank | (low[digit % 4] & high[digit / 4]);
    }
    (candidates, !blank)
}

/// Replaces the planes of `boards`.
#[inline(always)]
pub(super) fn assign<P: Plane, const N: usize>(planes: &mut [P], boards: P, values: [P; N]) {
    for (plane, value) in planes[..N].iter_mut().zip(values) {
        *plane = select(boards, value, *plane);
    }
}
