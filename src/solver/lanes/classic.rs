//! The lanes' half of the [classic round](crate::solver::classic), which the planes compute too.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read both ways")]

use super::{
    round::{Round, Verdicts},
    tree::{BranchId, Trees},
    vector::{Set, Vector},
};
use crate::{
    board::Shape,
    solver::{
        bits::{any, three},
        classic::{self, CELLS, SIDE, Triad},
        kernel::SWEEPS_PER_ROUND,
    },
};

const ALL_DIGITS: u32 = Shape::CLASSIC.all_digits();

/// A cell's key has its score above this many bits, and its rank among equals below.
const RANK_BITS: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Classic;

impl Round for Classic {
    #[inline(always)]
    fn shape(self) -> Shape {
        Shape::CLASSIC
    }

    #[inline(always)]
    fn run<V: Vector>(self, grid: &mut [V], spare: &mut [V], busy: u32, lucky: u32) -> Verdicts<V> {
        let none = grid[0].constant(0);
        let mut grid = Grid::new(&mut grid.as_chunks_mut().0[0], &mut spare.as_chunks_mut().0[0]);
        let (mut broken, mut settled_before, mut settled) = (none, none, none);
        for _ in 0..SWEEPS_PER_ROUND {
            broken = broken | grid.sweep(none);
            (settled_before, settled) = (settled, grid.count_settled());
        }
        let mut dead = busy & !broken.zero_lanes();
        let (alive, moved) = (busy & !dead, !(settled ^ settled_before).zero_lanes());
        let full = alive & settled.add(none.constant(CELLS as u32)).zero_lanes();
        if full & moved != 0 {
            // The planes leave this to the next round, which comes to the same.
            dead |= full & !grid.missing_digits(none).zero_lanes();
        }
        let guessing = alive & !full & (lucky | !moved);
        let keys = if guessing == 0 { none } else { grid.choose(guessing, none) };
        Verdicts { solved: full & !dead, dead, guessing, keys }
    }

    #[inline(always)]
    fn chosen_cell<T: Set>(self, key: u32, _: &[T]) -> usize {
        let rank = key as usize % (1 << RANK_BITS);
        let (band, column, line) = (rank >> 6, rank >> 2 & 15, rank & 3);
        (band * 3 + line) * SIDE + column
    }

    /// As in the planes, what is put off keeps the settled cells alone, and has one digit to try.
    #[inline(always)]
    fn put_off<T: Set>(self, trees: &mut Trees<T>, branch: BranchId, cell: usize, digits: u32) {
        let reopen = |set: T| set.reopened(T::from_bits(ALL_DIGITS));
        let (mut branch, mut digits) =
            (trees.fork(Shape::CLASSIC, branch, reopen, cell, digits), digits);
        while let rest @ 1.. = digits.without_lowest() {
            let next = trees.fork(Shape::CLASSIC, branch, |set| set, cell, rest);
            trees.cells(Shape::CLASSIC, branch)[cell] = T::from_bits(digits ^ rest);
            (branch, digits) = (next, rest);
        }
    }
}

struct Grid<'a, V> {
    cells: &'a mut [V; CELLS],
    /// Every bit in the lanes where the cell is settled, which as a number is minus one.
    settled: &'a mut [V; CELLS],
    /// The sum of those in each column, after a sweep.
    settled_in_columns: [V; SIDE],
}

impl<'a, V: Vector> Grid<'a, V> {
    #[inline(always)]
    fn new(cells: &'a mut [V; CELLS], settled: &'a mut [V; CELLS]) -> Self {
        for row in 0..SIDE {
            for cell in row * SIDE..row * SIDE + SIDE {
                settled[cell] = cells[cell].without_lowest().is_zero();
            }
        }
        Self { settled_in_columns: [cells[0].constant(0); SIDE], cells, settled }
    }

