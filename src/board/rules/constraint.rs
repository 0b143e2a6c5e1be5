//! The few forms that every rule comes down to, and when filled cells break them.

use std::{array, ops::RangeInclusive, slice};

use super::Rules;

/// The pairs of digits that two cells may hold: for each digit of one, a set for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relation(pub [u16; Rules::MAX_SIDE]);

impl Relation {
    pub fn new(side: usize, holds: impl Fn(u32, u32) -> bool) -> Self {
        let partners = |a| (0..side as u32).fold(0, |set, b| set | u16::from(holds(a, b + 1)) << b);
        Self(array::from_fn(|a| if a < side { partners(a as u32 + 1) } else { 0 }))
    }

    /// The digits that both cells may hold at once.
    pub fn with_itself(&self) -> u16 {
        (0..Rules::MAX_SIDE).fold(0, |digits, bit| digits | self.0[bit] & 1 << bit)
    }
}

/// A demand on some cells. Only a pair may name a cell twice.
#[derive(Clone, Debug)]
pub(crate) enum Constraint {
    /// The cell holds one of a set of digits.
    Among { cell: u8, digits: u16 },
    /// The two digits are in a symmetric relation.
    Pair { cells: [u8; 2], relation: Relation },
    /// No digit repeats.
    Distinct(Vec<u8>),
    /// Each digit is above the one before, or unless it `is_strict`, level with it.
    Rising { cells: Vec<u8>, is_strict: bool },
    /// The digits add up to `total`.
    Sum { cells: Vec<u8>, total: i32 },
    /// The cells fall into parts of these lengths, which all have one sum.
    EqualSums { cells: Vec<u8>, lengths: Vec<usize> },
    /// The digits, which another constraint keeps distinct, leave no gap.
    Run(Vec<u8>),
    /// The inner digits lie strictly between the first and the last.
    Between(Vec<u8>),
    /// In a row or column, the digits between the lowest and the highest add up to `total`.
    Sandwich { cells: Vec<u8>, total: i32 },
    /// The cells hold each of `digits`, counting repeats.
    Holds { cells: Vec<u8>, digits: Vec<u8> },
    /// The first `length` digits, as a decimal number, are the sum of the others.
    Number { cells: Vec<u8>, length: usize },
    /// In a row or column, `count` digits are higher than all before them.
    Skyline { cells: Vec<u8>, count: usize },
    /// In a row or column, the first digit counts the leading cells that add up to `total`.
    LeadingSum { cells: Vec<u8>, total: i32 },
    /// In a row or column, the digit at the place `at`, from 0, tells the place of `at + 1`.
    Index { cells: Vec<u8>, at: usize },
}

impl Constraint {
    pub fn cells(&self) -> &[u8] {
        match self {
            Self::Among { cell, .. } => slice::from_ref(cell),
            Self::Pair { cells, .. } => cells,
            Self::Distinct(cells)
            | Self::Rising { cells, .. }
            | Self::Number { cells, .. }
            | Self::Skyline { cells, .. }
            | Self::LeadingSum { cells, .. }
            | Self::Index { cells, .. }
            | Self::Run(cells)
            | Self::Between(cells)
            | Self::Sum { cells, .. }
            | Self::EqualSums { cells, .. }
            | Self::Sandwich { cells, .. }
            | Self::Holds { cells, .. } => cells,
        }
    }

