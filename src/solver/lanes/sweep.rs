//! Propagation: naked singles, hidden singles and locked candidates, one band at a time.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read by line and by box")]

use super::{geometry::Band, vector::Vector};
use crate::board::Shape;

/// For each of three indices, the other two.
const OTHERS: [[usize; 2]; 3] = [[1, 2], [2, 0], [0, 1]];

/// The digits that are in at least one, and in at least two, of some sets.
#[derive(Clone, Copy)]
struct Seen<V> {
    once: V,
    twice: V,
}

impl<V: Vector> Seen<V> {
    #[inline(always)]
    fn add(&mut self, set: V) {
        self.twice = self.twice | (self.once & set);
        self.once = self.once | set;
    }
}

/// Sweeps grids whose boxes have no side longer than `N`.
pub(super) struct Sweeper<V, const N: usize> {
    /// Not zero in the lanes where some digit has lost its place in a line or a box.
    pub broken: V,
    /// The sum of the solved cells before each half of the last sweep. It grows with progress.
    pub solved_before_bands: V,
    pub solved_before_stacks: V,
    all: V,
    none: V,
    /// The candidates of each triad of the band in hand, by line and then by box.
    triads: [[Seen<V>; N]; N],
    /// The digits that each triad must hold.
    must: [[V; N]; N],
}

impl<V: Vector, const N: usize> Sweeper<V, N> {
    #[inline(always)]
    pub fn new(token: V::Token, shape: Shape) -> Self {
        let none = V::splat(token, 0);
        Self {
            broken: none,
            solved_before_bands: none,
            solved_before_stacks: none,
            all: V::splat(token, shape.all_digits()),
            none,
            triads: [[Seen { once: none, twice: none }; N]; N],
            must: [[none; N]; N],
        }
    }

    /// Visits every band and then every stack.
    #[inline(always)]
    pub fn sweep(&mut self, shape: Shape, grid: &mut [V]) {
        self.solved_before_bands = self.visit(Band::of_rows(shape), grid);
        self.solved_before_stacks = self.visit(Band::of_columns(shape), grid);
    }

    /// Visits the bands of one direction, and gives the sum of the solved cells that it found.
    #[inline(always)]
    fn visit(&mut self, band: Band, grid: &mut [V]) -> V {
        assert!(band.size <= N && band.triad_len <= N);
        let mut solved = self.none;
        for index in 0..band.triad_len {
            let cells = band.slice(grid, index);
            if band.size == 3 {
                // These stay loops: unrolled, the band spills and runs a tenth slower.
                for line in 0..3 {
                    solved = solved.add(self.gather_one_of_three(band, cells, line));
                }
                let mut placed = self.none;
                for line in 0..3 {
                    placed = self.restrict_one_of_three(band, cells, line);
                }
                // A permutation crosses every line, so one line speaks for the band.
                self.broken = self.broken | (placed ^ self.all);
            } else {
                for line in 0..band.size {
                    for block in 0..band.size {
                        self.must[line][block] = self.gather(band, cells, line, block);
                        solved = solved.add(self.must[line][block]);
                    }
                }
                self.point_and_claim(band, cells);
            }
        }
        solved
    }

    /// Takes the digits of a triad's solved cells out of its other cells, notes the candidates that
    /// are left, and gives those digits.
    #[inline(always)]
    fn gather(&mut self, band: Band, cells: &mut [V], line: usize, block: usize) -> V {
        let mut solved_before = [self.none; N];
        let mut solved = self.none;
        for i in 0..band.triad_len {
            solved_before[i] = solved;
            solved = solved | cells[band.cell(line, block, i)].singles();
        }
        let mut solved_after = self.none;
        let mut seen = Seen { once: self.none, twice: self.none };
        for i in (0..band.triad_len).rev() {
            let cell = &mut cells[band.cell(line, block, i)];
            let own = cell.singles();
            *cell = *cell & !(solved_before[i] | solved_after);
            solved_after = solved_after | own;
            seen.add(*cell);
        }
        self.triads[line][block] = seen;
        solved
    }

    /// Gathers a line of three triads, each without the digits solved in the other two.
    #[inline(always)]
    fn gather_one_of_three(&mut self, band: Band, cells: &mut [V], line: usize) -> V {
        let solved = [
            self.gather(band, cells, line, 0),
            self.gather(band, cells, line, 1),
            self.gather(band, cells, line, 2),
        ];
        for (triad, [b1, b2]) in self.triads[line].iter_mut().zip(OTHERS) {
            triad.once = triad.once & !(solved[b1] | solved[b2]);
        }
        solved[0] | solved[1] | solved[2]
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

    /// For any number of lines: a digit that is solved in a triad, or has no other triad in its
    /// line or in its box, leaves the rest of both.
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
                let elsewhere = in_line[line].twice & in_box[block].twice;
                let must = &mut self.must[line][block];
                *must = *must | (self.triads[line][block].once & !elsewhere);
                line_must[line].add(*must);
                box_must[block].add(*must);
            }
        }
        for line in 0..band.size {
            for block in 0..band.size {
                let must = self.must[line][block];
                let taken = line_must[line].once | box_must[block].once;
                self.restrict(band, cells, [line, block], must | !taken, must);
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
        let hidden = must & !self.triads[line][block].twice;
        for i in 0..band.triad_len {
            let cell = &mut cells[band.cell(line, block, i)];
            *cell = *cell & (*cell & hidden).if_zero(support, hidden);
        }
    }
}
