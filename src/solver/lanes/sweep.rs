//! Propagation: naked singles, hidden singles and locked candidates, one band at a time.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read by line and by box")]

use super::{geometry::Band, seen::Seen, vector::Vector};
use crate::board::Shape;

/// For each of three indices, the other two.
const OTHERS: [[usize; 2]; 3] = [[1, 2], [2, 0], [0, 1]];

/// Sweeps grids whose boxes have no side longer than `N`.
pub(super) struct Sweeper<V, const N: usize> {
    /// Not zero in the lanes where some digit has lost its place in a line or a box.
    pub broken: V,
    /// The sum of the cells that were solved before the last sweep. It grows with progress.
    pub solved_before: V,
    all: V,
    none: V,
    /// The candidates of each triad of the band in hand, by line and then by box.
    triads: [[Seen<V>; N]; N],
}

impl<V: Vector, const N: usize> Sweeper<V, N> {
    #[inline(always)]
    pub fn new(token: V::Token, shape: Shape) -> Self {
        let (none, all) = (V::splat(token, 0), V::splat(token, shape.all_digits()));
        let triads = [[Seen { once: none, twice: none }; N]; N];
        Self { broken: none, solved_before: none, all, none, triads }
    }

    /// Visits every band and then every stack.
    ///
    /// Only the bands look for solved cells. They leave such a cell alone with its digit in its box,
    /// and to a stack that is a locked candidate like any other.
    #[inline(always)]
    pub fn sweep(&mut self, shape: Shape, grid: &mut [V]) {
        assert!(shape.box_rows() <= N && shape.box_cols() <= N);
        self.solved_before = self.none;

        let band = Band::of_rows(shape);
        for index in 0..band.triad_len {
            let cells = band.slice(grid, index);
            for line in 0..band.size {
                self.gather_around_solved_cells(band, cells, line);
            }
            self.narrow(band, cells);
        }

        let stack = Band::of_columns(shape);
        for index in 0..stack.triad_len {
            let cells = stack.slice(grid, index);
            for line in 0..stack.size {
                self.gather(stack, cells, line);
            }
            self.narrow(stack, cells);
        }
    }

    /// Notes the candidates of each triad of a line.
    #[inline(always)]
    fn gather(&mut self, band: Band, cells: &[V], line: usize) {
        for block in 0..band.size {
            let mut seen = Seen { once: self.none, twice: self.none };
            for i in 0..band.triad_len {
                seen.add(cells[band.cell(line, block, i)]);
            }
            self.triads[line][block] = seen;
        }
    }

    /// Like [`Self::gather`], but first takes the digit of each solved cell out of the other cells
    /// of its triad, and then out of the other triads of its line.
    #[inline(always)]
    fn gather_around_solved_cells(&mut self, band: Band, cells: &mut [V], line: usize) {
        let mut solved = [self.none; N];
        for block in 0..band.size {
            let mut singles = [self.none; N];
            for i in 0..band.triad_len {
                singles[i] = cells[band.cell(line, block, i)].singles();
            }
            let (in_others, in_any) = self.unions(singles, band.triad_len);
            let mut seen = Seen { once: self.none, twice: self.none };
            for i in 0..band.triad_len {
                let cell = &mut cells[band.cell(line, block, i)];
                *cell = *cell & !in_others[i];
                seen.add(*cell);
            }
            (self.triads[line][block], solved[block]) = (seen, in_any);
        }
        let (in_others, in_any) = self.unions(solved, band.size);
        for (triad, solved_elsewhere) in self.triads[line][..band.size].iter_mut().zip(in_others) {
            triad.once = triad.once & !solved_elsewhere;
        }
        self.solved_before = self.solved_before.add(in_any);
    }

    /// For each of the first `len` sets the union of the others, and the union of them all.
    #[inline(always)]
    fn unions(&self, sets: [V; N], len: usize) -> ([V; N], V) {
        let (mut others, mut before, mut after) = ([self.none; N], self.none, self.none);
        for i in 0..len {
            others[i] = before;
            before = before | sets[i];
        }
        for i in (0..len).rev() {
            others[i] = others[i] | after;
            after = after | sets[i];
        }
        (others, before)
    }

