//! Finds the smallest form a row at a time, keeping every arrangement that gives the rows so far.

use std::{mem, ops::Range};

use super::{
    columns::{ColumnOrder, MAX_SIDE, Row},
    leaders::{Arrangement, Leaders, Packed, View},
    opening,
};

/// Only a highly symmetric board has more leaders than this.
const CROWD: usize = 128;

/// For boxes of `R` rows and `C` columns.
pub(super) struct FormSearch<'a, const R: usize, const C: usize> {
    view: &'a View,
    leaders: &'a mut Leaders,
}

impl<const R: usize, const C: usize> FormSearch<'_, R, C> {
    const SIDE: usize = R * C;

    /// The form of `cells`. A 9x9 board that is full and has no conflict may say that it `is_grid`.
    pub fn run(cells: &[u8], is_grid: bool, form: &mut [u8]) {
        let views = Self::views(cells);
        let mut rows = form.chunks_exact_mut(Self::SIDE);
        let (mut leaders, mut before) = (Leaders::new(), Leaders::new());
        if is_grid {
            opening::find(&views, &mut leaders);
            for (labels, row) in rows.by_ref().take(2).zip([opening::FIRST_ROW, leaders.row]) {
                Self::unpack(row, labels);
            }
        } else {
            // A transposed box must keep its shape.
            Self::begin(&views[..1 + usize::from(R == C)], &mut leaders);
        }
        for labels in rows {
            if leaders.arrangements.len() > CROWD {
                leaders.merge_alike(&views);
            }
            mem::swap(&mut before, &mut leaders);
            leaders.row = Packed::MAX;
            for arrangement in &before.arrangements {
                let view = &views[usize::from(arrangement.view)];
                FormSearch::<R, C> { view, leaders: &mut leaders }.try_rows(arrangement);
            }
            Self::unpack(leaders.row, labels);
        }
    }

    /// Adds arrangements of no rows, in which the rows that can start with the most blanks are due.
    fn begin(views: &[View], leaders: &mut Leaders) {
        let leading_blanks = |clues: &[u8; 3]| {
            let blank_stacks = clues[..R].iter().filter(|&&clues| clues == 0).count();
            let fewest = clues[..R].iter().map(|clues| clues.wrapping_sub(1)).min();
            blank_stacks * C + (C - 1).saturating_sub(fewest.unwrap_or_default().into())
        };
        let mut rows = [0_u32; MAX_SIDE + 1];
        for (view, View { clues, .. }) in views.iter().enumerate() {
            for (r, clues) in clues[..Self::SIDE].iter().enumerate() {
                rows[leading_blanks(clues)] |= 1 << (16 * view + r);
            }
        }
        let rows = rows.into_iter().rfind(|&rows| rows != 0).unwrap_or_default();
        for (view, due) in [(0, rows as u16), (1, (rows >> 16) as u16)] {
            let (columns, blank_stacks) = (ColumnOrder::new(C, Self::SIDE), R as u8);
            if due != 0 {
                leaders.add(0, Arrangement { columns, view, blank_stacks, taken: 0, due });
            }
        }
    }

    fn views(cells: &[u8]) -> [View; 2] {
        let [mut plain, mut transposed]: [View; 2] = Default::default();
        let cells = &cells[..Self::SIDE * Self::SIDE];
        for r in 0..Self::SIDE {
            for c in 0..Self::SIDE {
                let cell = cells[r * Self::SIDE + c];
                (plain.rows[r][c], transposed.rows[c][r]) = (cell, cell);
                plain.clues[r][c / C] += u8::from(cell != 0);
                transposed.clues[c][r / R] += u8::from(cell != 0);
            }
        }
        [plain, transposed]
    }

    /// A label in its place in a row.
    #[inline(always)]
    fn placed(label: u8, position: usize) -> Packed {
        Packed::from(label) << (4 * (Self::SIDE - 1 - position))
    }

    fn unpack(row: Packed, labels: &mut [u8]) {
        for (place, label) in labels.iter_mut().rev().enumerate() {
            *label = (row >> (4 * place) & 0xf) as u8;
        }
    }

    /// Tries each row that may come next.
    fn try_rows(&mut self, from: &Arrangement) {
        let untaken = !from.taken & ((1 << Self::SIDE) - 1);
        let mut options = if from.due == 0 { untaken } else { from.due };
        while options != 0 {
            let r = options.trailing_zeros() as usize;
            options &= options - 1;
            let (band, rows) = (((1 << R) - 1) << (r / R * R), &self.view.rows);
            let is_twin =
                |other: usize| (options & band) >> other & 1 == 1 && rows[other] == rows[r];
            if !(r + 1..r + R).any(is_twin) {
                let taken = from.taken | 1 << r;
                self.order_stacks(Arrangement { taken, due: band & !taken, ..*from }, r);
            }
        }
    }

    /// Sorts the stacks that were blank by their clues in row `r`, and tries each order of equals.
    #[inline(always)]
    fn order_stacks(&mut self, mut next: Arrangement, r: usize) {
        let (row, open) = (&self.view.rows[r], usize::from(next.blank_stacks));
        if open == 0 {
            return self.read(next, row, 0, 0);
        }
        let clues = |stack: usize| self.view.clues[r][next.columns.at(stack * C) / C];
        let mut clues: [u8; R] = std::array::from_fn(clues);
        let blank = clues[..open].iter().filter(|&&clues| clues == 0).count();
        for stack in 1..open {
            for at in (1..=stack).rev() {
                if clues[at] < clues[at - 1] {
                    clues.swap(at, at - 1);
                    next.columns.swap_stacks(at, at - 1, C);
                }
            }
        }
        next.blank_stacks = blank as u8;
        self.permute_equals(next, row, &clues[..open], blank);
    }

    /// Tries each choice for the stacks from `first` on, among those with as many `clues`.
    fn permute_equals(&mut self, mut next: Arrangement, row: &Row, clues: &[u8], first: usize) {
        if first + 1 >= clues.len() {
            return self.read(next, row, usize::from(next.blank_stacks) * C, 0);
        }
        for stack in (first..clues.len()).take_while(|&stack| clues[stack] == clues[first]) {
            next.columns.swap_stacks(first, stack, C);
            self.permute_equals(next, row, clues, first + 1);
        }
    }

    /// Labels `row` from `position` on, after the labels in `packed`, unless it falls behind.
    fn read(&mut self, mut next: Arrangement, row: &Row, mut position: usize, mut packed: Packed) {
        while position < Self::SIDE {
            let end = next.columns.end_of_tie(position);
            if end > position + 1 {
                let first_clue = next.columns.lead_with_blanks(position..end, row);
                if first_clue > position {
                    position = first_clue;
                    continue;
                }
                if !next.columns.are_new(position..end, row) {
                    return self.break_tie(&next, row, position..end, packed);
                }
            }
            for position in position..end {
                packed |= Self::placed(next.columns.label(position, row), position);
            }
            if packed > self.leaders.row {
                return;
            }
            position = end;
        }
        self.leaders.add(packed, next);
    }

    /// Tries each of some tied columns as their first.
    fn break_tie(&mut self, from: &Arrangement, row: &Row, tie: Range<usize>, packed: Packed) {
        let column = |position| self.view.rows.map(|row| row[from.columns.at(position)]);
        let cell = |position| row[from.columns.at(position)];
        for position in tie.clone() {
            let is_twin =
                |other| cell(other) == cell(position) && column(other) == column(position);
            if !(tie.start..position).any(is_twin) {
                let mut next = *from;
                next.columns.lead_with(position);
                self.read(next, row, tie.start, packed);
            }
        }
    }
}
