//! The round of a 9x9 board without pencilmarks, as far as the planes and the lanes can share it.
//!
//! A sweep has two passes. The first looks at each digit alone, and is plain logic on 81 values, so
//! it is here: in the planes a value holds one digit of many boards, and in the lanes every digit
//! of a few. The second looks at all the digits of each cell, which each layout does in its own way:
//!
//! - A cell that has a [hidden](Triad::hidden) digit keeps only those. Any other cell keeps what its
//!   triad [supports](Triad::support).
//! - A cell with fewer than two candidates is *settled*. No sweep changes it again.
//! - A board is dead if a cell has no candidate, or two hidden ones.
//!
//! A guess is made in a cell with two candidates, or else three, or else any. Among those, the cell
//! with the fewest settled cells in its row, column and box wins, and then the last by band, column
//! and row. Its digits are tried in rising order, each from the settled cells alone.

#![allow(clippy::needless_range_loop, reason = "the tables are matrices, read both ways")]

use std::hint::black_box;

use super::bits::{Bits, any, at_least_two, three};

pub(super) const SIDE: usize = 9;
pub(super) const CELLS: usize = SIDE * SIDE;

/// Something for each triad of a band or a stack, by line and then by box.
pub(super) type Triads<T> = [[T; 3]; 3];

/// Something for each column, by stack.
pub(super) type Columns<T> = [[T; 3]; 3];

/// What the bands tell of a digit.
pub(super) struct Bands<B> {
    /// Whether it is settled in each column.
    pub columns: Columns<B>,
    /// Whether it still has a place in every row and box.
    pub alive: B,
}

/// Takes a digit out of the open cells where a settled cell or a band leaves it no room.
#[inline(always)]
pub(super) fn narrow_bands<B: Bits>(
    digit: &mut [B; CELLS],
    settled: &[B; CELLS],
    none: B,
) -> Bands<B> {
    let mut placed = [[none; 3]; SIDE];
    let columns = find_settled(digit, settled, &mut placed, none);
    let mut alive = !none;
    let bands = digit.as_chunks_mut().0.iter_mut().zip(settled.as_chunks().0);
    for ((digit, settled), placed) in bands.zip(placed.as_chunks().0) {
        alive = alive & narrow_band(digit, settled, placed, &columns);
    }
    Bands { columns, alive }
}

/// Fills in the triads in which a digit is settled, by row, and gives the columns.
#[inline(always)]
fn find_settled<B: Bits>(
    digit: &[B; CELLS],
    settled: &[B; CELLS],
    placed: &mut [[B; 3]; SIDE],
    none: B,
) -> Columns<B> {
    let mut columns = [[none; 3]; 3];
    for row in 0..SIDE {
        for block in 0..3 {
            let first = row * SIDE + block * 3;
            let cells = three!(|i| digit[first + i] & settled[first + i]);
            columns[block] = three!(|i| columns[block][i] | cells[i]);
            placed[row][block] = any(cells);
        }
        reload_all();
    }
    columns
}

/// `placed` has the triads, and `columns` the columns, in which the digit is settled.
#[inline(always)]
fn narrow_band<B: Bits>(
    digit: &mut [B; 3 * SIDE],
    settled: &[B; 3 * SIDE],
    placed: &Triads<B>,
    columns: &Columns<B>,
) -> B {
    let in_row = three!(|line| any(placed[line]));
    let by_box = three!(|block| {
        let (placed, columns) = (reload(placed), reload(columns));
        let outside_box = !any(three!(|line| placed[line][block]));
        let free = three!(|i| outside_box & !columns[block][i]);
        three!(|line| any(three!(|i| {
            let cell = line * SIDE + block * 3 + i;
            digit[cell] = digit[cell] & (settled[cell] | (free[i] & !in_row[line]));
            digit[cell]
        })))
    });

    let support = support(by_box);
    let (digit, placed) = (reload(digit), reload(placed));
    for (triad, cells) in digit.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        // A contradiction must not empty a settled cell, which the planes could not restore.
        let room = support[triad % 3][triad / 3] | placed[triad / 3][triad % 3];
        *cells = three!(|i| cells[i] & room);
    }
    any(support[0])
}

/// What a stack tells the three cells that a column shares with a box, of one digit.
#[derive(Clone, Copy)]
pub(super) struct Triad<B> {
    /// The digit may be here.
    pub support: B,
    /// The digit must be here, and only one of the cells has it. It may be settled.
    pub hidden: B,
}

/// Fills in the triads of a stack, by column and band. Says whether the digit still has a place in
/// every column. Looking for hidden singles in the bands as well would find nothing more.
#[inline(always)]
pub(super) fn survey_stack<B: Bits>(
    digit: &[B; CELLS],
    columns: &Columns<B>,
    stack: usize,
    triads: &mut Triads<Triad<B>>,
) -> B {
    let digit = &digit[stack * 3..][..CELLS - 6];
    let support = support(three!(|column| three!(|band| {
        let cells = three!(|line| digit[(band * 3 + line) * SIDE + column]);
        // Those that have it twice wait here, for want of registers.
        triads[column][band].hidden = at_least_two(cells);
        any(cells)
    })));
    let triads = reload(triads);
    for column in 0..3 {
        for (band, triad) in triads[column].iter_mut().enumerate() {
            let here = support[column][band];
            let elsewhere = support[column][(band + 1) % 3] | support[column][(band + 2) % 3];
            // Here too a settled cell keeps its digit.
            let (support, twice) = (here | columns[stack][column], triad.hidden);
            *triad = Triad { support, hidden: here & !(elsewhere | twice) };
        }
    }
    any(support[0])
}

/// A digit takes one triad in each line and each box, so its places form a permutation matrix.
/// Keeping the triads that lie on one of the six does both kinds of locked candidates.
#[inline(always)]
fn support<B: Bits>(has: Triads<B>) -> Triads<B> {
    let rising = three!(|first| has[0][first] & has[1][(first + 1) % 3] & has[2][(first + 2) % 3]);
    let falling = three!(|first| has[0][first] & has[1][(first + 2) % 3] & has[2][(first + 1) % 3]);
    three!(|line| three!(|block| rising[(block + 3 - line) % 3] | falling[(block + line) % 3]))
}

/// Makes the compiler read through `reference` again. Left to itself, it keeps every value that it
/// has seen, and spills them for want of registers.
#[inline(always)]
pub(super) fn reload<T>(reference: T) -> T {
    black_box(reference)
}

/// The same for all memory.
#[inline(always)]
pub(super) fn reload_all() {
    black_box(());
}