    /// Restricts the cells of a band by what was gathered.
    #[inline(always)]
    fn narrow(&mut self, band: Band, cells: &mut [V]) {
        if band.size != 3 {
            return self.point_and_claim(band, cells);
        }
        // This stays a loop: unrolled, the band spills and runs a tenth slower.
        let mut placed = self.none;
        for line in 0..3 {
            placed = self.restrict_one_of_three(band, cells, line);
        }
        // A permutation crosses every line, so one line speaks for the band.
        self.broken = self.broken | (placed ^ self.all);
    }

    /// A digit takes one triad in each line and each box, so its places in a band form a
    /// permutation matrix. With three lines only two permutations pass through a triad, and asking
    /// for one of them does the line and box eliminations and both kinds of locked candidates.
    ///
    /// Gives the digits that still have a place on the line.
    #[inline(always)]
    fn restrict_one_of_three(&mut self, band: Band, cells: &mut [V], line: usize) -> V {
        let [l1, l2] = OTHERS[line];
        let (own, next, last) = (&self.triads[line], &self.triads[l1], &self.triads[l2]);
        let mut support = [self.none; 3];
        for (block, [b1, b2]) in OTHERS.into_iter().enumerate() {
            let rest = (next[b1].once & last[b2].once) | (next[b2].once & last[b1].once);
            support[block] = own[block].once & rest;
        }
        for (block, [b1, b2]) in OTHERS.into_iter().enumerate() {
            let must = support[block] & !(support[b1] | support[b2]);
            self.restrict(band, cells, [line, block], support[block], must);
        }
        support[0] | support[1] | support[2]
    }

    /// For any number of lines: a digit that has just one triad in a line, or in a box, leaves the
    /// rest of both.
    #[inline(always)]
    fn point_and_claim(&mut self, band: Band, cells: &mut [V]) {
        let nothing = [Seen { once: self.none, twice: self.none }; N];
        let (mut in_line, mut in_box) = (nothing, nothing);
        for line in 0..band.size {
            for block in 0..band.size {
                in_line[line].add(self.triads[line][block].once);
                in_box[block].add(self.triads[line][block].once);
            }
        }
        let (mut line_must, mut box_must) = (nothing, nothing);
        for line in 0..band.size {
            for block in 0..band.size {
                let must =
                    self.triads[line][block].once & !(in_line[line].twice & in_box[block].twice);
                line_must[line].add(must);
                box_must[block].add(must);
            }
        }
        for line in 0..band.size {
            for block in 0..band.size {
                let once = self.triads[line][block].once;
                let must = once & !(in_line[line].twice & in_box[block].twice);
                let taken = line_must[line].once | box_must[block].once;
                self.restrict(band, cells, [line, block], must | (once & !taken), must);
            }
        }
        for i in 0..band.size {
            let missing = (in_line[i].once & in_box[i].once) ^ self.all;
            self.broken = self.broken | missing | line_must[i].twice | box_must[i].twice;
        }
    }

    /// A cell that alone offers a digit that its triad `must` hold becomes that digit. Any other
    /// keeps what the triad can `support`.
    #[inline(always)]
    fn restrict(
        &self,
        band: Band,
        cells: &mut [V],
        [line, block]: [usize; 2],
        support: V,
        must: V,
    ) {
        // A triad that must hold as many digits as it has cells has room for no other.
        let mut last_digit = must;
        for _ in 1..band.triad_len {
            last_digit = last_digit.without_lowest();
        }
        let support = last_digit.if_zero(support, must);
        let hidden = must & !self.triads[line][block].twice;
        for i in 0..band.triad_len {
            let cell = &mut cells[band.cell(line, block, i)];
            *cell = *cell & (*cell & hidden).if_zero(support, hidden);
        }
    }
}