    /// Gives a vector that is not zero in the lanes that are dead.
    #[inline(always)]
    fn sweep(&mut self, none: V) -> V {
        let bands = classic::narrow_bands(self.cells, self.settled, none);
        let (mut alive, mut two_hidden, mut smallest) = (bands.alive, none, !none);
        let mut triads = [[Triad { support: none, hidden: none }; 3]; 3];
        for stack in 0..3 {
            alive = alive & classic::survey_stack(self.cells, &bands.columns, stack, &mut triads);
            for (column, triads) in (stack * 3..stack * 3 + 3).zip(&triads) {
                let mut count = none;
                let triads = classic::reload(triads);
                for row in 0..SIDE {
                    let (cell, triad) = (row * SIDE + column, triads[row / 3]);
                    let hidden = self.cells[cell] & triad.hidden;
                    let digits = hidden | (self.cells[cell] & triad.support & hidden.is_zero());
                    let settled = digits.without_lowest().is_zero();
                    (self.cells[cell], self.settled[cell]) = (digits, settled);
                    two_hidden = two_hidden | (hidden & !settled);
                    (smallest, count) = (smallest.min(digits), count.add(settled));
                }
                self.settled_in_columns[column] = count;
            }
        }
        (alive ^ none.constant(ALL_DIGITS)) | two_hidden | smallest.is_zero()
    }

    /// Minus the number of settled cells.
    #[inline(always)]
    fn count_settled(&self) -> V {
        sum(three!(|stack| sum(three!(|i| self.settled_in_columns[stack * 3 + i]))))
    }

    /// The digits that some unit lacks.
    #[inline(always)]
    fn missing_digits(&self, none: V) -> V {
        let (mut everywhere, mut columns) = (!none, [none; SIDE]);
        for band in self.cells.as_chunks::<{ 3 * SIDE }>().0 {
            let triads = three!(|line| three!(|stack| {
                any(three!(|i| band[line * SIDE + stack * 3 + i]))
            }));
            for i in 0..3 {
                everywhere = everywhere & any(triads[i]) & any(three!(|line| triads[line][i]));
            }
            for column in 0..SIDE {
                columns[column] = columns[column] | any(three!(|line| band[line * SIDE + column]));
            }
        }
        for column in columns {
            everywhere = everywhere & column;
        }
        everywhere ^ none.constant(ALL_DIGITS)
    }

    /// The key of the best cell in each of `lanes`.
    #[inline(always)]
    fn choose(&self, lanes: u32, none: V) -> V {
        // A cell's key is the sum of its units' keys, and falls by one score for each settled cell.
        let (mut columns, mut triads) = (self.settled_in_columns, [[none; 3]; SIDE]);
        for column in 0..SIDE {
            let rank = none.constant((3 * SIDE as u32) << RANK_BITS | (column as u32) << 2);
            columns[column] = columns[column].shift_left(RANK_BITS).add(rank);
        }
        for (band, lines) in triads.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let settled = three!(|line| three!(|stack| {
                sum(three!(|i| self.settled[(band * 3 + line) * SIDE + stack * 3 + i]))
            }));
            let rows = three!(|line| {
                sum(settled[line])
                    .shift_left(RANK_BITS)
                    .add(none.constant((band << 6 | line) as u32))
            });
            let boxes =
                three!(|stack| sum(three!(|line| settled[line][stack])).shift_left(RANK_BITS));
            *lines = three!(|line| three!(|stack| rows[line].add(boxes[stack])));
        }

        let mut keys = self.best::<2>(&triads, &columns, none);
        if keys.zero_lanes() & lanes != 0 {
            keys = keys.if_zero(self.best::<3>(&triads, &columns, none), keys);
        }
        if keys.zero_lanes() & lanes != 0 {
            keys = keys.if_zero(self.best::<SIDE>(&triads, &columns, none), keys);
        }
        keys
    }

    /// The highest key of an open cell with at most `MOST` candidates, or zero.
    #[inline(always)]
    fn best<const MOST: usize>(&self, triads: &[[V; 3]; SIDE], columns: &[V; SIDE], none: V) -> V {
        let mut best = none;
        for row in 0..SIDE {
            for column in 0..SIDE {
                let cell = row * SIDE + column;
                let mut key = triads[row][column / 3].add(columns[column]) & !self.settled[cell];
                if MOST < SIDE {
                    let mut surplus = self.cells[cell];
                    for _ in 0..MOST {
                        surplus = surplus.without_lowest();
                    }
                    key = key & surplus.is_zero();
                }
                best = best.max(key);
            }
        }
        best
    }
}

#[inline(always)]
fn sum<V: Vector>([a, b, c]: [V; 3]) -> V {
    a.add(b).add(c)
}
