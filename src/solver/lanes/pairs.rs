//! Where a lane guesses: in the best *pair*, which is a cell with two candidates.
//!
//! A pair scores 1 for each open cell in its row, its column and its box. Its *key* has the score in
//! the high half of its bits, and the cell's position in the low half.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read both ways")]

use super::{
    seen::Seen,
    survey::Survey,
    vector::{Set, Vector},
};
use crate::board::Shape;

/// A pair also scores this much for each digit that it shares with another pair in its row, column
/// or box, because placing that digit settles both. This halves the nodes of hard 16x16 boards.
const SHARED_DIGIT_SCORE: u32 = 6;

/// That slows a round by a fifth, so it counts only on a board with more open cells than this.
const MANY_OPEN_CELLS: u32 = 112;

/// The key of the best pair in each of `lanes`, or zero. `spare` has room for another grid.
#[inline(always)]
pub(super) fn best<V: Vector, const N: usize>(
    survey: &Survey<V, N>,
    shape: Shape,
    lanes: u32,
    grid: &[V],
    spare: &mut [V],
) -> V {
    let (none, keys) = (grid[0].constant(0), UnitKeys::new(survey, shape));
    let excess = keys.open_cells.saturating_sub(none.constant(MANY_OPEN_CELLS));
    if shape.cells() as u32 <= MANY_OPEN_CELLS || lanes & !excess.zero_lanes() == 0 {
        return keys.highest(
            shape,
            grid,
            #[inline(always)]
            |cell, key, _| cell.without_lowest().singles().if_zero(none, key),
        );
    }

    let InPairs { rows, columns, boxes } = InPairs::<V, N>::find(shape, grid, spare);
    let bonus = excess.if_zero(none, none.constant(SHARED_DIGIT_SCORE << (V::Set::BITS / 2)));
    keys.highest(
        shape,
        spare,
        #[inline(always)]
        |pair, key, Place { band, line, stack, column }| {
            let near = rows[band][line].twice | boxes[band][stack].twice;
            let shared = pair & (near | columns[stack][column].twice);
            let for_one = shared.if_zero(none, bonus);
            let for_both = (shared ^ pair).if_zero(bonus, none);
            pair.if_zero(none, key.add(for_one).add(for_both))
        },
    )
}

/// A cell's band and its line there, and its stack and its column there.
struct Place {
    band: usize,
    line: usize,
    stack: usize,
    column: usize,
}

/// What each unit adds to the keys of its cells, laid out as in a [`Survey`].
struct UnitKeys<V, const N: usize> {
    rows: [[V; N]; N],
    columns: [[V; N]; N],
    boxes: [[V; N]; N],
    open_cells: V,
}

impl<V: Vector, const N: usize> UnitKeys<V, N> {
    #[inline(always)]
    fn new(survey: &Survey<V, N>, shape: Shape) -> Self {
        let (none, all) = (survey.solved.constant(0), survey.solved.constant(shape.all_digits()));
        let (height, width) = (shape.box_rows(), shape.box_cols());
        let nothing = [[none; N]; N];
        let mut keys = Self { rows: nothing, columns: nothing, boxes: nothing, open_cells: none };
        for i in 0..width {
            for j in 0..height {
                let in_box = (survey.boxes[i][j] ^ all).count_ones();
                let in_row = (survey.rows[i][j] ^ all).count_ones();
                let in_column = (survey.columns[j][i] ^ all).count_ones();
                keys.boxes[i][j] = key(in_box, 0);
                keys.rows[i][j] = key(in_row, (i * height + j) * shape.side());
                keys.columns[j][i] = key(in_column, j * width + i);
                keys.open_cells = keys.open_cells.add(in_row);
            }
        }
        keys
    }

    /// The highest that `judge` makes of any cell, from its set and the sum of its units' keys.
    #[inline(always)]
    fn highest(&self, shape: Shape, grid: &[V], judge: impl Fn(V, V, Place) -> V) -> V {
        let (height, width, side) = (shape.box_rows(), shape.box_cols(), shape.side());
        let mut highest = self.open_cells.constant(0);
        for band in 0..width {
            for line in 0..height {
                let cells = &grid[(band * height + line) * side..][..side];
                for stack in 0..height {
                    let triad_key = self.rows[band][line].add(self.boxes[band][stack]);
                    for column in 0..width {
                        let key = triad_key.add(self.columns[stack][column]);
                        let place = Place { band, line, stack, column };
                        highest = highest.max(judge(cells[stack * width + column], key, place));
                    }
                }
            }
        }
        highest
    }
}

#[inline(always)]
fn key<V: Vector>(score: V, position: usize) -> V {
    score.shift_left(V::Set::BITS / 2).add(score.constant(position as u32))
}

/// The digits of the pairs in each unit, laid out as in a [`Survey`].
struct InPairs<V, const N: usize> {
    rows: [[Seen<V>; N]; N],
    columns: [[Seen<V>; N]; N],
    boxes: [[Seen<V>; N]; N],
}

impl<V: Vector, const N: usize> InPairs<V, N> {
    /// Also copies each pair to `pairs`, and leaves the other cells empty there.
    #[inline(always)]
    fn find(shape: Shape, grid: &[V], pairs: &mut [V]) -> Self {
        let (height, width, side) = (shape.box_rows(), shape.box_cols(), shape.side());
        let none = grid[0].constant(0);
        let nothing = [[Seen { once: none, twice: none }; N]; N];
        let mut found = Self { rows: nothing, columns: nothing, boxes: nothing };
        for band in 0..width {
            for line in 0..height {
                let first = (band * height + line) * side;
                let (cells, pairs) = (&grid[first..][..side], &mut pairs[first..][..side]);
                for stack in 0..height {
                    for column in 0..width {
                        let cell = cells[stack * width + column];
                        let pair = cell.without_lowest().singles().if_zero(none, cell);
                        pairs[stack * width + column] = pair;
                        found.rows[band][line].add(pair);
                        found.columns[stack][column].add(pair);
                        found.boxes[band][stack].add(pair);
                    }
                }
            }
        }
        found
    }
}
