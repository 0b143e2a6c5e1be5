//! An order of a board's columns that is settled only as far as the rows so far demand.

use std::{array, ops::Range};

pub(super) const MAX_SIDE: usize = 9;

pub(super) type Row = [u8; MAX_SIDE];

/// The columns from left to right, and the label of each digit seen so far.
///
/// Neighbours in a stack are *tied* while each row so far is blank in both, or has in both a digit
/// that is nowhere else yet. Swapping them swaps those digits' labels, so the rows read the same.
#[derive(Clone, Copy)]
pub(super) struct ColumnOrder {
    /// The column at each position.
    order: Row,
    /// The position of each column.
    position: Row,
    /// Bit `p` is set if position `p` is tied with the one before.
    ties: u16,
    /// For each digit from 1, the column where it was first seen, or [`UNSEEN`].
    home: [u8; MAX_SIDE + 1],
    /// For each digit, its label less the position of its home.
    offset: [u8; MAX_SIDE + 1],
    labels: u8,
}

const UNSEEN: u8 = u8::MAX;

impl ColumnOrder {
    /// The board's own order, with each stack of `width` columns tied.
    pub fn new(width: usize, side: usize) -> Self {
        let order = array::from_fn(|column| column as u8);
        let ties = (0..side).filter(|p| p % width != 0).fold(0, |ties, p| ties | 1 << p);
        Self { order, position: order, ties, home: [UNSEEN; _], offset: [0; _], labels: 0 }
    }

    /// An order without ties, after a first row that has each of nine digits.
    #[inline(always)]
    pub fn settled(order: Row, first_row: &Row) -> Self {
        let (mut position, mut home) = ([0; _], [UNSEEN; _]);
        for (i, (column, digit)) in order.into_iter().zip(first_row).enumerate() {
            position[usize::from(column)] = i as u8;
            home[usize::from(*digit)] = i as u8;
        }
        Self { order, position, ties: 0, home, offset: [1; _], labels: MAX_SIDE as u8 }
    }

    #[inline(always)]
    pub fn at(&self, position: usize) -> usize {
        self.order[position].into()
    }

    pub fn ties(&self) -> u16 {
        self.ties
    }

    /// A row in the present order, with the present labels. An unseen digit is above all labels.
    pub fn preview(&self, row: &Row) -> Row {
        self.order.map(|column| match usize::from(row[usize::from(column)]) {
            0 => 0,
            digit if self.home[digit] == UNSEEN => 0x10 + digit as u8,
            digit => self.offset[digit].wrapping_add(self.position[usize::from(self.home[digit])]),
        })
    }

    /// The position after the last that is tied with this one.
    #[inline(always)]
    pub fn end_of_tie(&self, position: usize) -> usize {
        position + 1 + (self.ties >> (position + 1)).trailing_ones() as usize
    }

    #[inline(always)]
    fn swap(&mut self, a: usize, b: usize) {
        self.order.swap(a, b);
        self.position[self.at(a)] = a as u8;
        self.position[self.at(b)] = b as u8;
    }

    /// Swaps two stacks that are blank so far.
    #[inline(always)]
    pub fn swap_stacks(&mut self, a: usize, b: usize, width: usize) {
        (0..width).for_each(|i| self.swap(a * width + i, b * width + i));
    }

    /// Moves the column at `position` ahead of those that it is tied with, for good. Says where.
    #[inline(always)]
    pub fn lead_with(&mut self, position: usize) -> usize {
        let start = (!self.ties & ((2 << position) - 1) | 1).ilog2() as usize;
        self.swap(start, position);
        self.ties &= !(2 << start);
        start
    }

    /// Moves the columns of a tie that are blank in `row` ahead of the rest. Says where those start.
    #[inline(always)]
    pub fn lead_with_blanks(&mut self, tie: Range<usize>, row: &Row) -> usize {
        let mut first_clue = tie.start;
        for position in tie {
            if row[self.at(position)] == 0 {
                self.swap(first_clue, position);
                first_clue += 1;
            }
        }
        self.ties &= !(1 << first_clue);
        first_clue
    }

    /// Whether `row` has a different, unseen digit in each column of a tie, which then holds.
    #[inline(always)]
    pub fn are_new(&self, tie: Range<usize>, row: &Row) -> bool {
        let mut digits = 0_u32;
        tie.map(|position| usize::from(row[self.at(position)])).all(|digit| {
            let is_new = self.home[digit] == UNSEEN && digits >> digit & 1 == 0;
            digits |= 1 << digit;
            is_new
        })
    }

    /// The label of `row` at `position`: 0 for a blank, the next one for an unseen digit, and for
    /// any other the lowest that the ties allow, which settles it.
    #[inline(always)]
    pub fn label(&mut self, position: usize, row: &Row) -> u8 {
        let digit = usize::from(row[self.at(position)]);
        if digit == 0 {
            return 0;
        }
        if self.home[digit] == UNSEEN {
            self.labels += 1;
            self.home[digit] = self.order[position];
            self.offset[digit] = self.labels.wrapping_sub(position as u8);
            return self.labels;
        }
        let mut home = self.position[usize::from(self.home[digit])].into();
        if self.ties >> home & 0b11 != 0 {
            home = self.lead_with(home);
        }
        self.offset[digit].wrapping_add(home as u8)
    }
}