    /// The parts of [`Self::EqualSums`].
    pub fn parts<'a>(mut cells: &'a [u8], lengths: &[usize]) -> impl Iterator<Item = &'a [u8]> {
        lengths.iter().filter_map(move |&length| cells.split_off(..length))
    }

    /// Whether the filled cells of `grid` plainly rule this out. It is exact once they are all
    /// filled, and never true while none is.
    pub fn is_broken(&self, grid: &[u8], side: usize) -> bool {
        let at = |cell: u8| grid[usize::from(cell)];
        let filled = || self.cells().iter().map(|&cell| at(cell)).filter(|&digit| digit != 0);
        let (Some(lowest), Some(highest)) = (filled().min(), filled().max()) else { return false };
        let sums = |cells: &[u8]| sums(cells.iter().map(|&cell| at(cell)), side);
        match self {
            Self::Among { digits, .. } => digits >> (lowest - 1) & 1 == 0,
            Self::Pair { relation, .. } => {
                filled().count() == 2
                    && relation.0[usize::from(lowest - 1)] >> (highest - 1) & 1 == 0
            }
            Self::Distinct(_) => {
                let set = filled().fold(0_u32, |set, digit| set | 1 << digit);
                (set.count_ones() as usize) < filled().count()
            }
            Self::Rising { cells, is_strict } => {
                let places = (0..).map(|place| place * i32::from(*is_strict));
                let placed = places.zip(cells).filter(|&(_, &cell)| at(cell) != 0);
                !placed.map(|(place, &cell)| i32::from(at(cell)) - place).is_sorted()
            }
            Self::Sum { cells, total } => !sums(cells).contains(total),
            Self::EqualSums { cells, lengths } => {
                let parts = || Self::parts(cells, lengths).map(sums);
                parts().map(|sums| *sums.start()).max() > parts().map(|sums| *sums.end()).min()
            }
            Self::Run(cells) => usize::from(highest - lowest) >= cells.len(),
            Self::Between(cells) => {
                let (first, last) = (at(cells[0]), at(cells[cells.len() - 1]));
                let inner = cells[1..cells.len() - 1].iter().map(|&cell| at(cell));
                let fits = |low: u8, high: u8| {
                    let (low, high) = (low.max(1), if high == 0 { side as u8 } else { high });
                    let is_inside = |digit| digit == 0 || low < digit && digit < high;
                    low + 1 < high && inner.clone().all(is_inside)
                };
                !fits(first, last) && !fits(last, first)
            }
            Self::Sandwich { cells, total } => {
                let place = |digit| cells.iter().position(|&cell| at(cell) == digit);
                let crusts = place(1).zip(place(side as u8));
                crusts.is_some_and(|(a, b)| !sums(&cells[a.min(b) + 1..a.max(b)]).contains(total))
            }
            Self::Holds { cells, digits } => {
                let mut wanted = [0_usize; Rules::MAX_SIDE + 1];
                for &digit in digits {
                    wanted[usize::from(digit)] += 1;
                }
                for digit in filled().map(usize::from) {
                    wanted[digit] = wanted[digit].saturating_sub(1);
                }
                wanted.iter().sum::<usize>() > cells.len() - filled().count()
            }
            Self::Number { cells, length } => {
                let (number, others) = cells.split_at(*length);
                let digits = || number.iter().map(|cell| sums(slice::from_ref(cell)));
                let least = digits().fold(0, |number, digit| 10 * number + digit.start());
                let most = digits().fold(0, |number, digit| 10 * number + digit.end());
                least > *sums(others).end() || most < *sums(others).start()
            }
            Self::Skyline { cells, count } => {
                let (mut seen, mut top) = (0, 0);
                for digit in cells.iter().map(|&cell| at(cell)).take_while(|&digit| digit != 0) {
                    seen += usize::from(digit > top);
                    top = top.max(digit);
                }
                let is_settled = usize::from(top) == side || filled().count() == side;
                seen > *count || is_settled && seen < *count
            }
            Self::LeadingSum { cells, total } => match usize::from(at(cells[0])) {
                0 => false,
                count => !sums(&cells[..count]).contains(total),
            },
            Self::Index { cells, at: place } => match usize::from(at(cells[*place])) {
                0 => false,
                digit => ![0, place + 1].contains(&at(cells[digit - 1]).into()),
            },
        }
    }
}

/// The sums that some cells may reach, if a blank may be any digit.
fn sums(digits: impl Iterator<Item = u8>, side: usize) -> RangeInclusive<i32> {
    let (least, most) = digits.map(i32::from).fold((0, 0), |(least, most), digit| match digit {
        0 => (least + 1, most + side as i32),
        _ => (least + digit, most + digit),
    });
    least..=most
}
