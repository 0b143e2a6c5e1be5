//! The first two rows of a full 9x9 grid's form.
//!
//! Every first row reads 123456789, so the search would have nothing to prune by. But the second
//! row starts 45 at best, and two columns that give this leave one best order for the other seven.

use super::{
    columns::{ColumnOrder, Row},
    leaders::{Arrangement, Leaders, Packed, View},
};

pub(super) const FIRST_ROW: Packed = 0x1_2345_6789;

/// A number for each column, or for each digit: four bits each, the first lowest.
#[derive(Clone, Copy)]
struct Table(u64);

/// The first column of each column's stack, and the next column round that stack.
const STACK: Table = Table(0x6_6633_3000);
const MATE: Table = Table(0x6_8735_4021);

impl Table {
    #[inline(always)]
    fn new(entries: impl IntoIterator<Item = (u8, u8)>) -> Self {
        Self(entries.into_iter().fold(0, |all, (key, value)| all | u64::from(value) << (4 * key)))
    }

    #[inline(always)]
    fn of(self, key: u8) -> u8 {
        (self.0 >> (4 * key)) as u8 & 0xf
    }
}

/// A second row, and the order of the columns that gives it.
struct SecondRow {
    row: Packed,
    order: Row,
}

/// Adds the arrangements of two rows that give the smallest second row.
pub(super) fn find(views: &[View; 2], leaders: &mut Leaders) {
    for (view, View { rows, .. }) in (0..).zip(views) {
        for first in 0..9 {
            let homes = Table::new(rows[first].into_iter().zip(0..9));
            let (next, last) = (MATE.of(first as u8), MATE.of(MATE.of(first as u8)));
            for (second, third) in [(next, last), (last, next)] {
                let digits = rows[usize::from(second)].into_iter();
                let sources = Table::new((0..9).zip(digits.map(|digit| homes.of(digit))));
                let mut leads = hopeful_leads(sources, leaders.row);
                while leads != 0 {
                    let lead = leads.trailing_zeros() as u8;
                    leads &= leads - 1;
                    let Some(SecondRow { row, order }) =
                        complete(sources, lead % 9, lead >= 9, leaders.row)
                    else {
                        continue;
                    };
                    let columns = ColumnOrder::settled(order, &rows[first]);
                    let (blank_stacks, taken, due) = (0, 1 << first | 1 << second, 1 << third);
                    leaders.add(row, Arrangement { columns, view, blank_stacks, taken, due });
                }
            }
        }
    }
}

/// The ways to start a second row no larger than `bound`: bit `c` for column `c` and then its mate,
/// and bit `c + 9` for `c` and then the other. `sources` has, for each digit of the second row, its
/// column in the first.
#[inline(always)]
fn hopeful_leads(sources: Table, bound: Packed) -> u32 {
    let set = |has: &dyn Fn(u8) -> bool| (0..9).fold(0, |set, c| set | u32::from(has(c)) << c);
    let starts_45 = |a, b| STACK.of(sources.of(a)) == STACK.of(sources.of(b));
    let with_mate = set(&|c| starts_45(c, MATE.of(c)));
    let leads = with_mate | set(&|c| with_mate >> MATE.of(MATE.of(c)) & 1 == 1) << 9;
    if with_mate == 0x1ff || bound >> 20 > 0x4571 {
        return leads;
    }
    // The row starts 457, and goes on with 1 only if two columns trade their digits.
    let trades = set(&|c| sources.of(sources.of(c)) == c);
    leads & (trades | trades << 9)
}

/// The best order of the columns from `a`, and its second row, unless that is over `bound`.
#[inline(always)]
fn complete(sources: Table, a: u8, mate_is_third: bool, bound: Packed) -> Option<SecondRow> {
    let third = |x: u8, y: u8| 3 * STACK.of(x) + 3 - x - y;
    let b = if mate_is_third { third(a, MATE.of(a)) } else { MATE.of(a) };
    let (c, d, e) = (third(a, b), sources.of(a), sources.of(b));
    let f = third(d, e);
    // The last stack's columns come in the order in which the row first needs them.
    let last_stack = 9 - STACK.of(a) - STACK.of(d);
    let last = [f, e, d, c].into_iter().fold(Table(0), |later, column| {
        let source = sources.of(column);
        if STACK.of(source) == last_stack { Table(later.0 << 4 | u64::from(source)) } else { later }
    });
    let order = [a, b, c, d, e, f, last.of(0), last.of(1), last.of(2)];
    let labels = Table::new(order.into_iter().zip(1..10));
    let label = |column| Packed::from(labels.of(sources.of(column)));
    let row = order.into_iter().fold(0, |row, column| row << 4 | label(column));
    (row <= bound).then_some(SecondRow { row, order })
}
