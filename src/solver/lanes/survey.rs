//! What the sweeps have left in each lane.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read both ways")]

use super::vector::Vector;
use crate::board::Shape;

/// The digits solved in each row, column and box, for boxes with no side longer than `N`.
pub(super) struct Survey<V, const N: usize> {
    /// By band, then by row within it.
    pub rows: [[V; N]; N],
    /// By stack, then by column within it.
    pub columns: [[V; N]; N],
    /// By band, then by stack.
    pub boxes: [[V; N]; N],
    /// Zero in the lanes that have an empty cell.
    pub smallest: V,
    /// Zero in the lanes that hold a solution. This is a full check, which needs no sweep.
    pub missing: V,
    /// The sum of the solved cells.
    pub solved: V,
}

impl<V: Vector, const N: usize> Survey<V, N> {
    #[inline(always)]
    pub fn take(token: V::Token, shape: Shape, grid: &[V]) -> Self {
        let (none, all) = (V::splat(token, 0), V::splat(token, shape.all_digits()));
        let (height, width) = (shape.box_rows(), shape.box_cols());
        assert!(height <= N && width <= N);
        let (mut rows, mut columns, mut boxes) = ([[none; N]; N], [[none; N]; N], [[none; N]; N]);
        let (mut smallest, mut everywhere, mut solved) = (all, all, none);

        for band in 0..width {
            for line in 0..height {
                let cells = &grid[(band * height + line) * shape.side()..][..shape.side()];
                let mut row = none;
                for stack in 0..height {
                    let mut triad = none;
                    for i in 0..width {
                        let cell = cells[stack * width + i];
                        smallest = smallest.min(cell);
                        triad = triad | cell.singles();
                        columns[stack][i] = columns[stack][i] | cell.singles();
                    }
                    row = row | triad;
                    boxes[band][stack] = boxes[band][stack] | triad;
                }
                rows[band][line] = row;
                solved = solved.add(row);
            }
        }
        for i in 0..width {
            for j in 0..height {
                everywhere = everywhere & rows[i][j] & columns[j][i] & boxes[i][j];
            }
        }
        Self { rows, columns, boxes, smallest, missing: everywhere ^ all, solved }
    }
}
