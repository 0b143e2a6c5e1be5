//! The arrangements of a board that give its smallest rows so far.

use std::{collections::HashSet, mem};

use super::columns::{ColumnOrder, MAX_SIDE, Row};

/// A row of the form, with four bits for each label and the first on top.
pub(super) type Packed = u64;

/// The board as it is, or transposed.
#[derive(Default)]
pub(super) struct View {
    pub rows: [Row; MAX_SIDE],
    /// The clues of each row in each stack.
    pub clues: [[u8; 3]; MAX_SIDE],
}

/// A choice of the first rows, and what it settles about the columns.
#[derive(Clone, Copy)]
pub(super) struct Arrangement {
    pub columns: ColumnOrder,
    pub view: u8,
    /// How many stacks are blank so far. They lead, in an order that is still open.
    pub blank_stacks: u8,
    /// The set of rows taken.
    pub taken: u16,
    /// The rows that may come next, if not all the others: the rest of the band under way.
    pub due: u16,
}

/// The arrangements that give the smallest next row so far.
pub(super) struct Leaders {
    pub row: Packed,
    pub arrangements: Vec<Arrangement>,
}

impl Leaders {
    pub fn new() -> Self {
        Self { row: Packed::MAX, arrangements: Vec::with_capacity(24) }
    }

    /// Adds an arrangement whose row is no larger than theirs.
    #[inline(always)]
    pub fn add(&mut self, row: Packed, arrangement: Arrangement) {
        if row < mem::replace(&mut self.row, row) {
            self.arrangements.clear();
        }
        self.arrangements.push(arrangement);
    }

    /// Keeps one of each set of arrangements that leave the same rows to come. Bands that repeat
    /// their own digits would otherwise multiply one another's ties.
    #[cold]
    pub fn merge_alike(&mut self, views: &[View]) {
        let mut futures = HashSet::new();
        self.arrangements.retain(|&Arrangement { columns, view, blank_stacks, taken, due }| {
            let mut rows = views[usize::from(view)].rows;
            for (r, row) in rows.iter_mut().enumerate() {
                *row = if taken >> r & 1 == 1 { Row::default() } else { columns.preview(row) };
            }
            futures.insert((rows, columns.ties(), blank_stacks, taken, due))
        });
    }
}
