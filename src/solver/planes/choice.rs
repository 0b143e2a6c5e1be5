//! Where each board guesses, by the rule in [`classic`](crate::solver::classic).

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read both ways")]

use super::{
    grid::Grid,
    plane::{Number, Plane, add_bits},
};
use crate::solver::{
    bits::{any, at_least_two, three},
    classic::{CELLS, SIDE},
};

/// For each board a cell, as a set of one row and a set of one column, and digits to try there.
#[derive(Clone, Copy)]
pub(super) struct Choice<P> {
    pub row: [P; SIDE],
    pub column: [P; SIDE],
    pub digits: [P; SIDE],
}

impl<P: Plane> Choice<P> {
    #[inline(always)]
    pub fn new(none: P) -> Self {
        Self { row: [none; SIDE], column: [none; SIDE], digits: [none; SIDE] }
    }
}

/// The settled cells in one unit, or the sum for three.
type Score<P> = Number<P, 5>;

/// The room that choosing needs.
pub(super) struct Chooser<P> {
    pairs: [P; CELLS],
    pairs_and_triples: [P; CELLS],
    /// By band, column and line, the best cell of each triad that beats all the triads before it.
    leaders: [[[P; 3]; SIDE]; 3],
}

impl<P: Plane> Chooser<P> {
    pub fn new(none: P) -> Self {
        let cells = [none; CELLS];
        Self { pairs: cells, pairs_and_triples: cells, leaders: [[[none; 3]; SIDE]; 3] }
    }

    /// A choice for each of `boards`, which have open cells, and nothing for the others.
    #[inline(always)]
    pub fn choose(&mut self, grid: &Grid<P>, boards: P) -> Choice<P> {
        self.rank(grid, boards.constant(0));
        let (mut choice, mut undecided) = (Choice::new(boards.constant(0)), boards);
        for band in (0..3).rev() {
            for column in (0..SIDE).rev() {
                let chosen = three!(|line| self.leaders[band][column][line] & undecided);
                undecided = undecided & !any(chosen);
                choice.column[column] = choice.column[column] | any(chosen);
                for line in 0..3 {
                    let row = band * 3 + line;
                    choice.row[row] = choice.row[row] | chosen[line];
                }
            }
        }
        for (digit, cells) in choice.digits.iter_mut().zip(&grid.candidates) {
            for (cells, &row) in cells.as_chunks::<SIDE>().0.iter().zip(&choice.row) {
                let in_column = three!(|stack| {
                    any(three!(|i| cells[stack * 3 + i] & choice.column[stack * 3 + i]))
                });
                *digit = *digit | (any(in_column) & row);
            }
        }
        choice
    }

    /// Finds the leaders. The cells of a triad differ only in their rows, so one sum serves three.
    #[inline(always)]
    fn rank(&mut self, grid: &Grid<P>, none: P) {
        let [has_pair, has_pair_or_triple] = self.count_candidates(grid, none);
        let mut columns = [Number([none; 5]); SIDE];
        for (column, score) in columns.iter_mut().enumerate() {
            *score = Score::count(three!(|band| {
                three!(|line| grid.settled[(band * 3 + line) * SIDE + column])
            }));
        }

        let mut best = Number([!none; 5]);
        for band in 0..3 {
            let settled = &grid.settled[band * 3 * SIDE..][..3 * SIDE];
            let rows = three!(|line| {
                Score::count(three!(|stack| three!(|i| settled[line * SIDE + stack * 3 + i])))
            });
            let beats = [(0, 1), (0, 2), (1, 2)];
            let beats = three!(|i| rows[beats[i].0].is_less_than(&rows[beats[i].1]));
            for stack in 0..3 {
                let block =
                    Score::count(three!(|line| three!(|i| settled[line * SIDE + stack * 3 + i])));
                for column in stack * 3..stack * 3 + 3 {
                    let eligible = three!(|line| {
                        let cell = (band * 3 + line) * SIDE + column;
                        self.pairs[cell]
                            | (self.pairs_and_triples[cell] & !has_pair)
                            | !(grid.settled[cell] | has_pair_or_triple)
                    });
                    let winner = best_line(eligible, beats);
                    let mut row = rows[0];
                    row.assign(winner[1], &rows[1]);
                    row.assign(winner[2], &rows[2]);
                    let score = block.add(&columns[column]).add(&row);
                    let leads = any(eligible) & !best.is_less_than(&score);
                    best.assign(leads, &score);
                    self.leaders[band][column] = three!(|line| winner[line] & leads);
                }
            }
        }
    }

    /// Marks the cells with few candidates, and gives the boards that have one of each kind.
    #[inline(always)]
    fn count_candidates(&mut self, grid: &Grid<P>, none: P) -> [P; 2] {
        let (mut has_pair, mut has_pair_or_triple) = (none, none);
        for cell in 0..CELLS {
            let digits = grid.cell(cell);
            let sums = three!(|i| add_bits(digits[i]));
            let ([odd, two], twos) = (add_bits(three!(|i| sums[i][0])), three!(|i| sums[i][1]));
            let at_least_four = at_least_two(twos) | (any(twos) & two);
            let few = !(at_least_four | grid.settled[cell]);
            (self.pairs[cell], self.pairs_and_triples[cell]) = (few & !odd, few);
            (has_pair, has_pair_or_triple) = (has_pair | (few & !odd), has_pair_or_triple | few);
        }
        [has_pair, has_pair_or_triple]
    }
}

/// The last eligible line that no other beats. `beats` says whether the first beats the second, the
/// first the third, and the second the third.
#[inline(always)]
fn best_line<P: Plane>([first, second, third]: [P; 3], beats: [P; 3]) -> [P; 3] {
    let third = third & !((first & beats[1]) | (second & beats[2]));
    let second = second & !(third | (first & beats[0]));
    [first & !(second | third), second, third]
}
