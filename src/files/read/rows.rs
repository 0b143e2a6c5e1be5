//! The rows of grids from the current line on, parsed only as far as a parser asks.

use std::ops::Range;

use super::{
    cells::Cells,
    row::{self, Row},
    text::Text,
};
use crate::board::Shape;

/// The most rows that a parser looks at: three of the largest grids, and a little more.
pub(super) const LOOKAHEAD: usize = 80;

/// They run past blank lines, comments and rules, and end at any other text.
pub(super) struct Rows<'r, 't> {
    text: &'r mut Text<'t>,
    pub seen: Vec<Row>,
    /// The lines that have been looked at.
    lines: usize,
    /// A blank line has come since the last row.
    has_gap: bool,
    /// The next line has been found to be text.
    has_ended: bool,
    /// If set, empty fields outside these columns are cut off, and an empty row is a gap.
    margins: Option<Range<usize>>,
}

impl<'r, 't> Rows<'r, 't> {
    /// The rows, if the current line is one.
    pub fn at(text: &'r mut Text<'t>, margins: Option<Range<usize>>) -> Option<Self> {
        let mut rows = Self {
            text,
            seen: Vec::with_capacity(10),
            lines: 0,
            has_gap: false,
            has_ended: false,
            margins,
        };
        rows.scan();
        (!rows.seen.is_empty()).then_some(rows)
    }

    pub fn get(&mut self, index: usize) -> Option<&Row> {
        while self.seen.len() <= index && self.scan() {}
        self.seen.get(index)
    }

    /// The first `count` rows, or all that there are.
    pub fn first(&mut self, count: usize) -> &[Row] {
        self.get(count - 1);
        &self.seen[..count.min(self.seen.len())]
    }

    /// Whether something parts the first `count` rows from what follows.
    pub fn ends(&mut self, count: usize) -> bool {
        while (self.seen.len() < count || self.seen.len() == count && !self.has_gap) && self.scan()
        {
        }
        self.seen.get(count).map_or(self.seen.len() == count, |row| row.follows_gap)
    }

    /// Whether the `side` rows from `top` on are a board with no conflict.
    pub fn is_clean(&mut self, top: usize, side: usize) -> bool {
        let rows = self.first(top + side).get(top..top + side).unwrap_or_default();
        rows.iter().all(|row| row.width() == side)
            && Cells::join(rows.iter().map(|row| &row.cells)).is_clean()
    }

    /// Passes over the text up to the end of a row, and gives the rows so far.
    pub fn take(mut self, count: usize) -> Vec<Row> {
        self.text.skip((self.seen[count - 1].line + 1 - self.text.number) as usize);
        self.seen.truncate(count);
        self.seen
    }

    /// Removes a first column that numbers the rows, and the headings above it.
    pub fn drop_labels(&mut self) {
        let has_ruler = self.get(0).is_some_and(Row::is_ruler);
        for top in 0..=usize::from(has_ruler) {
            let side = self.get(top).map_or(0, |row| row.width() - 1);
            let mut labels = Vec::new();
            let mut counts_on = |row: &Row| {
                labels.push(row.cells.codes[0]);
                row.width() == side + 1 && row::counts_up(&labels)
            };
            if Shape::for_side(side).is_some()
                && (top..top + side).all(|index| self.get(index).is_some_and(&mut counts_on))
                && self.ends(top + side)
            {
                self.seen.drain(..top);
                return self.seen[..side].iter_mut().for_each(|row| row.cells.drop_first());
            }
        }
    }

    /// Goes on past the line of text that ended the rows.
    pub fn reopen(&mut self) {
        (self.lines, self.has_ended) = (self.lines + 1, false);
    }

    /// Looks at one more line, and says whether the rows may go on.
    fn scan(&mut self) -> bool {
        let number = self.text.number + self.lines as u64;
        let Some(line) = self.text.line(self.lines).filter(|_| !self.has_ended) else {
            return false;
        };
        if let Some(row) = Row::plain(number, line) {
            self.push(row);
        } else if !row::is_border(line) {
            let line = row::simplify(line);
            match Row::parse(number, &line).filter(|_| !row::is_comment(&line)) {
                Some(row) if row.is_vacant() && self.margins.is_some() => self.has_gap = true,
                Some(row) => self.push(row),
                None if row::is_empty(&line) || row::is_comment(&line) => self.has_gap = true,
                None if row::is_rule(&line) || row::split(&line).0.filler().is_some() => {}
                None => {
                    self.has_ended = true;
                    return false;
                }
            }
        }
        self.lines += 1;
        true
    }

    /// Adds a row without its margins, unless it is a rule.
    #[inline]
    fn push(&mut self, mut row: Row) {
        if self.is_rule(&row) {
            return;
        }
        row.follows_gap = std::mem::take(&mut self.has_gap);
        let codes = &mut row.cells.codes;
        if let Some(Range { start, end }) = self.margins.clone().filter(|_| row.is_sheet) {
            codes.truncate(end.max(codes.trim_ascii_end().len()));
            codes.drain(..start.min(codes.len() - codes.trim_ascii_start().len()));
        }
        self.seen.push(row);
    }

    /// Whether a row of dashes or the like is a rule. It is not if the nearest row with a blank is
    /// as wide and writes it that way, or if there are only more of its kind.
    fn is_rule(&mut self, row: &Row) -> bool {
        let Some(filler) = row.cells.filler() else { return false };
        let mut alike = 0;
        let mut judge = |other: &Row| {
            let is_alike = other.width() == row.width() && other.cells.codes.contains(&filler);
            if other.cells.filler().is_some() {
                alike = if is_alike { alike + 1 } else { 0 };
                return (alike == 3).then_some(false);
            }
            alike = 0;
            (other.cells.blanks() > 0 || other.width() != row.width()).then_some(!is_alike)
        };
        let above = self.seen.iter().rev().find_map(&mut judge);
        let lines = self.lines + 1..=self.lines + row.width();
        let below = lines.map_while(|ahead| self.text.string(ahead)).filter(|l| !row::is_rule(l));
        above
            .or_else(|| below.map_while(|l| Row::parse(0, &l)).find_map(|r| judge(&r)))
            .unwrap_or(true)
    }
}
